package solver

import (
	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// These limits affect speed only.
const (
	manySides   = 40
	fewSides    = 16
	mostShedDim = 4 // coordinates that the sides mention; with more, most sides cross most cells
)

// A shedder spares the hull the sides of the domain that miss it. With all of them a
// cell has too many facets for vertices, and each step of the simplex pays for each. So a
// second cell follows the path with only a few. Once few others still cross that one, it
// gets those too, is then the same set as the hull, and takes its place.
type shedder struct {
	full, light *lp.Cell
	crossing    []*circuit.Residue // by depth, until the light cell takes over
	depth       int
	shedAt      int // the depth at which it did
	added       int // the sides that it got there
}

func (r *Region) newShedder() *shedder {
	s := &shedder{full: r.hull, light: r.newCell(r.domain.space.Lower, r.domain.space.Upper, nil), crossing: []*circuit.Residue{{}}}
	r.carver.Narrow(s.crossing[0], r.carver.Sides, s.light)
	r.carver.Tighten(s.light, s.crossing[0], fewSides)
	return s
}

// shed follows a row that the hull has just got.
func (r *Region) shed(row linear.Row) {
	s := r.shedder
	if s.depth++; r.hull == s.light {
		return
	}
	if !s.light.PushRow(row) { // only after the context has ended
		s.light.Push(r.domain.one, true)
	}
	if s.depth == len(s.crossing) {
		s.crossing = append(s.crossing, new(circuit.Residue))
	}
	crossing := s.crossing[s.depth]
	if r.carver.Narrow(crossing, s.crossing[s.depth-1], s.light); len(crossing.Leaves) <= fewSides {
		r.hull, s.shedAt, s.added = s.light, s.depth, len(r.carver.Tighten(s.light, crossing, fewSides))
	}
}

// unshed undoes shed, before the hull loses its row.
func (r *Region) unshed() {
	s := r.shedder
	if r.hull == s.light && s.depth == s.shedAt {
		for r.hull = s.full; s.added > 0; s.added-- {
			s.light.Pop()
		}
	}
	if s.depth--; r.hull == s.full {
		s.light.Pop()
	}
}

// loose returns a cell that holds the hull, and is cheap to ask.
func (r *Region) loose() *lp.Cell {
	if r.shedder != nil {
		return r.shedder.light
	}
	return r.hull
}
