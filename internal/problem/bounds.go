package problem

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/solver"
)

// Bounded returns p with the ends of its free variables filled in as far as the
// formula gives them without the network, or nil if it finds no solution left.
func (p *Problem) Bounded(ctx context.Context) (*Problem, error) {
	q := *p
	q.Variables = slices.Clone(p.Variables)
	plain, _ := formula.Flatten(p.Formula)
	for _, c := range plain {
		if t := c.Term; len(t.Summands) == 1 {
			q.Variables[t.Summands[0].Variable].narrow(root(t), c.Holds == (t.Summands[0].Coefficient.Sign() > 0))
		}
	}
	mentioned := formula.Mentioned(p.Formula, len(p.Variables))
	known := []*invariants.Formula{p.Formula}
	for v, live := range p.Live() {
		switch variable, value := p.Variables[v], invariants.Var(v); {
		case !live:
		case variable.Unit == unit.Identity:
			formula.Mark(mentioned, variable.Of)
			known = append(known, invariants.Equal(value, variable.Of))
		case variable.Unit == unit.ReLU:
			formula.Mark(mentioned, variable.Of)
			known = append(known, invariants.AtLeast(value, variable.Of), invariants.AtLeast(value, Number(0)))
		case variable.IsTanh():
			known = append(known, Within(value, Rat(-1), Rat(1)))
		}
	}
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
			}
		}
	}
	return &q, nil
}

func (v *Variable) narrow(end *big.Rat, isLower bool) {
	switch {
	case isLower && (v.Lower == nil || end.Cmp(v.Lower) > 0):
		v.Lower = end
	case !isLower && (v.Upper == nil || end.Cmp(v.Upper) < 0):
		v.Upper = end
	}
}
