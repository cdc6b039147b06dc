package member

import (
	"fmt"
	"slices"
)

// A Literal is a truth or its negation.
type Literal int

const (
	always, never Literal = 0, 1
	unknown       Literal = 2
	constants             = 2 // the truths that stand for those literals
)

func (l Literal) not() Literal  { return l ^ 1 }
func (l Literal) negated() bool { return l&1 != 0 }
func (l Literal) index() int    { return int(l >> 1) }

type kind int

const (
	constant kind = iota
	comparison
	opaque // a comparison that generated code cannot compute
	freeBoolean
	gate
)

type node struct {
	kind kind
	// number is how many args a gate needs, or tells apart Booleans and opaque nodes.
	number int
	args   []Literal
	terms  []Term
	test   Test
	// quantified says that a free Boolean lies at or below the node.
	quantified bool
}

// A circuit holds each distinct node once, after its arguments.
type circuit struct {
	nodes []node
	known map[string]Literal
}

func newCircuit() circuit { return circuit{make([]node, constants), map[string]Literal{}} }

func (c *circuit) node(l Literal) *node { return &c.nodes[l.index()] }

func (c *circuit) intern(n node) Literal {
	key := fmt.Sprint(n)
	l, found := c.known[key]
	if !found {
		n.quantified = n.kind == freeBoolean || slices.ContainsFunc(n.args, func(arg Literal) bool { return c.node(arg).quantified })
		l = Literal(2 * len(c.nodes))
		c.nodes, c.known[key] = append(c.nodes, n), l
	}
	return l
}

func (c *circuit) atLeast(need int, args ...Literal) Literal {
	var open []Literal
	for _, arg := range args {
		if arg == always {
			need--
		} else if arg != never {
			open = append(open, arg)
		}
	}
	switch {
	case need <= 0:
		return always
	case need > len(open):
		return never
	case len(open) == 1:
		return open[0]
	}
	return c.intern(node{kind: gate, number: need, args: open})
}

func (c *circuit) and(args ...Literal) Literal { return c.atLeast(len(args), args...) }

func (c *circuit) choose(condition, then, otherwise Literal) Literal {
	switch {
	case then == always:
		return c.atLeast(1, condition, otherwise)
	case otherwise == always:
		return c.atLeast(1, condition.not(), then)
	}
	return c.atLeast(1, c.and(condition, then), c.and(condition.not(), otherwise))
}

// conjuncts takes root apart into literals that must all hold.
func (c *circuit) conjuncts(root Literal) (parts []Literal) {
	seen := map[Literal]bool{}
	var visit func(Literal)
	visit = func(l Literal) {
		if seen[l] {
			return
		}
		seen[l] = true
		n := c.node(l)
		if n.kind == gate && (l.negated() && n.number == 1 || !l.negated() && n.number == len(n.args)) {
			for _, arg := range n.args {
				visit(arg ^ l&1)
			}
		} else {
			parts = append(parts, l)
		}
	}
	visit(root)
	return parts
}
