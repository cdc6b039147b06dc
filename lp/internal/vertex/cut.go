package vertex

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
)

const (
	// maxVertices bounds the quadratic search for crossing edges. Larger cells
	// are left to the simplex.
	maxVertices = 1 << 12
	// Errors grow severalfold with each generation of cuts. A new vertex is solved
	// afresh once its error passes maxDrift of its edge, as many signs would be
	// too close to call, unless it is within minDrift of its size, which solving
	// would hardly beat. They affect speed only.
	maxDrift = 0x1p-10
	minDrift = 0x1p-36
)

// A Cut is the two parts of a polytope. Its storage is reused by the next cut.
type Cut struct {
	Above, Below Polytope // Below includes the plane

	form   *linear.Form
	bit    uint64
	parent *Cut
}

// An end is a vertex with the value of the cutting form there.
type end struct {
	size, margin float64 // the magnitude of the value, and its error; both 0 on the plane
}

// Cut divides t by the plane of a row that is positive at some vertex. It
// reports false if t has too many vertices or facets for that.
func (t *Polytope) Cut(row linear.Row, cut *Cut) bool {
	p := t.pool
	var used uint64
	for _, facets := range t.facets {
		used |= facets
	}
	if used == math.MaxUint64 || len(t.offsets) > maxVertices {
		return false
	}
	cut.form, cut.bit, cut.parent = row.Form, ^used&(used+1), t.origin
	p.truncate(t.top)
	t.partition(row, cut)
	for _, edge := range p.crossingEdges(cut.Above.facets, cut.Below.facets) {
		p.cross(cut, int(edge>>16), int(edge&0xffff))
	}
	cut.Above.seal()
	cut.Below.seal()
	return true
}

// partition sorts the vertices into the two sides. Which side is a coin toss, so
// it writes each vertex to both and advances one, without a branch.
func (t *Polytope) partition(row linear.Row, cut *Cut) {
	p, f, n := t.pool, row.Form, len(t.offsets)
	above, below := &cut.Above, &cut.Below
	aboveOffsets, aboveFacets, aboveEnds := resized(above.offsets, n), resized(above.facets, n), resized(p.above, n)
	belowOffsets, belowFacets, belowEnds := resized(below.offsets, n), resized(below.facets, n), resized(p.below, n)
	perNorm, perError := f.MarginRates(t.margin.Norm)
	a, b := 0, 0
	for i, offset := range t.offsets {
		record := p.record(offset)
		value := f.Value(record)
		e := end{math.Abs(value), perNorm*record[p.width+normField] + perError*record[p.width+errorField]}
		if !(e.size > e.margin) {
			if value, e = float64(t.sign(i, f)), (end{}); value != 0 {
				e = p.endAt(offset, f)
			}
		}
		aboveOffsets[a], aboveFacets[a], aboveEnds[a] = offset, t.facets[i], e
		belowOffsets[b], belowFacets[b], belowEnds[b] = offset, t.facets[i], e
		up := 0
		if row.Sign*value > 0 {
			up = 1
		}
		a, b = a+up, b+1-up
	}
	above.pool, above.origin, above.offsets, above.facets, p.above = p, cut, aboveOffsets[:a], aboveFacets[:a], aboveEnds[:a]
	below.pool, below.origin, below.offsets, below.facets, p.below = p, cut, belowOffsets[:b], belowFacets[:b], belowEnds[:b]
}

func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, 2*n)
	}
	return s[:n]
}

func (p *Pool) endAt(offset int32, f *linear.Form) end {
	value, margin := p.evaluate(offset, f)
	return end{math.Abs(value), margin}
}

// crossingEdges returns the pairs of neighbours with one vertex on each side, as
// i<<16 | j.
func (p *Pool) crossingEdges(above, below []uint64) []uint32 {
	edges, count := resized(p.edges, len(above)*p.width+1), 0
	for i, facets := range above {
		for j, other := range below {
			edges[count] = uint32(i<<16 | j)
			if missing := facets &^ other; missing&(missing-1) == 0 {
				count++
			}
		}
	}
	p.edges = edges
	return edges[:count]
}

// cross adds to both sides the vertex where the edge from vertex i above to
// vertex j below meets the plane.
func (p *Pool) cross(cut *Cut, i, j int) {
	above, below := &cut.Above, &cut.Below
	facets := above.facets[i]&below.facets[j] | cut.bit
	offset := below.offsets[j]
	if p.below[j].margin != 0 {
		offset = p.grow()
		if !p.interpolate(offset, above.offsets[i], below.offsets[j], p.above[i], p.below[j]) {
			p.repair(offset, facets, cut, i, j)
		}
	}
	above.offsets, above.facets = append(above.offsets, offset), append(above.facets, facets)
	below.offsets, below.facets = append(below.offsets, offset), append(below.facets, facets)
}

