// Package gates restates a spec's assumptions as a circuit of threshold gates
// over the inputs and raw outputs alone, so that a picture, a web page or
// generated code can tell what is inside without a solver.
package gates

import "eqtree/invariants"

// A Literal is twice the index of a node, plus one if it is negated.
type Literal int

// Node returns the index of the node.
func (l Literal) Node() int { return int(l >> 1) }

// Negated reports whether l holds where its node does not.
func (l Literal) Negated() bool { return l&1 != 0 }

func (l Literal) not() Literal { return l ^ 1 }

// A Gate holds when at least Need of its arguments do.
type Gate struct {
	Need int       `json:"need"`
	Args []Literal `json:"args"`
}

// A Circuit is a condition on a point. Its nodes are the planes, each of which
// holds where its term is positive, and then the gates, each after its
// arguments.
type Circuit struct {
	// Maxima lists, in ascending order, the auxiliary variables that the planes
	// may mention. Each is a function of the point.
	Maxima []int
	Planes []invariants.Term
	Gates  []Gate
	Root   Literal
	// Partial says that assumptions were left out because they need a solver. A
	// point that the circuit rejects is outside all the same.
	Partial bool
}

// A Truth is True, False, or the index of a plane that has yet to be decided.
type Truth int

// The two truths that are not a plane.
const (
	True  Truth = -1
	False Truth = -2
)

// Decide evaluates the circuit. Side gives each plane's truth, or its own index
// where that is open; an open result names a plane that matters.
func (c *Circuit) Decide(side func(plane int) Truth) Truth {
	truths := make([]Truth, 0, len(c.Planes)+len(c.Gates))
	of := func(l Literal) Truth {
		t := truths[l.Node()]
		if t < 0 && l.Negated() {
			return True + False - t
		}
		return t
	}
	for plane := range c.Planes {
		truths = append(truths, side(plane))
	}
	for _, gate := range c.Gates {
		held, possible, truth := 0, len(gate.Args), False
		for _, arg := range gate.Args {
			switch t := of(arg); {
			case t == True:
				held++
			case t == False:
				possible--
			case truth == False:
				truth = t
			}
		}
		if held >= gate.Need {
			truth = True
		} else if possible < gate.Need {
			truth = False
		}
		truths = append(truths, truth)
	}
	return of(c.Root)
}

// Conjuncts returns literals whose conjunction is the root.
func (c *Circuit) Conjuncts() []Literal {
	if i := c.Root.Node() - len(c.Planes); i >= 0 && !c.Root.Negated() && c.Gates[i].Need == len(c.Gates[i].Args) {
		return c.Gates[i].Args
	}
	return []Literal{c.Root}
}
