package circuit

import (
	"cmp"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// An Explainer finds few comparisons that, with the Booleans of a model, make
// literals true whatever the other comparisons do. The fewer they are, the larger
// the convex set that they describe. It is not safe for concurrent use.
type Explainer struct {
	nodes   []Node
	holds   func(Literal) bool
	counts  func(*Node) bool // the leaves that an explanation names
	reasons []reason         // per node
	chosen  []Literal
	round   uint32
}

// A reason is a quorum of true arguments, chosen[first:end].
type reason struct {
	first, end        int32
	cost              float32 // about how many comparisons it rests on
	weighed, reported uint32  // the last round in which it was
}

// NewExplainer returns an explainer for the circuit as it is now. holds reads the
// current model.
func (c *Circuit) NewExplainer(holds func(Literal) bool) *Explainer {
	return &Explainer{nodes: c.Nodes, holds: holds, counts: (*Node).IsAtom, reasons: make([]reason, len(c.Nodes))}
}

// Explain visits, once each, the true literals of atoms that the roots rest on. The
// roots must be true.
func (e *Explainer) Explain(roots []Literal, visit func(atom Literal)) {
	e.round++
	e.chosen = e.chosen[:0]
	for _, root := range roots {
		e.weigh(root)
		e.report(root, visit)
	}
}

// weigh chooses the cheapest quorum for a true literal.
func (e *Explainer) weigh(l Literal) {
	n, r := &e.nodes[l.Node()], &e.reasons[l.Node()]
	if r.weighed == e.round {
		return
	}
	r.weighed, r.cost = e.round, 0
	if n.Args == nil {
		if e.counts(n) {
			r.cost = 1
		}
		return
	}
	for _, arg := range n.Args {
		if e.holds(arg.Under(l)) {
			e.weigh(arg.Under(l))
		}
	}
	first := len(e.chosen)
	for _, arg := range n.Args {
		if e.holds(arg.Under(l)) {
			e.chosen = append(e.chosen, arg.Under(l))
		}
	}
	if end := first + n.quorum(l); end < len(e.chosen) {
		slices.SortStableFunc(e.chosen[first:], func(a, b Literal) int { return cmp.Compare(e.reasons[a.Node()].cost, e.reasons[b.Node()].cost) })
		e.chosen = e.chosen[:end]
	}
	r.first, r.end = int32(first), int32(len(e.chosen))
	for _, arg := range e.chosen[first:] {
		r.cost += e.reasons[arg.Node()].cost
	}
}

func (e *Explainer) report(l Literal, visit func(Literal)) {
	r := &e.reasons[l.Node()]
	if r.reported == e.round || r.cost == 0 {
		return
	}
	r.reported = e.round
	if e.nodes[l.Node()].Args == nil {
		visit(l)
	}
	for _, arg := range e.chosen[r.first:r.end] {
		e.report(arg, visit)
	}
}

// Implicant returns few comparisons that hold in a model of f, and that make f true
// together with the model's Booleans. It adds the literals that it needs of those
// Booleans for which named returns true. The given parts of f count as true.
func Implicant(f *invariants.Formula, values []*big.Rat, bools []bool, named func(boolean int) bool, given ...*invariants.Formula) (comparisons []formula.Comparison, literals []*invariants.Formula) {
	c := New()
	root := c.Add(f, c.Leaf, given...)
	model := c.NewEvaluator(func(node int) Truth {
		n := &c.Nodes[node]
		if n.IsBoolean() {
			return TruthOf(bools[n.Formula.N])
		}
		return TruthOf(n.Formula.Term.Eval(values).Sign() > 0)
	})
	e := c.NewExplainer(model.Holds)
	e.counts = func(n *Node) bool { return n.IsAtom() || n.IsBoolean() && named(n.Formula.N) }
	e.Explain([]Literal{root}, func(l Literal) {
		if n := &c.Nodes[l.Node()]; n.IsAtom() {
			comparisons = append(comparisons, formula.Comparison{Term: n.Formula.Term, Holds: !l.Negated()})
		} else {
			literals = append(literals, c.Formula(l))
		}
	})
	return comparisons, literals
}
