package ahead

import (
	"encoding/binary"
	"math/big"
	"slices"

	"eqtree/internal/pattern"
	"eqtree/network"
)

// A clip takes at most two units of a layer.
const unitsPerClip = 2

// maxKnown bounds the memory of the patterns that have been judged.
const maxKnown = 1 << 12

// gates are the last hidden layers where they are narrow enough to be a clip of the
// outputs. Under some of their patterns, no output depends on what comes before.
type gates struct {
	first   int // layer
	net     *network.Network
	deriver *pattern.Exact
	signs   pattern.Signs
	key     []byte
	known   map[string]bool
}

// FirstGate returns the first layer of what may be a clip of the outputs, or 0.
func FirstGate(net *network.Network) (first int) {
	for k := len(net.Layers) - 2; k > 0 && net.Layers[k].Out <= unitsPerClip*net.Outputs(); k-- {
		if slices.ContainsFunc(net.Layers[k].Slopes, func(slope float64) bool { return slope != 1 }) {
			first = k
		}
	}
	return first
}

func newGates(net *network.Network) gates {
	g := gates{first: FirstGate(net), known: map[string]bool{}}
	g.net = &network.Network{Layers: net.Layers[g.first:]}
	g.signs = pattern.New(pattern.Number(g.net).Units())
	return g
}

// shut reports whether the outputs are exactly constant under the gates' signs.
func (g *gates) shut() bool {
	g.key = g.key[:0]
	for _, word := range g.signs {
		g.key = binary.LittleEndian.AppendUint64(g.key, word)
	}
	shut, found := g.known[string(g.key)]
	if found {
		return shut
	}
	if g.deriver == nil {
		g.deriver = pattern.NewExact(g.net)
	}
	shut = true
	for i := 0; i < g.net.Outputs() && shut; i++ {
		slopes := g.deriver.Output(g.signs, i).Num[:g.net.Inputs()]
		shut = !slices.ContainsFunc(slopes, func(v big.Int) bool { return v.Sign() != 0 })
	}
	if len(g.known) == maxKnown {
		clear(g.known)
	}
	g.known[string(g.key)] = shut
	return shut
}

// Constant reports whether every output is proved to be clipped to one value on the
// node's cell. The node's layer must come before FirstGate.
func (b *Bounder) Constant(n *Node) bool {
	g, last := &b.gates, len(b.layers)-2
	if !b.enclose(n, last) {
		return false
	}
	unit := 0
	for k := g.first; k <= last; k++ {
		for i := range b.layers[k].Out {
			g.signs.Set(unit, b.layers[k].middle(i) > 0)
			unit++
		}
	}
	if !g.shut() {
		return false
	}
	for k := g.first; k <= last; k++ {
		l := &b.layers[k]
		for i, slope := range l.Slopes {
			greater, less := -1, i
			if l.middle(i) > 0 {
				greater, less = i, -1
			}
			if slope != 1 && !b.exceeds(k, greater, less) {
				return false
			}
		}
	}
	return true
}
