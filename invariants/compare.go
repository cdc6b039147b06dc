package invariants

import (
	"math/big"
	"slices"
	"strings"

	"eqtree/invariants/internal/syntax"
)

// A side is one operand of a comparison.
type side struct {
	value
	expr *syntax.Expr
}

func (o *operands) side(e *syntax.Expr) side { return side{o.note(o.lower(e)), e} }

// sideBeside is side, but beside the action a name is first of all an action's.
func (o *operands) sideBeside(action bool, e *syntax.Expr) side {
	if !action || e.Kind != syntax.Name {
		return o.side(e)
	}
	o.spend(o.spec.Outputs/16, e.At)
	k, sym := o.actionIndex(e.Text), o.find(e.Text)
	switch {
	case k < 0 && sym == nil && o.actions != nil:
		e.At.Failf("unknown action %s%s", syntax.Quote(e.Text), syntax.Suggest(e.Text, o.spec.Actions))
	case k < 0:
		return o.side(e)
	case sym != nil && sym.word == "let" && !sym.isBeingResolved() && o.letValue(sym, e.At).sort == numberSort:
		e.At.Failf("%s names both an action and the let at %s; rename one", syntax.Quote(e.Text), sym.at)
	}
	e.Text = o.spec.Actions[k]
	return side{numberValue(Constant(big.NewRat(int64(k), 1))), e}
}

func (sym *symbol) isBeingResolved() bool { return sym.resolving && sym.value == nil }

// actionIndex returns the index of the action with that name, or -1.
func (s *scope) actionIndex(name string) int {
	if k := slices.Index(s.spec.Actions, name); k >= 0 {
		return k
	}
	alike := func(action string) bool { return strings.EqualFold(action, name) }
	k := slices.IndexFunc(s.spec.Actions, alike)
	if slices.ContainsFunc(s.spec.Actions[k+1:], alike) {
		return -1
	}
	return k
}

// isAction reports whether e is the action, or a let for it.
func (s *scope) isAction(e *syntax.Expr) bool {
	if e.Kind != syntax.Name || s.final != "argmax" {
		return false
	}
	if sym := s.find(e.Text); sym != nil && sym.word == "let" && !sym.isBeingResolved() && s.actionIndex(e.Text) < 0 {
		return s.letValue(sym, e.At).sort == actionSort
	}
	return strings.EqualFold(e.Text, "action") && s.symbols[e.Text] == nil
}

func (o *operands) comparison(e *syntax.Expr) *Formula {
	action := slices.ContainsFunc(e.Args, o.isAction)
	sides := make([]side, len(e.Args))
	for i, arg := range e.Args {
		sides[i] = o.sideBeside(action && !o.isAction(arg), arg)
	}
	links := make([]*Formula, len(e.Operators))
	for i, operator := range e.Operators {
		a, b := sides[i], sides[i+1]
		if a.sort == conditionSort && b.sort == conditionSort && len(links) == 1 && (operator.Text == "==" || operator.Text == "!=") {
			links[i] = iff(a.formula, b.formula)
			if operator.Text == "!=" {
				links[i] = Not(links[i])
			}
		} else {
			links[i] = o.relate(a, operator, b)
		}
	}
	return all(links...)
}

func (s *scope) relate(a side, operator syntax.Operator, b side) *Formula {
	if a.sort == actionSort {
		return s.relateAction(operator, b, 1)
	}
	if b.sort == actionSort {
		return s.relateAction(operator, a, -1)
	}
	s.require(numberSort, a.expr, a.value)
	s.require(numberSort, b.expr, b.value)
	at := operator.At
	greater := func(a, b side) *Formula { return s.positive(s.subtracted(a.term, b.term, at), at) }
	switch operator.Text {
	case ">":
		return greater(a, b)
	case "<":
		return greater(b, a)
	case ">=":
		return Not(greater(b, a))
	case "<=":
		return Not(greater(a, b))
	case "==":
		return And(Not(greater(b, a)), Not(greater(a, b)))
	}
	return Or(greater(b, a), greater(a, b))
}

// relateAction compares the action, on the left if direction is 1 and on the
// right if it is -1, with an index.
func (s *scope) relateAction(operator syntax.Operator, other side, direction int) *Formula {
	n, index := s.spec.Outputs, other.term.Constant
	if other.sort != numberSort || len(other.term.Summands) > 0 || !index.IsInt() || index.Sign() < 0 || index.Cmp(big.NewRat(int64(n), 1)) >= 0 {
		other.expr.At.Failf("the action compares only with an action's name, or an index from 0 to %d", n-1)
	}
	i := int(index.Num().Int64())
	if operator.Text == "!=" {
		return Not(s.isChosen(i, operator.At))
	}
	var allowed []*Formula
	s.spend(n, operator.At)
	for k := range n {
		if relation := "<=>"[1+direction*min(max(k-i, -1), 1)]; strings.IndexByte(operator.Text, relation) >= 0 {
			allowed = append(allowed, s.isChosen(k, operator.At))
		}
	}
	return anyOf(allowed...)
}

