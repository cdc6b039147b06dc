package draw

import (
	"strconv"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/display"
	"eqtree/internal/style"
	"eqtree/tree/draw/internal/slice"
)

const (
	symbolSize = 9
	entryGap   = 14
)

// A keyEntry is a symbol and what it means.
type keyEntry struct {
	text   string
	symbol func(box vg.Rectangle)
}

func (p *pen) entryWidth(e keyEntry) vg.Length {
	return symbolSize + 4 + textWidth(e.text, smallText) + entryGap
}

// within projects the window onto a rectangle.
func within(box vg.Rectangle) projection {
	return func(p slice.Vertex) vg.Point {
		return box.Min.Add(vg.Point{X: vg.Length(p.U) * box.Size().X, Y: vg.Length(p.V) * box.Size().Y})
	}
}

func (f *figure) key() (entries []keyEntry) {
	occurs := map[int]bool{}
	for _, piece := range f.Slice.Pieces {
		occurs[piece.Action] = true
	}
	for action, name := range f.shading.actions {
		if name == strconv.Itoa(action) {
			name = "action " + name
		}
		if occurs[action] {
			entries = append(entries, keyEntry{style.Fit(name, smallText, 2*maxTickWidth), func(box vg.Rectangle) {
				f.fill(style.Action(action, len(f.shading.actions)), box.Path())
				f.stroke(style.Gray(faintGray), 0.4, box.Path())
			}})
		}
	}
	if f.excludes() {
		entries = append(entries, keyEntry{"excluded by the invariants", func(box vg.Rectangle) { f.hatch(within(box), 3) }})
	}
	if f.VisitedOnly && !f.Surface {
		entries = append(entries, keyEntry{"regions without a recorded point", func(box vg.Rectangle) {
			f.fill(style.Gray(unvisitedGray), box.Path())
			f.stroke(style.Gray(faintGray), 0.4, box.Path())
		}})
	}
	if len(f.Points) > 0 {
		entries = append(entries, keyEntry{display.Count(len(f.Points), "recorded point", "recorded points"), func(box vg.Rectangle) {
			f.mark(within(box)(slice.Vertex{U: 0.5, V: 0.5}))
		}})
	}
	return entries
}

// keyRows breaks a key into rows that fit the figure.
func (p *pen) keyRows(entries []keyEntry) (rows [][]keyEntry) {
	used := vg.Length(figureWidth)
	for _, e := range entries {
		if used += p.entryWidth(e); used > figureWidth {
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
			e.symbol(vg.Rectangle{Min: vg.Point{X: x, Y: y - symbolSize/2}, Max: vg.Point{X: x + symbolSize, Y: y + symbolSize/2}})
			p.write(vg.Point{X: x + symbolSize + 4, Y: y}, label{text: e.text, size: smallText})
			x += p.entryWidth(e)
		}
		y -= lineHeight
	}
}

// colorBar draws the output's scale at the right of a box, and returns the rest.
func (f *figure) colorBar(box vg.Rectangle) vg.Rectangle {
	const width, gap = 10, 10
	bar := box
	bar.Max.X -= f.tickWidth(f.shading.scale) + 20
	bar.Min.X = bar.Max.X - width
	place := within(bar)
	for band := range bandCount {
		f.fill(bandColor(band), vg.Rectangle{Min: place(slice.Vertex{V: float64(band) / bandCount}), Max: bar.Max}.Path())
	}
	f.axis(f.shading.scale, place(slice.Vertex{U: 1}), bar.Max, bar.Min)
	box.Max.X = bar.Min.X - gap
	return box
}
