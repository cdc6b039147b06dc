package invariants

import (
	"fmt"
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
	shared bool // a var or bool that is declared outside the base, if also in it

	definition *syntax.Expr // of a let
	value      *value       // of a let or bool, once known
	resolving  bool
}

// A number is what the declarations say of one entry of Spec.Variables.
type number struct {
	symbol    *symbol
	span      span
	bounded   bool // by a declaration or --box, so that the model's own bounds do not apply
	integerAt *syntax.Place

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
	chosen   []*Formula           // action == k, once needed

	conditions []string // the assumptions that are not ranges
	kinks      []*kink
	depth      int
	work       int
}

func newScope(options Options) *scope {
	spec := &Spec{Inputs: options.Inputs, Outputs: options.Outputs}
	s := &scope{
		spec: spec, options: options, final: options.Final,
		symbols: map[string]*symbol{}, folded: map[string][]*symbol{}, labelled: map[string]string{},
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
	spec.Variables = slices.Clip(spec.Variables)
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
		e.At.Failf("%[1]s is an action: write action == %[1]s", e.Text)
	case strings.EqualFold(e.Text, "action"):
		e.At.Failf("this model chooses no action: name its actions with an action line, or pass --final argmax")
	}
	var known []string
	for _, n := range s.numbers[:s.spec.Output(0)] {
		known = append(known, n.symbol.name)
	}
	for _, sym := range s.declared {
		known = append(known, sym.name)
	}
	if s.spec.Actions != nil {
		known = append(known, "action")
	}
	e.At.Failf("unknown name %s%s", syntax.Quote(e.Text), syntax.Suggest(e.Text, known))
	return nil
}

// declare enters the names of one source.
func (s *scope) declare(u unit) {
	var inputs, outputs []syntax.Statement
	for _, statement := range u.statements {
		switch statement.Word {
		case "input":
			inputs = append(inputs, statement)
		case "output":
			outputs = append(outputs, statement)
		}
	}
	s.declareInOrder(inputs, 0, s.spec.Inputs)
	s.declareInOrder(outputs, s.spec.Raw(0), s.spec.Outputs)
	for _, statement := range u.statements {
		switch statement.Word {
		case "action":
			s.declareActions(statement)
		case "var", "bool", "let":
			for _, name := range statement.Names {
				s.declareFree(statement, name)
				s.symbols[name.Text].shared = u.origin != FromBase
			}
		}
		if statement.Integer && u.origin != FromBase {
			s.numbers[s.lookup(statement.Names[0]).index].integerInSource = true
		}
	}
}

// declareInOrder names the n variables from first on. The list may come twice,
// as it does in files that were joined.
func (s *scope) declareInOrder(list []syntax.Statement, first, n int) {
	for i, statement := range list {
		name, sym := statement.Names[0], s.numbers[first+i%n].symbol
		if i >= n && s.find(name.Text) != sym {
			name.At.Failf("%s would be %s number %d, but the model has %s", syntax.Quote(name.Text), sym.word, i+1, display.Size(n, sym.word))
		}
		s.rename(sym, name)
		s.describe(sym.index, statement)
	}
	if len(list)%n != 0 {
		last := list[len(list)-1]
		last.At.Failf("only %d of the model's %s are declared; declare all of them, in the model's order, or none",
			len(list)%n, display.Size(n, last.Word))
	}
}

// rename gives an input or output its name. xN and yN agree with any name.
func (s *scope) rename(sym *symbol, name *syntax.Expr) {
	other := s.symbols[name.Text]
	switch {
	case other == sym:
		return
	case isPositional(name.Text):
		refusePositional(name)
	case other != nil:
		refuseTaken(name, other)
	case isPositional(sym.name):
		sym.name, sym.at = name.Text, name.At
		s.register(sym)
		s.spec.Variables[sym.index].Name = sym.name
	case s.find(name.Text) == sym:
		name.Text = sym.name
	default:
		name.At.Failf("this %s is called %s at %s; repeated declarations must agree in names and order", sym.word, syntax.Quote(sym.name), sym.at)
	}
}

