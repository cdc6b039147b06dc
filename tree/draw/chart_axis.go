package draw

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"eqtree/internal/style"
)

// maxTickWidth is where an action's name is cut short within a picture.
const maxTickWidth = 70

// A scale is a named range of numbers.
type scale struct {
	name         string
	lower, upper float64
	stops        []float64 // all values that occur, if they are few
}

func (s scale) share(value float64) float64 { return (value - s.lower) / (s.upper - s.lower) }

// widened adds a share of the range at both ends.
func (s scale) widened(margin float64) scale {
	pad := margin * (s.upper - s.lower)
	s.lower, s.upper = s.lower-pad, s.upper+pad
	return s
}

// openIfFlat gives some room to a range that is too narrow for ticks, and reports whether it was.
func (s *scale) openIfFlat() bool {
	size := math.Abs(s.lower)
	flat := s.upper-s.lower <= max(1e-12*size, 1e-300)
	if flat {
		s.lower, s.upper = s.lower-max(size/10, 0.5), s.upper+max(size/10, 0.5)
	}
	return flat
}

// ticks returns round values, no more than there is room for.
func (s scale) ticks(room float64) (ticks []plot.Tick) {
	if len(s.stops) > 0 && float64(len(s.stops)) <= room {
		for _, stop := range s.stops {
			ticks = append(ticks, plot.Tick{Value: stop, Label: style.Typeset(strconv.FormatFloat(stop, 'g', 6, 64))})
		}
		return ticks
	}
	step := style.RoundStep((s.upper - s.lower) / max(room, 2))
	size := max(math.Abs(s.lower), math.Abs(s.upper))
	format, digits := byte('f'), max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	if size < 1e-3 || size >= 1e6 {
		format, digits = 'g', 14
	}
	first, last := math.Ceil(s.lower/step-1e-6), math.Floor(s.upper/step+1e-6)
	if last <= first && room < 8 { // one tick gives no scale
		return s.ticks(max(room, 2) + 1)
	}
	for i := range int(last-first) + 1 {
		value := (first + float64(i)) * step
		ticks = append(ticks, plot.Tick{Value: min(max(value, s.lower), s.upper), Label: style.Typeset(strconv.FormatFloat(value, format, digits, 64))})
	}
	return ticks
}

// spacedTicks returns as many ticks as fit a length, given how much of it a label takes.
func (s scale) spacedTicks(length vg.Length, extent func(label string) vg.Length) []plot.Tick {
	spacing := vg.Length(24)
	for _, t := range s.ticks(10) {
		spacing = max(spacing, extent(t.Label)+12)
	}
	return s.ticks(float64(length / spacing))
}

// drawAxes has gonum draw the axes of panels, each with its scales across and up, row by row. It returns
// the boxes within them, which line up and leave room for a heading. A scale that a neighbour below or at
// the left shows is not repeated.
func (p *pen) drawAxes(area vg.Rectangle, columns int, heading vg.Length, panels ...[2]scale) (boxes []vg.Rectangle) {
	const labels, gap = 45, 10 // what an axis takes of the area, and what parts two panels
	rows := (len(panels) + columns - 1) / columns
	size := vg.Point{X: area.Size().X/vg.Length(columns) - labels, Y: (area.Size().Y-labels)/vg.Length(rows) - heading}
	grid := make([][]*plot.Plot, rows)
	for row := range grid {
		grid[row] = make([]*plot.Plot, columns)
	}
	set := func(axis *plot.Axis, s scale, hidden bool, length vg.Length, extent func(string) vg.Length) {
		if axis.Min, axis.Max, axis.Tick.Marker = s.lower, s.upper, (plot.ConstantTicks{}); !hidden {
			axis.Label.Text, axis.Tick.Marker = style.Fit(s.name, normalText, length+gap), plot.ConstantTicks(s.spacedTicks(length, extent))
		}
	}
	for i, scales := range panels {
		axes, across, up := style.NewPlot(), scales[0], scales[1]
		set(&axes.X, across, i+columns < len(panels), size.X, func(label string) vg.Length { return textWidth(label, smallText) })
		set(&axes.Y, up, up.lower == up.upper || i%columns > 0 && up.name == panels[i-1][1].name, size.Y, func(string) vg.Length { return smallText })
		grid[i/columns][i%columns] = axes
	}
	tiles := plot.Align(grid, vgdraw.Tiles{Rows: rows, Cols: columns, PadTop: heading, PadX: gap, PadY: gap + heading}, vgdraw.Canvas{Canvas: p.Canvas, Rectangle: area})
	for i := range panels {
		axes, tile := grid[i/columns][i%columns], tiles[i/columns][i%columns]
		axes.Draw(tile)
		boxes = append(boxes, axes.DataCanvas(tile).Rectangle)
	}
	return boxes
}

// freeAxis draws a scale from one place to another, with its ticks and name on the side that faces
// away from a third. It serves surfaces and colour bars, since gonum's axes are only below and at the left.
func (p *pen) freeAxis(s scale, from, to, inside vg.Point) {
	along := to.Sub(from)
	length := vg.Length(math.Hypot(float64(along.X), float64(along.Y)))
	if length < 25 { // seen end on
		return
	}
	out := vg.Point{X: along.Y, Y: -along.X}.Scale(1 / length)
	if out.Dot(from.Sub(inside)) < 0 {
		out = out.Scale(-1)
	}
	at := func(share float64, distance vg.Length) vg.Point {
		return from.Add(along.Scale(vg.Length(share))).Add(out.Scale(distance))
	}
	extent := func(text string, direction vg.Point) vg.Length {
		return max(direction.X, -direction.X)*textWidth(text, smallText) + max(direction.Y, -direction.Y)*smallText
	}
	path, reach := polyline(from, to), vg.Length(0)
	for _, t := range s.spacedTicks(length, func(label string) vg.Length { return extent(label, along.Scale(1/length)) }) {
		text := t.Label
		path = append(path, polyline(at(s.share(t.Value), 0), at(s.share(t.Value), 3))...)
		p.writeTick(at(s.share(t.Value), 5+extent(text, out)/2), text)
		reach = max(reach, extent(text, out))
	}
	p.stroke(style.Gray(inkGray), 0.6, path)
	angle := math.Pi / 2
	if math.Abs(float64(along.X)) > 1 {
		angle = math.Atan(float64(along.Y / along.X))
	}
	p.write(at(0.5, 15+reach), label{text: style.Fit(s.name, normalText, max(length, 120)), size: normalText, align: 0.5, angle: angle})
}

// writeTick leaves out a label that would touch another, as at the corner where two axes meet.
func (p *pen) writeTick(at vg.Point, text string) {
	half := vg.Point{X: textWidth(text, smallText)/2 + 1, Y: smallText / 2}
	box := vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)}
	if !slices.ContainsFunc(p.ticks, func(other vg.Rectangle) bool {
		return box.Min.X < other.Max.X && other.Min.X < box.Max.X && box.Min.Y < other.Max.Y && other.Min.Y < box.Max.Y
	}) {
		p.ticks = append(p.ticks, box)
		p.write(at, label{text: text, size: smallText, align: 0.5})
	}
}

// tickWidth returns the width of a scale's widest tick.
func (p *pen) tickWidth(s scale) (width vg.Length) {
	for _, t := range s.ticks(12) {
		width = max(width, textWidth(t.Label, smallText))
	}
	return width
}
