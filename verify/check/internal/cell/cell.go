// Package cell proves that linear rows have no common point. It asks package
// propose for certificates, and believes only those that it has confirmed.
package cell

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/verify/check/internal/propose"
)

// A Span encloses one column. Its ends may be infinite.
type Span struct{ Lower, Upper float64 }

// A Shape is a convex set: the points that satisfy all its rows. They all lie in
// its box, which is immutable.
type Shape struct {
	Rows []Row
	Box  []Span
}

// A Cell is a shape whose rows form a stack. It may be empty without knowing.
type Cell struct {
	// Blamed lists the rows that the last proof used besides the box.
	Blamed []int
	// Rounded and Exact count the proofs by the arithmetic that confirmed them.
	Rounded, Exact int64

	ctx     context.Context
	n       int
	rows    []Row
	box     []Span
	boxes   [][]Span // the box from before each row
	sum     []float64
	simplex *propose.Simplex
}

// New returns a cell of n columns, which must be loaded before use. Once ctx
// ends, it proves less.
func New(ctx context.Context, n int) *Cell {
	return &Cell{ctx: ctx, n: n, sum: make([]float64, n), simplex: propose.NewSimplex(n)}
}

// Load makes the cell that shape.
func (c *Cell) Load(shape Shape) {
	shared := 0
	for shared < min(len(c.rows), len(shape.Rows)) && c.rows[shared] == shape.Rows[shared] {
		shared++
	}
	for len(c.rows) > shared {
		c.Pop()
	}
	c.box = shape.Box
	for _, r := range shape.Rows[shared:] {
		c.Push(r)
	}
}

// Shape returns the cell as it is now. Its rows are valid until the next Pop.
func (c *Cell) Shape() Shape { return Shape{slices.Clip(c.rows), c.box} }

// Push adds a row.
func (c *Cell) Push(r Row) {
	c.rows, c.boxes = append(c.rows, r), append(c.boxes, c.box)
	c.simplex.Push(r.Form.Approximate, r.sign())
}

// Pop removes the last row that was pushed since Load.
func (c *Cell) Pop() {
	m := len(c.rows) - 1
	c.rows, c.box, c.boxes = c.rows[:m], c.boxes[m], c.boxes[:m]
	c.simplex.Pop()
}

// BoxExcludes is a cheap first part of Excludes.
func (c *Cell) BoxExcludes(r Row) bool {
	c.Blamed = c.Blamed[:0]
	return c.ceiling(r, nil) < 0
}

// Excludes reports whether it is proved that r holds nowhere on the cell. False
// means that r seems to hold somewhere.
func (c *Cell) Excludes(r Row) bool {
	outcome := c.simplex.Climb(r.Form.Approximate, r.sign(), true)
	if outcome == propose.Reached {
		return false
	}
	if multipliers := c.simplex.Multipliers; outcome == propose.Peaked && c.ceiling(r, multipliers) < 0 {
		c.Blamed = c.Blamed[:0]
		for _, m := range multipliers {
			c.Blamed = append(c.Blamed, m.Row)
		}
		c.Rounded++
		return true
	}
	binding, others := c.simplex.Basis()
	_, empty := c.decide(append(slices.Clip(c.rows), r), append(binding, len(c.rows)), others)
	return empty
}

// decide settles in exact arithmetic whether the rows have a common point.
func (c *Cell) decide(rows []Row, likely, near []int) (point []big.Int, empty bool) {
	system := propose.System{Columns: c.n, Rows: len(rows), Row: func(i int) ([]big.Int, bool) {
		return rows[i].integers(c.n), rows[i].Strict
	}}
	multipliers, point := system.Solve(c.ctx, likely, near)
	if !contradict(rows, c.n, multipliers) {
		return point, false
	}
	c.Blamed = c.Blamed[:0]
	for _, m := range multipliers {
		c.Blamed = append(c.Blamed, m.Row)
	}
	c.Exact++
	return nil, true
}

// Point returns a point of the cell, whose last entry is its denominator, or
// proves that there is none. It does neither only if the context has ended.
func (c *Cell) Point() (point []big.Int, empty bool) {
	var guess []*big.Rat
	for _, x := range c.simplex.Interior() {
		guess = append(guess, new(big.Rat).SetFloat64(x)) // nil, and so 0, if not finite
	}
	guess[c.n] = big.NewRat(1, 1)
	point = exact.NewForm(guess).Num
	missed := slices.ContainsFunc(c.rows, func(r Row) bool {
		sign := exact.Dot(r.integers(c.n), point).Sign()
		return sign < 0 || sign == 0 && r.Strict
	})
	if !missed {
		return point, false
	}
	binding, others := c.simplex.Basis()
	return c.decide(c.rows, binding, others)
}

// Sample returns roughly a point of the cell, followed by 1.
func (c *Cell) Sample() []float64 { return c.simplex.Sample() }

// Bounded reports whether the box is finite. Only then can rounded arithmetic
// confirm a proof.
func (c *Cell) Bounded() bool {
	return !slices.ContainsFunc(c.box, func(s Span) bool { return math.IsInf(s.Upper-s.Lower, 0) })
}

// Tighten shrinks the box around the cell, until the next Pop.
func (c *Cell) Tighten() {
	box, bounded := slices.Clone(c.box), c.Bounded()
	axis := Row{Form: &Form{Approximate: make([]float64, c.n+1), Radius: Tiny}}
	for side := range 2 * c.n {
		k := side / 2
		clear(axis.Form.Approximate)
		axis.Form.Approximate[k], axis.Negated = 1, side%2 == 1
		if c.simplex.Climb(axis.Form.Approximate, axis.sign(), false) != propose.Peaked {
			return
		}
		end := c.simplex.Peak + math.Abs(c.simplex.Peak)/16 + 0x1p-10 // a guess, confirmed below
		if bounded {
			end = math.Nextafter(c.ceiling(axis, c.simplex.Multipliers), math.Inf(1))
		}
		if axis.Negated && -end > box[k].Lower {
			box[k].Lower = -end
		} else if !axis.Negated && end < box[k].Upper {
			box[k].Upper = end
		}
	}
	if bounded || c.encloses(box) {
		c.box = box
	}
}

// encloses reports whether it is proved that the cell lies in a finite box.
func (c *Cell) encloses(box []Span) bool {
	beyond := func(k int, end float64) *Form {
		entries := make([]*big.Rat, c.n+1)
		entries[k], entries[c.n] = big.NewRat(1, 1), new(big.Rat).SetFloat64(-end)
		return NewForm(exact.NewForm(entries))
	}
	for k, span := range box {
		if math.IsInf(span.Lower, 0) || span.Lower != c.box[k].Lower && !c.Excludes(Negative(beyond(k, span.Lower))) ||
			math.IsInf(span.Upper, 0) || span.Upper != c.box[k].Upper && !c.Excludes(Positive(beyond(k, span.Upper))) {
			return false
		}
	}
	return true
}