func refusePositional(name *syntax.Expr) {
	word := map[byte]string{'x': "input", 'y': "output"}[name.Text[0]]
	name.At.Failf("%s always names %s %s, counted from 0, and nothing else; choose another name", name.Text, word, name.Text[1:])
}

func refuseTaken(name *syntax.Expr, other *symbol) {
	name.At.Failf("%s already names the %s at %s; choose another name, or repeat the declarations in the same order",
		syntax.Quote(name.Text), other.word, other.at)
}

// describe records the label and integrality that a statement gives variable v.
func (s *scope) describe(v int, statement syntax.Statement) {
	variable := &s.spec.Variables[v]
	if statement.Integer {
		variable.Integer, s.numbers[v].integerAt = true, &statement.At
	}
	if statement.Label == "" || statement.Label == variable.Label {
		return
	}
	if variable.Label != "" {
		statement.At.Failf("%s already has the label %s; repeated declarations must agree", variable.Name, syntax.Quote(variable.Label))
	}
	if statement.Word == "input" {
		if other, taken := s.labelled[statement.Label]; taken {
			statement.At.Failf("%s has the same label; give each input its own", other)
		}
		s.labelled[statement.Label] = variable.Name
	}
	variable.Label = statement.Label
}

func (s *scope) declareFree(statement syntax.Statement, name *syntax.Expr) {
	sym := s.symbols[name.Text]
	switch {
	case isPositional(name.Text):
		refusePositional(name)
	case sym == nil:
		sym = &symbol{word: statement.Word, name: name.Text, at: name.At, definition: statement.Expr}
		s.declared = append(s.declared, sym)
		s.register(sym)
		switch sym.word {
		case "var":
			s.addVariable(sym)
		case "bool":
			sym.value = &value{sort: conditionSort, formula: &Formula{Op: OpBool, N: len(s.spec.Bools)}}
			s.spec.Bools = append(s.spec.Bools, sym.name)
		}
	case sym.word != statement.Word:
		refuseTaken(name, sym)
	}
	if sym.word == "var" {
		s.describe(sym.index, statement)
	}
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
		sym.resolving = true
		v := s.lower(sym.definition)
		sym.value = &v
	}
	return *sym.value
}

func (s *scope) declareActions(statement syntax.Statement) {
	names := statement.Names
	if n := s.spec.Outputs; len(names) != n {
		names[min(n, len(names)-1)].At.Failf("%s for a model with %s; name one action for each output", display.Size(len(names), "action"), display.Size(n, "output"))
	}
	seen := map[string]bool{}
	for k, name := range names {
		switch {
		case seen[name.Text]:
			name.At.Failf("two actions are called %s", syntax.Quote(name.Text))
		case isPositional(name.Text) && name.Text != fmt.Sprint("y", k):
			refusePositional(name)
		case s.actions == nil:
			s.spec.Actions = append(s.spec.Actions, name.Text)
		case s.actionIndex(name.Text) != k:
			name.At.Failf("this action is called %s at %s; repeated declarations must agree in names and order", syntax.Quote(s.spec.Actions[k]), s.actions.At)
		}
		seen[name.Text] = true
	}
	if s.actions == nil {
		s.actions = &statement
	}
}

// settleActions decides, once all names are known, whether the last step is argmax.
func (s *scope) settleActions() {
	for i := range s.spec.Outputs {
		s.spec.Variables[s.spec.Output(i)] = s.spec.Variables[s.spec.Raw(i)]
	}
	if s.actions != nil {
		// The largest output has the largest raw score only if all are scaled alike.
		scale, offset := slices.Compact(slices.Clone(s.options.Scale)), slices.Compact(slices.Clone(s.options.Offset))
		if len(scale) > 1 || len(offset) > 1 || len(scale) == 1 && scale[0] <= 0 {
			s.actions.At.Failf("the model scales its outputs after %s, so the largest of them is not a linear matter; remove this line or the scaling", s.final)
		}
		s.final = "argmax"
	} else if s.final == "argmax" {
		for k := range s.spec.Outputs {
			s.spec.Actions = append(s.spec.Actions, strconv.Itoa(k))
		}
	}
	if sym := s.symbols["action"]; sym != nil && s.final == "argmax" {
		sym.at.Failf(`under argmax, "action" is the chosen action; choose another name`)
	}
}
