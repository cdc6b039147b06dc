package verify

import (
	"maps"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// requireDefined proves that no quotient, root or logarithm, in a network, an assumption or one
// of the asserts, is undefined anywhere on the domain. Every other search relies on that.
func (s *session) requireDefined(asserts ...invariants.Statement) error {
	if !s.isCurvedAnywhere() {
		return nil
	}
	terms, partials := slices.Clone(s.lowering.Outputs(nil)), partialsOf(s.spec, asserts)
	for _, p := range partials {
		if p.Where == nil {
			terms = append(terms, s.lowering.Term(invariants.Var(p.Variable)))
		}
	}
	for _, variable := range s.spec.Variables {
		if formula.IsOther(variable) && variable.Derivation.Run.Inputs == nil && s.other != nil {
			terms = append(terms, s.lowering.Outputs(variable.Derivation.Run)...)
		}
	}
	err := search.RequireDefined(s.ctx, s.lowering, s.domain.Hazards(terms...), s.defined, s.options)
	for _, p := range partials {
		if p.Where != nil && err == nil {
			err = s.requireDefinedWhenMoved(s.within(p.Where), s.lowering.Term(invariants.Var(p.Variable)))
		}
	}
	return err
}

func partialsOf(spec *invariants.Spec, asserts []invariants.Statement) []invariants.Partial {
	partials := slices.Clone(spec.Partial)
	for _, assert := range asserts {
		partials = append(partials, assert.Partial()...)
	}
	return partials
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
