package problem

import (
	"math"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// Confined gives ends to each unbounded free number that is compared only with
// bounded ones. Far enough out, moving it changes no comparison, so the result has
// a solution if p does, though not all of p's.
func (p *Problem) Confined() *Problem {
	reach, wanted := make([]float64, len(p.Variables)), false
	for v, live := range p.Live() {
		variable := p.Variables[v]
		wanted = wanted || live && v >= p.Net.Inputs() && variable.Kind == Free && !variable.Ends().IsFinite()
		for _, s := range variable.Of.Summands {
			if live {
				reach[s.Variable] = math.Inf(1)
			}
		}
	}
	if !wanted {
		return p
	}
	sizes := p.sizes()
	for t := range formula.Terms(p.Formula) {
		for i, s := range t.Summands {
			if v := s.Variable; v >= p.Net.Inputs() && p.Variables[v].Kind == Free && math.IsInf(sizes[v], 1) {
				rest := invariants.Term{Summands: slices.Delete(slices.Clone(t.Summands), i, i+1), Constant: t.Constant}
				reach[v] = max(reach[v], sizeOf(rest.Times(Rat(1).Inv(s.Coefficient)), sizes))
			}
		}
	}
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

// Ends returns a free variable's ends, rounded outward, and infinite where it has none.
func (v Variable) Ends() interval.Interval {
	ends := interval.Whole()
	if v.Lower != nil {
		ends.Lower = exact.Down(v.Lower)
	}
	if v.Upper != nil {
		ends.Upper = exact.Up(v.Upper)
	}
	return ends
}

func (p *Problem) inputEnds() []interval.Interval {
	ends := make([]interval.Interval, p.Net.Inputs())
	for v := range ends {
		ends[v] = p.Variables[v].Ends()
	}
	return ends
}

// Size bounds t's magnitude at every solution, crudely. It may be infinite.
func (p *Problem) Size(t invariants.Term) float64 {
	if size := sizeOf(t, p.sizes()); size < math.MaxFloat64 {
		return size
	}
	return math.Inf(1)
}

// sizes bounds each variable's magnitude, crudely. Infinity or NaN is no bound.
func (p *Problem) sizes() []float64 {
	sizes, columns := make([]float64, len(p.Variables)), p.Net.Enclose(p.inputEnds())
	for v, variable := range p.Variables {
		switch variable.Kind {
		case Free:
			sizes[v] = generous(variable.Ends().Magnitude())
		case Raw:
			sizes[v] = p.Net.Results[v-p.Net.Inputs()].Enclose(columns).Magnitude()
		case Derived:
			size := sizeOf(variable.Of, sizes)
			if math.IsNaN(size) {
				size = math.Inf(1)
			}
			sizes[v] = variable.Unit.Enclose(interval.Interval{Lower: -size, Upper: size}).Magnitude()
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
