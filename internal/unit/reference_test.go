package unit

import (
	"math"
	"math/big"
	"sync"
)

// The references work in big floats, and share no code with the kinds. Each returns nil
// where the function is undefined.

// Sums of floats of any size are exact at sumBits. The series need far fewer.
const sumBits, seriesBits = 4400, 256

func number(x float64) *big.Float { return new(big.Float).SetPrec(sumBits).SetFloat64(x) }

func short(x float64) *big.Float { return new(big.Float).SetPrec(seriesBits).SetFloat64(x) }

func add(a, b *big.Float) *big.Float { return short(0).Add(a, b) }
func mul(a, b *big.Float) *big.Float { return short(0).Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return short(0).Quo(a, b) }
func neg(a *big.Float) *big.Float    { return short(0).Neg(a) }
func abs(a *big.Float) *big.Float    { return short(0).Abs(a) }

// pi comes from the arithmetic-geometric mean, as Gauss and Legendre found it.
var pi = sync.OnceValue(func() *big.Float {
	a, b, t := number(1), number(0).Sqrt(number(0.5)), number(0.25)
	for k := range 12 {
		gap := number(0).Sub(a, b)
		a, b = number(0).Mul(number(0).Add(a, b), number(0.5)), number(0).Sqrt(number(0).Mul(a, b))
		t.Sub(t, gap.SetMantExp(gap.Mul(gap, gap), k-2))
	}
	return a.Quo(a.Mul(a, a), t)
})

func hingeReference(slope float64) func(*big.Float) *big.Float {
	return func(z *big.Float) *big.Float {
		if z.Sign() > 0 {
			return z
		}
		return number(0).Mul(z, number(slope))
	}
}

func stepReference(z *big.Float) *big.Float { return number(float64(max(z.Sign(), 0))) }

func floorReference(z *big.Float) *big.Float {
	whole, accuracy := z.Int(nil)
	if accuracy == big.Above {
		whole.Sub(whole, big.NewInt(1))
	}
	return number(0).SetInt(whole)
}

// expm1 returns exp(x) - 1 for x ≤ 0, accurately near 0 too.
func expm1(x *big.Float) *big.Float {
	if x.Cmp(short(-1000)) < 0 {
		return short(-1)
	}
	halvings := max(0, x.MantExp(nil)+8)
	small := short(0).Set(short(0).SetMantExp(x, -halvings))
	sum, term := short(0), short(1)
	for n := 1.0; n < 26; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), short(n)))
	}
	for range halvings {
		sum.Mul(sum, add(sum, short(2)))
	}
	return sum
}

// exp beyond ±1000 is a stand-in that no float tells apart.
func exp(x *big.Float) *big.Float {
	if x.Sign() > 0 {
		return quo(short(1), exp(neg(x)))
	}
	if x.Cmp(short(-1000)) < 0 {
		x = short(-1000)
	}
	e := add(short(1), expm1(quo(x, short(1024))))
	for range 10 {
		e.Mul(e, e)
	}
	return e
}

func tanhReference(z *big.Float) *big.Float {
	x, value := mul(abs(z), short(-2)), number(0)
	if x.Cmp(short(-1)) > 0 {
		m := expm1(x)
		value.Neg(quo(m, add(m, short(2))))
	} else {
		e := exp(x)
		value.Sub(number(1), quo(add(e, e), add(e, short(1))))
	}
	return value.Mul(value, number(float64(z.Sign())))
}

func sigmoidReference(z *big.Float) *big.Float {
	if z.Sign() > 0 {
		return number(0).Sub(number(1), sigmoidReference(neg(z)))
	}
	return quo(exp(z), add(exp(z), short(1)))
}

// softplusReference finds y = log(1 + e) by Newton's method on (1 + e)·exp(-y) = 1.
func softplusReference(z *big.Float) *big.Float {
	e := exp(neg(abs(z)))
	guess, _ := e.Float64()
	y := short(math.Log1p(guess))
	for range 3 {
		m := expm1(neg(y))
		y.Add(y, add(add(m, e), mul(m, e)))
	}
	return number(0).Add(y, hingeReference(0)(z))
}

func logReference(z *big.Float) *big.Float {
	if z.Sign() <= 0 {
		return nil
	}
	var mantissa big.Float
	exponent := z.MantExp(&mantissa)
	guess, _ := mantissa.Float64()
	y := short(math.Log(2*guess) + float64(exponent-1)*math.Ln2)
	for range 3 {
		y.Add(y, add(mul(z, exp(neg(y))), short(-1)))
	}
	return y
}

func eluReference(z *big.Float) *big.Float {
	if z.Sign() > 0 {
		return z
	}
	return expm1(z)
}

// erfReference sums the alternating series, or far out Laplace's continued fraction.
func erfReference(z *big.Float) *big.Float {
	x, root := abs(z), short(0).Sqrt(pi())
	value := number(0)
	if x.Cmp(short(4)) > 0 {
		fraction := x
		for k := 150.0; k > 0; k-- {
			fraction = add(x, quo(short(k/2), fraction))
		}
		value.Sub(number(1), quo(exp(neg(mul(x, x))), mul(root, fraction)))
	} else {
		sum, term, factor := short(0), x, neg(mul(x, x))
		for n := 0.0; n < 140; n++ {
			sum.Add(sum, quo(term, short(2*n+1)))
			term = quo(mul(term, factor), short(n+1))
		}
		value.Set(quo(add(sum, sum), root))
	}
	return value.Mul(value, number(float64(z.Sign())))
}

func gatedReference(gate func(*big.Float) *big.Float) func(*big.Float) *big.Float {
	return func(z *big.Float) *big.Float { return number(0).Mul(z, gate(z)) }
}

func mishGate(z *big.Float) *big.Float { return tanhReference(softplusReference(z)) }

func normalGate(z *big.Float) *big.Float {
	gate := erfReference(quo(z, short(0).Sqrt(short(2))))
	return gate.Mul(gate.Add(gate, number(1)), number(0.5))
}

func cubicGate(z *big.Float) *big.Float {
	cubic := quo(mul(short(44715), mul(z, mul(z, z))), short(1e6))
	return sigmoidReference(mul(short(0).Sqrt(quo(short(8), pi())), add(z, cubic)))
}

func powerReference(n int) func(*big.Float) *big.Float {
	return func(z *big.Float) *big.Float {
		if n < 0 && z.Sign() == 0 {
			return nil
		}
		value := number(1)
		for range max(n, -n) {
			value.Mul(value, z)
		}
		if n < 0 {
			value.Quo(number(1), value)
		}
		return value
	}
}

func sqrtReference(z *big.Float) *big.Float {
	if z.Sign() < 0 {
		return nil
	}
	return short(0).Sqrt(z)
}

func inverseSqrtReference(z *big.Float) *big.Float {
	if z.Sign() <= 0 {
		return nil
	}
	return quo(short(1), sqrtReference(z))
}

// sineReference sums the series from the power first on: 1 for sin, and 0 for cos.
func sineReference(first float64) func(*big.Float) *big.Float {
	return func(z *big.Float) *big.Float {
		turn := number(0).Add(pi(), pi())
		turns, _ := number(0).Quo(z, turn).Int(nil)
		x := add(z, turn.Neg(turn.Mul(turn, number(0).SetInt(turns))))
		sum, term, factor := short(0), short(1), neg(mul(x, x))
		if first == 1 {
			term = x
		}
		for n := first; n < 100; n += 2 {
			sum.Add(sum, term)
			term = quo(mul(term, factor), short((n+1)*(n+2)))
		}
		return sum
	}
}
