package invariants

import (
	"maps"
	"slices"

	"eqtree/invariants/internal/syntax"
)

// IsLinear reports whether the statement is piecewise linear, in one run of the network.
// If not, its Formula leaves the other terms free, and only package verify takes it at its word.
func (s *Statement) IsLinear() bool { return !s.nonlinear }

// keptAssumption lowers a condition that comes from the given part of the input, unless
// Relaxed leaves that part out.
func (s *scope) keptAssumption(e, part *syntax.Expr, at syntax.Place, origin Origin) (a Statement, kept bool) {
	if s.input.relaxed && s.nonlinear[part] {
		return Statement{}, false
	}
	a = s.assumption(e, at, origin)
	if a.nonlinear = a.nonlinear || s.nonlinear[part]; a.nonlinear {
		s.nonlinear[part] = true
	}
	return a, true
}

// Relaxed returns the Spec of the same sources without their asserts, and with the given
// statements in place of the assumptions that are not linear.
func (s *Spec) Relaxed(statements string) (relaxed *Spec, err error) {
	if s.scope == nil {
		return nil, errNotParsed
	}
	scope, in := newScope(s.scope.options), *s.scope.input
	defer syntax.Catch(&err, scope.describeIndices)
	added := syntax.Statements(&syntax.File{Name: "the enclosure", Text: statements, Generated: true})
	for i := range added {
		if added[i].Word == "assume" {
			added[i].Word = syntax.InputAssertion // so that a bound becomes a range
		}
	}
	in.units, in.relaxed, scope.nonlinear = append(slices.Clip(in.units), unit{statements: added}), true, maps.Clone(s.scope.nonlinear)
	return scope.read(&in), nil
}

// Uses reports whether a name is taken, in any letter case.
func (s *Spec) Uses(name string) bool { return s.scope != nil && s.scope.folded[name] != nil }
