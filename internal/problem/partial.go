package problem

import (
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// A Hazard asks for a point at which some units of one kind are undefined. Its raw
// outputs are their arguments.
type Hazard struct {
	*Problem
	Kind unit.Kind
}

// Hazards returns the hazards of the network where p's formula could be true, whatever
// the outputs are. Each may be searched once those before it have no solution, and p
// itself once none has.
func (p *Problem) Hazards() (hazards []Hazard) {
	first := 0
	for _, end := range p.Net.Layers {
		var kinds []unit.Kind
		arguments := map[unit.Kind][]expr.Affine{}
		for _, n := range p.Net.Nodes[first:end] {
			if n.Op == expr.Apply && unit.Partial(n.Kind) {
				if arguments[n.Kind] = append(arguments[n.Kind], n.Argument); len(arguments[n.Kind]) == 1 {
					kinds = append(kinds, n.Kind)
				}
			}
		}
		for _, kind := range kinds {
			hazards = append(hazards, p.hazard(kind, arguments[kind]))
		}
		first = end
	}
	return hazards
}

func (p *Problem) hazard(kind unit.Kind, arguments []expr.Affine) Hazard {
	inputs := p.Net.Inputs()
	q := &Problem{Net: p.Net.WithResults(arguments), Bools: p.Bools, Variables: slices.Clone(p.Variables[:inputs])}
	curved := q.Net.CurvedColumns()
	var outside []*invariants.Formula
	for k := range arguments {
		z, zero := invariants.Var(len(q.Variables)), Number(0)
		q.Variables = append(q.Variables, Variable{Kind: Raw, Curved: q.Net.Results[k].Mentions(curved)})
		switch {
		case kind.Defined(interval.Point(0)):
			outside = append(outside, invariants.Greater(zero, z))
		case kind.Defined(interval.Point(-1)):
			outside = append(outside, invariants.Equal(zero, z))
		default:
			outside = append(outside, invariants.AtLeast(zero, z))
		}
	}
	moved := p.afterInputs(len(arguments))
	for _, variable := range p.Variables[inputs:] {
		if variable.Of = formula.SubstituteTerm(variable.Of, moved); variable.IsRaw() {
			variable = Variable{}
		}
		q.Variables = append(q.Variables, variable)
	}
	q.Formula = invariants.And(formula.Substitute(p.Formula, moved), invariants.Or(outside...))
	return Hazard{q, kind}
}
