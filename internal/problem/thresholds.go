package problem

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// WithoutSimpleTanh removes tanh from the comparisons that allow it, as it is odd
// and increasing: tanh a > c means a > atanh c, and tanh a > ±tanh b means
// a > ±b. Each irrational atanh c becomes a new variable in a tiny interval around
// it. So every solution of p extends to one of the result, and the converse fails
// only within that interval.
func (p *Problem) WithoutSimpleTanh() *Problem {
	q := p.own()
	thresholds := map[string]invariants.Term{}
	var enclosures []*invariants.Formula
	atanh := func(c *big.Rat) invariants.Term {
		size := new(big.Rat).Abs(c)
		key := size.String()
		if _, known := thresholds[key]; !known {
			lower, upper := exact.Atanh(size)
			thresholds[key] = invariants.Var(len(q.Variables))
			q.Variables = append(q.Variables, Variable{Threshold: true, Lower: lower, Upper: upper})
			enclosures = append(enclosures, Within(thresholds[key], lower, upper))
		}
		return thresholds[key].Times(big.NewRat(int64(c.Sign()), 1))
	}
	q.Formula = formula.RewriteAtoms(p.Formula, func(t invariants.Term) *invariants.Formula {
		if slices.ContainsFunc(t.Summands, func(s invariants.Summand) bool { return !p.Variables[s.Variable].IsTanh() }) {
			return nil
		}
		t = formula.Normalized(t)
		arguments := formula.SubstituteTerm(invariants.Term{Summands: t.Summands, Constant: new(big.Rat)}, func(v int) invariants.Term { return p.Variables[v].Of })
		switch s := t.Summands; {
		case len(s) == 1 && t.Constant.Num().CmpAbs(t.Constant.Denom()) >= 0: // |tanh| < 1
			return Positive(invariants.Constant(t.Constant))
		case len(s) == 1 && t.Constant.Sign() != 0:
			return Positive(arguments.Plus(atanh(t.Constant)))
		case len(s) <= 2 && t.Constant.Sign() == 0 && s[0].Coefficient.IsInt() && s[len(s)-1].Coefficient.IsInt():
			return Positive(arguments)
		}
		return nil
	})
	return q.With(enclosures...)
}

// TanhFacts returns what holds of the live tanh variables everywhere: each lies
// between 0 and its argument and short of ±1, and a few are ordered as their
// arguments are. These decide the properties that touch a boundary.
func (p *Problem) TanhFacts(live []bool) *invariants.Formula {
	const mostOrdered = 3 // the pairs are costly for the solver
	var zs, values []invariants.Term
	for v, variable := range p.Variables {
		if live[v] && variable.IsTanh() {
			zs, values = append(zs, variable.Of, Negated(variable.Of)), append(values, invariants.Var(v), Negated(invariants.Var(v)))
		}
	}
	var facts []*invariants.Formula
	for i, z := range zs {
		s := values[i]
		facts = append(facts, invariants.Greater(Number(1), s), iff(Positive(z), Positive(s)), iff(Positive(z), invariants.Greater(z, s)))
		for j := 0; j < i&^1 && len(zs) <= 2*mostOrdered; j++ {
			facts = append(facts, iff(invariants.Greater(z, zs[j]), invariants.Greater(s, values[j])))
		}
	}
	return invariants.And(facts...)
}

func iff(a, b *invariants.Formula) *invariants.Formula {
	return &invariants.Formula{Op: invariants.OpIff, Args: []*invariants.Formula{a, b}}
}
