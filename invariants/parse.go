package invariants

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants/internal/syntax"
)

// Options describe the network that a Spec is for, and carry the flags that add to it.
type Options struct {
	Inputs, Outputs int
	Final           string    // a network.Final value; empty means none
	Scale, Offset   []float64 // the network's, which decide how softmax outputs compare
	// Lower and Upper are the model's own bounds, or nil. They are not used
	// with Base or VNN-LIB.
	Lower, Upper []float64
	// Names and Integers are what the model says of each input, or nil. A source
	// may give other names. Neither is used with Base or VNN-LIB.
	Names          []string
	Integers       []bool
	Base           string // a tree's Spec.Text, read first and in the same namespace
	Box, Fix       string
	Assume, Assert []string
}

func (o *Options) validate() error {
	fits := func(values []float64, n int) bool {
		return values == nil || len(values) == n && !slices.ContainsFunc(values, math.IsNaN)
	}
	isInfinite := func(f float64) bool { return math.IsInf(f, 0) }
	switch {
	case o.Inputs < 1 || o.Outputs < 1:
		return errors.New("invariants need a network with inputs and outputs")
	case !fits(o.Lower, o.Inputs) || !fits(o.Upper, o.Inputs):
		return fmt.Errorf("the model's own bounds are not one number for each of its %s", display.Size(o.Inputs, "input"))
	case len(o.Names) > o.Inputs || len(o.Integers) > o.Inputs:
		return fmt.Errorf("the model describes more than its %s", display.Size(o.Inputs, "input"))
	case !fits(o.Scale, o.Outputs) || !fits(o.Offset, o.Outputs) || slices.ContainsFunc(slices.Concat(o.Scale, o.Offset), isInfinite):
		return fmt.Errorf("the scale and offset are not one number for each of the %s", display.Size(o.Outputs, "output"))
	}
	return nil
}

// A unit is the statements of one source or flag.
type unit struct {
	statements []syntax.Statement
	origin     Origin
}

// Parse returns the joint meaning of the options and the sources. Where the
// result has Actions, the network's final step is to be taken as argmax.
func Parse(options Options, sources ...Source) (spec *Spec, err error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	defer syntax.Catch(&err)
	s := newScope(options)
	base := &syntax.File{Name: "the tree's domain", Text: options.Base, Generated: true}
	units := []unit{{syntax.Statements(base), FromBase}}
	for _, source := range sources {
		f, err := source.file()
		if err != nil {
			return nil, err
		}
		if syntax.IsVNNLIB(f) {
			statements, tensors := syntax.VNNLIB(f, options.Inputs, options.Outputs)
			s.spec.VNNLIB, units = true, append(units, unit{statements, FromVNNLIB})
			for _, t := range tensors {
				s.spec.Tensors = append(s.spec.Tensors, Tensor(t))
			}
		} else {
			units = append(units, unit{statements: syntax.Statements(f)})
		}
	}
	units = append(units, flagUnit("assume", options.Assume), flagUnit("assert", options.Assert))

	// Names come first, so that the order of the sources does not matter.
	for _, u := range units {
		s.declare(u)
	}
	s.settleActions()
	s.adoptModelNames()
	for _, u := range units {
		for _, statement := range u.statements {
			s.apply(statement, u.origin)
		}
	}
	s.applyBox()
	s.applyModelBounds()
	s.applyFix()
	s.adoptModelIntegers()
	s.settleRanges()
	s.spec.Text, s.spec.Summary = s.text(), s.summary()
	return s.spec, nil
}

func flagFile(name, text string) *syntax.File {
	return &syntax.File{Name: name, Text: plainLines(text)}
}

func flagUnit(word string, values []string) unit {
	var u unit
	for i, value := range values {
		f := flagFile("--"+word, value)
		f.Skipped = i
		u.statements = append(u.statements, syntax.Flag(f, word))
	}
	return u
}

