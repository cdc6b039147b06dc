package pieces

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/space"
	"eqtree/lp"
)

// A constraint is one truth value of a comparison.
type constraint struct {
	bound space.Bound
	not   *constraint
	made  *geometry // when first needed, as most of a large set never is
	lit   circuit.Literal
	// A bound on one coordinate narrows the box, where a pair of them can fix
	// the coordinate without leaving floats no interior.
	coordinate int32
	// Constraints of one direction and side share a chain, in which the one of
	// higher rank implies the other.
	chain, rank      int32
	seen             uint32
	deferred, folded bool
}

// A geometry is a constraint in a space's coordinates.
type geometry struct {
	template *space.Template
	row      linear.Row
	limit    *big.Rat // of its coordinate
}

func newConstraint(s *space.Space, b space.Bound, lit circuit.Literal) constraint {
	return constraint{bound: b, lit: lit, deferred: s.Defers(b), folded: s.Folds(b.Term), coordinate: int32(s.Coordinate(b))}
}

func (c *constraint) geometry() *geometry {
	if c.made == nil {
		c.made = new(geometry)
	}
	return c.made
}

// unbind forgets the forms of the deferred variables.
func (c *constraint) unbind() { c.geometry().row = linear.Row{} }

func (c *constraint) limitIn(s *space.Space) *big.Rat {
	g := c.geometry()
	if g.limit == nil {
		_, g.limit = s.Side(c.bound)
	}
	return g.limit
}

func (c *constraint) rowGiven(s *space.Space, deferred []*lp.Form) linear.Row {
	g := c.geometry()
	if g.template == nil {
		g.template = s.Template(c.bound)
	}
	if g.row.Form == nil {
		g.row = g.template.Row(deferred)
	}
	return g.row
}

func (s *Search) rowOf(c *constraint) linear.Row { return c.rowGiven(s.space, s.deferred) }

// A box is a closed range for each coordinate.
type box struct{ lower, upper []*big.Rat }

func (s *Search) whole() box { return box{s.space.Lower, s.space.Upper} }

func (b box) clone() box { return box{slices.Clone(b.lower), slices.Clone(b.upper)} }

// narrow adds a bound to the box, and reports false if that empties it.
func (b box) narrow(coordinate int, limit *big.Rat, upper bool) bool {
	low, high := b.lower[coordinate], b.upper[coordinate]
	if upper && (high == nil || limit.Cmp(high) < 0) {
		b.upper[coordinate], high = limit, limit
	} else if !upper && (low == nil || limit.Cmp(low) > 0) {
		b.lower[coordinate], low = limit, limit
	}
	return low == nil || high == nil || low.Cmp(high) <= 0
}

// A step is a row with its origin: a constraint, or the scope of a path's row, or
// neither for the convex part of the domain.
type step struct {
	row        linear.Row
	constraint *constraint
	scope      int
}

// steps lists the rows of a cube on a path, and the constraints that narrow the box.
func (s *Search) steps(cube []*constraint, path []linear.Row) (steps []step, sides []*constraint) {
	for i := len(s.convex); i < len(s.space.Rows) && s.ctx.Err() == nil; i++ {
		s.convex = append(s.convex, step{row: s.snap(s.space.Rows[i])})
	}
	steps = slices.Clone(s.convex)
	for _, c := range cube {
		if c.folded || s.ctx.Err() != nil {
			continue
		}
		if c.coordinate >= 0 {
			sides = append(sides, c)
		}
		if c.coordinate < 0 || c.bound.Strict {
			steps = append(steps, step{row: s.snap(s.rowOf(c)), constraint: c})
		}
	}
	for i, row := range path {
		steps = append(steps, step{row: s.snap(row), scope: i + 1})
	}
	return steps, sides
}

// narrowed returns the box within the sides, or false if they leave nothing.
func (s *Search) narrowed(b box, sides []*constraint) (box, bool) {
	if len(sides) > 0 {
		b = b.clone()
	}
	for _, c := range sides {
		if !b.narrow(int(c.coordinate), c.limitIn(s.space), c.bound.Upper) {
			return b, false
		}
	}
	return b, true
}

