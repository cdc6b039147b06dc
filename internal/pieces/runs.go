package pieces

import (
	"slices"

	"eqtree/internal/space"
	"eqtree/lp"
)

// chooseRuns narrows a cell, which has the box and the steps, to one run of each
// union from this one on, in every way that leaves a point, and visits the results.
// It returns the steps that ruled out the rest, and whether it got through.
//
// It halves the list of runs, so a cell that meets few of them costs few programs.
func (s *Search) chooseRuns(next int, b box, cell *lp.Cell, steps []step, limit int, visit func(box, *lp.Cell, []step) ([]step, bool)) (conflict []step, done bool) {
	if next == len(s.space.Unions) {
		return visit(b, cell, steps)
	}
	for pending := []space.Union{s.space.Unions[next]}; len(pending) > 0; {
		if s.work > limit || s.ctx.Err() != nil {
			return nil, false
		}
		runs := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		part, within, ok := s.confine(b, steps, runs[0].Lower, runs[len(runs)-1].Upper)
		if !ok {
			continue
		}
		cell, blockers := s.realize(part, within)
		switch {
		case cell == nil:
		case len(runs) == 1:
			if blockers, done = s.chooseRuns(next+1, part, cell, within, limit, visit); !done {
				return nil, false
			}
		default:
			first, second := runs[:len(runs)/2], runs[len(runs)/2:]
			if s.favours(cell, second[0].Lower) {
				first, second = second, first
			}
			pending = append(pending, second, first)
		}
		conflict = union(conflict, blockers)
	}
	return conflict, true
}

// confine adds bounds to a box and its steps, and reports false if
// that empties the box.
func (s *Search) confine(b box, steps []step, bounds ...space.Bound) (box, []step, bool) {
	b, steps = b.clone(), slices.Clip(steps)
	for _, bound := range bounds {
		if bound.Direction == nil {
			continue
		}
		coordinate, limit := s.space.Side(bound)
		if coordinate >= 0 && !b.narrow(coordinate, limit, bound.Upper) {
			return b, nil, false
		}
		if coordinate < 0 || bound.Strict {
			steps = append(steps, step{row: s.snap(s.space.Template(bound).Row(nil))})
		}
	}
	return b, steps, true
}

// favours reports whether a promising point of the cell seems to meet a bound. Either
// answer leads to the same pieces.
func (s *Search) favours(cell *lp.Cell, b space.Bound) bool {
	point := append(slices.Clone(cell.Estimate()), 1)
	if s.Objective != nil {
		for i, x := range cell.Maximize(s.Objective).Point {
			point[i], _ = x.Float64()
		}
	}
	return s.space.Template(b).Row(nil).Form.Value(point) >= 0
}
