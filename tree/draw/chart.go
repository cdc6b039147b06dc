package draw

import (
	"bytes"
	"cmp"
	"context"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/describe"
	"eqtree/internal/stream"
	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/tree/draw/internal/slice"
)

// A chart is what one figure shows: a slice as a map, a curve or a surface.
// Its slice has at least one piece.
type chart struct {
	Ending describe.Ending
	View   *slice.View
	Slice  *slice.Slice
	Output int
	Points []slice.Vertex // in the window
	Title  string
	Notes  []string
	// VisitedOnly says that the regions without a recorded point have no pieces.
	VisitedOnly bool
	// Surface draws the output over two axes, from these angles in degrees.
	Surface            bool
	Azimuth, Elevation float64

	Simplified bool
	Areas      []area   // of the actions; nil for an output
	Visits     []string // each action's share of the points, or nil
	// Scores, if set, has all scores, of which those of the Scored actions are drawn.
	Scores   *slice.Slice
	Scored   []int
	Verdicts []verdict
}

// A figure is a chart while it is drawn.
type figure struct {
	*chart
	*pen
	ctx     context.Context
	shading *shading     // nil for actions
	area    vg.Rectangle // between the title and the key, or one panel of that
}

const (
	figureBorder = 8
	lineHeight   = 13
	noteLength   = 100 // characters on a line
	// Lines and points of the domain are drawn this wide.
	thinWidth = 4
	dotRadius = 6
)

// formatOf reads the options that choose a format.
func formatOf(svg, pdf bool) style.Format {
	switch {
	case pdf:
		return style.PDF
	case svg:
		return style.SVG
	}
	return style.PNG
}

// encode writes what draw does with a pen, to which it gives a canvas. A canvas cannot be stopped
// within one path, which may hold every border, so the drawing is not waited for once ctx has ended.
func encode(ctx context.Context, w io.Writer, draw func(*pen) error) error {
	var picture bytes.Buffer
	err := stream.Do(ctx, func() error {
		p := &pen{}
		if err := cmp.Or(draw(p), ctx.Err()); err != nil {
			return err
		}
		return p.Encode(&picture)
	})
	if err == nil {
		_, err = picture.WriteTo(w)
	}
	return err
}

// A frame is what surrounds the area of a figure: the title above, the key and the notes below.
type frame struct {
	format style.Format
	title  string
	key    []keyEntry
	notes  []string
	height vg.Length // of the area
}

// begin gives the pen a canvas with a frame on it, and returns the area.
func (p *pen) begin(f frame) (area vg.Rectangle, err error) {
	var notes []string
	for _, note := range f.notes {
		notes = append(notes, style.Wrap(style.Plain(note), noteLength)...)
	}
	key := p.keyRows(f.key)
	bottom := vg.Length(figureBorder + lineHeight*(len(notes)+len(key)))
	area = vg.Rectangle{Min: vg.Point{X: figureBorder, Y: bottom + 4}, Max: vg.Point{X: figureWidth - figureBorder, Y: bottom + f.height}}
	top := area.Max.Y + figureBorder
	if f.title != "" {
		top += 18
	}
	if p.Canvas, err = style.NewCanvas(f.format, figureWidth, top); err != nil {
		return area, err
	}
	if f.title != "" {
		p.write(vg.Point{X: figureWidth / 2, Y: top - 13}, label{text: style.Fit(f.title, 13, area.Size().X), size: 13, align: 0.5})
	}
	p.drawKey(key, bottom-lineHeight/2)
	for i, note := range notes {
		p.write(vg.Point{X: figureWidth / 2, Y: figureBorder + lineHeight*(vg.Length(len(notes)-i)-0.6)}, label{text: style.Fit(note, smallText, figureWidth), size: smallText, align: 0.5, ink: style.Gray(faintGray)})
	}
	return area, nil
}

func (c *chart) encode(ctx context.Context, w io.Writer, format style.Format) error {
	return encode(ctx, w, func(p *pen) (err error) {
		f := &figure{chart: c, pen: p, ctx: ctx}
		if c.Scores != nil {
			return f.drawScores(format)
		}
		if c.Areas == nil {
			output := c.Output
			if c.Slice.Samples > 0 { // its pieces hold only the finished output
				output = 0
			}
			if f.shading, err = newShading(ctx, c.Slice, c.Ending, output); err != nil {
				return err
			}
			f.shading.name = axisName(c.View.Spec.Variables[c.View.Spec.Output(c.Output)])
		}
		if f.area, err = p.begin(frame{format, c.Title, f.key(), c.Notes, f.height()}); err != nil {
			return err
		}
		switch {
		case c.Surface && c.Areas != nil:
			f.drawSheets()
		case c.Surface:
			f.drawSurface()
		case c.Areas == nil && len(c.Slice.Axes) == 2:
			f.drawMapWithBar()
		default:
			f.drawMap()
		}
		return nil
	})
}

