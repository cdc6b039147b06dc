// Package zonotope computes with affine forms over symbols that each lie in [-1, 1], rigorously,
// in floating point. Forms that share symbols keep their correlation, so a control stays a
// function of the state that it was computed from. Together, some forms make a zonotope.
package zonotope

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/kernel"
	"eqtree/internal/unit"
)

const (
	// epsilon covers one rounding, with as much again to spare.
	epsilon = 0x1p-52
	// inflate covers the rounding in computing an error bound itself.
	inflate = 1 + 0x1p-30
	// tiny covers underflow, while no number passes Largest. It is far above the subnormal
	// numbers, which are slow to compute with.
	tiny = 0x1p-400
	// Largest is the size past which a form says nothing.
	Largest = 0x1p300
)

// A Form is within Slack of Centre plus the sum of each weight times its symbol. It is immutable.
type Form struct {
	Centre, Slack float64
	Weights       []float64 // in whole groups of lanes; later symbols have none
	spread        float64   // at least the sum of their sizes
}

// Ball returns a form without symbols that holds an interval.
func Ball(z interval.Interval) Form {
	if z.Lower == z.Upper {
		return Form{Centre: z.Lower}
	} else if !z.IsFinite() {
		return Form{Slack: math.Inf(1)}
	}
	centre, radius := z.Ball()
	return Form{Centre: centre, Slack: radius}
}

// Radius bounds the distance of f from its centre, but for one rounding.
func (f *Form) Radius() float64 { return f.spread + f.Slack }

// Size bounds the magnitude of f, but for two roundings.
func (f *Form) Size() float64 { return math.Abs(f.Centre) + f.spread + f.Slack }

// Range encloses f.
func (f *Form) Range() interval.Interval {
	size := f.Size()
	if !(size < Largest) {
		return interval.Whole()
	}
	radius := f.Radius() + 2*epsilon*size
	return interval.Interval{Lower: f.Centre - radius, Upper: f.Centre + radius}
}

// Widened returns f with more slack.
func (f Form) Widened(by float64) Form {
	f.Slack = (f.Slack + by) * inflate
	return f
}

// A Space hands out symbols, and the storage of weights.
type Space struct {
	symbols int
	storage []float64
	used    int
	ones    []float64
	blame
	reduction
}

// Reset forgets all forms but those of a set, and continues with its symbols.
func (s *Space) Reset(from *Set) {
	s.symbols, s.used = from.symbols, 0
	s.startBlame(from.tracked)
}

// Mark returns a point in the storage, and Free drops all forms that were made since.
func (s *Space) Mark() int { return s.used }

// Free is the counterpart of Mark. Storage that is new since then holds no older form.
func (s *Space) Free(mark int) { s.used = mark }

// Symbols returns how many there are.
func (s *Space) Symbols() int { return s.symbols }

// Forget hands out the symbols from that number on again. No form with one may be used later.
func (s *Space) Forget(symbols int) { s.symbols = symbols }

func (s *Space) zeros(n int) []float64 {
	if s.used+n > len(s.storage) { // forms keep the old storage alive
		s.storage, s.used = make([]float64, 2*(len(s.storage)+n)), 0
	}
	weights := s.storage[s.used : s.used+n : s.used+n]
	s.used += n
	clear(weights)
	return weights
}

// norm bounds the sum of the sizes of some weights.
func (s *Space) norm(weights []float64) float64 {
	for len(s.ones) < len(weights) {
		s.ones = append(s.ones, 1)
	}
	return kernel.DotAbs(weights, s.ones) * (1 + float64(len(weights))*epsilon)
}

// Choose returns a form over a new symbol that holds an interval.
func (s *Space) Choose(z interval.Interval) Form { return s.withSymbol(Ball(z)) }

// Share gives f's slack a symbol, so that it can cancel between the forms that follow from f.
func (s *Space) Share(f Form) Form {
	if !worthSymbol(&f) {
		return f
	}
	s.noteError(s.symbols)
	return s.withSymbol(f)
}

func worthSymbol(f *Form) bool { return f.Slack > 2e-4*f.spread && f.Slack > 0x1p-200 }

func (s *Space) withSymbol(f Form) Form {
	if f.Slack == 0 {
		return f
	}
	weights := s.zeros(kernel.Padded(s.symbols + 1))
	copy(weights, f.Weights)
	weights[s.symbols] = f.Slack
	s.symbols++
	return Form{Centre: f.Centre, Weights: weights, spread: f.Radius() * inflate}
}

// A Sum adds up multiples and products of forms, and accounts for rounding once, at the end.
type Sum struct {
	space *Space
	form  Form
	size  float64 // of all its terms
	terms int
}

// Sum starts a sum with a constant.
func (s *Space) Sum(constant float64) Sum {
	return Sum{space: s, form: Form{Centre: constant}, size: math.Abs(constant)}
}

func (s *Sum) addWeights(factor float64, weights []float64) {
	if len(weights) == 0 {
		return
	}
	if s.form.Weights == nil {
		s.form.Weights = s.space.zeros(max(kernel.Padded(s.space.symbols), len(weights))) // a set that was just kept may have more
	}
	kernel.AddScaled(s.form.Weights[:len(weights)], factor, weights)
}

// Add adds factor·f. The space must have gained no symbol since the sum began.
func (s *Sum) Add(factor float64, f *Form) {
	s.form.Centre += factor * f.Centre
	s.form.Slack += math.Abs(factor) * f.Slack
	s.size += math.Abs(factor) * f.Size()
	s.terms++
	s.addWeights(factor, f.Weights)
}

// AddProduct adds factor·a·b: its tangent plane at the centres, and the product of the radii.
func (s *Sum) AddProduct(factor float64, a, b *Form) {
	s.form.Centre += factor * a.Centre * b.Centre
	s.form.Slack += math.Abs(factor) * (math.Abs(a.Centre)*b.Slack + math.Abs(b.Centre)*a.Slack + a.Radius()*b.Radius())
	s.size += math.Abs(factor) * a.Size() * b.Size()
	s.terms += 3
	s.addWeights(factor*a.Centre, b.Weights)
	s.addWeights(factor*b.Centre, a.Weights)
}

// Form ends the sum. It holds too if the constant and each factor were rounded once.
func (s *Sum) Form() Form {
	f := s.form
	if f.Slack = (f.Slack+float64(s.terms+2)*epsilon*s.size)*inflate + tiny; !(s.size < Largest) {
		return Form{Slack: math.Inf(1)}
	}
	f.spread = s.space.norm(f.Weights)
	return f
}

// Combine returns x·a + y·b.
func (s *Space) Combine(x float64, a *Form, y float64, b *Form) Form {
	sum := s.Sum(0)
	sum.Add(x, a)
	sum.Add(y, b)
	return sum.Form()
}

// Multiply returns a·b.
func (s *Space) Multiply(a, b *Form) Form {
	sum := s.Sum(0)
	sum.AddProduct(1, a, b)
	s.Accuse(a, a.Radius()*b.Radius())
	s.Accuse(b, a.Radius()*b.Radius())
	return sum.Form()
}

// Apply returns a unit of z, whose values are known to lie in a finite interval.
func (s *Space) Apply(kind unit.Kind, z *Form, values interval.Interval) Form {
	strip := unit.Strip(kind, 0, values)
	sum := s.Sum(strip.Value)
	sum.Add(strip.Slope, z)
	s.Accuse(z, 2*strip.Gap)
	return sum.Form().Widened(strip.Gap)
}
