package unit

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/interval"
)

// Floor is the largest integer that is at most z.
type Floor struct{ total }

// Name implements Kind.
func (Floor) Name() string { return "Floor" }

// Estimate implements Kind.
func (Floor) Estimate(z float64) (value, slope float64) { return math.Floor(z), 0 }

// Exact implements Kind.
func (Floor) Exact(z *big.Rat) *big.Rat { return new(big.Rat).SetInt(exact.Floor(z)) }

// Enclose implements Kind.
func (Floor) Enclose(z interval.Interval) interval.Interval {
	return between(math.Floor(z.Lower), math.Floor(z.Upper))
}

// Derivative implements Kind.
func (Floor) Derivative(z interval.Interval) interval.Interval {
	if math.Floor(z.Lower) == math.Floor(z.Upper) {
		return interval.Interval{}
	}
	return between(0, math.Inf(1))
}

// Excess implements Kind. The corners of the stairs lie on two lines, so only the
// first and the last jump matter.
func (f Floor) Excess(weight, slope float64, z interval.Interval) float64 {
	values := f.Enclose(z)
	most := max(weight*values.Lower-slope*z.Lower, weight*values.Upper-slope*z.Upper)
	if values.Lower < values.Upper {
		most = max(most, max((weight-slope)*(values.Lower+1), (weight-slope)*values.Upper)+max(0, -weight))
	}
	return most + rounding*(math.Abs(weight)+math.Abs(slope))*(z.Magnitude()+2) + underflow
}

// Relax implements Kind.
func (f Floor) Relax(z interval.Interval) Relaxation {
	values := f.Enclose(z)
	if values.Upper-values.Lower > 1 {
		return Relaxation{Line{1, -1}, Line{1, 0}, values, 0}
	}
	return Relaxation{Line{0, values.Lower}, Line{0, values.Upper}, values, 0}
}

// Split implements Kind. It cuts at a jump, and then just short of it.
func (f Floor) Split(z interval.Interval) (at float64, ok bool) {
	values := f.Enclose(z)
	if at = values.Clamp(math.Ceil(values.Middle())); at == z.Upper {
		at -= finest * max(1, math.Abs(at))
	}
	return at, values.Lower < values.Upper && z.Lower < at && at < z.Upper
}
