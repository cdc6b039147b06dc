package cell

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/propose"
	"eqtree/internal/exact"
)

// A Span encloses one column. Its ends may be infinite.
type Span struct{ Lower, Upper float64 }

// An enclosure bounds the size of a cell's points, and so what the error in a
// coefficient can do. Rounded arithmetic needs a finite box or a gauge.
type enclosure struct {
	box   []Span
	gauge *Affine
}

// Bounded reports whether the box is finite.
func (e enclosure) Bounded() bool {
	return !slices.ContainsFunc(e.box, func(s Span) bool { return math.IsInf(s.Lower, 0) || math.IsInf(s.Upper, 0) })
}

// Snug reports whether the box is small enough to need no gauge beside it.
func (e enclosure) Snug() bool { return reach(e.box) <= 1<<20 }

// Tighten improves the enclosure until the next Pop.
func (c *Cell) Tighten() {
	snug := c.Snug()
	if !snug && c.gauge == nil {
		if c.findGauge(); c.gauge == nil {
			return
		}
	}
	box := slices.Clone(c.box)
	axis := Row{Form: &Affine{Approximate: make([]float64, c.n+1), Radius: Tiny}}
	for side := range 2 * c.n {
		k := side / 2
		clear(axis.Form.Approximate)
		axis.Form.Approximate[k], axis.Negated = 1, side%2 == 1
		if c.simplex.Climb(axis.Form.Approximate, axis.sign(), false) != propose.Peaked {
			return
		}
		end := c.simplex.Peak + math.Abs(c.simplex.Peak)/16 + 0x1p-10 // a guess, which encloses must confirm
		if snug {
			end = math.Nextafter(c.ceiling(axis, c.simplex.Multipliers), math.Inf(1))
		}
		if axis.Negated && -end > box[k].Lower {
			box[k].Lower = -end
		} else if !axis.Negated && end < box[k].Upper {
			box[k].Upper = end
		}
	}
	if snug || (enclosure{box: box}).Snug() && c.encloses(box) {
		c.box = box
	}
}

// Lighter returns the same set with fewer rows: a box in place of those that hold all over it.
// It reports false unless that leaves at most so many.
func (c *Cell) Lighter(most int) (Shape, bool) {
	if c.Tighten(); !c.Snug() {
		return Shape{}, false
	}
	box := slices.Clone(c.box)
	for k, span := range box {
		room := math.Abs(span.Upper-span.Lower)/64 + 0x1p-30 // keeps the sides from being ties
		box[k] = Span{span.Lower - room, span.Upper + room}
	}
	rows, sign := Sides(box), SignsOn(box)
	for _, r := range c.rows {
		if float64(sign(r.Form))*r.sign() <= 0 {
			rows = append(rows, r)
		}
	}
	return Shape{Rows: rows, Box: c.box}, len(rows) <= most
}

// Ceiling returns a number that the row's form stays at or below on the cell, or
// NaN, and roughly a point where the form is highest.
func (c *Cell) Ceiling(r Row) (ceiling float64, peak []float64) {
	var multipliers []propose.Multiplier
	if c.simplex.Climb(r.Form.Approximate, r.sign(), false) == propose.Peaked {
		multipliers = c.simplex.Multipliers
	}
	return math.Nextafter(c.ceiling(r, multipliers), math.Inf(1)), c.simplex.Last()
}

// Sides returns the rows of a finite box.
func Sides(box []Span) []Row {
	n := len(box)
	rows, store := make([]Row, 2*n), make([]float64, 2*n*(n+1))
	for side := range rows {
		k, entries := side/2, store[side*(n+1):][:n+1]
		if entries[k], entries[n] = 1, -box[k].Lower; side%2 == 1 {
			entries[n] = -box[k].Upper
		}
		rows[side] = Row{Form: NewFloats(entries), Negated: side%2 == 1}
	}
	return rows
}

// encloses reports whether it is proved that the cell lies in a finite box.
func (c *Cell) encloses(box []Span) bool {
	for k, span := range box {
		if span.Lower != c.box[k].Lower && !c.Excludes(Negative(c.axis(k, 1, -span.Lower))) ||
			span.Upper != c.box[k].Upper && !c.Excludes(Positive(c.axis(k, 1, -span.Upper))) {
			return false
		}
	}
	return true
}

func (c *Cell) findGauge() {
	guess := c.simplex.Gauge()
	if guess == nil {
		return
	}
	gauge := NewAffine(exactly(guess))
	covers := func(f *Affine) bool { return c.Excludes(Positive(f.Minus(gauge))) }
	for k := range c.n {
		if !covers(c.axis(k, 1, 0)) || !covers(c.axis(k, -1, 0)) {
			return
		}
	}
	if covers(c.axis(0, 0, 1)) {
		c.gauge = gauge
	}
}

// axis returns the form slope·u + constant of column k, for finite numbers.
func (c *Cell) axis(k int, slope, constant float64) *Affine {
	entries := make([]float64, c.n+1)
	entries[k], entries[c.n] = slope, constant
	return NewAffine(exactly(entries))
}

// exactly returns the values as a form, with 0 for any that is not finite.
func exactly(values []float64) exact.Vector {
	entries := make([]*big.Rat, len(values))
	for k, v := range values {
		entries[k] = new(big.Rat).SetFloat64(v)
	}
	return exact.NewVector(entries)
}
