// Package span looks at a box of many coordinates through a few linear forms, such as
// those of a narrow first layer. The forms become the coordinates, so whatever is derived
// from them is short. The box is then a zonotope, with far too many facets to list, and a
// Cell asks it for one extreme corner at a time.
package span

import (
	"context"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
)

// A Span is a box and some independent directions in it. It is read-only.
type Span struct {
	// Lower and Upper hold the range of each direction on the box.
	Lower, Upper []*big.Rat

	box        *linear.Box
	directions []*linear.Form // without a constant
	// Moving the box's coordinates at the pivots by section[c] adds 1 to direction c
	// and nothing to the others. All have one denominator.
	pivots  []int
	section []exact.Vector
	norm    float64 // at least 1 and the magnitude of each direction on the box
	blur    float64 // bounds the error of a direction's float value at a corner
}

// New returns the span of the forms on a box. It returns nil if that has more than
// so many dimensions or none, if the box is not bounded, or if ctx ends.
func New(ctx context.Context, lower, upper []*big.Rat, forms []exact.Vector, most int) *Span {
	s := &Span{box: linear.NewBox(lower, upper)}
	if !s.box.Bounded() {
		return nil
	}
	scaled := make([]exact.Vector, len(forms))
	for i, f := range forms {
		scaled[i] = direction(f)
	}
	basis := s.eliminate(ctx, scaled, most)
	if len(basis) == 0 {
		return nil
	}
	low, high := exact.NewVector(lower), exact.NewVector(upper)
	for _, b := range basis {
		d := linear.FromExact(scaled[b.lead])
		s.directions, s.section = append(s.directions, d), append(s.section, b.move(scaled[b.lead], b.entries[len(forms):][:len(basis)]))
		s.Lower, s.Upper = append(s.Lower, end(d.Exact(), low, high)), append(s.Upper, end(d.Exact(), high, low))
		s.blur = max(s.blur, d.Margin(s.box.Norm, s.box.Norm*linear.Epsilon))
	}
	s.norm = linear.NewBox(s.Lower, s.Upper).Norm
	return s
}

// direction returns a positive multiple of f without its constant, whose slopes add up to about 1.
func direction(f exact.Vector) exact.Vector {
	d := exact.Vector{Num: slices.Clone(f.Num), Den: big.NewInt(1)}
	d.Num[len(d.Num)-1] = big.Int{}
	var sum, size big.Int
	for i := range d.Num {
		sum.Add(&sum, size.Abs(&d.Num[i]))
	}
	d.Den.Lsh(d.Den, uint(sum.BitLen()))
	return d
}

// end returns the value of d at the corner that takes each coordinate from one vector
// where d rises along it, and else from the other.
func end(d, whereRising, whereFalling exact.Vector) *big.Rat {
	var rising, falling, t big.Int
	for i := range whereRising.Num {
		if d.Num[i].Sign() > 0 {
			rising.Add(&rising, t.Mul(&d.Num[i], &whereRising.Num[i]))
		} else {
			falling.Add(&falling, t.Mul(&d.Num[i], &whereFalling.Num[i]))
		}
	}
	sum := new(big.Rat).SetFrac(&rising, whereRising.Den)
	sum.Add(sum, new(big.Rat).SetFrac(&falling, whereFalling.Den))
	return sum.Quo(sum, new(big.Rat).SetInt(d.Den))
}

// A column is a whole combination of the pivots' columns: its entry in each form's
// numerators, and then its weights. All columns of a basis have its determinant in their
// own lead, and 0 in the others'.
type column struct {
	entries []big.Int
	lead    int
}

// eliminate picks the pivots, and returns a basis of the forms' columns, or nil. It is
// Gauss-Jordan elimination without fractions, whose divisions leave no remainder.
func (s *Span) eliminate(ctx context.Context, forms []exact.Vector, most int) (basis []column) {
	// Forms that vanish or repeat would have every column looked at.
	distinct := 0
	for i, f := range forms {
		if !f.IsZero() && !slices.ContainsFunc(forms[:i], func(g exact.Vector) bool { return sameSlopes(f, g) }) {
			distinct++
		}
	}
	determinant := big.NewInt(1)
	var t, u big.Int
	for i := 0; i < s.box.Dim() && len(basis) < distinct; i++ {
		if ctx.Err() != nil {
			return nil
		}
		c := column{entries: make([]big.Int, len(forms)+distinct)}
		for k, f := range forms {
			c.entries[k].Mul(determinant, &f.Num[i])
		}
		c.entries[len(forms)+len(basis)].Set(determinant)
		for _, b := range basis {
			for k := range c.entries {
				c.entries[k].Sub(&c.entries[k], t.Mul(&forms[b.lead].Num[i], &b.entries[k]))
			}
		}
		if c.lead = slices.IndexFunc(c.entries[:len(forms)], func(x big.Int) bool { return x.Sign() != 0 }); c.lead < 0 {
			continue
		} else if len(basis) == most {
			return nil
		}
		for _, b := range basis {
			factor := new(big.Int).Set(&b.entries[c.lead])
			for k := range b.entries {
				b.entries[k].Quo(t.Sub(t.Mul(&c.entries[c.lead], &b.entries[k]), u.Mul(factor, &c.entries[k])), determinant)
			}
		}
		determinant.Set(&c.entries[c.lead])
		basis, s.pivots = append(basis, c), append(s.pivots, i)
	}
	return basis
}

