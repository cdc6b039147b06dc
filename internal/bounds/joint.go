package bounds

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// Bands let every pair be at its worst for every later unit at once, so their gaps add up over
// all paths through the network. This file bounds them jointly, by the semidefinite
// relaxation that LipSDP uses. With n open units a layer, that is tighter by about √n.
//
// Each open unit is written as a line plus a noise y. That of a pair's second unit is at most
// |δ| times half the range of their slopes, and any other is at most its gap. Scaled, a sum of
// conditions is a·y, where y₀ = 1, an input or a gap has yⱼ² ≤ 1, and a pair has yⱼ² ≤ (dⱼ·y)²
// for a row dⱼ over earlier columns. From the last column down, the sum is held as a constant,
// a linear term and a sum of squares, whose part in yⱼ is
//
//	H·yⱼ² + 2·yⱼ·(h·y) ≤ (H + p)·yⱼ² + (h·y)²/p    for any p > 0.
//
// That is a Cholesky factorisation which cannot fail. Good p come from a few steps of ascent
// on vectors in place of the numbers y (Burer and Monteiro), which only propose.
const (
	leastJointPairs  = 8
	mostJointColumns = 640 // the cost is cubic
	// A pair's row is known to within an error e, and (s + e)² ≤ (1 + θ)·s² + (1 + 1/θ)·e².
	theta = 0x1p-10
)

// A jointBound is the scratch space of that bound.
type jointBound struct {
	// rows has dⱼ for each pair, and then a. Columns from width on are in no dⱼ.
	rows     kernel.Matrix
	width    int
	errors   []float64 // of each dⱼ
	scales   []float64 // of each column
	rowOf    []int     // the pair of each column, or -1
	parallel []band
	sum      []float64 // the weighted conditions over the net's columns

	ones    []float64
	factors kernel.Matrix
	ascent
	factorisation
}

// refutedJointly reports whether the last bound's weighted conditions are negative throughout.
// If not, it estimates by what factor their noise is too large, or gives 0.
func (o *Optimizer) refutedJointly() (refuted bool, excess float64) {
	if len(o.pairs) < leastJointPairs {
		return false, 0
	}
	last := o.ranges[o.pairs[len(o.pairs)-1].second].Unit
	j, l := &o.joint, 0
	for ; o.net.layers[l].ids[len(o.net.layers[l].ids)-1] < last; l++ {
	}
	if j.width = o.net.layers[l].width; j.width > mostJointColumns {
		return false, 0
	}
	constant := o.expand()
	// What no row mentions is at its worst on its own.
	a := j.rows.Row(len(o.pairs))
	for column := j.width; column < len(j.rowOf); column++ {
		if k := j.rowOf[column]; k >= 0 {
			constant += math.Abs(a[column]) * j.errors[k] * inflate
		} else {
			constant += math.Abs(a[column]) * inflate
		}
	}
	if !(constant < 0) {
		return false, 0
	}
	excess = o.ascend(-constant) / -constant
	return excess < 1 && constant+o.factorise() < 0, excess
}

// expand fills the rows, and returns the constant of the sum with its rounding errors.
func (o *Optimizer) expand() float64 {
	j, conditions, pairs := &o.joint, o.net.conditions(), len(o.pairs)
	j.rows.Reset(pairs+1, conditions.rows.Stride)
	copy(j.rows.Row(pairs), j.sum)
	j.scales, j.rowOf, j.parallel = kernel.Zeros(j.scales, conditions.width), kernel.Zeros(j.rowOf, conditions.width), append(j.parallel[:0], o.bands...)
	for column := range j.rowOf {
		j.rowOf[column] = -1
	}
	for u := range o.ranges {
		if band := &j.parallel[u]; band.slopeGap != 0 { // a hinge, whose chord is the best slope
			chord := band.slope + math.Copysign(1, 1-o.unit(u).Slope)*band.slopeGap
			*band = o.newBand(o.linesAlong(u, chord), o.slacks[u])
		}
		j.scales[o.column(u)] = j.parallel[u].offsetGap
	}
	for _, p := range o.pairs {
		j.parallel[p.second] = band{slope: p.slopes.Middle()}
	}
	first := pairs // the rows from here on have been begun
	for k := len(o.net.layers) - 2; k >= 0; k-- {
		l := &o.net.layers[k]
		own, firstUnit := o.pairsOf(l), l.width-o.column(0)
		j.factors.Reshape(pairs+1-first, len(l.ids))
		for r := first; r <= pairs; r++ {
			row, factors := j.rows.Row(r), j.factors.Row(r-first)
			units, bands := row[l.width:][:len(factors)], j.parallel[firstUnit:][:len(factors)]
			for i := range own {
				units[own[i].first-firstUnit] += units[own[i].second-firstUnit]
			}
			offset := 0.0
			for i, c := range units {
				factors[i], offset = c*bands[i].slope, offset+c*bands[i].offset
			}
			for i := range own {
				factors[own[i].first-firstUnit] -= factors[own[i].second-firstUnit]
			}
			row[0] += offset
		}
		kernel.MulAdd(j.rows.At(first, 0), j.factors, l.rows, pairs+1-first, len(l.ids), l.rows.Stride)
		first -= len(own)
		for i, p := range own {
			floats.SubTo(j.rows.Row(first + i)[:l.width], l.rows.Row(p.second - firstUnit)[:l.width], l.rows.Row(p.first - firstUnit)[:l.width])
		}
	}
	return o.scaleRows()
}

// scaleRows puts the rows over columns that are at most 1 in size.
func (o *Optimizer) scaleRows() (constant float64) {
	j, inputs := &o.joint, o.system.Inputs
	j.errors, j.lengths = kernel.Zeros(j.errors, len(o.pairs)), kernel.Zeros(j.lengths, inputs)
	centres := j.lengths
	for i := range inputs {
		centres[i], j.scales[1+i] = o.node.Box.At(i).Ball()
	}
	j.scales[0] = 1
	scale := func(row []float64, by float64) (rounding float64) {
		rounding = kernel.DotAbs(row[:1+inputs], o.magnitudes[:1+inputs])
		row[0] += floats.Dot(row[1:1+inputs], centres)
		for i, s := range j.scales[:len(row)] {
			row[i] *= s * by
		}
		return o.gamma * (rounding*by + j.sizeOf(row))
	}
	for k, p := range o.pairs { // a row mentions only the pairs before it
		middle, radius := p.slopes.Ball()
		slack := o.slacks[p.first] + o.slacks[p.second]
		doubt, column := (math.Abs(middle)+radius)*slack, o.column(p.second)
		j.rowOf[column], j.scales[column] = k, (radius*p.size+doubt)*inflate+tiny
		j.errors[k] = (scale(j.rows.Row(k)[:min(j.width, column)], radius/j.scales[column]) + doubt/j.scales[column]) * inflate
	}
	a := j.rows.Row(len(o.pairs))[:len(j.scales)]
	doubt := scale(a, 1) + o.sumSlack
	constant, a[0] = a[0]+doubt*inflate+tiny, 0
	return constant
}

// sizeOf returns the sum of a row's magnitudes.
func (j *jointBound) sizeOf(row []float64) float64 {
	for len(j.ones) < len(row) {
		j.ones = append(j.ones, 1)
	}
	return kernel.DotAbs(row, j.ones[:len(row)])
}
