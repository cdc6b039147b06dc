package invariants

import (
	"math"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants/internal/syntax"
)

// A pendingAssert waits for the domain, in which its moved points must lie.
type pendingAssert struct {
	syntax.Statement
	value
	origin Origin
}

func (s *scope) apply(statement syntax.Statement, origin Origin) {
	switch e := statement.Expr; statement.Word {
	case "input", "var":
		s.applyDeclaration(statement, origin)
	case "let":
		s.define(statement)
	case "assume":
		s.assumeCondition(e, e, statement.At, origin)
	case "assert":
		if !s.input.relaxed {
			s.asserts = append(s.asserts, pendingAssert{statement, s.claimOrTemporal(e), origin})
		}
	case syntax.InputAssertion:
		if a, kept := s.keptAssumption(e, e, statement.At, origin); kept {
			s.assumeOrRestrict(a)
		}
	case "include":
		statement.At.Failf("only a file can include another")
	}
}

func (s *scope) applyDeclaration(statement syntax.Statement, origin Origin) {
	name := statement.Names[0]
	sym := s.lookup(name)
	for k, element := range sym.scalars() {
		traits := statement.Traits[min(k, len(statement.Traits)-1)]
		if traits.Range != nil {
			s.restrictTo(element, declaredRange{expr: traits.Range, k: k, of: len(sym.elements)}, statement.At, origin)
		}
		if traits.Range != nil || statement.Expr != nil {
			s.numbers[element.index].bounded = true
		}
	}
	if statement.Expr != nil {
		s.applyDefinition(sym, statement, origin)
	}
}

func (s *scope) statement(v value, text string, at syntax.Place) (Statement, support) {
	needed := v.formula
	if v.premise != nil && v.trail.hasPoints() {
		needed = And(needed, v.premise)
	}
	found := s.hiddenSupport(needed, at)
	return Statement{
		Position: position(at), Text: text, Formula: v.formula, claim: v.formula,
		Definitions: And(found.definitions...), Premise: v.premise, nonlinear: found.nonlinear,
	}, found
}

func position(at syntax.Place) Position { return Position{at.File.Name, at.Line, at.Column} }

// assertion needs the whole domain.
func (s *scope) assertion(v value, e *syntax.Expr, at syntax.Place) Statement {
	if v.sort == temporalSort {
		return s.temporalAssertion(v, e, at)
	}
	g, cases := s.newGuarding(e), slices.Clone(s.cases[v.formula])
	if v.trail.hasPoints() {
		premise := g.anyInside(v.trail)
		if v.formula = g.resolve(v.formula, possibly); v.premise != nil {
			premise = And(premise, g.resolve(v.premise, possibly))
		}
		v.premise = premise
		for k := range cases {
			cases[k].Formula = g.resolve(cases[k].Formula, possibly)
		}
	}
	assert, _ := s.statement(v, e.String(), at)
	assert.lists = &lists{g.partials(v.trail), cases}
	return assert
}

func (s *scope) assumption(e *syntax.Expr, at syntax.Place, origin Origin) Statement {
	v := s.claim(e)
	a, found := s.statement(v, e.String(), at)
	switch {
	case v.trail.hasPoints() || found.runs != nil:
		at.Failf("an assumption cannot use at or other; make it the premise of an assert, as in: assert A -> B")
	case v.squashed != nil && (s.final != "softmax" || s.mentionsFinished(And(a.Formula, a.Definitions))):
		v.squashed.At.Failf("the output %[1]s passes through %[2]s, so it is not linear and the assumption at %[3]s cannot use it; use raw(%[1]s), its value before %[2]s",
			v.squashed.Text, s.final, at)
	}
	if v.trail != nil {
		a.lists = &lists{partial: s.newGuarding(e).partials(v.trail)}
		s.spec.Partial = append(s.spec.Partial, a.Partial()...)
	}
	a.Origin, a.Premise = origin, nil
	if len(a.Definitions.Args) > 0 {
		a.Formula = And(a.Formula, a.Definitions)
	}
	return a
}

func (s *scope) mentionsFinished(f *Formula) (found bool) {
	f.Walk(func(g *Formula) { found = found || slices.ContainsFunc(g.Term.Summands, s.isFinished) })
	return found
}

// assumeCondition assumes e, which comes from the given part of the input.
func (s *scope) assumeCondition(e, part *syntax.Expr, at syntax.Place, origin Origin) {
	if a, kept := s.keptAssumption(e, part, at, origin); kept {
		s.assume(a)
	}
}

// assume adds an assumption that is not the range of a variable.
func (s *scope) assume(a Statement) {
	s.spec.Assumptions = append(s.spec.Assumptions, a)
	s.conditions = append(s.conditions, a.Text)
}

func (s *scope) applyBox() {
	box, isNamed := s.input.box, func(e *syntax.Expr) bool { return e.Kind == syntax.In }
	if i := slices.IndexFunc(box, func(e *syntax.Expr) bool { return isNamed(e) != isNamed(box[0]) }); i >= 0 {
		box[i].At.Failf("some ranges have a name and some have none; write each as NAME=LO:HI, or give one LO:HI for each input")
	} else if box == nil || isNamed(box[0]) {
		s.applyNamedBox()
		return
	}
	if n := s.spec.Inputs; len(box) != n {
		box[min(n, len(box)-1)].At.Failf("%s for a model with %s; give one LO:HI for each input, with -inf:inf for no bounds, or name the inputs, as in %s=LO:HI",
			display.Size(len(box), "range"), display.Size(n, "input"), s.spec.Variables[0].Name)
	}
	for v, interval := range box {
		s.restrictTo(s.numbers[v].symbol, declaredRange{expr: interval}, interval.At, FromSource)
		s.numbers[v].bounded = true
	}
	s.boxed = len(box)
}

func (s *scope) applyNamedBox() {
	given := map[*symbol]bool{}
	for _, e := range s.input.box {
		for _, element := range s.restrictNamed(e) {
			if given[element] {
				e.At.Failf("%s is given two ranges; give it one", element.name)
			}
			if given[element], s.numbers[element.index].bounded = true, true; element.word == "input" {
				s.boxed++
			}
		}
	}
}

func (s *scope) applyFix() {
	for _, e := range s.input.fix {
		s.restrictNamed(e)
	}
}

// restrictNamed applies one NAME=... of a flag, and returns the inputs or vars that it names.
func (s *scope) restrictNamed(e *syntax.Expr) []*symbol {
	target := s.symbolAt(e.Args[0])
	if target.word != "input" && target.word != "var" {
		e.At.Failf("%s is not an input or a var; use --assume", syntax.Quote(e.Args[0].String()))
	}
	for k, element := range target.scalars() {
		s.restrictTo(element, declaredRange{expr: e.Args[1], k: k, of: len(target.elements)}, e.At, FromSource)
	}
	return target.scalars()
}

func (s *scope) applyModelBounds() {
	if s.spec.VNNLIB || s.options.Base != "" {
		return
	}
	// A float means its shortest decimal, here as in a point.
	finite := func(bounds []float64, v int) end {
		if bounds == nil || math.IsInf(bounds[v], 0) {
			return end{}
		}
		return end{value: exact.Shortest(bounds[v])}
	}
	file := &syntax.File{Name: "the model's own bounds"}
	for v := range s.spec.Inputs {
		if !s.numbers[v].bounded {
			own := span{low: finite(s.options.Lower, v), high: finite(s.options.Upper, v)}
			s.restrict(v, own, syntax.Place{File: file, Line: v + 1, Column: 1}, FromModel)
		}
	}
}
