package unit

import (
	"math"

	"eqtree/internal/kernel"
)

// GELU is z·Φ(z), for the normal distribution Φ.
var GELU Kind = &curve{
	name: "Gelu", sample: geluAt, bends: []float64{-math.Sqrt2, math.Sqrt2},
	image: between(-0.17, math.Inf(1)), bent: between(-8, 8), exact: onlyAt(0, 0),
}

// TanhGELU is GELU with (1 + tanh(√(2/π)·(z + 0.044715·z³)))/2 in place of Φ.
var TanhGELU Kind = &curve{
	name: "Gelu", sample: tanhGELUAt, bends: []float64{-1.418504008790828355548, 1.418504008790828355548},
	image: between(-0.1701, math.Inf(1)), bent: between(-8, 8), exact: onlyAt(0, 0),
}

// Φ(z) = (1 + erf(z/√2))/2. The doubts of erf allow for rounding its argument.
func geluAt(z, _ float64) sample {
	const half = 0.5 / math.Sqrt2
	s := erfAt(z/math.Sqrt2, 0)
	return gated(z, sample{(1 + s.value) / 2, s.valueDoubt, half * s.slope, s.slopeDoubt})
}

// The gate is the sigmoid of an argument u that is off by less than rounding·|u|.
// That moves the sigmoid by its slope times as much, and the slope by that share.
func tanhGELUAt(z, _ float64) sample {
	const scale, cubic, saturated = 2 * math.Sqrt2 / math.SqrtPi, 0.044715, 30
	x := min(max(z, -saturated), saturated)
	u, pace := scale*(x+cubic*x*x*x), scale*(1+3*cubic*x*x)
	s, shift := sigmoidAt(u, kernel.Decay(math.Abs(u))), 2*rounding*math.Abs(u)
	return gated(z, sample{s.value, s.valueDoubt + shift*s.slope, pace * s.slope, pace * (s.slopeDoubt + (shift+2*rounding)*s.slope)})
}
