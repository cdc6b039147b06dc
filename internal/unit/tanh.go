package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Tanh is the hyperbolic tangent.
var Tanh Kind = &curve{
	name: "Tanh", pace: 2, sample: tanhAt, bends: []float64{0}, convex: true, monotonic: true, touch: tanhTouch,
	image: between(-1, 1), bent: between(-16, 16), exact: onlyAt(0, 0),
}

// With e = exp(-2|z|), the value (1-e)/(1+e) passes on at most half of e's relative
// error, and the derivative 4e/(1+e)² at most all of it. Each adds a few roundings.
func tanhAt(z, e float64) sample {
	share := 1 / (1 + e)
	slope := 4 * e * share * share
	return sample{math.Copysign((1-e)*share, z), curveError / 2, slope, curveError*slope + 4*underflow}
}

// tanhTouch solves 1 - tanh² z = slope, in a form that stays accurate in saturation.
func tanhTouch(slope float64, piece interval.Interval) float64 {
	slope = min(max(slope, 0), 1)
	sum := 1 + math.Sqrt(1-slope)
	return math.Copysign(math.Log(sum*sum/slope)/2, piece.Middle())
}
