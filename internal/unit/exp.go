package unit

import (
	"math"

	"eqtree/internal/interval"
)

// Exp is the exponential function. From 700 on, it counts as an overflow.
var Exp Kind = &curve{
	name: "Exp", convex: true, monotonic: true,
	at: func(z float64) sample {
		e := decay(math.Abs(z))
		if z > 0 {
			e = 1 / e
		}
		return sample{e, curveError*e + underflow, e, curveError*e + underflow}
	},
	touch: func(slope float64, _ interval.Interval) float64 { return math.Log(slope) },
	image: between(0, math.Inf(1)), bent: between(-32, math.Inf(1)), exact: onlyAt(0, 1),
}

// decay returns exp(-x) for x ≥ 0, to within 2^-50 of itself plus underflow.
func decay(x float64) float64 {
	const (
		vanished = 700             // exp(-700) < underflow
		ln2High  = 0x1.62e42feep-1 // 32 bits, so its multiples are exact
		ln2Low   = math.Ln2 - ln2High
	)
	if !(x < vanished) {
		return 0
	}
	k := int(x*(1/math.Ln2) + 0.5)
	r := (float64(k)*ln2High - x) + float64(k)*ln2Low
	// At |r| ≤ 0.35 the rest of the series is below 2^-56. Each step damps the earlier
	// errors by |r|, so the sum is within 6 roundings of exp r.
	e := 1.0 / 6227020800
	for _, c := range [...]float64{1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1} {
		e = e*r + c
	}
	return e * math.Float64frombits(uint64(1023-k)<<52)
}
