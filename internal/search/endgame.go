package search

import (
	"math"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// assumptions returns the formula, the node's box and its decisions.
func (w *worker) assumptions(n *node) []*invariants.Formula {
	formulas := []*invariants.Formula{w.Formula}
	for i, v := range w.free {
		formulas = append(formulas, problem.Within(invariants.Var(v), problem.Rat(n.Box.Lower[i]), problem.Rat(n.Box.Upper[i])))
	}
	for d := n.decisions; d != nil; d = d.earlier {
		formulas = append(formulas, w.logic.Formula(d.literal))
	}
	return formulas
}

// settle is the end-game, for a node that floating point cannot decide because
// the property holds or fails by nothing or next to nothing. It hands the solver
// the node in exact arithmetic, with strict comparisons strict, and reports
// whether that closed the node or solved it. If no unit is open, it always does,
// up to the precision of the thresholds.
//
// Open units are relaxed, and only those in the last bound get their lines, so a
// tie on a whole region, such as a clipped output at its limit, is settled without
// visiting the region's pieces.
func (w *worker) settle(n *node) bool {
	e := encode(w.ctx, w.program, n.Sides)
	const mostCurves = 16 // the lines of more cost much, and rarely settle a tie
	curves := 0
	for u, r := range n.Ranges {
		if _, argument := w.optimizer.Involved(u); argument && !w.system.Units[r.Unit].HasSides() {
			curves++
		}
	}
	var lines []*invariants.Formula
	for u, r := range n.Ranges {
		relaxation := invariants.And()
		value, argument := w.optimizer.Involved(u)
		if w.isDerived(int(r.Unit)) || argument && (curves <= mostCurves || w.system.Units[r.Unit].HasSides()) {
			relaxation = e.hull(n.Ranges[u:])
		} else if value {
			relaxation = e.interval(n.Ranges[u:])
		}
		lines = append(lines, relaxation)
	}
	return w.settleWith(n, e, lines)
}

func (w *worker) settleWith(n *node, e *encoding, lines []*invariants.Formula) bool {
	formulas := slices.Concat(w.assumptions(n), lines, []*invariants.Formula{e.outputs(), w.TanhFacts(w.live)})
	closed := func(more ...*invariants.Formula) bool {
		return w.solve(e.spec(), slices.Concat(formulas, more)) == nil || w.finished()
	}
	if closed(e.signs(bounds.Side.Assumed)) {
		return true
	}
	if len(lines) > 0 {
		return false
	}
	// A side proved with the help of an assumption holds at each solution, but the
	// model may have strayed from it.
	signs := e.signs(func(bounds.Side) bool { return true })
	if closed(signs) {
		return true
	}
	// Else the model lies at a threshold, and one a little farther off may exist.
	closed(signs, w.Tightened(func(t invariants.Term, _ bool) float64 {
		for _, s := range t.Summands {
			if c, _ := s.Coefficient.Float64(); w.Variables[s.Variable].Threshold {
				return min(math.Abs(c), farthest) * 0x1p-80
			} else if v := &w.Variables[s.Variable]; v.Curved && v.Kind == problem.Free {
				return min(math.Abs(c), farthest) * 0x1p-40
			}
		}
		return 0
	}))
	return w.finished()
}

// examineUnbounded deals with a node whose numbers are too large for floating point.
func (w *worker) examineUnbounded(n *node) (first, second *node) {
	switch {
	case w.finished():
		return nil, nil
	case w.system.Curved:
		return w.halveBlindly(n)
	}
	e, next := encode(w.ctx, w.program, n.Sides), -1
	var lines []*invariants.Formula
	for id, u := range slices.Backward(w.system.Units) {
		if n.Sides[id] == bounds.Open && u.Shape == bounds.Kink {
			lines, next = append(lines, e.kink(id)), id
		}
	}
	switch {
	case w.settleWith(n, e, lines):
	case next >= 0:
		return splitUnit(n, next)
	default:
		w.giveUp(n, ErrPrecision)
	}
	return nil, nil
}

// halveBlindly halves the widest input, since loose bounds alone may reach a curve's
// pole or overflow.
func (w *worker) halveBlindly(n *node) (first, second *node) {
	const halvingsPerInput = 24
	widest, width := 0, 0.0
	for i := range w.point {
		if w.point[i] = n.Box.At(i).Middle(); n.Box.Upper[i]-n.Box.Lower[i] > width {
			widest, width = i, n.Box.Upper[i]-n.Box.Lower[i]
		}
	}
	if w.try(w.valuesAt(w.point)); w.finished() || w.impossible(n) {
		return nil, nil
	}
	if n.blindSplits++; n.blindSplits > halvingsPerInput*len(w.point) || width == 0 {
		w.giveUp(n, problem.ErrUndefined)
		return nil, nil
	}
	return w.splitInput(n, widest, w.point[widest])
}
