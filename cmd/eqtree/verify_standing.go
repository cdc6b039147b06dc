package main

import (
	"math"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/verify"
)

// verifyStanding tells how far the search for an unknown verdict got.
type verifyStanding struct {
	Term    string    `json:"term,omitempty"`
	Limit   *float64  `json:"limit,omitempty"`
	AtMost  *float64  `json:"proved_at_most,omitempty"`
	AtLeast *float64  `json:"proved_at_least,omitempty"`
	Seen    *float64  `json:"seen,omitempty"`
	Inputs  []float64 `json:"inputs,omitempty"`
	Outputs []float64 `json:"outputs,omitempty"`
	Narrow  []string  `json:"narrow"`
}

func newVerifyStanding(s *verify.Standing) *verifyStanding {
	if s == nil {
		return nil
	}
	result := &verifyStanding{Term: s.Term, Narrow: orEmpty(s.Narrow)}
	if s.Closest != nil {
		result.Inputs, _ = checkNumbers(s.Closest.Inputs)
		result.Outputs = s.Closest.Outputs
	}
	if s.Term != "" {
		result.Limit, result.Seen = &s.Limit, &s.Seen
	}
	switch {
	case s.Term == "" || math.IsInf(s.Proved, 0):
	case s.Falls:
		result.AtLeast = &s.Proved
	default:
		result.AtMost = &s.Proved
	}
	return result
}

func printStanding(in *invocation, spec *invariants.Spec, standing *verify.Standing) {
	s := newVerifyStanding(standing)
	if s == nil {
		return
	}
	if s.AtMost != nil {
		in.field("  proved", "it can fail only where "+s.Term+" <= "+display.Float(*s.AtMost))
	} else if s.AtLeast != nil {
		in.field("  proved", "it can fail only where "+s.Term+" >= "+display.Float(*s.AtLeast))
	}
	if s.Term != "" {
		in.field("  seen", s.Term+" = "+display.Float(*s.Seen)+", against a limit of "+display.Float(*s.Limit))
	} else if s.Inputs != nil {
		in.field("  seen", display.Values(notation.ScoreNames(spec), s.Outputs))
	}
	if s.Inputs != nil {
		in.field("  at", display.Values(notation.InputNames(spec), s.Inputs))
	}
	if len(s.Narrow) > 0 {
		in.field("  narrow", strings.Join(s.Narrow, ", "))
	}
}
