package search

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/linear"
	"eqtree/internal/problem"
	"eqtree/invariants"
	"eqtree/lp"
)

// A region costs a small fraction of a bound, and leaves no tie. So a node with few
// regions left is decided by going through them all.

const (
	// Beyond mostCoordinates, a region costs as much as a bound.
	mostCoordinates = 8
	workPerEntry    = 2 // into a node's first region
)

// enumerates decides the part of a node in box, if it seems to have few regions, and reports
// whether that closed the node or ended the task.
func (w *worker) enumerates(n *node, box bounds.Box, tie bool) bool {
	// The work that its regions may take. A bound costs the square of the open units, and a
	// tie would go to the exact solver.
	const usual, perPair, atTie, leeway = 6, 0.002, 4 * exactWork, 2
	open := len(n.Ranges)
	allowed := usual + perPair*float64(open*open)
	if tie {
		allowed += atTie
	}
	coordinates := coordinatesOf(box)
	if coordinates > mostCoordinates || expectedRegions(open, coordinates)*math.Pow(4, float64(n.overruns)) > allowed*stepsPerWork[coordinates] || w.layout() == nil {
		return false
	}
	if w.enumerator == nil {
		w.enumerator = newEnumerator(w)
	}
	n.overruns++
	return w.enumerator.decide(n, box, leeway*allowed) || w.finished()
}

func (g *program) canEnumerate(box bounds.Box) bool {
	return coordinatesOf(box) <= mostCoordinates && g.layout() != nil
}

func coordinatesOf(box bounds.Box) (count int) {
	for i := range box.Lower {
		if box.Lower[i] < box.Upper[i] {
			count++
		}
	}
	return count
}

// expectedRegions guesses how many regions so many planes make of a box. The sum of
// binomials is the most, and each further plane is taken to halve the chance that they meet inside it.
func expectedRegions(planes, coordinates int) float64 {
	regions, term := 1.0, 1.0
	for k := 1; k <= min(planes, coordinates); k++ {
		term *= float64(planes-k+1) / float64(k)
		if k > 1 {
			term /= 2
		}
		regions += term
	}
	return regions
}

// An enumerator decides the formula on each region of a node.
type enumerator struct {
	regionWalk
	worker *worker
	node   *node
	roots  []*big.Rat // of the limits

	evaluator *circuit.Evaluator
	condition map[int]int     // of a logic node
	given     []circuit.Truth // by logic node, on the whole cell
	plain     []*lp.Form      // by logic node, the atoms over free variables alone
	form      lp.Form
}

func newEnumerator(w *worker) *enumerator {
	e := &enumerator{worker: w, condition: map[int]int{}, given: make([]circuit.Truth, len(w.logic.Nodes)), plain: make([]*lp.Form, len(w.logic.Nodes))}
	e.regionWalk = regionWalk{regionForms: newRegionForms(w.program), arrive: e.examine, stopped: w.finished}
	e.evaluator = w.logic.NewEvaluator(e.truth)
	for k, atom := range w.conditions {
		e.condition[atom] = k
	}
	for _, l := range w.limits {
		e.roots = append(e.roots, formula.Root(w.logic.Nodes[l.node].Formula.Term, w.free[l.input]).Constant)
	}
	return e
}

// decide reports whether it has shown within so much work that the node has no solution in box.
func (e *enumerator) decide(n *node, box bounds.Box, work float64) (closed bool) {
	lower, upper := e.exactEnds(n, box)
	e.node, e.known, e.steps, e.allowed, e.counters, e.ended = n, n.Sides, 0, work, linear.Counters{}, false
	for i := range lower {
		if lower[i] != nil && upper[i] != nil && lower[i].Cmp(upper[i]) > 0 {
			return true
		}
	}
	if !e.decideLimits(lower, upper) {
		return true
	}
	e.zeros.asked = 0
	lower, upper = e.fix(lower, upper)
	e.cell = lp.NewCell(e.worker.ctx, lower, upper, lp.Options{Counters: &e.counters})
	if e.confine() {
		e.walk()
	}
	e.worker.task.work += workPerEntry + int64(e.work())
	return !e.ended && e.cell.Err() == nil
}

// exactEnds undoes the outward rounding of a box, which would leave slivers. An infinite end is nil.
func (e *enumerator) exactEnds(n *node, box bounds.Box) (lower, upper []*big.Rat) {
	for i := range e.free {
		lower, upper = append(lower, problem.Rat(box.Lower[i])), append(upper, problem.Rat(box.Upper[i]))
	}
	narrow := func(i int, end *big.Rat, isLower bool) {
		if isLower && end != nil && (lower[i] == nil || end.Cmp(lower[i]) > 0) {
			lower[i] = end
		} else if !isLower && end != nil && (upper[i] == nil || end.Cmp(upper[i]) < 0) {
			upper[i] = end
		}
	}
	for i, v := range e.free {
		narrow(i, e.Variables[v].Lower, true)
		narrow(i, e.Variables[v].Upper, false)
	}
	for k, l := range e.limits {
		if n.truth.Known(l.node) {
			narrow(l.input, e.roots[k], n.truth[circuit.LiteralOf(l.node, true)] == (l.sign > 0))
		}
	}
	return lower, upper
}

