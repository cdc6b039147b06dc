package exact

import (
	"math"
	"math/big"
)

// Quotient returns the float64 nearest to a/b for a positive b, or an infinity
// where that overflows.
func Quotient(a, b *big.Int) float64 {
	if a.Sign() == 0 {
		return 0
	}
	var x, y, q big.Float
	f, _ := q.SetPrec(53).Quo(x.SetInt(a), y.SetInt(b)).Float64()
	if math.Abs(f) <= 0x1p-1022 { // a subnormal would have been rounded twice
		f, _ = new(big.Rat).SetFrac(a, b).Float64()
	}
	return f
}

// Down returns the largest float64 that is at most r.
func Down(r *big.Rat) float64 {
	f, isExact := r.Float64()
	if isExact || math.IsInf(f, -1) || !math.IsInf(f, 1) && new(big.Rat).SetFloat64(f).Cmp(r) < 0 {
		return f
	}
	return math.Nextafter(f, math.Inf(-1))
}

// Up returns the smallest float64 that is at least r.
func Up(r *big.Rat) float64 { return 0 - Down(new(big.Rat).Neg(r)) }

// Floor returns the largest integer that is at most r.
func Floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }
