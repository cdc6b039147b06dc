// Package circuit holds the Boolean structure of formulas as threshold gates over
// comparisons and free Booleans. It never expands a formula.
//
// Everything that reasons about that structure works on a Circuit: a Solver hands
// it to gini, a Propagator follows it through a search, an Evaluator gives its truth
// at a point, and an Explainer tells which comparisons that truth rests on.
package circuit

import (
	"encoding/binary"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A Literal is twice the index of a node, plus one if it is negated.
type Literal int32

// Node 0 of each circuit is a constant.
const (
	True  Literal = 0
	False Literal = 1
)

// LiteralOf returns the literal which says that a node has the given truth.
func LiteralOf(node int, holds bool) Literal {
	if holds {
		return Literal(2 * node)
	}
	return Literal(2*node + 1)
}

// Constant returns True or False.
func Constant(holds bool) Literal { return LiteralOf(0, holds) }

// Node returns the index of the literal's node.
func (l Literal) Node() int { return int(l >> 1) }

// Not returns the opposite literal.
func (l Literal) Not() Literal { return l ^ 1 }

// Negated reports whether l holds where its node does not.
func (l Literal) Negated() bool { return l&1 != 0 }

// Under returns what an argument of outer's node means for outer: l itself, or
// its negation if outer is negated.
func (l Literal) Under(outer Literal) Literal { return l ^ outer&1 }

// Negations returns the opposite of each literal.
func Negations(literals []Literal) []Literal {
	negated := make([]Literal, len(literals))
	for i, l := range literals {
		negated[i] = l.Not()
	}
	return negated
}

// A Gate holds when at least Need of its arguments do. A disjunction is stored as a
// negated conjunction.
type Gate struct {
	Need int       `json:"need"`
	Args []Literal `json:"args"`
}

// quorum returns how many arguments, each taken Under l, make l true.
func (g *Gate) quorum(l Literal) int {
	if l.Negated() {
		return len(g.Args) - g.Need + 1
	}
	return g.Need
}

// A Node is a gate if it has arguments. Otherwise it is a leaf: an atom, which is a
// comparison, or a free Boolean, or the constant.
type Node struct {
	Gate
	Formula *invariants.Formula // what it means, if it was made from a formula
}

// IsAtom reports whether the node stands for Formula.Term > 0.
func (n *Node) IsAtom() bool { return n.Formula != nil && n.Formula.Op == invariants.OpPositive }

// IsBoolean reports whether the node stands for the free Boolean Formula.N.
func (n *Node) IsBoolean() bool { return n.Formula != nil && n.Formula.Op == invariants.OpBool }

// A Circuit is a list of nodes, each after its arguments. No gate has a constant
// argument, or just one.
type Circuit struct {
	Nodes []Node

	booleans map[int]Literal
	atoms    map[string]Literal
	gates    map[string]Literal // nil unless it is canonical
}

// New returns a circuit that keeps the shape of its formulas, and so their size.
func New() *Circuit {
	return &Circuit{Nodes: []Node{{Formula: formula.Truth(true)}}, booleans: map[int]Literal{}, atoms: map[string]Literal{}}
}

// NewCanonical returns a circuit that merges nested conjunctions, sorts arguments
// and shares equal gates. That suits rewriting, but can square a formula's size.
func NewCanonical() *Circuit {
	c := New()
	c.gates = map[string]Literal{}
	return c
}

func (c *Circuit) add(n Node) Literal {
	c.Nodes = append(c.Nodes, n)
	return LiteralOf(len(c.Nodes)-1, true)
}

// Leaf returns a new leaf. Without a formula, only the caller knows its meaning.
func (c *Circuit) Leaf(f *invariants.Formula) Literal { return c.add(Node{Formula: f}) }

// Atom returns the leaf for a comparison, which positive multiples of it share.
func (c *Circuit) Atom(f *invariants.Formula) Literal {
	if len(f.Term.Summands) == 0 {
		return Constant(f.Term.Constant.Sign() > 0)
	}
	key := formula.Key(f.Term)
	if _, known := c.atoms[key]; !known {
		c.atoms[key] = c.Leaf(f)
	}
	return c.atoms[key]
}

// Add translates f, taking the given parts of it to be true. atom translates each
// comparison: c.Leaf and c.Atom will do.
func (c *Circuit) Add(f *invariants.Formula, atom func(*invariants.Formula) Literal, given ...*invariants.Formula) Literal {
	t := translation{c, atom, map[*invariants.Formula]Literal{}}
	for _, g := range given {
		t.done[g] = True
	}
	return t.literal(f)
}

type translation struct {
	*Circuit
	atom func(*invariants.Formula) Literal
	done map[*invariants.Formula]Literal
}

func (t *translation) literal(f *invariants.Formula) Literal {
	if f.Op == invariants.OpNot {
		return t.literal(f.Args[0]).Not()
	}
	l, known := t.done[f]
	if !known {
		l = t.translate(f)
		t.done[f] = l
	}
	return l
}

func (t *translation) translate(f *invariants.Formula) (l Literal) {
	args := make([]Literal, len(f.Args))
	for i, arg := range f.Args {
		args[i] = t.literal(arg)
	}
	switch f.Op {
	case invariants.OpPositive:
		return t.atom(f)
	case invariants.OpBool:
		if _, known := t.booleans[f.N]; !known {
			t.booleans[f.N] = t.Leaf(f)
		}
		return t.booleans[f.N]
	case invariants.OpAnd:
		l = t.And(args...)
	case invariants.OpOr:
		l = t.Or(args...)
	case invariants.OpIff:
		l = t.Or(t.And(args...), t.And(Negations(args)...))
	case invariants.OpAtMost:
		l = t.AtLeast(min(f.N, len(args))+1, args).Not()
	}
	if n := &t.Nodes[l.Node()]; n.Args != nil && n.Formula == nil {
		if n.Formula = f; l.Negated() {
			n.Formula = invariants.Not(f)
		}
	}
	return l
}

// Formula returns the meaning of a literal.
func (c *Circuit) Formula(l Literal) *invariants.Formula {
	n := &c.Nodes[l.Node()]
	if n.Formula == nil {
		return l.signed(n.formulaOf(c.Formula))
	}
	return l.signed(n.Formula)
}

// signed returns the meaning of l, given that of its node.
func (l Literal) signed(f *invariants.Formula) *invariants.Formula {
	if l.Negated() {
		return invariants.Not(f)
	}
	return f
}

// formulaOf returns the meaning of a gate, given those of its arguments.
func (g *Gate) formulaOf(meaning func(Literal) *invariants.Formula) *invariants.Formula {
	args := make([]*invariants.Formula, len(g.Args))
	for i, arg := range g.Args {
		args[i] = meaning(arg)
	}
	if g.Need == len(args) {
		return &invariants.Formula{Op: invariants.OpAnd, Args: args}
	}
	return invariants.Not(&invariants.Formula{Op: invariants.OpAtMost, N: g.Need - 1, Args: args})
}

// Walk visits each literal at or below root once, after its arguments, and with
// the polarity that it has there. It skips those that enter rejects.
func (c *Circuit) Walk(root Literal, enter func(Literal) bool, visit func(Literal)) {
	seen := map[Literal]bool{}
	var walk func(Literal)
	walk = func(l Literal) {
		if seen[l] || !enter(l) {
			return
		}
		seen[l] = true
		for _, arg := range c.Nodes[l.Node()].Args {
			walk(arg.Under(l))
		}
		visit(l)
	}
	walk(root)
}

// Extract returns a circuit with only what root depends on, the leaves before the
// gates, and root's literal there. Nothing may be added to it.
func (c *Circuit) Extract(root Literal) (*Circuit, Literal) {
	part, renamed := &Circuit{Nodes: []Node{c.Nodes[0]}}, map[int]Literal{0: True}
	var gates []int
	c.Walk(root, func(l Literal) bool { _, done := renamed[l.Node()]; return !done }, func(l Literal) {
		if n := c.Nodes[l.Node()]; n.Args == nil {
			renamed[l.Node()] = part.add(n)
		} else {
			renamed[l.Node()], gates = True, append(gates, l.Node())
		}
	})
	for _, gate := range gates {
		n := c.Nodes[gate]
		n.Args = slices.Clone(n.Args)
		for i, arg := range n.Args {
			n.Args[i] = renamed[arg.Node()].Under(arg)
		}
		renamed[gate] = part.add(n)
	}
	return part, renamed[root.Node()].Under(root)
}

// Conjuncts returns literals whose conjunction is l. They must not be changed.
func (c *Circuit) Conjuncts(l Literal) []Literal {
	if n := &c.Nodes[l.Node()]; l == True || !l.Negated() && n.Args != nil && n.Need == len(n.Args) {
		return n.Args
	}
	return []Literal{l}
}

// Or returns the disjunction of its arguments.
func (c *Circuit) Or(args ...Literal) Literal { return c.And(Negations(args)...).Not() }

// And returns the conjunction of its arguments.
func (c *Circuit) And(args ...Literal) Literal {
	open := make([]Literal, 0, len(args))
	for _, arg := range args {
		switch {
		case arg == False:
			return False
		case c.gates != nil:
			open = append(open, c.Conjuncts(arg)...)
		case arg != True:
			open = append(open, arg)
		}
	}
	if c.gates != nil {
		slices.Sort(open)
		open = slices.Compact(open)
		for i := 1; i < len(open); i++ {
			if open[i-1] == open[i].Not() {
				return False
			}
		}
	}
	switch len(open) {
	case 0:
		return True
	case 1:
		return open[0]
	}
	return c.gate(len(open), open)
}

// AtLeast returns the literal which says that at least need of the arguments hold.
func (c *Circuit) AtLeast(need int, args []Literal) Literal {
	var open []Literal
	for _, arg := range args {
		if arg == True {
			need--
		} else if arg != False {
			open = append(open, arg)
		}
	}
	switch {
	case need <= 0 || need > len(open):
		return Constant(need <= 0)
	case need == len(open):
		return c.And(open...)
	case need == 1:
		return c.Or(open...)
	case c.gates != nil:
		slices.Sort(open)
	}
	return c.gate(need, open)
}

func (c *Circuit) gate(need int, args []Literal) Literal {
	n := Node{Gate: Gate{need, args}}
	if c.gates == nil {
		return c.add(n)
	}
	key := binary.AppendUvarint(nil, uint64(need))
	for _, arg := range args {
		key = binary.AppendUvarint(key, uint64(arg))
	}
	if _, known := c.gates[string(key)]; !known {
		c.gates[string(key)] = c.add(n)
	}
	return c.gates[string(key)]
}
