package problem

import (
	"fmt"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// A Hazard asks for a point at which some units of one kind are undefined.
type Hazard struct {
	*Problem
	Kind unit.Kind
	// Variable is the unit's, or the first raw output of the network that has the units.
	Variable int
}

// Hazards returns those of all that the formula and the terms depend on, where the formula
// could be true. Each may be searched once those before it have no solution, and p
// itself once none has.
func (p *Problem) Hazards(terms ...invariants.Term) (hazards []Hazard) {
	live := p.Live(terms...)
	for v := range p.Variables {
		switch variable := &p.Variables[v]; {
		case variable.Kind == Raw:
			if run := &p.Runs[variable.Run]; run.First == v && slices.Contains(outputsOf(run, live), true) {
				hazards = append(hazards, p.hazardsOf(run)...)
			}
		case live[v] && variable.Unit != nil && unit.Partial(variable.Unit):
			hazards = append(hazards, Hazard{p.before(v).With(outside(variable.Unit, variable.Of)).Tied(), variable.Unit, v})
		}
	}
	return hazards
}

// Describe names what a hazard of one of l's problems is about.
func (l *Lowering) Describe(h Hazard) string {
	for v, variable := range l.spec.Variables {
		if u, _ := AsVariable(l.meanings[v]); u == h.Variable && variable.Derivation != nil && variable.Derivation.Run == nil {
			return fmt.Sprintf("%s: %s", variable.Derivation.Position, display.Quote(variable.Derivation.Text.String()))
		}
	}
	if variable := h.Variables[h.Variable]; variable.IsRaw() && h.Runs[variable.Run].Net != l.functions[0] {
		return h.Kind.Name() + " in the other network"
	}
	return h.Kind.Name() + " in the network"
}

// Locate writes the inputs and vars that a solution of a hazard has chosen.
func (l *Lowering) Locate(h Hazard, point *Point) string {
	var names []string
	var values []*big.Rat
	for v, live := range h.Live()[:len(l.spec.Variables)] {
		if variable := l.spec.Variables[v]; live && h.Variables[v].Kind == Free && variable.Definition == nil {
			names, values = append(names, variable.Name), append(values, point.Values[v])
		}
	}
	return display.ExactValues(names, values)
}

// before returns p without its comparisons of what may be undefined, from variable first on.
func (p *Problem) before(first int) *Problem {
	q := p.own()
	q.Formula = formula.Without(p.Formula, p.dependence(func(v int) bool {
		variable := &p.Variables[v]
		return v >= first && (variable.IsRaw() || variable.Unit != nil && unit.Partial(variable.Unit))
	}))
	for v := first; v < len(q.Variables); v++ {
		q.Variables[v].Tie, q.Variables[v].Arms = nil, nil
	}
	return q
}

func (p *Problem) hazardsOf(run *Run) (hazards []Hazard) {
	first := 0
	for _, end := range run.Net.Layers {
		var kinds []unit.Kind
		arguments := map[unit.Kind][]expr.Affine{}
		for _, n := range run.Net.Nodes[first:end] {
			if n.Op == expr.Apply && unit.Partial(n.Kind) {
				if arguments[n.Kind] = append(arguments[n.Kind], n.Argument); len(arguments[n.Kind]) == 1 {
					kinds = append(kinds, n.Kind)
				}
			}
		}
		for _, kind := range kinds {
			q := p.before(run.First)
			var cases []*invariants.Formula
			for _, z := range q.addRun(run.Net.WithResults(arguments[kind]), run.Inputs, len(q.Variables)) {
				cases = append(cases, outside(kind, z))
			}
			hazards = append(hazards, Hazard{q.With(invariants.Or(cases...)).Tied(), kind, run.First})
		}
		first = end
	}
	return hazards
}

// outside returns the condition that a partial unit is undefined at z.
func outside(kind unit.Kind, z invariants.Term) *invariants.Formula {
	switch zero := Number(0); {
	case kind.Defined(interval.Point(0)):
		return invariants.Greater(zero, z)
	case kind.Defined(interval.Point(-1)):
		return invariants.Equal(zero, z)
	default:
		return invariants.AtLeast(zero, z)
	}
}
