// Package bounds bounds an expression graph over a box, rigorously, in floating point.
//
// It keeps the graph in reduced form: each undecided unit's argument is an affine
// function of the inputs and the earlier undecided units, and so is each condition of
// the property. A unit that is linear on a node is substituted away once, for the
// whole subtree, so a node of the search costs time in the number of units that are
// still open, however large the network is.
//
// A [Bounder] relaxes a node. An [Optimizer] then bounds its conditions jointly, a
// [Climber] looks for a point that meets them, and a [Brancher] picks a split. Only
// the first two prove anything.
package bounds

import (
	"eqtree/internal/expr"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
)

// A Shape tells how a unit is relaxed and split.
type Shape uint8

// A kink and a jump are split at 0, into sides. The others are split into ranges.
const (
	Kink    Shape = iota // a hinge
	Jump                 // the step of a choice
	Curve                // any other kind of unit
	Product              // its argument times that of the next unit
	Factor               // that next unit
)

// A Unit is a node of the graph.
type Unit struct {
	Kind  unit.Kind // nil in a product
	Slope float64   // of a kink, on its negative side
	Shape Shape
	// Final marks a curve about which the exact solver knows more than its lines. It
	// stays open however straight it is.
	Final bool
	// Feeds marks a unit that comes before a network, such as the cosine of an angle.
	Feeds bool
	// rightOnly marks a curve that is undefined at negative arguments.
	rightOnly bool
	square    bool
	// twin is how far before it its counterpart in another run comes, or 0.
	twin   int32
	paired bool // with an earlier unit or a later one
}

// HasSides reports whether u is linear on each side of 0.
func (u *Unit) HasSides() bool { return u.Shape <= Jump }

// isHiddenCurve reports whether u is known only by its lines, as a product is too.
func (u *Unit) isHiddenCurve() bool { return !u.HasSides() && !u.Final }

// Passive reports whether u only passes its argument on.
func (u *Unit) Passive() bool { return u.Shape == Kink && u.Slope == 1 }

// A Side is what is known of the argument of a kink or a jump, or of a condition.
type Side int8

// A proved side needs no more attention. An assumed one constrains the node.
const (
	Open Side = iota
	Above
	Below
	AssumedAbove
	AssumedBelow
)

// Assumed reports whether s is a constraint.
func (s Side) Assumed() bool { return s >= AssumedAbove }

// Passes reports whether s is on the positive side.
func (s Side) Passes() bool { return s == Above || s == AssumedAbove }

func (s Side) sign() float64 {
	if s.Passes() {
		return 1
	}
	return -1
}

// A System is a function whose results are conditions. Its units are the function's
// nodes, and the conditions are numbered after them. Each weight may be off by one
// rounding from the number that it stands for. Every unit must be defined at every solution.
type System struct {
	Inputs int
	Units  []Unit
	// Curved tells that some unit has no sides and is not final.
	Curved bool
	// Watched keeps every condition open, as their values matter and not their signs.
	Watched bool

	function *expr.Function
	softness []bool
	paired   bool
}

// NewSystem takes, for each condition, whether it is soft: whether a search should try
// to satisfy it with room to spare. That steers the search and decides nothing. final
// lists the final curves.
func NewSystem(f *expr.Function, soft []bool, final ...int) *System {
	s := &System{Inputs: f.Inputs(), Units: make([]Unit, len(f.Nodes)), function: f, softness: soft}
	for _, id := range final {
		s.Units[id].Final = true
	}
	square := unit.Power(2)
	for id := range f.Nodes {
		n, u := &f.Nodes[id], &s.Units[id]
		slope, isHinge := n.Hinge()
		switch u.Kind = n.Kind; {
		case isHinge:
			u.Slope = slope
		case n.Op == expr.Multiply:
			u.Shape = Product
		case n.Op == expr.Factor:
			u.Shape = Factor
		case n.Kind == unit.Step{}:
			u.Shape = Jump
		default:
			u.Shape, u.rightOnly, u.square = Curve, !n.Kind.Defined(interval.Point(-1)), n.Kind == square
		}
		s.Curved = s.Curved || u.isHiddenCurve()
	}
	return s
}

// Sides returns what is known before any bound: units of slope 1 always pass.
func (s *System) Sides() []Side {
	sides := make([]Side, len(s.Units)+len(s.softness))
	for id := range s.Units {
		if s.Units[id].Passive() {
			sides[id] = Above
		}
	}
	return sides
}

func (s *System) soft(id int32) bool {
	return int(id) >= len(s.Units) && s.softness[int(id)-len(s.Units)]
}