func (s *scope) apply(statement syntax.Statement, origin Origin) {
	switch e := statement.Expr; statement.Word {
	case "input", "var":
		if e != nil {
			v := s.lookup(statement.Names[0]).index
			s.restrict(v, s.constantSpan(e), statement.At, origin)
			s.numbers[v].bounded = true
		}
	case "let":
		s.define(statement)
	case "assume":
		s.assume(s.assumption(e, statement.At, origin))
	case "assert":
		assert := s.statement(s.condition(e), e.String(), statement.At)
		assert.Name, assert.Origin = statement.Label, origin
		s.spec.Asserts = append(s.spec.Asserts, assert)
	case syntax.InputAssertion:
		s.assumeOrRestrict(s.assumption(e, statement.At, origin))
	}
}

func (s *scope) statement(v value, text string, at syntax.Place) Statement {
	return Statement{
		Position: position(at), Text: text, Formula: v.formula, claim: v.formula,
		Definitions: s.definitions(v.formula, at), Premise: v.premise,
	}
}

func position(at syntax.Place) Position { return Position{at.File.Name, at.Line, at.Column} }

func (s *scope) assumption(e *syntax.Expr, at syntax.Place, origin Origin) Statement {
	v := s.condition(e)
	a := s.statement(v, e.String(), at)
	if v.squashed != nil && (s.final != "softmax" || s.mentionsFinished(And(a.Formula, a.Definitions))) {
		v.squashed.At.Failf("the output %[1]s passes through %[2]s, so it is not linear and the assumption at %[3]s cannot use it; use raw(%[1]s), its value before %[2]s",
			v.squashed.Text, s.final, at)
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

// assume adds an assumption that is not the range of a variable.
func (s *scope) assume(a Statement) {
	s.spec.Assumptions = append(s.spec.Assumptions, a)
	s.conditions = append(s.conditions, a.Text)
}

func (s *scope) applyBox() {
	if s.options.Box == "" {
		return
	}
	box := syntax.Box(flagFile("--box", s.options.Box))
	if n := s.spec.Inputs; len(box) != n {
		box[min(n, len(box)-1)].At.Failf("%s for a model with %s; give one LO:HI for each input, and -inf:inf for no bounds", display.Size(len(box), "range"), display.Size(n, "input"))
	}
	for v, interval := range box {
		s.restrict(v, s.constantSpan(interval), interval.At, FromSource)
		s.numbers[v].bounded = true
	}
}

func (s *scope) applyFix() {
	if s.options.Fix == "" {
		return
	}
	for _, e := range syntax.Fix(flagFile("--fix", s.options.Fix)) {
		target := s.lookup(e.Args[0])
		if target.word != "input" && target.word != "var" {
			e.At.Failf("%s is not an input or a var; use --assume", syntax.Quote(e.Args[0].Text))
		}
		s.restrict(target.index, s.constantSpan(e.Args[1]), e.At, FromSource)
	}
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

// ParseTerm reads a number in the Spec's names, and calls the text name in errors.
// The definitions tie any auxiliary variables, which it appends to Variables, to
// what they stand for. Neither it nor ParseCondition may run concurrently.
func (s *Spec) ParseTerm(name, text string) (term Term, definitions *Formula, err error) {
	defer syntax.Catch(&err)
	if s.scope == nil {
		return Term{}, nil, errNotParsed
	}
	scope := s.scope.boundTo(s)
	e := syntax.Flag(flagFile(name, text), "").Expr
	v := scope.number(e)
	term = scope.withAuxiliaries(v.term, e.At)
	return term, scope.definitions(&Formula{Op: OpPositive, Term: term}, e.At), nil
}

// ParseCondition reads a condition as if it were an assert, and calls the text
// name in errors. It may append auxiliary variables to Variables.
func (s *Spec) ParseCondition(name, text string) (statement Statement, err error) {
	defer syntax.Catch(&err)
	if s.scope == nil {
		return Statement{}, errNotParsed
	}
	scope := s.scope.boundTo(s)
	e := syntax.Flag(flagFile(name, text), "").Expr
	return scope.statement(scope.condition(e), e.String(), e.At), nil
}

var errNotParsed = errors.New("only a Spec from Parse has names")
