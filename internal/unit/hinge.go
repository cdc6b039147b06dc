package unit

import (
	"math"
	"math/big"

	"eqtree/internal/interval"
)

// A Hinge of slope s is z > 0 ? z : s·z. Slope -1 is abs.
type Hinge float64

// The hinges that have names.
const (
	ReLU     Hinge = 0
	Identity Hinge = 1
)

// Name implements Kind.
func (Hinge) Name() string { return "ReLU" }

// Defined implements Kind.
func (Hinge) Defined(interval.Interval) bool { return true }

func (h Hinge) slopeAt(z float64) float64 {
	if z > 0 {
		return 1
	}
	return float64(h)
}

// Estimate implements Kind.
func (h Hinge) Estimate(z float64) (value, slope float64) { return h.slopeAt(z) * z, h.slopeAt(z) }

// Exact implements Kind.
func (h Hinge) Exact(z *big.Rat) *big.Rat {
	value := new(big.Rat).SetFloat64(h.slopeAt(float64(z.Sign())))
	return value.Mul(value, z)
}

// Enclose implements Kind.
func (h Hinge) Enclose(z interval.Interval) interval.Interval {
	if h == Identity || z.Lower >= 0 {
		return z
	}
	if h == ReLU {
		return interval.Interval{Upper: max(z.Upper, 0)}
	}
	values := interval.Interval{Lower: z.Lower, Upper: min(z.Upper, 0)}.Times(interval.Point(float64(h)))
	if values.Upper = max(values.Upper, z.Upper); h < 0 {
		values.Lower = max(values.Lower, 0)
	}
	return values
}

// Derivative implements Kind.
func (h Hinge) Derivative(z interval.Interval) interval.Interval {
	left, right := h.slopeAt(z.Lower), h.slopeAt(z.Upper)
	return interval.Interval{Lower: min(left, right), Upper: max(left, right)}
}

// Excess implements Kind.
func (h Hinge) Excess(weight, slope float64, z interval.Interval) float64 {
	doubt := rounding*(math.Abs(weight)*(1+math.Abs(float64(h)))+math.Abs(slope))*z.Magnitude() + underflow
	if crossesZero(z) {
		return max((weight*float64(h)-slope)*z.Lower, (weight-slope)*z.Upper, 0) + doubt
	}
	rise := weight*h.slopeAt(z.Upper) - slope
	return max(rise*z.Lower, rise*z.Upper) + doubt
}

// Relax implements Kind: the chord on one side, and the longer piece on the other.
func (h Hinge) Relax(z interval.Interval) Relaxation {
	below, above := h.slopeAt(z.Upper), h.slopeAt(z.Upper)
	if crossesZero(z) {
		below, above = h.slopeAt(z.Lower+z.Upper), (z.Upper-float64(h)*z.Lower)/(z.Upper-z.Lower)
		if h > 1 {
			below, above = above, below
		}
	}
	return Relaxation{Line{below, -h.Excess(-1, -below, z)}, Line{above, h.Excess(1, above, z)}, h.Enclose(z), 0}
}

// Split implements Kind.
func (h Hinge) Split(z interval.Interval) (at float64, ok bool) {
	return 0, h != Identity && crossesZero(z)
}
