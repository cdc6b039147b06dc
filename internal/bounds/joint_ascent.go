package bounds

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// This file prices the columns of the joint bound. It proves nothing.

const (
	rank    = kernel.Block
	ascents = 8
)

// An ascent holds a vector for each column, in place of its number.
type ascent struct {
	vectors, images, pulls kernel.Matrix
	gradient               kernel.Matrix // a row for each entry of the vectors
	lengths                []float64     // of each pair's image
	prices                 []float64     // the multiplier of each column
}

// ascend estimates the most that the rest of the sum can be. If that is below limit, it prices the columns.
func (o *Optimizer) ascend(limit float64) (value float64) {
	j := &o.joint
	j.vectors.Reshape(j.width, rank)
	for i := range j.vectors.Data { // any start in general position will do
		j.vectors.Data[i] = float64(int8(uint32(i*i+i)*2654435761>>24)) + 0.5
	}
	j.lengths, j.prices = kernel.Zeros(j.lengths, len(o.pairs)), kernel.Zeros(j.prices, j.width)
	for step := 0; ; step++ {
		if value = o.carryForward(); !(value < limit) && step > 0 {
			return value
		}
		if o.pullBack(); step == ascents {
			break
		}
		for r := range rank {
			for column, v := range j.gradient.Row(r)[:j.width] {
				j.vectors.Data[column*rank+r] = v + tiny
			}
		}
	}
	const shortest = 0.05
	for column := range j.prices {
		j.prices[column] = j.pullOn(column) / 2 / max(length(j.vectors.Row(column)), shortest)
	}
	return value
}

// carryForward makes each vector as long as it may be, and returns the value of the sum.
func (o *Optimizer) carryForward() float64 {
	j, pairs := &o.joint, len(o.pairs)
	j.images.Reset(pairs+1, rank)
	a, value, column, first := j.rows.Row(pairs), 0.0, 0, 0
	for k := 0; column < j.width; k++ {
		l := &o.net.layers[k]
		for ; column < l.width; column++ {
			vector, longest := (*[rank]float64)(j.vectors.Row(column)), 1.0
			if row := j.rowOf[column]; row >= 0 {
				longest = j.lengths[row]
			}
			factor := longest / (length(vector[:]) + tiny)
			for r := range vector {
				vector[r] *= factor
			}
		}
		own := o.pairsOf(l)
		kernel.MulAdd(j.images.At(first, 0), j.rows.At(first, 0), j.vectors, len(own), l.width, rank)
		for _, p := range own {
			if j.lengths[first] = length(j.images.Row(first)); l.width == j.width {
				value += math.Abs(a[o.column(p.second)]) * j.lengths[first]
			}
			first++
		}
	}
	kernel.MulAdd(j.images.At(pairs, 0), j.rows.At(pairs, 0), j.vectors, 1, j.width, rank)
	return value + floats.Dot(j.images.Row(pairs), j.vectors.Row(0))
}

// pullBack finds the gradient of that value. A pair passes on what its own vector is worth.
func (o *Optimizer) pullBack() {
	j, end := &o.joint, len(o.pairs)
	a := j.rows.Row(end)
	j.pulls.Reshape(rank, end)
	j.gradient.Reset(rank, kernel.Stride(j.width))
	for r, v := range j.vectors.Row(0) {
		kernel.AddScaled(j.gradient.Row(r)[:j.width], v, a[:j.width])
		j.gradient.Row(r)[0] = j.images.Row(end)[r]
	}
	for k := len(o.net.layers) - 2; k >= 0; k-- {
		l := &o.net.layers[k]
		own := o.pairsOf(l)
		end -= len(own)
		for i := range own {
			column := o.column(own[i].second)
			worth := math.Abs(a[column])
			if column < j.width {
				worth = j.pullOn(column)
			}
			worth /= j.lengths[end+i] + tiny
			for r, v := range j.images.Row(end + i) {
				j.pulls.Data[r*j.pulls.Stride+i] = worth * v
			}
		}
		kernel.MulAdd(j.gradient, j.pulls, j.rows.At(end, 0), rank, len(own), kernel.Stride(l.width))
	}
}

func (a *ascent) pullOn(column int) float64 {
	sum := 0.0
	for r := range rank {
		v := a.gradient.Data[r*a.gradient.Stride+column]
		sum += v * v
	}
	return math.Sqrt(sum)
}

func length(vector []float64) float64 {
	v := (*[rank]float64)(vector)
	return math.Sqrt((v[0]*v[0] + v[1]*v[1]) + (v[2]*v[2] + v[3]*v[3]) + ((v[4]*v[4] + v[5]*v[5]) + (v[6]*v[6] + v[7]*v[7])))
}
