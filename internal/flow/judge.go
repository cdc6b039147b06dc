package flow

import (
	"slices"
)

// judge does what is due at the step itself, and reports whether any run goes on.
func (s *Stepper) judge(from *Piece) (goesOn bool, outcome Outcome) {
	c := &s.Claim
	if slices.ContainsFunc(s.Required, func(id int) bool { return !s.surely(id, true) }) {
		return false, Doubt
	}
	if from.IsStart && !s.assume(c.Premise, true) {
		return false, Fine
	}
	if !s.Strict && !s.Choices.IsBox && !s.assume(s.Choices.Condition, true) {
		return false, s.unless(!s.Choices.OnStates(), s.Choices.Condition) // states without a choice must not pass for safe
	}
	for _, id := range s.Partial {
		s.value(id)
	}
	if s.Inputs != nil {
		if set, ranges := s.narrowed(s.Fed()); set != nil && !s.undefined {
			s.Inputs(set.Forms, ranges)
		}
	}
	if c.Covers(from.Step) {
		s.Judged = true
		for _, id := range c.Partial {
			s.value(id)
		}
		if s.surely(c.Condition, true) == c.Eventually {
			return false, s.unless(c.Eventually, c.Condition)
		} else if c.Eventually && !s.assume(c.Condition, false) {
			return false, Fine
		}
	}
	switch {
	case c.EndsAt(from.Step):
		return false, s.unless(!c.Eventually, c.Condition)
	case c.Eventually:
		goesOn = s.surely(s.Stop, false)
		return goesOn, s.unless(goesOn, s.Stop)
	}
	return s.assume(s.Stop, false), Fine
}

// unless returns Fine if all is well, and else blames the doubt on a condition.
func (e *evaluator) unless(well bool, condition int) Outcome {
	if well {
		return Fine
	}
	e.blameDoubt(condition)
	return Doubt
}
