package benchmarks

import (
	"fmt"
	"math"
	"strings"
)

// A boxPlot is groups of boxes over one logarithmic axis of time, drawn as a picture
// or in characters. A box spans the quartiles, and its whiskers reach the last values
// within 1.5 times that span.
type boxPlot struct {
	Title  string
	Groups []boxGroup
}

// A boxGroup is some boxes under a heading.
type boxGroup struct {
	Name  string
	Boxes []timeBox
}

// A timeBox is one series of times.
type timeBox struct {
	Name    string
	Seconds []float64 // sorted, and may be empty
	Note    string
}

// quantile interpolates linearly between sorted values, as NumPy and R do by default.
func quantile(sorted []float64, share float64) float64 {
	at := share * float64(len(sorted)-1)
	below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
	return below + (at-math.Floor(at))*(above-below)
}

// duration writes seconds with three digits and a fitting unit.
func duration(seconds float64) string {
	switch {
	case seconds >= 99.95:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds >= 0.9995:
		return fmt.Sprintf("%.3g s", seconds)
	case seconds >= 0.9995e-3:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	}
	return fmt.Sprintf("%.3g µs", seconds*1e6)
}

// A boxShape is where the parts of a box lie, in seconds.
type boxShape struct {
	low, first, median, third, high float64
	outliers                        []float64
}

func (b timeBox) shape() boxShape {
	s := boxShape{first: quantile(b.Seconds, 0.25), median: quantile(b.Seconds, 0.5), third: quantile(b.Seconds, 0.75)}
	s.low, s.high = s.first, s.third
	reach := 1.5 * (s.third - s.first)
	for _, v := range b.Seconds {
		if v < s.first-reach || v > s.third+reach {
			s.outliers = append(s.outliers, v)
		} else {
			s.low, s.high = min(s.low, v), max(s.high, v)
		}
	}
	return s
}

// A logAxis runs between two powers of ten.
type logAxis struct{ from, to int }

// shortestTime stands in for the zero that a coarse clock can read.
const shortestTime = 1e-6

func (p *boxPlot) axis() logAxis {
	low, high := math.Inf(1), shortestTime
	for _, group := range p.Groups {
		for _, box := range group.Boxes {
			for _, v := range box.Seconds {
				low, high = min(low, max(v, shortestTime)), max(high, v)
			}
		}
	}
	if low > high {
		return logAxis{-3, 0}
	}
	return logAxis{int(math.Floor(math.Log10(low))), int(math.Floor(math.Log10(high))) + 1}
}

// share returns how far along the axis a time lies, from 0 to 1.
func (a logAxis) share(seconds float64) float64 {
	return min(max((math.Log10(seconds)-float64(a.from))/float64(a.to-a.from), 0), 1)
}

// Text draws the plot in characters.
func (p *boxPlot) Text() string {
	const margin, width = 12, 72
	var text strings.Builder
	a := p.axis()
	place := func(seconds float64) int { return int(math.Round(a.share(seconds) * width)) }
	line := func(name, picture, note string) {
		fmt.Fprintln(&text, strings.TrimRight(fmt.Sprintf("  %-*s%s  %s", margin, name, picture, note), " "))
	}
	fmt.Fprintf(&text, "%s (| median, = quartiles, - whiskers, o outliers)\n", p.Title)
	for _, group := range p.Groups {
		fmt.Fprintln(&text, group.Name)
		for _, box := range group.Boxes {
			if len(box.Seconds) == 0 {
				line(box.Name, box.Note, "")
				continue
			}
			cells, s := []byte(strings.Repeat(" ", width+1)), box.shape()
			fill := func(from, to float64, mark byte) {
				for i := place(from); i <= place(to); i++ {
					cells[i] = mark
				}
			}
			for _, v := range s.outliers {
				fill(v, v, 'o')
			}
			fill(s.low, s.high, '-')
			fill(s.first, s.third, '=')
			fill(s.median, s.median, '|')
			line(box.Name, string(cells), box.Note)
		}
	}
	ruler, labels := []byte(strings.Repeat("-", width+1)), ""
	for power := a.from; power <= a.to; power++ {
		at := place(math.Pow10(power))
		ruler[at], labels = '+', fmt.Sprintf("%-*s%s", at, labels, duration(math.Pow10(power)))
	}
	line("", string(ruler), "")
	line("", labels, "")
	return text.String()
}
