package enclose

import "math"

// This file sums the series from which every curve is made. In the error
// analyses u is 2^-53, the relative error of one operation.

// exp encloses e^x = 2^k·e^r, where r = x - k·ln 2 and |r| < 0.35.
//
// The high part of ln 2 has 32 bits, so k times it is exact, and r is within 2u.
// The series leaves less than u after degree 13. Horner's rule with rounded
// coefficients errs by at most 27u·e^|r|, which is 55u·e^r. The radius is 128u.
func exp(x float64) Interval {
	const ln2High = 0xB17217F7p-32
	switch {
	case x < -300:
		return Interval{0, underflow}
	case x > 700:
		return Interval{0x1p1000, math.Inf(1)}
	case math.IsNaN(x):
		return unknown
	}
	k := math.Floor(x*math.Log2E + 0.5)
	r := x - k*ln2High - k*(math.Ln2-ln2High)
	sum := 1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720+r*(1./5040+r*(1./40320+
		r*(1./362880+r*(1./3628800+r*(1./39916800+r*(1./479001600+r*(1./6227020800)))))))))))))
	value := sum * math.Float64frombits(uint64(1023+int64(k))<<52)
	return Interval{value * (1 - 0x1p-46), value * (1 + 0x1p-46)}
}

// log encloses ln x = k·ln 2 + 2·atanh s, where x = m·2^k and s = (m-1)/(m+1) lies
// in [-1/3, 0).
//
// The terms of atanh have one sign, and 18 of them leave less than u. Rounding s
// moves 2·atanh s by at most 2u. Each term passes at most 56 roundings, on a total
// below 0.7. The radius is 128u.
func log(x float64) Interval {
	if !(x > 0 && x <= math.MaxFloat64) {
		return unknown
	}
	m, k := math.Frexp(x)
	s, sum := (m-1)/(m+1), 0.0
	for n := 35.0; n > 0; n -= 2 {
		sum = 1/n + s*s*sum
	}
	return Around(2*s*sum, 0x1p-46).Plus(rounded(math.Ln2).Scaled(float64(k)))
}

// erf encloses erf x = 2/√π·e^(-x²)·Σ x·(2x²)^n/(2n+1)!!, which is within 2^-55 of ±1
// beyond ±6.
//
// The terms have one sign. The loop ends on one below u of the sum, once each that follows
// is less than half the one before, so the rest is smaller still. That takes fewer than
// 128 terms, each of which passes at most 4·128 roundings. The radius is 1024u.
func erf(x float64) Interval {
	switch {
	case math.Abs(x) > 6:
		return Around(math.Copysign(1, x), 0x1p-55)
	case math.IsNaN(x):
		return unknown
	}
	term, sum, square := 1.0, 1.0, 2*x*x
	for n := 3.0; n < 2*square+1 || term > sum*0x1p-53; n += 2 {
		term *= square / n
		sum += term
	}
	bell := Exactly(x).power(2).Negated().rising(exp)
	return Around(sum, sum*0x1p-43).Scaled(x).times(bell).times(rounded(2 / math.SqrtPi))
}

// wave encloses sin x if the first power of its series is 1, and cos x if it is 0.
//
// Less whole turns, x is within a radius of some r with |r| ≤ 4, and the slope is at
// most 1. Twenty terms leave less than u. Each passes at most 80 roundings, and their
// sizes add up to less than 28, which makes 2240u. The radius is 4096u.
func wave(x float64, first int) Interval {
	whole := Interval{-1, 1}
	r, radius := Exactly(x).Minus(rounded(2 * math.Pi).Scaled(math.Round(x / (2 * math.Pi)))).Ball()
	if !(math.Abs(r) <= 4) {
		return whole
	}
	term, sum := 1.0, 0.0
	if first == 1 {
		term = r
	}
	for n := first; n < 40; n += 2 {
		sum += term
		term *= -r * r / float64((n+1)*(n+2))
	}
	return whole.Within(Around(sum, 0x1p-41).Plus(Around(0, radius)))
}
