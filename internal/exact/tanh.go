package exact

import (
	"math"
	"math/big"
)

// Tanh returns lower < tanh z < upper, both within [-1, 1] and at most about
// 2^-bits apart. At z = 0 both are 0.
func Tanh(z *big.Rat, bits uint) (lower, upper *big.Rat) {
	one := big.NewRat(1, 1)
	switch {
	case z.Sign() == 0:
		return new(big.Rat), new(big.Rat)
	case z.Sign() < 0:
		lower, upper = Tanh(new(big.Rat).Neg(z), bits)
		return upper.Neg(upper), lower.Neg(lower)
	case z.Cmp(big.NewRat(int64(bits), 1)) > 0: // 1 - tanh z < 2·exp(-2z) < 2^-bits
		gap := new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Lsh(big.NewInt(1), bits))
		return gap.Sub(one, gap), one
	}
	twice := new(big.Rat).Add(z, z)
	bound := func(mode big.RoundingMode) *big.Rat {
		e := exp(twice, bits, mode)
		return new(big.Rat).Quo(new(big.Rat).Sub(e, one), e.Add(e, one))
	}
	return bound(big.ToNegativeInf), bound(big.ToPositiveInf)
}

// Atanh returns lower ≤ atanh y ≤ upper for -1 < y < 1, about 100 bits apart.
func Atanh(y *big.Rat) (lower, upper *big.Rat) {
	const bits = 160
	if y.Sign() < 0 {
		lower, upper = Atanh(new(big.Rat).Neg(y))
		return upper.Neg(upper), lower.Neg(lower)
	}
	// 2·atanh y = ln r = guess + ln w, where w = r/exp(guess) is close to 1 and
	// 1 - 1/w ≤ ln w ≤ w - 1. A poor guess only widens the result.
	one := big.NewRat(1, 1)
	r := new(big.Rat).Quo(new(big.Rat).Add(one, y), new(big.Rat).Sub(one, y))
	var mantissa big.Float
	exponent := new(big.Float).SetRat(r).MantExp(&mantissa)
	m, _ := mantissa.Float64()
	guess := new(big.Rat).SetFloat64(max(0, math.Log(2*m)+float64(exponent-1)*math.Ln2))
	lower = exp(guess, bits, big.ToPositiveInf)
	lower.Sub(one, lower.Quo(lower, r))
	upper = exp(guess, bits, big.ToNegativeInf)
	upper.Sub(upper.Quo(r, upper), one)
	finish := func(logW *big.Rat, mode big.RoundingMode) *big.Rat {
		f := new(big.Float).SetPrec(bits).SetMode(mode).SetRat(logW.Add(logW, guess))
		half, _ := f.SetMantExp(f, -1).Rat(nil)
		return half
	}
	return finish(lower, big.ToNegativeInf), finish(upper, big.ToPositiveInf)
}

// exp bounds e^x for x ≥ 0 on the side that mode rounds to, strictly if x > 0.
// Every step is monotonic, so rounding each one that way keeps the bound.
func exp(x *big.Rat, bits uint, mode big.RoundingMode) *big.Rat {
	const reduction = 8 // the series runs at an argument below 2^-reduction
	precision := bits + 64
	number := func() *big.Float { return new(big.Float).SetPrec(precision).SetMode(mode) }
	small := number().SetRat(x)
	squarings := max(0, small.MantExp(nil)+reduction)
	small.SetMantExp(small, -squarings)
	sum, term := number().SetInt64(1), number().SetInt64(1)
	for n := 1; n <= int(precision)/reduction; n++ {
		term.Quo(term.Mul(term, small), big.NewFloat(float64(n)))
		sum.Add(sum, term)
	}
	if mode == big.ToPositiveInf {
		sum.Add(sum, term) // more than all later terms together
	}
	for range squarings {
		sum.Mul(sum, sum)
	}
	r, _ := sum.Rat(nil)
	return r
}
