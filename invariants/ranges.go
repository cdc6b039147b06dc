package invariants

import (
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/exact"
	"eqtree/invariants/internal/syntax"
)

// An end is one side of an interval. Its value is nil where it is infinite.
type end struct {
	value *big.Rat
	open  bool
}

// A span is the range of one variable: an interval, or a set and its hull.
type span struct {
	low, high end
	members   []*big.Rat // ascending; nil for an interval
}

func setSpan(members []*big.Rat) span {
	return span{end{value: members[0]}, end{value: members[len(members)-1]}, members}
}

func (r span) isEverything() bool { return r.low.value == nil && r.high.value == nil }

func (r span) isEmpty() bool {
	if r.low.value == nil || r.high.value == nil {
		return false
	}
	order := r.low.value.Cmp(r.high.value)
	return order > 0 || order == 0 && (r.low.open || r.high.open)
}

func (r span) requireInhabited(at syntax.Place) {
	if r.isEmpty() {
		at.Failf("the interval %s is empty; its lower end comes first, and round brackets leave an end out", r)
	}
}

func (r span) contains(x *big.Rat) bool {
	if r.members != nil {
		_, found := slices.BinarySearchFunc(r.members, x, (*big.Rat).Cmp)
		return found
	}
	return !span{low: r.low, high: end{value: x}}.isEmpty() && !span{low: end{value: x}, high: r.high}.isEmpty()
}

// intersect returns what r and q share, and whether that is anything.
func (r span) intersect(q span) (span, bool) {
	if r.members == nil {
		r, q = q, r
	}
	if r.members != nil {
		members := r.members
		if q.members != nil {
			members = slices.DeleteFunc(slices.Clone(members), func(x *big.Rat) bool { return !q.contains(x) })
		} else { // by bisection, as a large set may meet many bounds
			members = members[firstWhere(members, span{low: q.low}.contains):]
			members = members[:firstWhere(members, func(x *big.Rat) bool { return !q.contains(x) })]
		}
		if len(members) == 0 {
			return span{}, false
		}
		return setSpan(members), true
	}
	both := span{low: tighter(r.low, q.low, 1), high: tighter(r.high, q.high, -1)}
	return both, !both.isEmpty()
}

// firstWhere returns the first index from which a condition holds of all members.
func firstWhere(members []*big.Rat, holds func(*big.Rat) bool) int {
	i, _ := slices.BinarySearchFunc(members, true, func(x *big.Rat, _ bool) int {
		if holds(x) {
			return 1
		}
		return -1
	})
	return i
}

// tighter returns the end that lies further inward, which is up (1) or down (-1).
func tighter(a, b end, inward int) end {
	if a.value == nil || b.value != nil && (b.value.Cmp(a.value) == inward || b.value.Cmp(a.value) == 0 && b.open) {
		return b
	}
	return a
}

func numeral(r *big.Rat) string {
	text, _ := syntax.Numeral(r)
	return text
}

