package eqtree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"eqtree/internal/coverage"
	"eqtree/internal/display"
	"eqtree/internal/enclosure"
	"eqtree/internal/formula"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/tree"
)

// Enclosed returns the policy on a piecewise-linear domain that holds its own, and warns
// once if that is another. Every job but Verify, Reach and Diff works on it. It shares
// the policy's files, and needs no Close.
func (p *Policy) Enclosed(ctx context.Context) (*Policy, error) {
	if formula.AreLinear(p.spec.Assumptions) {
		return p, nil
	} else if q := p.enclosed.Load(); q != nil {
		return q, nil
	}
	q, unbounded, err := p.enclose(ctx)
	if err != nil {
		return nil, err
	}
	if p.enclosed.CompareAndSwap(nil, q) {
		p.warn(notation.Note + "the domain is a piecewise-linear enclosure, larger than what these say: " + strings.Join(notation.Nonlinear(p.spec), "; "))
		if unbounded != nil {
			p.warn("a nonlinear term of a variable without a range narrows the domain little or not at all; give a range to " + display.Abridge(unbounded))
		}
	}
	return p.enclosed.Load(), nil
}

// enclose also names the variables that it lacked a range of.
func (p *Policy) enclose(ctx context.Context) (*Policy, []string, error) {
	var unbounded []string
	spec, err := stream.Call(ctx, func() (spec *invariants.Spec, err error) {
		spec, unbounded, err = enclosure.Of(ctx, p.model.Network, p.spec)
		return spec, err
	})
	if err != nil {
		return nil, nil, err
	}
	return p.derived(spec, p.tree), unbounded, nil
}

// derived returns a policy of the same network, which shares p's files and needs no Close.
func (p *Policy) derived(spec *invariants.Spec, t *tree.Tree) *Policy {
	return &Policy{path: p.path, model: p.model, spec: spec, tree: t, files: p.files, assumed: p.assumed, warn: p.warn}
}

// guardDomain warns where the domain may be smaller than its author thinks. If
// strict, it is an error that a tree's domain cuts the one that was given.
func (p *Policy) guardDomain(ctx context.Context, strict bool) error {
	for _, a := range formula.OnOutputs(p.spec, p.spec.Assumptions) {
		p.warn(fmt.Sprintf("%s: this assumption mentions outputs, so it leaves out every input at which the network breaks it: %s", a.Position, a.Text))
	}
	return p.guardCoverage(ctx, strict)
}

// guardCoverage is the part of guardDomain about a tree that covers less than was asked for.
func (p *Policy) guardCoverage(ctx context.Context, strict bool) error {
	linear := p
	if p.tree != nil && !formula.AreLinear(p.spec.Assumptions) {
		var err error
		if linear, _, err = p.enclose(ctx); err != nil {
			return err
		}
	}
	gap, err := stream.Call(ctx, func() (*coverage.Gap, error) { return coverage.Find(ctx, linear.spec) })
	if gap == nil {
		return err
	}
	example := display.ExactValues(gap.Names, gap.Values)
	doubt := p.path + " has assumptions over outputs, so its domain may not cover the given one"
	switch {
	case gap.Doubtful && strict:
		return errors.New(doubt + "; verify the model instead")
	case gap.Doubtful:
		p.warn(doubt + "; the result is about their common part")
	case strict:
		return fmt.Errorf("%s: the VNN-LIB input set leaves the tree's domain (%s), as at %s; verify the model instead", p.path, p.tree.Spec().Summary, example)
	default:
		p.warn(fmt.Sprintf("%s covers only part of the given domain, and the result says nothing of inputs such as %s", p.path, example))
	}
	return nil
}
