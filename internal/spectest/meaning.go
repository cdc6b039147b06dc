package spectest

import (
	"maps"
	"slices"
	"strconv"
)

// An algebra computes with numbers and truths, which are both of type T.
type algebra[T any] interface {
	Apply(op string, args ...T) T
	Constant(value float64) T
	Outputs(other bool, a, b T) []T
	// Choose returns a value that a var or the bool may have at a moved point.
	Choose(name string, present T) T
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
	inside = p.Apply("true")
	if given, ok := p.values[e.Op]; ok {
		return given, inside
	} else if number, err := strconv.ParseFloat(e.Op, 64); err == nil {
		return p.Constant(number), inside
	}
	switch e.Op {
	case "y0", "y1":
		return p.Outputs(p.other, p.values["a"], p.values["b"])[e.Op[1]-'0'], inside
	case "action":
		return p.term(New("if", New(">", "y1", "y0"), 1, 0))
	case "at", "other":
		q, outer := p.shifted(e)
		value, inside = q.term(e.Args[0])
		return value, p.Apply("and", outer, inside)
	}
	args := make([]T, len(e.Args))
	for i, arg := range e.Args {
		var own T
		if args[i], own = p.term(arg); e.Op == "if" && i > 0 { // only the arm that is taken counts
			own = p.Apply("or", own, [2]T{p.Apply("not", args[0]), args[0]}[i-1])
		}
		inside = p.Apply("and", inside, own)
	}
	return p.Apply(e.Op, args...), inside
}

// shifted returns the place that an at or an other speaks of, and whether it is in the domain.
func (p place[T]) shifted(e *Expr) (q place[T], inside T) {
	if q = p; e.Op == "other" {
		q.other = true
		return q, p.Apply("true")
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
			there.values[free] = p.Choose(free, q.values[free])
		}
	}
	return q, p.Apply("and", inside, there.inDomain())
}

func (e *Expr) mentions(name string) bool {
	return e.Op == name || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.mentions(name) })
}

func (p place[T]) inDomain() T {
	conditions, all := slices.Clone(p.domain.Assumptions), p.Apply("true")
	for _, n := range p.domain.Numbers {
		if n.Term != nil {
			conditions = append(conditions, New("==", n.Name, n.Term))
			continue
		}
		if conditions = append(conditions, New(">=", n.Name, n.Lower), New("<=", n.Name, n.Upper)); n.Integer {
			all = p.Apply("and", all, p.Apply("whole", p.values[n.Name]))
		}
	}
	for _, c := range conditions {
		isTrue, _ := p.condition(c)
		all = p.Apply("and", all, isTrue)
	}
	return all
}

var opposites = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}

// condition follows Kleene: a comparison at a point outside the domain is neither true nor false.
func (p place[T]) condition(e *Expr) (isTrue, isFalse T) {
	switch x := e.Args; e.Op {
	case "p":
		return p.values["p"], p.Apply("not", p.values["p"])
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
		return p.Apply("and", firstTrue, isTrue), p.Apply("or", firstFalse, isFalse)
	case "at":
		q, inside := p.shifted(e)
		isTrue, isFalse = q.condition(x[0])
		return p.Apply("and", inside, isTrue), p.Apply("and", inside, isFalse)
	}
	a, first := p.term(e.Args[0])
	b, second := p.term(e.Args[1])
	inside := p.Apply("and", first, second)
	return p.Apply("and", inside, p.Apply("clearly"+e.Op, a, b)), p.Apply("and", inside, p.Apply("clearly"+opposites[e.Op], a, b))
}
