package gates

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"eqtree/invariants"
)

// A graph is a circuit under construction. Equal nodes are shared, and constants
// are folded away. A disjunction is stored as a negated conjunction.
type graph struct {
	spec  *invariants.Spec
	nodes []node
	known map[string]Literal
	work  int // arguments and summands written so far
}

// A node is a plane if it has a term, a gate if it has arguments, and otherwise
// a free Boolean or the constant true.
type node struct {
	term *invariants.Term
	Gate
	// mentions has a bit for each variable below the node. Booleans are numbered
	// after the spec's numbers.
	mentions *big.Int
}

func (n node) isBoolean() bool { return n.term == nil && n.Args == nil && n.mentions.Sign() != 0 }

const (
	always Literal = 0
	never  Literal = 1
)

func newGraph(spec *invariants.Spec) *graph {
	return &graph{spec: spec, nodes: []node{{mentions: new(big.Int)}}, known: map[string]Literal{}}
}

func constant(holds bool) Literal {
	if holds {
		return always
	}
	return never
}

func (g *graph) intern(key string, n node) Literal {
	l, ok := g.known[key]
	if !ok {
		l = Literal(2 * len(g.nodes))
		g.nodes = append(g.nodes, n)
		g.known[key] = l
	}
	return l
}

func (g *graph) mentions(l Literal, variable int) bool {
	return g.nodes[l.Node()].mentions.Bit(variable) != 0
}

func (g *graph) boolean(index int) Literal {
	return g.intern(fmt.Sprint("bool", index), node{mentions: new(big.Int).SetBit(new(big.Int), len(g.spec.Variables)+index, 1)})
}

// positive returns t > 0.
func (g *graph) positive(t invariants.Term) Literal {
	g.work += 1 + len(t.Summands)
	if len(t.Summands) == 0 {
		return constant(t.Constant.Sign() > 0)
	}
	scale := new(big.Rat).Abs(t.Summands[0].Coefficient)
	t = t.Times(scale.Inv(scale))
	var key strings.Builder
	mentions := new(big.Int)
	for _, s := range t.Summands {
		fmt.Fprintf(&key, "%v*%d ", s.Coefficient, s.Variable)
		mentions.SetBit(mentions, s.Variable, 1)
	}
	return g.intern(key.String()+t.Constant.String(), node{term: &t, mentions: mentions})
}

// nonNegative returns t ≥ 0.
func (g *graph) nonNegative(t invariants.Term) Literal {
	return g.positive(t.Times(big.NewRat(-1, 1))).not()
}

func negations(args []Literal) []Literal {
	negated := make([]Literal, len(args))
	for i, arg := range args {
		negated[i] = arg.not()
	}
	return negated
}

func (g *graph) or(args ...Literal) Literal { return g.and(negations(args)...).not() }

// conjuncts returns literals whose conjunction is l.
func (g *graph) conjuncts(l Literal) []Literal {
	if n := g.nodes[l.Node()]; !l.Negated() && (l == always || n.Need > 0 && n.Need == len(n.Args)) {
		return n.Args
	}
	return []Literal{l}
}

func (g *graph) and(args ...Literal) Literal {
	var flat []Literal
	for _, arg := range args {
		flat = append(flat, g.conjuncts(arg)...)
	}
	slices.Sort(flat)
	flat = slices.Compact(flat)
	for i, arg := range flat {
		if arg == never || i > 0 && flat[i-1] == arg.not() {
			return never
		}
	}
	switch len(flat) {
	case 0:
		return always
	case 1:
		return flat[0]
	}
	return g.gate(len(flat), flat)
}

func (g *graph) atLeast(need int, args []Literal) Literal {
	var open []Literal
	for _, arg := range args {
		if arg == always {
			need--
		} else if arg != never {
			open = append(open, arg)
		}
	}
	switch {
	case need <= 0 || need > len(open):
		return constant(need <= 0)
	case need == len(open):
		return g.and(open...)
	case need == 1:
		return g.or(open...)
	}
	slices.Sort(open)
	return g.gate(need, open)
}

func (g *graph) gate(need int, args []Literal) Literal {
	g.work += len(args)
	mentions := new(big.Int)
	for _, arg := range args {
		mentions.Or(mentions, g.nodes[arg.Node()].mentions)
	}
	return g.intern(fmt.Sprint("gate", need, args), node{Gate: Gate{need, args}, mentions: mentions})
}

// add copies a formula into the graph, taking the given parts of it to be true.
func (g *graph) add(formula *invariants.Formula, given ...*invariants.Formula) Literal {
	literals := map[*invariants.Formula]Literal{}
	for _, f := range given {
		literals[f] = always
	}
	formula.Walk(func(f *invariants.Formula) {
		if _, known := literals[f]; known {
			return
		}
		args := make([]Literal, len(f.Args))
		for i, arg := range f.Args {
			args[i] = literals[arg]
		}
		switch f.Op {
		case invariants.OpPositive:
			literals[f] = g.positive(f.Term)
		case invariants.OpBool:
			literals[f] = g.boolean(f.N)
		case invariants.OpNot:
			literals[f] = args[0].not()
		case invariants.OpAnd:
			literals[f] = g.and(args...)
		case invariants.OpOr:
			literals[f] = g.or(args...)
		case invariants.OpIff:
			literals[f] = g.or(g.and(args...), g.and(negations(args)...))
		case invariants.OpAtMost:
			literals[f] = g.atLeast(min(f.N, len(args))+1, args).not()
		}
	})
	return literals[formula]
}

// walk visits each literal at or below root once, after its arguments, and with
// the polarity that it has there. It skips those that enter rejects.
func (g *graph) walk(root Literal, enter func(Literal) bool, visit func(Literal)) {
	seen := map[Literal]bool{}
	var walk func(Literal)
	walk = func(l Literal) {
		if seen[l] || !enter(l) {
			return
		}
		seen[l] = true
		for _, arg := range g.nodes[l.Node()].Args {
			walk(arg ^ l&1)
		}
		visit(l)
	}
	walk(root)
}

// circuit returns the part of the graph below root. A free Boolean becomes a
// plane over a variable of its own, which no point gives a value.
func (g *graph) circuit(root Literal) *Circuit {
	c := &Circuit{}
	var gates []int
	index := map[int]int{}
	g.walk(root, func(l Literal) bool { _, done := index[l.Node()]; return !done }, func(l Literal) {
		index[l.Node()] = len(c.Planes)
		if n := g.nodes[l.Node()]; n.term != nil {
			c.Planes = append(c.Planes, *n.term)
		} else if n.isBoolean() {
			c.Planes = append(c.Planes, invariants.Var(n.mentions.BitLen()-1))
		} else {
			gates = append(gates, l.Node())
		}
	})
	renumber := func(l Literal) Literal { return Literal(2*index[l.Node()]) | l&1 }
	for i, old := range gates {
		index[old] = len(c.Planes) + i
		gate := Gate{Need: g.nodes[old].Need, Args: []Literal{}}
		for _, arg := range g.nodes[old].Args {
			gate.Args = append(gate.Args, renumber(arg))
		}
		c.Gates = append(c.Gates, gate)
	}
	c.Root = renumber(root)
	return c
}
