package draw

import (
	"math"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

// sheetsCamera stacks one sheet for each action, so far apart that none hides another. A sheet's
// tallest upright chord is what the next must be raised by.
func (c *chart) sheetsCamera() *camera {
	const clearance = 1.08
	view := newCamera(c.Azimuth, c.Elevation)
	view.rise = clearance * float64(len(c.Areas)-1) * view.sinElevation / max(math.Abs(view.sinAzimuth), math.Abs(view.cosAzimuth))
	return view
}

// drawSheets is the surface of a policy that chooses actions.
func (f *figure) drawSheets() {
	names := vg.Length(0)
	for _, a := range f.Areas {
		names = max(names, min(textWidth(a.name, smallText), maxTickWidth))
	}
	area := f.area
	area.Min = area.Min.Add(vg.Point{X: max(names+10, 40), Y: 28})
	area.Max.X -= 40
	c := f.sheetsCamera().fit(area)
	height := func(sheet int) float64 { return float64(sheet) / max(1, float64(len(f.Areas)-1)) }
	window := slice.Square(0)
	left := window[c.leftmost()]
	f.stroke(style.Gray(hatchGray), 0.4, polyline(c.project(left, 0), c.project(left, 1)))
	for i, a := range f.Areas {
		sheet := c.level(height(i))
		f.drawGround(sheet)
		f.drawAreas(sheet, f.Areas[i:i+1])
		f.stroke(style.Gray(faintGray), 0.4, sheet.outline(window))
		f.write(sheet(left).Sub(vg.Point{X: 5}), label{text: style.Fit(a.name, smallText, maxTickWidth), size: smallText, align: 1})
	}
	f.drawFloorAxes(c)
	lift := func(piece slice.Piece, p slice.Vertex) vg.Point { return c.project(p, height(f.sheetOf(piece.Action))) }
	f.brush(f.failureStrokes(c, lift))
	f.markOnSurface(c, lift)
}
