package invariants

import (
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

func (s *scope) call(e *syntax.Expr) value {
	arguments := func(n int) {
		if len(e.Args) != n {
			e.Args[min(n, len(e.Args)-1)].At.Failf("%s takes %s; write decimals with a point", e.Text, map[int]string{1: "one argument", 3: "a term and two limits"}[n])
		}
	}
	switch e.Text {
	case "exactly", "atmost", "atleast":
		return s.counting(e)
	case "sum", "min", "max":
		args := s.flatten(nil, s.operands(e.Args)...)
		return numberValue(s.aggregate(e, args)).from(args...)
	case "clip":
		arguments(3)
		return s.itemwise(e, s.operands(e.Args), (*scope).clip)
	case "at":
		return s.at(e)
	}
	switch arguments(1); e.Text {
	case "raw":
		return s.raw(s.symbolAt(e.Args[0]), e.Args[0])
	case "other":
		return s.other(e)
	case "len":
		list := s.operand(e.Args[0])
		if !list.isCollection() {
			list.expr.At.Failf("len takes a vector, a list or a set, and %s is %s", syntax.Quote(list.expr.String()), list.sort)
		}
		return numberValue(Constant(big.NewRat(int64(len(s.distinctMembers(list.value))), 1)))
	case "abs":
		return s.itemwise(e, s.operands(e.Args), (*scope).abs)
	}
	return s.itemwise(e, s.operands(e.Args), (*scope).curve)
}

func (s *scope) raw(sym *symbol, e *syntax.Expr) value {
	if sym.word != "output" {
		e.At.Failf("raw takes the name of an output")
	} else if sym.elements == nil {
		return numberValue(Var(sym.index))
	}
	s.spend(len(sym.elements), e.At)
	v := value{sort: listSort}
	for _, element := range sym.elements {
		v.items = append(v.items, s.raw(element, e))
	}
	return v
}

func (s *scope) abs(e *syntax.Expr, args []operand) value {
	t := args[0].number()
	return numberValue(s.maximum([]Term{t, s.scaled(t, minusOne, e.At)}))
}

func (s *scope) clip(e *syntax.Expr, args []operand) value {
	t, low, high := args[0].number(), args[1].number(), args[2].number()
	if args[1].isConstant() && args[2].isConstant() && low.Constant.Cmp(high.Constant) > 0 {
		args[1].expr.At.Failf("the lower limit of clip comes first, and %s is above %s", numeral(low.Constant), numeral(high.Constant))
	}
	return numberValue(s.minimum([]Term{s.maximum([]Term{t, low}), high}, e.At))
}

// minimum uses min(a, b) = -max(-a, -b). It overwrites the terms.
func (s *scope) minimum(terms []Term, at syntax.Place) Term {
	for i, t := range terms {
		terms[i] = s.scaled(t, minusOne, at)
	}
	return s.scaled(s.maximum(terms), minusOne, at)
}

// aggregate lowers sum, min and max. In a sum, a condition counts 1 if it holds.
func (s *scope) aggregate(e *syntax.Expr, args []operand) Term {
	terms := make([]Term, len(args))
	for i := range args {
		if e.Text == "sum" && args[i].sort == conditionSort {
			terms[i] = s.choice(args[i].formula, Constant(one), Constant(new(big.Rat)))
		} else {
			terms[i] = args[i].number()
		}
	}
	switch {
	case e.Text == "sum":
		return s.total(terms, e.At)
	case len(terms) == 0:
		e.At.Failf("%s of no terms has no value", e.Text)
	case e.Text == "min":
		return s.minimum(terms, e.At)
	}
	return s.maximum(terms)
}

func (s *scope) counting(e *syntax.Expr) value {
	first := s.operand(e.Args[0])
	bound := first.term.Constant
	if !first.isConstant() || !bound.IsInt() || bound.Sign() < 0 || len(e.Args) == 1 {
		e.Args[0].At.Failf("%[1]s takes a whole number from 0 on and then conditions, as in %[1]s(1, a, b)", e.Text)
	}
	var args []operand
	for _, x := range s.operands(e.Args[1:]) {
		from := len(args)
		args = s.flatten(args, x)
		for i := from; x.isCollection() && i < len(args); i++ {
			if item := args[i]; item.sort == numberSort { // as in a vector of switches
				zero := operand{numberValue(Constant(new(big.Rat))), item.expr}
				args[i].value = conditionValue(s.relate(item, syntax.Operator{Text: "!=", At: item.expr.At}, zero)).from(item)
			}
		}
	}
	formulas, k := conditions(args), len(args)+1
	if bound.Cmp(big.NewRat(int64(k), 1)) < 0 {
		k = int(bound.Num().Int64())
	}
	f := atMost(k, formulas)
	switch e.Text {
	case "atleast":
		f = Not(atMost(k-1, formulas))
	case "exactly":
		f = And(f, Not(atMost(k-1, formulas)))
	}
	return conditionValue(f).from(args...)
}

func atMost(k int, args []*Formula) *Formula {
	if k < 0 || k >= len(args) {
		return truth(k >= 0)
	}
	return &Formula{Op: OpAtMost, N: k, Args: args}
}

// at lowers at(T, INPUT = TERM, ...).
func (s *scope) at(e *syntax.Expr) value {
	if len(e.Args) == 1 {
		e.At.Failf("at needs an input to move, as in at(y0, x0 = x0 + 1)")
	}
	inner, outside := s.lowerToShift(e.Args[0])
	moved, given := point{}, []operand{}
	for _, assignment := range e.Args[1:] {
		target, to := s.symbolAt(assignment.Args[0]), s.operand(assignment.Args[1])
		if target.word != "input" && target.word != "var" {
			assignment.At.Failf("at can move an input or a var, and %s is neither", syntax.Quote(assignment.Args[0].String()))
		}
		elements := target.scalars()
		if to.sort == listSort && (target.elements == nil || len(to.items) != len(elements)) {
			to.expr.At.Failf("this gives %s to %s", display.Size(len(to.items), "value"), display.Size(len(elements), target.word))
		}
		for k, element := range elements {
			item := to
			if to.sort == listSort {
				item.value = to.items[k]
			}
			if _, twice := moved[element.index]; twice {
				assignment.At.Failf("%s is moved twice", element.name)
			}
			moved[element.index], given = item.number(), append(given, item)
		}
	}
	shift := s.shiftTo(moved, e)
	origin := operand{value: value{trail: &trail{point: shift.moved, moves: true}}.from(given...)}
	shift.origin, shift.formulas[outside] = origin.trail, outside
	return shift.value(inner, origin)
}

// lowerToShift lowers the subject of an at or an other. It also returns the one node through
// which that mentions the ifs around it, whose tests speak of the present point and must stay.
func (s *scope) lowerToShift(e *syntax.Expr) (v value, outside *Formula) {
	taken := s.taken
	if taken != nil {
		outside = And(taken)
	}
	s.taken = outside
	v = s.lower(e)
	s.taken = taken
	return v, outside
}

func (s *scope) other(e *syntax.Expr) value {
	v, outside := s.lowerToShift(e.Args[0])
	if !slices.ContainsFunc(s.flatten(nil, operand{v, e}), s.dependsOnOutputs) {
		e.Args[0].At.Failf("other gives the outputs of another network, and %s mentions none", syntax.Quote(e.Args[0].String()))
	}
	shift := s.newShift(e)
	shift.other, shift.formulas[outside] = true, outside
	return shift.value(v, operand{})
}
