package unit

import (
	"eqtree/internal/interval"
)

// Sigmoid is 1/(1 + exp -z).
var Sigmoid Kind = &curve{
	name: "Sigmoid", pace: 1, sample: sigmoidAt, bends: []float64{0}, convex: true, monotonic: true,
	touch: func(slope float64, piece interval.Interval) float64 { return 2 * tanhTouch(4*slope, piece) },
	image: between(0, 1), bent: between(-32, 32), exact: onlyAt(0, 0.5),
}

func sigmoidAt(z, e float64) sample {
	share := 1 / (1 + e)
	value, slope := share, e*share*share
	if z < 0 {
		value *= e
	}
	return sample{value, curveError*value + underflow, slope, curveError*slope + underflow}
}
