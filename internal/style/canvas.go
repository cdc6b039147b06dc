package style

import (
	"bytes"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// FigureWidth is that of the text of a journal's page, in points.
const FigureWidth = 468

// NewCanvas returns one of gonum/plot's canvases, and the function that encodes it
// as SVG or PNG.
//
// Axes and box plots are drawn on it by hand. The packages plot and plotter have no
// oblique axis for a surface. They also load twelve fonts when a program starts,
// which would add megabytes to the command and milliseconds to every run of it.
func NewCanvas(svg bool, height vg.Length) (vg.Canvas, func(io.Writer) error) {
	const dotsPerInch = 220
	if !svg {
		canvas := vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(FigureWidth, height), vgimg.UseDPI(dotsPerInch))}
		return canvas, func(w io.Writer) error {
			_, err := canvas.WriteTo(w)
			return err
		}
	}
	canvas := vgsvg.New(FigureWidth, height)
	return canvas, func(w io.Writer) error {
		var text bytes.Buffer
		if _, err := canvas.WriteTo(&text); err != nil {
			return err
		}
		// Few viewers have the one font that vgsvg names. Users' quotes are escaped, and cannot match.
		_, err := w.Write(bytes.ReplaceAll(text.Bytes(), []byte(`"font-family:Liberation Sans`), []byte(`"font-family:`+FontFamilies)))
		return err
	}
}
