package loop

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"eqtree/internal/exact"
	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/zonotope"
)

// Where states move together, as the speeds of a cart and its pole do at each push, runs fill a
// thin slab. Upright cells would thicken it at every stride. A shear gives the grid coordinates
// that follow it: coordinate i is state i, less row i of the shear times the earlier states.
// Most rows are nil, and the states follow from the coordinates without an inverse.
type shear [][]float64

// newShear finds for each state an earlier one whose moves all but explain its own.
func newShear(moves *mat.SymDense, whole []bool) shear {
	const explained, digits = 0.95, 3
	h := make(shear, len(whole))
	for i := 0; i < len(h) && moves != nil; i++ {
		best := explained
		for k := range i {
			if share := moves.At(i, k) / moves.At(i, i) * moves.At(i, k) / moves.At(k, k); share > best && share < 2 && !whole[i] && h[k] == nil {
				h[i], best = make([]float64, i), share
				h[i][k] = exact.Significant(moves.At(i, k)/moves.At(k, k), digits)
			}
		}
	}
	return h
}

// direction returns coordinate i as a sum of the states.
func (h shear) direction(i int) []float64 {
	direction := make([]float64, len(h))
	floats.ScaleTo(direction[:len(h[i])], -1, h[i])
	direction[i] = 1
	return direction
}

func (h shear) point(x []float64) []float64 {
	y := slices.Clone(x)
	for i, row := range h {
		y[i] -= floats.Dot(row, x[:len(row)])
	}
	return y
}

// plus returns a value plus sign times row i of the states.
func (h shear) plus(space *zonotope.Space, i int, sign float64, f zonotope.Form, values interval.Interval, states *flow.Piece) (zonotope.Form, interval.Interval) {
	if h[i] == nil {
		return f, values
	}
	sum := space.Sum(0)
	sum.Add(1, &f)
	for k, w := range h[i] {
		sum.Add(sign*w, &states.Set.Forms[k])
		values = values.Plus(interval.Point(sign * w).Times(states.Ranges[k]))
	}
	f = sum.Form()
	return f, values.Meet(f.Range())
}

// coordinates appends those of a piece. They are valid until the space is used again.
func (h shear) coordinates(space *zonotope.Space, piece *flow.Piece, forms []zonotope.Form, ranges box) ([]zonotope.Form, box) {
	space.Reset(piece.Set)
	for i := range h {
		f, values := h.plus(space, i, -1, piece.Set.Forms[i], piece.Ranges[i], piece)
		forms, ranges = append(forms, f), append(ranges, values)
	}
	return forms, ranges
}

// states returns the piece of a box of coordinates.
func (h shear) states(space *zonotope.Space, step int, b box) *flow.Piece {
	piece := flow.NewPiece(step, slices.Clone(b))
	if !slices.ContainsFunc(h, func(row []float64) bool { return row != nil }) {
		return piece
	}
	space.Reset(piece.Set)
	for i := range h {
		piece.Set.Forms[i], piece.Ranges[i] = h.plus(space, i, 1, piece.Set.Forms[i], piece.Ranges[i], piece)
	}
	piece.Set = space.Keep(piece.Set.Forms)
	return piece
}

// scales returns about how far each coordinate of some points varies, given the same of the states.
func (h shear) scales(points [][]float64, ofStates []float64) []float64 {
	hull, scales := emptyBox(len(h)), slices.Clone(ofStates)
	for _, x := range points {
		hull.addPoint(h.point(x))
	}
	for i, row := range h {
		if row != nil {
			scales[i] = math.Max(hull[i].Width(), 1e-2*ofStates[i])
		}
	}
	return scales
}
