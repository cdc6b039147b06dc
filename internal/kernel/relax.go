package kernel

import "math"

// Lines holds, for each of some units, the numbers by which Substitute replaces it.
type Lines struct{ Slope, SlopeGap, Offset, OffsetGap []float64 }

// Substitute takes the coefficients a of the units from first on. It stores each
// a·Slope + |a|·SlopeGap in factors, and returns the sum of a·Offset + |a|·OffsetGap.
func (l *Lines) Substitute(factors, coefficients []float64, first int) float64 {
	n := len(coefficients)
	if n == 0 {
		return 0
	}
	return substitute(factors[:n], coefficients, l.Slope[first:][:n], l.SlopeGap[first:][:n], l.Offset[first:][:n], l.OffsetGap[first:][:n])
}

func substitutePortable(factors, coefficients, slope, slopeGap, offset, offsetGap []float64) (sum float64) {
	for i, a := range coefficients {
		size := math.Abs(a)
		factors[i] = a*slope[i] + size*slopeGap[i]
		sum += a*offset[i] + size*offsetGap[i]
	}
	return sum
}

// DotAbs returns the sum of each |x| times its weight.
func DotAbs(x, weights []float64) float64 { return dotAbs(x, weights[:len(x)]) }

func dotAbsPortable(x, weights []float64) (sum float64) {
	for i, v := range x {
		sum += math.Abs(v) * weights[i]
	}
	return sum
}

// AddWithin adds factor·x to sum, and keeps each entry between two limits. A NaN becomes the
// lower one. Their length is a multiple of Block.
func AddWithin(sum []float64, factor float64, x []float64, lower, upper float64) {
	if n := Stride(len(sum)); n > 0 {
		addWithin(sum[:n:len(sum)], factor, x[:n], lower, upper)
	}
}

func addWithinPortable(sum []float64, factor float64, x []float64, lower, upper float64) {
	for i, v := range x {
		if sum[i] += factor * v; !(sum[i] > lower) {
			sum[i] = lower
		} else if sum[i] > upper {
			sum[i] = upper
		}
	}
}
