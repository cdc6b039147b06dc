package expr

import (
	"math"
)

// Orders is how many of the ways in which a runtime may add up a sum Single knows.
const Orders = 4

// Single returns the results at x with every step rounded to float32.
func (f *Function) Single(x []float32, order int) []float32 {
	sum := [Orders]func(*Affine, []float32) float32{roundedSum[float32], fusedSum, biasFirstSum, laneSum}[order]
	columns, _ := estimate(f, x, sum)
	return sums(f.Results, columns, sum)
}

// fused is a fused multiply-add, but for a rare double rounding.
func fused(w float64, x, z float32) float32 {
	return float32(math.FMA(float64(float32(w)), float64(x), float64(z)))
}

func fusedOnto(z float32, a *Affine, columns []float32) float32 {
	for column, w := range a.Summands() {
		z = fused(w, columns[column], z)
	}
	return z
}

func fusedSum(a *Affine, columns []float32) float32 {
	return fusedOnto(0, a, columns) + float32(a.Bias)
}

func biasFirstSum(a *Affine, columns []float32) float32 {
	return fusedOnto(float32(a.Bias), a, columns)
}

// laneSum keeps eight partial sums, as a vector unit does.
func laneSum(a *Affine, columns []float32) float32 {
	var z [8]float32
	for column, w := range a.Summands() {
		lane := &z[(column-a.First)&7]
		*lane = fused(w, columns[column], *lane)
	}
	return ((z[0] + z[1]) + (z[2] + z[3])) + ((z[4] + z[5]) + (z[6] + z[7])) + float32(a.Bias)
}
