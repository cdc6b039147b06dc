package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Exp is the exponential function. From 700 on, it counts as an overflow.
var Exp Kind = &curve{
	name: "Exp", convex: true, monotonic: true,
	pace: 1,
	sample: func(z, e float64) sample {
		if z > 0 {
			e = 1 / e
		}
		return sample{e, curveError*e + underflow, e, curveError*e + underflow}
	},
	touch: func(slope float64, _ interval.Interval) float64 { return math.Log(slope) },
	image: between(0, math.Inf(1)), bent: between(-32, math.Inf(1)), exact: onlyAt(0, 1),
}
