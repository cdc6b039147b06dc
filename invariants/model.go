package invariants

import (
	"slices"

	"eqtree/invariants/internal/syntax"
)

// modelPlace is where input v was declared, if by the model's own file.
func modelPlace(v int) syntax.Place {
	return syntax.Place{File: &syntax.File{Name: "the model's own inputs"}, Line: v + 1, Column: 1}
}

// adoptModelNames gives the inputs the model's own names, unless a source has named
// them. An input keeps its xN where the name is taken or is a word of the language.
func (s *scope) adoptModelNames() {
	inputs := s.numbers[:s.spec.Inputs]
	if s.spec.VNNLIB || s.options.Base != "" || slices.ContainsFunc(inputs, func(n number) bool { return !isPositional(n.symbol.name) }) {
		return
	}
	for v, name := range s.options.Names {
		if syntax.IsFreeName(name) && !isPositional(name) && s.find(name) == nil && !slices.Contains(s.spec.Actions, name) {
			s.rename(inputs[v].symbol, &syntax.Expr{Text: name, At: modelPlace(v)})
		}
	}
}

// adoptModelIntegers makes integers of the inputs that the model counts, where they have bounds.
func (s *scope) adoptModelIntegers() {
	if s.spec.VNNLIB || s.options.Base != "" {
		return
	}
	for v, isInteger := range s.options.Integers {
		if n := &s.numbers[v]; isInteger && n.span.low.value != nil && n.span.high.value != nil {
			s.spec.Variables[v].Integer, n.integerInSource = true, true
		}
	}
}
