package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/bounds"
)

// finestTanh is the narrowest range of a tanh unit's argument that is still
// split. Over it, tanh is within 1e-13 of a line. Past saturated, it is within
// that of ±1.
const (
	finestTanh = 1e-6
	saturated  = 16
)

// unitPreference, for each input that matters, weighs the estimated gain at a unit
// against that at an input. It did best from 5 to 30 inputs, where twice as much
// can take twice as long.
const unitPreference = 0.12

// fewUnits have fewer patterns than halving would make boxes.
const fewUnits = 8

// A choice is how to split a node: by halving an input if input ≥ 0, else at a
// unit, counted as in its ranges. Both are negative if nothing is left to split.
type choice struct {
	input, unit int
	tanh        bool
	looseness   float64 // of the last bound: what all units together add to it
}

// chooseSplit weighs what each split would take off the last bound. Halving an
// input narrows many units a little, and wins in few dimensions; splitting a unit
// makes one exact, and wins in many. Only the latter ends for sure.
func (w *worker) chooseSplit(n *node, box bounds.Box, tie bool) choice {
	c, ranges := choice{input: -1, unit: -1}, w.bounder.Ranges()
	unitGain := 0.0
	for u, gain := range w.bounder.Blame(box, w.gains) {
		r := ranges[u]
		c.looseness += gain
		tanh := w.circuit.Units[r.Unit].Tanh
		if tanh && min(r.Upper, saturated)-max(r.Lower, -saturated) < finestTanh {
			continue
		}
		if value, argument := w.bounder.Involved(u); tie && !tanh && (value || argument) {
			gain++ // an exact answer needs these units closed, however little they add
		}
		if c.unit < 0 || gain > unitGain {
			c.unit, c.tanh, unitGain = u, tanh, gain
		}
	}
	if len(ranges) < n.open {
		n.open, n.stalls = len(ranges), 0
	}
	// Along an edge on which the property is tight, halving never closes a unit.
	if tie || c.unit < 0 || len(ranges) <= fewUnits || n.stalls > 2*len(w.free)+2 {
		return c
	}
	inputGain := unitGain * unitPreference * floats.Sum(w.gains) / floats.Max(w.gains)
	for i, gain := range w.gains {
		if middle := box.Lower[i]/2 + box.Upper[i]/2; gain > inputGain && box.Lower[i] < middle && middle < box.Upper[i] {
			c.input, inputGain = i, gain
		}
	}
	return c
}

func (w *worker) split(n *node, c choice) (first, second *node) {
	switch n.halved = c.input >= 0; {
	case n.halved:
		n.stalls++
		return w.splitInput(n, c.input, n.Box.Lower[c.input]/2+n.Box.Upper[c.input]/2)
	case c.unit < 0:
		w.task.undecided = true
		return nil, nil
	case c.tanh:
		return splitTanh(n, c.unit)
	}
	n.open--
	return splitUnit(n, int(n.Ranges[c.unit].Unit))
}

// splitInput puts the side with the most promising point first.
func (w *worker) splitInput(n *node, i int, at float64) (first, second *node) {
	above := n.fork()
	n.Box.Upper[i], above.Box.Lower[i] = min(at, n.Box.Upper[i]), max(at, n.Box.Lower[i])
	if w.Variables[w.free[i]].Integer {
		above.Box.Lower[i] = max(above.Box.Lower[i], math.Nextafter(at, math.Inf(1)))
		if math.Abs(at) >= 1<<52 { // there are integers between these floats
			above.Box.Lower[i] = at
		}
	}
	if w.point[i] > at {
		return above, n
	}
	return n, above
}

func splitUnit(n *node, unit int) (first, second *node) {
	below := n.fork()
	n.Sides[unit], below.Sides[unit] = bounds.AssumedAbove, bounds.AssumedBelow
	return n, below
}

func splitTanh(n *node, u int) (first, second *node) {
	r := n.Ranges[u]
	lower, upper := max(r.Lower, -saturated), min(r.Upper, saturated)
	at := (lower + upper) / 2
	if min(-lower, upper) > (upper-lower)/8 { // tanh is convex on one side of 0, and concave on the other
		at = 0
	}
	n.tanhSplits++
	below := n.fork()
	below.Ranges = slices.Clone(n.Ranges)
	n.Ranges[u].Lower, below.Ranges[u].Upper = at, at
	return n, below
}
