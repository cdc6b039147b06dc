package draw

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"eqtree/internal/describe"
	"eqtree/internal/style"
	"eqtree/network"
)

// drawScores draws the chosen action, and beside it the scores on one scale. Over two axes each
// has a panel, since they often lie too close to show in one.
func (f *figure) drawScores(format style.Format) (err error) {
	actions := f.View.Spec.Actions
	plain := *f.chart // the marks go on the panel of the actions
	plain.Slice, plain.Points, plain.Verdicts = f.Scores, nil, nil
	scores := &figure{chart: &plain, pen: f.pen, ctx: f.ctx}
	if scores.shading, err = newShading(f.ctx, f.Scores, describe.Ending{Final: network.None}, f.Scored...); err != nil {
		return err
	}
	scores.shading.name = "score"
	if len(f.Slice.Axes) == 1 {
		return f.drawScoreCurves(format, scores)
	}
	const columns, heading = 2, 14
	rows, notes := (len(f.Scored)+columns)/columns, f.Notes
	if !f.Surface {
		notes = append(slices.Clone(notes), "White lines show where the chosen action changes.")
	}
	area, err := f.begin(frame{format, f.Title, f.key(), notes, vg.Length(30 + 165*rows)})
	if err != nil {
		return err
	}
	var boxes []vg.Rectangle
	if f.Surface {
		for i := range 1 + len(f.Scored) {
			tiles := vgdraw.Tiles{Rows: rows, Cols: columns, PadTop: heading, PadY: heading + 6, PadX: 6}
			boxes = append(boxes, tiles.At(vgdraw.Canvas{Rectangle: area}, i%columns, i/columns).Rectangle)
		}
		f.area = boxes[0]
		boxes[0] = f.drawMap()
	} else {
		maps := area
		maps.Max.X -= scores.barWidth()
		boxes = f.drawAxes(maps, columns, heading, slices.Repeat([][2]scale{f.scales()}, 1+len(f.Scored))...)
		f.drawContent(boxes[0])
		scores.colorBar(area, boxes[len(boxes)-1].Min.Y, boxes[0].Max.Y)
	}
	name := func(box vg.Rectangle, text string) {
		f.write(vg.Point{X: middleOf(box).X, Y: box.Max.Y + heading/2 + 1}, label{text: style.Fit(text, normalText, box.Size().X), size: normalText, align: 0.5})
	}
	name(boxes[0], "chosen action")
	for i, action := range f.Scored {
		if scores.area, scores.shading = boxes[i+1], scores.shading.of(action); f.Surface {
			scores.drawSurface()
		} else {
			scores.drawContent(scores.area)
		}
		name(scores.area, "score of "+actionName(actions, action))
	}
	return nil
}

// drawScoreCurves puts the scores over one axis, below the strip of the actions.
func (f *figure) drawScoreCurves(format style.Format, scores *figure) error {
	const strip, curves = 24, 250
	var key []keyEntry
	for _, action := range f.Scored {
		if f.sheetOf(action) < 0 {
			key = append(key, keyEntry{style.Fit(actionName(f.View.Spec.Actions, action), smallText, 3*maxTickWidth) + " (not chosen here)", f.swatch(f.inkOf(action))})
		}
	}
	area, err := f.begin(frame{format, f.Title, slices.Insert(f.key(), len(f.Areas), key...), f.Notes, strip + curves})
	if err != nil {
		return err
	}
	scores.area = area
	scores.area.Max.Y -= strip
	box := scores.drawMap()
	box.Min.Y, box.Max.Y = box.Max.Y+6, area.Max.Y
	f.write(vg.Point{X: box.Min.X - 4, Y: middleOf(box).Y}, label{text: "chosen", size: smallText, align: 1})
	f.drawContent(box)
	return nil
}

// inkOf returns the colour of an action's score. Where actions outnumber the colours, one that
// is never chosen has none.
func (c *chart) inkOf(action int) color.NRGBA {
	if sheet := c.sheetOf(action); sheet >= 0 {
		return c.Areas[sheet].ink
	} else if actions := len(c.View.Spec.Actions); actions <= style.Distinct {
		return style.Action(action, actions)
	}
	return style.Gray(hatchGray)
}
