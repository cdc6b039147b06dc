// Package pieces finds convex pieces of a domain that is not convex: gini
// proposes which comparisons hold, lp and branch and bound test the proposal, and
// gini learns from each failure. The formula is never expanded.
package pieces

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/internal/space"
	"eqtree/lp"
)

// untilFirst is the work limit of a search that stops at its first piece.
const untilFirst = math.MaxInt

// Counters tally the work of a search and of the cells beside it.
type Counters struct {
	linear.Counters
	SATCalls int64
}

// A Search looks for pieces on a path of rows. What it learns from row i of a
// path holds until Forget is called with a depth of at most i.
type Search struct {
	// Objective, if set, guides the choice of integers towards its maximum.
	Objective *lp.Form

	ctx      context.Context
	space    *space.Space
	skeleton *skeleton // nil where there are only gaps to search
	counters *Counters
	convex   []step // the rows of the space
	work     int    // cells made so far

	deferred      []*lp.Form
	deferredScope int

	// A session sets these for each call. What rests on within goes into scope 1.
	within  *box
	assumed []circuit.Literal
}

// A Piece is a convex part of the domain.
type Piece struct {
	Lower, Upper []*big.Rat
	Rows         []linear.Row // those of the convex part included
	// Cube is all that sets the piece apart from the convex part, unless the
	// space has gaps.
	Cube  []linear.Row
	Bools []int    // the Booleans that are true on it
	Cell  *lp.Cell // the piece on the path, if Find found it
}

// Weight returns how many ordinary pieces this one counts for, in memory.
func (p *Piece) Weight() int { return weight(len(p.Rows), len(p.Lower)) }

func weight(rows, dim int) int { return 1 + rows*(dim+16)/(1<<14) }

// New returns a search of a space that is not Empty.
func New(ctx context.Context, s *space.Space, counters *Counters) *Search {
	search := &Search{ctx: ctx, space: s, counters: counters}
	if len(s.Rest) > 0 {
		search.skeleton = skeletonOf(ctx, s)
	}
	return search
}

// Bind supplies the forms of the deferred variables for paths longer than depth.
// Until then, and after Forget, comparisons that mention them are free Booleans.
func (s *Search) Bind(forms []*lp.Form, depth int) {
	s.deferred, s.deferredScope = forms, depth+1
	for _, c := range s.skeleton.lower {
		if c.deferred {
			c.unbind()
			c.not.unbind()
		}
	}
}

// Forget drops all that depends on the rows of a path after the first depth.
func (s *Search) Forget(depth int) {
	if s.skeleton != nil {
		s.skeleton.sat.Withdraw(depth)
	}
	if s.deferredScope > depth {
		s.deferred, s.deferredScope = nil, 0
	}
}

// Find returns a piece that meets the path, or nil if there is none or the
// context has ended.
func (s *Search) Find(path []linear.Row) (found *Piece) {
	s.enumerate(path, untilFirst, func(p *Piece) bool {
		found = p
		return false
	})
	return found
}

// Cover returns at most limit pieces that together hold all of the domain that is
// on the path, or false if it does not find such with modest work.
func (s *Search) Cover(path []linear.Row, limit int) (pieces []*Piece, complete bool) {
	const cellsPerPiece = 8
	room := limit
	complete = s.enumerate(path, s.work+cellsPerPiece*limit, func(p *Piece) bool {
		p.Cell, pieces, room = nil, append(pieces, p), room-p.Weight()
		return room >= 0
	})
	s.Forget(len(path))
	return pieces, complete
}

// enumerate visits pieces until they cover the path, and reports whether they do.
func (s *Search) enumerate(path []linear.Row, workLimit int, visit func(*Piece) bool) bool {
	if s.skeleton == nil {
		return s.examine(nil, nil, path, workLimit, visit)
	}
	for s.work <= workLimit {
		s.counters.SATCalls++
		if !s.skeleton.sat.Solve(s.ctx, s.assumed...) {
			return true
		}
		cube := slices.DeleteFunc(s.skeleton.cube(s.assumed...), func(c *constraint) bool { return c.deferred && s.deferred == nil })
		if !s.examine(cube, s.skeleton.trueBooleans(), path, workLimit, visit) {
			break
		}
	}
	return false
}

// examine visits the pieces of one cube and, if it gets through them, keeps gini
// from proposing the cube again.
func (s *Search) examine(cube []*constraint, bools []int, path []linear.Row, workLimit int, visit func(*Piece) bool) bool {
	steps, sides := s.steps(cube, path)
	start, scope := s.whole(), 0
	if s.within != nil {
		start, scope = *s.within, 1
	}
	b, ok := s.narrowed(start, sides)
	var cell *lp.Cell
	var conflict []step
	if ok {
		cell, conflict = s.realize(b, steps)
	}
	if cell == nil {
		if s.within != nil && !s.meets(s.whole(), sides, conflict) {
			start, scope = s.whole(), 0
		}
		s.learn(conflict, s.neededSides(start, sides, conflict), scope)
		return true
	}
	visited := false
	report := func(b box, cell *lp.Cell, steps, cases []step) bool {
		visited = true
		return visit(s.newPiece(b, cell, steps, cube, cases, bools))
	}
	conflict, done := s.chooseRuns(0, b, cell, steps, workLimit, func(b box, cell *lp.Cell, outer []step) ([]step, bool) {
		return s.unfold(cube, cell, outer, workLimit, func(steps []step) ([]step, bool) {
			return s.branch(b, cell, steps, workLimit, func(b box, cell *lp.Cell) bool { return report(b, cell, steps, steps[len(outer):]) })
		})
	})
	if done && visited {
		s.learn(nil, cube, len(path)+1)
	} else if done {
		s.learn(conflict, sides, scope)
	}
	return done
}

// newPiece describes a cell with these steps, which lies in a cube and in some cases
// of the folds.
func (s *Search) newPiece(b box, cell *lp.Cell, steps []step, cube []*constraint, cases []step, bools []int) *Piece {
	p := &Piece{Lower: b.lower, Upper: b.upper, Bools: bools, Cell: cell}
	for _, st := range steps {
		if st.scope == 0 {
			p.Rows = append(p.Rows, st.row)
		}
	}
	for _, c := range cube {
		if !c.folded && s.ctx.Err() == nil {
			p.Cube = append(p.Cube, s.rowOf(c))
		}
	}
	for _, st := range cases {
		p.Cube = append(p.Cube, st.row)
	}
	return p
}

// learn records that the steps and constraints do not all hold, in the deepest
// scope that one of them belongs to.
func (s *Search) learn(steps []step, constraints []*constraint, scope int) {
	if s.skeleton == nil {
		return
	}
	for _, st := range steps {
		scope = max(scope, st.scope)
		if st.constraint != nil && !slices.Contains(constraints, st.constraint) {
			constraints = append(constraints, st.constraint)
		}
	}
	clause := make([]circuit.Literal, len(constraints))
	for i, c := range constraints {
		if clause[i] = c.lit.Not(); c.deferred {
			scope = max(scope, s.deferredScope)
		}
	}
	s.skeleton.sat.Add(scope, clause...)
}
