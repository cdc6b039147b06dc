package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// InputAssertion is the Word of a VNN-LIB assertion on inputs alone.
const InputAssertion = "input assertion"

// A tensor is a declared name, and the inputs or outputs that it covers in
// row-major order. In VNN-LIB 1.0 each is a scalar.
type tensor struct {
	group *group
	first int
	shape []int
}

// A Tensor is one declaration of a VNN-LIB 2.0 network.
type Tensor struct {
	Name, Type  string
	Shape       []int
	Output      bool
	First, Size int
}

// A group is the inputs or the outputs.
type group struct {
	noun, prefix   string
	size, declared int
	last           Place // declaration
}

type vnnlib struct {
	inputs, outputs group
	tensors         map[string]tensor
	names           []string // of the tensors, in order
	declared        []Tensor
	integers        map[int]Place
	hasNetwork      bool
	sawOutput       bool

	statements []Statement
	unsafe     []*Expr
}

// VNNLIB reads VNN-LIB 1.0 or 2.0 for a network of the given size. It returns the
// assertions on inputs alone, and then one assert: that the others do not all hold.
// Only 2.0 declares tensors.
func VNNLIB(f *File, inputs, outputs int) ([]Statement, []Tensor) {
	v := vnnlib{
		inputs: group{noun: "input", prefix: "x", size: inputs}, outputs: group{noun: "output", prefix: "y", size: outputs},
		tensors: map[string]tensor{}, integers: map[int]Place{},
	}
	c := newCursor(f)
	c.limit = maxVNNLIBTokens
	start := c.at
	for c.more() {
		v.command(c.sexpr(0))
	}
	if v.inputs.declared == 0 {
		start.Failf("this VNN-LIB file declares no input; in an invariant file, a comment starts with #")
	}
	v.inputs.requireAll()
	v.outputs.requireAll()
	for i := 0; i < inputs && len(v.integers) > 0; i++ {
		at, integer := v.integers[i]
		if !integer {
			at = start
		}
		name := &Expr{Kind: Name, At: at, Text: "x" + strconv.Itoa(i)}
		v.statements = append(v.statements, Statement{Word: "input", At: at, Names: []*Expr{name}, Traits: []Traits{{Integer: integer}}})
	}
	safe := &Expr{Kind: Truth, At: start, Text: "false"}
	if len(v.unsafe) > 0 {
		at := v.unsafe[0].At
		safe = unary(Not, at, Join(And, Operator{"and", at}, v.unsafe...))
	}
	return append(v.statements, Statement{Word: "assert", At: safe.At, Expr: safe}), v.declared
}

func (g *group) requireAll() {
	if g.declared != 0 && g.declared != g.size {
		g.last.Failf("the file declares %d of the model's %d %ss; is it for another model?", g.declared, g.size, g.noun)
	}
}

func (v *vnnlib) command(s sexpr) {
	switch s.head() {
	case "declare-const":
		requireShape(s, 3, "(declare-const X_0 Real)")
		v.declareScalar(s.items[1], s.items[2])
	case "declare-fun":
		if requireShape(s, 4, "(declare-fun X_0 () Real)"); s.items[2].word != "(" || len(s.items[2].items) > 0 {
			s.items[2].at.Failf("expected (): VNN-LIB has no functions with arguments")
		}
		v.declareScalar(s.items[1], s.items[3])
	case "vnnlib-version":
		requireShape(s, 2, "(vnnlib-version <2.0>)")
		if major, _, _ := strings.Cut(strings.Trim(s.items[1].word, "<>"), "."); major != "1" && major != "2" {
			s.items[1].at.Failf("this version of VNN-LIB is not supported; 1.0 and 2.0 are")
		}
	case "declare-network":
		v.declareNetwork(s)
	case "assert":
		if len(s.items) < 2 {
			s.at.Failf("expected (assert CONDITION)")
		} else if len(s.items) > 2 {
			s.items[2].at.Failf("an assert takes one condition; is a closing bracket missing before this?")
		}
		v.assert(s.items[1])
	case "set-logic", "set-info", "set-option", "check-sat", "get-model", "get-value", "exit":
	case "":
		s.at.Failf("expected a command in brackets, such as (assert ...); in VNN-LIB a comment starts with ;")
	default:
		s.items[0].at.Failf("%s is not a VNN-LIB command%s", Quote(s.head()), Suggest(s.head(), []string{"declare-const", "declare-network", "assert"}))
	}
}

