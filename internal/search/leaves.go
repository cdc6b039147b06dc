package search

import (
	"cmp"
	"context"
	"iter"
	"math/big"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// This file searches a simplified tree leaf by leaf. Bounds on its whole graph are loose,
// and take its decimals for curves. On one leaf it is affine, so even a tie is decided.

// A leaf is a problem where the rules of its tree lead to one leaf.
type leaf struct {
	*problem.Problem
	factors []*big.Rat // on its raw outputs
}

func leavesOf(p *problem.Problem) iter.Seq[leaf] {
	return func(yield func(leaf) bool) {
		for part := range p.Net.Leaves() {
			if !yield(newLeaf(p, part)) {
				return
			}
		}
	}
}

func newLeaf(p *problem.Problem, part expr.Leaf) leaf {
	q, curved := *p, part.Function.CurvedColumns()
	q.Net, q.Variables = part.Function, slices.Clone(p.Variables)
	l := leaf{&q, part.Factors}
	for v := range q.Variables {
		q.Variables[v].Of = formula.SubstituteTerm(q.Variables[v].Of, l.meaning)
	}
	for i := range q.Net.Results {
		q.Variables[q.Net.Inputs()+i].Curved = q.Net.Results[i].Mentions(curved)
	}
	conditions := []*invariants.Formula{formula.Substitute(p.Formula, l.meaning)}
	for _, side := range part.Path {
		rule := problem.Positive(invariants.Affine(side.Rule))
		if !side.Positive {
			rule = invariants.Not(rule)
		}
		conditions = append(conditions, rule)
	}
	q.Formula = invariants.And(conditions...)
	return l
}

// meaning returns a variable of the tree's problem as a term of the leaf's.
func (l leaf) meaning(v int) invariants.Term {
	if i := v - l.Net.Inputs(); 0 <= i && i < len(l.factors) {
		return invariants.Var(v).Times(new(big.Rat).Inv(l.factors[i]))
	}
	return invariants.Var(v)
}

// lift turns a solution of the leaf's problem, or nil, into one of the tree's.
func (l leaf) lift(point *problem.Point) *problem.Point {
	if point == nil {
		return nil
	}
	values := slices.Clone(point.Values)
	for i, factor := range l.factors {
		v := l.Net.Inputs() + i
		values[v] = new(big.Rat).Quo(values[v], factor)
	}
	return &problem.Point{Values: values, Bools: point.Bools}
}

// findByLeaves gives each leaf the whole budget.
func findByLeaves(ctx context.Context, p *problem.Problem, options Options) (all Result, err error) {
	for l := range leavesOf(p) {
		result, err := Find(ctx, l.Problem, options)
		if all.Work += result.Work; result.Point != nil {
			return Result{Point: l.lift(result.Point), Work: all.Work}, err
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return all, err
		}
		all.Undecided = cmp.Or(all.Undecided, result.Undecided)
	}
	return all, nil
}

func supremumByLeaves(ctx context.Context, p *problem.Problem, objective invariants.Term, options Options) (best Extreme, err error) {
	for l := range leavesOf(p) {
		start, err := Find(ctx, l.Problem, options)
		if err = cmp.Or(err, start.Undecided, ctx.Err()); err != nil {
			return Extreme{}, err
		} else if start.Point == nil {
			continue
		}
		next, err := Supremum(ctx, l.Problem, formula.SubstituteTerm(objective, l.meaning), start.Point, options)
		if err != nil || next.Value == nil {
			return Extreme{}, err
		}
		if best.Value == nil || next.Value.Cmp(best.Value) > 0 || next.Value.Cmp(best.Value) == 0 && next.Attained && !best.Attained {
			best, best.Point = next, l.lift(next.Point)
		}
	}
	if best.Value == nil {
		return best, errInconsistent // the problem has a solution
	}
	return best, nil
}
