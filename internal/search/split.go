package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/bounds"
)

// chooseSplit counts the halvings that close no unit, since only splits at units end
// for sure.
func (w *worker) chooseSplit(n *node, box bounds.Box, tie bool) bounds.Split {
	if open := len(w.bounder.Ranges()); open < n.open {
		n.open, n.stalls = open, 0
	}
	return w.brancher.Choose(box, tie, n.stalls > 2*len(w.free)+2)
}

// halvingsAhead returns the inputs to halve after the first, where the joint bound on pairs is so
// loose that the nodes between would be bounded in vain. The more inputs matter, the less does
// one halving take off.
func (w *worker) halvingsAhead(n *node, first int, excess float64) (inputs []int) {
	const mostAhead = 3
	gains, box := slices.Clone(w.brancher.InputGains()), n.Box.Clone()
	for i, total := first, floats.Sum(gains); len(inputs) < mostAhead; inputs = append(inputs, i) {
		gains[i], box.Upper[i] = gains[i]/2, box.At(i).Middle()
		share := floats.Sum(gains) / total
		if i = floats.MaxIdx(gains); !(excess*share > 1) || w.Variables[w.free[i]].Integer || !(box.At(i).Width() > 1e-9*box.At(i).Magnitude()) {
			break
		}
	}
	return inputs
}

func (w *worker) split(n *node, s bounds.Split) (first, second *node) {
	switch n.halved = s.Input >= 0; {
	case n.halved:
		n.stalls++
		n.Splits = w.bounder.Splits()
		return w.splitInput(n, s.Input, n.Box.At(s.Input).Middle())
	case s.Unit < 0:
		w.giveUp(n, ErrPrecision)
		return nil, nil
	}
	id := n.Ranges[s.Unit].Unit
	if u := &w.system.Units[id]; u.HasSides() {
		n.open--
		above, below := splitUnit(n, int(id))
		above.Splits, below.Splits = w.bounder.SplitsAt(s.Unit)
		return above, below
	} else if u.Final {
		n.tanhSplits++
	}
	n.Ranges[s.Unit].Split = true
	below := n.fork()
	below.Ranges = slices.Clone(n.Ranges)
	n.Ranges[s.Unit].Lower, below.Ranges[s.Unit].Upper = s.At, s.At
	return n, below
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
