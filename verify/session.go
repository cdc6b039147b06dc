package verify

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/internal/space"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

// A session is one run on one network and spec.
type session struct {
	ctx        context.Context
	net, other *network.Network
	spec       *invariants.Spec
	lowering   *problem.Lowering
	options    search.Options
	domain     *problem.Problem
	slacks     space.Projection // what the domain leaves out
	defined    map[int]bool     // the variables of the hazards that have no solution
}

// newSession prepares for questions about the given terms, and about inputs and outputs.
func newSession(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options, terms ...invariants.Term) (*session, error) {
	if err := requireFit(net, spec); err != nil {
		return nil, err
	}
	if err := requireComparable(net, options.Against, spec, terms); err != nil {
		return nil, err
	}
	s := &session{
		ctx: ctx, net: net, other: options.Against, spec: spec, lowering: problem.LowerAgainst(net, options.Against, spec),
		options: search.Options{Workers: options.Workers, Precision: options.Precision}, defined: map[int]bool{},
	}
	lowered := make([]invariants.Term, len(terms))
	for i, t := range terms {
		lowered[i] = s.lowering.Term(t)
	}
	for _, p := range partialsOf(spec, spec.Asserts) {
		if p.Where != nil {
			lowered = slices.AppendSeq(lowered, formula.Terms(s.lowering.Problem(p.Where).Formula))
		}
	}
	s.domain, s.slacks = s.lowering.Domain().WithoutSlacks(ctx, lowered...)
	if options.Workers <= 0 {
		s.options.Workers = runtime.GOMAXPROCS(0)
	}
	s.options.Progress = options.totalProgress()
	return s, nil
}

func requireFit(net *network.Network, spec *invariants.Spec) error {
	if err := expr.Validate(net); err != nil {
		return err
	}
	if spec.Inputs != net.Inputs() || spec.Outputs != net.Outputs() {
		return errors.New("the spec was read for a network of another shape")
	}
	return nil
}

// totalProgress returns the function that adds up work for Progress, or nil.
func (o Options) totalProgress() func(work int64) {
	if o.Progress == nil {
		return nil
	}
	var total int64
	return func(work int64) {
		total += work
		o.Progress(total)
	}
}

func assertedTerms(spec *invariants.Spec) (terms []invariants.Term) {
	for _, assert := range spec.Asserts {
		if terms = slices.AppendSeq(terms, formula.Terms(assert.Formula)); assert.Definitions != nil && !assert.IsLinear() {
			terms = slices.AppendSeq(terms, formula.Terms(assert.Definitions))
		}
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

// start returns a point of the domain, once everything is known to be defined there.
func (s *session) start() (*problem.Point, error) {
	if err := s.requireDefined(); err != nil {
		return nil, err
	}
	point, err := s.mustFind(s.domain)
	if point == nil && err == nil {
		err = s.conflict()
	}
	return point, err
}

func (s *session) domainIsEmpty() (bool, error) {
	if s.domain.Involves(problem.Variable.IsRaw) || !formula.AreLinear(s.spec.Assumptions) {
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