// move returns the weights of a basis column that add 1 to the direction d of its lead.
func (c column) move(d exact.Vector, weights []big.Int) exact.Vector {
	v := exact.Vector{Num: make([]big.Int, len(weights)), Den: new(big.Int).Abs(&c.entries[c.lead])}
	for k := range weights {
		v.Num[k].Mul(&weights[k], d.Den)
	}
	if c.entries[c.lead].Sign() < 0 {
		return v.Neg()
	}
	return v
}

// sameSlopes reports whether the numerators of two forms are equal, or opposite.
func sameSlopes(f, g exact.Vector) bool {
	same, opposite := true, true
	for i := 0; i < len(f.Num) && (same || opposite); i++ {
		alike := f.Num[i].CmpAbs(&g.Num[i]) == 0
		same, opposite = same && alike && f.Num[i].Sign() == g.Num[i].Sign(), opposite && alike && f.Num[i].Sign() == -g.Num[i].Sign()
	}
	return same || opposite
}

// Dim returns the number of directions.
func (s *Span) Dim() int { return len(s.directions) }

// Form rewrites a form over the box, whose slopes must lie in the span, as one over the directions.
func (s *Span) Form(f exact.Vector) exact.Vector {
	atPivots := make([]big.Int, s.Dim())
	for k, i := range s.pivots {
		atPivots[k].Set(&f.Num[i])
	}
	g := exact.Vector{Num: make([]big.Int, s.Dim()+1), Den: new(big.Int).Mul(f.Den, s.section[0].Den)}
	for c, move := range s.section {
		g.Num[c].Set(exact.Dot(atPivots, move.Num))
	}
	g.Num[s.Dim()].Mul(&f.Num[s.box.Dim()], s.section[0].Den)
	return reduced(g)
}

// reduced divides out the determinant, which most forms have in every entry.
func reduced(f exact.Vector) exact.Vector {
	divisor := new(big.Int).Set(f.Den)
	for i := range f.Num {
		divisor.GCD(nil, nil, divisor, &f.Num[i])
	}
	for i := range f.Num {
		f.Num[i].Quo(&f.Num[i], divisor)
	}
	f.Den.Quo(f.Den, divisor)
	return f
}

// one returns the constant 1 over so many coordinates.
func one(dim int) *linear.Form {
	floats := make([]float64, dim+1)
	floats[dim] = 1
	return linear.Lazy(floats, 0, func() exact.Vector {
		return exact.NewVector(append(make([]*big.Rat, dim), big.NewRat(1, 1)))
	})
}

// A corner of the box is one where some slopes along the directions are about highest.
type corner struct {
	slopes []float64
	image  []float64 // the directions' values there, and then 1
}

// place writes the coordinates of the corner for these slopes to point, and returns that.
func (s *Span) place(slopes, point []float64) []float64 {
	clear(point)
	for c, d := range s.directions {
		floats.AddScaled(point, slopes[c], d.Floats[:len(point)])
	}
	ends := [2][]float64{s.box.High, s.box.Low}
	for i, slope := range point {
		point[i] = ends[signBit(slope)][i]
	}
	return point
}

// highest takes work with room for each coordinate.
func (s *Span) highest(slopes, work []float64) *corner {
	k, point := &corner{slopes: slices.Clone(slopes)}, s.place(slopes, work)
	for _, d := range s.directions {
		k.image = append(k.image, floats.Dot(point, d.Floats[:len(point)]))
	}
	k.image = append(k.image, 1)
	return k
}

// signBit takes no branch, which would be a coin toss.
func signBit(x float64) uint64 { return math.Float64bits(x) >> 63 }
