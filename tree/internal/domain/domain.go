// Package domain decides exactly whether a point lies in the domain of a spec.
//
// The point settles its inputs, the outputs, and any abs, min or max of those.
// The assumptions are evaluated in three-valued logic, where whatever mentions a
// free bool or var is open. That decides most points; the rest go to the solver.
package domain

import (
	"context"
	"math/big"

	"eqtree/invariants"
	"eqtree/tree/internal/point"
)

type truth uint8

const (
	unvisited truth = iota
	no
	yes
	open // it depends on the free bools and vars
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// A gate is one node of the domain's formula.
type gate struct {
	*invariants.Formula
	args []int
	// These describe a comparison.
	settled, free int       // how many of its variables are of each kind
	rounded       []float64 // its coefficients, then its constant
	threshold     *big.Rat  // where one of a single variable changes
}

// A Test decides membership for one Point as it moves. It is not safe for concurrent use.
type Test struct {
	spec    *invariants.Spec
	at      *point.Point
	gates   []gate // the root is last
	settled []bool // per variable: the point gives its value

	truths []truth    // per gate, at the point
	values []*big.Rat // of the auxiliary variables at the point, once asked for
	free   *search
}

// NewTest returns the test of whether at lies in the spec's domain.
func NewTest(spec *invariants.Spec, at *point.Point) *Test {
	t := &Test{spec: spec, at: at, settled: make([]bool, len(spec.Variables)), values: make([]*big.Rat, len(spec.Variables)-spec.Output(0))}
	for v, variable := range spec.Variables {
		t.settled[v] = v < spec.Output(0) || variable.Auxiliary
		for _, term := range variable.Maximum {
			for _, s := range term.Summands {
				t.settled[v] = t.settled[v] && t.settled[s.Variable]
			}
		}
	}
	places := map[*invariants.Formula]int{}
	spec.Domain().Walk(func(f *invariants.Formula) {
		g := gate{Formula: f}
		for _, arg := range f.Args {
			g.args = append(g.args, places[arg])
		}
		if f.Op == invariants.OpPositive {
			t.describe(&g)
		}
		places[f], t.gates = len(t.gates), append(t.gates, g)
	})
	t.truths = make([]truth, len(t.gates))
	return t
}

func (t *Test) describe(g *gate) {
	for _, s := range g.Term.Summands {
		c, _ := s.Coefficient.Float64()
		g.rounded = append(g.rounded, c)
		if t.settled[s.Variable] {
			g.settled++
		} else {
			g.free++
		}
	}
	c, _ := g.Term.Constant.Float64()
	g.rounded = append(g.rounded, c)
	if len(g.Term.Summands) == 1 {
		g.threshold = new(big.Rat).Quo(g.Term.Constant, g.Term.Summands[0].Coefficient)
		g.threshold.Neg(g.threshold)
	}
}

// Inside reports whether some values of the free bools and vars satisfy every
// assumption at the point.
func (t *Test) Inside(ctx context.Context) (bool, error) {
	for i, v := range t.spec.Variables[:t.spec.Inputs] {
		if v.Integer && !t.at.IsInteger(i) {
			return false, nil
		}
	}
	clear(t.truths)
	clear(t.values)
	if verdict := t.truth(len(t.gates) - 1); verdict != open {
		return verdict == yes, nil
	}
	if t.free == nil {
		t.free = newSearch(t)
	}
	return t.free.satisfiable(ctx)
}

func (t *Test) truth(place int) truth {
	if t.truths[place] == unvisited {
		t.truths[place] = t.evaluate(&t.gates[place])
	}
	return t.truths[place]
}

func (t *Test) evaluate(g *gate) truth {
	switch {
	case g.Op == invariants.OpBool || g.free > 0:
		return open
	case g.Op == invariants.OpPositive:
		return truthOf(t.positive(g))
	}
	return g.combine(t.truth)
}

// combine returns the truth of a connective, given those of its arguments.
func (g *gate) combine(truthAt func(place int) truth) truth {
	var count [open + 1]int
	for _, arg := range g.args {
		value := truthAt(arg)
		if g.Op == invariants.OpAnd && value == no || g.Op == invariants.OpOr && value == yes {
			return value
		}
		count[value]++
	}
	switch {
	case g.Op == invariants.OpAtMost && count[yes] > g.N:
		return no
	case g.Op == invariants.OpAtMost && count[yes]+count[open] <= g.N:
		return yes
	case count[open] > 0:
		return open
	case g.Op == invariants.OpNot:
		return truthOf(count[yes] == 0)
	case g.Op == invariants.OpIff:
		return truthOf(count[yes] != 1)
	}
	return truthOf(g.Op == invariants.OpAnd)
}

// positive decides a comparison of settled variables.
func (t *Test) positive(g *gate) bool {
	var sum point.Sum
	summands := g.Term.Summands
	for i, s := range summands {
		sum = sum.Add(g.rounded[i], t.nearest(s.Variable))
	}
	if positive, certain := sum.Add(g.rounded[len(summands)], 1).Positive(len(g.rounded)); certain {
		return positive
	}
	if g.threshold != nil {
		return t.exact(summands[0].Variable).Cmp(g.threshold) == summands[0].Coefficient.Sign()
	}
	return t.substitute(g.Term).Constant.Sign() > 0
}

// nearest returns the float64 nearest to a settled variable.
func (t *Test) nearest(v int) float64 {
	switch {
	case v < t.spec.Inputs:
		return t.at.Floats()[v]
	case v < t.spec.Output(0):
		return t.at.Raws().Nearest(v - t.spec.Inputs)
	}
	value, _ := t.exact(v).Float64()
	return value
}

// exact returns the value of a settled variable.
func (t *Test) exact(v int) *big.Rat {
	switch {
	case v < t.spec.Inputs:
		return t.at.Rat(v)
	case v < t.spec.Output(0):
		return t.at.ExactRaws()[v-t.spec.Inputs]
	}
	largest := &t.values[v-t.spec.Output(0)]
	if *largest == nil {
		for _, term := range t.spec.Variables[v].Maximum {
			if value := t.substitute(term).Constant; *largest == nil || value.Cmp(*largest) > 0 {
				*largest = value
			}
		}
	}
	return *largest
}

// substitute moves the settled variables of a term into its constant.
func (t *Test) substitute(term invariants.Term) invariants.Term {
	rest := invariants.Constant(new(big.Rat).Set(term.Constant))
	var product big.Rat
	for _, s := range term.Summands {
		if t.settled[s.Variable] {
			rest.Constant.Add(rest.Constant, product.Mul(s.Coefficient, t.exact(s.Variable)))
		} else {
			rest.Summands = append(rest.Summands, s)
		}
	}
	return rest
}
