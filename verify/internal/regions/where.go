package regions

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

// A condition selects regions.
type condition struct {
	spec *invariants.Spec // with the condition's auxiliary variables
	// holds and fails include the domain.
	holds, fails *invariants.Formula
	onOutputs    bool
	// sieve is a superset of where it holds, and nil if that is nowhere.
	sieve *solver.Domain
	// lowering is set where tanh or sigmoid outputs make the condition non-linear.
	lowering *problem.Lowering
}

func newCondition(ctx context.Context, net *network.Network, spec *invariants.Spec, text string) (*condition, error) {
	own := *spec
	statement, err := own.ParseCondition("--where", text)
	if err != nil {
		return nil, err
	}
	if !statement.IsLinear() || statement.Partial() != nil {
		return nil, errors.New("--where must be piecewise linear, without at or other; `eqtree verify` takes any condition")
	}
	given := invariants.And(spec.Domain(), statement.Definitions)
	c := &condition{spec: &own, holds: invariants.And(given, statement.Formula), fails: invariants.And(given, invariants.Not(statement.Formula))}
	c.onOutputs = formula.MentionsOutputs(spec, c.holds)
	if !formula.Mentions(c.holds, spec.Output(0), spec.Output(spec.Outputs)) {
		c.sieve = solver.NewDomainContext(ctx, &own, c.holds)
		return c, ctx.Err()
	}
	// A leaf's formula takes the place of the raw outputs, so the layers are not needed.
	// Only the outputs must differ, or they would be taken for one.
	blank := network.Layer{In: spec.Inputs, Out: spec.Outputs, Weights: make([]float64, spec.Inputs*spec.Outputs), Bias: make([]float64, spec.Outputs)}
	for i := range blank.Bias {
		blank.Bias[i] = float64(i)
	}
	c.lowering = problem.Lower(&network.Network{Layers: []network.Layer{blank}, Final: net.Final, Scale: net.Scale, Offset: net.Offset}, &own)
	relaxed := c.lowering.Problem(c.holds).WithoutSimpleTanh()
	c.sieve = solver.NewDomainContext(ctx, relaxed.Spec(0), relaxed.Formula)
	return c, ctx.Err()
}

// A finding is what a search of one region has shown.
type finding struct {
	throughout bool
	example    []*big.Rat // nil if there may be none
	around     *piece     // on which the condition holds, if one is known
}

// search returns nil if the condition holds nowhere in a leaf's parts.
func (s *surveyor) search(action int, parts []part) (found *finding, err error) {
	if s.where.onOutputs && len(parts) == 1 && parts[0].outputs == nil {
		// The action alone may settle it, whatever the scores are.
		whole := invariants.And(parts[0].rules(), s.spec.Chooses(action))
		if model, err := solver.Solve(s.ctx, s.where.spec, s.where.holds, whole); model == nil {
			return nil, err
		}
		if model, err := solver.Solve(s.ctx, s.where.spec, s.where.fails, whole); model == nil {
			return &finding{throughout: true}, err
		}
		if parts, err = s.divide(parts[0]); err != nil {
			return nil, err
		}
	}
	if s.where.onOutputs && s.clips() && !s.assumesOutputs {
		if parts, err = s.divideAtLimits(parts[0]); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(parts) && (found == nil || found.example == nil); i++ {
		next, err := s.find(s.where.holds, parts[i])
		if err != nil {
			return nil, err
		}
		found = cmp.Or(next, found)
	}
	if found == nil || found.example == nil {
		return found, nil
	}
	for _, p := range parts {
		if breach, err := s.find(s.where.fails, p); breach != nil || err != nil {
			return found, err
		}
	}
	return &finding{throughout: true}, nil
}

// find returns nil if it proves that f is true nowhere on a part.
func (s *surveyor) find(f *invariants.Formula, p part) (*finding, error) {
	c, ties := s.where, invariants.And()
	f = invariants.And(f, p.rules())
	if c.lowering != nil {
		result, err := search.Find(s.ctx, onPart(c.lowering.Problem(f), p), search.Options{Workers: 1})
		switch {
		case result.Point != nil:
			return &finding{example: result.Point.Values[:c.spec.Inputs]}, err
		case result.Undecided != nil:
			return new(finding), err
		}
		return nil, err
	}
	if c.onOutputs {
		ties = p.ties(c.spec)
	}
	model, err := solver.Solve(s.ctx, c.spec, f, ties)
	if model == nil {
		return nil, err
	}
	around := pieceAround(c.spec, f, model, p.outputs)
	return &finding{example: around.member, around: &around}, nil
}

// conclude chooses an example that is short to write and clear of the borders.
func (s *surveyor) conclude(f *finding, point []*big.Rat, bounds []Interval) *Match {
	if f.throughout {
		return &Match{Example: point, Throughout: true}
	}
	if f.around != nil {
		_, f.example = s.inscribe(*f.around, bounds)
	}
	return &Match{Example: f.example}
}

// onPart returns q with the part's formula in place of the raw outputs.
func onPart(q *problem.Problem, p part) *problem.Problem {
	meaning := func(v int) invariants.Term {
		if q.Variables[v].Kind == problem.Raw {
			return termOf(p.outputs[v-q.Inputs])
		}
		return invariants.Var(v)
	}
	placed := *q
	placed.Formula, placed.Variables = formula.Substitute(q.Formula, meaning), slices.Clone(q.Variables)
	for v := range placed.Variables {
		placed.Variables[v].Of = formula.SubstituteTerm(placed.Variables[v].Of, meaning)
	}
	return &placed
}
