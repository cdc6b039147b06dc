package problem

import (
	"math/big"

	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// Rat returns the exact value of the finite f.
func Rat(f float64) *big.Rat { return new(big.Rat).SetFloat64(f) }

// Number returns the term whose value is the finite f.
func Number(f float64) invariants.Term { return invariants.Constant(Rat(f)) }

// Positive returns t > 0.
func Positive(t invariants.Term) *invariants.Formula { return invariants.Greater(t, Number(0)) }

// Negated returns -t.
func Negated(t invariants.Term) invariants.Term { return t.Times(big.NewRat(-1, 1)) }

// Within returns lower ≤ t ≤ upper.
func Within(t invariants.Term, lower, upper *big.Rat) *invariants.Formula {
	return invariants.And(invariants.AtLeast(t, invariants.Constant(lower)), invariants.AtLeast(invariants.Constant(upper), t))
}

// Inside confines t to the finite ends of an interval.
func Inside(t invariants.Term, values interval.Interval) *invariants.Formula {
	var ends []*invariants.Formula
	if lower := Rat(values.Lower); lower != nil {
		ends = append(ends, invariants.AtLeast(t, invariants.Constant(lower)))
	}
	if upper := Rat(values.Upper); upper != nil {
		ends = append(ends, invariants.AtLeast(invariants.Constant(upper), t))
	}
	return invariants.And(ends...)
}

// AsVariable reports whether t is just one variable.
func AsVariable(t invariants.Term) (v int, plain bool) {
	if len(t.Summands) != 1 || t.Constant.Sign() != 0 {
		return 0, false
	}
	c := t.Summands[0].Coefficient
	return t.Summands[0].Variable, c.IsInt() && c.Sign() > 0 && c.Num().BitLen() == 1
}

// root returns the value of t's only variable at which t is zero.
func root(t invariants.Term) *big.Rat {
	r := new(big.Rat).Quo(t.Constant, t.Summands[0].Coefficient)
	return r.Neg(r)
}

// Tightened returns a formula that implies p's: each comparison t > 0 that it
// relies on must be true, or false, by a margin. Any margin on half of an equation
// rules that equation out.
func (p *Problem) Tightened(margin func(t invariants.Term, equation bool) float64) *invariants.Formula {
	equalities := formula.Equalities(p.Formula)
	// The negation is weakened.
	return invariants.Not(formula.Weakened(invariants.Not(p.Formula), func(t invariants.Term, weaker bool) *invariants.Formula {
		room := margin(t, equalities[formula.Key(t)])
		if weaker {
			room = -room
		}
		return invariants.Greater(t, Number(room))
	}))
}
