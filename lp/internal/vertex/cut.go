package vertex

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/kernel"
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
	maxDrift = 0x1p-4
	minDrift = 0x1p-36
)

// A Cut is the two parts of a polytope. Its storage is reused by the next cut.
type Cut struct {
	Above, Below Polytope // Below includes the plane

	sides  kernel.Sides
	form   *linear.Form
	bit    uint64
	parent *Cut
}

// Cut divides t by the plane of a row that is positive at some vertex. It
// reports false if t has too many vertices or facets for that.
func (t *Polytope) Cut(row linear.Row, cut *Cut) bool {
	p, sides, n := t.pool, &cut.sides, len(t.offsets)
	if n > maxVertices {
		return false
	}
	// A side gets at most all vertices, and one for each edge.
	sides.Half = n + n*p.width/2 + kernel.Spare
	if size := 2 * sides.Half; len(sides.Offsets) < size {
		sides.Offsets, sides.Facets = make([]int32, size+size/2), make([]uint64, size+size/2)
	}
	if size := sides.Half + n; len(p.Ends) < size {
		p.Ends = make([]kernel.End, 2*size)
	}
	p.Rates[normField], p.Rates[errorField] = row.Form.MarginRates(t.margin.Norm)
	plain := t.bounded && t.partitionPlain(row, sides)
	if !plain {
		t.partition(row, sides)
	}
	if p.Used == math.MaxUint64 {
		return false
	}
	cut.form, cut.bit, cut.parent = row.Form, ^p.Used&(p.Used+1), t.origin
	p.truncate(t.top)
	p.FindEdges(sides, p.width-1)
	p.reserve(len(p.Edges))
	sealed := plain
	for e := 0; e < len(p.Edges); e++ {
		if plain {
			if e = p.Cross(sides, cut.bit, e); e == len(p.Edges) {
				break
			}
		}
		p.cross(cut, int(p.Edges[e]>>16), sides.Half+int(p.Edges[e]&0xffff))
		sealed = false
	}
	cut.Above.become(p, cut, 0, sides.Above, sealed)
	cut.Below.become(p, cut, sides.Half, sides.Below, sealed)
	return true
}

// become makes t a side of a cut. If the kernels did all of it, they know the margin.
func (t *Polytope) become(p *Pool, cut *Cut, from, to int, sealed bool) {
	t.pool, t.origin, t.top, t.cube.known = p, cut, len(p.Records), false
	t.offsets, t.facets = cut.sides.Offsets[from:to], cut.sides.Facets[from:to]
	if t.bounded = sealed; sealed {
		t.setMargin(p.Worst[errorField], p.Worst[normField])
	} else {
		t.seal()
	}
}

// partitionPlain is partition where floats tell every sign.
func (t *Polytope) partitionPlain(row linear.Row, sides *kernel.Sides) bool {
	p := t.pool
	if p.Stride > kernel.WidestCut {
		return false
	}
	for c, v := range row.Form.Floats {
		p.Form[c] = row.Sign * v
	}
	return p.Partition(t.offsets, t.facets, sides)
}

// partition sorts the vertices into the two sides.
func (t *Polytope) partition(row linear.Row, sides *kernel.Sides) {
	p, f := t.pool, row.Form
	a, b, used := 0, sides.Half, uint64(0)
	for i, offset := range t.offsets {
		record := p.record(offset)
		value := f.Value(record)
		e := kernel.End{Size: math.Abs(value), Margin: p.Rates[normField]*record[p.tail+normField] + p.Rates[errorField]*record[p.tail+errorField]}
		if !(e.Size > e.Margin) {
			if value, e = float64(t.sign(i, f)), (kernel.End{}); value != 0 {
				e = p.endAt(offset, f)
			}
		}
		// The side is a coin toss, so no branch depends on it.
		at, up := b, 0
		if row.Sign*value > 0 {
			at, up = a, 1
		}
		sides.Offsets[at], sides.Facets[at], p.Ends[at] = offset, t.facets[i], e
		a, b, used = a+up, b+1-up, used|t.facets[i]
	}
	sides.Above, sides.Below, p.Used = a, b, used
}

func (p *Pool) endAt(offset int32, f *linear.Form) kernel.End {
	value, margin := p.evaluate(offset, f)
	return kernel.End{Size: math.Abs(value), Margin: margin}
}

