package invariants

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// A symbol is what a name stands for.
type symbol struct {
	word string // input, output, var, bool or let
	name string
	at   syntax.Place // of the first declaration
	// index is in Spec.Variables, or in Spec.Bools for a bool. An output has its raw index.
	index  int
	state  bool // a var that was declared with that word
	shared bool // a var or bool that is declared outside the base, if also in it
	named  bool // an input or output whose name a source gave, and not only the base

	elements []*symbol // of a vector; each is named like v[3]
	vector   *symbol   // of an element

	definition *syntax.Expr // of a let, or of an input or vector that is a term
	value      *value       // of a let or bool, once known
	resolving  bool
}

// scalars returns a vector's elements, or else the symbol itself.
func (sym *symbol) scalars() []*symbol {
	if sym.elements == nil {
		return []*symbol{sym}
	}
	return sym.elements
}

// A number is what the declarations say of one entry of Spec.Variables.
type number struct {
	symbol      *symbol
	span        span
	bounded     bool // by a declaration or --box, so that the model's own bounds do not apply
	integerAt   *syntax.Place
	labelOfBase bool           // so that a source may give another
	declared    *declaredRange // the first that a declaration gives it
	drifts      bool           // a run may take it out of that range

	// The same without the base.
	sourceSpan      span
	integerInSource bool
}

// A scope is the one namespace of a Spec, and the state of reading into it.
type scope struct {
	spec    *Spec
	options Options
	final   string

	symbols  map[string]*symbol
	folded   map[string][]*symbol // by name in lower case
	labelled map[string]string    // the name of the input with each label
	declared []*symbol            // in order
	numbers  []number             // for the variables that are not auxiliary
	actions  *syntax.Statement    // the first that names them
	// baseActions are the base's names for them, which still count after a source has given others.
	baseActions []string
	chosen      []*Formula // action == k, once needed
	boxed       int        // the number of inputs that --box bounds
	clock       *symbol    // time, if a loop mentions it

	conditions []string                   // the assumptions that are not ranges
	ranges     map[*syntax.Expr][]operand // see rangeParts
	followers  map[int][]int              // for each variable, the entries of defined that use it
	defined    []definedInput             // each after those that it depends on
	asserts    []pendingAssert            // which wait for the whole domain
	input      *input                     // what was read, for Relaxed
	nonlinear  map[*syntax.Expr]bool      // the conditions, ranges and definitions that are

	kinks       []*kink
	derivations map[derivationKey]int
	runs        map[string]*Run
	guards      map[*Formula]*trail // the comparisons at moved points
	cases       map[*Formula][]Case // of each forall
	users       *users              // once needed

	declaring bool     // the variables are not all known yet
	indices   []index  // of the expansions in progress
	taken     *Formula // what the ifs in progress assume, or nil
	depth     int
	work      int
}

func newScope(options Options) *scope {
	spec := &Spec{Inputs: options.Inputs, Outputs: options.Outputs}
	s := &scope{
		spec: spec, options: options, final: options.Final,
		symbols: map[string]*symbol{}, folded: map[string][]*symbol{}, labelled: map[string]string{}, nonlinear: map[*syntax.Expr]bool{},
		derivations: map[derivationKey]int{}, runs: map[string]*Run{}, guards: map[*Formula]*trail{},
		ranges: map[*syntax.Expr][]operand{}, followers: map[int][]int{}, cases: map[*Formula][]Case{},
	}
	spec.scope = s
	for i := range spec.Inputs {
		s.addVariable(&symbol{word: "input", name: "x" + strconv.Itoa(i)})
	}
	for i := range spec.Outputs {
		s.addVariable(&symbol{word: "output", name: "y" + strconv.Itoa(i)})
	}
	for i := range spec.Outputs {
		spec.Variables = append(spec.Variables, spec.Variables[spec.Raw(i)])
		s.numbers = append(s.numbers, number{})
	}
	return s
}

// boundTo returns a scope that adds auxiliary variables to spec alone, which may
// be a copy of the Spec that Parse returned.
func (s *scope) boundTo(spec *Spec) *scope {
	c := *s
	c.spec, c.depth, c.work = spec, 0, 0
	c.kinks = nil
	for _, k := range s.kinks {
		copied := *k
		c.kinks = append(c.kinks, &copied)
	}
	c.derivations, c.runs, c.guards, c.cases = maps.Clone(s.derivations), maps.Clone(s.runs), maps.Clone(s.guards), maps.Clone(s.cases)
	spec.Variables, spec.Bools, spec.Partial = slices.Clip(spec.Variables), slices.Clip(spec.Bools), slices.Clip(spec.Partial)
	return &c
}

