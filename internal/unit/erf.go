package unit

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/kernel"
)

// Erf is the error function.
var Erf Kind = &curve{
	name: "Erf", sample: erfAt, bends: []float64{0}, convex: true, monotonic: true,
	touch: func(slope float64, piece interval.Interval) float64 {
		return math.Copysign(math.Sqrt(-math.Log(min(max(slope*math.SqrtPi/2, 0), 1))), piece.Middle())
	},
	image: between(-1, 1), bent: between(-6, 6), exact: onlyAt(0, 0),
}

// erf z is its derivative times z·Σ (2z²)^n/(1·3·…·(2n+1)). Term n takes 3n roundings,
// and one more in each later sum. The series stops where the terms at least halve. Far
// out, 1 - erf z is less than the derivative. The doubts also cover two roundings of z.
func erfAt(z, _ float64) sample {
	const step, saturated, vanished = 0x1p-53, 6.5, 27
	x := min(math.Abs(z), vanished)
	slope, share := 2/math.SqrtPi*kernel.Decay(x*x), (6*x*x+16)*step
	s := sample{math.Copysign(1, z), slope + underflow, slope, share*slope + 2*underflow}
	if x < saturated {
		sum, n := 0.0, 0.0
		for term := 1.0; term > step*sum/4 || n < 2*x*x; n++ {
			sum += term
			term *= 2 * x * x / (2*n + 3)
		}
		value := slope * x * sum
		s.value, s.valueDoubt = math.Copysign(value, z), (share+4*n*step)*value+2*step
	}
	return s
}