// cross adds to both sides the vertex where the edge from vertex i above to
// vertex j below meets the plane.
func (p *Pool) cross(cut *Cut, i, j int) {
	s := &cut.sides
	facets := s.Facets[i]&s.Facets[j] | cut.bit
	offset := s.Offsets[j]
	if p.Ends[j].Margin != 0 {
		offset = p.grow()
		if !p.interpolate(offset, s.Offsets[i], s.Offsets[j], p.Ends[i], p.Ends[j]) {
			p.repair(offset, facets, cut, i, j)
		}
	}
	s.Offsets[s.Above], s.Facets[s.Above], s.Offsets[s.Below], s.Facets[s.Below] = offset, facets, offset, facets
	s.Above, s.Below = s.Above+1, s.Below+1
}

// interpolate sets a vertex to a + λ(b - a), and reports whether that is accurate.
//
// With the exact values za and zb at the ends, the exact λ differs from ours by
// ((1-λ)·za + λ·zb) / (za - zb), whose numerator is a blend of the two margins.
// The vertex is off by the blend of the ends' errors, plus that much of the edge.
func (p *Pool) interpolate(offset, from, to int32, ea, eb kernel.End) bool {
	v, a, b := p.record(offset), p.record(from), p.record(to)
	n := p.width - 1
	gap := ea.Size + eb.Size
	along := ea.Size / gap
	var length, size uint64
	for c, start := range a[:n] {
		step := b[c] - start
		v[c] = start + along*step
		length, size = max(length, math.Float64bits(step)<<1), max(size, math.Float64bits(v[c])<<1)
	}
	edge, magnitude := math.Float64frombits(length>>1), math.Float64frombits(size>>1)
	errorA, errorB := a[p.tail+errorField], b[p.tail+errorField]
	slip := ((1-along)*ea.Margin+along*eb.Margin)/(gap-ea.Margin-eb.Margin) + 4*linear.Epsilon
	bound := ((1-along)*errorA + along*errorB + slip*(edge+errorA+errorB) + magnitude*linear.Epsilon + linear.Tiny) * linear.Inflate
	v[n], v[p.tail+solvedField] = a[n], 0
	if a[n] != b[n] || !(gap > 2*(ea.Margin+eb.Margin) && bound <= math.MaxFloat64) {
		v[n], v[p.tail+errorField], v[p.tail+normField] = max(a[n], b[n]), math.Inf(1), math.Inf(1)
		return false
	}
	norm := magnitude
	if norm < 1 {
		norm = 1
	}
	v[p.tail+errorField], v[p.tail+normField] = bound, (norm+bound)*linear.Inflate
	return bound < maxDrift*edge && (v[n] != 0 || bound < maxDrift*magnitude) || v[n] != 0 && bound < minDrift*norm
}

// repair makes a vertex accurate that interpolation did not.
func (p *Pool) repair(offset int32, facets uint64, cut *Cut, i, j int) {
	record, s := p.record(offset), &cut.sides
	if record[p.width-1] != 0 {
		// The ends come first, since other vertices descend from them too.
		from, to := s.Offsets[i], s.Offsets[j]
		solvedFrom, solvedTo := p.solve(from, s.Facets[i], cut.parent), p.solve(to, s.Facets[j], cut.parent)
		if solvedFrom || solvedTo {
			p.Ends[i], p.Ends[j] = p.endAt(from, cut.form), p.endAt(to, cut.form)
			if p.interpolate(offset, from, to, p.Ends[i], p.Ends[j]) {
				return
			}
		}
		p.solve(offset, facets, cut)
		if math.IsInf(record[p.tail+errorField], 1) {
			p.counters.Exact++
			p.exactVertex(offset, facets, cut)
		}
		return
	}
	// Facets leave a direction's sense open, so it comes from the two ends.
	p.counters.Exact++
	a := p.exactVertex(s.Offsets[i], s.Facets[i], cut.parent).coordinates
	b := p.exactVertex(s.Offsets[j], s.Facets[j], cut.parent).coordinates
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
	for _, edge := range p.Edges {
		for _, at := range [...]int{int(edge >> 16), s.Half + int(edge&0xffff)} {
			if p.Ends[at].Margin != 0 {
				p.Ends[at] = p.endAt(s.Offsets[at], cut.form)
			}
		}
	}
}
