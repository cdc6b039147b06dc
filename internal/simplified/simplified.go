// Package simplified says what a simplified tree is and what it claims. It holds
// only data and their shape, so that the checker can share it.
package simplified

import (
	"iter"
	"math/big"
)

// A Tree is an oblique decision tree that approximates a network on a domain.
//
// Its error at a point is the largest difference in an output, after the final step.
// Under argmax it is the network's best score minus its score of the tree's action.
type Tree struct {
	Root *Node
	// Lower and Upper, if set, clip each output last of all. They may be infinite.
	Lower, Upper []float64
	// Points counts the recorded points that it was fitted to, and Agreeing those of
	// them that get the network's action.
	Points, Agreeing int
}

// A Form has one coefficient for each input, and then the constant. Each is a
// decimal, and means exactly that. It is the shortest decimal of a float64, as is any
// of up to 15 digits, so that floats can carry it to wherever it is printed.
type Form []*big.Rat

// A Node is a rule if Then is set, and else a leaf.
type Node struct {
	Rule       Form // Then is taken where it is positive
	Then, Else *Node

	Action  int    // -1 unless the network ends in argmax
	Formula []Form // the outputs before the network's final step; nil under argmax
	// Bound is proved: the error is at most that at every point of the domain that
	// reaches the leaf. Seen is the largest error that was met at one of them.
	// Bound is printed as its shortest decimal, so the claim must hold for that too.
	// It is infinite where nothing is proved.
	Bound, Seen float64
	Visits      int // of the recorded points
	// Proof holds what the checker needs to prove Bound again quickly. It is never trusted.
	Proof []byte
}

// IsLeaf reports whether n is an action or a formula.
func (n *Node) IsLeaf() bool { return n.Then == nil }

// Walk yields n and the nodes below it in pre-order, each with the number of rules
// between it and n.
func (n *Node) Walk() iter.Seq2[*Node, int] {
	return func(yield func(*Node, int) bool) {
		var walk func(*Node, int) bool
		walk = func(at *Node, depth int) bool {
			return yield(at, depth) && (at.IsLeaf() || walk(at.Then, depth+1) && walk(at.Else, depth+1))
		}
		walk(n, 0)
	}
}

// A Total sums up the leaves of a subtree.
type Total struct {
	Leaves, Depth, Visits int
	Bound, Seen           float64 // the largest
}

// Total sums up the leaves at and below n.
func (n *Node) Total() (t Total) {
	for at, depth := range n.Walk() {
		if at.IsLeaf() {
			t = Total{t.Leaves + 1, max(t.Depth, depth), t.Visits + at.Visits, max(t.Bound, at.Bound), max(t.Seen, at.Seen)}
		}
	}
	return t
}
