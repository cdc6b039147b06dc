package search

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/solver"
)

// An Extreme is the supremum of a term over the solutions of a problem.
type Extreme struct {
	Value    *big.Rat // nil if the term is unbounded; just above it if it is irrational
	Attained bool
	// Point attains the supremum. For a loose one, it comes within the precision.
	// It is nil otherwise.
	Point *problem.Point
	// Precision is how far the Value of a loose Extreme may exceed the supremum, and else 0.
	Precision float64
	// Seen is the value at the Point of a loose Extreme. One that comes with an error may have
	// both too. Value is then whatever bound was proved, and Narrow as in a Standing.
	Seen   *big.Rat
	Narrow []int
}

// The relative error of a loose Extreme, or the absolute one below 1. Each digit costs
// far more behind hidden curves than behind a final one.
const finalPrecision, curvedPrecision = 1e-9, 1e-6

// Supremum maximizes the objective over p, which has the solution start and does
// not depend on a final tanh.
func Supremum(ctx context.Context, p *problem.Problem, objective invariants.Term, start *problem.Point, options Options) (Extreme, error) {
	switch s, leaves := objective.Summands, p.Leaves(objective); {
	case leaves != nil:
		return supremumByLeaves(ctx, leaves, objective, options)
	case p.Involves(problem.Variable.IsCurved, objective):
		options.Precision = cmp.Or(options.Precision, curvedPrecision)
		return looseSupremum(ctx, p, objective, start, options)
	case !p.Dependence(problem.Variable.IsTanh)(objective):
		return linearSupremum(ctx, p, objective, start, options)
	case len(s) > 1 || !p.Variables[s[0].Variable].IsTanh():
		if unbounded, err := growsWithoutBound(ctx, p, objective, start, options); unbounded || err != nil {
			return Extreme{}, err
		}
		options.Precision = cmp.Or(options.Precision, finalPrecision)
		return looseSupremum(ctx, p, objective, start, options)
	}
	// One tanh output is monotonic in its argument.
	s := objective.Summands[0]
	extreme, err := linearSupremum(ctx, p, p.Variables[s.Variable].Of.Times(big.NewRat(int64(s.Coefficient.Sign()), 1)), start, options)
	const bits = 1200 // down to the smallest float
	scaled := func(v *big.Rat) *big.Rat { return v.Add(v.Mul(v, new(big.Rat).Abs(s.Coefficient)), objective.Constant) }
	value := big.NewRat(1, 1)
	if extreme.Value != nil {
		_, value = exact.Tanh(extreme.Value, bits)
	}
	if extreme.Value = scaled(value); extreme.Seen != nil {
		seen, _ := exact.Tanh(extreme.Seen, bits)
		extreme.Seen = scaled(seen)
	}
	return extreme, err
}

// linearSupremum alternates two steps: maximize exactly over the linear piece of
// the network that holds a point, and search for a point that beats that. There
// are finitely many pieces, and the last search is the proof.
func linearSupremum(ctx context.Context, p *problem.Problem, objective invariants.Term, point *problem.Point, options Options) (Extreme, error) {
	const patience = 3 // small gains, before trying to leap
	var first *big.Rat
	var met Extreme // the last point whose value is known
	for round, leaping := 0, true; ; round++ {
		best, err := maximizePiece(ctx, p, objective, point)
		if err != nil {
			return met, err
		} else if best.Value == nil {
			return best, nil
		} else if best.Attained {
			met = Extreme{Point: best.Point, Seen: best.Value}
		}
		if round == 0 {
			first = best.Value
		}
		level := invariants.Constant(best.Value)
		result, tried := Result{}, level
		if leaping && round >= patience {
			tried = level.Plus(level.Minus(invariants.Constant(first)).Times(big.NewRat(4, 1)))
			result, err = Find(ctx, p.With(invariants.Greater(objective, tried)), options)
			leaping, options.earlier = result.Point != nil, options.earlier+result.Work
		}
		if result.Point == nil && err == nil {
			better := invariants.AtLeast(objective, level)
			if best.Attained {
				better = invariants.Greater(objective, level)
			}
			result, err = Find(ctx, p.With(better), options)
			tried, options.earlier = level, options.earlier+result.Work
		}
		if point, err = result.Point, cmp.Or(err, result.Undecided); err != nil {
			return unfinished(objective, Extreme{Value: tried.Constant, Point: met.Point, Seen: met.Seen}, result.Standing), err
		} else if point == nil {
			return best, nil
		}
	}
}

func maximizePiece(ctx context.Context, p *problem.Problem, objective invariants.Term, point *problem.Point) (Extreme, error) {
	g := compile(p.With(problem.Positive(objective)))
	pins := g.pins(point)
	if len(pins) == len(g.free) {
		if lower, upper, err := p.Enclose(ctx, objective, point); err != nil || lower.Cmp(upper) == 0 {
			return Extreme{Value: lower, Attained: true, Point: point}, err
		}
	}
	e := encodeAround(ctx, g, point.Values)
	optimum, err := solver.Maximize(ctx, e.spec(), objective, p.Formula, invariants.And(pins...), e.outputs(), e.signs(func(bounds.Side) bool { return true }))
	if err != nil {
		return Extreme{}, err
	}
	if optimum == nil {
		return Extreme{}, errInconsistent
	}
	extreme := Extreme{Value: optimum.Value, Attained: optimum.Attained}
	if extreme.Attained {
		if extreme.Point, err = p.Confirm(ctx, optimum.Model.Values); extreme.Point == nil && err == nil {
			err = errInconsistent
		}
	}
	return extreme, err
}