// isChosen returns action == k.
func (s *scope) isChosen(k int, at syntax.Place) *Formula {
	if s.chosen == nil {
		s.chosen = make([]*Formula, s.spec.Outputs)
	}
	if s.chosen[k] == nil {
		s.spend(4*s.spec.Outputs, at)
		s.chosen[k] = s.spec.Chooses(k)
	}
	return s.chosen[k]
}

func (o *operands) membership(subject, collection *syntax.Expr) *Formula {
	x := o.side(subject)
	action := x.sort == actionSort
	if !action {
		o.require(numberSort, subject, x.value)
	}
	var parts []*Formula
	if collection.Kind == syntax.Set {
		for _, member := range collection.Args {
			parts = append(parts, o.relate(x, syntax.Operator{Text: "==", At: member.At}, o.sideBeside(action, member)))
		}
		return anyOf(parts...)
	}
	var constant [2]end
	for i, e := range collection.Args {
		if isInfinite(collection, i) {
			continue
		}
		limit, operator := o.sideBeside(action, e), syntax.Operator{Text: "><"[i : i+1], At: e.At}
		if !isOpen(collection, i) {
			operator.Text += "="
		}
		parts = append(parts, o.relate(x, operator, limit))
		if len(limit.term.Summands) == 0 {
			constant[i] = end{limit.term.Constant, isOpen(collection, i)}
		}
	}
	span{low: constant[0], high: constant[1]}.requireInhabited(collection.At)
	return all(parts...)
}

func isOpen(interval *syntax.Expr, i int) bool { return interval.Text[i] == "()"[i] }

// isInfinite reports whether an interval's lower (0) or upper (1) end is absent.
func isInfinite(interval *syntax.Expr, i int) bool {
	e := interval.Args[i]
	negative := e.Kind == syntax.Negate && e.Args[0].Kind == syntax.Infinity
	if negative && i == 1 || e.Kind == syntax.Infinity && i == 0 {
		e.At.Failf("the interval is empty: -inf can only be its lower end, and inf its upper end")
	}
	return negative || e.Kind == syntax.Infinity
}

// atom returns t > 0 for a term without kinks.
func (s *scope) atom(t Term) *Formula {
	if len(t.Summands) == 0 {
		return truth(t.Constant.Sign() > 0)
	}
	if s.final == "softmax" && len(t.Summands) == 2 && s.isFinished(t.Summands[0]) && s.isFinished(t.Summands[1]) {
		t = s.beforeSoftmax(t)
	}
	return compactAtom(t)
}

// isFinished reports whether m is on an output after its final step.
func (s *scope) isFinished(m Summand) bool {
	return s.spec.Output(0) <= m.Variable && m.Variable < s.spec.Output(s.spec.Outputs)
}

// beforeSoftmax returns a term over raw outputs that has the sign of t, or else t.
func (s *scope) beforeSoftmax(t Term) Term {
	// With each output written as scale·p + offset, the term must be c·(pᵢ − pⱼ),
	// which has the sign of c·(rawᵢ − rawⱼ).
	raw := Constant(t.Constant)
	for _, m := range t.Summands {
		i := m.Variable - s.spec.Output(0)
		output := Var(s.spec.Raw(i))
		if s.options.Scale != nil {
			output = output.Times(new(big.Rat).SetFloat64(s.options.Scale[i]))
		}
		if s.options.Offset != nil {
			output.Constant = new(big.Rat).SetFloat64(s.options.Offset[i])
		}
		raw = raw.Plus(output.Times(m.Coefficient))
	}
	if len(raw.Summands) != 2 || raw.Constant.Sign() != 0 || new(big.Rat).Add(raw.Summands[0].Coefficient, raw.Summands[1].Coefficient).Sign() != 0 {
		return t
	}
	return raw
}

// compactAtom returns t > 0, for a t with variables.
func compactAtom(t Term) *Formula {
	summands := slices.Clone(t.Summands)
	for i, m := range summands {
		if isUnit(m.Coefficient) {
			summands[i].Coefficient = [...]*big.Rat{minusOne, nil, one}[1+m.Coefficient.Sign()]
		}
	}
	return &Formula{Op: OpPositive, Term: Term{summands, t.Constant}}
}
