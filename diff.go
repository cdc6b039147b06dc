package eqtree

import (
	"context"
	"errors"
	"math"
	"slices"

	"eqtree/verify"
)

// Diff compares the policy with the one of Options.Against, on its own domain: how far each
// output can differ, and which actions can occur together. If ctx ends first, what is
// known may come with its error.
func (p *Policy) Diff(ctx context.Context, options verify.Options) (*verify.Difference, error) {
	return guarded(ctx, p, false, func() (*verify.Difference, error) {
		return verify.Diff(ctx, p.model.Network, p.spec, p.withAgainst(options))
	})
}

// A Disagreement tells how two policies differ at some points. It proves nothing.
type Disagreement struct {
	Points int
	// Differing counts the points that get another action, or without actions, those at which
	// some output differs by more than the tolerance.
	Differing int
	Largest   []float64 // the largest difference in each output; nil for actions
}

// DiffAt evaluates the policy and the one of Options.Against at the points, as Evaluate does.
func (p *Policy) DiffAt(ctx context.Context, tolerance float64, points ...[]float64) (*Disagreement, error) {
	if p.against == nil {
		return nil, errors.New("there is no network to compare with")
	}
	ours, err := p.Evaluate(ctx, points...)
	if err != nil {
		return nil, err
	}
	other, err := p.Enclosed(ctx)
	if err != nil {
		return nil, err
	}
	theirs, err := (&Policy{model: p.against.model, spec: other.spec, warn: func(string) {}}).Evaluate(ctx, points...)
	if err != nil {
		return nil, err
	}
	d := &Disagreement{Points: len(points)}
	if p.spec.Actions == nil {
		d.Largest = make([]float64, p.spec.Outputs)
	}
	for k, answer := range ours {
		gaps := make([]float64, len(d.Largest))
		for i := range gaps {
			gaps[i] = math.Abs(answer.Outputs[i] - theirs[k].Outputs[i])
			d.Largest[i] = max(d.Largest[i], gaps[i])
		}
		if answer.Action != theirs[k].Action || slices.ContainsFunc(gaps, func(gap float64) bool { return gap > tolerance }) {
			d.Differing++
		}
	}
	return d, nil
}
