package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Log is the natural logarithm.
var Log Kind = &curve{
	name: "Log", sample: logAt, monotonic: true, defined: isPositive,
	touch: func(slope float64, _ interval.Interval) float64 { return 1 / max(slope, 0) },
	image: interval.Whole(), bent: interval.Whole(), exact: onlyAt(1, 0),
}

func isPositive(z interval.Interval) bool { return z.Lower > 0 }

// With z = m·2^k and m within a factor of √2 of 1, log z = k·log 2 + log m.
func logAt(z, _ float64) sample {
	m, k := math.Frexp(z)
	if m < 1/math.Sqrt2 {
		m, k = 2*m, k-1
	}
	whole, part := float64(k)*math.Ln2, twiceAtanh((m-1)/(m+1))
	return sample{whole + part, curveError * (math.Abs(whole) + math.Abs(part)), 1 / z, rounding/z + underflow}
}

// twiceAtanh returns log((1+s)/(1-s)) for |s| ≤ 1/3, to within a few roundings. The
// series has terms of one sign, and leaves less than 2^-58 after these.
func twiceAtanh(s float64) float64 {
	sum := 0.0
	for _, c := range [...]float64{1.0 / 33, 1.0 / 31, 1.0 / 29, 1.0 / 27, 1.0 / 25, 1.0 / 23, 1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9, 1.0 / 7, 1.0 / 5, 1.0 / 3, 1} {
		sum = sum*(s*s) + c
	}
	return 2 * s * sum
}
