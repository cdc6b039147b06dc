//go:build !purego

package kernel

import "math"

func substitute(factors, coefficients, slope, slopeGap, offset, offsetGap []float64) float64 {
	if !accelerated {
		return substitutePortable(factors, coefficients, slope, slopeGap, offset, offsetGap)
	}
	return substituteAVX2(&factors[0], &coefficients[0], &slope[0], &slopeGap[0], &offset[0], &offsetGap[0], len(factors))
}

func dotAbs(x, weights []float64) float64 {
	if !accelerated || len(x) < Lanes {
		return dotAbsPortable(x, weights)
	}
	return dotAbsAVX2(&x[0], &weights[0], len(x))
}

// decayConstants are what decayAVX2 broadcasts. Adding the second rounds to an integer,
// which the low bits then hold together with the exponent's bias.
var decayConstants = [...]float64{
	vanished, 0x1.8p52 + 1023, -1 / math.Ln2, -ln2High, -ln2Low,
	1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1,
}

func decayAll(e, z []float64, pace float64) {
	if !accelerated || len(z) < Lanes {
		decayAllPortable(e, z, pace)
		return
	}
	decayAVX2(&e[0], &z[0], &decayConstants[0], pace, len(z)&^(Lanes-1))
}

//go:noescape
func substituteAVX2(factors, coefficients, slope, slopeGap, offset, offsetGap *float64, n int) float64

//go:noescape
func dotAbsAVX2(x, weights *float64, n int) float64

//go:noescape
func decayAVX2(e, z, constants *float64, pace float64, n int)

func addWithin(sum []float64, factor float64, x []float64, lower, upper float64) {
	if !accelerated {
		addWithinPortable(sum, factor, x, lower, upper)
		return
	}
	addWithinAVX2(&sum[0], &x[0], factor, lower, upper, len(sum))
}

//go:noescape
func addWithinAVX2(sum, x *float64, factor, lower, upper float64, n int)