// interpolate sets a vertex to a + λ(b - a), and reports whether that is accurate.
//
// With the exact values za and zb at the ends, the exact λ differs from ours by
// ((1-λ)·za + λ·zb) / (za - zb), whose numerator is a blend of the two margins.
// The vertex is off by the blend of the ends' errors, plus that much of the edge.
func (p *Pool) interpolate(offset, from, to int32, ea, eb end) bool {
	v, a, b := p.record(offset), p.record(from), p.record(to)
	n := p.width - 1
	gap := ea.size + eb.size
	along := ea.size / gap
	var length, size uint64
	for c, start := range a[:n] {
		step := b[c] - start
		v[c] = start + along*step
		length, size = max(length, math.Float64bits(step)<<1), max(size, math.Float64bits(v[c])<<1)
	}
	edge, magnitude := math.Float64frombits(length>>1), math.Float64frombits(size>>1)
	errorA, errorB := a[n+1+errorField], b[n+1+errorField]
	slip := ((1-along)*ea.margin+along*eb.margin)/(gap-ea.margin-eb.margin) + 4*linear.Epsilon
	bound := ((1-along)*errorA + along*errorB + slip*(edge+errorA+errorB) + magnitude*linear.Epsilon + linear.Tiny) * linear.Inflate
	v[n], v[n+1+solvedField] = a[n], 0
	if a[n] != b[n] || !(gap > 2*(ea.margin+eb.margin) && bound <= math.MaxFloat64) {
		v[n], v[n+1+errorField], v[n+1+normField] = max(a[n], b[n]), math.Inf(1), math.Inf(1)
		return false
	}
	norm := magnitude
	if norm < 1 {
		norm = 1
	}
	v[n+1+errorField], v[n+1+normField] = bound, (norm+bound)*linear.Inflate
	return bound < maxDrift*edge && (v[n] != 0 || bound < maxDrift*magnitude) || v[n] != 0 && bound < minDrift*norm
}

// repair makes a vertex accurate that interpolation did not.
func (p *Pool) repair(offset int32, facets uint64, cut *Cut, i, j int) {
	record := p.record(offset)
	if record[p.width-1] != 0 {
		// The ends come first, since other vertices descend from them too.
		from, to := cut.Above.offsets[i], cut.Below.offsets[j]
		solvedFrom, solvedTo := p.solve(from, cut.Above.facets[i], cut.parent), p.solve(to, cut.Below.facets[j], cut.parent)
		if solvedFrom || solvedTo {
			p.above[i], p.below[j] = p.endAt(from, cut.form), p.endAt(to, cut.form)
			if p.interpolate(offset, from, to, p.above[i], p.below[j]) {
				return
			}
		}
		p.solve(offset, facets, cut)
		if math.IsInf(record[p.width+errorField], 1) {
			p.counters.Exact++
			p.exactVertex(offset, facets, cut)
		}
		return
	}
	// Facets leave a direction's sense open, so it comes from the two ends.
	p.counters.Exact++
	a := p.exactVertex(cut.Above.offsets[i], cut.Above.facets[i], cut.parent).coordinates
	b := p.exactVertex(cut.Below.offsets[j], cut.Below.facets[j], cut.parent).coordinates
	za, zb := exact.Dot(cut.form.Exact().Num, a), exact.Dot(cut.form.Exact().Num, b)
	direction := make([]big.Int, p.width)
	var t, divisor big.Int
	for c := range direction {
		direction[c].Add(direction[c].Mul(zb.Abs(zb), &a[c]), t.Mul(za.Abs(za), &b[c]))
		divisor.GCD(nil, nil, &divisor, &direction[c])
	}
	for c := range direction {
		direction[c].Quo(&direction[c], &divisor)
	}
	p.setExact(offset, direction)
	// Making the ends exact rescaled them, wherever they are listed.
	p.reevaluate(p.above, cut.Above.offsets, cut.form)
	p.reevaluate(p.below, cut.Below.offsets, cut.form)
}

func (p *Pool) reevaluate(ends []end, offsets []int32, f *linear.Form) {
	for i := range ends {
		if ends[i].margin != 0 {
			ends[i] = p.endAt(offsets[i], f)
		}
	}
}
