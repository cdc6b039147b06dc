package cell

import (
	"math"
	"math/big"
	"sync/atomic"

	"eqtree/internal/exact"
)

// Tiny is added to every error bound. It covers any number of underflows that
// fits in memory, each of which loses at most 2^-1075.
const Tiny = 0x1p-800

// Rounding bounds the relative error that a chain of that many operations
// gathers, whether or not products and sums are fused. Each errs by at most
// 2^-53; the factor of four to spare covers the rounding of the bounds themselves.
func Rounding(operations int) float64 { return float64(operations+2) * 0x1p-51 }

// A Source derives the exact values of its forms. It is safe for concurrent use.
type Source interface{ Derive(index int) exact.Vector }

// An Affine is an affine function of the first columns of a cell, with its constant
// last. It is known roughly at once and exactly on demand, and is immutable.
type Affine struct {
	Approximate []float64
	Radius      float64 // at least Tiny + Σ|Approximate - exact|, unless something is not finite
	Source      Source
	Index       int
	derived     atomic.Pointer[exact.Vector]
}

// NewAffine returns the form with that exact value.
func NewAffine(value exact.Vector) *Affine {
	f := &Affine{Approximate: make([]float64, len(value.Num))}
	for k := range f.Approximate {
		f.Approximate[k] = value.Float(k)
	}
	f.Radius = Rounding(1)*f.norm() + 2*Tiny
	f.derived.Store(&value)
	return f
}

// NewFloats returns the form whose exact entries are these, which must be finite if it
// is to be a row of a cell.
func NewFloats(entries []float64) *Affine {
	f := &floats{Affine{Approximate: entries, Radius: Tiny}}
	f.Source = f
	return &f.Affine
}

type floats struct{ Affine }

func (f *floats) Derive(int) exact.Vector { return exactly(f.Approximate) }

// Exact returns the form's exact value.
func (f *Affine) Exact() exact.Vector {
	if f.derived.Load() == nil {
		value := f.Source.Derive(f.Index)
		f.derived.Store(&value)
	}
	return *f.derived.Load()
}

// Error bounds the form's error per unit of weight in a sum with that rounding.
func (f *Affine) Error(rounding float64) float64 { return f.Radius + rounding*f.norm() }

func (f *Affine) norm() (sum float64) {
	for _, a := range f.Approximate {
		sum += math.Abs(a)
	}
	return sum
}

// Minus returns f - g for forms of one width.
func (f *Affine) Minus(g *Affine) *Affine {
	d := &difference{f: f, g: g}
	d.Approximate, d.Source = make([]float64, len(f.Approximate)), d
	for k := range d.Approximate {
		d.Approximate[k] = f.Approximate[k] - g.Approximate[k]
	}
	rounding := Rounding(1)
	d.Radius = (f.Error(rounding) + g.Error(rounding)) * (1 + rounding)
	return &d.Affine
}

type difference struct {
	Affine
	f, g *Affine
}

func (d *difference) Derive(int) exact.Vector { return d.f.Exact().Sub(d.g.Exact()) }

// A Row says that a form, or its negation, is at least 0 or strictly above.
type Row struct {
	Form            *Affine
	Negated, Strict bool
}

// Positive returns the row f > 0.
func Positive(f *Affine) Row { return Row{Form: f, Strict: true} }

// Negative returns the row f < 0.
func Negative(f *Affine) Row { return Row{Form: f, Negated: true, Strict: true} }

// Not returns the row that holds exactly where r does not.
func (r Row) Not() Row { return Row{r.Form, !r.Negated, !r.Strict} }

// HoldsAt reports whether the row holds where its form has this sign.
func (r Row) HoldsAt(sign int) bool { return float64(sign)*r.sign() > 0 || sign == 0 && !r.Strict }

// Floats returns roughly the entries of the form that the row requires not to be negative.
func (r Row) Floats() []float64 {
	entries := make([]float64, len(r.Form.Approximate))
	for k, a := range r.Form.Approximate {
		entries[k] = r.sign() * a
	}
	return entries
}

func (r Row) sign() float64 {
	if r.Negated {
		return -1
	}
	return 1
}

// integers returns a positive multiple of the row's exact entries, padded to n
// columns and a constant.
func (r Row) integers(n int) []big.Int {
	value := r.Form.Exact()
	if r.Negated {
		value = value.Neg()
	}
	return Widen(value, n).Num
}

// Widen returns f as a form over n columns.
func Widen(f exact.Vector, n int) exact.Vector {
	width := len(f.Num) - 1
	if width == n {
		return f
	}
	wide := exact.Vector{Num: make([]big.Int, n+1), Den: f.Den}
	copy(wide.Num, f.Num[:width])
	wide.Num[n].Set(&f.Num[width])
	return wide
}
