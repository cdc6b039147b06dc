package style

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"io"
	"math"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pdfCanvas draws a page with embedded subsets of its fonts. It stands in for gonum's vgpdf,
// which garbles all text beyond ASCII, the minus sign included, and stamps each file with the time.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height vg.Length
	fonts  map[string]bool // those that are embedded
}

// newPDF returns a canvas of a size, whose page is that size times the scale.
func newPDF(width, height vg.Length, scale float64) *pdfCanvas {
	width, height = width*vg.Length(scale), height*vg.Length(scale)
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	c := &pdfCanvas{doc, height, map[string]bool{}}
	c.Push()
	c.Scale(scale, scale)
	return c
}

func (c *pdfCanvas) encode(w io.Writer) error {
	c.Pop()
	return c.doc.Output(w)
}

// place turns a point upside down, since fpdf measures from the top. Its transformations do not.
func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, length := range pattern {
		dashes[i] = length.Points()
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(ink color.Color) {
	if ink == nil {
		ink = color.Black
	}
	plain, _ := color.NRGBAModel.Convert(ink).(color.NRGBA)
	r, g, b := int(plain.R), int(plain.G), int(plain.B)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(plain.A)/255, "Normal")
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }
func (c *pdfCanvas) Push()              { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()               { c.doc.TransformEnd() }
func (c *pdfCanvas) Stroke(p vg.Path)   { c.draw(p, "D") }
func (c *pdfCanvas) Fill(p vg.Path)     { c.draw(p, "F") }

func (c *pdfCanvas) draw(path vg.Path, operator string) {
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.place(part.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.place(part.Pos))
		case vg.ArcComp:
			x, y := c.place(part.Pos)
			c.doc.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, part.Start*180/math.Pi, (part.Start+part.Angle)*180/math.Pi)
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetError(errors.New("a PDF takes only lines and arcs"))
		}
	}
	if len(path) > 0 {
		c.doc.DrawPath(operator)
	}
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	name := face.Name()
	if !c.fonts[name] {
		var file bytes.Buffer
		_, err := face.Face.WriteSourceTo(nil, &file)
		c.doc.SetError(err)
		c.doc.AddUTF8FontFromBytes(name, "", file.Bytes())
		c.fonts[name] = true
	}
	c.doc.SetFont(name, "", face.Font.Size.Points())
	x, y := c.place(at)
	c.doc.Text(x, y, text)
}

func (c *pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.doc.SetError(errors.New("a PDF takes only vectors"))
}
