package problem

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/squash"
	"eqtree/invariants"
	"eqtree/solver"
)

// A sign that needs tanh to more than finestBits counts as unknown.
const (
	coarsestBits = 64
	finestBits   = 1024
)

// Confirm returns the point with the given free values if it solves p, with
// suitable Booleans, and else nil. It runs the network in exact arithmetic.
func (p *Problem) Confirm(ctx context.Context, values []*big.Rat) (*Point, error) {
	return p.confirmWith(ctx, values, p.Net.RawExact(values[:p.Net.Inputs()]))
}

func (p *Problem) confirmWith(ctx context.Context, values, raw []*big.Rat) (*Point, error) {
	point := &Point{Values: slices.Clone(values[:len(p.Variables)]), Bools: make([]bool, p.Bools)}
	copy(point.Values[p.Net.Inputs():], raw)
	for v, variable := range p.Variables {
		if variable.Integer && !values[v].IsInt() {
			return nil, nil
		}
	}
	e := p.Evaluate(point)
	rest := formula.RewriteAtoms(p.Formula, func(t invariants.Term) *invariants.Formula {
		return formula.Truth(e.sign(e.expand(t)) > 0)
	})
	switch {
	case e.unknown:
		return nil, nil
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

// An Evaluation holds each variable's value at a point, as a rational plus
// multiples of tanh(a) for distinct positive a. So equal values cancel exactly,
// and what remains is not zero.
type Evaluation struct {
	values    []invariants.Term // over the indices of arguments
	arguments []*big.Rat
	unknown   bool // some sign could not be told
}

// Evaluate derives the hinges and tanh variables at a point.
func (p *Problem) Evaluate(point *Point) *Evaluation {
	e := &Evaluation{values: make([]invariants.Term, len(p.Variables))}
	for v, variable := range p.Variables {
		if e.values[v] = Number(0); variable.Kind == Free || variable.Kind == Raw {
			e.values[v] = invariants.Constant(point.Values[v])
		}
	}
	for v, variable := range p.Variables {
		switch variable.Kind {
		case Hinge:
			if of := e.expand(variable.Of); e.sign(of) > 0 {
				e.values[v] = of
			}
		case Tanh:
			e.values[v] = e.tanh(e.expand(variable.Of).Constant)
		}
	}
	return e
}

func (e *Evaluation) tanh(z *big.Rat) invariants.Term {
	size := new(big.Rat).Abs(z)
	i := slices.IndexFunc(e.arguments, func(a *big.Rat) bool { return a.Cmp(size) == 0 })
	if i < 0 {
		i, e.arguments = len(e.arguments), append(e.arguments, size)
	}
	return invariants.Var(i).Times(big.NewRat(int64(z.Sign()), 1))
}

func (e *Evaluation) expand(t invariants.Term) invariants.Term {
	return formula.SubstituteTerm(t, func(v int) invariants.Term { return e.values[v] })
}

// Enclose returns bounds on t's value, which are equal if it is rational.
func (e *Evaluation) Enclose(t invariants.Term) (lower, upper *big.Rat) {
	return e.enclose(e.expand(t), 2*coarsestBits)
}

// enclose's bounds are strict unless they are equal.
func (e *Evaluation) enclose(value invariants.Term, bits uint) (lower, upper *big.Rat) {
	lower, upper = new(big.Rat).Set(value.Constant), new(big.Rat).Set(value.Constant)
	for _, s := range value.Summands {
		low, high := squash.Tanh(e.arguments[s.Variable], bits)
		if s.Coefficient.Sign() < 0 {
			low, high = high, low
		}
		lower.Add(lower, low.Mul(low, s.Coefficient))
		upper.Add(upper, high.Mul(high, s.Coefficient))
	}
	return lower, upper
}

func (e *Evaluation) sign(value invariants.Term) int {
	if len(value.Summands) == 0 {
		return value.Constant.Sign()
	}
	for bits := uint(coarsestBits); bits <= finestBits; bits *= 4 {
		switch lower, upper := e.enclose(value, bits); {
		case lower.Sign() >= 0:
			return 1
		case upper.Sign() <= 0:
			return -1
		}
	}
	e.unknown = true
	return 0
}
