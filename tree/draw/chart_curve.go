package draw

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

// drawCurves draws an output, or some scores, over one axis and on the stripes of the regions.
func (f *figure) drawCurves(project projection) {
	var domain, borders vg.Path
	for _, piece := range f.Slice.Pieces {
		if !piece.Thin() {
			domain, borders = append(domain, project.outline(piece.Shape)...), append(borders, project.borders(piece.Shape)...)
		}
	}
	f.paint(color.White, domain)
	_, width := f.borderInk()
	f.stroke(style.Gray(hatchGray), width, borders)
	f.drawFailures(project)
	place := func(output *shading, piece slice.Piece, u float64) vg.Point {
		return project(slice.Vertex{U: u, V: (output.at(piece, slice.Vertex{U: u}) + thinMargin) / (1 + 2*thinMargin)})
	}
	draw := func(output *shading, ink color.Color, rim bool) {
		var line, dots vg.Path
		end := vg.Point{X: -1}
		for _, piece := range inOrder(f.Slice.Pieces) {
			if f.ctx.Err() != nil {
				return
			}
			from, to := spanOf(piece)
			if piece.Thin() {
				dots = append(dots, disc(place(output, piece, from), dotRadius/2)...)
				continue
			}
			points := make([]vg.Point, 2+int(figureWidth*(to-from)))
			for i := range points {
				points[i] = place(output, piece, from+(to-from)*float64(i)/float64(len(points)-1))
			}
			part := polyline(points...)
			if gap := points[0].Sub(end); gap.Dot(gap) < 1e-4 { // no jump, so the line goes on
				part = part[1:]
			}
			line, end = append(line, part...), points[len(points)-1]
		}
		width := vg.Length(1.8)
		if rim { // scores lie close together, and yellow alone is faint on white
			width = 1
			f.stroke(style.Gray(faintGray), width+0.4, append(line, dots...))
		}
		f.stroke(ink, width, line)
		f.fill(ink, dots)
	}
	if f.Scored == nil {
		draw(f.shading, style.Action(0, 1), false)
	}
	for _, action := range f.Scored {
		draw(f.shading.of(action), f.inkOf(action), true)
	}
	onCurve := func(p slice.Vertex) vg.Point {
		if piece, ok := f.Slice.PieceAt(p); ok {
			return place(f.shading, piece, p.U)
		}
		return project(slice.Vertex{U: p.U})
	}
	f.markPoints(onCurve)
	f.markWitnesses(onCurve)
}

// spanOf returns the part of the first axis that a piece covers.
func spanOf(piece slice.Piece) (from, to float64) {
	from, to = math.Inf(1), math.Inf(-1)
	for _, p := range piece.Shape {
		from, to = min(from, p.U), max(to, p.U)
	}
	return from, to
}

func inOrder(pieces []slice.Piece) []slice.Piece {
	return slices.SortedStableFunc(slices.Values(pieces), func(a, b slice.Piece) int { return cmp.Compare(a.Center().U, b.Center().U) })
}
