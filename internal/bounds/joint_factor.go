package bounds

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// A factorisation holds the quadratic form of the joint bound as weighted squares.
type factorisation struct {
	squares kernel.Matrix
	weights []float64
	size    float64       // bounds the sum of the sizes of all the form's terms
	panel   kernel.Matrix // the next few rows of the form's matrix, up to its diagonal
	rest    kernel.Matrix // its rows for 1 and the inputs
}

const (
	panelRows   = 4  // as many as the matrix kernel takes at once
	mostCorners = 10 // inputs, for every corner to be tried
)

// factorise bounds the rest of the sum. No column exceeds 1 in size, so rounding costs a
// share of the terms' sizes for each operation that an entry of the form goes through.
func (o *Optimizer) factorise() float64 {
	const (
		// A price that is too low by a little costs far more than one that is too high.
		markUp, leastPivot = 1.1, 0.6
		shortest           = 0.02
	)
	j, inputs := &o.joint, o.system.Inputs
	a, most := j.rows.Row(len(o.pairs)), len(o.pairs)+j.width
	j.squares.Reshape(most, kernel.Stride(j.width))
	j.rest.Reshape(1+inputs, 1+inputs)
	j.weights, j.size = j.weights[:0], j.sizeOf(a[:j.width])
	bound := 0.0
	for column := j.width; column < len(j.rowOf); column++ {
		if k, c := j.rowOf[column], math.Abs(a[column]); k >= 0 && c > 0 { // c·|s| ≤ w·s² + c²/4w
			w := c/2/max(j.lengths[k], shortest) + tiny
			bound += c / w * c / 4
			j.addSquare(w, j.rows.Row(k)[:j.width], 0)
		}
	}
	for column, left := j.width-1, 0; column >= 0; column-- {
		if left == 0 {
			left = min(panelRows, column+1)
			j.fillPanel(column+1-left, left)
		}
		left--
		h := j.panel.Row(left)[:column+1]
		if h[0] += a[column] / 2; column <= inputs {
			copy(j.rest.Row(column), h)
			continue
		}
		pivot := max(markUp*j.prices[column]-h[column], leastPivot*max(j.prices[column], h[column]), 0x1p-200)
		price := (h[column] + pivot) * inflate
		j.addSquare(1/pivot, h[:column], left)
		if k := j.rowOf[column]; k < 0 {
			bound += price
		} else {
			bound += price * (1 + 1/theta) * j.errors[k] * j.errors[k]
			j.addSquare(price*(1+theta), j.rows.Row(k)[:column], left)
		}
	}
	roundings := float64(most + inputs*inputs + 4<<(2*min(inputs, mostCorners))) // each corner inherits the errors of all before it
	return (bound+j.largestAtCorners())*inflate + roundings*0x1p-50*j.size + tiny
}

// fillPanel works out so many rows of the form's matrix, from first on.
func (j *jointBound) fillPanel(first, rows int) {
	j.factors.Reshape(rows, len(j.weights))
	for k, w := range j.weights {
		for r, v := range j.squares.Data[k*j.squares.Stride+first:][:rows] {
			j.factors.Data[r*len(j.weights)+k] = w * v
		}
	}
	j.panel.Reset(rows, kernel.Stride(first+rows))
	kernel.MulAdd(j.panel, j.factors, j.squares, rows, len(j.weights), j.panel.Stride)
}

// addSquare adds weight·(row·y)² to the form, and to the panel's rows that are left. Those
// are for the last columns of the row.
func (j *jointBound) addSquare(weight float64, row []float64, left int) {
	into := j.squares.Row(len(j.weights))
	clear(into[copy(into, row):])
	reach := j.sizeOf(row)
	j.weights, j.size = append(j.weights, weight), j.size+weight*reach*reach
	for r, v := range row[len(row)-left:] {
		kernel.AddScaled(j.panel.Row(r)[:len(row)], weight*v, row)
	}
}

// largestAtCorners bounds what is left, a form in 1 and the inputs that is convex in each. If
// they are few it tries every corner, each of which differs from the last in one sign.
func (j *jointBound) largestAtCorners() float64 {
	n := j.rest.Stride
	for i := range n {
		for k := range i {
			j.rest.Data[k*n+i] = j.rest.Data[i*n+k]
		}
	}
	if n-1 > mostCorners {
		return floats.Norm(j.rest.Data, 1)
	}
	var pulls [1 + mostCorners]float64 // the form's matrix times the corner
	for i := range n {
		pulls[i] = floats.Sum(j.rest.Row(i))
	}
	value, corner := floats.Sum(pulls[:]), uint(0)
	most := value
	for step := uint(1); step < 1<<(n-1); step++ {
		i := 1 + bits.TrailingZeros(step)
		sign := 1 - 2*float64(corner>>i&1)
		value += 4 * (j.rest.Data[i*n+i] - sign*pulls[i])
		for k, v := range j.rest.Row(i) {
			pulls[k] -= 2 * sign * v
		}
		most, corner = max(most, value), corner^1<<i
	}
	return most
}
