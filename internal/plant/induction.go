package plant

import (
	"context"
	"slices"

	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// This file puts the questions about one step to the exact engine. It can decide what is tight,
// as where a state is clipped at the very limit that is asserted, and it does not slow down with
// the number of states as sets of states do.

// An Answer is what came of a search with a budget.
type Answer int

// The answers.
const (
	Open Answer = iota
	Proved
	Refuted // or beyond this method
)

// HoldsAtStart decides whether an always is true at step 0, if it is about the states alone.
func (p *Plant) HoldsAtStart(ctx context.Context, c *Claim, options search.Options) Answer {
	if p.Nodes[c.Condition].OnChoices || c.Partial != nil {
		return Refuted
	}
	formulas := []*invariants.Formula{invariants.Not(c.Source.Condition)}
	if !p.Nodes[c.Premise].OnChoices && c.Source.Premise != nil {
		formulas = append(formulas, c.Source.Premise)
	}
	return p.isEmptyAtStart(ctx, options, formulas...)
}

// HasNoStart decides whether a claim's premise rules out every start, whatever is chosen.
func (p *Plant) HasNoStart(ctx context.Context, c *Claim, options search.Options) Answer {
	if c.Source.Premise == nil {
		return Refuted
	}
	return p.isEmptyAtStart(ctx, options, c.Source.Premise)
}

func (p *Plant) isEmptyAtStart(ctx context.Context, options search.Options, formulas ...*invariants.Formula) Answer {
	if formulas = slices.Concat(p.Start.formulas, formulas); p.Timed {
		formulas = append(formulas, invariants.Equal(invariants.Var(p.spec.Loop.Clock), constant(0)))
	}
	return isEmpty(ctx, p.lowering(p.Start), formulas, nil, options)
}

// IsInductive decides whether every step from a state that meets the condition leads to another.
func (p *Plant) IsInductive(ctx context.Context, c *Claim, options search.Options) Answer {
	if c.Source.Next == nil || p.Nodes[c.Condition].OnChoices {
		return Refuted
	}
	loop, lowering := p.spec.Loop, p.lowering(p.Choices)
	before := append(slices.Clone(p.Choices.formulas), c.Source.Condition)
	if p.Timed {
		before = append(before, invariants.AtLeast(invariants.Var(loop.Clock), constant(0)))
	}
	partial := slices.Clone(loop.Partial)
	for _, m := range loop.Motions {
		partial = append(partial, m.Partial...)
	}
	for _, a := range p.Choices.statements {
		partial = append(partial, a.Partial()...)
	}
	terms := slices.Clone(lowering.Outputs(nil))
	for _, t := range partial {
		terms = append(terms, lowering.Term(invariants.Var(t.Variable)))
	}
	after := append(slices.Clip(before), invariants.Not(loop.Stop), invariants.Not(c.Source.Next))
	return isEmpty(ctx, lowering, after, lowering.Problem(before...).Tied(terms...).Hazards(terms...), options)
}

// isEmpty decides whether neither the hazards nor the formulas have a solution.
func isEmpty(ctx context.Context, lowering *problem.Lowering, formulas []*invariants.Formula, hazards []problem.Hazard, options search.Options) Answer {
	question := lowering.Problem(formulas...)
	for _, hazard := range append(append(hazards, question.Hazards()...), problem.Hazard{Problem: question}) {
		switch found, err := search.Find(ctx, hazard.Problem, options); {
		case found.OutOfBudget():
			return Open
		case err != nil || found.Point != nil || found.Undecided != nil:
			return Refuted
		}
	}
	return Proved
}
