package draw

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

// thinMargin is the share of the window that is added around it, so that dots
// and curves on its edge are seen whole.
const thinMargin = 0.05

// longestSampledPath keeps a flat output quick to draw: rasterising takes time with
// the square of the tiles in one row of a path.
const longestSampledPath = 1000

// drawMap draws the regions from above, or with one axis the output's curve.
func (f *figure) drawMap() {
	curve := len(f.Slice.Axes) == 1 && f.shading.actions == nil
	margin := 0.0
	if f.hasThin() {
		margin = thinMargin
	}
	box := f.area
	box.Min.Y += 30
	var up *scale
	if curve {
		up = new(scale)
		*up = f.shading.widened(thinMargin)
	} else if len(f.Slice.Axes) == 2 {
		up = new(scale)
		*up = f.inputScale(1).widened(margin)
	}
	box.Min.X += 10
	if up != nil {
		box.Min.X += f.tickWidth(*up) + 12
	}
	if curve || f.shading.actions != nil {
		box.Max.X -= 10
	} else {
		box = f.colorBar(box)
	}
	project := projection(func(p slice.Vertex) vg.Point {
		p.U = (p.U + margin) / (1 + 2*margin)
		if len(f.Slice.Axes) == 2 {
			p.V = (p.V + margin) / (1 + 2*margin)
		}
		return within(box)(p)
	})
	if f.excludes() {
		f.hatch(project, 45)
	}
	for i := 0; f.VisitedOnly && i < len(f.Slice.Inside); i++ {
		f.paint(style.Gray(unvisitedGray), project.outline(f.Slice.Inside[i]))
	}
	if curve {
		f.drawCurve(project)
	} else {
		f.drawRegions(project)
	}
	f.stroke(style.Gray(inkGray), 0.6, box.Path())
	f.axis(f.inputScale(0).widened(margin), box.Min, vg.Point{X: box.Max.X, Y: box.Min.Y}, box.Max)
	if up != nil {
		f.axis(*up, box.Min, vg.Point{X: box.Min.X, Y: box.Max.Y}, box.Max)
	}
}

// drawRegions fills all shapes of one colour as one path, which keeps an SVG small.
func (f *figure) drawRegions(project projection) {
	var colors []color.NRGBA
	var borders, dots vg.Path
	paths := map[color.NRGBA]vg.Path{}
	for _, piece := range f.Slice.Pieces {
		if f.ctx.Err() != nil {
			return
		}
		f.shading.facets(piece, false, func(facet slice.Shape, c color.NRGBA) {
			if paths[c] == nil {
				colors = append(colors, c)
			}
			paths[c] = append(paths[c], project.outline(facet)...)
			if f.Slice.Samples > 0 && len(paths[c]) > longestSampledPath {
				f.paint(c, paths[c])
				paths[c] = vg.Path{}
			}
		})
		borders = append(borders, project.borders(piece.Shape)...)
		if piece.Thin() && f.Slice.Samples == 0 || f.VisitedOnly { // a blank neighbour draws no border
			dots = append(dots, project.outline(piece.Shape)...)
		}
	}
	for _, shape := range f.Slice.Inside {
		if shape.Thin() && f.Slice.Samples > 0 { // whole, since the grid's cuts are no borders
			dots = append(dots, project.outline(shape)...)
		}
	}
	for _, c := range colors {
		if f.ctx.Err() != nil {
			return
		}
		f.paint(c, paths[c])
	}
	ink, width := f.borderInk()
	f.stroke(ink, width, append(borders, dots...))
	f.markPoints(project)
	for _, piece := range f.Slice.Pieces {
		if piece.Notes != nil && f.ctx.Err() == nil {
			f.labelRegion(project, piece)
		}
	}
}

// labelRegion writes a piece's notes at its centre, if they hide little of it.
func (f *figure) labelRegion(project projection, piece slice.Piece) {
	const size, spacing = 8, 9
	half := vg.Point{Y: spacing*vg.Length(len(piece.Notes))/2 + 1}
	for _, note := range piece.Notes {
		half.X = max(half.X, textWidth(note, size)/2+2)
	}
	center, origin := piece.Center(), project(slice.Vertex{})
	whole := project(slice.Vertex{U: 1, V: 1}).Sub(origin)
	across, up := float64(half.X/whole.X), float64(half.Y/whole.Y)
	for _, corner := range (slice.Shape{{U: -across}, {U: across}, {V: -up}, {V: up}}) {
		if !piece.Covers(slice.Vertex{U: center.U + corner.U, V: center.V + corner.V}) {
			return
		}
	}
	at := project(center)
	f.fill(color.NRGBA{255, 255, 255, 225}, vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}.Path())
	for i, note := range piece.Notes {
		f.write(vg.Point{X: at.X, Y: at.Y + half.Y - 1 - spacing*(vg.Length(i)+0.5)}, label{text: note, size: size, align: 0.5})
	}
}

// drawCurve draws the output over one axis, on the stripes of the regions.
func (f *figure) drawCurve(project projection) {
	var domain, borders, line, dots vg.Path
	place := func(piece slice.Piece, u float64) vg.Point {
		return project(slice.Vertex{U: u, V: (f.shading.at(piece, slice.Vertex{U: u}) + thinMargin) / (1 + 2*thinMargin)})
	}
	for _, piece := range f.Slice.Pieces {
		if f.ctx.Err() != nil {
			return
		}
		from, to := math.Inf(1), math.Inf(-1)
		for _, p := range piece.Shape {
			from, to = min(from, p.U), max(to, p.U)
		}
		if piece.Thin() {
			dots = append(dots, disc(place(piece, from), dotRadius/2)...)
		} else {
			domain = append(domain, project.outline(piece.Shape)...)
			borders = append(borders, project.borders(piece.Shape)...)
			points := make([]vg.Point, 2+int(figureWidth*(to-from)))
			for i := range points {
				points[i] = place(piece, from+(to-from)*float64(i)/float64(len(points)-1))
			}
			line = append(line, polyline(points...)...)
		}
	}
	f.paint(color.White, domain)
	_, width := f.borderInk()
	f.stroke(style.Gray(hatchGray), width, borders)
	f.stroke(style.Action(0, 1), 1.8, line)
	f.fill(style.Action(0, 1), dots)
	f.markPoints(func(p slice.Vertex) vg.Point {
		if piece, ok := f.Slice.PieceAt(p); ok {
			return place(piece, p.U)
		}
		return project(slice.Vertex{U: p.U})
	})
}
