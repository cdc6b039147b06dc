package invariants

import (
	"math/big"
	"slices"
	"strings"

	"eqtree/invariants/internal/syntax"
)

// operandBeside is operand, but beside the action a name is first of all an action's.
func (s *scope) operandBeside(action bool, e *syntax.Expr) operand {
	if !action || e.Kind != syntax.Name || s.index(e.Text) != nil {
		return s.operand(e)
	}
	s.spend(s.spec.Outputs/16, e.At)
	k, sym := s.actionIndex(e.Text), s.find(e.Text)
	switch {
	case k < 0 && sym == nil && s.actions != nil:
		e.At.Failf("unknown action %s%s", syntax.Quote(e.Text), syntax.Suggest(e.Text, s.spec.Actions))
	case k < 0 && sym == nil && !isPositional(e.Text) && !strings.EqualFold(e.Text, "pi"):
		e.At.Failf("unknown name %s; the actions have no names yet, so use their indices from 0, or name all %d in a line such as: action left, right",
			syntax.Quote(e.Text), s.spec.Outputs)
	case k < 0:
		return s.operand(e)
	case sym != nil && sym.word == "let" && !sym.isBeingResolved() && s.letValue(sym, e.At).sort == numberSort:
		e.At.Failf("%s names both an action and the let at %s; rename one", syntax.Quote(e.Text), sym.at)
	}
	e.Text = s.spec.Actions[k]
	return operand{numberValue(Constant(big.NewRat(int64(k), 1))), e}
}

func (sym *symbol) isBeingResolved() bool { return sym.resolving && sym.value == nil }

// actionIndex returns the index of the action with that name, or -1.
func (s *scope) actionIndex(name string) int {
	if k := slices.Index(s.spec.Actions, name); k >= 0 {
		return k
	}
	if k := slices.Index(s.baseActions, name); k >= 0 {
		return k
	}
	alike := func(action string) bool { return strings.EqualFold(action, name) }
	k := slices.IndexFunc(s.spec.Actions, alike)
	if slices.ContainsFunc(s.spec.Actions[k+1:], alike) {
		return -1
	}
	return k
}

// isAction reports whether e is the action, of any run, or a let for it.
func (s *scope) isAction(e *syntax.Expr) bool {
	for e.Kind == syntax.Call && (e.Text == "at" || e.Text == "other") {
		e = e.Args[0]
	}
	if e.Kind != syntax.Name || s.final != "argmax" {
		return false
	}
	if sym := s.find(e.Text); sym != nil && sym.word == "let" && !sym.isBeingResolved() && s.actionIndex(e.Text) < 0 {
		return s.letValue(sym, e.At).sort == actionSort
	}
	return strings.EqualFold(e.Text, "action") && s.symbols[e.Text] == nil
}

func (s *scope) comparison(e *syntax.Expr) value {
	action := slices.ContainsFunc(e.Args, s.isAction)
	sides := make([]operand, len(e.Args))
	for i, arg := range e.Args {
		sides[i] = s.operandBeside(action && !s.isAction(arg), arg)
	}
	return s.itemwise(e, sides, (*scope).chain)
}

func (s *scope) chain(e *syntax.Expr, sides []operand) value {
	links := make([]*Formula, len(e.Operators))
	for i, operator := range e.Operators {
		a, b := sides[i], sides[i+1]
		if a.sort == conditionSort && b.sort == conditionSort && len(links) == 1 && (operator.Text == "==" || operator.Text == "!=") {
			links[i] = iff(a.formula, b.formula)
			if operator.Text == "!=" {
				links[i] = Not(links[i])
			}
		} else {
			links[i] = s.relate(a, operator, b)
		}
	}
	return conditionValue(all(links...))
}

func (s *scope) relate(a operand, operator syntax.Operator, b operand) *Formula {
	var f *Formula
	switch {
	case a.sort == actionSort && b.sort == actionSort:
		var cases []*Formula
		for k := range s.spec.Outputs {
			cases = append(cases, Or(Not(s.isChosen(b.value, k, operator.At)), s.relateAction(a.value, operator, k, 1)))
		}
		f = And(cases...)
	case a.sort == actionSort:
		f = s.relateAction(a.value, operator, s.actionNumber(b), 1)
	case b.sort == actionSort:
		f = s.relateAction(b.value, operator, s.actionNumber(a), -1)
	default:
		f = s.relateNumbers(a.number(), operator, b.number())
	}
	return s.guarded(f, a.trail, b.trail)
}