func (r span) String() string {
	if r.members != nil {
		members := make([]string, len(r.members))
		for i, x := range r.members {
			members[i] = numeral(x)
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	low, high := "(-inf", "inf)"
	if r.low.value != nil {
		low = map[bool]string{false: "[", true: "("}[r.low.open] + numeral(r.low.value)
	}
	if r.high.value != nil {
		high = numeral(r.high.value) + map[bool]string{false: "]", true: ")"}[r.high.open]
	}
	return low + ", " + high
}

func (r span) formula(x Term) *Formula {
	var parts []*Formula
	if r.members != nil {
		for _, member := range r.members {
			below, above := compactAtom(Constant(member).Minus(x)), compactAtom(x.Minus(Constant(member)))
			parts = append(parts, And(Not(below), Not(above)))
		}
		return anyOf(parts...)
	}
	above := func(a, b Term, strictly bool) {
		if strictly {
			parts = append(parts, Greater(a, b))
		} else {
			parts = append(parts, AtLeast(a, b))
		}
	}
	if r.low.value != nil {
		above(x, Constant(r.low.value), r.low.open)
	}
	if r.high.value != nil {
		above(Constant(r.high.value), x, r.high.open)
	}
	return all(parts...)
}

// constantSpan evaluates the interval or set of a declaration.
func (s *scope) constantSpan(e *syntax.Expr) span {
	if e.Kind == syntax.Set {
		members := make([]*big.Rat, len(e.Args))
		for i, arg := range e.Args {
			members[i] = s.constant(arg)
		}
		slices.SortFunc(members, (*big.Rat).Cmp)
		return setSpan(slices.CompactFunc(members, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }))
	}
	var ends [2]end
	for i, arg := range e.Args {
		if !isInfinite(e, i) {
			ends[i] = end{s.constant(arg), isOpen(e, i)}
		}
	}
	r := span{low: ends[0], high: ends[1]}
	r.requireInhabited(e.At)
	return r
}

func (s *scope) constant(e *syntax.Expr) *big.Rat {
	t := s.number(e).term
	if len(t.Summands) > 0 {
		e.At.Failf("a declared bound must be a constant; relate variables with assume")
	}
	if _, ok := syntax.Numeral(t.Constant); !ok {
		e.At.Failf("a bound may have at most %d digits, and an exponent within ±%d", exact.MaxDigits, exact.MaxExponent)
	}
	return t.Constant
}

// restrict assumes that variable v lies in r.
func (s *scope) restrict(v int, r span, at syntax.Place, origin Origin) {
	if r.isEverything() {
		return
	}
	r.requireInhabited(at)
	s.spend(len(s.numbers[v].span.members), at)
	f := r.formula(Var(v))
	s.narrow(v, r, Statement{
		Position: position(at), Text: s.spec.Variables[v].Name + " in " + r.String(),
		Formula: f, claim: f, Definitions: And(), Origin: origin,
	})
}

// narrow adds an assumption that says that v lies in r. One that contradicts the
// range so far stays a condition of its own, so a range is never empty.
func (s *scope) narrow(v int, r span, a Statement) {
	if own, inhabited := s.numbers[v].sourceSpan.intersect(r); inhabited && a.Origin != FromBase {
		s.numbers[v].sourceSpan = own
	}
	both, inhabited := s.numbers[v].span.intersect(r)
	if !inhabited {
		s.assume(a)
		return
	}
	s.numbers[v].span = both
	s.spec.Assumptions = append(s.spec.Assumptions, a)
}

// assumeOrRestrict adds an assumption, as a range if it is a bound on one input.
// VNN-LIB has no other way to declare ranges.
func (s *scope) assumeOrRestrict(a Statement) {
	v, r, isBound := asBound(a.Formula)
	if f := a.Formula; f.Op == OpAnd && len(f.Args) == 2 {
		w, q, second := asBound(f.Args[1])
		v, r, isBound = asBound(f.Args[0])
		var inhabited bool
		r, inhabited = r.intersect(q)
		isBound = isBound && second && v == w && inhabited
	}
	if isBound && v < s.spec.Inputs {
		s.narrow(v, r, a)
	} else {
		s.assume(a)
	}
}

// asBound reads f, if it is a comparison on one variable, as a half-line.
func asBound(f *Formula) (v int, r span, ok bool) {
	strict := f.Op != OpNot
	if !strict {
		f = f.Args[0]
	}
	if f.Op != OpPositive || len(f.Term.Summands) != 1 {
		return 0, span{}, false
	}
	m := f.Term.Summands[0]
	root := new(big.Rat).Quo(f.Term.Constant, m.Coefficient)
	if limit := (end{root.Neg(root), strict}); (m.Coefficient.Sign() > 0) == strict {
		r.low = limit
	} else {
		r.high = limit
	}
	_, ok = syntax.Numeral(root)
	return m.Variable, r, ok
}

// settleRanges summarises the ranges in Spec.Variables.
func (s *scope) settleRanges() {
	for v, n := range s.numbers {
		variable := &s.spec.Variables[v]
		variable.Lower, variable.Upper = n.span.low.value, n.span.high.value
		if variable.Integer && (variable.Lower == nil || variable.Upper == nil) {
			n.integerAt.Failf("an integer needs finite bounds, as in: %s %s int in [-9, 9]", n.symbol.word, variable.Name)
		}
	}
}
