package eqtree

import (
	"context"
	"errors"
	"fmt"

	"eqtree/internal/coverage"
	"eqtree/internal/display"
	"eqtree/internal/formula"
	"eqtree/internal/stream"
)

// guardDomain warns where the domain may be smaller than its author thinks. If
// strict, it is an error that a tree's domain cuts the one that was given.
func (p *Policy) guardDomain(ctx context.Context, strict bool) error {
	for _, a := range formula.OnOutputs(p.spec, p.spec.Assumptions) {
		p.warn(fmt.Sprintf("%s: this assumption mentions outputs, so it leaves out every input at which the network breaks it: %s", a.Position, a.Text))
	}
	gap, err := stream.Call(ctx, func() (*coverage.Gap, error) { return coverage.Find(ctx, p.spec) })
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
