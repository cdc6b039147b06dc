package tree

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/treefile"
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
	formula  []ball.Ball    // the forms of the outputs, one after another
	exact    []exact.Vector // the rule or the formula, once a point has needed it
	visits   int            // to a leaf
	Node
}

func newPathCache(t *Tree) *pathCache {
	return &pathCache{tree: t, values: make([]ball.Ball, t.Network().Outputs())}
}

// descend returns the leaf of a point of the domain.
func (c *pathCache) descend(ctx context.Context, p *point.Point, passed passFunc) (_ *pathNode, err error) {
	if c.root == nil || c.bytes > maxPathBytes {
		c.bytes = 0
		if c.root, err = c.read(ctx, newReader(c.tree), c.tree.file.Root); err != nil {
			return nil, err
		}
	}
	n := c.root
	for n.rule != nil {
		then, certain := p.Positive(n.rule)
		if !certain {
			then = p.Sign(c.exactForms(n)[0]) > 0
		}
		if passed != nil {
			passed(n.Node, n.rule, then)
		}
		side, ref := 0, &n.decoded.Then
		if !then {
			side, ref = 1, &n.decoded.Else
		}
		if n.children[side] == nil {
			if n.children[side], err = c.read(ctx, n.reader, *ref); err != nil {
				return nil, err
			}
		}
		n = n.children[side]
	}
	if passed != nil {
		passed(n.Node, nil, false)
	}
	return n, nil
}

func (c *pathCache) read(ctx context.Context, r *reader, ref treefile.Ref) (*pathNode, error) {
	node, err := r.at(ref)
	n := &pathNode{Node: node}
	if err == nil && !n.IsLeaf() {
		n.rule, err = r.forms.Rule(ctx, n.decoded.Label, n.signs)
	}
	if err != nil {
		return nil, err
	}
	const nodeBytes = 256
	c.bytes += nodeBytes + 8*len(n.rule) + 16*len(n.signs)
	return n, nil
}

func (c *pathCache) exactForms(n *pathNode) []exact.Vector {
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
func (c *pathCache) raws(ctx context.Context, leaf *pathNode, p *point.Point) point.Raws {
	var values []*big.Rat
	return point.Raws{Balls: c.estimate(ctx, leaf, p), Exact: func() []*big.Rat {
		if values == nil {
			for _, f := range c.exactForms(leaf) {
				values = append(values, f.Eval(p.Rats()))
			}
		}
		return values
	}}
}

// passesPerCoefficient is the cost of deriving a formula, in passes through the
// network. Most leaves of a large tree are met less often than that.
const passesPerCoefficient = 4

// estimate returns balls around the value of a leaf's formula.
func (c *pathCache) estimate(ctx context.Context, leaf *pathNode, p *point.Point) []ball.Ball {
	size := c.tree.spec.Inputs + 1
	if leaf.formula == nil {
		if leaf.visits++; leaf.visits <= passesPerCoefficient*size {
			return p.Under(leaf.signs)
		}
		formula := make([]ball.Ball, 0, len(c.values)*size)
		for i := range c.values {
			form, err := leaf.forms.Output(ctx, leaf.signs, i)
			if err != nil {
				return p.Under(leaf.signs) // one more pass is as right, and short
			}
			formula = append(formula, form...)
		}
		leaf.formula = formula
		const ballBytes = 24
		c.bytes += ballBytes * len(leaf.formula)
	}
	for i := range c.values {
		c.values[i] = p.Value(leaf.formula[i*size : (i+1)*size])
	}
	return c.values
}
