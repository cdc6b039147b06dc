package vertex

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp/internal/exactsimplex"
)

// sign returns the exact sign of f at vertex i, by the cheapest means that
// settles it: the floats, the floats solved afresh, or integers.
func (t *Polytope) sign(i int, f *linear.Form) int {
	offset := t.offsets[i]
	value, margin := t.pool.evaluate(offset, f)
	if zeros := f.Zeros(); !(math.Abs(value) > margin) && zeros != nil && t.pool.box.Bounded() && zeros.Vanishes(f, t.pool.formsOf(t.facets[i], t.origin)) {
		return 0
	}
	if !(math.Abs(value) > margin) && t.pool.solve(offset, t.facets[i], t.origin) {
		value, margin = t.pool.evaluate(offset, f)
	}
	if math.Abs(value) > margin {
		return int(math.Copysign(1, value))
	}
	point := t.pool.exactVertex(offset, t.facets[i], t.origin)
	if f.VanishesAt(point.coordinates, &point.memo) {
		return 0
	}
	form := f.Exact().Num
	if slices.Contains(point.zeros[:], &form[0]) {
		return 0
	}
	t.pool.counters.Exact++
	sign := exact.Dot(form, point.coordinates).Sign()
	if sign == 0 {
		point.zeros[point.found%len(point.zeros)] = &form[0]
		point.found++
	}
	return sign
}

// A polytope that this many forms cross has a large subtree, and is refreshed if its
// error has passed that share of its norm. They affect speed only.
const manyCuts, staleError = 12, 0x1p-39

// refresh solves the vertices afresh that have drifted. One solution high in a tree
// spares many below it.
func (t *Polytope) refresh() {
	p := t.pool
	for i, offset := range t.offsets {
		if p.record(offset)[p.tail+errorField] > staleError*t.margin.Norm {
			p.solve(offset, t.facets[i], t.origin)
		}
	}
	t.seal()
}

// An exactPoint is a positive multiple of a vertex. Where planes meet, the same
// forms are tested on it again and again, so it remembers the latest that vanished.
type exactPoint struct {
	coordinates []big.Int
	zeros       [8]*big.Int // exact forms never change, so an address names one
	found       int
	memo        any
}

// formsOf returns the forms behind facet bits, valid until the next call. A bit is
// reused once its facet has been cut away, so the latest cut with it is meant.
func (p *Pool) formsOf(facets uint64, origin *Cut) []*linear.Form {
	p.forms = p.forms[:0]
	for cut := origin; cut != nil && facets != 0; cut = cut.parent {
		if facets&cut.bit != 0 {
			p.forms, facets = append(p.forms, cut.form), facets&^cut.bit
		}
	}
	for ; facets != 0; facets &= facets - 1 {
		i := bits.TrailingZeros64(facets)
		if p.base[i] == nil {
			p.base[i] = p.box.Side(i/2, i%2 == 1).Form
		}
		p.forms = append(p.forms, p.base[i])
	}
	return p.forms
}

// solve recomputes a point from its facets, which forgets the errors that
// interpolation has piled up. It reports whether that helped.
func (p *Pool) solve(offset int32, facets uint64, origin *Cut) bool {
	record, n := p.record(offset), p.width-1
	tail := record[p.tail:]
	if tail[solvedField] != 0 || record[n] == 0 {
		return false
	}
	tail[solvedField] = 1
	p.system.Reset(n)
	for i, f := range p.formsOf(facets, origin) {
		copy(p.system.Equation(i, f.Radius), f.Floats)
	}
	bound := p.system.Solve(p.solution)
	if !(bound < tail[errorField]) {
		return false
	}
	copy(record, p.solution)
	p.setError(record, bound)
	return true
}

func (p *Pool) setError(record []float64, bound float64) {
	norm := 1.0
	for _, v := range record[:p.width] {
		norm = max(norm, math.Abs(v))
	}
	record[p.tail+errorField], record[p.tail+normField] = bound, (norm+bound)*linear.Inflate
}

// exactVertex returns a vertex in integers, and rounds it into the
// record. A direction's floats are always close enough to orient it.
func (p *Pool) exactVertex(offset int32, facets uint64, origin *Cut) *exactPoint {
	i := int(offset) / p.Stride
	if i < len(p.exact) && p.exact[i] != nil {
		return p.exact[i]
	}
	var rows [][]big.Int
	for _, f := range p.formsOf(facets, origin) {
		rows = append(rows, f.Exact().Num)
	}
	vertex, record := exactsimplex.NullVector(rows), p.record(offset)
	leading := p.width - 1
	if record[leading] == 0 {
		leading = largest(record[:p.width])
	}
	if float64(vertex[leading].Sign())*record[leading] < 0 {
		vertex = exact.Vector{Num: vertex}.Neg().Num
	}
	p.setExact(offset, vertex)
	return p.exact[i]
}

func largest(values []float64) (best int) {
	for i, v := range values {
		if math.Abs(v) > math.Abs(values[best]) {
			best = i
		}
	}
	return best
}

func (p *Pool) setExact(offset int32, vertex []big.Int) {
	i := int(offset) / p.Stride
	for len(p.exact) <= i {
		p.exact = append(p.exact, nil)
	}
	p.exact[i] = &exactPoint{coordinates: vertex}

	scale := new(big.Int).Set(&vertex[p.width-1])
	if scale.Sign() == 0 {
		for c := range vertex {
			if vertex[c].CmpAbs(scale) > 0 {
				scale.Abs(&vertex[c])
			}
		}
	}
	record := p.record(offset)
	for c := range vertex {
		record[c] = exact.Quotient(&vertex[c], scale)
	}
	p.setError(record, math.Abs(record[largest(record[:p.width])])*linear.Epsilon/2)
	record[p.tail+solvedField] = 1
}
