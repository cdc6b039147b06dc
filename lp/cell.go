package lp

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/linear"
	"eqtree/lp/internal/primalsimplex"
	"eqtree/lp/internal/vertex"
)

// The most free coordinates for which each kind uses vertices.
var vertexLimit = [...]int{Auto: 6, Simplex: -1, Vertices: 8}

// A tableau grows with its rows, so one for each level would take memory in their
// square. Only so many of the first and the last levels keep theirs, which affects
// speed only.
const keptFirst, keptLast = 256, 32

// A Cell is a box and a stack of constraints, and is never empty. A form on the
// stack must not change. A Cell is not safe for concurrent use.
type Cell struct {
	ctx      context.Context
	box      *linear.Box
	counters *linear.Counters
	rows     []linear.Row
	floor    int      // so many rows are never popped
	levels   []*level // level k has the first k rows; those past len(rows) are spare

	pool     *vertex.Pool // nil where vertices do not serve
	form     linear.Form
	blockers []int
}

// A level describes the cell with some of its rows. Each description is made when
// a query first needs it, so a branch that asks nothing costs nothing.
type level struct {
	entered bool // its row is one side of the parent's split

	polytope    *vertex.Polytope // nil where the simplex serves
	hasPolytope bool
	split       *Form
	cut         vertex.Cut
	hasCut      bool

	tableau    primalsimplex.Tableau
	hasTableau bool
}

// NewCell returns the closed box with these bounds, which must not be empty. A
// nil bound is no bound.
func NewCell(ctx context.Context, lower, upper []*big.Rat, options Options) *Cell {
	c := &Cell{ctx: ctx, box: linear.NewBox(slices.Clone(lower), slices.Clone(upper)), counters: options.Counters, levels: []*level{{}}}
	if c.counters == nil {
		c.counters = new(linear.Counters)
	}
	free := 0
	for _, fixed := range c.box.Fixed {
		if !fixed {
			free++
		}
	}
	if free <= vertexLimit[options.Kind] && c.box.Dim() <= vertex.MaxDim {
		c.pool = vertex.NewPool(c.box, c.counters)
	}
	return c
}

// Err returns the context's error. Once there is one, answers mean nothing.
func (c *Cell) Err() error { return c.ctx.Err() }

// Push adds f > 0, or f ≥ 0 if it is not strict. If that would leave nothing, it
// reports false and leaves the cell as it was.
func (c *Cell) Push(f *Form, strict bool) bool {
	return c.PushRow(linear.Row{Form: f, Sign: 1, Strict: strict})
}

// PushRow is Push for a row of either sign.
func (c *Cell) PushRow(row linear.Row) bool {
	if !c.Admits(row) {
		return false
	}
	c.top().hasCut = false
	c.push(row, false)
	return true
}

// Confine pushes rows that will never be popped, and so needs one tableau for them
// all. It stops at the first that would leave nothing and returns its index, or
// else -1.
func (c *Cell) Confine(rows []linear.Row) (refused int) {
	for i := 0; i < len(rows) && c.Err() == nil; i++ {
		if !c.PushRow(rows[i]) {
			return i
		}
		c.floor = len(c.rows)
	}
	return -1
}

// Pop removes the latest constraint.
func (c *Cell) Pop() { c.rows = c.rows[:len(c.rows)-1] }

// Split announces the rule f > 0, both of whose sides are known to hold points.
// Entering them in turn is cheaper than two pushes.
func (c *Cell) Split(f *Form) {
	l := c.top()
	l.split, l.hasCut = f, false
}

// Enter pushes one side of the latest Split at this depth.
func (c *Cell) Enter(then bool) { c.push(linear.Side(c.top().split, then), true) }

func (c *Cell) top() *level { return c.levels[len(c.rows)] }

func (c *Cell) push(row linear.Row, entered bool) {
	c.rows = append(c.rows, row)
	if len(c.rows) == len(c.levels) {
		c.levels = append(c.levels, new(level))
	}
	l := c.top()
	l.entered, l.hasPolytope, l.hasCut, l.hasTableau = entered, false, false, false
}

// polytope returns the vertices of a level, or nil.
func (c *Cell) polytope(depth int) *vertex.Polytope {
	l := c.levels[depth]
	if c.pool != nil && !l.hasPolytope {
		l.polytope, l.hasPolytope = c.findPolytope(depth), true
	}
	return l.polytope
}

func (c *Cell) findPolytope(depth int) *vertex.Polytope {
	if depth == 0 && c.box.Bounded() {
		return c.pool.Box()
	}
	if depth == 0 || c.polytope(depth-1) == nil {
		if slices.ContainsFunc(c.levels[:depth], func(l *level) bool { return l.polytope != nil }) {
			return nil // it has outgrown its vertices, which an ancestor still uses
		}
		if c.Err() != nil {
			return nil // the rows may no longer be satisfiable
		}
		return c.pool.Cone(c.rows[:depth])
	}
	parent, row := c.levels[depth-1], c.rows[depth-1]
	if !c.levels[depth].entered {
		return parent.polytope.Restrict(row, &parent.cut)
	}
	if !parent.hasCut {
		parent.hasCut = parent.polytope.Cut(linear.Side(row.Form, true), &parent.cut)
	}
	switch {
	case !parent.hasCut:
		return nil
	case row.Sign > 0:
		return &parent.cut.Above
	}
	return &parent.cut.Below
}

// tableau returns that of the cell with all its rows.
func (c *Cell) tableau() *primalsimplex.Tableau {
	depth := len(c.rows)
	for depth > 0 && !c.levels[depth].hasTableau {
		depth--
	}
	l := c.levels[depth]
	if !l.hasTableau {
		l.tableau.Reset(primalsimplex.NewScratch(c.ctx, c.box, c.counters))
		l.hasTableau = true
	}
	for depth++; depth <= len(c.rows); depth++ {
		parent := l
		switch l = c.levels[depth]; {
		case depth > keptFirst && c.Err() != nil: // answers mean nothing now
			l.inherit(parent)
		case depth <= c.floor:
			l.inherit(parent)
			l.tableau.Extend(&l.tableau, c.rows[:depth])
		default:
			if old := depth - keptLast; old > c.floor+keptFirst {
				l.inherit(c.levels[old])
			}
			l.tableau.Extend(&parent.tableau, c.rows[:depth])
			l.hasTableau = true
		}
	}
	return &l.tableau
}

// inherit takes another level's tableau away from it.
func (l *level) inherit(from *level) {
	l.tableau, from.tableau = from.tableau, primalsimplex.Tableau{}
	l.hasTableau, from.hasTableau = true, false
}
