package flow

import (
	"eqtree/internal/plant"
	"eqtree/internal/zonotope"
)

// A series holds the Taylor coefficients in time of the nodes that move, by the usual
// recurrences. Those of order 0 are the evaluator's values.
type series struct {
	*evaluator
	terms [][]zonotope.Form // from order 1 on
	begun []int             // the instant of each list
	// rough tells that a kink or a jump may lie in the set, so no later coefficient means anything.
	rough     bool
	zero, one zonotope.Form
}

const mostOrder = 16

func newSeries(p *plant.Plant, space *zonotope.Space) *series {
	n := len(p.Nodes)
	return &series{evaluator: newEvaluator(p, space), terms: make([][]zonotope.Form, n), begun: make([]int, n), one: zonotope.Form{Centre: 1}}
}

func (s *series) coefficient(id, order int) *zonotope.Form {
	n := &s.Nodes[id]
	switch {
	case order == 0:
		return &s.value(id).Form
	case id == s.Clock && order == 1:
		return &s.one
	case !n.Moving || id == s.Clock:
		return &s.zero
	case s.terms[id] == nil:
		s.terms[id] = make([]zonotope.Form, 0, mostOrder+1) // so that pointers into it stay valid
	case s.begun[id] != s.now:
		s.terms[id] = s.terms[id][:0]
	}
	for s.begun[id] = s.now; len(s.terms[id]) < order; {
		next := s.recur(id, n, len(s.terms[id])+1)
		s.terms[id] = append(s.terms[id], next)
	}
	return &s.terms[id][order-1]
}

func (s *series) recur(id int, n *plant.Node, k int) zonotope.Form {
	sum := s.space.Sum(0)
	switch n.Op {
	case plant.Given:
		sum.Add(1/float64(k), s.coefficient(s.States[id].Motion, k-1))
	case plant.Sum:
		for i, arg := range n.Args {
			if s.Nodes[arg].Moving {
				sum.Add(n.Weights[i].Float, s.coefficient(arg, k))
			}
		}
	case plant.Product:
		for j := 0; j <= k; j++ {
			if x, y := s.coefficient(n.Args[0], j), s.coefficient(n.Args[1], k-j); x != &s.zero && y != &s.zero {
				sum.AddProduct(1, x, y)
			}
		}
	case plant.Apply: // y' = slope·z'
		for j := 1; j <= k; j++ {
			sum.AddProduct(float64(j)/float64(k), s.coefficient(n.Args[0], j), s.coefficient(n.Slope, k-j))
		}
	default:
		if s.value(id); s.taken[id] >= 0 {
			return *s.coefficient(s.taken[id], k)
		}
		s.rough = true
	}
	return sum.Form()
}
