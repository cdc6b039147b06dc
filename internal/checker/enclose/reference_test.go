package enclose

import (
	"math"
	"math/big"

	"eqtree/internal/simplified"
)

// The references follow each kind's definition, in arithmetic of this many bits.
const precision = 640

type number = *big.Float

func fresh() number          { return new(big.Float).SetPrec(precision) }
func of(x float64) number    { return fresh().SetFloat64(x) }
func add(a, b number) number { return fresh().Add(a, b) }
func sub(a, b number) number { return fresh().Sub(a, b) }
func mul(a, b number) number { return fresh().Mul(a, b) }
func quo(a, b number) number { return fresh().Quo(a, b) }

func nearest(a number) float64 {
	x, _ := a.Float64()
	return x
}

// series adds up terms, of which each gives the next, until they no longer matter.
func series(term number, ratio func(n float64) number) number {
	sum := of(0)
	for n := 1.0; term.Sign() != 0 && (n < 3 || term.MantExp(nil) > min(sum.MantExp(nil), 0)-precision); n++ {
		sum, term = add(sum, term), mul(term, ratio(n))
	}
	return sum
}

// π/2 = Σ n!/(2n+1)!!
var pi = series(of(2), func(n float64) number { return quo(of(n), of(2*n+1)) })

func exactExp(z number) number {
	halvings := max(z.MantExp(nil)+16, 0)
	small := fresh().SetMantExp(z, -halvings)
	e := series(of(1), func(n float64) number { return quo(small, of(n)) })
	for range halvings {
		e = mul(e, e)
	}
	return e
}

// exactLog takes Halley's steps, each of which triples the digits.
func exactLog(z number) number {
	mantissa := fresh()
	exponent := z.MantExp(mantissa)
	y := of(math.Log(nearest(mantissa)) + float64(exponent)*math.Ln2)
	for range 3 {
		e := exactExp(y)
		y = add(y, mul(of(2), quo(sub(z, e), add(z, e))))
	}
	return y
}

func exactErf(z number) number {
	if math.Abs(nearest(z)) > 12 { // within 2^-200
		return of(float64(z.Sign()))
	}
	square := mul(z, z)
	sum := series(z, func(n float64) number { return quo(mul(square, of(1-2*n)), of(n*(2*n+1))) })
	return quo(mul(of(2), sum), fresh().Sqrt(pi))
}

func exactSin(z number) number {
	turn := mul(of(2), pi)
	turns, _ := quo(z, turn).Int(nil)
	r := sub(z, mul(turn, fresh().SetInt(turns)))
	return series(r, func(n float64) number { return quo(mul(r, r), of(-2*n*(2*n+1))) })
}

func exactSigmoid(z number) number { return quo(of(1), add(of(1), exactExp(sub(of(0), z)))) }

func exactTanh(z number) number {
	if math.Abs(nearest(z)) > 200 { // within 2^-570
		return of(float64(z.Sign()))
	}
	e := exactExp(add(z, z))
	return quo(sub(e, of(1)), add(e, of(1)))
}

func exactSoftplus(z number) number {
	if nearest(z) > 500 { // within 2^-700
		return z
	}
	return exactLog(add(of(1), exactExp(z)))
}

func reference(kind simplified.Kind, parameter float64, z number) number {
	gate := func(sign number) number { return quo(mul(z, add(of(1), sign)), of(2)) }
	switch kind {
	case simplified.Hinge:
		if z.Sign() > 0 {
			return z
		}
		return mul(of(parameter), z)
	case simplified.Power:
		y := of(1)
		for range int(math.Abs(parameter)) {
			y = mul(y, z)
		}
		if parameter < 0 {
			return quo(of(1), y)
		}
		return y
	case simplified.Step:
		return of(float64(max(z.Sign(), 0)))
	case simplified.Floor:
		whole, accuracy := z.Int(nil)
		if accuracy == big.Above {
			whole.Sub(whole, big.NewInt(1))
		}
		return fresh().SetInt(whole)
	case simplified.Tanh:
		return exactTanh(z)
	case simplified.Sigmoid:
		return exactSigmoid(z)
	case simplified.Softplus:
		return exactSoftplus(z)
	case simplified.ELU:
		if z.Sign() > 0 {
			return z
		}
		return sub(exactExp(z), of(1))
	case simplified.GELU:
		return gate(exactErf(quo(z, fresh().Sqrt(of(2)))))
	case simplified.TanhGELU:
		cube := mul(quo(of(44715), of(1e6)), mul(z, mul(z, z)))
		return gate(exactTanh(mul(fresh().Sqrt(quo(of(2), pi)), add(z, cube))))
	case simplified.SiLU:
		return mul(z, exactSigmoid(z))
	case simplified.Mish:
		return mul(z, exactTanh(exactSoftplus(z)))
	case simplified.Erf:
		return exactErf(z)
	case simplified.Exp:
		return exactExp(z)
	case simplified.Log:
		return exactLog(z)
	case simplified.Sqrt:
		return fresh().Sqrt(z)
	case simplified.InverseSqrt:
		return quo(of(1), fresh().Sqrt(z))
	case simplified.Sin:
		return exactSin(z)
	case simplified.Cos:
		return exactSin(add(z, quo(pi, of(2))))
	}
	panic("no reference for " + kind)
}
