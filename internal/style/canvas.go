package style

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"eqtree/internal/fault"
)

// FigureWidth is that of the text of a journal's page, in points.
const FigureWidth = 468

// A Format is a kind of picture file.
type Format string

// The formats, by their endings.
const (
	PNG Format = "png"
	SVG Format = "svg"
	PDF Format = "pdf"
)

// FormatOf returns the format that a file's ending names.
func FormatOf(path string) (format Format, known bool) {
	format = Format(strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), "."))
	return format, format == PNG || format == SVG || format == PDF
}

const (
	// A large PNG gets fewer dots per inch, down to the least at which small print can be read.
	bestResolution, leastResolution = 220, 96
	mostPixels                      = 40e6
	longestPNG                      = 32_000 // pixels; many viewers stop at 2^15
	longestPDF                      = 14_400 // points; the standard's limit on a page
	leastShrinking                  = 0.1    // of a PDF that would pass it; a viewer can zoom in that far
)

// A Canvas is one of gonum/plot's, with a white ground.
type Canvas struct {
	vg.Canvas
	format Format
	encode func(io.Writer) error
	err    error // about the first text that cannot be set
}

// NewCanvas returns a canvas of a size in points.
func NewCanvas(format Format, width, height vg.Length) (*Canvas, error) {
	c := &Canvas{format: format}
	inches := func(l vg.Length) float64 { return float64(l / vg.Inch) }
	resolution := min(bestResolution, math.Sqrt(mostPixels/inches(width)/inches(height)), longestPNG/inches(max(width, height)))
	switch {
	case format == SVG:
		svg := vgsvg.New(width, height)
		c.Canvas, c.encode = svg, func(w io.Writer) error { return encodeSVG(w, svg) }
	case format == PDF && max(width, height) <= longestPDF/leastShrinking:
		pdf := newPDF(width, height, min(1, float64(longestPDF/max(width, height))))
		c.Canvas, c.encode = pdf, pdf.encode
	case format == PNG && resolution >= leastResolution:
		png := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(int(resolution)))}
		c.Canvas, c.encode = png, func(w io.Writer) error {
			_, err := png.WriteTo(w)
			return err
		}
	default:
		return nil, fault.NoAnswer(fmt.Errorf("a picture of %.0f by %.0f inches is too large for %s", inches(width), inches(height), c.name()))
	}
	c.SetColor(color.White)
	c.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())
	return c, nil
}

func (c *Canvas) name() string { return strings.ToUpper(string(c.format)) }

// FillString refuses text that would come out as empty boxes. An SVG leaves the glyphs to its viewer.
func (c *Canvas) FillString(face font.Face, at vg.Point, text string) {
	for _, r := range text {
		if c.format != SVG && !hasGlyph(face, r) {
			c.err = cmp.Or(c.err, fmt.Errorf("the font of a %s has no %q, which %q needs; write SVG, which takes the viewer's fonts, or use Latin, Greek or Cyrillic letters", c.name(), r, text))
			return
		}
	}
	c.Canvas.FillString(face, at, text)
}

// Encode writes the file. Equal drawings give equal bytes.
func (c *Canvas) Encode(w io.Writer) error {
	if c.err != nil {
		return c.err
	}
	return c.encode(w)
}

func encodeSVG(w io.Writer, canvas *vgsvg.Canvas) error {
	var text strings.Builder
	if _, err := canvas.WriteTo(&text); err != nil {
		return err
	}
	// Few viewers have the one font that vgsvg names, and mitred corners would stick out of thin shapes.
	// Users' quotes and brackets are escaped, and cannot match.
	patched := strings.NewReplacer(`"font-family:Liberation Sans`, `"font-family:`+FontFamilies, `<svg `, `<svg stroke-linejoin="round" `).Replace(text.String())
	_, err := io.WriteString(w, patched)
	return err
}
