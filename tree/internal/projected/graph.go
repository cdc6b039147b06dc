package projected

import (
	"math/big"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A graph is a canonical circuit that knows what its nodes mention, and what they
// have cost. Booleans count as variables, numbered after the spec's numbers.
type graph struct {
	*circuit.Circuit
	spec *invariants.Spec
	last []int // the last variable below each node, or -1; filled in when asked for
	work int   // arguments and summands written so far
}

func newGraph(spec *invariants.Spec) *graph {
	return &graph{Circuit: circuit.NewCanonical(), spec: spec}
}

// lastVariable returns the last variable that l mentions, or -1.
func (g *graph) lastVariable(l circuit.Literal) int {
	for len(g.last) <= l.Node() {
		n, last := &g.Nodes[len(g.last)], -1
		if n.IsAtom() {
			last = n.Formula.Term.Summands[len(n.Formula.Term.Summands)-1].Variable
		} else if n.IsBoolean() {
			last = len(g.spec.Variables) + n.Formula.N
		}
		for _, arg := range n.Args {
			last = max(last, g.last[arg.Node()])
		}
		g.last = append(g.last, last)
	}
	return g.last[l.Node()]
}

// positive returns t > 0.
func (g *graph) positive(t invariants.Term) circuit.Literal {
	if g.work += 1 + len(t.Summands); len(t.Summands) > 0 {
		scale := new(big.Rat).Abs(t.Summands[0].Coefficient)
		t = t.Times(scale.Inv(scale))
	}
	return g.Atom(&invariants.Formula{Op: invariants.OpPositive, Term: t})
}

// nonNegative returns t ≥ 0.
func (g *graph) nonNegative(t invariants.Term) circuit.Literal {
	return g.positive(formula.Comparison{Term: t}.Slack()).Not()
}

func (g *graph) charged(l circuit.Literal) circuit.Literal {
	g.work += len(g.Nodes[l.Node()].Args)
	return l
}

func (g *graph) and(args ...circuit.Literal) circuit.Literal { return g.charged(g.And(args...)) }

func (g *graph) or(args ...circuit.Literal) circuit.Literal { return g.charged(g.Or(args...)) }

// add copies a formula into the graph, taking the given parts of it to be true.
func (g *graph) add(f *invariants.Formula, given ...*invariants.Formula) circuit.Literal {
	return g.Add(f, func(atom *invariants.Formula) circuit.Literal { return g.positive(atom.Term) }, given...)
}

func (g *graph) size(root circuit.Literal) (size int) {
	g.Walk(root, func(circuit.Literal) bool { return true }, func(circuit.Literal) { size++ })
	return size
}

// domain returns the part of the graph below root.
func (g *graph) domain(root circuit.Literal) *Domain {
	d := &Domain{Planes: []invariants.Term{invariants.Constant(big.NewRat(1, 1))}}
	d.Circuit, d.Root = g.Extract(root)
	for _, n := range d.Nodes {
		if n.IsAtom() {
			d.Planes = append(d.Planes, n.Formula.Term)
		} else if n.IsBoolean() {
			d.Planes = append(d.Planes, invariants.Var(len(g.spec.Variables)+n.Formula.N))
		}
	}
	return d
}
