package benchmarks

import (
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"eqtree/internal/style"
)

// Lengths are in points.
const (
	rowHeight    = 18
	frameHeight  = 72 // of the title and the axis
	mediansWidth = 50
	noteHeight   = 16
	border       = 8
)

// Draw writes the plot as a picture. Each group has a row for its heading, and then one for each box.
func (p *boxPlot) Draw(w io.Writer, format style.Format) error {
	chart, axis := style.NewPlot(), p.axis()
	chart.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: style.Gray(215), Width: 0.5}})
	rows := margins{}
	var names plot.ConstantTicks
	for i, group := range p.Groups {
		rows = append(rows, row{heading: group.Name, median: "median"})
		for _, box := range group.Boxes {
			at, r := -float64(len(rows)), row{note: box.Note}
			names = append(names, plot.Tick{Value: at, Label: box.Name})
			if len(box.Seconds) > 0 {
				drawn, err := box.plotter(at, style.Action([]int{3, 5}[i%2], style.Distinct))
				if err != nil {
					return err
				}
				chart.Add(drawn)
				r.median, r.noteAtRight = duration(drawn.Median), axis.share(drawn.Median) < 0.5
			}
			rows = append(rows, r)
		}
	}
	chart.Add(rows)
	chart.Title.Text, chart.Title.Padding = style.Fit(p.Title, style.NormalText, style.FigureWidth-2*mediansWidth), 6
	chart.X.Min, chart.X.Max, chart.X.Scale, chart.X.Tick.Marker = math.Pow10(axis.from), math.Pow10(axis.to), plot.LogScale{}, axis
	chart.Y.Min, chart.Y.Max, chart.Y.Tick.Marker = 0.4-float64(len(rows)), 0.5, names
	chart.Y.Width, chart.Y.Tick.Length, chart.Y.Padding = 0, 0, 4
	height := vg.Length(frameHeight + rowHeight*len(rows))
	canvas, err := style.NewCanvas(format, style.FigureWidth, height)
	if err != nil {
		return err
	}
	page := draw.NewCanvas(canvas, style.FigureWidth, height)
	chart.Draw(draw.Crop(page, border, -mediansWidth, border+noteHeight, -border))
	// As the axis's label this would shorten the axis, since gonum takes its middle to be that of a linear scale.
	page.FillText(chart.X.Tick.Label, vg.Point{X: style.FigureWidth / 2, Y: border + style.SmallText}, "Boxes span the quartiles; whiskers reach the last run within 1.5 times that span.")
	return canvas.Encode(w)
}

// plotter returns gonum's box with the quartiles of the table and the text, which it would round otherwise.
func (b timeBox) plotter(at float64, fill color.Color) (*plotter.BoxPlot, error) {
	b.Seconds = slices.Clone(b.Seconds)
	for i, seconds := range b.Seconds {
		b.Seconds[i] = max(seconds, shortestTime)
	}
	drawn, err := plotter.NewBoxPlot(10, at, plotter.Values(b.Seconds))
	if err != nil {
		return nil, err
	}
	s := b.shape()
	drawn.AdjLow, drawn.Quartile1, drawn.Quartile3, drawn.AdjHigh, drawn.Outside = s.low, s.first, s.third, s.high, nil
	for i, seconds := range b.Seconds {
		if seconds < s.low || seconds > s.high {
			drawn.Outside = append(drawn.Outside, i)
		}
	}
	drawn.Horizontal, drawn.FillColor, drawn.GlyphStyle.Radius = true, fill, 1.5
	drawn.BoxStyle.Width, drawn.WhiskerStyle.Dashes = 0.6, nil
	return drawn, nil
}

// Ticks names each power of ten in its unit, and marks its multiples.
func (a logAxis) Ticks(_, _ float64) (ticks []plot.Tick) {
	for power := a.from; power <= a.to; power++ {
		ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: duration(math.Pow10(power))})
		for multiple := 2.0; multiple < 10 && power < a.to; multiple++ {
			ticks = append(ticks, plot.Tick{Value: multiple * math.Pow10(power)})
		}
	}
	return ticks
}

// A row is the text that goes with a heading or a box.
type row struct {
	heading, note, median string
	noteAtRight           bool
}

// margins plots the rows' text, some of which lies beside the axes.
type margins []row

func (m margins) Plot(c draw.Canvas, p *plot.Plot) {
	_, height := p.Transforms(&c)
	left, right := p.Y.Tick.Label, p.Y.Tick.Label
	left.XAlign = draw.XLeft
	for i, r := range m {
		y := height(-float64(i))
		if r.heading != "" {
			c.SetColor(style.Gray(240))
			c.Fill(vg.Rectangle{Min: vg.Point{X: border, Y: y - 8}, Max: vg.Point{X: style.FigureWidth - border, Y: y + 8}}.Path())
		}
		y += left.FontExtents().Descent // as the axis sets its names
		c.FillText(left, vg.Point{X: border + 4, Y: y}, r.heading)
		c.FillText(right, vg.Point{X: style.FigureWidth - border - 4, Y: y}, r.median)
		if r.noteAtRight {
			c.FillText(right, vg.Point{X: c.Max.X - 4, Y: y}, r.note)
		} else {
			c.FillText(left, vg.Point{X: c.Min.X + 4, Y: y}, r.note)
		}
	}
}
