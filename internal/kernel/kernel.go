// Package kernel holds the hot floating-point loops. Each has a portable
// version, and an AVX2/FMA one that is chosen at run time. The two round
// differently, so callers' error bounds hold for any order of summation, fused
// or not.
//
// Affine forms are stored in groups of Lanes. A group is one vector of radii and
// then one vector per coefficient, the constant last.
package kernel

import "math"

// Lanes is the number of forms in a group.
const Lanes = 4

// Accumulate sets dst to src plus a sum of forms. Term k is a radius and width
// coefficients at terms[k*(width+1):], and form i takes it weights[rows[k]+i]
// times; radii grow by the magnitude of that. dst must not overlap src.
func Accumulate(dst, src []float64, width int, weights []float64, rows []int32, terms []float64) {
	if accelerated && width > 1 && len(rows) > 0 {
		accumulateAVX2(dst, src, width, weights, rows, terms)
		return
	}
	accumulatePortable(dst, src, width, weights, rows, terms)
}

func accumulatePortable(dst, src []float64, width int, weights []float64, rows []int32, terms []float64) {
	copy(dst, src)
	size := Lanes * (width + 1)
	for k, row := range rows {
		term := terms[k*(width+1):][:width+1]
		for g := 0; g*size < len(dst); g++ {
			w := (*[Lanes]float64)(weights[int(row)+g*Lanes:])
			group := dst[g*size:][:size]
			for lane, v := range w {
				group[lane] += math.Abs(v) * term[0]
			}
			for c, factor := range term[1:] {
				column := (*[Lanes]float64)(group[(c+1)*Lanes:])
				column[0] += w[0] * factor
				column[1] += w[1] * factor
				column[2] += w[2] * factor
				column[3] += w[3] * factor
			}
		}
	}
}

// AddScaled adds factor·x to y, whose length is a multiple of Lanes.
func AddScaled(y []float64, factor float64, x []float64) {
	x = x[:len(y)]
	if accelerated {
		addScaledAVX2(y, factor, x)
		return
	}
	addScaledPortable(y, factor, x)
}

func addScaledPortable(y []float64, factor float64, x []float64) {
	for i, v := range x {
		y[i] += factor * v
	}
}

// AddOuter adds column[i]·row to row i of a matrix whose rows have that length, a
// multiple of Lanes.
func AddOuter(matrix, column, row []float64) {
	matrix = matrix[:len(column)*len(row)]
	if accelerated && len(matrix) > 0 {
		addOuterAVX2(matrix, column, row)
		return
	}
	for i, factor := range column {
		addScaledPortable(matrix[i*len(row):], factor, row)
	}
}

// Padded rounds n up to whole groups.
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }
