package draw

import (
	"math"

	"gonum.org/v1/plot/vg"

	"eqtree/tree/draw/internal/slice"
)

// cropToLimits ends an axis a little beyond what is forbidden, where ranges that go far into that would
// squash the runs. The runs, all limits and a part of each range stay in the picture.
func (f *tubeFigure) cropToLimits(p *panel, a *stateAxis) {
	const margin, worthwhile = 0.15, 1.5 // in widths of what stays
	kept := f.spanOfRuns(a.state)
	for _, r := range f.tube.Steps {
		kept.lower, kept.upper = min(kept.lower, r.Max[a.state]), max(kept.upper, r.Min[a.state])
	}
	kept.include(f.tube.Steps[0].Min[a.state])
	kept.include(f.tube.Steps[0].Max[a.state])
	var above, below bool
	for _, l := range f.limits {
		sides := l.sidesIn(p)
		for _, s := range sides {
			own, other := s.B, s.A
			if a == &p.across {
				own, other = other, own
			}
			if own != 0 && other != 0 {
				return // a slanted limit may lie anywhere along the axis
			} else if bound := -s.C / own; own != 0 && a.lower <= bound && bound <= a.upper {
				kept.include(bound)
				forbids := !l.target && len(sides) == 1 && (f.Plane || l.from <= p.across.upper)
				above, below = above || forbids && own > 0, below || forbids && own < 0
			}
		}
	}
	lower, upper, width := a.lower, a.upper, kept.upper-kept.lower
	if below {
		lower = max(lower, kept.lower-margin*width)
	}
	if above {
		upper = min(upper, kept.upper+margin*width)
	}
	if width > 0 && a.upper-a.lower > worthwhile*(upper-lower) {
		a.lower, a.upper, f.cropped = lower, upper, true
	}
}

// cropRange returns the part of a range that lies in the window, and an arrowhead for each end that does not.
func cropRange(project projection, low, high slice.Vertex) (part vg.Rectangle, arrows []vg.Path) {
	inside := func(v slice.Vertex) vg.Point {
		return project(slice.Vertex{U: min(max(v.U, 0), 1), V: min(max(v.V, 0), 1)})
	}
	part = vg.Rectangle{Min: inside(low), Max: inside(high)}
	middle := middleOf(part)
	arrow := func(cut bool, tip vg.Point, quarters float64) {
		if sin, cos := math.Sincos(quarters * math.Pi / 2); cut {
			back, aside := tip.Sub(vg.Point{X: vg.Length(4 * cos), Y: vg.Length(4 * sin)}), vg.Point{X: vg.Length(-2.5 * sin), Y: vg.Length(2.5 * cos)}
			arrows = append(arrows, polyline(tip, back.Add(aside), back.Sub(aside), tip))
		}
	}
	arrow(high.U > 1, vg.Point{X: part.Max.X, Y: middle.Y}, 0)
	arrow(high.V > 1, vg.Point{X: middle.X, Y: part.Max.Y}, 1)
	arrow(low.U < 0, vg.Point{X: part.Min.X, Y: middle.Y}, 2)
	arrow(low.V < 0, vg.Point{X: middle.X, Y: part.Min.Y}, 3)
	return part, arrows
}
