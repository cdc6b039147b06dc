package squash

import "math"

// Error bounds the absolute error of Estimate.
const Error = 0x1p-48

// Estimate returns tanh z to within Error, for any z but NaN.
func Estimate(z float64) float64 {
	const (
		saturated = 20                         // 1 - tanh 20 < 2^-56
		ln2High   = 6.93147180369123816490e-01 // 32 bits, so its multiples are exact
		ln2Low    = math.Ln2 - 0x1.62e42feep-1
		terms     = 14 // at |r| ≤ 0.35 the rest of the series is below 2^-62
	)
	x := 2 * min(math.Abs(z), saturated)
	k := math.Round(x / math.Ln2)
	r := (x - k*ln2High) - k*ln2Low
	// Each step damps the earlier errors by |r|/n, so e is within 8 roundings of
	// exp r. The quotient halves that and adds three more: below 2^-50 in all.
	e := 1.0
	for n := float64(terms); n > 0; n-- {
		e = 1 + e*r/n
	}
	return math.Copysign(1-2/(math.Ldexp(e, int(k))+1), z)
}

// Intercept returns b with tanh z ≤ slope·z + b throughout [lower, upper]. As
// tanh is odd, -Intercept(slope, -upper, -lower) gives the line below it.
func Intercept(slope, lower, upper float64) float64 {
	excess := func(z float64) float64 {
		return Estimate(z) - slope*z + 2*Error*(1+math.Abs(slope*z))
	}
	b := max(excess(lower), excess(upper))
	if upper <= 0 || slope <= 0 { // convex, or rising: the excess is largest at an end
		return b
	}
	// Where tanh is concave, the excess lies below its tangent at any point, and
	// the best point is where the two slopes agree.
	lower = max(lower, 0)
	z := min(max(math.Acosh(1/math.Sqrt(min(slope, 1))), lower), upper)
	t := Estimate(z)
	rise, doubt := 1-t*t-slope, 4*Error*(1+slope)
	reach := max((rise+doubt)*(upper-z), (rise-doubt)*(lower-z), 0)
	return max(b, excess(z)+reach*(1+Error))
}
