package draw

import (
	"image/color"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/display"
	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

const (
	symbolSize = 9
	entryGap   = 14
)

// A keyEntry is a symbol and what it means, or a text alone.
type keyEntry struct {
	text   string
	symbol func(box vg.Rectangle)
}

func (p *pen) entryWidth(e keyEntry) vg.Length {
	return symbolSize + 4 + textWidth(e.text, smallText) + entryGap
}

func middleOf(box vg.Rectangle) vg.Point { return box.Min.Add(box.Max).Scale(0.5) }

// within projects the window onto a rectangle.
func within(box vg.Rectangle) projection {
	return func(p slice.Vertex) vg.Point {
		return box.Min.Add(vg.Point{X: vg.Length(p.U) * box.Size().X, Y: vg.Length(p.V) * box.Size().Y})
	}
}

func (f *figure) key() (entries []keyEntry) {
	for _, a := range f.Areas {
		text := style.Fit(a.name, smallText, 4*maxTickWidth)
		if f.Visits != nil {
			text += ": " + f.Visits[a.action]
		}
		entries = append(entries, keyEntry{text, f.swatch(a.ink)})
	}
	if f.excludes() {
		entries = append(entries, keyEntry{"excluded by the invariants", func(box vg.Rectangle) { f.hatch(within(box), 2.5) }})
	}
	if f.VisitedOnly && !f.Surface {
		entries = append(entries, keyEntry{"regions without a recorded point", f.swatch(style.Gray(unvisitedGray))})
	}
	if len(f.Points) > 0 {
		entries = append(entries, keyEntry{display.Count(len(f.Points), "recorded point", "recorded points"), func(box vg.Rectangle) {
			f.mark(middleOf(box))
		}})
	}
	return append(entries, f.verdictKey()...)
}

func (p *pen) swatch(ink color.Color) func(vg.Rectangle) {
	return func(box vg.Rectangle) {
		p.fill(ink, box.Path())
		p.stroke(style.Gray(faintGray), 0.4, box.Path())
	}
}

// keyRows breaks a key into rows that fit the figure.
func (p *pen) keyRows(entries []keyEntry) (rows [][]keyEntry) {
	used := vg.Length(figureWidth)
	for _, e := range entries {
		if used += p.entryWidth(e); used > figureWidth-figureBorder {
			rows, used = append(rows, nil), p.entryWidth(e)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], e)
	}
	return rows
}

func (p *pen) drawKey(rows [][]keyEntry, y vg.Length) {
	for _, row := range rows {
		x := vg.Length(figureWidth+entryGap) / 2
		for _, e := range row {
			x -= p.entryWidth(e) / 2
		}
		for _, e := range row {
			if e.symbol != nil {
				e.symbol(vg.Rectangle{Min: vg.Point{X: x, Y: y - symbolSize/2}, Max: vg.Point{X: x + symbolSize, Y: y + symbolSize/2}})
			}
			p.write(vg.Point{X: x + symbolSize + 4, Y: y}, label{text: e.text, size: smallText})
			x += p.entryWidth(e)
		}
		y -= lineHeight
	}
}

// barWidth is the room that a colour bar takes, with its gap and its labels.
func (f *figure) barWidth() vg.Length { return 40 + f.tickWidth(f.shading.scale) }

// colorBar draws the output's scale at the right of the area, between two heights.
func (f *figure) colorBar(area vg.Rectangle, bottom, top vg.Length) {
	const width, gap = 10, 8
	left := area.Max.X - f.barWidth() + gap
	bar := vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + width, Y: top}}
	place := within(bar)
	for band := range bandCount {
		f.fill(bandColor(band), vg.Rectangle{Min: place(slice.Vertex{V: float64(band) / bandCount}), Max: bar.Max}.Path())
	}
	f.freeAxis(f.shading.scale, place(slice.Vertex{U: 1}), bar.Max, bar.Min)
}
