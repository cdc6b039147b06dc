package bounds

import (
	"math"

	"eqtree/internal/squash"
)

// rounding covers the few operations that make an intercept.
const rounding = 0x1p-50

// apply estimates the unit's value and slope at z.
func (u Unit) apply(z float64) (value, slope float64) {
	switch {
	case u.Tanh:
		t := math.Tanh(z)
		return t, 1 - t*t
	case z > 0:
		return z, 1
	}
	return u.Slope * z, u.Slope
}

// excess bounds weight·unit(z) - slope·z from above over r, which for a unit
// with a kink contains 0. Any slope gives a valid line; a good one a tight line.
func (u Unit) excess(weight, slope float64, r Range) float64 {
	doubt := rounding * (math.Abs(weight)*(1+math.Abs(u.Slope)) + math.Abs(slope)) * r.magnitude()
	if !u.Tanh {
		return max((weight*u.Slope-slope)*r.Lower, (weight-slope)*r.Upper, 0) + doubt
	}
	if weight == 0 || math.Abs(weight) < rounding*math.Abs(slope) {
		return max(-slope*r.Lower, -slope*r.Upper) + math.Abs(weight) + doubt
	}
	if weight < 0 {
		weight, slope, r.Lower, r.Upper = -weight, -slope, -r.Upper, -r.Lower
	}
	b := weight * squash.Intercept(slope/weight, r.Lower, r.Upper)
	return b + rounding*(math.Abs(b)+math.Abs(slope)*r.magnitude())
}

// slopes returns good slopes for a line below the unit and one above it.
func (u Unit) slopes(r Range) (below, above float64) {
	if u.Tanh {
		if r.Upper-r.Lower < 1e-5 { // the chord would be mostly rounding error
			_, slope := u.apply((r.Lower + r.Upper) / 2)
			return slope, slope
		}
		chord := (math.Tanh(r.Upper) - math.Tanh(r.Lower)) / (r.Upper - r.Lower)
		return chord, chord
	}
	chord, tangent := (r.Upper-u.Slope*r.Lower)/(r.Upper-r.Lower), u.Slope
	if r.Upper > -r.Lower {
		tangent = 1
	}
	if u.Slope > 1 {
		return chord, tangent
	}
	return tangent, chord
}

// values encloses the unit's value over r, up to one rounding.
func (u Unit) values(r Range) (lower, upper float64) {
	if u.Tanh {
		return squash.Estimate(r.Lower) - 2*squash.Error, squash.Estimate(r.Upper) + 2*squash.Error
	}
	return min(u.Slope*r.Lower, 0), max(u.Slope*r.Lower, r.Upper)
}

// A band holds the two lines around a unit in a form that needs no branch:
//
//	a·unit(z) ≤ (a·slope + |a|·slopeGap)·z + a·offset + |a|·offsetGap
//
// for the z that its row computes, with every rounding error in offsetGap.
type band struct{ slope, slopeGap, offset, offsetGap float64 }

// newBand takes the slack of the unit's row, and gamma as in Bounder.
func newBand(u Unit, r Range, slack, gamma float64) band {
	below, above := u.slopes(r)
	low, high := -u.excess(-1, -below, r), u.excess(1, above, r)
	doubt := max(math.Abs(below), math.Abs(above))*slack + gamma*(math.Abs(low)+math.Abs(high)) + tiny
	return band{(above + below) / 2, (above - below) / 2, (high + low) / 2, (high-low)/2 + doubt}
}
