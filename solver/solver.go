// Package solver decides formulas of the invariant language exactly: gini for
// the Boolean structure, package lp as its theory, and branch and bound for
// integers. A convex problem costs no SAT call.
//
// Solve and Maximize take only the variables from the spec: its assumptions
// count where the caller passes them, but integers always keep their declared
// range. Outputs are free numbers until a formula ties them to the inputs.
package solver

import (
	"context"
	"math/big"

	"eqtree/internal/linear"
	"eqtree/internal/pieces"
	"eqtree/internal/space"
	"eqtree/invariants"
)

// A Model gives a value to each of a spec's variables and Booleans.
type Model struct {
	Values []*big.Rat
	Bools  []bool
}

// An Optimum is the supremum of a term.
type Optimum struct {
	Value    *big.Rat // nil where the term is unbounded
	Attained bool
	Model    *Model // attains Value if any model does
}

// Solve returns a model of all the formulas, or nil if there is none.
func Solve(ctx context.Context, spec *invariants.Spec, formulas ...*invariants.Formula) (*Model, error) {
	s := space.New(ctx, spec.Variables, formulas, space.Options{})
	var model *Model
	if !s.Empty {
		if piece := pieces.New(ctx, s, new(pieces.Counters)).Find(nil); piece != nil {
			model = newModel(spec, s, piece, piece.Cell.Point())
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return model, nil
}

// Maximize returns the supremum of a term over the models of all the formulas, or
// nil if there is no model.
func Maximize(ctx context.Context, spec *invariants.Spec, objective invariants.Term, formulas ...*invariants.Formula) (*Optimum, error) {
	s := space.New(ctx, spec.Variables, formulas, space.Options{Needed: []invariants.Term{objective}})
	if s.Empty {
		return nil, ctx.Err()
	}
	search := pieces.New(ctx, s, new(pieces.Counters))
	search.Objective = linear.FromExact(s.Form(objective))
	var best *Optimum
	// Each demand implies the one before, so all that was learned stays true.
	var demand []linear.Row
	for piece := search.Find(nil); piece != nil; piece = search.Find(demand) {
		optimum := piece.Cell.Maximize(search.Objective)
		best = &Optimum{optimum.Value, optimum.Attained, newModel(spec, s, piece, optimum.Point)}
		if best.Value == nil || len(s.Rest) == 0 && !s.HasGaps() {
			break
		}
		excess := linear.FromExact(s.Form(objective.Minus(invariants.Constant(best.Value))))
		demand = []linear.Row{{Form: excess, Sign: 1, Strict: best.Attained}}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return best, nil
}

func newModel(spec *invariants.Spec, s *space.Space, piece *pieces.Piece, point []*big.Rat) *Model {
	model := &Model{Values: s.Values(point), Bools: make([]bool, len(spec.Bools))}
	for _, index := range piece.Bools {
		model.Bools[index] = true
	}
	return model
}
