package draw

import (
	"image/color"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

// thinMargin is the share of the window that is added around it, so that dots
// and curves on its edge are seen whole.
const thinMargin = 0.05

// longestPath keeps many shapes of one colour quick to draw: rasterising takes time with
// the square of the shapes in one row of a path.
const longestPath = 1000

// labelSize is that of the text on a map.
const labelSize = 8

func (f *figure) drawMapWithBar() {
	whole := f.area
	f.area.Max.X -= f.barWidth()
	box := f.drawMap()
	f.colorBar(whole, box.Min.Y, box.Max.Y)
}

// drawMap draws the slice from above, or with one axis the output's curve. It returns the box within the axes.
func (f *figure) drawMap() vg.Rectangle {
	box := f.drawAxes(f.area, 1, 0, f.scales())[0]
	f.drawContent(box)
	return box
}

// scales returns those across and up. A strip of actions has none up.
func (f *figure) scales() [2]scale {
	var up scale
	if len(f.Slice.Axes) == 2 {
		up = f.inputScale(1).widened(f.margin())
	} else if f.shading != nil {
		up = f.shading.widened(thinMargin)
	}
	return [2]scale{f.inputScale(0).widened(f.margin()), up}
}

func (f *figure) margin() float64 {
	if f.hasThin() {
		return thinMargin
	}
	return 0
}

func (f *figure) drawContent(box vg.Rectangle) {
	margin := f.margin()
	project := projection(func(p slice.Vertex) vg.Point {
		p.U = (p.U + margin) / (1 + 2*margin)
		if len(f.Slice.Axes) == 2 {
			p.V = (p.V + margin) / (1 + 2*margin)
		}
		return within(box)(p)
	})
	if f.excludes() {
		f.hatch(project, 5)
	}
	for i := 0; f.VisitedOnly && i < len(f.Slice.Inside); i++ {
		f.paint(style.Gray(unvisitedGray), project.outline(f.Slice.Inside[i]))
	}
	if len(f.Slice.Axes) == 1 && f.shading != nil {
		f.drawCurves(project)
	} else {
		f.drawPlane(project)
	}
	f.stroke(style.Gray(inkGray), 0.6, box.Path())
	if len(f.Slice.Axes) == 2 || f.shading == nil {
		f.markWitnesses(project) // over the frame, on which they often lie
	}
}

func (f *figure) drawPlane(project projection) {
	if f.shading != nil {
		f.drawRegions(project)
	} else {
		f.drawAreas(project, f.Areas)
	}
	if f.shading == nil && f.Simplified { // its leaves are few, and each has a bound of its own
		var borders vg.Path
		for _, piece := range f.Slice.Pieces {
			borders = append(borders, project.borders(piece.Shape)...)
		}
		f.SetLineDash([]vg.Length{1, 2}, 0)
		f.stroke(style.Gray(inkGray), 0.5, borders)
		f.SetLineDash(nil, 0)
	}
	for i := 0; f.shading != nil && i < len(f.Areas); i++ { // of the choice, on a score
		f.stroke(color.White, 0.5, project.path(f.Areas[i].outline))
	}
	f.drawFailures(project)
	f.markPoints(project)
	if f.shading == nil && !f.Simplified {
		if len(f.Areas) > style.Distinct {
			f.nameAreas(project)
		}
		return
	}
	for _, piece := range f.Slice.Pieces {
		if piece.Notes != nil && f.ctx.Err() == nil {
			f.labelRegion(project, piece)
		}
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
			if len(paths[c]) > longestPath {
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
}

// labelReach returns half the size of a label's box.
func labelReach(lines []string) vg.Point {
	half := vg.Point{Y: (labelSize+1)*vg.Length(len(lines))/2 + 1}
	for _, line := range lines {
		half.X = max(half.X, textWidth(line, labelSize)/2+2)
	}
	return half
}

func (p *pen) writeLabel(at vg.Point, lines ...string) {
	half := labelReach(lines)
	p.fill(color.NRGBA{255, 255, 255, 225}, vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}.Path())
	for i, line := range lines {
		p.write(vg.Point{X: at.X, Y: at.Y + half.Y - 1 - (labelSize+1)*(vg.Length(i)+0.5)}, label{text: line, size: labelSize, align: 0.5})
	}
}

// labelRegion writes a piece's notes at its centre, if they fit within it.
func (f *figure) labelRegion(project projection, piece slice.Piece) {
	half, center := labelReach(piece.Notes), piece.Center()
	whole := project(slice.Vertex{U: 1, V: 1}).Sub(project(slice.Vertex{}))
	across, up := float64(half.X/whole.X), float64(half.Y/whole.Y)
	for _, corner := range (slice.Shape{{U: -across, V: -up}, {U: across, V: -up}, {U: across, V: up}, {U: -across, V: up}}) {
		if !piece.Covers(slice.Vertex{U: center.U + corner.U, V: center.V + corner.V}) {
			return
		}
	}
	f.writeLabel(project(center), piece.Notes...)
}
