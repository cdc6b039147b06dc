package treefile

import (
	"slices"

	"eqtree/internal/pattern"
	"eqtree/network"
)

// A Ref is where a subtree's bytes lie, with its root's pattern. End identifies
// the node. Signs may be shared between refs, and must not be changed.
type Ref struct {
	Start, End int64
	Signs      pattern.Signs
	Depth      int // rules above the node
}

// A Node is a decoded node. Its own pattern is in the Ref that led to it.
type Node struct {
	Label
	Then, Else Ref // of a rule
}

// Nodes decodes the nodes of a tree on demand, and is safe for concurrent use.
// Children lie strictly inside their parent, and depth is bounded, so every walk
// ends whatever the bytes are.
type Nodes struct {
	window   func(offset int64) (data []byte, start int64, err error)
	units    int
	outputs  int
	actions  bool
	maxDepth int
}

// InMemory returns the nodes that an Encoder wrote to data.
func InMemory(net *network.Network, data []byte) *Nodes {
	return newNodes(net, MaxDepth, func(int64) ([]byte, int64, error) { return data, 0, nil })
}

func newNodes(net *network.Network, maxDepth int, window func(int64) ([]byte, int64, error)) *Nodes {
	return &Nodes{window, pattern.Number(net).Units(), net.Outputs(), net.Final == network.Argmax, maxDepth}
}

// Node decodes the root of the subtree at ref.
func (n *Nodes) Node(ref Ref) (Node, error) {
	c := cursor{nodes: n, limit: ref.Start, at: ref.End}
	head := c.number()
	node := Node{Label: Label{Kind: Kind(head & 3), Index: int(min(head>>2, 1<<31-1))}}
	if node.Kind == ScoreRule {
		node.Other = int(min(c.number(), 1<<31-1))
	}
	wellFormed := c.at == ref.Start
	if !node.IsLeaf() {
		elseSize := c.number()
		thenSigns := c.flipped(ref.Signs)
		elseSigns := c.flipped(ref.Signs)
		middle := c.at - elseSize
		node.Then = Ref{ref.Start, middle, thenSigns, ref.Depth + 1}
		node.Else = Ref{middle, c.at, elseSigns, ref.Depth + 1}
		wellFormed = ref.Start < middle && middle < c.at && ref.Depth < n.maxDepth
	}
	if c.err != nil {
		return Node{}, c.err
	}
	if !wellFormed || !n.admits(node.Label) {
		return Node{}, malformed(ref.End)
	}
	return node, nil
}

func (n *Nodes) admits(l Label) bool {
	switch l.Kind {
	case FormulaLeaf:
		return !n.actions && l.Index == 0
	case ActionLeaf:
		return n.actions && l.Index < n.outputs
	case UnitRule:
		return l.Index < n.units
	}
	return l.Index < n.outputs && l.Other < n.outputs && l.Index != l.Other
}

func malformed(offset int64) error { return damaged("the node at byte %d is malformed", offset) }

// A cursor reads a record backwards. After an error it yields zeros.
type cursor struct {
	nodes     *Nodes
	limit, at int64
	data      []byte
	start     int64
	err       error
}

func (c *cursor) number() (value int64) {
	for shift := 0; c.err == nil; shift += 7 {
		if c.at <= c.limit || shift > 49 {
			c.err = malformed(c.at)
			break
		}
		c.at--
		if c.data == nil || c.at < c.start {
			if c.data, c.start, c.err = c.nodes.window(c.at); c.err != nil {
				break
			}
		}
		b := c.data[c.at-c.start]
		value |= int64(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
	return 0
}

func (c *cursor) flipped(signs pattern.Signs) pattern.Signs {
	for unit := int64(-1); ; {
		step := c.number()
		if step == 0 {
			return signs
		}
		if unit < 0 {
			signs = slices.Clone(signs)
		}
		if unit += step; unit >= int64(c.nodes.units) {
			c.err = malformed(c.at)
			return signs
		}
		signs.Flip(int(unit))
	}
}
