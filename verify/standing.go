package verify

import (
	"context"
	"math"
	"math/big"
	"time"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/notation"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// A Standing tells how far the search for an unknown verdict got.
type Standing struct {
	// Closest is the point of the domain that came closest to breaking the assert, or nil.
	Closest *Witness
	// Term is a sum of outputs that the assert compares with Limit, or "". It is proved
	// that the assert can fail only where the term is at most Proved, or at least that if
	// Falls. That may be infinite. Seen is the term's value at Closest.
	Term                string
	Falls               bool
	Limit, Proved, Seen float64
	// Narrow names the inputs whose ranges loosen the bounds most, the worst first.
	Narrow []string
}

// standing returns nil if the search has nothing to show.
func (s *session) standing(assert *invariants.Formula, found *search.Standing) *Standing {
	if found == nil || found.Closest == nil && found.Inputs == nil {
		return nil
	}
	standing := &Standing{Narrow: s.names(found.Inputs)}
	if found.Closest == nil {
		return standing
	}
	// Time may have run out, and this takes only a few passes through the network.
	const grace = 300 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), grace)
	defer cancel()
	if point, _ := s.domain.Confirm(ctx, found.Closest); point != nil {
		standing.Closest = s.witness(s.domain, point)
		s.nearestComparison(ctx, assert, point, found, standing)
	}
	return standing
}

func (s *session) names(inputs []int) (names []string) {
	for _, i := range inputs {
		names = append(names, s.spec.Variables[i].Name)
	}
	return names
}

// nearestComparison describes the comparison of outputs that is closest to turning at
// the point, among those that the search has not shown to stay as they are.
func (s *session) nearestComparison(ctx context.Context, assert *invariants.Formula, point *problem.Point, found *search.Standing, standing *Standing) {
	least := math.Inf(1)
	assert.Walk(func(f *invariants.Formula) {
		if f.Op != invariants.OpPositive || !formula.MentionsOutputs(s.spec, f) {
			return
		}
		t := f.Term
		value, _, err := s.domain.Enclose(ctx, s.lowering.Term(t), point)
		if err != nil {
			return
		}
		if value.Sign() > 0 {
			t, value = problem.Negated(t), new(big.Rat).Neg(value)
		}
		ceiling, distance := found.Ceiling(s.lowering.Term(t)), -exact.Finite(value)
		if ceiling != nil && ceiling.Sign() < 0 || distance >= least {
			return
		}
		least = distance
		s.describe(standing, t, value, ceiling)
	})
}

// describe takes the value of t at the closest point and its ceiling, which may be nil.
func (s *session) describe(standing *Standing, t invariants.Term, value, ceiling *big.Rat) {
	sign, proved := float64(t.Summands[0].Coefficient.Sign()), math.Inf(1)
	if ceiling != nil {
		proved = exact.Above(ceiling.Sub(ceiling, t.Constant))
	}
	standing.Term, standing.Falls = notation.Term(s.spec, s.net, t.Times(problem.Rat(sign)).Summands), sign < 0
	standing.Limit, standing.Proved = 0-sign*exact.Finite(t.Constant), sign*proved
	standing.Seen = sign * exact.Finite(new(big.Rat).Sub(value, t.Constant))
}
