package problem

import (
	"context"
	"math/big"
	"sync"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/solver"
)

// Bounded returns p with the ends of its free variables filled in as far as the
// formula gives them without the network, or nil if it finds no solution left.
func (p *Problem) Bounded(ctx context.Context) (*Problem, error) {
	q := p.own()
	plain, _ := formula.Flatten(p.Formula)
	for _, c := range plain {
		if t := c.Term; len(t.Summands) == 1 {
			q.Variables[t.Summands[0].Variable].narrow(root(t), c.Holds == (t.Summands[0].Coefficient.Sign() > 0))
		}
	}
	live := p.Live()
	// An end that is found may bound a curve, and that another variable.
	for again := true; again; {
		again = false
		known, mentioned, nonlinear := q.linearFacts(live)
		for v := range q.Variables {
			variable := &q.Variables[v]
			for sign, end := range [2]*big.Rat{variable.Lower, variable.Upper} {
				if variable.Kind != Free || !mentioned[v] || end != nil {
					continue
				}
				direction := big.NewRat(int64(2*sign-1), 1)
				optimum, err := solver.Maximize(ctx, p.Spec(0), invariants.Var(v).Times(direction), known...)
				if err != nil || optimum == nil {
					return nil, err
				}
				if optimum.Value != nil {
					variable.narrow(direction.Mul(direction, optimum.Value), sign == 0)
					again = nonlinear
				}
			}
		}
	}
	return q, nil
}

// Extent encloses a term at the solutions of a result of Bounded, as far as the formula
// shows without the network.
func (p *Problem) Extent(ctx context.Context, t invariants.Term) interval.Interval {
	known, _, _ := p.own().linearFacts(p.Live(t))
	extent := interval.Whole()
	if most, _ := solver.Maximize(ctx, p.Spec(0), t, known...); most != nil && most.Value != nil {
		extent.Upper = exact.Up(most.Value)
	}
	if least, _ := solver.Maximize(ctx, p.Spec(0), Negated(t), known...); least != nil && least.Value != nil {
		extent.Lower = -exact.Up(least.Value)
	}
	return extent
}

// linearFacts returns p's formula and what is plain of its derived variables, and marks
// what those mention. It gives each choice the ends of its arms.
func (p *Problem) linearFacts(live []bool) (known []*invariants.Formula, mentioned []bool, nonlinear bool) {
	known, mentioned = []*invariants.Formula{p.Formula}, formula.Mentioned(p.Formula, len(p.Variables))
	ranges := sync.OnceValue(func() Ranges { return p.Ranges(live) })
	for v := range p.Variables {
		switch variable, value := &p.Variables[v], invariants.Var(v); {
		case !live[v]:
		case variable.Arms != nil:
			variable.narrow(Rat(ranges()[v].Lower), true)
			variable.narrow(Rat(ranges()[v].Upper), false)
		case variable.Unit == unit.Identity:
			formula.Mark(mentioned, variable.Of)
			known = append(known, invariants.Equal(value, variable.Of))
		case variable.Unit == unit.ReLU:
			formula.Mark(mentioned, variable.Of)
			known = append(known, invariants.AtLeast(value, variable.Of), invariants.AtLeast(value, Number(0)))
		case variable.IsTanh():
			known = append(known, Within(value, Rat(-1), Rat(1)))
		case variable.Kind == Derived && variable.Unit != unit.Softplus: // which only a softmax has
			known, nonlinear = append(known, Inside(value, ranges()[v])), true
			if variable.Unit == unit.Power(2) { // its tangents at ±1, ±32 and ±1024
				formula.Mark(mentioned, variable.Of)
				for _, at := range []float64{1, -1, 0x1p5, -0x1p5, 0x1p10, -0x1p10} {
					known = append(known, invariants.AtLeast(value, variable.Of.Times(Rat(2*at)).Minus(Number(at*at))))
				}
			}
		}
	}
	return known, mentioned, nonlinear
}

func (v *Variable) narrow(end *big.Rat, isLower bool) {
	switch {
	case end == nil, v.Curved: // a constant must stay between its ends
	case isLower && (v.Lower == nil || end.Cmp(v.Lower) > 0):
		v.Lower = end
	case !isLower && (v.Upper == nil || end.Cmp(v.Upper) < 0):
		v.Upper = end
	}
}
