// Package vertex keeps a cell as the list of its vertices, so that the sign of a
// form is one pass over them. It suits up to about six dimensions; beyond that,
// cells have too many vertices.
//
// A polytope here is the closure of a cell. A vertex is a point with the
// homogeneous coordinate 1, or a direction with 0 where the cell is unbounded.
// Every polytope is simple: a vertex lies on exactly one facet per dimension, and
// two vertices are neighbours when they share all facets but one. Cuts keep it so
// by counting a vertex on the cutting plane as below it. That is a cut by a plane
// moved up infinitesimally, which may list one point several times, and changes
// no answer.
package vertex

import (
	"math"
	"math/bits"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
)

// The fields of a vertex's record, from its tail.
const errorField, normField, solvedField = kernel.ErrorField, kernel.NormField, kernel.SolvedField

// A Pool stores the vertices of a polytope and those cut from it, as a stack:
// cutting a polytope discards all that were cut from it before.
type Pool struct {
	kernel.Cutter
	width    int
	tail     int           // where a record's last vector starts
	exact    []*exactPoint // by record, where it has been needed
	base     []*linear.Form
	box      *linear.Box
	counters *linear.Counters

	system   linear.System
	solution []float64
	form     linear.Form
	forms    []*linear.Form
	single   linear.Forms // a batch of one
	axes     linear.Forms
	near     linear.Forms // those that a screen has left
	indices  []int32
	sums     []float64
}

// NewPool returns an empty pool for polytopes inside the box.
func NewPool(box *linear.Box, counters *linear.Counters) *Pool {
	p := &Pool{width: box.Dim() + 1, box: box, counters: counters, solution: make([]float64, box.Dim())}
	p.Cutter = kernel.Cutter{Stride: kernel.RecordLength(p.width), Epsilon: linear.Epsilon, Inflate: linear.Inflate, MaxDrift: maxDrift, MinDrift: minDrift}
	p.tail = p.Stride - kernel.Lanes
	p.axes, p.single.Width = axesOf(box.Dim()), p.width
	p.single.Resize(1)
	return p
}

// A Polytope is a list of vertices in a pool.
type Polytope struct {
	pool    *Pool
	offsets []int32
	facets  []uint64 // per vertex, one bit for each facet that it lies on
	margin  kernel.Margin
	top     int  // the pool's size when the polytope was made
	origin  *Cut // nil for the first polytope
	bounded bool // no vertex is a direction
	cube    cube
}

func (p *Pool) record(offset int32) []float64 { return p.Records[offset:][:p.Stride] }

// grow appends a record whose coordinates and fields are undefined.
func (p *Pool) grow() int32 {
	offset := len(p.Records)
	p.reserve(1)
	p.Records = p.Records[:offset+p.Stride]
	return int32(offset)
}

// reserve makes room for more records.
func (p *Pool) reserve(count int) {
	if end := len(p.Records) + count*p.Stride; end > cap(p.Records) {
		p.Records = append(make([]float64, 0, 2*end), p.Records...)
	}
}

func (p *Pool) truncate(top int) {
	p.Records = p.Records[:top]
	if len(p.exact) > 0 {
		p.exact = p.exact[:min(len(p.exact), top/(p.Stride))]
	}
}

// seal computes the margin once the vertices are in place. It stays valid when a
// vertex is refined later, since that leaves at most a rounding error.
func (t *Polytope) seal() {
	p := t.pool
	// For non-negative floats and NaN, the bits order as we need.
	var worst, norm uint64
	t.bounded = true
	for _, offset := range t.offsets {
		record := p.record(offset)
		worst, norm = max(worst, math.Float64bits(record[p.tail+errorField])), max(norm, math.Float64bits(record[p.tail+normField]))
		t.bounded = t.bounded && record[p.width-1] != 0
	}
	t.setMargin(math.Float64frombits(worst), math.Float64frombits(norm))
}

func (t *Polytope) setMargin(worst, norm float64) {
	t.margin = kernel.Margin{Norm: 2 * norm, Error: (worst + norm*linear.Epsilon) * linear.Inflate, Rounding: linear.Rounding(t.pool.width)}
}

// SignsOf tells, for the wanted forms of a word, which are positive somewhere on
// the polytope and which are negative somewhere.
func (t *Polytope) SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	var masks kernel.Masks
	if t.screens(bits.OnesCount64(wanted)) {
		t.screenedSigns(forms, word, wanted, &masks)
	} else {
		kernel.Signs(forms.Word(word), forms.Width, t.pool.Records, t.offsets, &t.margin, &masks)
	}
	positive, negative = masks.SomePositive&wanted, masks.SomeNegative&wanted
	for unsure := wanted &^ (masks.AllPositive | masks.AllNegative | positive&negative); unsure != 0; unsure &= unsure - 1 {
		bit := unsure & -unsure
		forms.Get(64*word+bits.TrailingZeros64(bit), &t.pool.form)
		above, below, _ := t.Signs(&t.pool.form)
		if above {
			positive |= bit
		}
		if below {
			negative |= bit
		}
	}
	if t.margin.Error > staleError*t.margin.Norm && bits.OnesCount64(positive&negative) >= manyCuts {
		t.refresh()
	}
	return positive, negative
}

// Signs tells whether f is positive at a vertex, negative at one, and, unless it
// is both, zero at one.
func (t *Polytope) Signs(f *linear.Form) (positive, negative, zero bool) {
	p := t.pool
	var masks kernel.Masks
	p.single.Set(0, f)
	kernel.Signs(p.single.Data, p.width, p.Records, t.offsets, &t.margin, &masks)
	positive, negative = masks.SomePositive&1 != 0, masks.SomeNegative&1 != 0
	unsure := (masks.AllPositive|masks.AllNegative)&1 == 0
	if unsure && f.Slopes == 0 && f.Exact().IsZero() { // as behind a layer that is all off
		return false, false, true
	}
	for i := 0; unsure && i < len(t.offsets) && (!positive || !negative); i++ {
		sign := t.sign(i, f)
		positive, negative, zero = positive || sign > 0, negative || sign < 0, zero || sign == 0
	}
	return positive, negative, zero
}

// evaluate returns f at a vertex, and how far off that can be.
func (p *Pool) evaluate(offset int32, f *linear.Form) (value, margin float64) {
	record := p.record(offset)
	return f.Value(record), f.Margin(record[p.tail+normField], record[p.tail+errorField])
}

// Extent returns about the least and greatest value of f at the vertices. It
// passes over NaN, which arises only where f's margin is not finite.
func (t *Polytope) Extent(f *linear.Form) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, offset := range t.offsets {
		value := f.Value(t.pool.Records[offset:])
		if value < low {
			low = value
		}
		if value > high {
			high = value
		}
	}
	return low, high
}
