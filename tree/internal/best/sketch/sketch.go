// Package sketch proposes a smaller arrangement of a tree's rules. It finds the
// walls, the flat pieces of boundary between different answers, and looks for a
// partition with few rules that has no wall inside a cell.
//
// It works in floating point with a tolerance, so a sketch proves nothing: the
// caller must fit it to the tree exactly. It is the same on every CPU, since each
// product is rounded by a conversion, which keeps the compiler from fusing it.
package sketch

import (
	"context"
	"math/rand/v2"
)

// MaxDim is the most coordinates for which cells have few enough vertices.
const MaxDim = 8

// maxStored bounds the words of memory in the walls, and again in a table's cuts.
const maxStored = 4 << 20

// A Node is a rule with two children, or a leaf.
type Node struct {
	ID         int // of the rule or the answer; a sketch's leaves have no answer
	Leaves     int
	Then, Else *Node
}

// NewRule returns the node that asks a rule.
func NewRule(id int, then, otherwise *Node) *Node {
	return &Node{id, then.Leaves + otherwise.Leaves, then, otherwise}
}

// IsLeaf reports whether the node has no children.
func (n *Node) IsLeaf() bool { return n.Then == nil }

// Child returns one side of a rule.
func (n *Node) Child(then bool) *Node {
	if then {
		return n.Then
	}
	return n.Else
}

// Blank is every leaf of a sketch.
var Blank = &Node{ID: -1, Leaves: 1}

// A Plane is an affine form whose largest coefficient is about 1, the constant last.
type Plane []float64

// A Problem is a tree on a convex cell.
type Problem struct {
	Tree      *Node
	Planes    []Plane // by rule
	Low, High []float64
	Limits    []Plane // the cell is the part of the box where none is negative
	// Work is the budget. A unit is about one multiplication and addition.
	Work int64
}

type search struct {
	ctx    context.Context
	planes []Plane
	dim    int
	work   int64 // what is left
	rng    *rand.PCG
	values []float64
	rims   []int // the rules around the face that is being looked at
	walls  []*wall
	stored int // words in the walls
}

// A pass anneals each largest subtree that has at most so many leaves.
type pass struct {
	leaves int
	share  int64 // of the work that is left, in percent
	heat   uint64
}

// Small windows are cheap and do the most. Large ones move the rules between
// them, after which the small ones have new borders.
var schedule = []pass{{24, 5, 0}, {96, 15, 30}, {512, 15, 10}, {48, 30, 30}, {160, 60, 30}, {64, 100, 10}}

// Draw returns a sketch, or nil if the budget does not reach that far. Once the
// context has ended, it returns what it has.
func Draw(ctx context.Context, p *Problem) *Node {
	s := &search{ctx: ctx, planes: p.Planes, dim: len(p.Low), work: p.Work, rng: rand.NewPCG(1, 2)}
	cell := newBox(p.Low, p.High)
	for _, limit := range p.Limits {
		if s.sidesOf(cell, limit) == both {
			cell, _, _ = s.cut(cell, limit)
		}
	}
	if s.findWalls(cell, p.Tree); s.spent() {
		return nil
	}
	plan := s.refine(s.walls, p.Tree, pass{}, 0)
	for _, pass := range schedule {
		plan = s.refine(s.walls, plan, pass, s.work/100*pass.share/int64(plan.Leaves))
	}
	return plan
}

func (s *search) spent() bool { return s.work <= 0 || s.ctx.Err() != nil }

// refine follows a plan down to the windows of a pass, and leaves out the rules
// that neither hold a wall nor have walls on both sides.
func (s *search) refine(walls []*wall, plan *Node, pass pass, workPerLeaf int64) *Node {
	if len(walls) == 0 {
		return Blank
	}
	if plan.IsLeaf() { // rounding has moved a wall here
		plan = NewRule(walls[0].rule, Blank, Blank)
	}
	if s.spent() {
		return plan
	}
	if plan.Leaves <= pass.leaves {
		return s.anneal(walls, plan, pass.heat, workPerLeaf*int64(plan.Leaves))
	}
	var above, below []*wall
	holds := false
	for _, w := range walls {
		switch s.wallSides(w, plan.ID) {
		case up:
			above = append(above, w)
		case down:
			below = append(below, w)
		case both:
			a, b := s.cutWall(w, plan.ID)
			above, below = append(above, a), append(below, b)
		default:
			holds = true
		}
	}
	then, otherwise := s.refine(above, plan.Then, pass, workPerLeaf), s.refine(below, plan.Else, pass, workPerLeaf)
	switch {
	case !holds && below == nil:
		return then
	case !holds && above == nil:
		return otherwise
	}
	return NewRule(plan.ID, then, otherwise)
}
