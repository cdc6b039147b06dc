package search

import (
	"cmp"
	"context"
	"iter"

	"eqtree/internal/problem"
	"eqtree/invariants"
)

// This file searches a simplified tree leaf by leaf. Bounds on its whole graph are loose,
// and take its decimals for curves. On one leaf it is affine, so even a tie is decided.

// findByLeaves gives each leaf the whole budget.
func findByLeaves(ctx context.Context, leaves iter.Seq[problem.Leaf], options Options) (all Result, err error) {
	for l := range leaves {
		result, err := Find(ctx, l.Problem, options)
		if all.Work += result.Work; result.Point != nil {
			return Result{Point: l.Lift(result.Point), Work: all.Work}, err
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return all, err
		}
		all.Undecided = cmp.Or(all.Undecided, result.Undecided)
	}
	return all, nil
}

func supremumByLeaves(ctx context.Context, leaves iter.Seq[problem.Leaf], objective invariants.Term, options Options) (best Extreme, err error) {
	for l := range leaves {
		start, err := Find(ctx, l.Problem, options)
		if err = cmp.Or(err, start.Undecided, ctx.Err()); err != nil {
			return Extreme{}, err
		} else if start.Point == nil {
			continue
		}
		next, err := Supremum(ctx, l.Problem, l.Term(objective), start.Point, options)
		if err != nil || next.Value == nil {
			return Extreme{}, err
		}
		if best.Value == nil || next.Value.Cmp(best.Value) > 0 || next.Value.Cmp(best.Value) == 0 && next.Attained && !best.Attained {
			best, best.Point = next, l.Lift(next.Point)
		}
	}
	if best.Value == nil {
		return best, errInconsistent // the problem has a solution
	}
	return best, nil
}
