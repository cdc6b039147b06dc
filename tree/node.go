package tree

import (
	"context"
	"math/big"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
)

// A Node is a rule or a leaf. Affine forms have one coefficient per input, and
// then the constant.
//
// The nodes that come from one call of Root share a cache, so they belong to one
// goroutine. Coefficients come quickest in depth-first order.
type Node struct {
	*reader
	signs   pattern.Signs
	decoded treefile.Node
	small   *smallNode // takes the place of the rest in a simplified tree
}

// A reader is what the nodes from one call of Root share.
type reader struct {
	tree   *Tree
	forms  *deriver
	leaves map[int64]int64 // of large subtrees, by their place in the file
}

// Root returns the tree's first node.
func (t *Tree) Root() (Node, error) {
	if t.small != nil {
		return Node{small: t.small.root}, nil
	}
	return newReader(t).at(t.file.Root)
}

func newReader(t *Tree) *reader { return &reader{t, newDeriver(t.Network()), map[int64]int64{}} }

func (r *reader) at(ref treefile.Ref) (Node, error) {
	decoded, err := r.tree.file.Node(ref)
	if err != nil {
		return Node{}, r.tree.named(err)
	}
	return Node{reader: r, signs: ref.Signs, decoded: decoded}, nil
}

// IsLeaf reports whether the node is a formula or an action.
func (n Node) IsLeaf() bool {
	if n.small != nil {
		return n.small.IsLeaf()
	}
	return n.decoded.IsLeaf()
}

// Children returns where a rule leads when its form is positive, and otherwise.
// The node must not be a leaf.
func (n Node) Children() (then, otherwise Node, err error) {
	if n.small != nil {
		return Node{small: n.small.then}, Node{small: n.small.otherwise}, nil
	}
	if then, err = n.at(n.decoded.Then); err == nil {
		otherwise, err = n.at(n.decoded.Else)
	}
	return then, otherwise, err
}

// Leaves counts the leaves at and below the node. It visits them, but remembers
// the counts of large subtrees, so it may be asked of every node.
func (n Node) Leaves(ctx context.Context) (int64, error) {
	if n.small != nil {
		return int64(n.small.total.Leaves), nil
	}
	count, err := n.count(ctx, &n.decoded)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	return count, n.tree.named(err)
}

// count sums from the leaves up, which Walk's order does not allow.
func (r *reader) count(ctx context.Context, n *treefile.Node) (int64, error) {
	const large = 128
	if n.IsLeaf() {
		return 1, nil
	}
	place := n.Else.End
	leaves, known := r.leaves[place]
	if known {
		return leaves, nil
	}
	for _, ref := range [...]treefile.Ref{n.Then, n.Else} {
		child, err := r.tree.file.Node(ref)
		if err != nil {
			return 0, err
		}
		below, err := r.count(ctx, &child)
		if err != nil {
			return 0, err
		}
		leaves += below
	}
	if leaves < large {
		return leaves, nil
	}
	r.leaves[place] = leaves
	return leaves, ctx.Err()
}

// Action returns the index of a leaf's action, and -1 for any other node.
func (n Node) Action() int {
	if n.small != nil {
		return n.small.Action
	}
	if n.decoded.Kind != treefile.ActionLeaf {
		return -1
	}
	return n.decoded.Index
}

// Rule returns the form of the rule "form > 0", and nil for a leaf. Each entry is
// the float64 nearest to the exact one, and finite: a rule that would leave the
// range of float64 is first scaled by a power of two, which keeps its meaning.
func (n Node) Rule() []float64 {
	if n.IsLeaf() {
		return nil
	}
	forms, _ := n.Forms(context.Background()) // only a context can fail it
	return forms[0]
}

// Formula returns a leaf's raw outputs, to which the network's final step
// applies, and nil for a rule or an action. Each entry is the float64 nearest to
// the exact one, or an infinity where that overflows.
func (n Node) Formula() [][]float64 {
	if !n.IsLeaf() {
		return nil
	}
	forms, _ := n.Forms(context.Background()) // only a context can fail it
	return forms
}

// Forms returns the Rule as a list of one, or else the Formula. It stops when ctx
// ends, as the first forms of a wide network take seconds.
func (n Node) Forms(ctx context.Context) ([][]float64, error) {
	if n.small != nil {
		return n.small.floats(), nil
	}
	switch n.decoded.Kind {
	case treefile.ActionLeaf:
		return nil, nil
	case treefile.FormulaLeaf:
		return n.forms.Formula(ctx, n.signs)
	}
	form, err := n.forms.Rule(ctx, n.decoded.Label, n.signs)
	if err != nil {
		return nil, err
	}
	return [][]float64{form}, nil
}

// ExactRule is Rule without rounding or scaling.
func (n Node) ExactRule() []*big.Rat {
	if n.IsLeaf() {
		return nil
	}
	if n.small != nil {
		return n.small.rats()[0]
	}
	return n.forms.ExactRule(n.decoded.Label, n.signs).Rats()
}

// ExactFormula is Formula without rounding.
func (n Node) ExactFormula() [][]*big.Rat {
	if !n.IsLeaf() {
		return nil
	}
	forms, _ := n.ExactForms(context.Background()) // only a context can fail it
	return forms
}

// ExactForms is Forms without rounding or scaling.
func (n Node) ExactForms(ctx context.Context) ([][]*big.Rat, error) {
	switch {
	case n.small != nil:
		return n.small.rats(), nil
	case !n.IsLeaf():
		return [][]*big.Rat{n.ExactRule()}, nil
	case n.Action() >= 0:
		return nil, nil
	}
	forms := make([][]*big.Rat, n.tree.Network().Outputs())
	for i := range forms {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		forms[i] = n.forms.ExactOutput(n.signs, i).Rats()
	}
	return forms, nil
}
