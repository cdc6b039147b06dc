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
	"runtime"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/fault"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/internal/space"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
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
	s, err := newSession(ctx, net, spec, options, assertedTerms(spec)...)
	if err != nil {
		return nil, err
	}
	report := &Report{Verdict: Holds, Results: make([]Result, len(spec.Asserts))}
	for i := range report.Results {
		report.Results[i].Verdict = Unknown
	}
	if err = s.requireDefined(); err == nil {
		err = s.decideAll(report)
	}
	if unknown := ctx.Err() != nil || net.Curved != nil && fault.IsNoAnswer(err); err != nil && !unknown {
		return nil, err
	}
	for i, r := range report.Results {
		if r.Verdict == Unknown && r.Reason == nil {
			report.Results[i].Reason = err
		}
		if r.Verdict != Holds && report.Verdict != Violated {
			report.Verdict = r.Verdict
		}
	}
	return report, nil
}

func fromVNNLIB(statements []invariants.Statement) []invariants.Statement {
	return slices.DeleteFunc(slices.Clone(statements), func(s invariants.Statement) bool { return s.Origin != invariants.FromVNNLIB })
}

// A session is one run on one network and spec.
type session struct {
	ctx      context.Context
	net      *network.Network
	spec     *invariants.Spec
	lowering *problem.Lowering
	options  search.Options
	domain   *problem.Problem
	slacks   space.Projection // what the domain leaves out
}

// newSession prepares for questions about the given terms, and about inputs and outputs.
func newSession(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options, terms ...invariants.Term) (*session, error) {
	if err := expr.Validate(net); err != nil {
		return nil, err
	}
	if spec.Inputs != net.Inputs() || spec.Outputs != net.Outputs() {
		return nil, errors.New("the spec was read for a network of another shape")
	}
	s := &session{ctx: ctx, net: net, spec: spec, lowering: problem.Lower(net, spec), options: search.Options{Workers: options.Workers, Precision: options.Precision}}
	lowered := make([]invariants.Term, len(terms))
	for i, t := range terms {
		lowered[i] = s.lowering.Term(t)
	}
	s.domain, s.slacks = s.lowering.Problem(spec.Domain()).WithoutSlacks(ctx, lowered...)
	if options.Workers <= 0 {
		s.options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.Progress != nil {
		var total int64
		s.options.Progress = func(work int64) {
			total += work
			options.Progress(total)
		}
	}
	return s, nil
}

func assertedTerms(spec *invariants.Spec) (terms []invariants.Term) {
	for _, assert := range spec.Asserts {
		terms = slices.AppendSeq(terms, formula.Terms(assert.Formula))
		if assert.Premise != nil {
			terms = slices.AppendSeq(terms, formula.Terms(assert.Premise))
		}
	}
	return terms
}

// within asks for a point of the domain at which the formulas are true.
func (s *session) within(formulas ...*invariants.Formula) *problem.Problem {
	return s.domain.With(s.lowering.Problem(formulas...).Formula)
}

// find searches for as long as the budget lasts; 0 is no limit.
func (s *session) find(p *problem.Problem, budget int64) (search.Result, error) {
	options := s.options
	options.Budget = budget
	return search.Find(s.ctx, p, options)
}

// mustFind returns a solution of p, or nil if there is none.
func (s *session) mustFind(p *problem.Problem) (*problem.Point, error) {
	result, err := s.find(p, 0)
	return result.Point, cmp.Or(err, result.Undecided)
}

func (s *session) domainIsEmpty() (bool, error) {
	if slices.Contains(s.domain.Live()[s.spec.Raw(0):s.spec.Output(0)], true) {
		point, err := s.mustFind(s.domain)
		return point == nil, err
	}
	model, err := solver.Solve(s.ctx, s.spec, s.spec.Domain())
	return model == nil, err
}

// conflict returns the error for an empty domain.
func (s *session) conflict() error {
	if err := solver.RequireSatisfiable(s.ctx, s.spec); err != nil {
		return err
	}
	conflict, err := solver.ConflictUnder(s.spec, func(subset *invariants.Spec) (bool, error) {
		for v, variable := range s.spec.Variables {
			if variable.Auxiliary {
				subset.Variables[v] = variable
			}
		}
		point, err := s.mustFind(problem.Lower(s.net, subset).Problem(subset.Domain()))
		return point != nil, err
	})
	if err != nil {
		return err
	}
	return solver.ConflictError(conflict)
}

// requireEmptyInputSet returns the error for an empty domain, unless a VNN-LIB file
// alone makes it so.
func (s *session) requireEmptyInputSet() error {
	if own := fromVNNLIB(s.spec.Assumptions); len(own) > 0 {
		query := invariants.Spec{Assumptions: own}
		if model, err := solver.Solve(s.ctx, s.spec, query.Domain()); model == nil {
			return err
		}
	}
	return s.conflict()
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
	// A short turn for each comes first, so that a hard assert cannot use up the
	// time in which another would be found violated.
	const shortTurn = 2000
	budgets := []int64{shortTurn, 0}
	if len(report.Results) == 1 {
		budgets = budgets[1:]
	}
	for _, budget := range budgets {
		for i, assert := range s.spec.Asserts {
			if result := &report.Results[i]; result.Verdict == Unknown {
				if err := s.decide(assert, budget, result); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *session) decide(assert invariants.Statement, budget int64, result *Result) error {
	p := s.within(invariants.Not(assert.Formula))
	found, err := s.find(p, budget)
	result.Standing = cmp.Or(s.standing(assert.Formula, found.Standing), result.Standing)
	switch {
	case found.Point != nil:
		point, survives, err := s.sturdiest(p, found)
		*result = Result{Verdict: Violated, Counterexample: s.witness(point), Fragile: !survives}
		if fault.IsNoAnswer(err) {
			return nil // the verdict stands
		}
		return err
	case err != nil:
		return err
	case found.Undecided == nil:
		return s.pass(assert, budget, result)
	case budget == 0:
		result.Reason = found.Undecided
	}
	return nil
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
