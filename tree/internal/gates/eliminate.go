package gates

import (
	"math/big"
	"slices"

	"eqtree/invariants"
)

// An elimination removes one variable. Once it is exhausted, its results mean
// nothing.
type elimination struct {
	*graph
	variable int
	integer  bool
	choices  []invariants.Term // of an integer
	done     map[Literal]Literal
	deadline int
}

func (e *elimination) exhausted() bool { return e.work > e.deadline }

func (e *elimination) matters(l Literal) bool { return e.mentions(l, e.variable) }

// partition splits the conjuncts of l by whether they mention the variable.
func (e *elimination) partition(l Literal) (mentioning, others []Literal) {
	for _, c := range e.conjuncts(l) {
		if e.matters(c) {
			mentioning = append(mentioning, c)
		} else {
			others = append(others, c)
		}
	}
	return mentioning, others
}

// exists returns the condition that some value of the variable satisfies l. It
// moves the quantifier as far inward as it goes before it tries values.
func (e *elimination) exists(l Literal) Literal {
	if !e.matters(l) || e.exhausted() {
		return l
	}
	result, ok := e.done[l]
	if ok {
		return result
	}
	if mentioning, others := e.partition(l); len(others) > 0 {
		result = e.and(append(others, e.exists(e.and(mentioning...)))...)
	} else if cases := negations(e.conjuncts(l.not())); len(cases) > 1 {
		for i := range cases {
			cases[i] = e.exists(cases[i])
		}
		result = e.or(cases...)
	} else {
		var tried []Literal
		for _, value := range e.candidates(l) {
			tried = append(tried, e.substitute(l, value, map[int]Literal{}))
		}
		result = e.or(tried...)
	}
	e.done[l] = result
	return result
}

// A value says what becomes of a plane or Boolean that mentions the variable.
type value func(n node) Literal

// candidates returns values of which one satisfies l if any value does. For a
// real number these are the test points of Loos and Weispfenning: the solutions
// are a union of intervals, and each starts at minus infinity, at a weak lower
// bound, or just above a strict one.
func (e *elimination) candidates(l Literal) (values []value) {
	if e.variable >= len(e.spec.Variables) {
		return []value{func(node) Literal { return always }, func(node) Literal { return never }}
	}
	if e.integer {
		for _, choice := range e.choices {
			values = append(values, e.at(choice, false))
		}
		return values
	}
	e.walk(l, e.matters, func(atom Literal) {
		if n := e.nodes[atom.Node()]; n.term != nil && (e.coefficient(n).Sign() < 0) == atom.Negated() {
			root := invariants.Var(e.variable).Minus(n.term.Times(new(big.Rat).Inv(e.coefficient(n))))
			values = append(values, e.at(root, !atom.Negated()))
		}
	})
	return append(values, func(n node) Literal { return constant(e.coefficient(n).Sign() < 0) })
}

func (e *elimination) coefficient(n node) *big.Rat {
	summands := n.term.Summands
	return summands[slices.IndexFunc(summands, func(s invariants.Summand) bool { return s.Variable == e.variable })].Coefficient
}

// at returns the value t, or one infinitesimally above it.
func (e *elimination) at(t invariants.Term, above bool) value {
	shift := t.Minus(invariants.Var(e.variable))
	return func(n node) Literal {
		c := e.coefficient(n)
		term := n.term.Plus(shift.Times(c))
		if above && c.Sign() > 0 {
			return e.nonNegative(term)
		}
		return e.positive(term)
	}
}

func (e *elimination) substitute(l Literal, v value, done map[int]Literal) Literal {
	if !e.matters(l) || e.exhausted() {
		return l
	}
	result, ok := done[l.Node()]
	if !ok {
		if n := e.nodes[l.Node()]; n.Args == nil {
			result = v(n)
		} else {
			args := make([]Literal, len(n.Args))
			for i, arg := range n.Args {
				args[i] = e.substitute(arg, v, done)
			}
			result = e.atLeast(n.Need, args)
		}
		done[l.Node()] = result
	}
	return result ^ l&1
}
