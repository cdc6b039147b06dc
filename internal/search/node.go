package search

import (
	"math"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
	"eqtree/internal/expr"
)

// A node is the set of points in a box that meet some assumed sides and literals.
// Sibling nodes share their boundary, so no point is lost between them.
type node struct {
	bounds.Node
	truth     circuit.Assignment
	ceilings  ceilings
	decisions *decision
	promise   float64 // from 0 to 1: the higher, the likelier a solution
	margin    float64 // the room that its last bound left
	depth     int
	// stalls counts the halvings of inputs since the open units last got fewer
	// than open.
	open, stalls int
	halved       bool // by the last split
	tiedAt       int  // the number of open units at the last tie
	repairs      int  // how often sides were made constraints again
	fromRoot     bool // its parent's net lacks their rows
	crowded      bool // its root was
	tanhSplits   int
	overruns     int   // how often its regions were more than expected
	blindSplits  int   // halvings since it last had bounds
	ahead        []int // the inputs to halve before it is bounded again
}

// A decision is a literal that a branch assumed, and those before it.
type decision struct {
	literal circuit.Literal
	count   int
	earlier *decision
}

func (d *decision) length() int {
	if d == nil {
		return 0
	}
	return d.count
}

func (g *program) root(box bounds.Box) *node {
	return &node{Node: bounds.Node{Box: box.Clone(), Sides: g.sidesOver(box)}, truth: g.logic.Start(g.goal), promise: 1, open: math.MaxInt, tiedAt: math.MaxInt}
}

// sidesOver decides the hidden hinges of a single input exactly. A box often ends just
// where the network clips its inputs, and bounds cannot tell that from crossing it.
func (g *program) sidesOver(box bounds.Box) []bounds.Side {
	sides := g.system.Sides()
	for id := range g.function.Nodes {
		z := &g.function.Nodes[id].Argument
		if sides[id] != bounds.Open || g.system.Units[id].Shape != bounds.Kink || g.variables[id] >= 0 || len(z.Weights) != 1 || z.First >= len(g.free) {
			continue
		}
		at := func(x float64) (float64, bool) {
			product, exactProduct := expr.Product(z.Weights[0], x)
			return product + z.Bias, exactProduct // a rounded sum keeps its sign
		}
		left, leftKnown := at(box.Lower[z.First])
		right, rightKnown := at(box.Upper[z.First])
		if leftKnown && rightKnown && (min(left, right) >= 0 || max(left, right) <= 0) {
			sides[id] = proved(max(left, right) > 0)
		}
	}
	return sides
}

// fork makes n into its own first child, and returns the second. They share
// their ranges.
func (n *node) fork() *node {
	n.depth++
	return n.clone()
}

func (n *node) clone() *node {
	twin := *n
	twin.Box, twin.Sides, twin.truth = n.Box.Clone(), slices.Clone(n.Sides), slices.Clone(n.truth)
	return &twin
}

func (n *node) decide(l circuit.Literal) {
	n.truth[l], n.decisions = true, &decision{l, n.decisions.length() + 1, n.decisions}
}

// propagate makes the node's box, sides and literals agree, and reports false if
// they leave nothing.
func (w *worker) propagate(n *node) bool {
	g := w.program
	sides := n.Sides[len(g.system.Units):]
	for k, side := range sides {
		if side != bounds.Open {
			n.truth[circuit.LiteralOf(g.conditions[k], side.Passes())] = true
		}
	}
	for again := true; again; {
		if !w.propagator.Propagate(n.truth) || !g.cutBox(n) {
			return false
		}
		again = g.decideLimits(n)
	}
	for k, side := range sides {
		if atom := g.conditions[k]; side == bounds.Open && n.truth.Known(atom) {
			sides[k] = assumed(n.truth[circuit.LiteralOf(atom, true)])
		}
	}
	return true
}

func assumed(above bool) bounds.Side {
	if above {
		return bounds.AssumedAbove
	}
	return bounds.AssumedBelow
}

// cutBox applies the known limits and integrality, and reports whether a point is
// left.
func (g *program) cutBox(n *node) bool {
	lower, upper := n.Box.Lower, n.Box.Upper
	for _, l := range g.limits {
		switch holds, i := n.truth[circuit.LiteralOf(l.node, true)], l.input; {
		case !n.truth.Known(l.node):
		case holds && l.sign > 0:
			lower[i] = max(lower[i], l.least)
		case holds:
			upper[i] = min(upper[i], -l.least)
		case l.sign > 0:
			upper[i] = min(upper[i], l.most)
		default:
			lower[i] = max(lower[i], -l.most)
		}
	}
	for i, v := range g.free {
		if g.Variables[v].Integer {
			lower[i], upper[i] = math.Ceil(lower[i]), math.Floor(upper[i])
		}
		if lower[i] > upper[i] {
			return false
		}
	}
	return true
}

// decideLimits records the limits that the box decides, and reports whether any
// is new.
func (g *program) decideLimits(n *node) (changed bool) {
	for _, l := range g.limits {
		a, b := l.sign*n.Box.Lower[l.input], l.sign*n.Box.Upper[l.input]
		if holds := a > l.threshold; holds == (b > l.threshold) {
			literal := circuit.LiteralOf(l.node, holds)
			changed, n.truth[literal] = changed || !n.truth[literal], true
		}
	}
	return changed
}
