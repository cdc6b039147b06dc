package eqtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"eqtree/internal/atomicfile"
	"eqtree/internal/formula"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/solver"
	"eqtree/tree"
	"eqtree/verify"
)

// Validate reports assumptions that contradict each other, and names their lines.
// Load does not look for them, and every job refuses them.
func (p *Policy) Validate(ctx context.Context) error {
	if p.satisfiable.Load() || p.tree != nil && p.spec == p.tree.Spec() {
		return nil
	}
	err := stream.Do(ctx, func() error { return solver.RequireSatisfiable(ctx, p.spec) })
	p.satisfiable.Store(err == nil)
	return err
}

// RequireDomain refuses a model whose own bounds cannot be used, if it was given
// no domain either. Every job that speaks of the whole domain does so too.
func (p *Policy) RequireDomain() error {
	if p.model.NoDomain == "" || len(p.spec.Assumptions) > 0 {
		return nil
	}
	return fmt.Errorf("%s has no domain: %s, or bound the normalised ones with --box", p.path, p.model.NoDomain)
}

func (p *Policy) requireModel() error {
	if p.tree != nil {
		return notAModel(p.path)
	}
	return nil
}

// Build writes the tree of a model to the file at path, as [tree.Build] does.
// Without options.Warn, its warnings go where Load's do.
func (p *Policy) Build(ctx context.Context, path string, options tree.BuildOptions) (*tree.Summary, error) {
	if err := cmp.Or(p.requireModel(), p.RequireDomain(), atomicfile.CheckApart(path, p.files)); err != nil {
		return nil, err
	}
	if options.Warn == nil {
		options.Warn = p.warn
	}
	p, err := p.Enclosed(ctx)
	if err != nil {
		return nil, err
	}
	return tree.Build(ctx, p.model, p.spec, path, options)
}

// Split divides the build of a model into parts for other machines, as [tree.Split] does.
func (p *Policy) Split(ctx context.Context, parts int, folder string, options tree.BuildOptions) ([]string, error) {
	if err := cmp.Or(p.requireModel(), p.RequireDomain()); err != nil {
		return nil, err
	}
	if options.Warn == nil {
		options.Warn = p.warn
	}
	p, err := p.Enclosed(ctx)
	if err != nil {
		return nil, err
	}
	return tree.Split(ctx, p.model, p.spec, parts, folder, options)
}

// EstimateBuild guesses the size of the tree and the time to build it, as [tree.EstimateBuild] does.
func (p *Policy) EstimateBuild(ctx context.Context) (tree.Estimate, error) {
	if err := p.RequireDomain(); err != nil {
		return tree.Estimate{}, err
	} else if p.simplification() != nil {
		return tree.Estimate{}, notAModel(p.path)
	}
	p, err := p.Enclosed(ctx)
	if err != nil {
		return tree.Estimate{}, err
	}
	return tree.EstimateBuild(ctx, p.model, p.spec)
}

// EstimateLeaves returns the Leaves of EstimateBuild.
func (p *Policy) EstimateLeaves(ctx context.Context) (float64, error) {
	estimate, err := p.EstimateBuild(ctx)
	return estimate.Leaves, err
}

// Verify decides every assert, and needs no tree. If ctx ends first, those that are
// still open are unknown, which is no error. A tree is refused for a VNN-LIB query
// whose input set it does not cover.
func (p *Policy) Verify(ctx context.Context, options verify.Options) (*verify.Report, error) {
	if p.assertsOverTime() {
		if err := p.guardLoop(); err != nil {
			return nil, err
		}
	}
	report, err := guarded(ctx, p, p.spec.VNNLIB, func() (*verify.Report, error) {
		return verify.Asserts(ctx, p.model.Network, p.spec, p.withAgainst(options))
	})
	if err != nil && errors.Is(err, ctx.Err()) && len(p.spec.Asserts) > 0 {
		open := verify.Result{Verdict: verify.Unknown, Reason: ctx.Err()}
		return &verify.Report{Verdict: verify.Unknown, Results: slices.Repeat([]verify.Result{open}, len(p.spec.Asserts))}, nil
	} else if err != nil {
		return nil, err
	}
	if p.against != nil && !slices.ContainsFunc(p.spec.Variables, formula.IsOther) {
		p.warn("no assert uses other(...), so nothing is proved of " + p.against.path)
	}
	for _, message := range report.Warnings {
		p.warn(message)
	}
	for _, note := range report.Assumed {
		p.warn(notation.Assumed + note)
	}
	if report.EmptyDomain {
		p.warn("the input set is empty, so unsat says nothing about the network")
		return report, nil
	}
	for i, r := range report.Results {
		if a := p.spec.Asserts[i]; r.Vacuous {
			why := "its premise is never true on the domain"
			if a.Temporal != nil {
				why = "no run meets its premise and gets to its window"
			} else if strings.Contains(a.Text, "at(") {
				why = "its moved point never lies in the domain, or not where its premise is true"
			}
			p.warn(fmt.Sprintf("%s: this assert holds vacuously, as %s: %s", a.Position, why, a.Text))
		}
	}
	return report, nil
}

