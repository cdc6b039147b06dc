package draw

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// failureAngles tell the asserts apart without colour, in degrees. The first runs against the
// hatching of what is excluded.
var failureAngles = [mostVerdicts]float64{135, 45, 90, 0}

// hatchingOf returns the segments that hatch shapes of the window, at an angle in degrees and a
// spacing in points, both as they come out on the canvas.
func hatchingOf(shapes []slice.Shape, project projection, degrees float64, spacing vg.Length) []slice.Shape {
	extent := func(end slice.Vertex) float64 {
		side := project(end).Sub(project(slice.Vertex{}))
		return max(1, math.Hypot(float64(side.X), float64(side.Y)))
	}
	width, height := extent(slice.Vertex{U: 1}), extent(slice.Vertex{V: 1})
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return slice.Hatching(shapes, math.Atan2(sin/height, cos/width), float64(spacing)/math.Hypot(sin*width, cos*height))
}

func (project projection) path(segments []slice.Shape) (path vg.Path) {
	for _, segment := range segments {
		path = append(path, polyline(project.all(segment)...)...)
	}
	return path
}

// strokeOnAny draws a dark line with a light rim, so that it shows on any colour.
func (p *pen) strokeOnAny(width vg.Length, path vg.Path) {
	p.stroke(color.White, width+1, path)
	p.stroke(color.Black, width, path)
}

// failureLines returns the hatching and the outline of where the i-th assert fails.
func (f *figure) failureLines(i int, project projection) (hatching, outline []slice.Shape) {
	shapes := f.Verdicts[i].Shapes
	return hatchingOf(shapes, project, failureAngles[i%mostVerdicts], 6), slice.Outline(shapes)
}

// drawFailures marks where the asserts fail on a flat picture.
func (f *figure) drawFailures(project projection) {
	for i, v := range f.Verdicts {
		hatching, outline := f.failureLines(i, project)
		lines, border := project.path(hatching), project.path(outline)
		for _, shape := range v.Shapes {
			if shape.Thin() { // as wide as it is drawn, in the canvas's own coordinates
				widened := each(project.corners(shape), func(p vg.Point) slice.Vertex { return slice.Vertex{U: float64(p.X), V: float64(p.Y)} })
				same := within(vg.Rectangle{Max: vg.Point{X: 1, Y: 1}})
				lines = append(lines, same.path(hatchingOf([]slice.Shape{widened}, same, failureAngles[i], 3.5))...)
				border = append(border, project.outline(shape)...)
			}
		}
		f.strokeOnAny(0.5, lines)
		f.strokeOnAny(1, border)
	}
}

// markWitnesses shows each counterexample, since a failure may be too small to see.
func (f *figure) markWitnesses(place projection) {
	for _, v := range f.Verdicts {
		for _, witness := range v.witnesses {
			f.markWitness(place(witness))
		}
	}
}

func (p *pen) markWitness(at vg.Point) {
	const arm, rim = 3, 0.7
	cross := func(arm vg.Length) vg.Path {
		rising, falling := vg.Point{X: arm, Y: arm}, vg.Point{X: arm, Y: -arm}
		return append(polyline(at.Sub(rising), at.Add(rising)), polyline(at.Sub(falling), at.Add(falling))...)
	}
	p.stroke(color.White, 2+3*rim, cross(arm+rim))
	p.stroke(color.Black, 2, cross(arm))
}

// words begin with what is known of the whole domain, so that nobody takes a slice for a proof.
func (v verdict) words() string {
	here := "fails"
	switch {
	case v.domain == verify.Holds:
		return "holds on the whole domain, proved"
	case v.verdict == verify.Holds && v.domain == verify.Violated:
		return "VIOLATED off this slice, though not on it"
	case v.verdict == verify.Holds:
		return "not decided on the whole domain, proved only on this slice"
	case v.refused && v.Shapes == nil:
		here = "not checked"
	case v.verdict == verify.Unknown && v.Shapes == nil:
		here = "unknown, and no failure was found"
	case v.verdict == verify.Unknown:
		here = "seems to fail"
	case v.Shapes == nil:
		here = "fails, in too small a place to hatch"
	}
	if v.Sampled {
		here += " (sampled)"
	}
	switch {
	case v.verdict == verify.Violated || !v.partial:
		return here
	case v.domain == verify.Violated:
		return "VIOLATED on the whole domain; here " + here
	}
	return "not decided on the whole domain; here " + here
}

func (f *figure) verdictKey() (entries []keyEntry) {
	for i, v := range f.Verdicts {
		entry := keyEntry{text: style.Fit(v.words()+": "+v.text, smallText, figureWidth-3*entryGap)}
		if v.Shapes != nil {
			entry.symbol = func(box vg.Rectangle) {
				f.stroke(color.Black, 0.6, append(within(box).path(hatchingOf([]slice.Shape{slice.Square(0)}, within(box), failureAngles[i], 3)), box.Path()...))
			}
		}
		entries = append(entries, entry)
	}
	if slices.ContainsFunc(f.Verdicts, func(v verdict) bool { return v.witnesses != nil }) {
		entries = append(entries, keyEntry{"a confirmed counterexample", func(box vg.Rectangle) { f.markWitness(middleOf(box)) }})
	}
	return entries
}
