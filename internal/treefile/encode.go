package treefile

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"eqtree/internal/pattern"
)

// Kind tells what a node is.
type Kind uint8

// The kinds of node. Each is read under the node's own activation pattern.
const (
	FormulaLeaf Kind = iota // the network's raw outputs
	ActionLeaf              // action Index
	UnitRule                // the pre-activation of unit Index > 0
	ScoreRule               // raw output Index - raw output Other > 0
)

// A Label is what a node says, given a pattern.
type Label struct {
	Kind         Kind
	Index, Other int
}

// IsLeaf reports whether the node has no children.
func (l Label) IsLeaf() bool { return l.Kind <= ActionLeaf }

// A Subtree sums up encoded nodes, so that a parent can be put on top of them
// without reading them again.
type Subtree struct {
	Size   int64 // in bytes
	Leaves int64
	Depth  int // rules on the longest path
	// Signs is the root's pattern. Only the first Known bits matter to any node
	// of the subtree, and the rest are clear.
	Signs pattern.Signs
	Known int
}

// An Encoder writes nodes in post-order: the then subtree, the else subtree,
// and their rule. The bytes of a subtree do not depend on where it stands.
//
// A rule stores, for each child, the signs in which the child's pattern differs
// from its own. Neighbouring regions differ in few, so a rule takes over the
// pattern of a child wherever that gives it the same form.
type Encoder struct {
	first pattern.Numbering
}

// NewEncoder returns an encoder for a network with these units.
func NewEncoder(first pattern.Numbering) Encoder { return Encoder{first} }

// Leaf appends a leaf to out and describes it in s, whose Signs it reuses. An
// action needs no signs.
func (e Encoder) Leaf(out []byte, label Label, signs pattern.Signs, s *Subtree) []byte {
	start := len(out)
	out = binary.AppendUvarint(out, uint64(label.Index)<<2|uint64(label.Kind))
	slices.Reverse(out[start:])
	s.Size, s.Leaves, s.Depth = int64(len(out)-start), 1, 0
	e.setSigns(s, signs, e.Needs(label))
	return out
}

// Rule appends a rule whose form is that of label under signs, and describes the
// whole subtree in s, which must be neither child.
func (e Encoder) Rule(out []byte, label Label, signs pattern.Signs, then, otherwise, s *Subtree) []byte {
	heir := then
	if otherwise.Known > then.Known {
		heir = otherwise
	}
	if known := e.Needs(label); heir.Known >= known && signs.AgreeBelow(heir.Signs, known) {
		e.setSigns(s, heir.Signs, heir.Known)
	} else {
		e.setSigns(s, signs, known)
		// A parent sets only the bits below Known, so these must all be set.
		s.Known = max(known, heir.Known)
	}
	start := len(out)
	out = binary.AppendUvarint(out, uint64(label.Index)<<2|uint64(label.Kind))
	if label.Kind == ScoreRule {
		out = binary.AppendUvarint(out, uint64(label.Other))
	}
	out = binary.AppendUvarint(out, uint64(otherwise.Size))
	out = appendFlips(out, s.Signs, then)
	out = appendFlips(out, s.Signs, otherwise)
	slices.Reverse(out[start:]) // readers come from the root, which is last
	s.Size = then.Size + otherwise.Size + int64(len(out)-start)
	s.Leaves = then.Leaves + otherwise.Leaves
	s.Depth = 1 + max(then.Depth, otherwise.Depth)
	return out
}

// Needs returns how many leading signs determine the label's form.
func (e Encoder) Needs(label Label) int {
	switch label.Kind {
	case ActionLeaf:
		return 0
	case UnitRule:
		layer, _ := e.first.Locate(label.Index)
		return e.first[layer]
	}
	return e.first.Units()
}

func (e Encoder) setSigns(s *Subtree, signs pattern.Signs, known int) {
	if s.Signs == nil {
		s.Signs = pattern.New(e.first.Units())
	}
	s.Known = known
	to := s.Signs
	for w := range to {
		to[w] = 0
		if w*64 < known {
			to[w] = signs[w] & below(known, w)
		}
	}
}

// below returns the bits of word w that belong to units below limit.
func below(limit, w int) uint64 { return 1<<uint(limit-w*64) - 1 }

// appendFlips writes each differing unit as its distance from the one before
// (the first from -1), and then a zero.
func appendFlips(out []byte, parent pattern.Signs, child *Subtree) []byte {
	previous, words := -1, child.Signs[:(child.Known+63)/64]
	for w, signs := range words {
		flips := parent[w] ^ signs
		if flips == 0 {
			continue
		}
		for flips &= below(child.Known, w); flips != 0; flips &= flips - 1 {
			unit := w*64 + bits.TrailingZeros64(flips)
			out = binary.AppendUvarint(out, uint64(unit-previous))
			previous = unit
		}
	}
	return append(out, 0)
}
