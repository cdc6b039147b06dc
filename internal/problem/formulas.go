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
	// tight[f] implies f, which implies loose[f].
	tight, loose := map[*invariants.Formula]*invariants.Formula{}, map[*invariants.Formula]*invariants.Formula{}
	p.Formula.Walk(func(f *invariants.Formula) {
		shift := func(same, other map[*invariants.Formula]*invariants.Formula, sign float64) *invariants.Formula {
			switch f.Op {
			case invariants.OpPositive:
				return invariants.Greater(f.Term, Number(sign*margin(f.Term, equalities[formula.Key(f.Term)])))
			case invariants.OpIff:
				a, b := f.Args[0], f.Args[1]
				return invariants.Or(invariants.And(same[a], same[b]), invariants.Not(invariants.Or(other[a], other[b])))
			case invariants.OpNot, invariants.OpAtMost:
				same = other
			}
			return formula.WithArgs(f, func(arg *invariants.Formula) *invariants.Formula { return same[arg] })
		}
		tight[f], loose[f] = shift(tight, loose, 1), shift(loose, tight, -1)
	})
	return tight[p.Formula]
}
