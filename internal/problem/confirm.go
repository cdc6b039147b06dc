package problem

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"

	"eqtree/internal/fault"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/solver"
)

// Confirm returns the point with the given free values if it solves p, with
// suitable Booleans, and else nil. It runs the network in exact arithmetic, and its
// curves in outward-rounded arithmetic. What is too close to call is no solution.
func (p *Problem) Confirm(ctx context.Context, values []*big.Rat) (*Point, error) {
	return p.confirmAt(ctx, values, values[:p.Net.Inputs()])
}

// confirmAt gives the network inputs of its own.
func (p *Problem) confirmAt(ctx context.Context, values, inputs []*big.Rat) (*Point, error) {
	for _, thorough := range [2]bool{false, true} {
		e, err := p.run(ctx, inputs, thorough)
		if err != nil {
			return nil, err
		} else if e == nil {
			continue
		}
		if point, err := p.confirmWith(ctx, values, e); !e.unknown || e.trace == nil {
			return point, err
		}
	}
	return nil, nil
}

// confirmWith takes an evaluation that holds the raw outputs.
func (p *Problem) confirmWith(ctx context.Context, values []*big.Rat, e *evaluation) (*Point, error) {
	point := &Point{Values: slices.Clone(values[:len(p.Variables)]), Bools: make([]bool, p.Bools)}
	for v, variable := range p.Variables {
		if variable.Integer && !values[v].IsInt() {
			return nil, nil
		}
		if variable.Kind == Raw {
			point.Values[v] = e.estimate(e.values[v])
		}
	}
	e.derive(ctx, p, values, p.Live())
	rest := formula.RewriteAtoms(p.Formula, func(t invariants.Term) *invariants.Formula {
		if ctx.Err() != nil {
			return formula.Truth(false)
		}
		positive, known := e.positive(e.expand(t))
		e.unknown = e.unknown || !known
		return formula.Truth(positive)
	})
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
	e, err := p.run(ctx, point.Values[:p.Net.Inputs()], true)
	if e != nil {
		e.derive(ctx, p, point.Values, p.Live(t))
	}
	if err = cmp.Or(err, ctx.Err()); err == nil && (e == nil || e.unknown) {
		err = ErrUndefined
	}
	if err != nil {
		return nil, nil, err
	}
	lower, upper = e.enclose(e.expand(t), 2*coarsestBits)
	return lower, upper, nil
}

// ErrUndefined reports a value that cannot be enclosed.
var ErrUndefined = fault.NoAnswer(errors.New("a value is undefined, or too large for float64"))
