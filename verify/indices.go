package verify

import (
	"math/big"
	"slices"
	"sort"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// This file finds which case of a forall a counterexample breaks. No verdict rests on it.

// brokenCase returns the indices of the first case that surely fails at a point, or "".
func (s *session) brokenCase(cases []invariants.Case, point *problem.Point) string {
	if cases == nil {
		return ""
	}
	var bools, formulas []*invariants.Formula
	for i := range s.spec.Bools {
		if bools = append(bools, &invariants.Formula{Op: invariants.OpBool, N: i}); !point.Bools[i] {
			bools[i] = invariants.Not(bools[i])
		}
	}
	for _, c := range cases {
		formulas = append(formulas, c.Formula)
	}
	breaks := func(some []*invariants.Formula) bool {
		found, _ := s.within(invariants.And(bools...), invariants.Not(invariants.And(some...))).Confirm(s.ctx, point.Values)
		return found != nil
	}
	// Each test runs the network exactly, so it halves the list.
	if k := sort.Search(len(cases), func(k int) bool { return breaks(formulas[:k+1]) }); k < len(cases) && breaks(formulas[k:k+1]) {
		return cases[k].Indices
	}
	return ""
}

// brokenAtEnd is brokenCase for a run. Within an always, it looks only at cases that are linear in
// the states and the inputs, and at their rounded values in the last step.
func brokenAtEnd(spec *invariants.Spec, claim *invariants.Claim, course *Course) string {
	if claim.Eventually || course.Between {
		return claim.Indices
	}
	last, values := course.Trace[len(course.Trace)-1], make([]*big.Rat, len(spec.Variables))
	for i, x := range last.Inputs {
		values[i] = exact.Simplest(x)
	}
	for i, m := range spec.Loop.Motions {
		values[m.Variable] = exact.Simplest(last.States[i])
	}
	needsMore := formula.Summarize(func(leaf *invariants.Formula) bool {
		return leaf.Op == invariants.OpBool || slices.ContainsFunc(leaf.Term.Summands, func(s invariants.Summand) bool { return values[s.Variable] == nil })
	}, func(a, b bool) bool { return a || b })
	for _, c := range claim.Cases {
		if !needsMore(c.Formula) && !c.Formula.Holds(values, nil) {
			return c.Indices
		}
	}
	return claim.Indices
}
