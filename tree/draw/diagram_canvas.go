package draw

import (
	"fmt"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
)

// pixel is that of CSS, so that a diagram has one size in every format.
const pixel = vg.Inch / 96

// A canvasSheet puts a diagram on a canvas, which measures in points from the bottom.
type canvasSheet struct {
	*pen
	height float64
}

func (s *drawing) writeCanvas(w io.Writer, format style.Format) error {
	return encode(s.ctx, w, func(p *pen) (err error) {
		if p.Canvas, err = style.NewCanvas(format, pixels(s.width), pixels(s.height)); err != nil {
			return fmt.Errorf("%w; fold the tree with --max-depth, or write SVG", err)
		}
		s.draw(canvasSheet{p, s.height})
		return nil
	})
}

func pixels(n float64) vg.Length { return vg.Length(n) * pixel }

func (s canvasSheet) point(p [2]float64) vg.Point {
	return vg.Point{X: pixels(p[0]), Y: pixels(s.height - p[1])}
}

func (s canvasSheet) rectangle(x, y, width, height, radius float64, fill color.NRGBA, outline line) {
	left, right, top, bottom := x+radius, x+width-radius, y+radius, y+height-radius
	corners := each([][2]float64{{right, top}, {left, top}, {left, bottom}, {right, bottom}}, s.point)
	path := polygon(corners...)
	if radius > 0 {
		path = polyline(corners[0].Add(vg.Point{X: pixels(radius)}))
		for quarter, center := range corners {
			sin, cos := math.Sincos(float64(quarter) * math.Pi / 2)
			path.Line(center.Add(vg.Point{X: pixels(radius * cos), Y: pixels(radius * sin)}))
			path.Arc(center, pixels(radius), float64(quarter)*math.Pi/2, math.Pi/2)
		}
		path.Close()
	}
	s.fill(fill, path)
	s.trace(outline, path)
}

func (s canvasSheet) polyline(l line, places ...[2]float64) {
	s.trace(l, polyline(each(places, s.point)...))
}

func (s canvasSheet) trace(l line, path vg.Path) {
	if l.dashes[0] > 0 {
		s.SetLineDash(each(l.dashes[:], pixels), 0)
		defer s.SetLineDash(nil, 0)
	}
	if l.width > 0 {
		s.stroke(l.ink, pixels(l.width), path)
	}
}

func (s canvasSheet) text(x, baseline float64, t lettering) {
	face, at := style.Face(pixels(t.size), t.bold), s.point([2]float64{x, baseline})
	if t.centered {
		at.X -= style.Width(face, t.text) / 2
	}
	s.SetColor(t.ink)
	s.FillString(face, at, t.text)
}
