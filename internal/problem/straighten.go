package problem

import (
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// Straightened returns a problem without curved variables that has a solution if p
// does: the value of each curve becomes a free number within its enclosure. That is
// crude, but enough for a clip's limits, and it needs no bound on the inputs.
func (p *Problem) Straightened() *Problem {
	inputs := p.Net.Inputs()
	net, curves := p.Net.Straightened()
	columns := p.Net.Enclose(p.inputEnds())
	q := &Problem{Net: net, Bools: p.Bools, Variables: slices.Clone(p.Variables[:inputs])}
	var limits []*invariants.Formula
	free := func(values interval.Interval) {
		limits = append(limits, Inside(invariants.Var(len(q.Variables)), values))
		q.Variables = append(q.Variables, Variable{Lower: Rat(values.Lower), Upper: Rat(values.Upper)})
	}
	for _, column := range curves {
		free(columns[column])
	}
	moved := p.afterInputs(len(curves))
	for _, variable := range p.Variables[inputs:] {
		if variable.Kind == Derived && variable.Curved {
			free(variable.Unit.Enclose(interval.Whole()))
			continue
		}
		variable.Of, variable.Curved = formula.SubstituteTerm(variable.Of, moved), false
		q.Variables = append(q.Variables, variable)
	}
	q.Formula = formula.Substitute(p.Formula, moved)
	return q.With(limits...)
}

// afterInputs renames the variables to make room for more after the inputs.
func (p *Problem) afterInputs(more int) func(v int) invariants.Term {
	return func(v int) invariants.Term {
		if v >= p.Net.Inputs() {
			v += more
		}
		return invariants.Var(v)
	}
}
