package circuit

import (
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A Truth is a value of three-valued logic.
type Truth uint8

// The truths. The zero Truth is none of them.
const (
	No Truth = iota + 1
	Yes
	Open
)

// TruthOf returns Yes or No.
func TruthOf(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

// An Evaluator works out truths from those of the leaves. It asks for a leaf only
// if that can still matter, and at most once until the next Reset.
type Evaluator struct {
	// Truths holds the truth of each node, or zero where nothing has needed it.
	Truths []Truth

	nodes []Node
	leaf  func(node int) Truth
}

// NewEvaluator returns an evaluator for the circuit as it is now.
func (c *Circuit) NewEvaluator(leaf func(node int) Truth) *Evaluator {
	e := &Evaluator{Truths: make([]Truth, len(c.Nodes)), nodes: c.Nodes, leaf: leaf}
	e.Reset()
	return e
}

// Reset forgets all truths, for when those of the leaves have changed.
func (e *Evaluator) Reset() {
	clear(e.Truths)
	e.Truths[True.Node()] = Yes
}

// Truth returns the truth of l.
func (e *Evaluator) Truth(l Literal) Truth {
	truth := e.Truths[l.Node()]
	if truth == 0 {
		truth = e.evaluate(l.Node())
		e.Truths[l.Node()] = truth
	}
	if l.Negated() && truth != Open {
		return No + Yes - truth
	}
	return truth
}

// Holds reports whether l is surely true.
func (e *Evaluator) Holds(l Literal) bool { return e.Truth(l) == Yes }

func (e *Evaluator) evaluate(node int) Truth {
	n := &e.nodes[node]
	if n.Args == nil {
		return e.leaf(node)
	}
	held, possible := 0, len(n.Args)
	for _, arg := range n.Args {
		switch e.Truth(arg) {
		case Yes:
			if held++; held == n.Need {
				return Yes
			}
		case No:
			if possible--; possible < n.Need {
				return No
			}
		}
	}
	return Open
}

// OpenLeaf returns an open leaf that matters to l, which must be open.
func (e *Evaluator) OpenLeaf(l Literal) (node int) {
	for _, arg := range e.nodes[l.Node()].Args {
		if e.Truth(arg) == Open {
			return e.OpenLeaf(arg)
		}
	}
	return l.Node()
}

// Rest returns what is left of l once all that is decided is put in. leaf gives the
// meaning of each open leaf.
func (e *Evaluator) Rest(l Literal, leaf func(node int) *invariants.Formula) *invariants.Formula {
	done := map[int]*invariants.Formula{}
	var rest func(Literal) *invariants.Formula
	rest = func(l Literal) *invariants.Formula {
		switch n := &e.nodes[l.Node()]; {
		case e.Truth(l) != Open:
			return formula.Truth(e.Holds(l))
		case done[l.Node()] != nil:
		case n.Args == nil:
			done[l.Node()] = leaf(l.Node())
		default:
			done[l.Node()] = n.formulaOf(rest)
		}
		return l.signed(done[l.Node()])
	}
	return rest(l)
}
