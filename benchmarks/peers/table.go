//go:build unix

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/display"
)

// table starts a Markdown table under a caption.
func (s *session) table(caption string, columns ...string) {
	fmt.Fprintf(s.out, "\n%s\n\n", caption)
	s.row(columns...)
	fmt.Fprintf(s.out, "|---|%s\n", strings.Repeat("--:|", len(columns)-1))
}

func (s *session) row(cells ...string) {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(display.Clean(cell), "|", `\|`)
	}
	fmt.Fprintf(s.out, "| %s |\n", strings.Join(cells, " | "))
}

func count(n int64) string { return display.Grouped(strconv.FormatInt(n, 10)) }

// figure writes a measurement with three significant digits, or as a whole number.
func figure(v float64) string {
	if v >= 99.5 || v <= 0 {
		return count(int64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'f', 2-int(math.Floor(math.Log10(v))), 64)
}

// atLeast writes a figure that a time-out may have cut short.
func atLeast(v float64, cutShort bool) string {
	if cutShort {
		return "> " + figure(v)
	}
	return figure(v)
}

// A geometricMean gathers ratios, of which some may be lower bounds.
type geometricMean struct {
	logSum   float64
	count    int
	cutShort bool
}

func (m *geometricMean) add(ratio float64, cutShort bool) {
	m.logSum += math.Log(ratio)
	m.count++
	m.cutShort = m.cutShort || cutShort
}

func (m *geometricMean) String() string {
	if m.count == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%s)", atLeast(math.Exp(m.logSum/float64(m.count)), m.cutShort), display.Count(m.count, "row", "rows"))
}