func requireShape(s sexpr, items int, example string) {
	if len(s.items) != items {
		s.at.Failf("expected the form %s", example)
	}
}

func (v *vnnlib) declareScalar(name, elementType sexpr) {
	letter, digits, _ := strings.Cut(strings.ToUpper(name.word), "_")
	g := map[string]*group{"X": &v.inputs, "Y": &v.outputs}[letter]
	index, err := strconv.Atoi(digits)
	switch {
	case v.hasNetwork:
		name.at.Failf("a file declares its variables either with declare-network or one by one, not both")
	case g == nil || err != nil || index < 0 || strconv.Itoa(index) != digits:
		name.at.Failf("%s is neither an input X_0, X_1, ... nor an output Y_0, Y_1, ...; number them in row-major order", Quote(name.word))
	}
	name.word = letter + "_" + digits
	v.declare(name, elementType, tensor{group: g, first: index})
}

func (v *vnnlib) declareNetwork(s sexpr) {
	if v.hasNetwork || len(v.tensors) > 0 {
		s.at.Failf("this declares a second network; only queries on a single network are supported")
	}
	v.hasNetwork = true
	if len(s.items) < 3 {
		s.at.Failf("expected the form (declare-network NAME (declare-input ...) (declare-output ...))")
	}
	for _, d := range s.items[2:] {
		g := map[string]*group{"declare-input": &v.inputs, "declare-output": &v.outputs}[d.head()]
		switch {
		case d.head() == "declare-hidden":
			d.at.Failf("hidden tensors are not supported; export a model that has this one as its output")
		case g == nil:
			d.at.Failf("expected (declare-input ...) or (declare-output ...); only queries on a single network are supported")
		case len(d.items) != 4 || d.items[3].word != "[":
			d.at.Failf("expected the form (%s NAME float32 [1, 5])", d.head())
		}
		t := tensor{g, g.declared, wholeNumbers(d.items[3])}
		v.declare(d.items[1], d.items[2], t)
		v.declared = append(v.declared, Tensor{d.items[1].word, d.items[2].word, t.shape, g == &v.outputs, t.first, g.declared - t.first})
	}
}

func (v *vnnlib) declare(name, elementType sexpr, t tensor) {
	g, size := t.group, 1
	for _, n := range t.shape {
		size = min(size*min(n, g.size+1), g.size+1)
	}
	if _, repeated := v.tensors[name.word]; repeated {
		name.at.Failf("%s is declared twice", Quote(name.word))
	}
	if size == 0 || t.first > g.size-size {
		name.at.Failf("%s does not fit the model, whose %ss are numbered 0 to %d; is the file for another model?", Quote(name.word), g.noun, g.size-1)
	}
	switch kind := strings.TrimRight(strings.ToLower(elementType.word), "0123456789"); {
	case kind == "real", kind == "float", kind == "bfloat", kind == "double":
	case (kind == "int" || kind == "uint") && g == &v.inputs:
		for i := range size {
			v.integers[t.first+i] = name.at
		}
	default:
		elementType.at.Failf("an %s of type %s is not supported; use Real", g.noun, Quote(elementType.word))
	}
	v.tensors[name.word], v.names = t, append(v.names, name.word)
	g.declared, g.last = g.declared+size, name.at
}

