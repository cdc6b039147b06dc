package regions

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/linear"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/solver"
)

// A hull is a polyhedron that holds the domain. Where the two agree on a region,
// one cell gives all of its numbers.
type hull struct {
	cell     *lp.Cell
	inputs   []*lp.Form
	isDomain bool
	walls    []wall // of the domain, if it is the hull; set at the first leaf
}

func (s *surveyor) newHull() *hull {
	lower, upper, rows := s.domain.Hull()
	h := &hull{cell: lp.NewCell(s.ctx, lower, upper, lp.Options{Kind: lp.Simplex})}
	h.isDomain = s.domain.IsConvex() && !formula.Mentions(s.assumptions, s.spec.Inputs, len(s.spec.Variables))
	h.cell.Confine(rows)
	for i := range s.spec.Inputs {
		h.inputs = append(h.inputs, linear.FromExact(s.domain.Input(i)))
	}
	return h
}

// measureHull measures the hull's share of a part. Given a piece of the part, it
// returns nil unless that is all of the share.
func (s *surveyor) measureHull(p part, terms []exact.Vector, known *piece) *measures {
	h, m := s.hull, new(measures)
	for _, st := range p.steps {
		if !h.cell.PushRow(st.row()) {
			return nil
		}
		defer h.cell.Pop()
	}
	if known == nil {
		m.pieces = []piece{s.wholePiece(p)}
	} else if m.pieces = []piece{*known}; !s.fillsCell(*known) {
		return nil
	}
	for _, input := range h.inputs {
		m.bounds = append(m.bounds, extent(h.cell, input))
	}
	for _, term := range terms {
		m.ranges = append(m.ranges, extent(h.cell, s.inPlace(term)))
	}
	return m
}

// wholePiece returns the part that the cell stands on, where the hull is the domain.
func (s *surveyor) wholePiece(p part) piece {
	h := s.hull
	point, member := h.cell.Point(), make([]*big.Rat, len(h.inputs))
	for i, input := range h.inputs {
		member[i] = input.Exact().Eval(point)
	}
	if h.walls == nil {
		h.walls = pieceAround(s.spec, s.assumptions, &solver.Model{Values: member, Bools: make([]bool, len(s.spec.Bools))}, nil).walls
	}
	walls := slices.Clip(h.walls)
	for _, st := range p.steps {
		walls = append(walls, st.wall())
	}
	return piece{walls, member}
}

func (s *surveyor) fillsCell(p piece) bool {
	if slices.ContainsFunc(s.spec.Variables[:s.spec.Inputs], func(v invariants.Variable) bool { return v.Integer }) {
		return false
	}
	return !slices.ContainsFunc(p.walls, func(w wall) bool {
		return s.hull.cell.Admits(linear.Row{Form: s.inPlace(w.form), Sign: 1, Strict: w.strict}.Not())
	})
}

// inPlace rewrites a form over the inputs as one over the domain's coordinates.
func (l *List) inPlace(f exact.Vector) *lp.Form { return linear.FromExact(l.domain.Form(f)) }

func extent(cell *lp.Cell, f *lp.Form) Interval {
	if cell.Err() != nil {
		return Interval{}
	}
	return Interval{negated(cell.Supremum(linear.Side(f, false))), cell.Supremum(linear.Side(f, true))}
}
