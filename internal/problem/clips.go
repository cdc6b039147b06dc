package problem

import (
	"math/big"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// WithoutClipLimits decides each comparison of clipped outputs that their limits decide.
func (p *Problem) WithoutClipLimits() *Problem {
	limits := map[int][2]*big.Rat{}
	for i := range p.Net.Results {
		if lower, upper := p.Net.Limits(&p.Net.Results[i]); lower != nil {
			limits[p.Net.Inputs()+i] = [2]*big.Rat{lower, upper}
		}
	}
	if len(limits) == 0 {
		return p
	}
	q := *p
	q.Formula = formula.RewriteAtoms(p.Formula, func(t invariants.Term) *invariants.Formula {
		least, most := new(big.Rat).Set(t.Constant), new(big.Rat).Set(t.Constant)
		for _, s := range t.Summands {
			ends, clipped := limits[s.Variable]
			if !clipped {
				return nil
			}
			if s.Coefficient.Sign() < 0 {
				ends[0], ends[1] = ends[1], ends[0]
			}
			least.Add(least, new(big.Rat).Mul(s.Coefficient, ends[0]))
			most.Add(most, new(big.Rat).Mul(s.Coefficient, ends[1]))
		}
		if least.Sign() > 0 || most.Sign() <= 0 {
			return formula.Truth(least.Sign() > 0)
		}
		return nil
	})
	return &q
}
