// Package domain restates a spec's assumptions as a circuit over the inputs and
// raw outputs alone, so that a picture or a web page can tell what is inside
// without a solver.
package domain

import (
	"math/big"
	"slices"

	"eqtree/invariants"
)

// A Literal is twice the index of a node, plus one if it is negated.
type Literal int

func (l Literal) node() int     { return int(l >> 1) }
func (l Literal) negated() bool { return l&1 != 0 }
func (l Literal) not() Literal  { return l ^ 1 }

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
		t := truths[l.node()]
		if t < 0 && l.negated() {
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

// Stops returns the values that an input can take, in ascending order, if its
// own conditions leave it only single points.
func (c *Circuit) Stops(input int) (stops []*big.Rat) {
	own := func(t invariants.Term) bool { return len(t.Summands) == 1 && t.Summands[0].Variable == input }
	values := make([]*big.Rat, input+1)
	possible := func(value *big.Rat) bool {
		values[input] = value
		return False != c.Decide(func(plane int) Truth {
			if !own(c.Planes[plane]) {
				return Truth(plane)
			} else if c.Planes[plane].Eval(values).Sign() > 0 {
				return True
			}
			return False
		})
	}
	for _, t := range c.Planes {
		if own(t) {
			root := new(big.Rat).Quo(t.Constant, t.Summands[0].Coefficient)
			stops = append(stops, root.Neg(root))
		}
	}
	slices.SortFunc(stops, (*big.Rat).Cmp)
	stops = slices.CompactFunc(stops, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
	if len(stops) == 0 || possible(new(big.Rat).Sub(stops[0], big.NewRat(1, 1))) {
		return nil
	}
	for i, stop := range stops {
		between := new(big.Rat).Add(stop, big.NewRat(1, 1))
		if i+1 < len(stops) {
			between.Add(stop, stops[i+1]).Quo(between, big.NewRat(2, 1))
		}
		if possible(between) {
			return nil
		}
	}
	return slices.DeleteFunc(stops, func(stop *big.Rat) bool { return !possible(stop) })
}
