package draw

import (
	"cmp"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
)

// Lengths are in points.
const (
	figureWidth = style.FigureWidth
	smallText   = style.SmallText
	normalText  = style.NormalText
)

// The grays of a figure.
const (
	inkGray       = style.Ink
	faintGray     = 90
	hatchGray     = 185
	unvisitedGray = 238
)

// A pen draws on a canvas.
type pen struct {
	*style.Canvas
	ticks []vg.Rectangle // what the labels of free axes have taken
}

func (p *pen) fill(c color.Color, path vg.Path) {
	if len(path) > 0 {
		p.SetColor(c)
		p.Fill(path)
	}
}

func (p *pen) stroke(c color.Color, width vg.Length, path vg.Path) {
	if len(path) > 0 {
		p.SetColor(c)
		p.SetLineWidth(width)
		p.Stroke(path)
	}
}

// paint fills a path and a hairline around it, which closes the seams that
// smoothing leaves between neighbours.
func (p *pen) paint(c color.Color, path vg.Path) {
	p.fill(c, path)
	p.stroke(c, 0.7, path)
}

func polyline(points ...vg.Point) (path vg.Path) {
	path.Move(points[0])
	for _, point := range points[1:] {
		path.Line(point)
	}
	return path
}

func polygon(points ...vg.Point) vg.Path {
	path := polyline(points...)
	path.Close()
	return path
}

func disc(center vg.Point, radius vg.Length) (path vg.Path) {
	path.Move(center.Add(vg.Point{X: radius}))
	path.Arc(center, radius, 0, 2*math.Pi)
	path.Close()
	return path
}

func textWidth(text string, size vg.Length) vg.Length {
	return style.Width(style.Face(size, false), text)
}

// A label is one line of text.
type label struct {
	text  string
	size  vg.Length
	align vg.Length // the share of the text that lies before the place
	angle float64
	ink   color.Color // nil for that of the axes
	bold  bool
}

// write draws a label with the middle of its capitals at a place.
func (p *pen) write(at vg.Point, l label) {
	p.Push()
	p.Translate(at)
	if l.angle != 0 {
		p.Rotate(l.angle)
	}
	p.SetColor(cmp.Or[color.Color](l.ink, style.Gray(inkGray)))
	p.FillString(style.Face(l.size, l.bold), vg.Point{X: -l.align * style.Width(style.Face(l.size, l.bold), l.text), Y: -0.35 * l.size}, l.text)
	p.Pop()
}