// pins keeps each variable with few values at a point's. The search is far better than the solver
// at choosing among those. There are finitely many ways to pin them.
func (g *program) pins(point *problem.Point) (pins []*invariants.Formula) {
	const fewValues = 64
	equalities := formula.Equalities(g.Formula)
	for _, v := range g.free {
		x, value := invariants.Var(v), invariants.Constant(point.Values[v])
		if g.Variables[v].Integer && g.Variables[v].Ends().Width() < fewValues || equalities[formula.Key(x.Minus(value))] {
			pins = append(pins, invariants.Equal(x, value))
		}
	}
	return pins
}

var errInconsistent = fault.NoAnswer(errors.New("internal error: the solver and the network disagree at a point"))

// looseSupremum is linearSupremum for an irrational objective: it ascends from a
// point, and then searches the whole domain for one that is better by the precision.
func looseSupremum(ctx context.Context, p *problem.Problem, objective invariants.Term, point *problem.Point, options Options) (Extreme, error) {
	for {
		best, value, upper, err := ascend(ctx, p, objective, point, options)
		if err != nil {
			return Extreme{Point: best, Seen: value}, err
		}
		// A rational value is often the limit of a clip, which is an exact end.
		extreme, result := Extreme{Value: value, Point: best, Attained: true, Seen: value}, Result{Undecided: errBudget}
		if brief := options; value.Cmp(upper) == 0 {
			brief.Budget = longBudget
			result, err = Find(ctx, p.With(invariants.Greater(objective, invariants.Constant(value))), brief)
		}
		if (result.Undecided != nil || result.Point != nil) && err == nil {
			extreme = Extreme{Value: levelAbove(value, options.Precision).Constant, Point: best, Precision: options.Precision, Seen: value}
			result, err = Find(ctx, p.With(invariants.Greater(objective, invariants.Constant(extreme.Value))), options)
		}
		if point, err = result.Point, cmp.Or(err, result.Undecided); err != nil {
			return unfinished(objective, extreme, result.Standing), err
		} else if point == nil {
			return extreme, nil
		}
	}
}

// unfinished takes what the search for a point beyond an extreme has shown.
func unfinished(objective invariants.Term, tried Extreme, standing *Standing) Extreme {
	extreme := Extreme{Point: tried.Point, Seen: tried.Seen}
	if standing == nil {
		return extreme
	}
	if extreme.Value, extreme.Narrow = standing.Ceiling(objective), standing.Inputs; extreme.Value != nil && extreme.Value.Cmp(tried.Value) < 0 {
		extreme.Value = tried.Value
	}
	return extreme
}

// levelAbove returns a value plus a relative step.
func levelAbove(value *big.Rat, step float64) invariants.Term {
	size := slices.MaxFunc([]*big.Rat{new(big.Rat).Abs(value), big.NewRat(1, 1)}, (*big.Rat).Cmp)
	return invariants.Constant(size.Add(value, size.Mul(size, problem.Rat(step))))
}

// ascend closes in on a local maximum, and returns the best point with an enclosure of its
// value, also along with an error. It asks for a nearby point that is better by some
// step, which grows until the first failure and shrinks after each.
func ascend(ctx context.Context, p *problem.Problem, objective invariants.Term, point *problem.Point, options Options) (best *problem.Point, value, upper *big.Rat, err error) {
	const budget, patience = 200, 8
	options.Budget = budget
	for step, growth, streak := max(1e-3, options.Precision), 4.0, 0; ; {
		if point != best {
			low, high, err := p.Enclose(ctx, objective, point)
			if err != nil {
				return best, value, upper, err
			}
			best, value, upper = point, low, high
		}
		if step <= options.Precision/16 {
			return best, value, upper, nil
		}
		result, err := Find(ctx, p.With(near(p, point), invariants.Greater(objective, levelAbove(value, step))), options)
		switch {
		case err != nil:
			return best, value, upper, err
		case result.Point == nil:
			step, growth, streak = step/8, 1, 0
		case streak > patience:
			point, step = result.Point, min(4*step, farthest)
		default:
			point, step, streak = result.Point, min(step*growth, farthest), streak+1
		}
	}
}

// near confines each bounded input to a small part of its range around a point.
func near(p *problem.Problem, point *problem.Point) *invariants.Formula {
	var limits []*invariants.Formula
	for v, variable := range p.Variables[:p.Inputs] {
		if variable.Lower != nil && variable.Upper != nil {
			reach := new(big.Rat).Sub(variable.Upper, variable.Lower)
			reach.Quo(reach, big.NewRat(8, 1))
			limits = append(limits, problem.Within(invariants.Var(v), new(big.Rat).Sub(point.Values[v], reach), new(big.Rat).Add(point.Values[v], reach)))
		}
	}
	return invariants.And(limits...)
}

// growsWithoutBound puts 0 for each tanh, which changes the objective by a
// bounded amount.
func growsWithoutBound(ctx context.Context, p *problem.Problem, objective invariants.Term, point *problem.Point, options Options) (bool, error) {
	flat := *p
	flat.Variables = slices.Clone(p.Variables)
	for v, variable := range p.Variables {
		if variable.IsTanh() {
			flat.Variables[v] = problem.Variable{Kind: problem.Derived, Unit: unit.Identity, Of: problem.Number(0)}
		}
	}
	q, err := flat.With(invariants.Or(problem.Positive(objective), invariants.And())).Bounded(ctx)
	if q == nil {
		return false, err
	}
	if _, whole := coreOf(compile(q).box(), coreReach); whole {
		return false, nil
	}
	extreme, err := linearSupremum(ctx, &flat, objective, point, options)
	return extreme.Value == nil, err
}
