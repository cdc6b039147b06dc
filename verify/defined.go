package verify

import (
	"maps"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// requireDefined proves that no quotient, root or logarithm, in a network or in the spec, is
// undefined anywhere on the domain. Every other search relies on that.
func (s *session) requireDefined() error {
	if !s.isCurvedAnywhere() {
		return nil
	}
	terms := slices.Clone(s.lowering.Outputs(nil))
	for _, v := range s.spec.Partial {
		terms = append(terms, s.lowering.Term(invariants.Var(v)))
	}
	for _, variable := range s.spec.Variables {
		if formula.IsOther(variable) && variable.Derivation.Run.Inputs == nil && s.other != nil {
			terms = append(terms, s.lowering.Outputs(variable.Derivation.Run)...)
		}
	}
	// What is computed at a moved point matters only where that is in the domain.
	moved := s.domain.Dependence(func(v problem.Variable) bool {
		return v.IsRaw() && !slices.Equal(s.domain.Runs[v.Run].Inputs, s.domain.Runs[0].Inputs)
	})
	hazards := slices.DeleteFunc(s.domain.Hazards(terms...), func(h problem.Hazard) bool { return moved(invariants.Var(h.Variable)) })
	return search.RequireDefined(s.ctx, s.lowering, hazards, s.defined, s.options)
}

// requireDefinedWhenMoved does the same for the rest of what p and the terms depend on,
// where p's formula could be true.
func (s *session) requireDefinedWhenMoved(p *problem.Problem, terms ...invariants.Term) error {
	return search.RequireDefined(s.ctx, s.lowering, p.Hazards(terms...), maps.Clone(s.defined), s.options)
}

func (s *session) isCurvedAnywhere() bool {
	return s.net.Curved != nil || s.other != nil && s.other.Curved != nil ||
		slices.ContainsFunc(s.spec.Variables, func(v invariants.Variable) bool { return !v.Derivation.IsLinear() })
}