// realize returns the cell of the steps in a box, or the steps that leave nothing.
func (s *Search) realize(b box, steps []step) (cell *lp.Cell, conflict []step) {
	s.work += weight(len(steps), len(b.lower))
	cell = lp.NewCell(s.ctx, b.lower, b.upper, lp.Options{Kind: lp.Simplex, Counters: &s.counters.Counters})
	rows := make([]linear.Row, len(steps))
	for i, st := range steps {
		rows[i] = st.row
	}
	refused := cell.Confine(rows)
	if refused < 0 {
		return cell, nil
	}
	for _, i := range cell.Blockers() {
		conflict = append(conflict, steps[i])
	}
	return nil, append(conflict, steps[refused])
}

// meets reports whether some point of a box meets the sides and the steps.
func (s *Search) meets(b box, sides []*constraint, steps []step) bool {
	b, ok := s.narrowed(b, sides)
	if !ok {
		return false
	}
	cell, _ := s.realize(b, steps)
	return cell != nil
}

// neededSides drops the sides without which the steps still leave nothing of a box.
func (s *Search) neededSides(b box, sides []*constraint, steps []step) []*constraint {
	for i := len(sides) - 1; i >= 0 && s.ctx.Err() == nil; i-- {
		if others := slices.Concat(sides[:i], sides[i+1:]); !s.meets(b, others, steps) {
			sides = others
		}
	}
	return sides
}

// branch visits the non-empty cells in which every integer is fixed, while visit
// returns true and the work stays within the limit. It returns the steps that
// ruled out the rest, and whether it got through.
func (s *Search) branch(first box, cell *lp.Cell, steps []step, limit int, visit func(box, *lp.Cell) bool) (conflict []step, done bool) {
	for pending := []box{first}; len(pending) > 0; cell = nil {
		if s.work > limit || s.ctx.Err() != nil {
			return nil, false
		}
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if cell == nil {
			var blockers []step
			cell, blockers = s.realize(b, steps)
			conflict = union(conflict, blockers)
		}
		if cell == nil {
			continue
		}
		open := slices.IndexFunc(s.space.Integers, func(i int) bool { return b.lower[i].Cmp(b.upper[i]) != 0 })
		var d *dive
		if open >= 0 && limit == untilFirst && s.Objective == nil {
			d = s.newDive(b, cell, steps, conflict)
		}
		switch {
		case d != nil:
			if cell = d.run(0); cell != nil {
				visit(d.found, cell)
				return nil, false
			}
			pending, conflict = append(pending, d.skipped...), d.conflict
		case open >= 0:
			pending = append(pending, s.divide(b, s.space.Integers[open], cell)...)
		case !visit(b, cell):
			return nil, false
		}
	}
	return conflict, true
}

// divide splits an integer's range into what lies below a good guess, what lies
// above, and the guess.
func (s *Search) divide(b box, coordinate int, cell *lp.Cell) (parts []box) {
	guess := new(big.Rat).SetInt(exact.Floor(new(big.Rat).Add(s.guess(coordinate, cell), big.NewRat(1, 2))))
	guess = slices.MinFunc([]*big.Rat{guess, b.upper[coordinate]}, (*big.Rat).Cmp)
	guess = slices.MaxFunc([]*big.Rat{guess, b.lower[coordinate]}, (*big.Rat).Cmp)
	for _, offset := range [...]int64{-1, 1} {
		if part := b.clone(); part.narrow(coordinate, new(big.Rat).Add(guess, big.NewRat(offset, 1)), offset < 0) {
			parts = append(parts, part)
		}
	}
	b = b.clone()
	b.lower[coordinate], b.upper[coordinate] = guess, guess
	return append(parts, b)
}

// guess returns a promising value for a coordinate. Any guess gives the same answers.
func (s *Search) guess(coordinate int, cell *lp.Cell) *big.Rat {
	if s.Objective != nil {
		return cell.Maximize(s.Objective).Point[coordinate]
	}
	if estimate := cell.Estimate()[coordinate]; math.Abs(estimate) < largestWhole {
		return new(big.Rat).SetFloat64(estimate)
	}
	return cell.Point()[coordinate]
}
