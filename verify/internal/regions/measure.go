package regions

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/solver"
)

// mostPieces is how many convex pieces of a region are tried for its inner box.
const mostPieces = 6

// The measures of a region are exact infima and suprema.
type measures struct {
	bounds []Interval // of the inputs
	ranges []Interval // of the terms that were asked for
	pieces []piece    // at least one
}

// measure returns nil if the parts hold no input of the domain.
func (s *surveyor) measure(parts []part, terms []exact.Form) (m *measures, err error) {
	if s.convex != nil {
		return s.measureConvex(parts[0], terms), s.ctx.Err()
	}
	for _, p := range parts {
		next, err := s.measurePart(p, terms)
		switch {
		case err != nil:
			return nil, err
		case m == nil:
			m = next
		case next != nil:
			widen(m.bounds, next.bounds)
			widen(m.ranges, next.ranges)
			m.pieces = append(m.pieces, next.pieces...)
		}
	}
	return m, nil
}

func widen(intervals, others []Interval) {
	for i, other := range others {
		in := &intervals[i]
		if in.Low != nil && (other.Low == nil || other.Low.Cmp(in.Low) < 0) {
			in.Low = other.Low
		}
		if in.High != nil && (other.High == nil || other.High.Cmp(in.High) > 0) {
			in.High = other.High
		}
	}
}

// measurePart serves every domain, at the price of a search for each number.
func (s *surveyor) measurePart(p part, terms []exact.Form) (*measures, error) {
	inside, ties := invariants.And(s.assumptions, p.rules()), invariants.And()
	if s.assumesOutputs {
		ties = p.ties(s.spec)
	}
	first, err := solver.Solve(s.ctx, s.spec, inside, ties)
	if first == nil {
		return nil, err
	}
	var objectives []invariants.Term
	for i := range s.spec.Inputs {
		objectives = append(objectives, invariants.Var(i))
	}
	for _, term := range terms {
		objectives = append(objectives, termOf(term))
	}
	models, intervals := []*solver.Model{first}, make([]Interval, len(objectives))
	for i, objective := range objectives {
		var ends [2]*big.Rat
		for side, sign := range [...]int64{-1, 1} {
			optimum, err := solver.Maximize(s.ctx, s.spec, objective.Times(big.NewRat(sign, 1)), inside, ties)
			if err != nil {
				return nil, err
			}
			ends[side], models = optimum.Value, append(models, optimum.Model)
		}
		intervals[i] = Interval{negated(ends[0]), ends[1]}
	}
	m := &measures{bounds: intervals[:s.spec.Inputs], ranges: intervals[s.spec.Inputs:]}
	for i := 0; i < len(models) && len(m.pieces) < mostPieces; i++ {
		if next := pieceAround(s.spec, inside, models[i], p.outputs); !slices.ContainsFunc(m.pieces, func(q piece) bool { return q.same(next, s.spec) }) {
			m.pieces = append(m.pieces, next)
		}
	}
	return m, nil
}

func negated(r *big.Rat) *big.Rat {
	if r == nil {
		return nil
	}
	return new(big.Rat).Neg(r)
}

// A convexDomain is a polyhedron of inputs, on which one cell gives every number.
type convexDomain struct {
	cell   *lp.Cell
	inputs []*lp.Form
	walls  []wall // set at the first leaf
}

func (s *surveyor) newConvexDomain() *convexDomain {
	if !s.domain.IsConvex() || mentions(s.assumptions, s.spec.Inputs, len(s.spec.Variables)) {
		return nil
	}
	lower, upper, rows := s.domain.Hull()
	c := &convexDomain{cell: lp.NewCell(s.ctx, lower, upper, lp.Options{Kind: lp.Simplex})}
	for _, row := range rows {
		c.cell.PushRow(row)
	}
	for i := range s.spec.Inputs {
		c.inputs = append(c.inputs, linear.FromExact(s.domain.Input(i)))
	}
	return c
}

func (s *surveyor) measureConvex(p part, terms []exact.Form) *measures {
	c, m := s.convex, new(measures)
	for _, st := range p.steps {
		if !c.cell.PushRow(st.row()) {
			return nil
		}
		defer c.cell.Pop()
	}
	point, member := c.cell.Point(), make([]*big.Rat, len(c.inputs))
	for i, input := range c.inputs {
		m.bounds, member[i] = append(m.bounds, extent(c.cell, input)), input.Exact().Eval(point)
	}
	for _, term := range terms {
		m.ranges = append(m.ranges, extent(c.cell, linear.FromExact(s.domain.Form(term))))
	}
	if c.walls == nil && s.ctx.Err() == nil {
		c.walls = pieceAround(s.spec, s.assumptions, &solver.Model{Values: member, Bools: make([]bool, len(s.spec.Bools))}, nil).walls
	}
	walls := slices.Clip(c.walls)
	for _, st := range p.steps {
		walls = append(walls, st.wall())
	}
	m.pieces = []piece{{walls, member}}
	return m
}

func extent(cell *lp.Cell, f *lp.Form) Interval {
	return Interval{negated(cell.Supremum(linear.Side(f, false))), cell.Supremum(linear.Side(f, true))}
}