// decideLimits gives those that the ends decide, and reports whether they agree with the node.
func (e *enumerator) decideLimits(lower, upper []*big.Rat) bool {
	clear(e.given)
	for k, l := range e.limits {
		holdsAt := func(end *big.Rat, infinite float64) bool {
			return end == nil && infinite == l.sign || end != nil && end.Cmp(e.roots[k]) == int(l.sign)
		}
		if holds := holdsAt(lower[l.input], -1); holds == holdsAt(upper[l.input], 1) {
			if e.given[l.node] = circuit.TruthOf(holds); e.node.truth[circuit.LiteralOf(l.node, !holds)] {
				return false
			}
		}
	}
	return true
}

// confine cuts the cell by what the node knows of its free variables, and reports whether
// anything is left.
func (e *enumerator) confine() bool {
	clear(e.plain)
	isBound := func(s invariants.Summand) bool { return e.Variables[s.Variable].Kind != problem.Free }
	for id := range e.logic.Nodes {
		atom, holds := &e.logic.Nodes[id], e.node.truth[circuit.LiteralOf(id, true)]
		if atom.IsAtom() && e.given[id] == 0 && !slices.ContainsFunc(atom.Formula.Term.Summands, isBound) {
			e.plain[id] = linear.FromExact(e.vector(atom.Formula.Term))
		}
		if !e.node.truth.Known(id) || e.plain[id] == nil && !atom.IsBoolean() {
			continue
		}
		if e.given[id] = circuit.TruthOf(holds); atom.IsAtom() {
			if row := linear.Side(e.plain[id], holds); e.cell.Admits(row.Not()) && !e.cell.PushRow(row) {
				return false
			}
		}
	}
	return true
}

// examine decides a region. Nearly all of them miss a condition that the node needs.
func (e *enumerator) examine() {
	for k, side := range e.known[len(e.system.Units):] {
		if side.Assumed() && e.given[e.conditions[k]] == 0 {
			if e.region.Get(k, &e.form); !e.cell.Admits(linear.Side(&e.form, side.Passes())) {
				return
			}
		}
	}
	e.satisfy()
}

// formOf returns the form of an atom, which it may store in f.
func (e *enumerator) formOf(atom int, f *lp.Form) *lp.Form {
	if e.plain[atom] != nil {
		return e.plain[atom]
	}
	e.region.Get(e.condition[atom], f)
	return f
}

func (e *enumerator) truth(leaf int) circuit.Truth {
	if e.given[leaf] != 0 {
		return e.given[leaf]
	} else if !e.logic.Nodes[leaf].IsAtom() {
		return circuit.Open
	}
	e.steps++
	switch f := e.formOf(leaf, &e.form); {
	case !e.cell.Admits(linear.Side(f, true)):
		return circuit.No
	case !e.cell.Admits(linear.Side(f, false)):
		return circuit.Yes
	}
	return circuit.Open
}

// satisfy splits the cell at comparisons and Booleans until the formula is true or false on all of it.
func (e *enumerator) satisfy() {
	e.evaluator.Reset()
	switch truth := e.evaluator.Truth(e.goal); {
	case truth == circuit.No || !e.step():
	case truth == circuit.Yes:
		e.confirm()
	default:
		leaf := e.evaluator.OpenLeaf(e.goal)
		for _, holds := range [2]bool{true, false} {
			if e.given[leaf] = circuit.TruthOf(holds); !e.logic.Nodes[leaf].IsAtom() {
				e.satisfy()
			} else {
				e.within(linear.Side(e.formOf(leaf, new(lp.Form)), holds), e.satisfy)
			}
		}
		e.given[leaf] = 0
	}
}

func (e *enumerator) within(row linear.Row, do func()) {
	if e.step() && e.cell.PushRow(row) {
		do()
		e.cell.Pop()
	}
}

// confirm tries a point of a cell on which the formula is true, or splits at an integer that it
// overlooks. A point may still fail, next to a threshold, and then the walk proves nothing.
func (e *enumerator) confirm() {
	values := e.valuesOf(e.cell.Point())
	for _, v := range e.coordinates {
		if e.Variables[v].Integer && !values[v].IsInt() {
			excess := invariants.Var(v).Minus(invariants.Constant(new(big.Rat).SetInt(exact.Floor(values[v]))))
			e.counters.Exact += exactPerWork
			e.within(closedSide(linear.FromExact(e.vector(excess)), false), e.confirm)
			e.within(closedSide(linear.FromExact(e.vector(excess.Minus(problem.Number(1)))), true), e.confirm)
			return
		}
	}
	e.worker.try(values)
	e.ended = true
}
