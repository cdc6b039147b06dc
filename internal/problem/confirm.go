package problem

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/solver"
)

// Confirm returns the point with the given free values if it solves p, with
// suitable Booleans, and else nil. It runs the network in exact arithmetic, and its
// curves in outward-rounded arithmetic. What is too close to call is no solution.
func (p *Problem) Confirm(ctx context.Context, values []*big.Rat) (*Point, error) {
	return p.confirmBy(ctx, values, func(exactly runner) runner { return exactly })
}

// confirmBy lets the caller come between the variables and the networks.
func (p *Problem) confirmBy(ctx context.Context, values []*big.Rat, wrap func(runner) runner) (point *Point, err error) {
	live := p.Live()
	for _, thorough := range [2]bool{false, true} {
		e := p.evaluate(ctx, values, live, wrap(p.exactly(ctx, thorough)))
		if point, err = p.confirmWith(ctx, values, e); !e.unknown || !e.traced {
			break
		}
	}
	return point, err
}

func (p *Problem) confirmWith(ctx context.Context, values []*big.Rat, e *evaluation) (*Point, error) {
	point := &Point{Values: make([]*big.Rat, len(p.Variables)), Bools: make([]bool, p.Bools)}
	for v := range p.Variables {
		if p.Variables[v].Integer && !values[v].IsInt() || e.unknown {
			return nil, ctx.Err()
		}
		point.Values[v] = e.estimate(e.values[v])
	}
	isPositive := func(t invariants.Term) bool {
		if e.unknown || ctx.Err() != nil {
			return false
		}
		positive, known := e.isPositive(t)
		e.unknown = !known
		return positive
	}
	var rest *invariants.Formula
	if p.Bools == 0 {
		rest = formula.Truth(formula.Holds(p.Formula, isPositive))
	} else {
		rest = formula.RewriteAtoms(p.Formula, func(t invariants.Term) *invariants.Formula { return formula.Truth(isPositive(t)) })
	}
	switch {
	case e.unknown || ctx.Err() != nil:
		return nil, ctx.Err()
	case rest.Holds(nil, point.Bools):
		return point, nil
	case p.Bools == 0:
		return nil, nil
	}
	model, err := solver.Solve(ctx, &invariants.Spec{Bools: make([]string, p.Bools)}, rest)
	if err != nil || model == nil || !rest.Holds(nil, model.Bools) {
		return nil, err
	}
	point.Bools = model.Bools
	return point, nil
}

// Enclose returns bounds on t's value at a solution, which are equal if it is known to
// be rational.
func (p *Problem) Enclose(ctx context.Context, t invariants.Term, point *Point) (lower, upper *big.Rat, err error) {
	live := make([]bool, len(p.Variables))
	formula.Mark(live, t)
	e := p.evaluate(ctx, point.Values, p.spread(live), p.exactly(ctx, true))
	if err = ctx.Err(); err == nil && e.unknown {
		err = ErrUndefined
	}
	if err != nil {
		return nil, nil, err
	}
	lower, upper = e.enclose(e.expand(t), 2*coarsestBits)
	return lower, upper, nil
}

// Estimate returns the terms' values at the given free values, and whether all are exact.
// They mean nothing where they are undefined.
func (p *Problem) Estimate(ctx context.Context, values []*big.Rat, terms ...invariants.Term) (estimates []*big.Rat, exactly bool) {
	live := make([]bool, len(p.Variables))
	formula.Mark(live, terms...)
	jumps := slices.ContainsFunc(p.Runs, func(r Run) bool { return r.Net.Jumps() }) // the middle of a jump is no estimate
	e := p.evaluate(ctx, values, p.spread(live), p.exactly(ctx, jumps))
	if e.unknown {
		e = p.evaluate(ctx, values, live, p.exactly(ctx, true))
	}
	exactly = true
	for _, t := range terms {
		value := e.expand(t)
		if estimates = append(estimates, e.estimate(value)); len(value.Summands) > 0 {
			estimates[len(estimates)-1], exactly = exact.Shortest(exact.Finite(e.estimate(value))), false
		}
	}
	return estimates, exactly
}

// ErrUndefined reports a value that cannot be enclosed.
var ErrUndefined = fault.NoAnswer(errors.New("a value is undefined, or too large for float64"))