func (s *scope) relateNumbers(a Term, operator syntax.Operator, b Term) *Formula {
	greater := func(a, b Term) *Formula { return s.positive(s.subtracted(a, b, operator.At), operator.At) }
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
		// An equation between curves is of use only if it can be solved, so it is not taken apart.
		if s.isCurved(a) || s.isCurved(b) {
			a, b = s.withAuxiliaries(a, operator.At), s.withAuxiliaries(b, operator.At)
		}
		return And(Not(greater(b, a)), Not(greater(a, b)))
	}
	return Or(greater(b, a), greater(a, b))
}

func (s *scope) actionNumber(x operand) int {
	n, index := s.spec.Outputs, x.term.Constant
	if !x.isConstant() || !index.IsInt() || index.Sign() < 0 || index.Cmp(big.NewRat(int64(n), 1)) >= 0 {
		x.expr.At.Failf("the action compares only with an action's name, or an index from 0 to %d", n-1)
	}
	return int(index.Num().Int64())
}

// relateAction compares an action, on the left if direction is 1 and on the
// right if it is -1, with the index i.
func (s *scope) relateAction(action value, operator syntax.Operator, i, direction int) *Formula {
	if operator.Text == "!=" {
		return Not(s.isChosen(action, i, operator.At))
	}
	var allowed []*Formula
	s.spend(s.spec.Outputs, operator.At)
	for k := range s.spec.Outputs {
		if relation := "<=>"[1+direction*min(max(k-i, -1), 1)]; strings.IndexByte(operator.Text, relation) >= 0 {
			allowed = append(allowed, s.isChosen(action, k, operator.At))
		}
	}
	return anyOf(allowed...)
}

// scores returns the numbers of which an action is the argmax.
func (s *scope) scores(action value) []value {
	scores := action.items
	for i := 0; action.items == nil && i < s.spec.Outputs; i++ {
		scores = append(scores, numberValue(Var(s.spec.Raw(i))))
	}
	return scores
}

// isChosen returns action == k.
func (s *scope) isChosen(action value, k int, at syntax.Place) *Formula {
	if action.items != nil {
		s.spend(4*s.spec.Outputs, at)
		return chooses(k, len(action.items), func(i int) Term { return action.items[i].term })
	}
	if s.chosen == nil {
		s.chosen = make([]*Formula, s.spec.Outputs)
	}
	if s.chosen[k] == nil {
		s.spend(4*s.spec.Outputs, at)
		s.chosen[k] = s.spec.Chooses(k)
	}
	return s.chosen[k]
}

func (s *scope) membership(e *syntax.Expr) value {
	x, collection := s.operand(e.Args[0]), e.Args[1]
	if x.sort != actionSort && x.sort != listSort {
		x.require(numberSort)
	}
	if collection.Kind == syntax.Interval {
		args := []operand{x, {}, {}}
		for i, limit := range collection.Args {
			if !isInfinite(collection, i) {
				args[1+i] = s.operandBeside(x.sort == actionSort, limit)
			}
		}
		return s.itemwise(collection, args, (*scope).between)
	}
	members := s.members(collection, x.sort == actionSort)
	return s.itemwise(collection, []operand{x}, func(s *scope, _ *syntax.Expr, subject []operand) value {
		parts := make([]*Formula, len(members))
		for i, member := range members {
			parts[i] = s.relate(subject[0], syntax.Operator{Text: "==", At: member.expr.At}, member)
		}
		return conditionValue(anyOf(parts...)).from(members...)
	})
}

// members returns those of a set, which is written out or named.
func (s *scope) members(set *syntax.Expr, actions bool) (members []operand) {
	if set.Kind != syntax.Set {
		named := s.operand(set)
		if named.sort != setSort {
			set.At.Failf("%s is %s, and in takes an interval such as [0, 1] or a set such as {0, 1}", syntax.Quote(set.String()), named.sort)
		}
		for _, item := range named.items {
			members = append(members, operand{item, set})
		}
		s.spend(len(members), set.At)
		return members
	}
	for _, e := range set.Args {
		if x := s.operandBeside(actions, e); e.Kind == syntax.Each {
			members = s.flatten(members, x)
		} else {
			members = append(members, x)
		}
	}
	return members
}

// between takes a subject and the two ends of an interval, which have no expression if infinite.
func (s *scope) between(interval *syntax.Expr, args []operand) value {
	var parts []*Formula
	var constant [2]end
	for i, limit := range args[1:] {
		if limit.expr == nil {
			continue
		}
		operator := syntax.Operator{Text: "><"[i : i+1], At: limit.expr.At}
		if !isOpen(interval, i) {
			operator.Text += "="
		}
		if parts = append(parts, s.relate(args[0], operator, limit)); limit.isConstant() {
			constant[i] = end{limit.term.Constant, isOpen(interval, i)}
		}
	}
	span{low: constant[0], high: constant[1]}.requireInhabited(interval.At)
	return conditionValue(all(parts...))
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
