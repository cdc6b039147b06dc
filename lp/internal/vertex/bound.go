package vertex

import (
	"math"
	"slices"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
)

// Bounded reports whether no vertex is a direction.
func (t *Polytope) Bounded() bool { return t.bounded }

// tightMargin is the margin for values that go through this many more operations. A
// radius may stand for more than rounding here, so it gets no factor to spare.
func (t *Polytope) tightMargin(operations int) kernel.Margin {
	return kernel.Margin{Norm: t.margin.Norm / 2 * linear.Inflate, Error: t.margin.Error, Rounding: linear.Rounding(t.pool.width + operations)}
}

// Ranges encloses each form on a bounded polytope.
func (t *Polytope) Ranges(forms *linear.Forms, low, high []float64) {
	margin := t.tightMargin(2)
	if t.screens(forms.Len) {
		t.screenedRanges(forms, margin, low, high)
	} else {
		kernel.Ranges(forms.Data, forms.Width, t.pool.Records, t.offsets, &margin, low, high)
	}
}

// Floor returns a lower bound of Σ min(p[i]·form i, q[i]·form i) on a bounded
// polytope, and a vertex where the sum is about least. It is concave, so that is
// where its minimum lies.
func (t *Polytope) Floor(forms *linear.Forms, p, q []float64) (floor float64, at []float64) {
	pool, margin, size := t.pool, t.tightMargin(forms.Len+2*kernel.Lanes), kernel.Lanes*(len(t.offsets)+1)
	pool.sums = slices.Grow(pool.sums[:0], size)[:size]
	kernel.Minima(forms.Data, forms.Width, pool.Records, t.offsets, &margin, p, q, pool.sums)
	total := func(i int) float64 {
		s := (*[kernel.Lanes]float64)(pool.sums[i*kernel.Lanes:])
		return s[0] + s[1] + (s[2] + s[3])
	}
	floor, lowest := math.Inf(1), 0
	for i := range t.offsets {
		if sum := total(i + 1); sum < floor {
			floor, lowest = sum, i
		}
	}
	// A sum overflows only if its rounding error is this large.
	slack := total(0)*linear.Inflate + linear.Tiny
	if !(slack < math.MaxFloat64*linear.Epsilon) {
		floor = math.Inf(-1)
	}
	return floor - slack, pool.record(t.offsets[lowest])[:pool.width]
}
