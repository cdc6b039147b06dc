// Package bounds bounds a network over a box, rigorously, in floating point.
//
// It keeps the network in reduced form: each undecided unit's pre-activation is
// an affine function of the inputs and the earlier undecided units, and so is
// each condition of the property. A unit whose side is known is substituted
// away once, for the whole subtree, so a node of the search costs time in the
// number of units that are still open, however large the network is.
package bounds

import (
	"math"

	"eqtree/internal/kernel"
)

// A Unit is z > 0 ? z : Slope·z, or tanh z.
type Unit struct {
	Slope float64
	Tanh  bool
}

// A Side is what is known of a unit's pre-activation, or of a condition.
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

// A Row is an affine function of the columns: 1, the inputs, then the units'
// values. It differs from the function that it stands for by at most Error,
// plus one rounding in each coefficient.
type Row struct {
	Constant     float64
	First        int // the column of Coefficients[0]
	Coefficients []float64
	Error        float64
}

// A Circuit is a network with conditions. Units are numbered in the order in
// which they were added, and conditions follow them.
type Circuit struct {
	Inputs int
	Units  []Unit
	// Soft marks, for each condition, whether a search should try to satisfy it
	// with room to spare. That steers the search and decides nothing.
	Soft []bool
	Root Net
}

// A Net is a circuit reduced for one node. Its last layer holds the conditions,
// among them the pre-activations of units whose side was assumed.
type Net struct{ layers []layer }

// A layer holds rows that mention only earlier layers.
type layer struct {
	ids    []int32
	rows   kernel.Matrix
	errors []float64
	first  int // the columns from 1 up to here are zero
	width  int // the number of columns in use, and the column of the first row's unit
}

// AddLayer appends units whose pre-activations mention only earlier layers.
func (c *Circuit) AddLayer(units []Unit, rows []Row) {
	c.add(rows)
	c.Units = append(c.Units, units...)
}

// Finish appends the conditions. It must be called once, last.
func (c *Circuit) Finish(conditions []Row, soft []bool) {
	c.add(conditions)
	c.Soft = soft
}

func (c *Circuit) add(rows []Row) {
	width := 1 + c.Inputs + len(c.Units)
	l := layer{first: width, width: width}
	l.rows.Reset(len(rows), kernel.Stride(width))
	for i, row := range rows {
		l.ids = append(l.ids, int32(len(c.Units)+i))
		l.errors = append(l.errors, row.Error)
		l.first = min(l.first, row.First)
		l.rows.Row(i)[0] = row.Constant
		copy(l.rows.Row(i)[row.First:], row.Coefficients)
	}
	c.Root.layers = append(c.Root.layers, l)
}

// Sides returns what is known before any bound: units of slope 1 always pass.
func (c *Circuit) Sides() []Side {
	sides := make([]Side, len(c.Units)+len(c.Soft))
	for id, u := range c.Units {
		if u.Slope == 1 {
			sides[id] = Above
		}
	}
	return sides
}

func (c *Circuit) soft(id int32) bool { return int(id) >= len(c.Units) && c.Soft[int(id)-len(c.Units)] }

func (n *Net) conditions() *layer { return &n.layers[len(n.layers)-1] }

func (n *Net) hidden() []layer { return n.layers[:len(n.layers)-1] }

// push appends an empty layer, reusing the storage of an earlier one.
func (n *Net) push(width, capacity int) *layer {
	if len(n.layers) == cap(n.layers) {
		n.layers = append(n.layers, layer{})
	} else {
		n.layers = n.layers[:len(n.layers)+1]
	}
	l := n.conditions()
	l.ids, l.errors, l.first, l.width = l.ids[:0], l.errors[:0], 1, width
	l.rows.Reshape(capacity, kernel.Stride(width))
	return l
}

func (l *layer) append(id int32, row []float64, err float64) {
	copy(l.rows.Row(len(l.ids)), row) // of the same stride
	l.ids, l.errors = append(l.ids, id), append(l.errors, err)
}

// A Box holds a closed interval for each input.
type Box struct{ Lower, Upper []float64 }

// Clone returns a copy of b.
func (b Box) Clone() Box {
	n := len(b.Lower)
	both := append(append(make([]float64, 0, 2*n), b.Lower...), b.Upper...)
	return Box{both[:n:n], both[n:]}
}

// Clamp returns the value nearest to v in input i's interval.
func (b Box) Clamp(i int, v float64) float64 {
	if !(v > b.Lower[i]) {
		return b.Lower[i]
	}
	return min(v, b.Upper[i])
}

// A Range encloses the pre-activation of an open unit.
type Range struct {
	Unit         int32
	Lower, Upper float64
}

func (r Range) magnitude() float64 { return max(math.Abs(r.Lower), math.Abs(r.Upper)) }