// wholeNumbers reads a shape or an index such as [1, 5].
func wholeNumbers(list sexpr) []int {
	var numbers []int
	for _, item := range list.items {
		if item.word == "," {
			continue
		}
		n, err := strconv.Atoi(item.word)
		if err != nil || n < 0 {
			item.at.Failf("expected a whole number from 0 on, found %s", Quote(item.word))
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func (v *vnnlib) assert(s sexpr) {
	if s.head() == "and" {
		for _, conjunct := range s.items[1:] {
			v.assert(conjunct)
		}
		return
	}
	v.sawOutput = false
	if e := v.expressions([]sexpr{s})[0]; v.sawOutput {
		v.unsafe = append(v.unsafe, e)
	} else {
		v.statements = append(v.statements, Statement{Word: InputAssertion, At: s.at, Expr: e})
	}
}

// expressions translates a row of arguments, in which an index follows its tensor.
func (v *vnnlib) expressions(items []sexpr) []*Expr {
	all := make([]*Expr, 0, len(items))
	for i := 0; i < len(items); i++ {
		s := items[i]
		switch digits, negative := strings.CutPrefix(strings.TrimPrefix(strings.ReplaceAll(s.word, "−", "-"), "+"), "-"); {
		case s.word == "(":
			all = append(all, v.application(s))
		case s.word == "true", s.word == "false":
			all = append(all, &Expr{Kind: Truth, At: s.at, Text: s.word})
		case digits != "" && (isDigit(rune(digits[0])) || digits[0] == '.'):
			e := number(s.at, digits)
			if negative {
				e = unary(Negate, s.at, e)
			}
			all = append(all, e)
		case s.word == ",":
			s.at.Failf("unexpected comma: arguments are parted by spaces, and decimals take a point")
		case i+1 < len(items) && items[i+1].word == "[":
			i++
			all = append(all, v.element(s, wholeNumbers(items[i])))
		default:
			all = append(all, v.element(s, nil))
		}
	}
	return all
}

func (v *vnnlib) element(name sexpr, index []int) *Expr {
	if !v.hasNetwork {
		name.word = strings.ToUpper(name.word)
	}
	t, declared := v.tensors[name.word]
	if !declared {
		name.at.Failf("%s is not declared%s", Quote(name.word), Suggest(name.word, v.names))
	}
	if len(t.shape) == 0 && slices.Equal(index, []int{0}) { // early 2.0 files index scalars so
		index = nil
	}
	if len(index) != len(t.shape) {
		name.at.Failf("%s has the shape %v; give one index for each dimension", Quote(name.word), t.shape)
	}
	offset := 0
	for d, i := range index {
		if i >= t.shape[d] {
			name.at.Failf("the index %v lies outside the shape %v; indices count from 0", index, t.shape)
		}
		offset = offset*t.shape[d] + i
	}
	v.sawOutput = v.sawOutput || t.group == &v.outputs
	return &Expr{Kind: Name, At: name.at, Text: t.group.prefix + strconv.Itoa(t.first+offset)}
}

func (v *vnnlib) application(s sexpr) *Expr {
	head := s.head()
	operators := []string{"and", "or", "not", "=>", "xor", "<", "<=", ">", ">=", "=", "==", "!=", "distinct", "+", "-", "*", "/", "abs", "min", "max"}
	switch head {
	case "let":
		s.at.Failf("let is not supported; write each name's expression in its place")
	case "ite":
		s.at.Failf("ite is not supported; write the two cases with or and and, or use abs, min or max")
	}
	if !slices.Contains(operators, head) {
		if len(s.items) == 1 { // (-0.5), as some generators write
			return v.expressions(s.items)[0]
		}
		s.at.Failf("expected one of the operators %s; is a closing bracket missing before this?", strings.Join(operators, " "))
	}
	args := v.expressions(s.items[1:])
	chain := func(kind Kind, operator string, fewest, most int) *Expr {
		if len(args) < fewest || most > 0 && len(args) > most {
			s.at.Failf("%s has the wrong number of arguments: %d", head, len(args))
		}
		return Join(kind, Operator{operator, s.items[0].at}, args...)
	}
	switch {
	case len(args) == 0 && (head == "and" || head == "or"):
		return &Expr{Kind: Truth, At: s.at, Text: strconv.FormatBool(head == "and")}
	case len(args) == 1 && head == "-":
		return unary(Negate, s.at, args[0])
	}
	switch head {
	case "and":
		return chain(And, head, 1, 0)
	case "or":
		return chain(Or, head, 1, 0)
	case "not":
		return unary(Not, s.at, chain(And, head, 1, 1))
	case "=>":
		return chain(Implies, "->", 2, 0)
	case "xor":
		return unary(Not, s.at, chain(Iff, "<->", 2, 2))
	case "!=", "distinct":
		return chain(Compare, "!=", 2, 2)
	case "=", "==":
		return chain(Compare, "==", 2, 0)
	case "+", "-":
		return chain(Sum, head, 1, 0)
	case "*":
		return chain(Product, head, 1, 0)
	case "/":
		return chain(Product, head, 2, 0)
	case "abs", "min", "max":
		chain(Sum, head, 1, 0)
		return &Expr{Kind: Call, At: s.at, Text: head, Args: args}
	}
	return chain(Compare, head, 2, 0)
}
