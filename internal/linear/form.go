// Package linear holds what cells and their users share: forms with error
// bounds, singly and in batches, rows, boxes, small systems and counters.
// docs/error-bounds.md describes the scheme.
package linear

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
)

const (
	// Epsilon is twice the unit roundoff. Error bounds count one Epsilon per
	// operation, and the spare half covers the rounding of the bound itself.
	Epsilon = 0x1p-52
	// Tiny is the least radius. It outweighs every underflow, and is large
	// enough that its product with a weight is rarely subnormal, which is slow.
	Tiny = 0x1p-700
	// Inflate raises a computed bound above its exact value: it covers a
	// million roundings.
	Inflate = 1 + 0x1p-30
)

// A Source derives the exact value of a form when floats cannot decide.
type Source interface {
	Exact(key int) exact.Vector
}

// A source may see from how a form came about that it is 0 at a vertex, which spares deriving
// it. A ZeroSource needs only the planes that meet there, and a PointZeroSource the solved vertex.
type (
	ZeroSource interface {
		// Vanishes reports whether f is surely 0 at the one point where the planes meet.
		Vanishes(f *Form, planes []*Form) bool
	}
	PointZeroSource interface {
		// VanishesAt reports whether a form is surely 0 at a point in homogeneous coordinates.
		// The memo stays with the point, and keeps what the source has learned there.
		VanishesAt(key int, point []big.Int, memo *any) bool
	}
)

// A Form is an affine function, known as floats within a radius and exactly on
// demand. Infinite or NaN floats are allowed, and never decide anything.
type Form struct {
	Floats []float64 // the constant last
	Radius float64   // at least Σ|float - exact|, and at least Tiny
	Slopes float64   // Σ|float| without the constant

	source Source
	key    int
	exact  exact.Vector
}

// Reset makes f the form that its Floats now approximate.
func (f *Form) Reset(radius float64, source Source, key int) {
	slopes := 0.0
	for _, v := range f.Floats[:len(f.Floats)-1] {
		slopes += math.Abs(v)
	}
	f.Slopes, f.Radius, f.source, f.key = slopes, radius+Tiny, source, key
	if f.exact.Den != nil {
		f.exact = exact.Vector{}
	}
}

type sourceFunc func() exact.Vector

func (s sourceFunc) Exact(int) exact.Vector { return s() }

// Lazy returns a form that keeps floats, and calls exactly at most once.
func Lazy(floats []float64, radius float64, exactly func() exact.Vector) *Form {
	f := &Form{Floats: floats}
	f.Reset(radius, sourceFunc(exactly), 0)
	return f
}

// Combine returns Σ weights[i]·forms[i], which is valid while the forms are.
func Combine(weights []*big.Rat, forms []*Form) *Form {
	floats, radius := make([]float64, len(forms[0].Floats)), 0.0
	for i, f := range forms {
		w, _ := weights[i].Float64()
		for c, v := range f.Floats {
			floats[c] += w * v
		}
		radius += (math.Abs(w) + Tiny) * (f.Radius + f.Norm()*Rounding(len(forms)))
		radius += Tiny * f.Norm() // the weight may have underflowed
	}
	return Lazy(floats, radius*Inflate, func() exact.Vector {
		values := make([]exact.Vector, len(forms))
		for i, f := range forms {
			values[i] = f.Exact()
		}
		return exact.Combine(weights, values)
	})
}

// Neg returns -f, which is valid while f is.
func (f *Form) Neg() *Form {
	floats := make([]float64, len(f.Floats))
	for c, v := range f.Floats {
		floats[c] = -v
	}
	return Lazy(floats, f.Radius, func() exact.Vector { return f.Exact().Neg() })
}

// FromExact returns the form with this exact value.
func FromExact(value exact.Vector) *Form {
	f := &Form{Floats: make([]float64, len(value.Num))}
	for i := range f.Floats {
		f.Floats[i] = value.Float(i)
	}
	f.Reset(0, nil, 0)
	f.Radius, f.exact = f.Norm()*Epsilon+Tiny, value
	return f
}

// Exact returns the exact value, and keeps it.
func (f *Form) Exact() exact.Vector {
	if f.exact.Den == nil {
		f.exact = f.source.Exact(f.key)
	}
	return f.exact
}

// Zeros returns f's source if that is a ZeroSource, and else nil.
func (f *Form) Zeros() ZeroSource {
	zeros, _ := f.source.(ZeroSource)
	return zeros
}

// Key returns what f's source calls it.
func (f *Form) Key() int { return f.key }

// VanishesAt reports whether the form's source knows it to be zero at a point.
func (f *Form) VanishesAt(point []big.Int, memo *any) bool {
	source, ok := f.source.(PointZeroSource)
	return ok && source.VanishesAt(f.key, point, memo)
}

// Norm returns Σ|float|.
func (f *Form) Norm() float64 { return f.Slopes + math.Abs(f.Floats[len(f.Floats)-1]) }

// Rounding bounds the error of evaluating a form of this width, relative to the
// norms of the form and the point.
func Rounding(width int) float64 { return float64(width+2) * Epsilon }

// Margin bounds how far Value can be from the exact form at an exact point, when
// each float coordinate is within pointError of it and norm is at least 1 and
// every coordinate's magnitude. It is infinite wherever Value may overflow.
func (f *Form) Margin(norm, pointError float64) float64 {
	return (f.Radius*norm + f.Slopes*pointError + float64(f.Norm()*norm*2)*Rounding(len(f.Floats))) * Inflate
}

// MarginRates returns Margin's growth with each of its arguments, for norms up to
// the limit.
func (f *Form) MarginRates(limit float64) (perNorm, perError float64) {
	return f.Margin(limit, 0) / limit, f.Slopes * Inflate
}

// Value evaluates the floats at a point in homogeneous coordinates.
func (f *Form) Value(point []float64) (sum float64) {
	point = point[:len(f.Floats)]
	for i, c := range f.Floats {
		sum += c * point[i]
	}
	return sum
}

// A Row is the constraint Sign·Form > 0, or ≥ 0 if it is not strict.
type Row struct {
	Form   *Form
	Sign   float64 // 1 or -1
	Strict bool
}

// Side returns the row for one branch of the rule f > 0.
func Side(f *Form, then bool) Row {
	if then {
		return Row{f, 1, true}
	}
	return Row{f, -1, false}
}

// Share guesses what part of a cell lies on the positive side of a form with this extent, as the
// chance that a random descent takes that side. A thin side may still be long, and keeps some.
func Share(low, high float64) float64 {
	const least = 0.03
	if share := high / (high - low); share >= 0 && share <= 1 {
		return min(max(share, least), 1-least)
	}
	return 0.5
}

// Not returns the row that holds exactly where r does not.
func (r Row) Not() Row { return Row{r.Form, -r.Sign, !r.Strict} }

// Integers returns a positive multiple of Sign·Form.
func (r Row) Integers() []big.Int {
	if r.Sign < 0 {
		return r.Form.Exact().Neg().Num
	}
	return r.Form.Exact().Num
}

// Counters tally the work that cells have done.
type Counters struct {
	Programs int64 // linear programs in floating point
	Pivots   int64
	Exact    int64 // decisions that took exact arithmetic
}
