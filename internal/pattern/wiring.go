package pattern

import (
	"math/bits"
	"slices"

	"eqtree/network"
)

// Wiring tells which units a form depends on, from the zeros among the weights alone.
// In sparse networks and those without biases, that settles many exact questions
// without a derivation. It is not safe for concurrent use.
type Wiring struct {
	net   *network.Network
	first Numbering
	feeds [][]Signs // for each row of each layer, the units with a weight in it, once needed
	leaky Signs     // the units that pass something on when inactive

	Unbiased bool // no layer after the first has a bias

	// The results of Trace.
	Read    Signs // the units whose signs matter
	Passing Signs // those of them that add to the form
	Biased  bool  // a layer after the first adds a constant
}

// NewWiring returns the wiring of net.
func NewWiring(net *network.Network) *Wiring {
	first := Number(net)
	w := &Wiring{net: net, first: first, leaky: New(first.Units()), Read: New(first.Units()), Passing: New(first.Units()), Unbiased: true}
	for k, l := range net.Layers {
		w.feeds = append(w.feeds, make([]Signs, l.Out))
		w.Unbiased = w.Unbiased && (k == 0 || !slices.ContainsFunc(l.Bias, func(b float64) bool { return b != 0 }))
		for i, slope := range l.Slopes {
			w.leaky.Set(first[k]+i, slope != 0)
		}
	}
	return w
}

// Trace follows some rows of a layer back to the first, under a pattern.
func (w *Wiring) Trace(signs Signs, layer int, rows ...int) {
	clear(w.Read)
	clear(w.Passing)
	w.Biased = false
	for _, i := range rows {
		w.add(layer, i)
	}
	for k := layer - 1; k >= 0; k-- {
		for word := w.first[k] >> 6; word<<6 < w.first[k+1]; word++ {
			fresh := w.Read[word] & (signs[word] | w.leaky[word]) &^ w.Passing[word]
			for ; fresh != 0; fresh &= fresh - 1 {
				if unit := word<<6 + bits.TrailingZeros64(fresh); unit >= w.first[k] && unit < w.first[k+1] {
					w.add(k, unit-w.first[k])
				}
			}
		}
	}
}

func (w *Wiring) add(layer, i int) {
	l := &w.net.Layers[layer]
	if l.Slopes != nil {
		w.Passing.Set(w.first[layer]+i, true)
	}
	if layer == 0 {
		return
	}
	from, feeds := w.first[layer-1], &w.feeds[layer][i]
	if *feeds == nil {
		*feeds = New(from&63 + l.In)
		for j, weight := range l.Row(i) {
			feeds.Set(from&63+j, weight != 0)
		}
	}
	for word, units := range *feeds {
		w.Read[from>>6+word] |= units
	}
	w.Biased = w.Biased || l.Bias[i] != 0
}

// Agree reports whether two patterns are equal in the units that were read.
func (w *Wiring) Agree(a, b Signs) bool {
	for word, read := range w.Read {
		if (a[word]^b[word])&read != 0 {
			return false
		}
	}
	return true
}
