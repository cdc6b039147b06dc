package problem

import (
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// Counterparts returns for each variable that depends on the outputs of run from the one
// that depends on those of run to in the same way, and -1 for any other.
func (p *Problem) Counterparts(from, to int, live []bool) []int {
	counterparts := make([]int, len(p.Variables))
	known := map[application]int{}
	for v, variable := range p.Variables {
		if counterparts[v] = -1; live[v] && variable.Unit != nil {
			known[application{variable.Unit, identity(variable.Of)}] = v
		}
	}
	for i := range min(p.Runs[from].Net.Outputs(), p.Runs[to].Net.Outputs()) {
		counterparts[p.Runs[from].First+i] = p.Runs[to].First + i
	}
	for v := p.Runs[from].First; v < len(p.Variables); v++ {
		if variable := &p.Variables[v]; live[v] && variable.Unit != nil {
			if u, found := known[application{variable.Unit, identity(renamed(variable.Of, counterparts))}]; found && u != v {
				counterparts[v] = u
			}
		}
	}
	return counterparts
}

// renamed returns t over the new names of its variables, where they have one.
func renamed(t invariants.Term, names []int) invariants.Term {
	return formula.SubstituteTerm(t, func(v int) invariants.Term {
		if names[v] >= 0 {
			v = names[v]
		}
		return invariants.Var(v)
	})
}

// Feeds reports whether an input of run to depends on an output of run from.
func (p *Problem) Feeds(from, to int) bool {
	depends := p.Dependence(func(v Variable) bool { return v.IsRaw() && v.Run == from })
	for _, input := range p.Runs[to].Inputs {
		if depends(invariants.Var(input)) {
			return true
		}
	}
	return false
}
