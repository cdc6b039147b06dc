package draw

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
)

// Lengths are in points.
const (
	figureWidth = style.FigureWidth
	smallText   = 9
	normalText  = 11
)

// The grays of a figure.
const (
	inkGray       = 34
	faintGray     = 90
	hatchGray     = 185
	unvisitedGray = 238
)

// A pen draws on a canvas.
type pen struct {
	vg.Canvas
	face font.Face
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

func (p *pen) sized(size vg.Length) *font.Face {
	face := p.face
	face.Font.Size = size
	return &face
}

// A label is one line of text.
type label struct {
	text  string
	size  vg.Length
	align vg.Length // the share of the text that lies before the place
	angle float64
	gray  uint8
}

// write draws a label with the middle of its capitals at a place.
func (p *pen) write(at vg.Point, l label) {
	face := p.sized(l.size)
	p.Push()
	p.Translate(at)
	if l.angle != 0 {
		p.Rotate(l.angle)
	}
	p.SetColor(style.Gray(max(l.gray, inkGray)))
	p.FillString(*face, vg.Point{X: -l.align * face.Width(l.text), Y: -0.35 * l.size}, l.text)
	p.Pop()
}

// fitted makes a user's text plain, and shortens it to a width.
func (p *pen) fitted(text string, size, width vg.Length) string {
	const longest = 200 // more characters fit nowhere
	runes := []rune(style.Plain(text))
	for text = string(runes); p.sized(size).Width(text) > width && len(runes) > 0; text = string(runes) + "…" {
		runes = runes[:min(len(runes)-1, longest)]
	}
	return text
}
