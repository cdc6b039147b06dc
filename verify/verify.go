// Package verify decides properties of a network on a domain, and finds the
// ranges of its outputs, without building its tree.
//
// No answer rests on a tolerance: "holds" is proved by bounds that account for
// every rounding error, or in exact arithmetic, and each counterexample has been
// run through the network exactly, or through its curves with outward rounding.
// Results do not depend on the number of workers.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"eqtree/internal/fault"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
)

// Options tune a run. The zero value uses every core.
type Options struct {
	Workers int
	// Progress, if set, is told now and then about how many branches have been
	// examined so far.
	Progress func(branches int64)
	// Precision is that of Reach's approximate ends. 0 means 1e-6, or 1e-9 where the
	// only curves are final tanh or sigmoid steps.
	Precision float64
	// Against is the network that other(...) means. It must have the same inputs and outputs.
	Against *network.Network
}

// A Verdict says whether an assert is true on the whole domain.
type Verdict string

// The verdicts.
const (
	Holds    Verdict = "holds"
	Violated Verdict = "violated"
	Unknown  Verdict = "unknown"
)

// A Report holds one Result for each assert of a spec.
type Report struct {
	Verdict Verdict // Violated outranks Unknown, which outranks Holds
	Results []Result
	// EmptyDomain tells that no input meets the assumptions. It is set only for
	// a VNN-LIB file whose own input set is empty, which is no error.
	EmptyDomain bool
	// Of a closed loop: what sampled runs gave cause to say, and what its verdicts take for granted.
	Warnings, Assumed []string
}

// A Result is the answer for one assert.
type Result struct {
	Verdict        Verdict
	Counterexample *Witness // if it is violated
	// Fragile marks a counterexample that does not survive rounding to float32.
	// The search for one that does has then failed.
	Fragile bool
	Vacuous bool // it holds because its premise is never true
	// Standing, if set, tells how far the search got on an unknown verdict.
	Standing *Standing
	Reason   error // why it is unknown: the context's error, ErrPrecision, or a curve's need of bounds
	// Indices, as in "i = 3", are those of a case of a violated forall that the counterexample breaks, if one is known.
	Indices string
	// Course is set for an assert with always or eventually. Its Counterexample is the last step of a run.
	Course *Course
}

// ErrPrecision is the reason for an unknown verdict on an assert over a curve, such
// as tanh, that holds or fails by next to nothing.
var ErrPrecision = search.ErrPrecision

// Asserts decides every assert of the spec. Contradictory assumptions are an
// error. If ctx ends first, the asserts that are still open are Unknown.
func Asserts(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options) (*Report, error) {
	if len(spec.Asserts) == 0 {
		return nil, errors.New("there is nothing to verify; add an `assert` line or --assert")
	}
	// On the inputs that they share, both could pass although each alone fails.
	if queries := fromVNNLIB(spec.Asserts); len(queries) > 1 {
		return nil, fmt.Errorf("%s and %s are both VNN-LIB, and each has an input set of its own; verify them one at a time", queries[0].Position.File, queries[1].Position.File)
	}
	if slices.ContainsFunc(spec.Asserts, isTemporal) {
		return assertsOverTime(ctx, net, spec, options)
	}
	s, err := newSession(ctx, net, spec, options, assertedTerms(spec)...)
	if err != nil {
		return nil, err
	}
	report := &Report{Verdict: Holds, Results: make([]Result, len(spec.Asserts))}
	for i := range report.Results {
		report.Results[i].Verdict = Unknown
	}
	if err = s.requireDefined(spec.Asserts...); err == nil {
		err = s.decideAll(report)
	}
	if unknown := ctx.Err() != nil || s.isCurvedAnywhere() && fault.IsNoAnswer(err); err != nil && !unknown {
		return nil, err
	}
	for i, r := range report.Results {
		if r.Verdict == Unknown && r.Reason == nil {
			report.Results[i].Reason = err
		}
	}
	report.conclude()
	return report, nil
}

func (r *Report) conclude() {
	for _, result := range r.Results {
		if result.Verdict != Holds && r.Verdict != Violated {
			r.Verdict = result.Verdict
		}
	}
}

func fromVNNLIB(statements []invariants.Statement) []invariants.Statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s invariants.Statement) bool { return s.Origin != invariants.FromVNNLIB })
}

func (s *session) decideAll(report *Report) error {
	empty, err := s.domainIsEmpty()
	if empty && err == nil {
		err = s.requireEmptyInputSet()
	}
	if err != nil {
		return err
	}
	report.EmptyDomain = empty
	open, questions := make([][]*problem.Problem, len(report.Results)), 0
	for i, assert := range s.spec.Asserts {
		for _, p := range s.lowering.Cases(invariants.Not(assert.Formula)) {
			open[i], questions = append(open[i], s.domain.With(p.Formula)), questions+1
		}
	}
	// A short turn for each comes first, so that a hard assert cannot use up the
	// time in which another would be found violated.
	const shortTurn = 2000
	budgets := []int64{shortTurn, 0}
	if questions == 1 {
		budgets = budgets[1:]
	}
	for _, budget := range budgets {
		for i, assert := range s.spec.Asserts {
			if result := &report.Results[i]; result.Verdict == Unknown {
				if open[i], err = s.decide(assert, open[i], budget, result); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// decide searches the cases in which an assert could fail, and returns those that stay open.
func (s *session) decide(assert invariants.Statement, cases []*problem.Problem, budget int64, result *Result) (open []*problem.Problem, err error) {
	for _, p := range cases {
		if !assert.IsLinear() {
			if err := s.requireDefinedWhenMoved(p); err != nil {
				return nil, err
			}
		}
		found, err := s.find(p, budget)
		if len(cases) == 1 { // what is proved of one case says nothing of the others
			result.Standing = cmp.Or(s.standing(assert.Formula, found.Standing), result.Standing)
		}
		switch {
		case found.Point != nil:
			point, survives, err := s.sturdiest(p, found)
			*result = Result{Verdict: Violated, Counterexample: s.witness(p, point), Fragile: !survives, Indices: s.brokenCase(assert.Cases(), point)}
			if fault.IsNoAnswer(err) {
				return nil, nil // the verdict stands
			}
			return nil, err
		case err != nil:
			return nil, err
		case found.Undecided != nil:
			if open = append(open, p); budget == 0 {
				result.Reason = found.Undecided
			}
		}
	}
	if open != nil {
		return open, nil
	}
	return nil, s.pass(assert, budget, result)
}

// pass records that a proved assert holds, but only after the search for its
// premise, so that a time-out cannot hide that it is vacuous.
func (s *session) pass(assert invariants.Statement, budget int64, result *Result) error {
	if assert.Premise != nil {
		premise, err := s.find(s.within(assert.Premise), budget)
		if err != nil || premise.Undecided != nil && budget > 0 {
			return err
		}
		result.Vacuous = premise.Point == nil && premise.Undecided == nil
	}
	result.Verdict, result.Standing = Holds, nil
	return nil
}
