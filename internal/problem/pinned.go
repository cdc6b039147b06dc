package problem

import (
	"math/big"

	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// Pinned makes a constant of each input whose two ends are equal, if there are many. Bounds
// then need no column for it. p must be a result of Bounded.
func (p *Problem) Pinned() *Problem {
	const fewest = 16
	q, count := p.own(), 0
	for v, variable := range p.Variables[:p.Inputs] {
		value := variable.Lower
		if variable.Kind == Free && !variable.Unused && variable.Tie == nil && value != nil && variable.Upper != nil && value.Cmp(variable.Upper) == 0 && (value.IsInt() || !variable.Integer) {
			q.Variables[v] = Variable{Kind: Derived, Unit: unit.Identity, Of: invariants.Constant(value), Lower: value, Upper: value, pinned: true}
			count++
		}
	}
	if count < fewest {
		return p
	}
	if count == p.Inputs { // a search needs some input
		q.Variables[0] = p.Variables[0]
	}
	q.Formula = formula.Substitute(p.Formula, func(v int) invariants.Term {
		if q.Variables[v].pinned {
			return q.Variables[v].Of
		}
		return invariants.Var(v)
	})
	return q
}

// Pin gives the inputs that Pinned has made constants their values.
func (p *Problem) Pin(values []*big.Rat) {
	for v := range p.Variables {
		if variable := &p.Variables[v]; variable.pinned {
			values[v] = variable.Lower
		}
	}
}
