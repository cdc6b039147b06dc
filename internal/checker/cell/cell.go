// Package cell proves that linear rows have no common point. It asks package
// propose for certificates, and believes only those that it has confirmed.
// docs/error-bounds.md describes its bounds on rounding.
package cell

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/checker/propose"
	"eqtree/internal/exact"
)

// With up to fewColumns, a climb is too cheap for a look at the box to come first.
const fewColumns = 8

// A Shape is a convex set: the points that satisfy all its rows. They all lie in
// its box, which is immutable.
type Shape struct {
	Rows []Row
	Box  []Span
	// gauge is at least max(1, |u₁|, |u₂|, ...) on the shape, or is nil.
	gauge *Affine
}

// A Cell is a shape whose rows form a stack. It may be empty without knowing.
type Cell struct {
	// Blamed lists the rows that the last proof used besides the enclosure.
	Blamed []int
	// Rounded and Exact count the proofs by the arithmetic that confirmed them.
	Rounded, Exact int64

	ctx  context.Context
	n    int
	rows []Row
	enclosure
	earlier []enclosure // from before each row
	sum     combination
	simplex *propose.Simplex
}

// New returns a cell of n columns, which must be loaded before use. Once ctx
// ends, it proves less.
func New(ctx context.Context, n int) *Cell {
	return &Cell{ctx: ctx, n: n, simplex: propose.NewSimplex(ctx, n)}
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
	c.enclosure = enclosure{shape.Box, shape.gauge}
	for _, r := range shape.Rows[shared:] {
		c.Push(r)
	}
}

// Shape returns the cell as it is now. Its rows are valid until the next Pop.
func (c *Cell) Shape() Shape { return Shape{slices.Clip(c.rows), c.box, c.gauge} }

// Push adds a row.
func (c *Cell) Push(r Row) {
	c.rows, c.earlier = append(c.rows, r), append(c.earlier, c.enclosure)
	c.simplex.Push(r.Form.Approximate, r.sign())
}

// Pop removes the last row that was pushed since Load.
func (c *Cell) Pop() {
	m := len(c.rows) - 1
	c.rows, c.enclosure, c.earlier = c.rows[:m], c.earlier[m], c.earlier[:m]
	c.simplex.Pop()
}

// Sign returns 1 if it is proved that f ≥ 0 on the cell, -1 if f ≤ 0, and else 0.
func (c *Cell) Sign(f *Affine) int {
	switch {
	case c.Excludes(Positive(f)):
		return -1
	case c.Excludes(Negative(f)):
		return 1
	}
	return 0
}

// Excludes reports whether it is proved that r holds nowhere on the cell. False
// means that r seems to hold somewhere.
func (c *Cell) Excludes(r Row) bool {
	if excluded, clearly := c.excludesRounded(r); clearly {
		return excluded
	}
	binding, others := c.simplex.Basis()
	_, empty := c.decide(append(slices.Clip(c.rows), r), append(binding, len(c.rows)), others)
	return empty
}

// ClearlyExcludes is Excludes, but false where that would take exact arithmetic.
func (c *Cell) ClearlyExcludes(r Row) bool {
	excluded, _ := c.excludesRounded(r)
	return excluded
}

func (c *Cell) excludesRounded(r Row) (excluded, clearly bool) {
	if c.n > fewColumns && c.ceiling(r, nil) < 0 {
		c.Blamed = c.Blamed[:0]
		return true, true
	}
	outcome := c.simplex.Climb(r.Form.Approximate, r.sign(), true)
	if outcome == propose.Reached {
		return false, true
	}
	if outcome == propose.Peaked && (c.ceiling(r, c.simplex.Multipliers) < 0 || c.gaugeExcludes(r)) {
		c.Blamed = c.Blamed[:0]
		for _, m := range c.simplex.Multipliers {
			c.Blamed = append(c.Blamed, m.Row)
		}
		c.Rounded++
		return true, true
	}
	return false, false
}

// gaugeExcludes climbs again with a share of the gauge added to the goal, which
// leaves the multipliers room for the errors of an unbounded cell.
func (c *Cell) gaugeExcludes(r Row) bool {
	if c.gauge == nil || c.Snug() {
		return false
	}
	share := 16 * c.combine(r, c.simplex.Multipliers).drift()
	tilted := c.combine(r, nil)
	tilted.add(Row{Form: c.gauge}, share)
	tilted.slopes = append(tilted.slopes, tilted.constant)
	return c.simplex.Climb(tilted.slopes, 1, true) == propose.Peaked && c.outweighs(r, share, c.simplex.Multipliers)
}

// decide settles in exact arithmetic whether the rows have a common point.
func (c *Cell) decide(rows []Row, likely, near []int) (point []big.Int, empty bool) {
	if c.ctx.Err() != nil {
		return nil, false
	}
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
	point = exactly(append(c.simplex.Interior()[:c.n], 1)).Num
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
