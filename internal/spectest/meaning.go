package spectest

import (
	"maps"
	"slices"
	"strconv"
)

// An algebra computes with numbers and truths, which are both of type T.
type algebra[T any] interface {
	apply(op string, args ...T) T
	number(value float64) T
	outputs(other bool, a, b T) []T
	// choose returns a value that a var or the bool may have at a moved point.
	choose(name string, present T) T
}

// A place is a point, and one of the two networks.
type place[T any] struct {
	algebra[T]
	domain *Domain
	values map[string]T
	moved  []string
	other  bool
}

// term returns the value of e, and whether all its moved points are in the domain.
func (p place[T]) term(e *Expr) (value, inside T) {
	inside = p.apply("true")
	if given, ok := p.values[e.Op]; ok {
		return given, inside
	} else if number, err := strconv.ParseFloat(e.Op, 64); err == nil {
		return p.number(number), inside
	}
	switch e.Op {
	case "y0", "y1":
		return p.outputs(p.other, p.values["a"], p.values["b"])[e.Op[1]-'0'], inside
	case "action":
		return p.term(New("if", New(">", "y1", "y0"), 1, 0))
	case "at", "other":
		q, outer := p.shifted(e)
		value, inside = q.term(e.Args[0])
		return value, p.apply("and", outer, inside)
	}
	args := make([]T, len(e.Args))
	for i, arg := range e.Args {
		var own T
		if args[i], own = p.term(arg); e.Op == "if" && i > 0 { // only the arm that is taken counts
			own = p.apply("or", own, [2]T{p.apply("not", args[0]), args[0]}[i-1])
		}
		inside = p.apply("and", inside, own)
	}
	return p.apply(e.Op, args...), inside
}

// shifted returns the place that an at or an other speaks of, and whether it is in the domain.
func (p place[T]) shifted(e *Expr) (q place[T], inside T) {
	if q = p; e.Op == "other" {
		q.other = true
		return q, p.apply("true")
	}
	name := e.Args[1].Op
	q.values, q.moved = maps.Clone(p.values), append(slices.Clip(p.moved), name)
	q.values[name], inside = p.term(e.Args[2])
	if b := p.domain.Numbers[1].Term; b != nil && name != "b" && b.mentions(name) {
		q.values["b"], _ = q.term(b)
	}
	there := q
	there.values, there.other = maps.Clone(q.values), false
	for _, free := range []string{"d", "v", "p"} {
		if !slices.Contains(q.moved, free) {
			there.values[free] = p.choose(free, q.values[free])
		}
	}
	return q, p.apply("and", inside, there.inDomain())
}

func (e *Expr) mentions(name string) bool {
	return e.Op == name || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.mentions(name) })
}

func (p place[T]) inDomain() T {
	conditions, all := slices.Clone(p.domain.Assumptions), p.apply("true")
	for _, n := range p.domain.Numbers {
		if n.Term != nil {
			conditions = append(conditions, New("==", n.Name, n.Term))
			continue
		}
		if conditions = append(conditions, New(">=", n.Name, n.Lower), New("<=", n.Name, n.Upper)); n.Integer {
			all = p.apply("and", all, p.apply("whole", p.values[n.Name]))
		}
	}
	for _, c := range conditions {
		isTrue, _ := p.condition(c)
		all = p.apply("and", all, isTrue)
	}
	return all
}

var opposites = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}

// condition follows Kleene: a comparison at a point outside the domain is neither true nor false.
func (p place[T]) condition(e *Expr) (isTrue, isFalse T) {
	switch x := e.Args; e.Op {
	case "p":
		return p.values["p"], p.apply("not", p.values["p"])
	case "not":
		isFalse, isTrue = p.condition(x[0])
		return isTrue, isFalse
	case "or":
		return p.condition(New("not", New("and", New("not", x[0]), New("not", x[1]))))
	case "->":
		return p.condition(New("or", New("not", x[0]), x[1]))
	case "<->":
		return p.condition(New("and", New("->", x[0], x[1]), New("->", x[1], x[0])))
	case "atmost": // one of three
		return p.condition(New("not", New("or", New("and", x[1], x[2]), New("and", x[3], New("or", x[1], x[2])))))
	case "and":
		firstTrue, firstFalse := p.condition(x[0])
		isTrue, isFalse = p.condition(x[1])
		return p.apply("and", firstTrue, isTrue), p.apply("or", firstFalse, isFalse)
	case "at":
		q, inside := p.shifted(e)
		isTrue, isFalse = q.condition(x[0])
		return p.apply("and", inside, isTrue), p.apply("and", inside, isFalse)
	}
	a, first := p.term(e.Args[0])
	b, second := p.term(e.Args[1])
	inside := p.apply("and", first, second)
	return p.apply("and", inside, p.apply("clearly"+e.Op, a, b)), p.apply("and", inside, p.apply("clearly"+opposites[e.Op], a, b))
}
