package space

import (
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// An abs, min or max usually gets a coordinate and the rows of its definition, which
// lets one linear program speak for all of its cases. But rows are dense, so that
// takes memory in the square of their number. Where they far outnumber the other
// variables, they are folded instead: they get no coordinate, and a search puts one
// argument after another in their place, as the builder does with units.
//
// The cases multiply with each further dimension, so the more other variables there
// are, the later folding starts. That affects speed only.
func mostUnfolded(others int) int {
	const always, whileRowsAreSmall, perVariable = 128, 1024, 4
	return max(always, min(2*others*others, whileRowsAreSmall), perVariable*others)
}

// flatten chooses the variables to fold, and splits the formulas into plain
// comparisons and the rest. The definitions of folded variables are left out, and
// comparisons that mention them are among the rest.
func (s *Space) flatten(formulas []*invariants.Formula) (plain []formula.Comparison, rest []*invariants.Formula) {
	definitions := s.fold(formulas)
	plain, rest = formula.FlattenExcept(definitions, formulas...)
	if s.folded == nil {
		return plain, rest
	}
	rest = slices.DeleteFunc(rest, func(f *invariants.Formula) bool { return definitions[f] })
	for _, c := range plain {
		if s.Folds(c.Term) {
			rest = append(rest, c.Formula())
		}
	}
	return slices.DeleteFunc(plain, func(c formula.Comparison) bool { return s.Folds(c.Term) }), rest
}

// fold returns the definitions of the variables that it folds. Those must be
// conjuncts of the formulas, as a variable is free without its definition.
func (s *Space) fold(formulas []*invariants.Formula) map[*invariants.Formula]bool {
	all := map[*invariants.Formula]bool{}
	for _, v := range s.variables {
		if v.Auxiliary {
			all[v.Definition] = true
		}
	}
	limit := mostUnfolded(len(s.variables) - len(all))
	if len(all) <= limit {
		return nil
	}
	_, conjuncts := formula.FlattenExcept(all, formulas...)
	definitions := map[*invariants.Formula]bool{}
	for _, f := range conjuncts {
		if all[f] {
			definitions[f] = true
		}
	}
	for _, t := range s.options.Needed {
		for _, m := range t.Summands {
			delete(definitions, s.variables[m.Variable].Definition)
		}
	}
	for _, v := range s.variables {
		if slices.ContainsFunc(v.Maximum, s.defers) {
			delete(definitions, v.Definition)
		}
	}
	if len(definitions) <= limit {
		return nil
	}
	s.folded = make([]bool, len(s.variables))
	for v, variable := range s.variables {
		s.folded[v] = definitions[variable.Definition]
	}
	return definitions
}

func (s *Space) isFolded(v int) bool { return s.folded != nil && s.folded[v] }

// HasFolds reports whether any variable is folded.
func (s *Space) HasFolds() bool { return s.folded != nil }

// Folds reports whether a term mentions a folded variable, and so has no Form.
func (s *Space) Folds(t invariants.Term) bool {
	return s.folded != nil && slices.ContainsFunc(t.Summands, func(m invariants.Summand) bool { return s.folded[m.Variable] })
}

// A Fold is a folded variable, and the terms whose largest it is.
type Fold struct {
	Variable int
	Terms    []invariants.Term
}

// FoldsUnder returns the folds that the terms depend on, each after those that it
// depends on itself.
func (s *Space) FoldsUnder(terms []invariants.Term) (folds []Fold) {
	needed := make([]bool, len(s.folded))
	formula.Mark(needed, terms...)
	for v, folded := range slices.Backward(s.folded) {
		if folded && needed[v] {
			formula.Mark(needed, s.variables[v].Maximum...)
			folds = append(folds, Fold{v, s.variables[v].Maximum})
		}
	}
	slices.Reverse(folds)
	return folds
}
