package tree

import (
	"errors"
	"io"
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/simplified"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/point"
)

// A Fidelity says how close a simplified tree, or a part of it, is to its network.
//
// The error at a point is the largest difference in an output, after the final step.
// Under argmax it is the network's best score minus its score of the tree's action.
type Fidelity struct {
	// Bound is proved: the error is at most that wherever the domain leads here.
	Bound float64
	// Seen is the largest error that was met at an actual point.
	Seen float64
	// Visits counts the recorded points that lead here, of those it was fitted to.
	Visits int
}

// A Simplification is what a simplified tree has beside its nodes.
type Simplification struct {
	Fidelity
	// Points counts the recorded points that the tree was fitted to, and Agreeing those
	// that get the network's action. That is a sample, and proves nothing.
	Points, Agreeing int
	// Source is the network that the tree approximates. Its final step applies to the
	// leaves' formulas too.
	Source *network.Network
	// Lower and Upper, unless nil, clip each output after that. They may be infinite.
	Lower, Upper []float64
}

// Simplified returns nil for an exact tree. Its result must not be changed.
func (t *Tree) Simplified() *Simplification {
	if t.small == nil {
		return nil
	}
	return &t.small.Simplification
}

// Fidelity sums up the leaves at and below the node. In an exact tree it is zero.
func (n Node) Fidelity() Fidelity {
	if n.small == nil {
		return Fidelity{}
	}
	return Fidelity{n.small.total.Bound, n.small.total.Seen, n.small.total.Visits}
}

// A smallTree is a simplified tree, all in memory.
type smallTree struct {
	Simplification
	root    *smallNode
	assumed []string
}

type smallNode struct {
	*simplified.Node
	then, otherwise *smallNode
	total           simplified.Total
	forms           []exact.Vector // the rule or the formula
	rule            []float64
}

func (t *Tree) readSimplified(in io.ReaderAt, size int64) error {
	file, err := treefile.ReadSimplified(in, size)
	if err != nil {
		return err
	}
	source, err := expr.Restore(file.Source)
	if err != nil {
		return err
	}
	if t.net, err = expr.OfTree(file.Tree, source); err != nil {
		return err
	}
	if t.spec, err = parseDomain(&treefile.Header{Network: t.net, Domain: file.Domain}); err != nil {
		return err
	}
	if len(formula.OnOutputs(t.spec, t.spec.Assumptions)) > 0 {
		return errors.New("the domain of a simplified tree cannot mention outputs, as the tree's are not the network's")
	}
	root, own := newSmallNode(file.Tree.Root), file.Tree
	t.small = &smallTree{Simplification{Node{small: root}.Fidelity(), own.Points, own.Agreeing, source, own.Lower, own.Upper}, root, file.Assumed}
	t.leaves, t.depth = int64(root.total.Leaves), root.total.Depth
	return nil
}

func newSmallNode(stored *simplified.Node) *smallNode {
	n := &smallNode{Node: stored}
	if n.IsLeaf() {
		for _, form := range n.Formula {
			n.forms = append(n.forms, exact.NewVector(form))
		}
		n.total = stored.Total()
		return n
	}
	n.forms = []exact.Vector{exact.NewVector(n.Rule)}
	n.rule, n.then, n.otherwise = n.forms[0].Floats(), newSmallNode(n.Then), newSmallNode(n.Else)
	a, b := n.then.total, n.otherwise.total
	n.total = simplified.Total{
		Leaves: a.Leaves + b.Leaves, Depth: 1 + max(a.Depth, b.Depth), Visits: a.Visits + b.Visits,
		Bound: max(a.Bound, b.Bound), Seen: max(a.Seen, b.Seen),
	}
	return n
}

func (n *smallNode) floats() (forms [][]float64) {
	for _, form := range n.forms {
		forms = append(forms, form.Floats())
	}
	return forms
}

func (n *smallNode) rats() (forms [][]*big.Rat) {
	for _, form := range n.forms {
		forms = append(forms, form.Rats())
	}
	return forms
}

func (t *smallTree) evaluator(graph *network.Network, spec *invariants.Spec) *Evaluator {
	p := point.New(graph)
	p.Replace(func() point.Raws { return point.Exactly(t.results(t.descend(p, nil), p)) })
	return &Evaluator{net: graph, spec: spec, point: p, domain: p.In(spec), small: t}
}

// descend returns the leaf of any point.
func (t *smallTree) descend(p *point.Point, passed passFunc) *smallNode {
	n := t.root
	for !n.IsLeaf() {
		then, certain := p.Positive(n.rule)
		if !certain {
			then = p.Sign(n.forms[0]) > 0
		}
		if passed != nil {
			passed(Node{small: n}, n.rule, then)
		}
		if then {
			n = n.then
		} else {
			n = n.otherwise
		}
	}
	if passed != nil {
		passed(Node{small: n}, nil, false)
	}
	return n
}

// results returns the raw outputs of the tree's graph at a point of a leaf. They are
// exact, but for a curved final step in front of a clip.
func (t *smallTree) results(leaf *smallNode, p *point.Point) []*big.Rat {
	values := make([]*big.Rat, t.Source.Outputs())
	for i := range values {
		if values[i] = new(big.Rat); leaf.Action < 0 {
			values[i] = leaf.forms[i].Eval(p.Rats())
		} else if i == leaf.Action {
			values[i].SetInt64(1)
		}
	}
	if t.Lower != nil && t.Source.Final != network.None {
		finished := make([]float64, len(values))
		point.Exactly(values).Finish(t.Source, finished)
		for i, y := range finished {
			values[i] = new(big.Rat).SetFloat64(min(max(y, -math.MaxFloat64), math.MaxFloat64))
		}
	}
	for i := range t.Lower {
		for side, limit := range [2]float64{t.Lower[i], t.Upper[i]} {
			if end := new(big.Rat).SetFloat64(limit); end != nil && values[i].Cmp(end) == 2*side-1 {
				values[i] = end
			}
		}
	}
	return values
}
