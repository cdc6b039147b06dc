package kernel

import "math"

const (
	vanished = 700             // exp(-700) < 2^-1000
	ln2High  = 0x1.62e42feep-1 // 32 bits, so its multiples are exact
	ln2Low   = math.Ln2 - ln2High
)

// Decay returns exp(-x) for x ≥ 0, to within 2^-50 of itself plus 2^-1000. Package
// math promises no such bound.
//
// With x = k·ln 2 - r and |r| ≤ 0.35, the series of exp r leaves less than 2^-56 after
// 14 terms. Each outer step damps the earlier errors by |r|, so the sum is within 6
// roundings, fused or not.
func Decay(x float64) float64 {
	if !(x < vanished) {
		return 0
	}
	k := int(x*(1/math.Ln2) + 0.5)
	r := (float64(k)*ln2High - x) + float64(k)*ln2Low
	r2 := r * r
	r4 := r2 * r2
	// Three short chains run side by side.
	low := (1.0/2 + r*(1.0/6)) + r2*(1.0/24+r*(1.0/120))
	middle := (1.0/720 + r*(1.0/5040)) + r2*(1.0/40320+r*(1.0/362880))
	high := (1.0/3628800 + r*(1.0/39916800)) + r2*(1.0/479001600+r*(1.0/6227020800))
	return (1 + (r + r2*(low+r4*(middle+r4*high)))) * math.Float64frombits(uint64(1023-k)<<52)
}

// DecayAll sets each entry of e to Decay(pace·|z|), within the same bound. pace must be
// a power of two, and the length a multiple of Lanes.
func DecayAll(e, z []float64, pace float64) { decayAll(e[:len(z)], z, pace) }

func decayAllPortable(e, z []float64, pace float64) {
	for i, v := range z {
		e[i] = Decay(pace * math.Abs(v))
	}
}
