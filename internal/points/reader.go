package points

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"eqtree/internal/display"
	"eqtree/invariants"
)

const (
	maxRowBytes = 16 << 20
	// maxLookahead is how many rows are searched for a number that shows the decimal mark.
	maxLookahead = 1000
)

// A Reader streams the points of a CSV file.
type Reader struct {
	layout
	name   string
	inputs []invariants.Variable
	notes  []string
	source *lines
	csv    *csv.Reader
	ahead  []record // read in search of the decimal mark
	row    Row

	buffered  *bufio.Reader // that csv reads
	csvLines  int           // the lines that it has taken; the others count as skipped
	plain     string        // whole lines at the start of the buffer
	inputOf   []int         // of each column, or -1
	stops     string        // what ends a plain cell that holds no input
	textsOnly bool          // a row's Values are not wanted

	mark     byte // the decimal mark, once a number has shown it
	markLine int
}

type record struct {
	cells []string
	line  int
	err   error
}

// NewReader reads as far as the first point. Errors call the file name.
func NewReader(name string, r io.Reader, inputs []invariants.Variable) (*Reader, error) {
	return newReader(name, r, inputs, false)
}

func newReader(name string, r io.Reader, inputs []invariants.Variable, naming bool) (*Reader, error) {
	source := &lines{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	buffered := bufio.NewReader(source)
	s := survey{matcher: newMatcher(inputs), name: name, separators: separators, naming: naming}
	if err := s.run(buffered); err != nil {
		return nil, err
	}
	reader := &Reader{layout: *s.layout, name: name, inputs: inputs, notes: s.notes(), source: source, row: newRow(len(inputs))}
	again := strings.NewReader(strings.Join(s.lines[reader.skipped:], ""))
	reader.buffered = bufio.NewReaderSize(io.MultiReader(again, buffered), 1<<15)
	reader.csv = newCSV(reader.buffered, reader.separator)
	reader.preparePlain()
	return reader, nil
}

// Notes returns the warnings about how the file is read.
func (r *Reader) Notes() []string { return r.notes }

// Next returns the next point, or io.EOF after the last. The following call
// overwrites the Row.
func (r *Reader) Next() (*Row, error) {
	for {
		var rec record
		if len(r.ahead) > 0 {
			rec, r.ahead = r.ahead[0], r.ahead[1:]
		} else if r.nextPlain() {
			return &r.row, nil
		} else {
			rec = r.read()
		}
		if rec.err != nil {
			return nil, rec.err
		}
		cells := trimEmptyTail(rec.cells)
		if len(cells) == 0 {
			continue
		}
		first := cells[0] // parse may read on, over the cells
		underHeader := r.header != nil && r.row.Line == 0
		err := r.parse(rec, len(cells))
		if err == nil {
			return &r.row, nil
		}
		if isRemark(first) || r.repeatsHeader(cells) {
			continue
		}
		if underHeader && errors.Is(err, errNotNumber) && !slices.ContainsFunc(cells, isNumber) {
			err = fmt.Errorf("%s holds no number; if it is a row of units or a second header, remove it", display.Quote(strings.Join(cells, string(r.separator))))
		}
		return nil, fmt.Errorf("%s:%d: %w", r.name, rec.line, err)
	}
}

// repeatsHeader finds the seam of two files that were joined.
func (r *Reader) repeatsHeader(cells []string) bool {
	return slices.EqualFunc(cells, r.header, func(a, b string) bool { return clean(a) == clean(b) })
}

func (r *Reader) read() record {
	r.source.size = 0
	cells, err := r.csv.Read()
	if err == nil {
		line, _ := r.csv.FieldPos(0)
		last, _ := r.csv.FieldPos(len(cells) - 1)
		r.csvLines = last + strings.Count(cells[len(cells)-1], "\n")
		return record{cells: cells, line: r.skipped + line}
	}
	var malformed *csv.ParseError
	if errors.As(err, &malformed) {
		err = fmt.Errorf(`%s:%d: a quotation mark is stray or never closed; put a cell that holds one in quotes, and write it as ""`, r.name, r.skipped+malformed.StartLine)
	} else if !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%s: after line %d: %w", r.name, max(r.row.Line, r.skipped), err)
	}
	return record{err: err}
}