func (f *figure) height() vg.Length {
	const tallest = 600 // leaves room on a page for the key and a caption
	switch {
	case f.Surface && f.Areas != nil:
		width, height := f.sheetsCamera().extent()
		return min(tallest, 32+vg.Length(height/width)*(figureWidth-100))
	case len(f.Slice.Axes) == 2:
		return 310
	case f.Areas != nil:
		return 100
	}
	return 250
}

func axisName(v invariants.Variable) string {
	if v.Label != "" {
		return v.Name + " (" + v.Label + ")"
	}
	return v.Name
}

// inputScale returns the scale of the first or second axis.
func (f *figure) inputScale(k int) scale {
	axis := f.Slice.Axes[k]
	s := scale{name: axisName(f.View.Spec.Variables[axis.Input]), lower: axis.Lower, upper: axis.Upper}
	for _, stop := range f.View.Inputs[axis.Input].Stops {
		value, _ := stop.Float64()
		s.stops = append(s.stops, value)
	}
	return s
}

// excludes reports whether any visible part of the window is outside the domain.
func (f *figure) excludes() bool {
	area := 0.0
	for _, shape := range f.Slice.Inside {
		area += shape.Area()
	}
	return area < 1-1e-5
}

func (f *figure) hasThin() bool { return slices.ContainsFunc(f.Slice.Inside, slice.Shape.Thin) }

// borderInk returns how the borders of regions are drawn: fainter as they get
// many, so that the colours still show.
func (f *figure) borderInk() (color.Color, vg.Length) {
	crowding := math.Pow(max(float64(f.Slice.Leaves), 60)/60, 0.17)
	return color.NRGBA{A: uint8(200 / crowding)}, vg.Length(0.5 / crowding)
}

// A projection places a vertex of the window on the canvas.
type projection func(slice.Vertex) vg.Point

func (project projection) all(shape slice.Shape) []vg.Point {
	points := make([]vg.Point, len(shape))
	for i, p := range shape {
		points[i] = project(p)
	}
	return points
}

// outline returns a path around a shape, widened to be seen if it is thin.
func (project projection) outline(shape slice.Shape) vg.Path {
	if len(shape) == 1 {
		return disc(project(shape[0]), dotRadius)
	}
	return polygon(project.corners(shape)...)
}

// corners returns those of a shape's outline, or of an octagon in its dot.
func (project projection) corners(shape slice.Shape) []vg.Point {
	points := project.all(shape)
	toward := func(angle float64, length vg.Length) vg.Point {
		sin, cos := math.Sincos(angle)
		return vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(length)
	}
	switch len(points) {
	case 1:
		return each([]float64{0, 1, 2, 3, 4, 5, 6, 7}, func(i float64) vg.Point { return points[0].Add(toward(i*math.Pi/4, dotRadius)) })
	case 2:
		along := points[1].Sub(points[0])
		aside := toward(math.Atan2(float64(along.Y), float64(along.X))+math.Pi/2, thinWidth/2)
		return []vg.Point{points[0].Sub(aside), points[1].Sub(aside), points[1].Add(aside), points[0].Add(aside)}
	}
	return points
}

// borders returns the edges of a shape that lie on rules. Neighbours run along
// an edge in opposite directions, so taking one direction draws each once; its
// slant keeps level and upright edges from being ties.
func (project projection) borders(shape slice.Shape) (path vg.Path) {
	for i, p := range shape {
		q := shape[(i+1)%len(shape)]
		if p.Border && !shape.Thin() && q.U-p.U > (p.V-q.V)/math.Pi {
			path = append(path, polyline(project(p), project(q))...)
		}
	}
	return path
}

// hatch draws diagonal lines across the window.
func (p *pen) hatch(project projection, spacing vg.Length) {
	window := slice.Square(0)
	p.stroke(style.Gray(hatchGray), 0.5, append(project.path(hatchingOf([]slice.Shape{window}, project, 45, spacing)), project.outline(window)...))
}

func (f *figure) markPoints(place projection) {
	for _, point := range f.Points {
		if f.ctx.Err() != nil {
			return
		}
		f.mark(place(point))
	}
}

// mark draws a recorded point so that it shows on any colour. Many are drawn smaller.
func (f *figure) mark(at vg.Point) {
	radius := vg.Length(max(0.6, 1.7/math.Pow(max(float64(len(f.Points)), 300)/300, 0.25)))
	f.fill(color.Black, disc(at, 1.4*radius))
	f.fill(color.White, disc(at, radius))
}
