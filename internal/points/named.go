package points

import (
	"errors"
	"fmt"
	"io"

	"eqtree/invariants"
)

// Named reads the rest of the feed by the names in its header alone. Each row has the required
// names, and those of the optional ones that have a column.
func (f *Feed) Named(required, optional []string, warn func(string)) (rows []map[string]float64, err error) {
	variables := func(names ...string) (list []invariants.Variable) {
		for _, name := range names {
			list = append(list, invariants.Variable{Name: name})
		}
		return list
	}
	reader, err := NewReader(f.Name, f, variables(required...))
	if err != nil {
		return nil, f.explain(err)
	}
	if reader.header == nil {
		return nil, fmt.Errorf("%s: there is no header; name the columns in a first line, as in %s", f.Name, listNames(reader.inputs))
	}
	reader.inputs, reader.columns = nil, nil
	for k, variable := range variables(append(required[:len(required):len(required)], optional...)...) {
		m := newMatcher([]invariants.Variable{variable})
		clear(m.tiers[2]) // xN counts the network's inputs
		if columns, found, err := m.match(reader.header); err == nil {
			reader.inputs, reader.columns = append(reader.inputs, variable), append(reader.columns, columns[0])
		} else if k < len(required) || found > 0 {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	for _, note := range reader.Notes() {
		warn(note)
	}
	for reader.row = newRow(len(reader.inputs)); ; {
		row, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF) && rows == nil:
			return nil, fmt.Errorf("%s: there are no rows under the header", f.Name)
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, f.explain(err)
		}
		rows = append(rows, map[string]float64{})
		for i, variable := range reader.inputs {
			rows[len(rows)-1][variable.Name] = row.Values[i]
		}
	}
}
