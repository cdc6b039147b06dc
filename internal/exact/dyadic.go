package exact

import (
	"math"
	"math/big"
	"math/bits"
)

// A Dyadic is mantissa·2^exponent. Sums of products of floats stay dyadic, so
// they need none of the gcds that make big.Rat slow. The zero value is 0.
type Dyadic struct {
	mantissa big.Int
	exponent int
}

// SetInt sets d to v.
func (d *Dyadic) SetInt(v *big.Int) {
	d.mantissa.Set(v)
	d.exponent = 0
}

// SetFloat sets d to the finite v.
func (d *Dyadic) SetFloat(v float64) {
	m, e := decompose(v)
	d.mantissa.SetInt64(m)
	d.exponent = e
}

// Clear sets d to 0, and keeps its storage.
func (d *Dyadic) Clear() { d.mantissa.SetBits(d.mantissa.Bits()[:0]) }

// Sign returns -1, 0 or 1.
func (d *Dyadic) Sign() int { return d.mantissa.Sign() }

// AddProduct adds a·w to d, which must not be a.
func (d *Dyadic) AddProduct(a *Dyadic, w float64, scratch *big.Int) {
	if w == 0 || a.Sign() == 0 {
		return
	}
	m, e := decompose(w)
	scratch.Mul(&a.mantissa, big.NewInt(m))
	e += a.exponent
	switch {
	case d.Sign() == 0:
		d.exponent = e
	case e > d.exponent:
		scratch.Lsh(scratch, uint(e-d.exponent))
	case e < d.exponent:
		d.mantissa.Lsh(&d.mantissa, uint(d.exponent-e))
		d.exponent = e
	}
	d.mantissa.Add(&d.mantissa, scratch)
}

// Scale multiplies d by w.
func (d *Dyadic) Scale(w float64, scratch *big.Int) {
	m, e := decompose(w)
	d.mantissa.Set(scratch.Mul(&d.mantissa, big.NewInt(m)))
	d.exponent += e
}

// Rat returns d as a new rational.
func (d *Dyadic) Rat() *big.Rat { return DyadicVector([]Dyadic{*d}).At(0) }

// DyadicVector returns the vector with the given entries.
func DyadicVector(coefficients []Dyadic) Vector {
	lowest := 0
	for i := range coefficients {
		if c := &coefficients[i]; c.Sign() != 0 {
			lowest = min(lowest, c.exponent)
		}
	}
	f := Vector{Num: make([]big.Int, len(coefficients)), Den: new(big.Int).Lsh(big.NewInt(1), uint(-lowest))}
	for i := range coefficients {
		if c := &coefficients[i]; c.Sign() != 0 {
			f.Num[i].Lsh(&c.mantissa, uint(c.exponent-lowest))
		}
	}
	return f
}

// decompose returns m and e with v = m·2^e and m odd or zero.
func decompose(v float64) (m int64, e int) {
	if v == 0 {
		return 0, 0
	}
	fraction, e := math.Frexp(v)
	m = int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(m))
	return m >> zeros, e - 53 + zeros
}
