package points

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"eqtree/internal/display"
)

// maxPreamble is how many lines of text may come before the first point.
const maxPreamble = 100

// separators are tried in this order, since a later one may stand inside the
// cells of an earlier one.
const separators = "\t;, "

// A layout says where a file has its points.
type layout struct {
	separator rune
	header    []string // or nil
	columns   []int    // of each input
	width     int      // of a row
	skipped   int      // lines before the first row, the header included
}

// A survey finds the layout from the first lines of a file.
type survey struct {
	*matcher
	name       string
	separators string
	lines      []string // all that were read
	text       []int    // the lines, from 1, that are neither blank, comments nor points
	layout     *layout
	naming     bool     // a header may give the inputs new names
	assumed    []string // what it took for that

	// The line that came closest to being a header.
	closest      int
	closestFound int
	closestErr   error
}

func newCSV(r io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(r)
	c.Comma, c.FieldsPerRecord, c.ReuseRecord = separator, -1, true
	c.TrimLeadingSpace = separator != '\t' // where it would swallow empty cells
	return c
}

func splitLine(line string, separator rune) []string {
	c := newCSV(strings.NewReader(line), separator)
	c.LazyQuotes = true
	cells, _ := c.Read() // a line that is not CSV has no cells
	return trimEmptyTail(cells)
}

func trimEmptyTail(cells []string) []string {
	for len(cells) > 0 && clean(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func isEmptyRow(line string) bool {
	return strings.TrimFunc(line, func(r rune) bool { return isBlank(r) || strings.ContainsRune(`,;"`, r) }) == ""
}

// isRemark reports whether a line that is no point is a comment or a Markdown fence.
// A spreadsheet's #N/A is neither.
func isRemark(line string) bool {
	line = clean(line)
	return line == "#" || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "```")
}

// run reads up to the first point, and no further, so that a pipe is answered line by line.
func (s *survey) run(r *bufio.Reader) error {
	for size := 0; len(s.text) < maxPreamble && size < maxRowBytes; {
		line, err := r.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("%s:%d: %w", s.name, len(s.lines)+1, err)
		}
		if s.layout == nil && looksBinary(line) {
			return fmt.Errorf("%s: this is not CSV text; save the points as CSV in UTF-8, unpacked", s.name)
		}
		s.lines, size = append(s.lines, line), size+len(line)+16
		if s.consider(strings.TrimPrefix(line, "\ufeff")) || err != nil {
			break
		}
	}
	if s.naming && (s.layout == nil || s.layout.header == nil) {
		if err := s.adoptHeader(); err != nil {
			return err
		}
	}
	return s.conclude()
}

// looksBinary finds workbooks, gzip, and UTF-16 without a byte order mark.
func looksBinary(line string) bool {
	return strings.Contains(line, "\x00") || strings.HasPrefix(line, "PK\x03\x04") || strings.HasPrefix(line, "\x1f\x8b")
}

// consider looks at the latest line, and reports whether it is the first point.
func (s *survey) consider(line string) bool {
	if isEmptyRow(line) {
		return false
	}
	if hint, ok := strings.CutPrefix(strings.Trim(line, "\"\n"), "sep="); ok && len(hint) == 1 && strings.Contains(separators+"|", hint) {
		s.separators = hint
		return false
	}
	if l := s.layout; l != nil {
		cells := splitLine(line, l.separator)
		if slices.ContainsFunc(l.columns, func(c int) bool { return c < len(cells) && isNumber(cells[c]) }) {
			return true
		}
	} else if s.tryNumberedHeader(line) {
		return false
	} else if s.tryPoint(line) {
		return true
	}
	// A later header replaces a title that happens to name the inputs.
	if !s.tryHeader(line) && !isRemark(line) {
		s.text = append(s.text, len(s.lines))
	}
	return false
}

func (s *survey) tryPoint(line string) bool {
	for _, separator := range s.separators + "," {
		cells := splitLine(line, separator)
		if len(cells) == 0 || separator != ',' && !strings.ContainsRune(strings.Trim(line, " \n"), separator) {
			continue
		}
		if separator == ' ' && strings.Contains(line, ",") { // "1 234,5" has two readings
			continue
		}
		if !slices.ContainsFunc(cells, func(cell string) bool { return !isNumber(cell) && clean(cell) != "" }) {
			s.layout = &layout{separator: separator, columns: inOrder(len(s.inputs)), width: len(s.inputs), skipped: len(s.lines) - 1}
			return true
		}
	}
	return false
}

