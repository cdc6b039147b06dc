package invariants

import (
	"math/big"
	"strings"

	"eqtree/invariants/internal/syntax"
)

type sort int

const (
	numberSort sort = iota
	conditionSort
	actionSort
)

func (k sort) String() string { return [...]string{"a number", "a condition", "the action"}[k] }

// A value is the meaning of an expression.
type value struct {
	sort     sort
	term     Term         // of a number; it may mention kinks
	formula  *Formula     // of a condition
	premise  *Formula     // of an implication
	squashed *syntax.Expr // a mention of an output after tanh, sigmoid or softmax, if there is one
}

// maxLowerDepth bounds the stack where lets are used before they are defined.
// The syntax alone stays below it.
const maxLowerDepth = 20 * syntax.MaxDepth

func (s *scope) number(e *syntax.Expr) value { return s.require(numberSort, e, s.lower(e)) }

func (s *scope) condition(e *syntax.Expr) value { return s.require(conditionSort, e, s.lower(e)) }

func (s *scope) require(want sort, e *syntax.Expr, v value) value {
	if v.sort != want {
		cure := [...]string{
			"compare it with something, as in x0 > 0",
			"count conditions with exactly, atmost or atleast, or join them with and, or, ->",
			"compare it with an action's name or index, as in action == 0",
		}[v.sort]
		e.At.Failf("%s is %s where %s is needed; %s", syntax.Quote(e.String()), v.sort, want, cure)
	}
	return v
}

// An operands value lowers the parts of one expression, and notes what they mention.
type operands struct {
	*scope
	squashed *syntax.Expr
}

func (o *operands) note(v value) value {
	if o.squashed == nil {
		o.squashed = v.squashed
	}
	return v
}

func (o *operands) term(e *syntax.Expr) Term { return o.note(o.number(e)).term }

func (o *operands) formulas(args []*syntax.Expr) []*Formula {
	all := make([]*Formula, len(args))
	for i, e := range args {
		all[i] = o.note(o.condition(e)).formula
	}
	return all
}

func numberValue(t Term) value { return value{sort: numberSort, term: t} }

func conditionValue(f *Formula) value { return value{sort: conditionSort, formula: f} }

func (s *scope) lower(e *syntax.Expr) value {
	if s.depth++; s.depth > maxLowerDepth {
		e.At.Failf("this is nested too deeply; define each let before its use")
	}
	s.spend(1, e.At)
	o := operands{scope: s}
	v := o.note(o.meaning(e))
	v.squashed = o.squashed
	s.depth--
	return v
}

func (o *operands) meaning(e *syntax.Expr) value {
	switch e.Kind {
	case syntax.Name:
		return o.named(e)
	case syntax.Number:
		return numberValue(o.checked(Constant(e.Value()), e.At))
	case syntax.Negate:
		return numberValue(o.scaled(o.term(e.Args[0]), minusOne, e.At))
	case syntax.Sum:
		return numberValue(o.sum(e))
	case syntax.Product:
		return numberValue(o.product(e))
	case syntax.Call:
		return o.call(e)
	case syntax.Truth:
		return conditionValue(truth(e.Text == "true"))
	case syntax.Compare:
		return conditionValue(o.comparison(e))
	case syntax.In:
		return conditionValue(o.membership(e.Args[0], e.Args[1]))
	case syntax.Infinity:
		e.At.Failf("inf can only be an end of an interval, as in (0, inf)")
	}
	return connective(e.Kind, o.formulas(e.Args))
}

func truth(holds bool) *Formula {
	if holds {
		return And()
	}
	return Or()
}

func iff(a, b *Formula) *Formula { return &Formula{Op: OpIff, Args: []*Formula{a, b}} }

// all is And, and anyOf is Or, without a node for a single argument.
func all(args ...*Formula) *Formula {
	if len(args) == 1 {
		return args[0]
	}
	return And(args...)
}

func anyOf(args ...*Formula) *Formula {
	if len(args) == 1 {
		return args[0]
	}
	return Or(args...)
}

func connective(kind syntax.Kind, args []*Formula) value {
	switch last := len(args) - 1; kind {
	case syntax.Not:
		return conditionValue(Not(args[0]))
	case syntax.And:
		return conditionValue(And(args...))
	case syntax.Or:
		return conditionValue(Or(args...))
	case syntax.Implies:
		premise := all(args[:last]...)
		return value{sort: conditionSort, formula: Or(Not(premise), args[last]), premise: premise}
	}
	f := args[0]
	for _, arg := range args[1:] {
		f = iff(f, arg)
	}
	return conditionValue(f)
}

