package invariants

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"eqtree/internal/display"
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
	// Include reads a file that a source includes. If it is nil, ReadSource does.
	Include func(path string) (Source, error)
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

// An input is all that a Spec is made from, as syntax.
type input struct {
	units    []unit
	box, fix []*syntax.Expr
	vnnlib   bool
	tensors  []Tensor
	relaxed  bool // the asserts and the nonlinear parts do not count
}

// Parse returns the joint meaning of the options and the sources. Where the
// result has Actions, the network's final step is to be taken as argmax.
func Parse(options Options, sources ...Source) (spec *Spec, err error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	s := newScope(options)
	defer syntax.Catch(&err, s.describeIndices)
	in, err := readInput(options, sources)
	if err != nil {
		return nil, err
	}
	return s.read(in), nil
}

func readInput(options Options, sources []Source) (*input, error) {
	base := &syntax.File{Name: "the tree's domain", Text: options.Base, Generated: true}
	in := &input{units: []unit{{statements: syntax.Statements(base), origin: FromBase}}}
	for _, source := range sources {
		f, err := source.file()
		if err != nil {
			return nil, err
		}
		if syntax.IsVNNLIB(f) {
			statements, tensors := syntax.VNNLIB(f, options.Inputs, options.Outputs)
			in.vnnlib, in.units = true, append(in.units, unit{statements: statements, origin: FromVNNLIB})
			for _, t := range tensors {
				in.tensors = append(in.tensors, Tensor(t))
			}
			continue
		}
		files := inclusion{read: options.Include}
		if files.read == nil {
			files.read = ReadSource
		}
		in.units = append(in.units, unit{statements: files.statements(f)})
	}
	in.units = append(in.units, flagUnit("assume", options.Assume), flagUnit("assert", options.Assert))
	if options.Box != "" {
		in.box = syntax.Box(flagFile("--box", options.Box))
	}
	if options.Fix != "" {
		in.fix = syntax.Fix(flagFile("--fix", options.Fix))
	}
	return in, nil
}

func (s *scope) read(in *input) *Spec {
	s.input, s.spec.VNNLIB, s.spec.Tensors = in, in.vnnlib, in.tensors
	s.declareAll(in.units)
	units := s.withClock(in.units)
	s.markStates(units)
	s.findDefinedInputs(units)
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
	s.spec.Text, s.spec.Summary = s.text(span.String), s.summary()
	if !in.relaxed {
		s.readLoop(units)
	}
	for _, a := range s.asserts {
		assert := s.assertion(a.value, a.Expr, a.At)
		assert.Name, assert.Origin = a.Label, a.origin
		s.spec.Asserts = append(s.spec.Asserts, assert)
	}
	s.asserts = nil
	return s.spec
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

// ParseTerm reads a number in the Spec's names, and calls the text name in errors.
// The definitions tie any auxiliary variables, which it appends to Variables, to
// what they stand for, and keep any moved point in the domain. Neither it nor
// ParseCondition may run concurrently.
func (s *Spec) ParseTerm(name, text string) (term Term, definitions *Formula, err error) {
	if s.scope == nil {
		return Term{}, nil, errNotParsed
	}
	scope := s.scope.boundTo(s)
	defer syntax.Catch(&err, scope.describeIndices)
	e := syntax.Flag(flagFile(name, text), "").Expr
	x := scope.operand(e)
	term = scope.withAuxiliaries(x.number(), e.At)
	var inside []*Formula
	g := scope.newGuarding(e)
	if s.Partial = append(s.Partial, g.partials(x.trail)...); x.trail.hasPoints() {
		inside = append(inside, g.allInside(x.trail))
	}
	found := scope.hiddenSupport(And(append(inside, &Formula{Op: OpPositive, Term: term})...), e.At)
	return term, And(append(found.definitions, inside...)...), nil
}

// ParseCondition reads a condition as if it were an assert, and calls the text
// name in errors. It may append auxiliary variables to Variables.
func (s *Spec) ParseCondition(name, text string) (statement Statement, err error) {
	if s.scope == nil {
		return Statement{}, errNotParsed
	}
	scope := s.scope.boundTo(s)
	defer syntax.Catch(&err, scope.describeIndices)
	e := syntax.Flag(flagFile(name, text), "").Expr
	return scope.assertion(scope.claim(e), e, e.At), nil
}

var errNotParsed = errors.New("only a Spec from Parse has names")
