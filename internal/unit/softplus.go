package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Softplus is log(1 + exp z).
var Softplus Kind = &curve{
	name: "Softplus", pace: 1, sample: softplusAt, convex: true, monotonic: true,
	touch: func(slope float64, _ interval.Interval) float64 {
		slope = min(max(slope, 0), 1)
		return math.Log(slope / (1 - slope))
	},
	image: between(0, math.Inf(1)), bent: between(-32, 32),
}

// With e = exp(-|z|), the value is max(z, 0) + log(1 + e).
func softplusAt(z, e float64) sample {
	value, slope := max(z, 0)+twiceAtanh(e/(2+e)), 1/(1+e)
	if z < 0 {
		slope *= e
	}
	return sample{value, curveError*value + 2*underflow, slope, curveError*slope + 2*underflow}
}

// Rivals returns for each of two or more scores the log of the sum of the others'
// exponentials, so that its softmax is the sigmoid of its lead over that. join(a, b)
// must return a + softplus(b - a). It is called three times a score at most.
func Rivals[T any](scores []T, join func(a, b T) T) []T {
	last := len(scores) - 1
	rivals, before, after := make([]T, len(scores)), scores[0], scores[last]
	for i := last - 1; i >= 0; i-- {
		if rivals[i] = after; i > 0 {
			after = join(scores[i], after)
		}
	}
	for i := 1; i < last; i++ {
		rivals[i], before = join(before, rivals[i]), join(scores[i], before)
	}
	rivals[last] = before
	return rivals
}
