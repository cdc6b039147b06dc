package pattern

import (
	"math/big"

	"eqtree/internal/exact"
	"eqtree/network"
)

// Exact derives forms over the network's inputs without rounding. It pulls one
// row vector back through the layers, so a form costs one multiplication per
// weight between live units. It is not safe for concurrent use.
type Exact struct {
	net     *network.Network
	first   Numbering
	rows    [][]exact.Dyadic // the row vector at the input of each layer, and at the output
	scratch big.Int
}

// NewExact returns a deriver for net.
func NewExact(net *network.Network) *Exact {
	e := &Exact{net: net, first: Number(net)}
	for k := range net.Layers {
		e.rows = append(e.rows, make([]exact.Dyadic, net.Layers[k].In+1))
	}
	e.rows = append(e.rows, make([]exact.Dyadic, net.Outputs()+1))
	return e
}

// Unit returns the unit's pre-activation. It reads the signs of earlier layers
// only.
func (e *Exact) Unit(signs Signs, unit int) exact.Vector {
	layer, index := e.first.Locate(unit)
	e.clear(layer + 1)[index].SetFloat(1)
	return e.pullBack(signs, layer)
}

// Output returns raw output i.
func (e *Exact) Output(signs Signs, i int) exact.Vector {
	e.clear(len(e.net.Layers))[i].SetFloat(1)
	return e.pullBack(signs, len(e.net.Layers)-1)
}

// Lead returns raw output i minus raw output j, for i ≠ j.
func (e *Exact) Lead(signs Signs, i, j int) exact.Vector {
	row := e.clear(len(e.net.Layers))
	row[i].SetFloat(1)
	row[j].SetFloat(-1)
	return e.pullBack(signs, len(e.net.Layers)-1)
}

func (e *Exact) clear(k int) []exact.Dyadic {
	for i := range e.rows[k] {
		e.rows[k][i].Clear()
	}
	return e.rows[k]
}

// pullBack rewrites a form over the pre-activations of the given layer as one
// over the inputs.
func (e *Exact) pullBack(signs Signs, layer int) exact.Vector {
	for k := layer; k >= 0; k-- {
		l := &e.net.Layers[k]
		above, below := e.rows[k+1], e.clear(k)
		below[l.In].AddProduct(&above[l.Out], 1, &e.scratch)
		for i := range l.Out {
			if above[i].Sign() == 0 {
				continue
			}
			if k < layer && !signs.Active(e.first[k]+i) {
				above[i].Scale(l.Slopes[i], &e.scratch)
			}
			below[l.In].AddProduct(&above[i], l.Bias[i], &e.scratch)
			for j, w := range l.Row(i) {
				if w != 0 && (k == 0 || e.net.Layers[k-1].Slopes[j] != 0 || signs.Active(e.first[k-1]+j)) {
					below[j].AddProduct(&above[i], w, &e.scratch)
				}
			}
		}
	}
	return exact.DyadicVector(e.rows[0])
}