// parse fills the row from a record whose last cell with text is number filled.
func (r *Reader) parse(rec record, filled int) error {
	if len(rec.cells) < r.width || filled > r.width {
		return r.errWidth(filled)
	}
	r.row.Line = rec.line
	for i, column := range r.columns {
		r.row.texts[i] = clean(rec.cells[column])
	}
	for i, typed := range r.row.texts {
		if typed == "" {
			return fmt.Errorf("%s (column %d) is empty; give its value, or remove the row", r.inputs[i].Name, r.columns[i]+1)
		}
		mark := decimalMark(typed)
		text := typed
		if mark == ',' {
			text = strings.Replace(typed, ",", ".", 1)
		}
		value, err := parseDecimal(text)
		if err == nil && mark != 0 && mark != r.mark {
			err = r.adoptMark(typed, r.row.texts[i+1:])
		}
		if err != nil {
			return fmt.Errorf("%s (column %d) is %s, %w", r.inputs[i].Name, r.columns[i]+1, display.Quote(typed), err)
		}
		r.row.Values[i], r.row.texts[i] = value, text
	}
	return nil
}

func (r *Reader) errWidth(filled int) error {
	cure := ""
	if filled > r.width && r.separator == ',' {
		cure = "; decimal commas need semicolons between the cells"
	}
	if r.header != nil {
		return fmt.Errorf("this row has %s, but the header has %d%s", display.Size(filled, "value"), r.width, cure)
	}
	if filled > r.width {
		cure = "; to leave out other columns, add a header that names the inputs" + cure
	}
	return fmt.Errorf("this row has %s, but the model has %s (%s)%s", display.Size(filled, "value"), display.Size(r.width, "input"), listNames(r.inputs), cure)
}

// adoptMark takes a number's mark for the file's decimal mark, unless it may
// separate thousands. The rest of its row, and the rows below, help to tell.
func (r *Reader) adoptMark(text string, rest []string) error {
	mark := decimalMark(text)
	// Semicolons go with decimal commas, and the other separators with points.
	usual := (mark == ',') == (r.separator == ';')
	if r.mark == 0 && (usual || !looksGrouped(text)) {
		r.mark, r.markLine = mark, r.row.Line
	} else if r.mark == 0 {
		r.searchMark(rest)
	}
	switch r.mark {
	case mark:
		return nil
	case 0:
		return errGrouped(text)
	}
	return fmt.Errorf("but line %d marks decimals with %q; use one decimal mark throughout, and no thousands separators", r.markLine, string(r.mark))
}

func (r *Reader) searchMark(rest []string) {
	look := func(cell string, line int) {
		if text := clean(cell); r.mark == 0 && isNumber(text) && !looksGrouped(text) {
			r.mark, r.markLine = decimalMark(text), line
		}
	}
	for _, cell := range rest {
		look(cell, r.row.Line)
	}
	for size := 0; r.mark == 0 && len(r.ahead) < maxLookahead && size < maxRowBytes; size += r.source.size {
		rec := r.read()
		rec.cells = slices.Clone(rec.cells)
		if r.ahead = append(r.ahead, rec); rec.err != nil {
			return
		}
		for _, column := range r.columns {
			if column < len(rec.cells) {
				look(rec.cells[column], rec.line)
			}
		}
	}
}

// lines ends every line with "\n", and bounds the bytes read since size was last cleared.
type lines struct {
	r       io.Reader
	size    int
	afterCR bool
}

func (l *lines) Read(p []byte) (int, error) {
	if l.size > maxRowBytes {
		return 0, fmt.Errorf("a row may hold at most %d MiB; is a quotation mark never closed?", maxRowBytes>>20)
	}
	n, err := l.r.Read(p)
	l.size += n
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			kept = append(kept, '\n')
		} else if c != '\n' || !l.afterCR {
			kept = append(kept, c)
		}
		l.afterCR = c == '\r'
	}
	return len(kept), err
}
