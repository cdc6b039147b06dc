package problem

import (
	"math"
	"slices"

	"eqtree/invariants"
)

// Confined gives ends to each unbounded free number that is compared only with
// bounded ones. Far enough out, moving it changes no comparison, so the result has
// a solution if p does, though not all of p's.
func (p *Problem) Confined() *Problem {
	sizes, reach := p.sizes(), make([]float64, len(p.Variables))
	for v, live := range p.Live() {
		for _, s := range p.Variables[v].Of.Summands {
			if live {
				reach[s.Variable] = math.Inf(1)
			}
		}
	}
	p.Formula.Walk(func(f *invariants.Formula) {
		for i, s := range f.Term.Summands {
			if v := s.Variable; v >= p.Net.Inputs() && p.Variables[v].Kind == Free && math.IsInf(sizes[v], 1) {
				rest := invariants.Term{Summands: slices.Delete(slices.Clone(f.Term.Summands), i, i+1), Constant: f.Term.Constant}
				reach[v] = max(reach[v], sizeOf(rest.Times(Rat(1).Inv(s.Coefficient)), sizes))
			}
		}
	})
	q := *p
	q.Variables = slices.Clone(p.Variables)
	for v, r := range reach {
		if r > 0 && r < math.MaxFloat64 {
			q.Variables[v].narrow(Rat(-r), true)
			q.Variables[v].narrow(Rat(r), false)
		}
	}
	return &q
}

// generous raises an estimate of a size above all its rounding errors.
func generous(size float64) float64 { return 1.001*size + 1 }

// sizes bounds each variable's magnitude, crudely. Infinity or NaN is no bound.
func (p *Problem) sizes() []float64 {
	sizes := make([]float64, len(p.Variables))
	for v, variable := range p.Variables {
		switch sizes[v] = math.Inf(1); {
		case variable.Kind == Tanh:
			sizes[v] = 1
		case variable.Kind == Free && variable.Lower != nil && variable.Upper != nil:
			sizes[v] = max(sizeOf(invariants.Constant(variable.Lower), nil), sizeOf(invariants.Constant(variable.Upper), nil))
		}
	}
	values := sizes[:p.Net.Inputs()]
	for _, l := range p.Net.Layers {
		next := make([]float64, l.Out)
		for i := range next {
			next[i] = math.Abs(l.Bias[i])
			for j, w := range l.Row(i) {
				next[i] += math.Abs(w) * values[j]
			}
			if next[i] = generous(next[i]); l.Slopes != nil {
				next[i] *= max(1, math.Abs(l.Slopes[i]))
			}
		}
		values = next
	}
	copy(sizes[p.Net.Inputs():], values)
	for v, variable := range p.Variables {
		if variable.Kind == Hinge {
			sizes[v] = sizeOf(variable.Of, sizes)
		}
	}
	return sizes
}

// sizeOf returns more than t's magnitude.
func sizeOf(t invariants.Term, sizes []float64) float64 {
	constant, _ := t.Constant.Float64()
	size := math.Abs(constant)
	for _, s := range t.Summands {
		c, _ := s.Coefficient.Float64()
		size += math.Abs(c) * sizes[s.Variable]
	}
	return generous(size)
}
