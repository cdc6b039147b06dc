package unit

import (
	"math"
	"math/big"

	"eqtree/internal/interval"
)

// Step is z > 0 ? 1 : 0, from which choices are made.
type Step struct{ total }

// Name implements Kind.
func (Step) Name() string { return "a choice" }

// Estimate implements Kind.
func (Step) Estimate(z float64) (value, slope float64) {
	if z > 0 {
		return 1, 0
	}
	return max(z, 0), 0 // NaN stays
}

// Exact implements Kind.
func (Step) Exact(z *big.Rat) *big.Rat { return big.NewRat(int64(max(z.Sign(), 0)), 1) }

// Enclose implements Kind.
func (s Step) Enclose(z interval.Interval) (values interval.Interval) {
	values.Lower, _ = s.Estimate(z.Lower)
	values.Upper, _ = s.Estimate(z.Upper)
	return values
}

// Derivative implements Kind.
func (Step) Derivative(z interval.Interval) interval.Interval {
	if z.Lower <= 0 && 0 < z.Upper {
		return interval.Interval{Upper: math.Inf(1)}
	}
	return interval.Interval{}
}

// Excess implements Kind.
func (Step) Excess(weight, slope float64, z interval.Interval) float64 {
	excess := math.Inf(-1)
	if z.Lower <= 0 {
		excess = max(-slope*z.Lower, -slope*min(z.Upper, 0))
	}
	if z.Upper > 0 {
		excess = max(excess, weight-slope*max(z.Lower, 0), weight-slope*z.Upper)
	}
	return excess + rounding*(math.Abs(weight)+math.Abs(slope)*z.Magnitude()) + underflow
}

// Relax implements Kind.
func (s Step) Relax(z interval.Interval) Relaxation {
	values := s.Enclose(z)
	return Relaxation{Line{0, values.Lower}, Line{0, values.Upper}, values, 0}
}

// Split implements Kind.
func (Step) Split(z interval.Interval) (at float64, ok bool) { return 0, crossesZero(z) }
