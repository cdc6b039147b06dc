package space

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A Projection is a formula without its slacks, for a search that takes no Space.
type Projection struct {
	// Formula is true just where some values of the slacks make the original true.
	Formula *invariants.Formula
	slacks  []slack
}

// Project removes the slacks of f, if it has many. The needed variables stay, and so do
// all if ctx ends.
func Project(ctx context.Context, variables []invariants.Variable, f *invariants.Formula, needed []bool) Projection {
	if len(variables) <= mostSlacks {
		return Projection{Formula: f}
	}
	s := &Space{variables: variables}
	plain, rest := formula.Flatten(f)
	needed, used := slices.Clone(needed), make([]bool, len(variables))
	for t := range formula.Terms(invariants.And(rest...)) {
		formula.Mark(needed, t)
	}
	for _, c := range plain {
		formula.Mark(used, c.Term)
	}
	if len(s.slackCandidates(used, needed)) <= mostSlacks {
		return Projection{Formula: f}
	}
	for v, variable := range variables {
		s.directions = append(s.directions, newDirection(invariants.Var(v).Summands, variable.Integer))
	}
	intervals, possible := s.intervals(ctx, plain)
	if possible {
		intervals, possible = s.removeSlacks(ctx, intervals, used, needed)
	}
	switch {
	case ctx.Err() != nil:
		return Projection{Formula: f}
	case !possible:
		return Projection{Formula: formula.Truth(false)}
	}
	for _, in := range intervals {
		for _, b := range [...]*Bound{in.lower, in.upper} {
			if b != nil {
				rest = append(rest, b.Comparison().Formula())
			}
		}
	}
	return Projection{invariants.And(rest...), s.slacks}
}

// Restore completes a solution of the projection to one of the original.
func (p Projection) Restore(values []*big.Rat) []*big.Rat {
	values = slices.Clone(values)
	restore(p.slacks, values)
	return values
}