// ReachOptions choose what Reach looks for. The zero value is every output.
type ReachOptions struct {
	verify.Options
	Of []string // terms in the invariant language, in place of the outputs and actions
}

// Reach finds the exact range of each output, and the actions that some input
// leads to. If ctx ends first, what was finished may come with its error.
func (p *Policy) Reach(ctx context.Context, options ReachOptions) (*verify.Reachable, error) {
	for _, term := range options.Of {
		if err := p.refuseScoresIn(term + " > 1"); err != nil {
			return nil, err
		}
	}
	return guarded(ctx, p, false, func() (*verify.Reachable, error) {
		return verify.Reach(ctx, p.model.Network, p.spec, p.withAgainst(options.Options), options.Of...)
	})
}

// guarded runs a job on the whole domain, once that has passed its guards.
func guarded[T any](ctx context.Context, p *Policy, strict bool, job func() (*T, error)) (*T, error) {
	if err := p.RequireDomain(); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.guardDomain(ctx, strict), ctx.Err()); err != nil {
		return nil, err
	}
	return stream.Call(ctx, job)
}

// Regions lists the regions of a model, or the leaves of a tree, as they are found.
// An error ends the list. The policy's own tree takes the place of options.Tree.
func (p *Policy) Regions(ctx context.Context, options verify.RegionOptions) iter.Seq2[*verify.Region, error] {
	err := cmp.Or(p.RequireDomain(), p.refuseScoresIn(options.Where))
	if err == nil {
		p, err = p.Enclosed(ctx)
	}
	if err != nil {
		return func(yield func(*verify.Region, error) bool) { yield(nil, err) }
	}
	options.Tree = p.tree
	return stream.List(ctx, func(ctx context.Context) iter.Seq2[*verify.Region, error] {
		return verify.Regions(ctx, p.model.Network, p.spec, options)
	})
}

// Evaluator returns an evaluator for one goroutine, which answers and explains
// points. A model needs no tree for that.
func (p *Policy) Evaluator(ctx context.Context) (*tree.Evaluator, error) {
	p, err := p.Enclosed(ctx)
	if err == nil {
		err = p.Validate(ctx)
	}
	if err != nil {
		return nil, err
	}
	if p.tree != nil {
		return p.tree.Evaluator(p.spec), nil
	}
	return tree.NewEvaluator(p.model.Network, p.spec), nil
}

// Evaluate answers points, and warns once if some lie outside the domain. A float
// means its shortest decimal. To answer one point after another, keep an Evaluator.
func (p *Policy) Evaluate(ctx context.Context, points ...[]float64) ([]tree.Answer, error) {
	evaluator, err := p.Evaluator(ctx)
	if err != nil {
		return nil, err
	}
	answers, outside := make([]tree.Answer, len(points)), 0
	if err := stream.Do(ctx, func() (err error) {
		for i, x := range points {
			if answers[i], err = evaluator.At(ctx, x); err != nil {
				return fmt.Errorf("point %d: %w", i, err)
			}
			if !answers[i].Inside {
				outside++
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if outside > 0 {
		p.warn(notation.Outside(p.spec, p.simplification() != nil, outside, len(points), ""))
	}
	return answers, nil
}
