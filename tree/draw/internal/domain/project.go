package domain

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/solver"
)

const (
	// maxWork bounds what eliminating one variable may write, and maxSize the
	// nodes that it may add to the circuit in all. Both can grow exponentially.
	maxWork = 200_000
	maxSize = 5_000
	// maxChoices bounds the values of a free integer, which are tried one by one.
	maxChoices = 256
	// maxStops bounds the values of an integer input that are drawn one by one.
	// More would look like an interval anyway.
	maxStops = 64
)

// Project eliminates the spec's free Booleans and numbers. The circuit asks for
// an integer input to be whole only where that has few values.
func Project(ctx context.Context, spec *invariants.Spec) (*Circuit, error) {
	return project(ctx, spec, nil)
}

// ProjectForPoints is Project, but keeps each abs, min and max that a point
// determines. At one point they are cheap to work out, however many there are.
func ProjectForPoints(ctx context.Context, spec *invariants.Spec) (*Circuit, error) {
	var maxima []int
	free := func(s invariants.Summand) bool {
		return s.Variable >= spec.Output(0) && !slices.Contains(maxima, s.Variable)
	}
	for variable, v := range spec.Variables {
		if v.Auxiliary && !slices.ContainsFunc(v.Maximum, func(t invariants.Term) bool { return slices.ContainsFunc(t.Summands, free) }) {
			maxima = append(maxima, variable)
		}
	}
	return project(ctx, spec, maxima)
}

func project(ctx context.Context, spec *invariants.Spec, kept []int) (*Circuit, error) {
	g := newGraph(spec)
	root := g.add(spec.Domain())
	for input, v := range spec.Variables[:spec.Inputs] {
		if v.Integer {
			root = g.and(root, g.whole(input, integers(v.Lower, v.Upper, maxStops)))
		}
	}
	limit, partial := g.size(root)+maxSize, false
	// Later variables are defined by earlier ones, and go first.
	for variable := len(spec.Variables) + len(spec.Bools) - 1; variable >= spec.Output(0); variable-- {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !g.mentions(root, variable) || slices.Contains(kept, variable) {
			continue
		}
		e := elimination{graph: g, variable: variable, done: map[Literal]Literal{}, deadline: g.work + maxWork}
		if e.integer = variable < len(spec.Variables) && spec.Variables[variable].Integer; e.integer {
			lower, upper, err := Range(ctx, spec, variable, spec.Domain())
			if err != nil {
				return nil, err
			}
			e.choices = integers(lower, upper, maxChoices)
		}
		if !e.integer || e.choices != nil {
			if result := e.exists(root); !e.exhausted() && g.size(result) <= limit {
				root = result
				continue
			}
		}
		_, others := e.partition(root)
		root, partial = g.and(others...), true
	}
	circuit := g.circuit(root)
	circuit.Maxima, circuit.Partial = kept, partial
	return circuit, nil
}

// Range returns a variable's infimum and supremum under the conditions, with nil
// where there is none.
func Range(ctx context.Context, spec *invariants.Spec, variable int, conditions ...*invariants.Formula) (lower, upper *big.Rat, err error) {
	var ends [2]*big.Rat
	for i, sign := range []*big.Rat{big.NewRat(-1, 1), big.NewRat(1, 1)} {
		optimum, err := solver.Maximize(ctx, spec, invariants.Var(variable).Times(sign), conditions...)
		if err != nil {
			return nil, nil, err
		}
		if optimum != nil && optimum.Value != nil {
			ends[i] = new(big.Rat).Mul(optimum.Value, sign)
		}
	}
	return ends[0], ends[1], nil
}

// integers lists the whole numbers of an interval, or none if there are more
// than most.
func integers(lower, upper *big.Rat, most int) (values []invariants.Term) {
	if lower == nil || upper == nil {
		return nil
	}
	for n := exact.Floor(upper); new(big.Rat).SetInt(n).Cmp(lower) >= 0; n.Sub(n, big.NewInt(1)) {
		if len(values) == most {
			return nil
		}
		values = append(values, invariants.Constant(new(big.Rat).SetInt(n)))
	}
	return values
}

// whole says that a variable has one of the values, if any are given.
func (g *graph) whole(variable int, values []invariants.Term) Literal {
	cases := []Literal{constant(values == nil)}
	for _, value := range values {
		cases = append(cases, g.add(invariants.Equal(invariants.Var(variable), value)))
	}
	return g.or(cases...)
}

func (g *graph) size(root Literal) (size int) {
	g.walk(root, func(Literal) bool { return true }, func(Literal) { size++ })
	return size
}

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
		result = never
		for _, value := range e.candidates(l) {
			result = e.or(result, e.substitute(l, value, map[int]Literal{}))
		}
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
	values = append(values, func(n node) Literal { return constant(e.coefficient(n).Sign() < 0) })
	e.walk(l, e.matters, func(atom Literal) {
		if n := e.nodes[atom.node()]; n.term != nil && (e.coefficient(n).Sign() < 0) == atom.negated() {
			root := invariants.Var(e.variable).Minus(n.term.Times(new(big.Rat).Inv(e.coefficient(n))))
			values = append(values, e.at(root, !atom.negated()))
		}
	})
	return values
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
	result, ok := done[l.node()]
	if !ok {
		if n := e.nodes[l.node()]; n.Args == nil {
			result = v(n)
		} else {
			args := make([]Literal, len(n.Args))
			for i, arg := range n.Args {
				args[i] = e.substitute(arg, v, done)
			}
			result = e.atLeast(n.Need, args)
		}
		done[l.node()] = result
	}
	return result ^ l&1
}
