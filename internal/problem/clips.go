package problem

import (
	"math/big"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// ClipLimits holds the lower and the upper limit of each raw output that is clipped.
type ClipLimits map[int][2]*big.Rat

// ClipLimits returns those of p's networks.
func (p *Problem) ClipLimits() ClipLimits {
	limits := ClipLimits{}
	for _, run := range p.Runs {
		for i := range run.Net.Results {
			if lower, upper := run.Net.Limits(&run.Net.Results[i]); lower != nil {
				limits[run.First+i] = [2]*big.Rat{lower, upper}
			}
		}
	}
	return limits
}

// Enclose bounds a term of clipped outputs alone, and returns nil for any other.
func (limits ClipLimits) Enclose(t invariants.Term) (least, most *big.Rat) {
	least, most = new(big.Rat).Set(t.Constant), new(big.Rat).Set(t.Constant)
	for _, s := range t.Summands {
		ends, clipped := limits[s.Variable]
		if !clipped {
			return nil, nil
		}
		if s.Coefficient.Sign() < 0 {
			ends[0], ends[1] = ends[1], ends[0]
		}
		least.Add(least, new(big.Rat).Mul(s.Coefficient, ends[0]))
		most.Add(most, new(big.Rat).Mul(s.Coefficient, ends[1]))
	}
	return least, most
}

// WithoutClipLimits decides each comparison of clipped outputs that their limits decide.
func (p *Problem) WithoutClipLimits() *Problem {
	limits := p.ClipLimits()
	if len(limits) == 0 {
		return p
	}
	q := *p
	q.Formula = formula.RewriteAtoms(p.Formula, func(t invariants.Term) *invariants.Formula {
		if least, most := limits.Enclose(t); least != nil && (least.Sign() > 0 || most.Sign() <= 0) {
			return formula.Truth(least.Sign() > 0)
		}
		return nil
	})
	return &q
}
