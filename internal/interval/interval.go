// Package interval encloses real numbers between floats. Every operation rounds
// outward, with or without fused multiply-add.
package interval

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
)

// An Interval holds the reals from Lower to Upper. Its ends may be infinite.
type Interval struct{ Lower, Upper float64 }

// Pi holds π, which is just above its float.
var Pi = Interval{math.Pi, math.Nextafter(math.Pi, 4)}

// Whole returns the interval of all reals.
func Whole() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Point returns the interval that holds x alone.
func Point(x float64) Interval { return Interval{x, x} }

// Of returns the narrowest interval around r.
func Of(r *big.Rat) Interval { return Interval{exact.Down(r), exact.Up(r)} }

// Outward widens two results that were each rounded once. A NaN gives Whole.
func Outward(lower, upper float64) Interval {
	if !(lower <= upper) {
		return Whole()
	}
	return Interval{math.Nextafter(lower, math.Inf(-1)), math.Nextafter(upper, math.Inf(1))}
}

// IsFinite reports whether both ends are.
func (a Interval) IsFinite() bool { return a.Magnitude() <= math.MaxFloat64 }

// Magnitude returns the largest absolute value in a.
func (a Interval) Magnitude() float64 { return max(math.Abs(a.Lower), math.Abs(a.Upper)) }

// Middle returns about the midpoint of a finite interval.
func (a Interval) Middle() float64 { return a.Clamp(a.Lower/2 + a.Upper/2) }

// Ball returns the middle of a finite interval, and a positive radius that covers it.
func (a Interval) Ball() (centre, radius float64) {
	centre = a.Middle()
	return centre, max(centre-a.Lower, a.Upper-centre)*(1+0x1p-50) + 0x1p-400
}

// Clamp returns the point of a that is nearest to x, and the lower end for NaN.
func (a Interval) Clamp(x float64) float64 {
	if !(x > a.Lower) {
		return a.Lower
	}
	return min(x, a.Upper)
}

// Meet returns the part that a and b share. If there is none, Lower exceeds Upper.
func (a Interval) Meet(b Interval) Interval {
	return Interval{max(a.Lower, b.Lower), min(a.Upper, b.Upper)}
}

// Plus encloses a + b.
func (a Interval) Plus(b Interval) Interval { return Outward(a.Lower+b.Lower, a.Upper+b.Upper) }

// Times encloses a·b.
func (a Interval) Times(b Interval) Interval {
	p, q, r, s := a.Lower*b.Lower, a.Lower*b.Upper, a.Upper*b.Lower, a.Upper*b.Upper
	return Outward(min(p, q, r, s), max(p, q, r, s))
}

// A Sum adds up multiples of intervals, and rounds outward once, at the end. The
// zero value is 0.
type Sum struct {
	lower, upper float64
	// The sums of the magnitudes of the terms in each end.
	lowerSize, upperSize float64
	terms                int
}

// Add returns s + weight·a.
func (s Sum) Add(weight float64, a Interval) Sum {
	if weight < 0 {
		a.Lower, a.Upper = a.Upper, a.Lower
	}
	p, q := weight*a.Lower, weight*a.Upper
	return Sum{s.lower + p, s.upper + q, s.lowerSize + math.Abs(p), s.upperSize + math.Abs(q), s.terms + 1}
}

// Interval encloses the sum. A term is rounded in its product and in each later
// addition, by 2^-53 of itself, and loses at most 2^-1074 to underflow.
func (s Sum) Interval() Interval {
	share, lost := float64(s.terms+1)*0x1p-52, float64(s.terms)*0x1p-1074
	return Outward(s.lower-(share*s.lowerSize+lost), s.upper+(share*s.upperSize+lost))
}
