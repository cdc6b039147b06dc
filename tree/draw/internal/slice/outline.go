package slice

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// shortest is the length below which an edge or a gap is rounding.
const shortest = 1e-6

// A run is an interval of a line, which counts with a sign.
type run struct {
	from, to float64
	sign     int
}

// A carrier is the line of the points whose product with its normal is the offset.
type carrier struct {
	sin, cos, offset float64 // of its direction
	runs             []run
}

func (c *carrier) along(p Vertex) float64  { return p.U*c.cos + p.V*c.sin }
func (c *carrier) across(p Vertex) float64 { return p.V*c.cos - p.U*c.sin }

func (c *carrier) at(along float64) Vertex {
	return Vertex{U: along*c.cos - c.offset*c.sin, V: along*c.sin + c.offset*c.cos}
}

// segments returns the longest intervals on which the runs do not cancel.
func (c *carrier) segments() (segments []Shape) {
	var events []run
	for _, r := range c.runs {
		events = append(events, run{from: r.from, sign: r.sign}, run{from: r.to, sign: -r.sign})
	}
	slices.SortFunc(events, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	sum, end := 0, math.Inf(-1)
	for i, e := range events {
		if sum += e.sign; sum == 0 || events[i+1].from-e.from < shortest {
			continue
		}
		if e.from-end > 10*shortest {
			segments = append(segments, Shape{c.at(e.from), {}})
		}
		end = events[i+1].from
		segments[len(segments)-1][1] = c.at(end)
	}
	return segments
}

// Outline returns the segments that bound the union of polygons which do not overlap. Neighbours run
// along the edge that they share in opposite directions, so it cancels, even where it is cut in other places.
func Outline(shapes []Shape) (segments []Shape) {
	// Edges are on one line if they agree to this fineness. The shifts keep round numbers from being ties.
	const fineness, shift = 1e5, 1 / math.Pi
	carriers := map[[2]int]*carrier{}
	for _, shape := range shapes {
		for i := 0; i < len(shape) && !shape.Thin(); i++ {
			p, q, sign := shape[i], shape[(i+1)%len(shape)], 1
			if q.U-p.U < (p.V-q.V)*shift {
				p, q, sign = q, p, -1
			}
			length := math.Hypot(q.U-p.U, q.V-p.V)
			if length < shortest {
				continue
			}
			c := &carrier{sin: (q.V - p.V) / length, cos: (q.U - p.U) / length}
			c.offset = c.across(p)
			key := [2]int{int(math.Floor(math.Atan2(c.sin, c.cos)*fineness + shift)), int(math.Floor(c.offset*fineness + shift))}
			c = cmp.Or(carriers[key], c)
			c.runs, carriers[key] = append(c.runs, run{c.along(p), c.along(q), sign}), c
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(carriers), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		segments = append(segments, carriers[key].segments()...)
	}
	return segments
}

// Hatching returns the parts within polygons of parallel lines, at an angle and a spacing in the window.
func Hatching(shapes []Shape, angle, spacing float64) (segments []Shape) {
	const shift = 1 / math.Pi // keeps the lines off the edges
	var direction carrier
	direction.sin, direction.cos = math.Sincos(angle)
	runs := map[int][]run{}
	for _, shape := range shapes {
		low, high := math.Inf(1), math.Inf(-1)
		for _, p := range shape {
			low, high = min(low, direction.across(p)), max(high, direction.across(p))
		}
		for line := math.Ceil(low/spacing - shift); (line+shift)*spacing < high; line++ {
			if _, on, _ := shape.Cut(func(p Vertex) float64 { return direction.across(p) - (line+shift)*spacing }, false); len(on) == 2 {
				from, to := direction.along(on[0]), direction.along(on[1])
				runs[int(line)] = append(runs[int(line)], run{min(from, to), max(from, to), 1})
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(runs)) {
		direction.offset, direction.runs = (float64(line)+shift)*spacing, runs[line]
		segments = append(segments, direction.segments()...)
	}
	return segments
}
