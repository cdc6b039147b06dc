package invariants

import (
	"slices"
	"strings"

	"eqtree/invariants/internal/syntax"
)

// maxLowerDepth bounds the stack where lets are used before they are defined.
// The syntax alone stays below it.
const maxLowerDepth = 20 * syntax.MaxDepth

// lower returns the meaning of an expression.
func (s *scope) lower(e *syntax.Expr) value {
	if s.depth++; s.depth > maxLowerDepth {
		e.At.Failf("this is nested too deeply; define each let before its use")
	}
	s.spend(1, e.At)
	v := s.meaning(e)
	s.depth--
	return v
}

func (s *scope) meaning(e *syntax.Expr) value {
	switch e.Kind {
	case syntax.Name:
		return s.named(e)
	case syntax.Number:
		return numberValue(s.checked(Constant(e.Value()), e.At))
	case syntax.Truth:
		return conditionValue(truth(e.Text == "true"))
	case syntax.Negate, syntax.Sum, syntax.Product, syntax.Power:
		return s.itemwise(e, s.operands(e.Args), (*scope).arithmetic)
	case syntax.Call:
		return s.call(e)
	case syntax.Compare:
		return s.comparison(e)
	case syntax.In:
		return s.membership(e)
	case syntax.If:
		return s.conditional(e)
	case syntax.Quantifier:
		return s.quantified(e)
	case syntax.Temporal:
		return s.temporal(e)
	case syntax.Index:
		return s.indexed(e)
	case syntax.List, syntax.Tuple, syntax.Set, syntax.Range, syntax.Each:
		return s.collection(e)
	case syntax.Infinity:
		e.At.Failf("inf can only be an end of an interval, as in (0, inf)")
	}
	return s.connective(e)
}

// claim lowers the condition of a statement, where a list means all its items.
func (s *scope) claim(e *syntax.Expr) value { return s.claimOf(s.operand(e)) }

// claimOrTemporal is claim for an assert.
func (s *scope) claimOrTemporal(e *syntax.Expr) value {
	x := s.operand(e)
	if x.sort == temporalSort {
		return x.value
	}
	return s.claimOf(x)
}

func (s *scope) claimOf(x operand) value {
	if x.sort == listSort {
		return junction(OpAnd, s.flatten(nil, x))
	}
	x.require(conditionSort)
	return x.value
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

func conditions(args []operand) []*Formula {
	formulas := make([]*Formula, len(args))
	for i := range args {
		formulas[i] = args[i].condition()
	}
	return formulas
}

// junction joins conditions by OpAnd or OpOr. If all are implications, the whole
// says nothing where none of their premises is true.
func junction(op Op, args []operand) value {
	if op == OpAnd && slices.ContainsFunc(args, operand.isTemporal) {
		return joinClaims(args)
	}
	v := conditionValue(&Formula{Op: op, Args: conditions(args)}).from(args...)
	var premises []*Formula
	for i := range args {
		if args[i].premise != nil {
			premises = append(premises, args[i].premise)
		}
	}
	if op == OpAnd && len(premises) == len(args) && len(args) > 0 {
		v.premise = anyOf(premises...)
	}
	return v
}

func (s *scope) connective(e *syntax.Expr) value {
	args, last := make([]operand, len(e.Args)), len(e.Args)-1
	for i, arg := range e.Args {
		if args[i] = s.operand(arg); args[i].isTemporal() && (e.Kind == syntax.And || e.Kind == syntax.Implies && i == last) {
			continue
		}
		f := args[i].condition()
		if len(s.indices) == 0 || i == last || e.Kind == syntax.Iff {
			continue
		}
		// What follows a settled test of an index may be out of range: i < 13 -> v[i + 1] > 0.
		if holds, known := truthValue(f); known && holds == (e.Kind == syntax.Or) && !args[i].trail.hasPoints() {
			v := conditionValue(truth(e.Kind != syntax.And))
			if e.Kind == syntax.Implies {
				v.premise = f
			}
			return v.from(args[:i+1]...)
		}
	}
	if e.Kind == syntax.And && slices.ContainsFunc(args, operand.isTemporal) {
		return joinClaims(args)
	} else if args[last].isTemporal() {
		return givenAtStart(junction(OpAnd, args[:last]), args[last].value)
	}
	formulas := conditions(args)
	v := conditionValue(formulas[0])
	switch e.Kind {
	case syntax.Not:
		v.formula = Not(v.formula)
	case syntax.And:
		v.formula = And(formulas...)
	case syntax.Or:
		v.formula = Or(formulas...)
	case syntax.Implies:
		v.premise = all(formulas[:last]...)
		v.formula = Or(Not(v.premise), formulas[last])
	default:
		for _, f := range formulas[1:] {
			v.formula = iff(v.formula, f)
		}
	}
	return v.from(args...)
}

// conditional lowers if C then A else B.
func (s *scope) conditional(e *syntax.Expr) value {
	test, arms := s.operand(e.Args[0]), [2]operand{}
	if test.sort == listSort {
		return s.forItems(e, append([]operand{test}, s.operands(e.Args[1:])...), s.choose)
	}
	if holds, known := truthValue(test.condition()); known && test.trail == nil {
		return s.lower(e.Args[map[bool]int{true: 1, false: 2}[holds]])
	}
	outer := s.taken
	for i, taken := range [2]*Formula{test.formula, Not(test.formula)} {
		if s.taken = taken; outer != nil {
			s.taken = And(outer, taken)
		}
		arms[i] = s.operand(e.Args[1+i])
	}
	s.taken = outer
	return s.forItems(e, []operand{test, arms[0], arms[1]}, s.choose)
}

func (s *scope) choose(args []operand) value {
	test, yes, no := args[0].condition(), args[1], args[2]
	yes.trail, no.trail = yes.trail.onlyIf(test), no.trail.onlyIf(Not(test))
	if yes.sort == conditionSort {
		return conditionValue(Or(And(test, yes.formula), And(Not(test), no.condition()))).from(args[0], yes, no)
	}
	return numberValue(s.choice(test, yes.number(), no.number())).from(args[0], yes, no)
}

func (s *scope) named(e *syntax.Expr) value {
	if index := s.index(e.Text); index != nil {
		return index.value
	}
	if s.symbols[e.Text] == nil && s.final == "argmax" && strings.EqualFold(e.Text, "action") {
		e.Text = "action"
		return value{sort: actionSort}
	}
	if e.Text == "pi" && s.find(e.Text) == nil {
		return numberValue(s.derived(Derivation{Op: "pi"}, e))
	}
	return s.valueOf(s.lookup(e), e)
}

// valueOf returns what a symbol stands for where e mentions it.
func (s *scope) valueOf(sym *symbol, e *syntax.Expr) value {
	switch {
	case sym.elements != nil:
		s.spend(len(sym.elements), e.At)
		v := value{sort: listSort, items: make([]value, len(sym.elements))}
		for k, element := range sym.elements {
			v.items[k] = s.valueOf(element, e)
		}
		return v
	case sym.word == "let":
		return s.letValue(sym, e.At)
	case sym.word == "bool":
		return *sym.value
	case sym.word == "output" && s.squashes():
		return value{term: Var(sym.index + s.spec.Outputs), squashed: &syntax.Expr{Kind: syntax.Name, At: e.At, Text: sym.name}}
	}
	return numberValue(Var(sym.index))
}
