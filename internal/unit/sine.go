package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Sin and Cos take radians.
var (
	Sin Kind = &curve{
		name: "Sin", sample: func(z, _ float64) sample { return sineAt(z, 0) }, bends: []float64{0}, convex: true, wave: true,
		image: between(-1, 1), bent: interval.Whole(), exact: onlyAt(0, 0),
	}
	Cos Kind = &curve{
		name: "Cos", sample: func(z, _ float64) sample { return sineAt(z, 1) }, bends: []float64{-math.Pi / 2}, convex: true, wave: true,
		image: between(-1, 1), bent: interval.Whole(), exact: onlyAt(0, 1),
	}
)

// Past farthestAngle, nothing is promised of a sine but that it lies within ±1.
const farthestAngle = 1 << 20

// sineAt samples sin(z + quarters·π/2).
func sineAt(z float64, quarters int) sample {
	const (
		quarterHigh = 0x1.921fb544p0 // 31 bits, so its multiples are exact
		quarterLow  = math.Pi/2 - quarterHigh
	)
	sin, cos, doubt := 0.0, 0.0, curveError/2
	if math.Abs(z) <= farthestAngle {
		k := math.Round(z * (2 / math.Pi))
		r := (z - k*quarterHigh) - k*quarterLow
		// At |r| ≤ 0.79 the rest of each series is below 2^-58, and each step damps the
		// earlier errors.
		for _, c := range [...][2]float64{
			{1.0 / 355687428096000, 1.0 / 20922789888000}, {1.0 / 1307674368000, 1.0 / 87178291200}, {1.0 / 6227020800, 1.0 / 479001600},
			{1.0 / 39916800, 1.0 / 3628800}, {1.0 / 362880, 1.0 / 40320}, {1.0 / 5040, 1.0 / 720}, {1.0 / 120, 1.0 / 24}, {1.0 / 6, 0.5}, {1, 1},
		} {
			sin, cos = c[0]-r*r*sin, c[1]-r*r*cos
		}
		sin, quarters = sin*r, quarters+int(k)
	} else {
		sin, cos = math.Sincos(z)
		doubt = 2
	}
	for range quarters & 3 {
		sin, cos = cos, -sin
	}
	return sample{sin, doubt, cos, doubt}
}
