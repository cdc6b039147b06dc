// Package exact is arithmetic without rounding: decimals as typed, dyadic
// sums, and vectors of rationals.
package exact

import "math/big"

// A Vector is a list of rationals over one positive denominator, not
// necessarily in lowest terms. As an affine form, its last entry is the
// constant; as a point, its last entry is the homogeneous coordinate. Vectors are
// immutable once made.
type Vector struct {
	Num []big.Int
	Den *big.Int
}

// NewVector returns the vector with the given entries, where nil is zero.
func NewVector(entries []*big.Rat) Vector {
	f := Vector{Num: make([]big.Int, len(entries)), Den: big.NewInt(1)}
	var t big.Int
	for _, r := range entries {
		if r != nil && !r.IsInt() {
			t.GCD(nil, nil, f.Den, r.Denom())
			f.Den.Mul(f.Den, t.Quo(r.Denom(), &t))
		}
	}
	for i, r := range entries {
		if r != nil && r.Sign() != 0 {
			f.Num[i].Mul(r.Num(), t.Quo(f.Den, r.Denom()))
		}
	}
	return f
}

// At returns entry i as a new rational.
func (f Vector) At(i int) *big.Rat { return new(big.Rat).SetFrac(&f.Num[i], f.Den) }

// Rats returns all entries as new rationals.
func (f Vector) Rats() []*big.Rat {
	entries := make([]*big.Rat, len(f.Num))
	for i := range entries {
		entries[i] = f.At(i)
	}
	return entries
}

// Float returns entry i rounded to the nearest float64.
func (f Vector) Float(i int) float64 { return Quotient(&f.Num[i], f.Den) }

// Neg returns -f.
func (f Vector) Neg() Vector {
	g := Vector{Num: make([]big.Int, len(f.Num)), Den: f.Den}
	for i := range f.Num {
		g.Num[i].Neg(&f.Num[i])
	}
	return g
}

// Sub returns f - g.
func (f Vector) Sub(g Vector) Vector {
	d := Vector{Num: make([]big.Int, len(f.Num)), Den: new(big.Int).Mul(f.Den, g.Den)}
	var t big.Int
	for i := range d.Num {
		d.Num[i].Mul(&f.Num[i], g.Den)
		d.Num[i].Sub(&d.Num[i], t.Mul(&g.Num[i], f.Den))
	}
	return d
}

// Combine returns Σ weights[i]·vectors[i], for one or more vectors.
func Combine(weights []*big.Rat, vectors []Vector) Vector {
	scaled := make([]*big.Rat, len(vectors))
	for i, f := range vectors {
		scaled[i] = new(big.Rat).SetFrac(weights[i].Num(), new(big.Int).Mul(weights[i].Denom(), f.Den))
	}
	factors := NewVector(scaled)
	sum := Vector{Num: make([]big.Int, len(vectors[0].Num)), Den: factors.Den}
	var t big.Int
	for i, f := range vectors {
		for c := range sum.Num {
			sum.Num[c].Add(&sum.Num[c], t.Mul(&factors.Num[i], &f.Num[c]))
		}
	}
	return sum
}

// IsZero reports whether every entry is zero.
func (f Vector) IsZero() bool {
	for i := range f.Num {
		if f.Num[i].Sign() != 0 {
			return false
		}
	}
	return true
}

// Equal reports whether f and g have the same entries.
func (f Vector) Equal(g Vector) bool { return f.Sub(g).IsZero() }

// Eval returns the value at x of f as an affine form.
func (f Vector) Eval(x []*big.Rat) *big.Rat {
	point := NewVector(x)
	sum := Dot(f.Num[:len(x)], point.Num)
	sum.Add(sum, new(big.Int).Mul(&f.Num[len(x)], point.Den))
	return new(big.Rat).SetFrac(sum, new(big.Int).Mul(f.Den, point.Den))
}

// Dot returns the inner product of a and b.
func Dot(a, b []big.Int) *big.Int {
	sum := new(big.Int)
	var t big.Int
	for i := range a {
		if a[i].Sign() != 0 && b[i].Sign() != 0 {
			sum.Add(sum, t.Mul(&a[i], &b[i]))
		}
	}
	return sum
}
