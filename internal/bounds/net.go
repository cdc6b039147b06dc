package bounds

import (
	"eqtree/internal/interval"
	"eqtree/internal/kernel"
)

// A Node is a part of the search space.
type Node struct {
	Box    Box
	Sides  []Side
	Ranges []Range     // ascending by unit
	Cut    []float64   // nil, or a form over the inputs that is not negative at any solution
	Splits [][]float64 // more such forms, which are shared and never written
	// Tuning is nil, or for each unit and condition what Descend last chose, or -1. It is shared too.
	Tuning []float32
	// Bound replaces a unit that is within rounding of a line by that line, and then sets
	// Coarse. An exact answer needs every unit, so Fine forbids it.
	Coarse, Fine bool
}

// A Box holds a closed interval for each input.
type Box struct{ Lower, Upper []float64 }

// Clone returns a copy of b.
func (b Box) Clone() Box {
	n := len(b.Lower)
	both := append(append(make([]float64, 0, 2*n), b.Lower...), b.Upper...)
	return Box{both[:n:n], both[n:]}
}

// At returns input i's interval.
func (b Box) At(i int) interval.Interval {
	return interval.Interval{Lower: b.Lower[i], Upper: b.Upper[i]}
}

// A Range encloses the argument of an open unit.
type Range struct {
	Unit  int32
	Split bool // it was narrowed by a split, and so is a constraint
	interval.Interval
}

// A Net is a system reduced for one node. Its columns are 1, the inputs, and the values
// of the open units. Its last layer holds the conditions, among them the arguments of
// units whose side was assumed.
//
// A factor's value is 0, yet every row repeats there the coefficient of its product.
// So each of the two can be replaced by a line in its own argument, like any unit.
type Net struct{ layers []layer }

// A layer holds rows that mention only earlier layers.
type layer struct {
	ids    []int32
	rows   kernel.Matrix
	errors []float64 // how far each row may be from the function that it stands for
	width  int       // the number of columns in use, and the column of the first row's unit
}

// Size returns how many numbers the net's rows take.
func (n *Net) Size() (size int) {
	for k := range n.layers {
		size += len(n.layers[k].rows.Data)
	}
	return size
}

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
	l.ids, l.errors, l.width = l.ids[:0], l.errors[:0], width
	l.rows.Reshape(capacity, kernel.Stride(width))
	return l
}

func (l *layer) append(id int32, row []float64, err float64) {
	copy(l.rows.Row(len(l.ids)), row) // of the same stride
	l.ids, l.errors = append(l.ids, id), append(l.errors, err)
}