func (s *scope) named(e *syntax.Expr) value {
	if s.final == "argmax" && strings.EqualFold(e.Text, "action") && s.symbols[e.Text] == nil {
		e.Text = "action"
		return value{sort: actionSort}
	}
	switch sym := s.lookup(e); {
	case sym.word == "bool", sym.word == "let":
		return s.letValue(sym, e.At)
	case sym.word == "output" && (s.final == "tanh" || s.final == "sigmoid" || s.final == "softmax"):
		return value{term: Var(sym.index + s.spec.Outputs), squashed: e}
	default:
		return numberValue(Var(sym.index))
	}
}

func (o *operands) sum(e *syntax.Expr) Term {
	terms := make([]Term, len(e.Args))
	for i, arg := range e.Args {
		terms[i] = o.term(arg)
		if i > 0 && e.Operators[i-1].Text == "-" {
			terms[i] = o.scaled(terms[i], minusOne, arg.At)
		}
	}
	// Adding in pairs keeps a long sum from taking quadratic time.
	for step := 1; step < len(terms); step *= 2 {
		for i := 0; i+step < len(terms); i += 2 * step {
			terms[i] = o.added(terms[i], terms[i+step], e.At)
		}
	}
	return terms[0]
}

func (o *operands) product(e *syntax.Expr) Term {
	t := o.term(e.Args[0])
	for i, operator := range e.Operators {
		switch u := o.term(e.Args[i+1]); {
		case operator.Text == "/" && len(u.Summands) > 0:
			operator.At.Failf("this quotient is not linear: divide only by a constant")
		case operator.Text == "/" && u.Constant.Sign() == 0:
			operator.At.Failf("division by zero")
		case operator.Text == "/":
			t = o.scaled(t, new(big.Rat).Inv(u.Constant), operator.At)
		case len(u.Summands) == 0:
			t = o.scaled(t, u.Constant, operator.At)
		case len(t.Summands) == 0:
			t = o.scaled(u, t.Constant, operator.At)
		default:
			operator.At.Failf("this product is not linear: one side of * must be a constant")
		}
	}
	return t
}

func (o *operands) call(e *syntax.Expr) value {
	if (e.Text == "abs" || e.Text == "raw") && len(e.Args) != 1 {
		e.Args[1].At.Failf("%s takes one argument; write decimals with a point", e.Text)
	}
	switch arg := e.Args[0]; e.Text {
	case "raw":
		if arg.Kind != syntax.Name || o.lookup(arg).word != "output" {
			arg.At.Failf("raw takes the name of an output")
		}
		return numberValue(Var(o.lookup(arg).index))
	case "abs":
		t := o.term(arg)
		return numberValue(o.maximum([]Term{t, o.scaled(t, minusOne, e.At)}))
	case "max", "min":
		sign := minusOne // min(a, b) = -max(-a, -b)
		if e.Text == "max" {
			sign = one
		}
		terms := make([]Term, len(e.Args))
		for i, arg := range e.Args {
			terms[i] = o.scaled(o.term(arg), sign, e.At)
		}
		return numberValue(o.scaled(o.maximum(terms), sign, e.At))
	}
	return conditionValue(o.counting(e))
}

func (o *operands) counting(e *syntax.Expr) *Formula {
	first := o.lower(e.Args[0])
	bound := first.term.Constant
	if first.sort != numberSort || len(first.term.Summands) > 0 || !bound.IsInt() || bound.Sign() < 0 || len(e.Args) == 1 {
		e.Args[0].At.Failf("%[1]s takes a whole number from 0 on and then conditions, as in %[1]s(1, a, b)", e.Text)
	}
	args := o.formulas(e.Args[1:])
	k := len(args) + 1
	if bound.Cmp(big.NewRat(int64(k), 1)) < 0 {
		k = int(bound.Num().Int64())
	}
	atMost := func(k int) *Formula {
		if k < 0 || k >= len(args) {
			return truth(k >= 0)
		}
		return &Formula{Op: OpAtMost, N: k, Args: args}
	}
	switch e.Text {
	case "atmost":
		return atMost(k)
	case "atleast":
		return Not(atMost(k - 1))
	}
	return And(atMost(k), Not(atMost(k-1)))
}
