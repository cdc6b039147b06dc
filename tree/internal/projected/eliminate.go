package projected

import (
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// An elimination removes one variable. Once it is exhausted, its results mean
// nothing.
type elimination struct {
	*graph
	variable   int
	integer    bool
	choices    []invariants.Term // of an integer
	done       map[circuit.Literal]circuit.Literal
	deadline   int
	mentioning map[int]bool // by gate
}

func (e *elimination) exhausted() bool { return e.work > e.deadline }

// matters reports whether l mentions the variable. Later ones go first, so that
// is mostly its last.
func (e *elimination) matters(l circuit.Literal) bool {
	n := &e.Nodes[l.Node()]
	switch last := e.lastVariable(l); {
	case last <= e.variable:
		return last == e.variable
	case n.Args == nil:
		return n.IsAtom() && e.coefficient(n).Sign() != 0
	}
	found, known := e.mentioning[l.Node()]
	if !known {
		found = slices.ContainsFunc(n.Args, e.matters)
		e.mentioning[l.Node()] = found
	}
	return found
}

// partition splits the conjuncts of l by whether they mention the variable.
func (e *elimination) partition(l circuit.Literal) (mentioning, others []circuit.Literal) {
	for _, c := range e.Conjuncts(l) {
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
func (e *elimination) exists(l circuit.Literal) circuit.Literal {
	if !e.matters(l) || e.exhausted() {
		return l
	}
	result, ok := e.done[l]
	if ok {
		return result
	}
	if mentioning, others := e.partition(l); len(others) > 0 {
		result = e.and(append(others, e.exists(e.and(mentioning...)))...)
	} else if cases := e.cases(l); len(cases) > 1 {
		for i := range cases {
			cases[i] = e.exists(cases[i])
		}
		result = e.or(cases...)
	} else {
		var tried []circuit.Literal
		for _, value := range e.candidates(l) {
			tried = append(tried, e.substitute(l, value, map[int]circuit.Literal{}))
		}
		result = e.or(tried...)
	}
	e.done[l] = result
	return result
}

// cases returns conditions whose disjunction is l. Comparisons beside a single
// disjunction go into each of its cases: the pieces of an enclosure, within the
// range of their variable, then cost their number and not its square.
func (e *elimination) cases(l circuit.Literal) []circuit.Literal {
	var comparisons, others []circuit.Literal
	for _, c := range e.Conjuncts(l) {
		if e.Nodes[c.Node()].IsAtom() && !e.integer {
			comparisons = append(comparisons, c)
		} else {
			others = append(others, c)
		}
	}
	if len(others) != 1 {
		return nil
	}
	cases := circuit.Negations(e.Conjuncts(others[0].Not()))
	for i := range cases {
		cases[i] = e.and(append(slices.Clip(comparisons), cases[i])...)
	}
	return cases
}

// A value says what becomes of a plane or Boolean that mentions the variable.
type value func(n *circuit.Node) circuit.Literal

// candidates returns values of which one satisfies l if any value does. For a
// real number these are the test points of Loos and Weispfenning: the solutions
// are a union of intervals, and each starts at minus infinity, at a weak lower
// bound, or just above a strict one.
func (e *elimination) candidates(l circuit.Literal) (values []value) {
	if e.variable >= len(e.spec.Variables) {
		return []value{func(*circuit.Node) circuit.Literal { return circuit.True }, func(*circuit.Node) circuit.Literal { return circuit.False }}
	}
	if e.integer {
		for _, choice := range e.choices {
			values = append(values, e.at(choice, false))
		}
		return values
	}
	e.Walk(l, e.matters, func(atom circuit.Literal) {
		if n := &e.Nodes[atom.Node()]; n.IsAtom() && (e.coefficient(n).Sign() < 0) == atom.Negated() {
			values = append(values, e.at(formula.Root(n.Formula.Term, e.variable), !atom.Negated()))
		}
	})
	return append(values, func(n *circuit.Node) circuit.Literal { return circuit.Constant(e.coefficient(n).Sign() < 0) })
}

func (e *elimination) coefficient(n *circuit.Node) *big.Rat {
	return formula.Coefficient(n.Formula.Term, e.variable)
}

// at returns the value t, or one infinitesimally above it.
func (e *elimination) at(t invariants.Term, above bool) value {
	shift := t.Minus(invariants.Var(e.variable))
	return func(n *circuit.Node) circuit.Literal {
		c := e.coefficient(n)
		term := n.Formula.Term.Plus(shift.Times(c))
		if above && c.Sign() > 0 {
			return e.nonNegative(term)
		}
		return e.positive(term)
	}
}

func (e *elimination) substitute(l circuit.Literal, v value, done map[int]circuit.Literal) circuit.Literal {
	if !e.matters(l) || e.exhausted() {
		return l
	}
	result, ok := done[l.Node()]
	if !ok {
		if n := e.Nodes[l.Node()]; n.Args == nil {
			result = v(&n)
		} else {
			args := make([]circuit.Literal, len(n.Args))
			for i, arg := range n.Args {
				args[i] = e.substitute(arg, v, done)
			}
			result = e.charged(e.AtLeast(n.Need, args))
		}
		done[l.Node()] = result
	}
	return result.Under(l)
}
