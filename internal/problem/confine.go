package problem

import (
	"math"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// Confined gives ends to each unbounded free number that is compared only with
// bounded ones. Far enough out, moving it changes no comparison, so the result has
// a solution if p does, though not all of p's.
func (p *Problem) Confined() *Problem {
	reach, wanted := make([]float64, len(p.Variables)), false
	live := p.Live()
	for v, variable := range p.Variables {
		if !live[v] {
			continue
		}
		wanted = wanted || v >= p.Inputs && variable.Kind == Free && !variable.Ends().IsFinite()
		for _, t := range append([]invariants.Term{variable.Of, variable.By}, variable.Arms...) {
			for _, s := range t.Summands {
				reach[s.Variable] = math.Inf(1)
			}
		}
		if variable.Arms != nil {
			reach[v] = math.Inf(1)
		}
	}
	if !wanted {
		return p
	}
	for _, run := range p.Runs {
		for _, input := range run.Inputs {
			reach[input] = math.Inf(1)
		}
	}
	sizes := p.sizes(live)
	for t := range formula.Terms(p.Formula) {
		for i, s := range t.Summands {
			if v := s.Variable; v >= p.Inputs && p.Variables[v].Kind == Free && math.IsInf(sizes[v], 1) {
				rest := invariants.Term{Summands: slices.Delete(slices.Clone(t.Summands), i, i+1), Constant: t.Constant}
				reach[v] = max(reach[v], sizeOf(rest.Times(Rat(1).Inv(s.Coefficient)), sizes))
			}
		}
	}
	q := p.own()
	for v, r := range reach {
		if r > 0 && r < math.MaxFloat64 {
			q.Variables[v].narrow(Rat(-r), true)
			q.Variables[v].narrow(Rat(r), false)
		}
	}
	return q
}

// generous raises an estimate of a size above all its rounding errors.
func generous(size float64) float64 { return 1.001*size + 1 }

// Size bounds t's magnitude at every solution, crudely. It may be infinite.
func (p *Problem) Size(t invariants.Term) float64 {
	if size := sizeOf(t, p.sizes(p.Live(t))); size < math.MaxFloat64 {
		return size
	}
	return math.Inf(1)
}

// sizes bounds each live variable's magnitude, crudely. Infinity or NaN is no bound.
func (p *Problem) sizes(live []bool) (sizes []float64) {
	for v, values := range p.Ranges(live) {
		if sizes = append(sizes, values.Magnitude()); p.Variables[v].Kind == Free {
			sizes[v] = generous(sizes[v])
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
