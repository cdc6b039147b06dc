package problem

import (
	"slices"

	"eqtree/internal/interval"
	"eqtree/invariants"
)

// Straightened returns a problem without curved variables that has a solution if p
// does: the value of each curve becomes a free number within its enclosure. That is
// crude, but enough for a clip's limits, and it needs no bound on the inputs.
func (p *Problem) Straightened() *Problem {
	q, live := p.own(), p.Live()
	ranges := p.Ranges(live)
	var limits []*invariants.Formula
	free := func(v int, values interval.Interval) {
		limits = append(limits, Inside(invariants.Var(v), values))
		q.Variables[v] = Variable{Lower: Rat(values.Lower), Upper: Rat(values.Upper)}
	}
	onTanh := p.Dependence(Variable.IsTanh)
	for v, variable := range p.Variables {
		// A network takes only rational inputs for exact.
		if live[v] && (variable.Curved && !variable.IsRaw() || variable.IsRaw() && onTanh(invariants.Var(v))) {
			free(v, ranges[v])
		}
	}
	for r := range q.Runs {
		run := &q.Runs[r]
		if !slices.Contains(outputsOf(run, live), true) || onTanh(invariants.Var(run.First)) {
			for i, variable := range outputsOf(run, q.Variables) {
				if variable.IsRaw() {
					q.Variables[run.First+i] = Variable{}
				}
			}
			continue
		}
		columns := ranges.columns(run)
		var curves []int
		run.Net, curves = run.Net.Straightened()
		run.Inputs = slices.Clone(run.Inputs)
		for _, column := range curves {
			run.Inputs = append(run.Inputs, len(q.Variables))
			q.add(Variable{})
			free(len(q.Variables)-1, columns[column])
		}
		for i := range run.Net.Results {
			q.Variables[run.First+i].Curved = false
		}
	}
	return q.With(limits...)
}
