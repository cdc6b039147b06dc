// Package oblique fits small oblique decision trees to points, in plain floating point.
// It only proposes: nothing here is proved.
//
// A tree grows greedily, and is then improved by alternating optimisation (TAO): each rule
// in turn is refitted to the points at which its two sides differ, and then each leaf.
// Local search on the shape does the rest. Work is counted and never timed, so a seed
// decides the result.
package oblique

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/simplified"
)

// A Point is an input with the network's answer. It is immutable.
type Point struct {
	Input []float64
	X     []float64 // its coordinates in the Frame, and then 1
	// Y holds the outputs after the final step, or how far each score is below the best.
	Y      []float64
	Raw    []float64
	Action int
}

// A Node is a rule if Then is set, and else a leaf. Its forms are over the Frame's
// coordinates, and are replaced but never written.
type Node struct {
	Rule       []float64
	Then, Else *Node
	Action     int
	Formula    [][]float64
	// Decimals holds the rule or the formulas over the inputs, once they are rounded.
	Decimals []simplified.Form
}

// A Fitter holds one goroutine's random numbers, and counts its work.
type Fitter struct {
	Loss
	*Frame
	Rand *rand.Rand
	Stop func() bool // cuts work short, after which the results are of no use
	Work int64       // about one for each coefficient that meets a point
}

// Fork returns a fitter for another goroutine.
func (f *Fitter) Fork() *Fitter {
	return &Fitter{Loss: f.Loss, Frame: f.Frame, Stop: f.Stop, Rand: rand.New(rand.NewPCG(f.Rand.Uint64(), 0))} //nolint:gosec // no secret
}

// IsLeaf reports whether n has no rule.
func (n *Node) IsLeaf() bool { return n.Then == nil }

// Leaves counts those below n.
func (n *Node) Leaves() int {
	if n.IsLeaf() {
		return 1
	}
	return n.Then.Leaves() + n.Else.Leaves()
}

// Clone returns a copy of a subtree.
func (n *Node) Clone() *Node {
	c := *n
	if !n.IsLeaf() {
		c.Then, c.Else = n.Then.Clone(), n.Else.Clone()
	}
	return &c
}

func (n *Node) leafAt(p *Point) *Node {
	for !n.IsLeaf() {
		if floats.Dot(n.Rule, p.X) > 0 {
			n = n.Then
		} else {
			n = n.Else
		}
	}
	return n
}

// Divide returns the points on each side of n's rule.
func (n *Node) Divide(points []*Point) (then, otherwise []*Point) {
	sorted := make([]*Point, len(points))
	front, back := 0, len(points)
	for _, p := range points {
		if floats.Dot(n.Rule, p.X) > 0 {
			sorted[front] = p
			front++
		} else {
			back--
			sorted[back] = p
		}
	}
	return sorted[:front:front], sorted[front:]
}

// A Turn is one side of a rule.
type Turn struct {
	Node *Node
	Then bool
}

// A Cell is a subtree with the way to it and the points that reach it.
type Cell struct {
	*Node
	Path   []Turn
	Points []*Point
}

// Children returns the cells on the two sides of c's rule.
func (c Cell) Children() [2]Cell {
	then, otherwise := c.Divide(c.Points)
	path := c.Path[:len(c.Path):len(c.Path)]
	return [2]Cell{{c.Then, append(path, Turn{c.Node, true}), then}, {c.Else, append(path, Turn{c.Node, false}), otherwise}}
}

// Holds reports whether some coordinates lead to c.
func (c Cell) Holds(x []float64) bool {
	for _, turn := range c.Path {
		if floats.Dot(turn.Node.Rule, x) > 0 != turn.Then {
			return false
		}
	}
	return true
}

// Cut returns the largest subtrees that have at most so many leaves.
func (c Cell) Cut(leaves int) []Cell {
	if c.Leaves() <= leaves {
		return []Cell{c}
	}
	children := c.Children()
	return append(children[0].Cut(leaves), children[1].Cut(leaves)...)
}

// some returns at most n of the points, drawn at random.
func (f *Fitter) some(points []*Point, n int) []*Point {
	if len(points) <= n {
		return points
	}
	drawn := make([]*Point, 0, n)
	for i, p := range points {
		if f.Rand.IntN(len(points)-i) < n-len(drawn) {
			drawn = append(drawn, p)
		}
	}
	return drawn
}