// tryNumberedHeader recognises what pandas writes for columns without names: an
// empty cell above the index, and then 0, 1 and so on.
func (s *survey) tryNumberedHeader(line string) bool {
	for _, separator := range strings.TrimSuffix(s.separators, " ") {
		if cells := splitLine(line, separator); len(cells) == len(s.inputs)+1 && cells[0] == "" && countsFromZero(cells[1:]) {
			s.layout = &layout{separator, cells, inOrder(len(cells))[1:], len(cells), len(s.lines)}
			return true
		}
	}
	return false
}

func countsFromZero(cells []string) bool {
	return slices.EqualFunc(cells, inOrder(len(cells)), func(cell string, i int) bool { return clean(cell) == strconv.Itoa(i) })
}

// notes returns the warnings about a file without a header.
func (s *survey) notes() (notes []string) {
	if s.layout.header != nil {
		return s.assumed
	}
	if s.text != nil {
		notes = append(notes, fmt.Sprintf("%s:%d: took %s for a title, and the columns below for %s", s.name, s.text[0], s.quoteLine(s.text[0]), listNames(s.inputs)))
	}
	first := len(s.lines)
	if cells := splitLine(s.lines[first-1], s.layout.separator); len(cells) > 1 && len(cells) == len(s.inputs) && countsFromZero(cells) {
		notes = append(notes, fmt.Sprintf("%s:%d: took %s for a point; if it numbers the columns, as pandas does, save with header=False", s.name, first, s.quoteLine(first)))
	}
	return notes
}

func (s *survey) tryHeader(line string) bool {
	for _, separator := range s.separators {
		// NumPy writes its header as a comment.
		cells := splitLine(strings.TrimPrefix(line, "# "), separator)
		columns, found, err := s.match(cells)
		if err == nil {
			s.layout = &layout{separator, cells, columns, len(cells), len(s.lines)}
			return true
		}
		if found > s.closestFound {
			s.closest, s.closestFound, s.closestErr = len(s.lines), found, err
		}
	}
	return false
}

// conclude refuses text above the points that may be a header, or a damaged point.
func (s *survey) conclude() error {
	cure := fmt.Sprintf("the header must have one column for each input, by name, label or xN, as in %s", listNames(s.inputs))
	switch {
	case s.layout != nil && s.layout.header != nil:
		return nil
	case s.closestErr != nil:
		return fmt.Errorf("%s:%d: %w in the header %s; %s", s.name, s.closest, s.closestErr, s.quoteLine(s.closest), cure)
	case s.layout == nil && s.text == nil:
		return fmt.Errorf("%s: there are no points; give one on each line, as %s", s.name, listNames(s.inputs))
	}
	for _, n := range s.text {
		if err := s.damagedPoint(n); err != nil {
			return err
		}
		if s.layout == nil || !s.isTitle(s.lines[n-1]) {
			return fmt.Errorf("%s:%d: %s is neither a point nor a header that names the inputs; a point has only numbers, and %s", s.name, n, s.quoteLine(n), cure)
		}
	}
	return nil
}

// damagedPoint names the fault of line n if it has a cell for each input, and some are numbers.
func (s *survey) damagedPoint(n int) error {
	for _, separator := range strings.TrimSuffix(s.separators, " ") {
		cells := splitLine(s.lines[n-1], separator)
		bad := slices.IndexFunc(cells, func(cell string) bool { return !isNumber(cell) })
		if len(cells) == len(s.inputs) && bad >= 0 && slices.ContainsFunc(cells, isNumber) {
			return fmt.Errorf("%s:%d: %s (column %d) is %s, %w", s.name, n, s.inputs[bad].Name, bad+1, display.Quote(cells[bad]), errNotNumber)
		}
	}
	return nil
}

func (s *survey) quoteLine(n int) string { return display.Quote(clean(s.lines[n-1])) }

func (s *survey) isTitle(line string) bool {
	cells := splitLine(line, s.layout.separator)
	if len(cells) != 1 || len(s.inputs) == 1 || strings.ContainsAny(cells[0], "\t;,") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(clean(cells[0]))
	return unicode.IsLetter(first)
}
