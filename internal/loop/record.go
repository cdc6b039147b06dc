package loop

import (
	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/zonotope"
)

// A record holds all the pieces that it was shown. The order in which it saw them does not matter.
type record struct {
	tube     []box // for each step; an endless one has a single box
	atlas    *atlas
	polygons map[int]box // the extent along each direction of a chart of the atlas
}

func (j *job) newRecord(steps int, a *atlas) *record {
	r := &record{tube: make([]box, steps), atlas: a}
	sides := emptyBox(steps * len(j.States))
	for k := range r.tube {
		r.tube[k] = sides[k*len(j.States):][:len(j.States)]
	}
	r.clear()
	return r
}

func (r *record) clear() {
	for _, b := range r.tube {
		for i := range b {
			b[i] = interval.Empty()
		}
	}
	r.polygons = map[int]box{}
}

func (r *record) note(p *flow.Piece) { r.tube[min(p.Step, len(r.tube)-1)].add(p.Ranges) }

// lose records that nothing is known from a step on.
func (r *record) lose(step int) {
	for _, b := range r.tube[min(step, len(r.tube)-1):] {
		for i := range b {
			b[i] = interval.Whole()
		}
	}
}

// noteInputs returns the function that records what the network reads, or nil if that is not wanted.
func (r *record) noteInputs(space *zonotope.Space) func([]zonotope.Form, []interval.Interval) {
	if r.atlas == nil {
		return nil
	}
	return func(forms []zonotope.Form, ranges []interval.Interval) {
		chart := r.atlas.chartOf(ranges)
		extents := append(box(nil), ranges...)
		for _, direction := range r.atlas.directions[chart] {
			extents = append(extents, space.Along(direction, forms))
		}
		r.addPolygon(chart, extents)
	}
}

func (r *record) addPolygon(chart int, extents box) {
	if r.polygons[chart] == nil {
		r.polygons[chart] = emptyBox(len(extents))
	}
	r.polygons[chart].add(extents)
}

func (r *record) add(other *record) {
	for k, b := range r.tube {
		b.add(other.tube[k])
	}
	for chart, extents := range other.polygons {
		r.addPolygon(chart, extents)
	}
}