func (s *scope) addVariable(sym *symbol) {
	sym.index = len(s.spec.Variables)
	s.spec.Variables = append(s.spec.Variables, Variable{Name: sym.name})
	s.numbers = append(s.numbers, number{symbol: sym})
	s.register(sym)
}

// register makes sym known by its present name.
func (s *scope) register(sym *symbol) {
	s.symbols[sym.name] = sym
	lower := strings.ToLower(sym.name)
	if !slices.Contains(s.folded[lower], sym) {
		s.folded[lower] = append(s.folded[lower], sym)
	}
}

// isPositional reports whether name is xN or yN.
func isPositional(name string) bool {
	digits := name[1:]
	return (name[0] == 'x' || name[0] == 'y') && digits != "" && strings.Trim(digits, "0123456789") == "" &&
		(digits == "0" || digits[0] != '0')
}

// find returns what a name stands for, or nil. Letter case matters only where it
// tells two names apart.
func (s *scope) find(name string) *symbol {
	if sym := s.symbols[name]; sym != nil || isPositional(name) {
		return sym
	}
	if alike := s.folded[strings.ToLower(name)]; len(alike) == 1 {
		return alike[0]
	}
	return nil
}

// lookup is find for a name that must exist, and respells e as it was declared.
func (s *scope) lookup(e *syntax.Expr) *symbol {
	sym := s.find(e.Text)
	switch {
	case sym != nil:
		e.Text = sym.name
		return sym
	case isPositional(e.Text):
		e.At.Failf("there is no %s: the model has %s and %s, counted from x0 and y0",
			syntax.Quote(e.Text), display.Size(s.spec.Inputs, "input"), display.Size(s.spec.Outputs, "output"))
	case slices.Contains(s.spec.Actions, e.Text):
		e.At.Failf("%[1]s is an action: write action == %[1]s, or %[2]s for its score", e.Text, s.spec.Variables[s.spec.Raw(slices.Index(s.spec.Actions, e.Text))].Name)
	case strings.EqualFold(e.Text, "action"):
		if s.spec.Outputs == 1 {
			e.At.Failf("this model chooses no action: it has one output, so write a condition on %s", s.spec.Variables[s.spec.Raw(0)].Name)
		}
		e.At.Failf("this model chooses no action: name its actions with an action line, or pass --final argmax")
	}
	var known []string
	for _, n := range s.numbers[:s.spec.Output(0)] {
		known = append(known, cmp.Or(n.symbol.vector, n.symbol).name)
	}
	for _, sym := range s.declared {
		known = append(known, cmp.Or(sym.vector, sym).name)
	}
	for _, i := range s.indices {
		known = append(known, i.name)
	}
	known = slices.Compact(known)
	if s.spec.Actions != nil {
		known = append(known, "action")
	}
	e.At.Failf("unknown name %s%s", syntax.Quote(e.Text), syntax.Suggest(e.Text, known))
	return nil
}

// define checks a let, and that a repeated one says the same.
func (s *scope) define(statement syntax.Statement) {
	sym := s.symbols[statement.Names[0].Text]
	s.letValue(sym, statement.At)
	if statement.Expr == sym.definition {
		return
	}
	s.lower(statement.Expr) // respells its names
	if first := sym.definition.String(); statement.Expr.String() != first {
		statement.Expr.At.Failf("%s is defined as %s at %s; repeat that definition, or choose another name", sym.name, syntax.Quote(first), sym.at)
	}
}

func (s *scope) letValue(sym *symbol, use syntax.Place) value {
	if sym.value == nil {
		if sym.resolving {
			use.Failf("%s is defined in terms of itself", sym.name)
		}
		indices, taken := s.indices, s.taken // a let means the same wherever it is used
		sym.resolving, s.indices, s.taken = true, nil, nil
		v := s.lower(sym.definition)
		sym.value, s.indices, s.taken = &v, indices, taken
	}
	return *sym.value
}

// forgetLets drops the values that lets and ranges got before their names had their full meaning.
func (s *scope) forgetLets() {
	clear(s.ranges)
	for _, sym := range s.declared {
		if sym.word == "let" {
			sym.value, sym.resolving = nil, false
		}
	}
}

// squashes reports whether an output's name means something other than its raw value.
func (s *scope) squashes() bool {
	return s.final == "tanh" || s.final == "sigmoid" || s.final == "softmax"
}
