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

// adoptHeader looks for a header of names that the inputs do not have yet: a line
// of text, above a row that has a number for each input.
func (s *survey) adoptHeader() error {
	for n, line := range s.lines {
		below := slices.IndexFunc(s.lines[n+1:], func(line string) bool { return !isEmptyRow(line) })
		if below < 0 {
			break
		}
		for _, separator := range s.separators {
			cells := splitLine(strings.TrimPrefix(strings.TrimPrefix(line, "\ufeff"), "# "), separator)
			row := splitLine(s.lines[n+1+below], separator)
			if separator == ' ' && strings.Contains(s.lines[n+1+below], ",") || len(cells) == 1 && (separator != ',' || isRemark(line)) {
				continue
			}
			// A line with many numbers is a damaged point.
			if len(cells) == len(row) && countNumbers(row) >= len(s.inputs) && 2*countNumbers(cells) < len(cells) {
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
