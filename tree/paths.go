package tree

import (
	"math/big"

	"eqtree/internal/exact"
	"eqtree/tree/internal/ball"
	"eqtree/tree/internal/point"
)

// maxPathBytes bounds an evaluator's cache of nodes, which starts anew when it is full.
const maxPathBytes = 96 << 20

// A pathCache holds the nodes that points have passed, with their coefficients.
type pathCache struct {
	tree   *Tree
	root   *pathNode
	bytes  int
	values []ball.Ball // scratch space for a leaf's outputs
}

type pathNode struct {
	children [2]*pathNode // then and else, once a point has gone there
	rule     []float64
	formula  []ball.Ball  // the forms of the outputs, one after another
	exact    []exact.Form // the rule or the formula, once a point has needed it
	Node
}

func newPathCache(t *Tree) *pathCache {
	return &pathCache{tree: t, values: make([]ball.Ball, t.Network().Outputs())}
}

// descend returns the leaf of a point of the domain.
func (c *pathCache) descend(p *point.Point, passed func(*pathNode, bool)) (*pathNode, error) {
	if c.root == nil || c.bytes > maxPathBytes {
		root, err := c.tree.Root()
		if err != nil {
			return nil, err
		}
		c.bytes = 0
		c.root = c.keep(root)
	}
	n := c.root
	for n.rule != nil {
		then, certain := p.Positive(n.rule)
		if !certain {
			then = p.Sign(c.exactForms(n)[0]) > 0
		}
		if passed != nil {
			passed(n, then)
		}
		side, ref := 0, &n.decoded.Then
		if !then {
			side, ref = 1, &n.decoded.Else
		}
		if n.children[side] == nil {
			child, err := n.at(*ref)
			if err != nil {
				return nil, err
			}
			n.children[side] = c.keep(child)
		}
		n = n.children[side]
	}
	if passed != nil {
		passed(n, false)
	}
	return n, nil
}

func (c *pathCache) keep(node Node) *pathNode {
	n := &pathNode{Node: node, rule: node.Rule()}
	if node.IsLeaf() && node.Action() < 0 {
		n.formula = make([]ball.Ball, 0, len(c.values)*(c.tree.spec.Inputs+1))
		for i := range c.values {
			n.formula = append(n.formula, node.forms.Output(node.signs, i)...)
		}
	}
	const nodeBytes, ballBytes = 256, 24
	c.bytes += nodeBytes + 8*len(n.rule) + ballBytes*len(n.formula) + 16*len(n.signs)
	return n
}

func (c *pathCache) exactForms(n *pathNode) []exact.Form {
	if n.exact != nil {
		return n.exact
	}
	if n.rule != nil {
		n.exact = append(n.exact, n.forms.ExactRule(n.decoded.Label, n.signs))
	} else {
		for i := range c.values {
			n.exact = append(n.exact, n.forms.ExactOutput(n.signs, i))
		}
	}
	for _, f := range n.exact {
		const intBytes = 80
		for i := range f.Num {
			c.bytes += intBytes + f.Num[i].BitLen()/8
		}
	}
	return n.exact
}

// raws returns the value of a leaf's formula at the point.
func (c *pathCache) raws(leaf *pathNode, p *point.Point) point.Raws {
	size := len(leaf.formula) / len(c.values)
	for i := range c.values {
		c.values[i] = p.Value(leaf.formula[i*size : (i+1)*size])
	}
	var values []*big.Rat
	return point.Raws{Balls: c.values, Exact: func() []*big.Rat {
		if values == nil {
			for _, f := range c.exactForms(leaf) {
				values = append(values, f.Eval(p.Rats()))
			}
		}
		return values
	}}
}
