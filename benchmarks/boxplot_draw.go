package benchmarks

import (
	"image/color"
	"io"
	"math"
	"strings"

	"eqtree/internal/style"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Lengths are in points.
const (
	figureWidth         = style.FigureWidth
	axisLeft, axisRight = 72, 404 // of the axis
	rowHeight           = 18
	headerHeight        = 28
	footerHeight        = 44
)

// A sheet is a canvas with a font and an axis. style.NewCanvas says why gonum's own
// box plot is not used.
type sheet struct {
	vg.Canvas
	face font.Face
	axis logAxis
}

// Draw writes the plot as PNG or SVG.
func (p *boxPlot) Draw(w io.Writer, svg bool) error {
	face, err := style.Font()
	if err != nil {
		return err
	}
	height := vg.Length(headerHeight + footerHeight)
	for _, group := range p.Groups {
		height += vg.Length(rowHeight * (1 + len(group.Boxes)))
	}
	canvas, encode := style.NewCanvas(svg, height)
	s := &sheet{canvas, face, p.axis()}
	s.draw(p, height)
	return encode(w)
}

func (s *sheet) draw(p *boxPlot, height vg.Length) {
	shades := [...]color.NRGBA{{0x56, 0xb4, 0xe9, 255}, {0xe6, 0x9f, 0x00, 255}} // of Okabe and Ito
	s.SetColor(color.White)
	s.Fill(vg.Rectangle{Max: vg.Point{X: figureWidth, Y: height}}.Path())
	s.write(figureWidth/2, height-15, 0.5, 12, shorten(p.Title))
	y := height - headerHeight
	s.drawAxis(y)
	for i, group := range p.Groups {
		s.SetColor(color.Gray{240})
		s.Fill(vg.Rectangle{Min: vg.Point{X: 8, Y: y - rowHeight + 2}, Max: vg.Point{X: figureWidth - 8, Y: y}}.Path())
		s.write(12, y-rowHeight/2+1, 0, 10, group.Name)
		s.write(figureWidth-12, y-rowHeight/2+1, 1, 9, "median")
		for _, box := range group.Boxes {
			y -= rowHeight
			s.drawBox(box, y-rowHeight/2, shades[i%len(shades)])
		}
		y -= rowHeight
	}
}

// shorten keeps both ends of a long title, and drops the characters that XML forbids.
func shorten(title string) string {
	const half = 32
	runes := []rune(strings.NewReplacer("\ufffe", "?", "\uffff", "?").Replace(title))
	if len(runes) <= 2*half {
		return string(runes)
	}
	return string(runes[:half]) + "…" + string(runes[len(runes)-half:])
}

func (s *sheet) drawAxis(top vg.Length) {
	for power := s.axis.from; power <= s.axis.to; power++ {
		decade := math.Pow10(power)
		for step := 2.0; step < 10 && power < s.axis.to; step++ {
			s.line(s.x(step*decade), footerHeight, s.x(step*decade), footerHeight-2, 0.5, color.Black)
		}
		s.line(s.x(decade), footerHeight, s.x(decade), top, 0.5, color.Gray{200})
		s.line(s.x(decade), footerHeight, s.x(decade), footerHeight-4, 0.7, color.Black)
		s.write(s.x(decade), footerHeight-12, 0.5, 9, duration(decade))
	}
	s.line(axisLeft, footerHeight, axisRight, footerHeight, 0.7, color.Black)
	s.write((axisLeft+axisRight)/2, 13, 0.5, 8, "Boxes span the quartiles; whiskers reach the last run within 1.5 times that span.")
}

func (s *sheet) drawBox(box timeBox, y vg.Length, shade color.Color) {
	const half, dot = 5, 1.3
	s.write(axisLeft-8, y, 1, 10, box.Name)
	if len(box.Seconds) == 0 {
		s.write(axisLeft+4, y, 0, 8, box.Note)
		return
	}
	b := box.shape()
	s.line(s.x(b.low), y, s.x(b.high), y, 0.6, color.Black)
	for _, end := range []float64{b.low, b.high} {
		s.line(s.x(end), y-half/2.0, s.x(end), y+half/2.0, 0.6, color.Black)
	}
	body := vg.Rectangle{Min: vg.Point{X: s.x(b.first), Y: y - half}, Max: vg.Point{X: s.x(b.third), Y: y + half}}.Path()
	s.SetColor(shade)
	s.Fill(body)
	s.SetColor(color.Black)
	s.Stroke(body)
	for _, v := range b.outliers {
		var ring vg.Path
		ring.Move(vg.Point{X: s.x(v) + dot, Y: y})
		ring.Arc(vg.Point{X: s.x(v), Y: y}, dot, 0, 2*math.Pi)
		s.Stroke(ring)
	}
	s.line(s.x(b.median), y-half, s.x(b.median), y+half, 1.1, color.Black)
	s.write(figureWidth-12, y, 1, 9, duration(b.median))
	if s.axis.share(b.median) < 0.5 {
		s.write(axisRight-4, y, 1, 8, box.Note)
	} else {
		s.write(axisLeft+4, y, 0, 8, box.Note)
	}
}

func (s *sheet) x(seconds float64) vg.Length {
	return axisLeft + (axisRight-axisLeft)*vg.Length(s.axis.share(seconds))
}

func (s *sheet) line(x0, y0, x1, y1, width vg.Length, c color.Color) {
	var path vg.Path
	path.Move(vg.Point{X: x0, Y: y0})
	path.Line(vg.Point{X: x1, Y: y1})
	s.SetColor(c)
	s.SetLineWidth(width)
	s.Stroke(path)
}

// write centres text on y, with the share align of it before x.
func (s *sheet) write(x, y, align, size vg.Length, text string) {
	if text != "" {
		s.face.Font.Size = size
		s.SetColor(color.Gray{34})
		s.FillString(s.face, vg.Point{X: x - align*s.face.Width(text), Y: y - 0.35*size}, text)
	}
}
