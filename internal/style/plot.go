package style

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// The sizes of text, in points.
const (
	SmallText  = 9
	NormalText = 11
)

// Ink is the gray of text and axes.
const Ink = 34

// NewPlot returns a gonum plot whose axes touch its data, in the font of all pictures.
func NewPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle.Font, p.Title.TextStyle.Color, p.Title.Padding = Face(NormalText, false).Font, Gray(Ink), 2
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle.Font, a.Tick.Label.Font = Face(NormalText, false).Font, Face(SmallText, false).Font
		a.Label.TextStyle.Color, a.Tick.Label.Color, a.Color, a.Tick.Color = Gray(Ink), Gray(Ink), Gray(Ink), Gray(Ink)
		a.Width, a.Tick.Width, a.Tick.Length, a.Label.Padding = 0.6, 0.6, 3, 3
		a.Padding = -vg.Length(0.3) // half of the line
	}
	return p
}
