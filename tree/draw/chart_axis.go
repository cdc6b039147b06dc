package draw

import (
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/style"
)

// maxTickWidth is where an action's name is cut short on an axis or in a legend.
const maxTickWidth = 70

// A scale is a named range of numbers, or of actions.
type scale struct {
	name         string
	lower, upper float64
	actions      []string
	stops        []float64 // all values that occur, if they are few
}

func (s scale) share(value float64) float64 { return (value - s.lower) / (s.upper - s.lower) }

// widened adds a share of the range at both ends.
func (s scale) widened(margin float64) scale {
	pad := margin * (s.upper - s.lower)
	s.lower, s.upper = s.lower-pad, s.upper+pad
	return s
}

// openIfFlat gives some room to a range that is too narrow for ticks, and reports whether it was.
func (s *scale) openIfFlat() bool {
	size := math.Abs(s.lower)
	flat := s.upper-s.lower <= max(1e-12*size, 1e-300)
	if flat {
		s.lower, s.upper = s.lower-max(size/10, 0.5), s.upper+max(size/10, 0.5)
	}
	return flat
}

type tick struct {
	value float64
	text  string
}

// ticks returns round values, no more than there is room for.
func (s scale) ticks(room float64) (ticks []tick) {
	if s.actions != nil {
		for i := 0; i < len(s.actions); i += 1 + len(s.actions)/int(3*room+1) {
			ticks = append(ticks, tick{float64(i), s.actions[i]})
		}
		return ticks
	}
	if len(s.stops) > 0 && float64(len(s.stops)) <= room {
		for _, stop := range s.stops {
			ticks = append(ticks, tick{stop, style.Typeset(strconv.FormatFloat(stop, 'g', 6, 64))})
		}
		return ticks
	}
	step := style.RoundStep((s.upper - s.lower) / max(room, 2))
	size := max(math.Abs(s.lower), math.Abs(s.upper))
	format, digits := byte('f'), max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	if size < 1e-3 || size >= 1e6 {
		format, digits = 'g', 14
	}
	first, last := math.Ceil(s.lower/step-1e-6), math.Floor(s.upper/step+1e-6)
	if last <= first && room < 8 { // one tick gives no scale
		return s.ticks(max(room, 2) + 1)
	}
	for i := range int(last-first) + 1 {
		value := (first + float64(i)) * step
		ticks = append(ticks, tick{value, style.Typeset(strconv.FormatFloat(value, format, digits, 64))})
	}
	return ticks
}

// axis draws a scale from one place to another, with its ticks and name on the
// side that faces away from a third.
func (p *pen) axis(s scale, from, to, inside vg.Point) {
	along := to.Sub(from)
	length := vg.Length(math.Hypot(float64(along.X), float64(along.Y)))
	if length < 25 { // seen end on
		return
	}
	out := vg.Point{X: along.Y, Y: -along.X}.Scale(1 / length)
	if out.Dot(from.Sub(inside)) < 0 {
		out = out.Scale(-1)
	}
	at := func(share float64, distance vg.Length) vg.Point {
		return from.Add(along.Scale(vg.Length(share))).Add(out.Scale(distance))
	}
	extent := func(text string, direction vg.Point) vg.Length {
		return max(direction.X, -direction.X)*textWidth(text, smallText) + max(direction.Y, -direction.Y)*smallText
	}
	spacing := vg.Length(24)
	for _, t := range s.ticks(10) {
		spacing = max(spacing, extent(t.text, along.Scale(1/length))+12)
	}
	path, reach := polyline(from, to), vg.Length(0)
	for _, t := range s.ticks(float64(length / spacing)) {
		text := style.Fit(t.text, smallText, maxTickWidth)
		path = append(path, polyline(at(s.share(t.value), 0), at(s.share(t.value), 3))...)
		p.write(at(s.share(t.value), 5+extent(text, out)/2), label{text: text, size: smallText, align: 0.5})
		reach = max(reach, extent(text, out))
	}
	p.stroke(style.Gray(inkGray), 0.6, path)
	angle := math.Pi / 2
	if math.Abs(float64(along.X)) > 1 {
		angle = math.Atan(float64(along.Y / along.X))
	}
	p.write(at(0.5, 15+reach), label{text: style.Fit(s.name, normalText, max(length, 120)), size: normalText, align: 0.5, angle: angle})
}

// tickWidth returns the width of a scale's widest tick.
func (p *pen) tickWidth(s scale) (width vg.Length) {
	for _, t := range s.ticks(12) {
		width = max(width, textWidth(t.text, smallText))
	}
	return min(width, maxTickWidth)
}
