package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Sqrt is the square root, which IEEE 754 rounds correctly.
var Sqrt Kind = &curve{
	name: "Sqrt", monotonic: true, defined: func(z interval.Interval) bool { return z.Lower >= 0 },
	sample: func(z, _ float64) sample {
		root := math.Sqrt(math.Abs(z)) // -0 too has a positive slope
		return sample{root, rounding * root, 0.5 / root, rounding / root}
	},
	touch: func(slope float64, _ interval.Interval) float64 {
		return max(0.25/(slope*max(slope, 0)+underflow), underflow)
	},
	image: between(0, math.Inf(1)), bent: interval.Whole(), exact: onlyAt(0, 0),
}

// InverseSqrt is 1/√z, by which a layer is normalised.
var InverseSqrt Kind = &curve{
	name: "Sqrt", convex: true, monotonic: true, defined: isPositive,
	sample: func(z, _ float64) sample {
		value := 1 / math.Sqrt(z)
		slope := value / z / 2
		return sample{value, rounding * value, -slope, rounding*slope + underflow}
	},
	touch: func(slope float64, _ interval.Interval) float64 { return math.Pow(max(-2*slope, 0), -2.0/3) },
	image: between(0, math.Inf(1)), bent: interval.Whole(), exact: onlyAt(1, 1),
}
