package check_test

import (
	"bytes"
	"context"
	"io"
	"math/big"
	"slices"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/verify/check"
)

// A node is a tree in memory, easy to damage.
type node struct {
	treefile.Label
	signs           pattern.Signs
	then, otherwise *node
}

// all returns the nodes of the subtree, root first.
func (n *node) all() []*node {
	if n.IsLeaf() {
		return []*node{n}
	}
	return slices.Concat([]*node{n}, n.then.all(), n.otherwise.all())
}

func (n *node) clone() *node {
	c := &node{Label: n.Label, signs: slices.Clone(n.signs)}
	if !n.IsLeaf() {
		c.then, c.otherwise = n.then.clone(), n.otherwise.clone()
	}
	return c
}

// fullTree returns the tree with a rule for every unit and pair of scores, which
// is its network by construction.
func fullTree(net *network.Network) *node {
	first := pattern.Number(net)
	var grow func(signs pattern.Signs, unit int) *node
	var contest func(signs pattern.Signs, best, next int) *node
	grow = func(signs pattern.Signs, unit int) *node {
		if unit < first.Units() {
			active := slices.Clone(signs)
			active.Set(unit, true)
			return &node{treefile.Label{Kind: treefile.UnitRule, Index: unit}, signs, grow(active, unit+1), grow(signs, unit+1)}
		} else if net.Final == network.Argmax {
			return contest(signs, 0, 1)
		}
		return &node{signs: signs}
	}
	contest = func(signs pattern.Signs, best, next int) *node {
		if next == net.Outputs() {
			return &node{Label: treefile.Label{Kind: treefile.ActionLeaf, Index: best}, signs: signs}
		}
		label := treefile.Label{Kind: treefile.ScoreRule, Index: next, Other: best}
		return &node{label, signs, contest(signs, next, next+1), contest(signs, best, next+1)}
	}
	return grow(pattern.New(first.Units()), 0).clone()
}

// leafAt follows the rules at x.
func (n *node) leafAt(forms *pattern.Exact, x []*big.Rat) *node {
	for !n.IsLeaf() {
		var rule exact.Vector
		if n.Kind == treefile.UnitRule {
			rule = forms.Unit(n.signs, n.Index)
		} else {
			rule = forms.Lead(n.signs, n.Index, n.Other)
		}
		if rule.Eval(x).Sign() > 0 {
			n = n.then
		} else {
			n = n.otherwise
		}
	}
	return n
}

// differsAt reports whether the tree's answer at x is not the network's.
func (n *node) differsAt(net *network.Network, x []*big.Rat) bool {
	forms := pattern.NewExact(net)
	leaf := n.leafAt(forms, x)
	raw := net.RawExact(x)
	for i, y := range raw {
		if leaf.Kind == treefile.FormulaLeaf {
			if forms.Output(leaf.signs, i).Eval(x).Cmp(y) != 0 {
				return true
			}
		} else if order := y.Cmp(raw[leaf.Index]); order > 0 || order == 0 && i < leaf.Index {
			return true
		}
	}
	return false
}

// keeping returns the tree without the branches that none of the points takes.
func (n *node) keeping(net *network.Network, points [][]*big.Rat) *node {
	forms, reached := pattern.NewExact(net), map[*node]bool{}
	for _, x := range points {
		reached[n.leafAt(forms, x)] = true
	}
	var prune func(*node) *node
	prune = func(n *node) *node {
		if n.IsLeaf() {
			if !reached[n] {
				return nil
			}
			return n
		}
		then, otherwise := prune(n.then), prune(n.otherwise)
		if then == nil {
			return otherwise
		} else if otherwise == nil {
			return then
		}
		return &node{n.Label, n.signs, then, otherwise}
	}
	return prune(n).clone()
}

// encode writes a tree file with right checksums, after edit has had its trailer.
func encode(t testing.TB, net *network.Network, domain string, root *node, edit func(*treefile.Subtree)) []byte {
	t.Helper()
	encoder := treefile.NewEncoder(pattern.Number(net))
	var nodes []byte
	var write func(*node) *treefile.Subtree
	write = func(n *node) *treefile.Subtree {
		s := new(treefile.Subtree)
		if n.IsLeaf() {
			nodes = encoder.Leaf(nodes, n.Label, n.signs, s)
		} else {
			then, otherwise := write(n.then), write(n.otherwise)
			nodes = encoder.Rule(nodes, n.Label, n.signs, then, otherwise, s)
		}
		return s
	}
	summary := write(root)
	if edit != nil {
		edit(summary)
	}
	var file bytes.Buffer
	header := treefile.Header{Network: net, Domain: domain}
	if err := treefile.Write(&file, header.Encode(), summary, func(w io.Writer) error { _, err := w.Write(nodes); return err }); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func checkBytes(data []byte, options check.Options) (*check.Result, error) {
	return check.Tree(context.Background(), bytes.NewReader(data), int64(len(data)), options)
}

// verdict checks the tree on a domain, and confirms the input of any failure.
func verdict(t testing.TB, net *network.Network, domain string, root *node) *check.Failure {
	t.Helper()
	result, err := checkBytes(encode(t, net, domain, root, nil), check.Options{Workers: 2})
	if err != nil {
		t.Fatalf("%v, on the domain\n%s", err, domain)
	}
	if f := result.Failure; f != nil && !root.differsAt(net, f.Input) {
		t.Fatalf("the tree is right at the reported input %v", f.Input)
	}
	return result.Failure
}

func parse(t testing.TB, net *network.Network, domain string) *invariants.Spec {
	t.Helper()
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Base: domain})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}
