package lp

import (
	"math"

	"eqtree/internal/linear"
)

// The bounds here are proved but not exact, and one may be infinite or NaN. A form's
// radius may be large. Its exact value is never asked for, so it may stand for any
// function that stays within radius·max(1, |x|∞) of the floats.

// CanBound reports whether Ranges and Floor serve this cell, and whether they work on
// its vertices. Without those, each bound costs a linear program.
func (c *Cell) CanBound() (can, onVertices bool) {
	if polytope := c.polytope(len(c.rows)); polytope != nil {
		return polytope.Bounded(), true
	}
	return c.box.Bounded(), false
}

// Ranges encloses each form, in slices that are padded like the batch. It takes care
// only where an enclosure holds zero.
func (c *Cell) Ranges(forms *linear.Forms, low, high []float64) {
	if polytope := c.polytope(len(c.rows)); polytope != nil {
		polytope.Ranges(forms, low, high)
		return
	}
	for i := range forms.Len {
		forms.Get(i, &c.form)
		low[i], high[i] = c.box.Range(&c.form)
		if low[i] < 0 && high[i] > 0 {
			ceiling, _ := c.tableau().Ceiling(linear.Row{Form: &c.form, Sign: 1})
			high[i] = min(high[i], ceiling)
		}
		if low[i] < 0 && high[i] > 0 {
			ceiling, _ := c.tableau().Ceiling(linear.Row{Form: &c.form, Sign: -1})
			low[i] = max(low[i], -ceiling)
		}
	}
}

// Floor returns a lower bound of Σ min(p[i]·form i, q[i]·form i), and about the point
// where that is least, which is valid until the next query. The factors are padded
// with zeros, and may differ only on vertices.
func (c *Cell) Floor(forms *linear.Forms, p, q []float64) (floor float64, at []float64) {
	if polytope := c.polytope(len(c.rows)); polytope != nil {
		return polytope.Floor(forms, p, q)
	}
	forms.Combine(p, &c.form)
	ceiling, at := c.tableau().Ceiling(linear.Row{Form: &c.form, Sign: -1})
	for i := range forms.Len {
		if p[i] != q[i] {
			return math.Inf(-1), at
		}
	}
	return -ceiling, at
}
