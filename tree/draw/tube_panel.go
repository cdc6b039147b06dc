package draw

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/exact"
	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// A panel shows one state over time, or over another state.
type panel struct {
	across, up stateAxis
	zones      []zone
}

// A stateAxis shows a state, or the time if state is -1.
type stateAxis struct {
	scale
	state, variable int
}

func (a *stateAxis) include(value float64) {
	a.lower, a.upper = min(a.lower, value), max(a.upper, value)
}

// of returns where a step with these states lies on the axis, from 0 to 1.
func (a *stateAxis) of(time float64, states []float64) float64 {
	if a.state < 0 {
		return a.share(time)
	}
	return a.share(states[a.state])
}

func (p *panel) place(time float64, states []float64) slice.Vertex {
	return slice.Vertex{U: p.across.of(time, states), V: p.up.of(time, states)}
}

func (f *tubeFigure) choosePanels() error {
	period := exact.Finite(f.spec.Loop.Period)
	time := stateAxis{scale{name: "time", lower: -period / 2, upper: f.tube.Steps[f.last].Time + period/2}, -1, f.spec.Loop.Clock}
	if f.Plane {
		f.panels = []panel{{across: f.axisOf(f.States[0]), up: f.axisOf(f.States[1])}}
	} else {
		time.scale = time.widened(0.01)
		f.panels = each(f.States, func(state int) panel { return panel{across: time, up: f.axisOf(state)} })
	}
	for i := range f.panels {
		p := &f.panels[i]
		f.makeRoomForLimits(p)
		if f.cropToLimits(p, &p.up); f.Plane {
			f.cropToLimits(p, &p.across)
		}
		for _, a := range []*stateAxis{&p.across, &p.up} {
			if a.state >= 0 && !a.openIfFlat() {
				a.scale = a.widened(0.08)
			}
			if width := a.upper - a.lower; !(1e-300 < width && width < 1e300) {
				return fmt.Errorf("the range of %s cannot be drawn; ask for fewer steps, or use other units", a.name)
			}
		}
		for k := range f.limits {
			if z, shows := f.limits[k].zoneIn(p); shows {
				p.zones, f.limits[k].seen = append(p.zones, z), true
			}
		}
	}
	return nil
}

// axisOf spans the tube and the runs.
func (f *tubeFigure) axisOf(state int) stateAxis {
	a := f.spanOfRuns(state)
	for _, r := range f.tube.Steps {
		a.include(r.Min[state])
		a.include(r.Max[state])
	}
	return a
}

func (f *tubeFigure) spanOfRuns(state int) stateAxis {
	variable := f.spec.Loop.Motions[state].Variable
	a := stateAxis{scale{name: axisName(f.spec.Variables[variable]), lower: math.Inf(1), upper: math.Inf(-1)}, state, variable}
	for _, run := range slices.Concat(f.Runs, each(f.broken, func(c *verify.Course) []verify.Step { return c.Trace })) {
		for _, s := range f.shown(run) {
			a.include(s.States[state])
		}
	}
	return a
}

// makeRoomForLimits widens the axes to the bounds on single states, unless those would dwarf the tube.
func (f *tubeFigure) makeRoomForLimits(p *panel) {
	const farthest = 4 // widths of what is drawn
	room := func(a *stateAxis, near scale, bound float64) {
		if a.state >= 0 && (near.lower == near.upper || near.lower <= bound && bound <= near.upper) {
			a.include(bound)
		}
	}
	across, up := p.across.widened(farthest), p.up.widened(farthest)
	for _, l := range f.limits {
		for _, s := range l.sidesIn(p) {
			switch {
			case !f.Plane && l.from > p.across.upper:
			case s.A == 0:
				room(&p.up, up, -s.C/s.B)
			case s.B == 0:
				room(&p.across, across, -s.C/s.A)
			}
		}
	}
}

func (f *tubeFigure) drawPanels(area vg.Rectangle, columns int) {
	for i, box := range f.drawAxes(area, columns, 0, each(f.panels, func(p panel) [2]scale { return [2]scale{p.across.scale, p.up.scale} })...) {
		f.drawPanel(&f.panels[i], box)
	}
}

func (f *tubeFigure) drawPanel(p *panel, box vg.Rectangle) {
	project := within(box)
	// Over time a range is a bar with room beside it, since nothing is claimed there. One without a width still shows.
	pad := vg.Point{X: 0.15, Y: 0.15}
	if !f.Plane {
		pad.X = min(2.5, 0.3*box.Size().X/vg.Length(f.last+1))
	}
	var arrows []vg.Path
	ranges := each(f.tube.Steps, func(r verify.Ranges) vg.Path {
		part, cut := cropRange(project, p.place(r.Time, r.Min), p.place(r.Time, r.Max))
		arrows = append(arrows, cut...)
		return vg.Rectangle{Min: part.Min.Sub(pad), Max: part.Max.Add(pad)}.Path()
	})
	for i := 0; i < len(ranges) && f.ctx.Err() == nil; i++ {
		f.fill(tubeTint, ranges[i])
	}
	for i := 0; i < len(ranges) && f.ctx.Err() == nil && (f.Plane || pad.X > 1); i++ {
		f.stroke(tubeInk, 0.25, ranges[i])
	}
	for _, z := range p.zones {
		f.drawZone(project, z, 5)
	}
	for i := 0; i < len(arrows) && f.ctx.Err() == nil; i++ {
		f.fill(tubeInk, arrows[i])
	}
	drawRun := func(run []verify.Step, ink color.Color, width vg.Length) []vg.Point {
		points := each(f.shown(run), func(s verify.Step) vg.Point { return project(p.place(s.Time, s.States)) })
		if len(points) == 1 {
			f.fill(ink, disc(points[0], 2*width))
		}
		const stretch = 100 // steps; rasterising takes time with the square of a path's length
		for i := 0; i+1 < len(points) && f.ctx.Err() == nil; i += stretch {
			f.stroke(ink, width, polyline(points[i:min(i+stretch+1, len(points))]...))
		}
		return points
	}
	for _, run := range f.Runs {
		drawRun(run, sampleInk, 0.35)
	}
	for _, c := range f.broken {
		if points := drawRun(c.Trace, brokenInk, 1.3); len(points) == len(c.Trace) && !c.Endless {
			f.fill(brokenInk, disc(points[len(points)-1], 2.6))
		}
	}
	f.stroke(style.Gray(inkGray), 0.6, box.Path())
}
