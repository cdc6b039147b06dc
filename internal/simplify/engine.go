package simplify

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/distance"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/internal/simplified"
	"eqtree/invariants"
)

// An engine puts questions about leaves to the bounds engine.
type engine struct {
	*job
	lowering *problem.Lowering
	domain   *problem.Problem // with the ends of its variables
}

func newEngine(j *job) (*engine, error) {
	e := &engine{job: j, lowering: problem.Lower(j.net, j.spec)}
	var err error
	if e.domain, err = e.lowering.Problem(j.spec.Domain()).Bounded(j.ctx); e.domain == nil && err == nil {
		err = errEmpty
	}
	return e, err
}

// A gap is one of the terms whose largest is a leaf's error, on the leaf's part of the domain.
type gap struct {
	*problem.Problem
	term  invariants.Term
	bound *big.Rat // proved, or nil
}

func (e *engine) gaps(steps []distance.Step, leaf *simplified.Node) (gaps []*gap) {
	lowering, spec := e.lowering, e.spec
	var terms, formulas []invariants.Term
	if leaf.Action >= 0 {
		for k := range spec.Outputs {
			if k != leaf.Action {
				terms = append(terms, lowering.Term(invariants.Var(spec.Raw(k)).Minus(invariants.Var(spec.Raw(leaf.Action)))))
			}
		}
	} else {
		for _, form := range leaf.Formula {
			formulas = append(formulas, invariants.Affine(form))
		}
		lowering, terms = lowering.Differences(e.net, formulas, e.lower, e.upper)
		for _, difference := range terms {
			terms = append(terms, problem.Negated(difference))
		}
	}
	conditions := []*invariants.Formula{spec.Domain()}
	for _, step := range steps {
		side := problem.Positive(invariants.Affine(step.Rule))
		if !step.Then {
			side = invariants.Not(side)
		}
		conditions = append(conditions, side)
	}
	p := lowering.Problem(conditions...)
	p.Variables = slices.Concat(e.domain.Variables[:len(spec.Variables)], p.Variables[len(spec.Variables):])
	for _, t := range terms {
		g := &gap{Problem: p, term: t}
		if size := p.Size(t); !math.IsInf(size, 0) {
			g.bound = problem.Rat(size)
		}
		gaps = append(gaps, g)
	}
	return gaps
}

// push tries to prove that the gap is at most a level, or else lowers its bound as far as
// the search came. It returns a point beyond the level, if it meets one.
func (g *gap) push(ctx context.Context, level *big.Rat, options search.Options) (search.Result, error) {
	if g.isWithin(level) {
		return search.Result{}, nil
	}
	result, err := search.Find(ctx, g.With(invariants.Greater(g.term, invariants.Constant(level))), options)
	if result.Point == nil && result.Undecided == nil && err == nil {
		g.bound = level
	} else if result.Standing != nil {
		if ceiling := result.Standing.Ceiling(g.term); ceiling != nil && !g.isWithin(ceiling) {
			if g.bound = ceiling; ceiling.Cmp(level) < 0 {
				g.bound = level
			}
		}
	}
	return result, err
}

func (g *gap) isWithin(level *big.Rat) bool { return g.bound != nil && g.bound.Cmp(level) <= 0 }
