package regions

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/solver"
)

// mostPieces is how many convex pieces of a region are tried for its inner box.
const mostPieces = 6

// The measures of a region are exact infima and suprema.
type measures struct {
	bounds []Interval // of the inputs
	ranges []Interval // of the terms that were asked for
	pieces []piece    // at least one
}

// measure returns nil if the parts hold no input of the domain.
func (s *surveyor) measure(parts []part, terms []exact.Vector) (m *measures, err error) {
	if s.hull.isDomain {
		return s.measureHull(parts[0], terms, nil), s.ctx.Err()
	}
	for _, p := range parts {
		next, err := s.measurePart(p, terms)
		switch {
		case err != nil:
			return nil, err
		case m == nil:
			m = next
		case next != nil:
			widen(m.bounds, next.bounds)
			widen(m.ranges, next.ranges)
			m.pieces = append(m.pieces, next.pieces...)
		}
	}
	return m, nil
}

func widen(intervals, others []Interval) {
	for i, other := range others {
		in := &intervals[i]
		if in.Low != nil && (other.Low == nil || other.Low.Cmp(in.Low) < 0) {
			in.Low = other.Low
		}
		if in.High != nil && (other.High == nil || other.High.Cmp(in.High) > 0) {
			in.High = other.High
		}
	}
}

// measurePart serves every domain, at the price of a search for each number where
// the domain's hull will not do.
func (s *surveyor) measurePart(p part, terms []exact.Vector) (*measures, error) {
	inside, ties := invariants.And(s.assumptions, p.rules()), invariants.And()
	if s.assumesOutputs {
		ties = p.ties(s.spec)
	}
	first, err := solver.Solve(s.ctx, s.spec, inside, ties)
	if first == nil {
		return nil, err
	}
	around := pieceAround(s.spec, inside, first, p.outputs)
	if m := s.measureHull(p, terms, &around); m != nil {
		return m, s.ctx.Err()
	}
	var objectives []invariants.Term
	for i := range s.spec.Inputs {
		objectives = append(objectives, invariants.Var(i))
	}
	for _, term := range terms {
		objectives = append(objectives, termOf(term))
	}
	var models []*solver.Model
	intervals := make([]Interval, len(objectives))
	for i, objective := range objectives {
		var ends [2]*big.Rat
		for side, sign := range [...]int64{-1, 1} {
			optimum, err := solver.Maximize(s.ctx, s.spec, objective.Times(big.NewRat(sign, 1)), inside, ties)
			if err != nil {
				return nil, err
			}
			ends[side], models = optimum.Value, append(models, optimum.Model)
		}
		intervals[i] = Interval{negated(ends[0]), ends[1]}
	}
	m := &measures{bounds: intervals[:s.spec.Inputs], ranges: intervals[s.spec.Inputs:], pieces: []piece{around}}
	for i := 0; i < len(models) && len(m.pieces) < mostPieces; i++ {
		if next := pieceAround(s.spec, inside, models[i], p.outputs); !slices.ContainsFunc(m.pieces, func(q piece) bool { return q.same(next, s.spec) }) {
			m.pieces = append(m.pieces, next)
		}
	}
	return m, nil
}

func negated(r *big.Rat) *big.Rat {
	if r == nil {
		return nil
	}
	return new(big.Rat).Neg(r)
}
