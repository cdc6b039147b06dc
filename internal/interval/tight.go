package interval

import "math"

// These operations widen an end only if it was rounded, so that a counter, or a state at
// its limit, can be compared exactly. They cost about twice as much.

// TightPlus encloses a + b.
func (a Interval) TightPlus(b Interval) Interval {
	return checked(-sumUp(-a.Lower, -b.Lower), sumUp(a.Upper, b.Upper))
}

// TightTimes encloses a·b.
func (a Interval) TightTimes(b Interval) Interval {
	if a.Lower == a.Upper && a.Lower >= 0 {
		return checked(-productUp(a.Lower, -b.Lower), productUp(a.Lower, b.Upper))
	}
	top := func(a Interval) float64 {
		return max(productUp(a.Lower, b.Lower), productUp(a.Lower, b.Upper), productUp(a.Upper, b.Lower), productUp(a.Upper, b.Upper))
	}
	return checked(-top(a.Negated()), top(a))
}

// Negated returns -a.
func (a Interval) Negated() Interval { return Interval{-a.Upper, -a.Lower} }

// Hull returns the least interval that holds a and b.
func (a Interval) Hull(b Interval) Interval {
	return Interval{min(a.Lower, b.Lower), max(a.Upper, b.Upper)}
}

// Width returns about the distance between the ends.
func (a Interval) Width() float64 { return a.Upper - a.Lower }

// Empty returns the interval whose hull with any other is that other.
func Empty() Interval { return Interval{math.Inf(1), math.Inf(-1)} }

func checked(lower, upper float64) Interval {
	if !(lower <= upper) {
		return Whole()
	}
	return Interval{lower, upper}
}

func sumUp(a, b float64) float64 {
	s := a + b
	if s-a == b && s-b == a { // taking the larger operand from the sum never rounds
		return s
	}
	return above(s)
}

func productUp(a, b float64) float64 {
	const leastChecked = 0x1p-900 // below, the remainder itself may underflow
	p := float64(a * b)
	if math.Abs(p) >= leastChecked && math.FMA(a, b, -p) == 0 || p == 0 && (a == 0 || b == 0) {
		return p
	}
	return above(p)
}

// above returns a float beyond the one after x, without the branches of math.Nextafter.
func above(x float64) float64 {
	if math.IsInf(x, -1) {
		return -math.MaxFloat64
	}
	return x + (math.Abs(x)*0x1.0001p-53 + 0x1p-1000)
}
