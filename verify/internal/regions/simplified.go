package regions

import (
	"errors"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/problem"
	"eqtree/network"
	"eqtree/solver"
)

// This file is about the leaves of a simplified tree. Its network is the tree itself,
// whose raw outputs come after the clips.

func (l *List) clips() bool { return l.simplified != nil && l.simplified.Lower != nil }

func (l *List) requireLinearOutputs() error {
	if l.clips() && l.simplified.Source.Final != network.None && (l.assumesOutputs || l.where != nil && l.where.onOutputs) {
		return errors.New("this tree clips its outputs behind a curve, so regions takes no condition on them; use `verify` or `reach`")
	}
	return nil
}

func (l *List) constant(value *big.Rat) exact.Vector {
	return exact.NewVector(append(make([]*big.Rat, l.spec.Inputs), value))
}

// scoresOf returns 1 for the action, and 0 for the others.
func (l *List) scoresOf(action int) []exact.Vector {
	scores := slices.Repeat([]exact.Vector{l.constant(nil)}, l.spec.Outputs)
	scores[action] = l.constant(big.NewRat(1, 1))
	return scores
}

// finish encloses output i, given the range of its formula.
func (l *List) finish(i int, raw Interval) Interval {
	if l.simplified == nil {
		return finish(l.net, i, raw, l.Digits)
	}
	values := finish(l.simplified.Source, i, raw, l.Digits)
	if !l.clips() || l.simplified.Source.Final == network.Softmax { // whose ranges are raw
		return values
	}
	lower, upper := problem.Rat(l.simplified.Lower[i]), problem.Rat(l.simplified.Upper[i])
	clip := func(end, ifInfinite *big.Rat) *big.Rat {
		switch {
		case end == nil:
			return ifInfinite
		case lower != nil && end.Cmp(lower) < 0:
			return lower
		case upper != nil && end.Cmp(upper) > 0:
			return upper
		}
		return end
	}
	return Interval{clip(values.Low, lower), clip(values.High, upper)}
}

// divideAtLimits returns the parts of a leaf on which each output is its formula, or
// one of its limits.
func (s *surveyor) divideAtLimits(whole part) ([]part, error) {
	parts := []part{whole}
	for i, formula := range whole.outputs {
		for side, limit := range [2]*big.Rat{problem.Rat(s.simplified.Lower[i]), problem.Rat(s.simplified.Upper[i])} {
			if limit == nil {
				continue
			}
			beyond := formula.Sub(s.constant(limit))
			if side == 0 {
				beyond = beyond.Neg()
			}
			var err error
			if parts, err = s.divideAt(parts, &rule{form: beyond, inPlace: s.inPlace(beyond)}, i, limit); err != nil {
				return nil, err
			}
		}
	}
	return parts, nil
}

// divideAt cuts parts along a rule, beyond which output i is the limit.
func (s *surveyor) divideAt(parts []part, beyond *rule, i int, limit *big.Rat) (halves []part, err error) {
	for _, p := range parts {
		for _, then := range [2]bool{true, false} {
			half := part{append(slices.Clip(p.steps), step{beyond, then}), slices.Clone(p.outputs)}
			if then {
				half.outputs[i] = s.constant(limit)
			}
			if model, err := solver.Solve(s.ctx, s.spec, s.assumptions, half.rules()); err != nil {
				return nil, err
			} else if model != nil {
				halves = append(halves, half)
			}
		}
	}
	return halves, nil
}
