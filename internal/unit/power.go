package unit

import (
	"math"
	"math/big"
	"sync"

	"eqtree/internal/interval"
)

// LargestPower bounds the exponents, and so the digits of an exact value.
const LargestPower = 64

var powers sync.Map // so that equal powers compare equal

// Power returns z^n, for an n other than 0 of size LargestPower at most.
func Power(n int) Kind {
	if n == 1 {
		return Identity
	}
	kind, _ := powers.LoadOrStore(n, newPower(n))
	return kind.(*curve)
}

func newPower(n int) *curve {
	c := &curve{
		name: "a power", sample: func(z, _ float64) sample { return powerAt(z, n) }, convex: true,
		image: between(0, math.Inf(1)), bent: interval.Whole(), monotonic: n < 0 || n%2 != 0,
		exact: func(z *big.Rat) *big.Rat { return exactPower(z, n) },
	}
	if n%2 != 0 {
		c.bends, c.convex, c.image = []float64{0}, false, interval.Whole()
	}
	switch {
	case n < 0:
		c.name, c.defined = "a quotient", func(z interval.Interval) bool { return z.Lower > 0 || z.Upper < 0 }
	case n == 2:
		c.touch = func(slope float64, _ interval.Interval) float64 { return slope / 2 }
	}
	return c
}

// Each factor brings at most two roundings. The products only shrink or only grow, so
// an underflow on the way is one in the end.
func powerAt(z float64, n int) sample {
	base, size := z, n
	if n < 0 {
		base, size = 1/z, -n
	}
	before := 1.0
	for range size - 1 {
		before *= base
	}
	value, slope, share := before*base, float64(n)*before, float64(size+2)*0x1p-51
	if n < 0 {
		slope = float64(n) * value * base
	}
	return sample{value, share*math.Abs(value) + underflow, slope, share*math.Abs(slope) + underflow}
}

func exactPower(z *big.Rat, n int) *big.Rat {
	const mostBits = 1 << 16 // nested powers must not take all memory
	above, below, size := z.Num(), z.Denom(), max(n, -n)
	if n < 0 {
		above, below = below, above
	}
	if below.Sign() == 0 || size*(above.BitLen()+below.BitLen()) > mostBits {
		return nil
	}
	exponent := big.NewInt(int64(size))
	return new(big.Rat).SetFrac(new(big.Int).Exp(above, exponent, nil), new(big.Int).Exp(below, exponent, nil))
}
