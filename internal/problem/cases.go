package problem

import (
	"maps"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// Cases is Problem for one formula, divided where its alternatives are about different
// runs. So a forall over moved points needs two networks at a time, and not all.
func (l *Lowering) Cases(f *invariants.Formula) (cases []*Problem) {
	p := l.base
	if len(p.Runs) <= 2 {
		return []*Problem{l.Problem(f)}
	}
	last := make([]int, len(p.Variables)) // the last run that each depends on
	lastOf := func(terms ...invariants.Term) (run int) {
		for _, t := range terms {
			for _, s := range t.Summands {
				run = max(run, last[s.Variable])
			}
		}
		return run
	}
	for v, variable := range p.Variables {
		last[v] = max(variable.Run, lastOf(variable.Of, variable.By), lastOf(variable.Arms...))
	}
	runOf := formula.Summarize(func(leaf *invariants.Formula) int { return lastOf(leaf.Term) }, func(a, b int) int { return max(a, b) })
	var divide func(f *invariants.Formula, depth int)
	divide = func(f *invariants.Formula, depth int) {
		const deepest = 2 // so that the cases do not multiply for ever
		conjuncts := formula.Conjuncts(f)
		for i := 0; i < len(conjuncts) && depth < deepest; i++ {
			groups := map[int][]*invariants.Formula{}
			for _, g := range formula.Conjuncts(invariants.Not(conjuncts[i])) {
				groups[runOf(g)] = append(groups[runOf(g)], invariants.Not(g))
			}
			if len(groups) > 1 {
				for _, run := range slices.Sorted(maps.Keys(groups)) {
					conjuncts[i] = invariants.Or(groups[run]...)
					divide(invariants.And(conjuncts...), depth+1)
				}
				return
			}
		}
		q := p
		q.Formula = f
		cases = append(cases, q.With(l.limits...).Tied())
	}
	divide(l.formula(f), 0)
	return cases
}
