package eqtree

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/verify"
)

// Simulate follows runs of the closed loop, as [verify.Simulate] does. Without options.Warn,
// its warnings go where Load's do.
func (p *Policy) Simulate(ctx context.Context, options verify.SimulateOptions) iter.Seq2[verify.Step, error] {
	if options.Warn == nil {
		options.Warn = p.warn
	}
	if err := p.guardLoop(); err != nil {
		return func(yield func(verify.Step, error) bool) { yield(verify.Step{}, err) }
	}
	return stream.List(ctx, func(ctx context.Context) iter.Seq2[verify.Step, error] {
		return verify.Simulate(ctx, p.model.Network, p.spec, options)
	})
}

// Tube encloses all runs of the closed loop, as [verify.Enclose] does.
func (p *Policy) Tube(ctx context.Context, options verify.TubeOptions) (*verify.Tube, error) {
	if err := p.guardLoop(); err != nil {
		return nil, err
	}
	tube, err := stream.Call(ctx, func() (*verify.Tube, error) { return verify.Enclose(ctx, p.model.Network, p.spec, options) })
	for i := 0; tube != nil && i < len(tube.Warnings); i++ {
		p.warn(tube.Warnings[i])
	}
	return tube, err
}

// guardLoop refuses a loop over scores that a tree lacks, and says what a tree does where a run leaves its domain.
func (p *Policy) guardLoop() error {
	loop := p.spec.Loop
	if p.tree == nil || loop == nil {
		return nil
	}
	if p.simplification() == nil {
		p.warn(notation.Assumed + fmt.Sprintf("outside its domain, %s acts as the network that it was built from", p.path))
	}
	formulas := []*invariants.Formula{loop.Stop}
	for _, m := range loop.Motions {
		formulas = append(formulas, invariants.Greater(m.Term, invariants.Var(m.Variable)))
	}
	for _, v := range p.spec.Variables {
		formulas = append(formulas, cmp.Or(v.Definition, formula.Truth(true)))
	}
	for _, a := range p.spec.Asserts {
		for i := 0; a.Temporal != nil && i < len(a.Temporal.Claims); i++ {
			formulas = append(formulas, a.Temporal.Claims[i].Condition)
		}
	}
	return p.refuseScores(p.spec, invariants.Statement{Text: "action", Formula: invariants.And(formulas...)})
}

func (p *Policy) assertsOverTime() bool {
	return slices.ContainsFunc(p.spec.Asserts, func(a invariants.Statement) bool { return a.Temporal != nil })
}
