package points

import (
	"errors"
	"fmt"
	"io"
	"slices"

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
	byName := func(list []invariants.Variable) *matcher {
		m := newMatcher(list)
		clear(m.tiers[numbered]) // xN counts the network's inputs
		return m
	}
	for k, columns := range byName(variables(slices.Concat(required, optional)...)).candidates(reader.header)[len(required):] {
		if columns != nil {
			reader.inputs = append(reader.inputs, variables(optional[k])...)
		}
	}
	if reader.columns, _, err = byName(reader.inputs).match(reader.header); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	reader.preparePlain()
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
