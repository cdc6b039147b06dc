// Package enclose bounds each kind of unit on an interval, for the checker alone.
// It relies on IEEE 754's +, -, ×, ÷ and square root, fused or not, and on no
// function of package math that rounds. Whatever overflows, or may be undefined,
// comes out infinite or NaN.
package enclose

import "math"

// An Interval holds a real number.
type Interval struct{ Lower, Upper float64 }

// underflow covers what a result near 0 can lose, and keeps clear of the slow subnormals.
const underflow = 0x1p-400

var unknown = Interval{math.NaN(), math.NaN()}

// down and up step past the rounding of the one operation that gave x. That is at
// most 2^-53·|x|, and so is the rounding of the step.
func down(x float64) float64 { return x - (math.Abs(x)*0x1p-51 + underflow) }
func up(x float64) float64   { return x + (math.Abs(x)*0x1p-51 + underflow) }

// Exactly returns the interval that holds only x.
func Exactly(x float64) Interval { return Interval{x, x} }

// Around returns the numbers within radius of middle.
func Around(middle, radius float64) Interval {
	return Interval{down(middle - radius), up(middle + radius)}
}

// rounded holds a constant that the compiler has rounded to x.
func rounded(x float64) Interval { return Around(x, 0) }

// Middle is roughly the middle of a.
func (a Interval) Middle() float64 { return a.Lower/2 + a.Upper/2 }

// Ball returns a middle and a radius that cover a.
func (a Interval) Ball() (middle, radius float64) {
	middle = a.Middle()
	return middle, up(max(a.Upper-middle, middle-a.Lower))
}

func (a Interval) width() float64 { return a.Upper - a.Lower }

// Plus returns a + b.
func (a Interval) Plus(b Interval) Interval {
	return Interval{down(a.Lower + b.Lower), up(a.Upper + b.Upper)}
}

// Minus returns a - b.
func (a Interval) Minus(b Interval) Interval { return a.Plus(b.Negated()) }

// Negated returns -a.
func (a Interval) Negated() Interval { return Interval{-a.Upper, -a.Lower} }

func (a Interval) shifted(by float64) Interval { return a.Plus(Exactly(by)) }

// Scaled returns factor·a.
func (a Interval) Scaled(factor float64) Interval {
	if factor < 0 {
		a.Lower, a.Upper = a.Upper, a.Lower
	}
	return Interval{down(factor * a.Lower), up(factor * a.Upper)}
}

func (a Interval) times(b Interval) Interval {
	p, q, r, s := a.Lower*b.Lower, a.Lower*b.Upper, a.Upper*b.Lower, a.Upper*b.Upper
	return Interval{down(min(p, q, r, s)), up(max(p, q, r, s))}
}

func (a Interval) inverse() Interval {
	if !a.lacksZero() {
		return unknown
	}
	return Interval{down(1 / a.Upper), up(1 / a.Lower)}
}

func (a Interval) lacksZero() bool { return a.Lower > 0 || a.Upper < 0 }

// complement returns 1 - a.
func (a Interval) complement() Interval { return Exactly(1).Minus(a) }

func (a Interval) hull(b Interval) Interval {
	return Interval{min(a.Lower, b.Lower), max(a.Upper, b.Upper)}
}

// Within narrows a by b, which holds the same number. A NaN in b says nothing, and one in a stays.
func (a Interval) Within(b Interval) Interval {
	if b.Lower > a.Lower {
		a.Lower = b.Lower
	}
	if b.Upper < a.Upper {
		a.Upper = b.Upper
	}
	return a
}

var notNegative = Interval{0, math.Inf(1)}

// power returns a^n. Between its ends, only an even power can turn, at 0.
func (a Interval) power(n int) Interval {
	if n < 0 {
		return a.inverse().power(-n)
	}
	lower, upper := Exactly(1), Exactly(1)
	for range n {
		lower, upper = lower.Scaled(a.Lower), upper.Scaled(a.Upper)
	}
	ends := lower.hull(upper)
	if n%2 == 1 || n == 0 {
		return ends
	}
	if !a.lacksZero() {
		ends.Lower = 0
	}
	return ends.Within(notNegative)
}

// rising returns the image of a under a function that never falls.
func (a Interval) rising(f func(float64) Interval) Interval {
	return Interval{f(a.Lower).Lower, f(a.Upper).Upper}
}
