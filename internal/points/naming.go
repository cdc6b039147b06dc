package points

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/notation"
)

// adoptHeader looks for a header of names that the inputs do not have yet: the first
// line of text that is as wide as the row below it.
func (s *survey) adoptHeader() error {
	for n, line := range s.lines {
		below := ""
		if k := slices.IndexFunc(s.lines[n+1:], func(line string) bool { return !isEmptyRow(line) }); k >= 0 {
			below = s.lines[n+1+k]
		}
		for _, separator := range s.separators {
			cells := splitLine(strings.TrimPrefix(strings.TrimPrefix(line, "\ufeff"), "# "), separator)
			row := splitLine(below, separator)
			fits := len(cells) == len(row) || len(row) < len(cells) && (below == "" || countNumbers(row) > 0)
			switch { // prose has commas and spaces too, so it takes a whole point below
			case separator == ' ' || isRemark(line):
				fits = len(cells) > 1 && len(cells) == len(row) && countNumbers(row) >= len(s.inputs) && (separator != ' ' || !strings.Contains(below, ","))
			case len(cells) == 1:
				fits = separator == ',' && len(s.inputs) == 1 && len(row) == 1 && isNumber(row[0])
			}
			if fits && 2*countNumbers(cells) < len(cells) { // a line with more numbers is a damaged point
				return s.adopt(layout{separator: separator, header: cells, width: len(cells), skipped: n + 1})
			}
		}
	}
	return nil
}

func countNumbers(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !isNumber(cell) }))
}

// adopt takes the header's columns for the inputs, in order. It leaves out an index,
// outputs and a log's bookkeeping, but only while there are too many.
func (s *survey) adopt(l layout) error {
	l.columns = inOrder(l.width)
	if l.width > len(s.inputs) && clean(l.header[0]) == "" {
		l.columns = l.columns[1:]
	}
	for _, pattern := range []string{`unnamed:_\d+|index`, `y_?\d+|inside`, `run|episode|step|t|time|timestamp|action|reward|done|terminated|truncated`} {
		if other := regexp.MustCompile("^(" + pattern + ")$"); len(l.columns) > len(s.inputs) {
			l.columns = slices.DeleteFunc(l.columns, func(c int) bool { return other.MatchString(fold(l.header[c])) })
		}
	}
	if l.width < len(s.inputs) {
		return fmt.Errorf("%s:%d: the header %s has %s, but the model has %s",
			s.name, l.skipped, s.quoteLine(l.skipped), display.Size(l.width, "column"), display.Size(len(s.inputs), "input"))
	}
	if len(l.columns) != len(s.inputs) || s.contradicts(l.headings()) {
		return fmt.Errorf("%s:%d: cannot tell which of the columns %s hold the model's %s (%s); list them with --columns, in the model's order",
			s.name, l.skipped, s.quoteLine(l.skipped), display.Size(len(s.inputs), "input"), listNames(s.inputs))
	}
	s.layout = &l
	s.assumed = []string{fmt.Sprintf("%sthe columns %s of %s are the inputs, in the model's order; --columns names others",
		notation.Assumed, display.Quote(strings.Join(l.headings(), ",")), s.name)}
	return nil
}

// contradicts reports whether a heading names an input other than that of its place.
// Headings that all count from x1 do not.
func (s *survey) contradicts(headings []string) bool {
	misplaced, fromOne := false, true
	for i, heading := range headings {
		for _, spellings := range s.tiers {
			meant := spellings[fold(heading)]
			misplaced = misplaced || meant != nil && !slices.Contains(meant, i)
		}
		fromOne = fromOne && strings.Replace(fold(heading), "_", "", 1) == "x"+strconv.Itoa(i+1)
	}
	return misplaced && !fromOne
}

// headings returns the text above each input's column, or nil without a header.
func (l *layout) headings() (headings []string) {
	for i := 0; l.header != nil && i < len(l.columns); i++ {
		headings = append(headings, strings.TrimFunc(l.header[l.columns[i]], isBlank))
	}
	return headings
}
