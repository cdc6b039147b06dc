package points

import (
	"fmt"
	"slices"

	"eqtree/internal/display"
	"eqtree/invariants"
)

// A Table holds all the points of a file.
type Table struct {
	Name string // for messages
	Rows []*Row
}

// Table reads the rest of the feed. A row that is no point is an error that names it,
// and so is a file without points.
func (f *Feed) Table(inputs []invariants.Variable, warn func(string), progress func(done float64, text string)) (*Table, error) {
	const rowsPerReport = 1 << 14
	t := &Table{Name: f.Name}
	err := f.Each(inputs, warn, func(row *Row) {
		if t.Rows = append(t.Rows, row.Clone()); len(t.Rows)%rowsPerReport == 0 {
			progress(f.Fraction(), display.Count(len(t.Rows), "point", "points"))
		}
	})
	if err != nil {
		return nil, err
	}
	if len(t.Rows) == 0 {
		return nil, fmt.Errorf("%s: there are no points under the header; give one on each line", f.Name)
	}
	return t, nil
}

// Values returns the nearest floats of each point. A nil Table has none.
func (t *Table) Values() [][]float64 {
	if t == nil {
		return nil
	}
	values := make([][]float64, len(t.Rows))
	for i, row := range t.Rows {
		values[i] = row.Values
	}
	return values
}

// Texts returns each point as it was typed. A nil Table has none.
func (t *Table) Texts() [][]string {
	if t == nil {
		return nil
	}
	texts := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		texts[i] = slices.Clip(row.texts)
	}
	return texts
}

// Place returns the file and the line of point i.
func (t *Table) Place(i int) string { return fmt.Sprintf("%s:%d", t.Name, t.Rows[i].Line) }
