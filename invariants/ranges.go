package invariants

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/display"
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

// readable returns r with its ends as display.Bounds shows them.
func (r span) readable() span {
	ends, floats := [2]*end{&r.low, &r.high}, [2]float64{math.Inf(-1), math.Inf(1)}
	for i, e := range ends {
		if e.value != nil {
			floats[i] = exact.Finite(e.value)
		}
	}
	lower, upper := display.Bounds(floats[0], floats[1])
	for i, shown := range [2]float64{lower, upper} {
		if shown != floats[i] && ends[i].value.Cmp(exact.Shortest(floats[i])) == 0 {
			ends[i].value = exact.Shortest(shown)
		}
	}
	return r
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

// A declaredRange is the interval or set that a declaration or a flag gives a variable.
// For element k of a vector of so many, a list in it stands for its item k.
type declaredRange struct {
	expr  *syntax.Expr
	k, of int

	few     []*big.Rat // see fewValues
	counted bool
}

// constantSpan evaluates a range. It reports false if that has an irrational end.
func (s *scope) constantSpan(d declaredRange) (r span, rational bool) {
	rational = true
	constant := func(x operand) *big.Rat {
		if x.sort == listSort && d.of > 0 {
			if len(x.items) != d.of {
				x.expr.At.Failf("%s has %s, for a vector of %d", syntax.Quote(x.expr.String()), display.Size(len(x.items), "item"), d.of)
			}
			x.value = x.items[d.k]
		}
		t := x.number()
		if len(t.Summands) > 0 || x.trail != nil {
			if found := s.termSupport(t, x.expr.At); len(found.declared)+len(found.bools) > 0 || found.runs != nil {
				x.expr.At.Failf("a declared bound must be a constant; relate variables with assume")
			}
			rational = false
		} else if _, ok := syntax.Numeral(t.Constant); !ok {
			x.expr.At.Failf("a bound may have at most %d digits, and an exponent within ±%d", exact.MaxDigits, exact.MaxExponent)
		}
		return t.Constant
	}
	e := d.expr
	if e.Kind != syntax.Interval {
		var members []*big.Rat
		for _, member := range s.rangeParts(e) {
			members = append(members, constant(member))
		}
		if members == nil {
			e.At.Failf("this set is empty")
		}
		slices.SortFunc(members, (*big.Rat).Cmp)
		return setSpan(slices.CompactFunc(members, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })), rational
	}
	var ends [2]end
	for i, limit := range s.rangeParts(e) {
		if limit.expr != nil {
			ends[i] = end{constant(limit), isOpen(e, i)}
		}
	}
	if r = (span{low: ends[0], high: ends[1]}); rational {
		r.requireInhabited(e.At)
	}
	return r, rational
}

// rangeParts lowers the members of a declared set, or the finite ends of an interval, once
// for all the elements of a vector.
func (s *scope) rangeParts(e *syntax.Expr) []operand {
	parts, known := s.ranges[e]
	if known {
		s.spend(len(parts), e.At)
		return parts
	}
	indices, taken := s.indices, s.taken // a product may be the first to ask
	if s.indices, s.taken = nil, nil; e.Kind != syntax.Interval {
		parts = s.members(e, false)
	} else {
		parts = make([]operand, 2)
		for i, arg := range e.Args {
			if !isInfinite(e, i) {
				parts[i] = s.operand(arg)
			}
		}
	}
	s.ranges[e], s.indices, s.taken = parts, indices, taken
	return parts
}

// restrictTo assumes that a variable lies in a declared range. One such as [-pi, pi]
// is a condition like any other.
func (s *scope) restrictTo(sym *symbol, d declaredRange, at syntax.Place, origin Origin) {
	if r, rational := s.constantSpan(d); rational {
		s.restrict(sym.index, r, at, origin)
		return
	}
	own := *d.expr
	own.Args = slices.Clone(own.Args)
	for i, e := range own.Args {
		if d.of > 0 && (own.Kind != syntax.Interval || !isInfinite(d.expr, i)) && s.lower(e).sort == listSort {
			own.Args[i] = &syntax.Expr{Kind: syntax.Index, At: e.At, Args: []*syntax.Expr{e, {Kind: syntax.Number, At: e.At, Text: strconv.Itoa(d.k)}}}
		}
	}
	name := &syntax.Expr{Kind: syntax.Name, At: at, Text: sym.name}
	s.assumeCondition(&syntax.Expr{Kind: syntax.In, At: at, Args: []*syntax.Expr{name, &own}}, d.expr, at, origin)
}

// fewValues returns in ascending order the values that a declaration leaves variable v,
// or nil if they are many.
func (s *scope) fewValues(v int) []*big.Rat {
	const most = 8
	if v >= len(s.numbers) || s.numbers[v].declared == nil || s.numbers[v].drifts {
		return nil
	}
	d := s.numbers[v].declared
	if d.counted {
		return d.few
	}
	d.counted = true
	r, rational := s.constantSpan(*d)
	values := r.members
	if values == nil && s.spec.Variables[v].Integer && r.low.value != nil && r.high.value != nil {
		for x := new(big.Rat).SetInt(exact.Floor(r.low.value)); x.Cmp(r.high.value) <= 0 && len(values) <= most; x = plus(x, one) {
			values = append(values, x)
		}
	}
	if rational && len(values) <= most {
		d.few = values
	}
	return d.few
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
		Position: position(at), Text: s.spec.Variables[v].Name + " in " + r.readable().String(),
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

// assumeOrRestrict adds an assumption, as a range if it is a bound on one input or var.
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
	if isBound && v < len(s.numbers) && !s.isOutput(v) {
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
