// Package points reads a network's input points from CSV and from --at.
package points

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants"
)

// A Row is one point.
type Row struct {
	Line   int       // in its file, from 1
	Values []float64 // for each input, the finite float64 nearest to what was typed
	texts  []string
}

func newRow(inputs int) Row {
	return Row{Values: make([]float64, inputs), texts: make([]string, inputs)}
}

// Text returns input i exactly: a decimal with a point, or from ParseAt also a fraction.
func (r *Row) Text(i int) string { return r.texts[i] }

// Texts returns each input's Text.
func (r *Row) Texts() []string { return r.texts }

// Exact returns the point as it was typed.
func (r *Row) Exact() []*big.Rat {
	point := make([]*big.Rat, len(r.texts))
	for i, text := range r.texts {
		point[i], _ = new(big.Rat).SetString(text) // checked when it was read
	}
	return point
}

// Clone returns a copy that outlives the next call of Reader.Next.
func (r *Row) Clone() *Row { return &Row{r.Line, slices.Clone(r.Values), slices.Clone(r.texts)} }

// ParseAt reads the value of a flag such as --at: one number for each input, either in order or
// as NAME=VALUE. A number may be a fraction, as in an exact counterexample.
func ParseAt(flag, text string, inputs []invariants.Variable) (*Row, error) {
	cells := splitAt(text)
	if len(cells) != len(inputs) {
		return nil, fmt.Errorf("%s has %s, but the model has %s (%s); separate them with commas, and write decimals with a point",
			flag, display.Size(len(cells), "value"), display.Size(len(inputs), "input"), listNames(inputs))
	}
	columns := inOrder(len(inputs))
	if strings.Contains(text, "=") {
		names := make([]string, len(cells))
		for i, cell := range cells {
			names[i], cells[i], _ = strings.Cut(cell, "=")
		}
		var err error
		if columns, _, err = newMatcher(inputs).match(names); err != nil {
			return nil, fmt.Errorf("%s: %w; write NAME=VALUE for each input, or the values alone", flag, err)
		}
	}
	row := newRow(len(inputs))
	row.Line = 1
	for i, column := range columns {
		var err error
		if row.Values[i], row.texts[i], err = parseAtValue(cells[column]); err != nil {
			return nil, fmt.Errorf("%s: %s is %s, %w", flag, inputs[i].Name, display.Quote(cells[column]), err)
		}
	}
	return &row, nil
}

func splitAt(text string) []string {
	text = strings.TrimSpace(text)
	if n := len(text); n > 1 && (text[0] == '[' && text[n-1] == ']' || text[0] == '(' && text[n-1] == ')' && strings.Contains(text, ",")) {
		text = text[1 : n-1]
	}
	for _, separator := range []string{";", ","} {
		if strings.Contains(text, separator) {
			return trimEmptyTail(strings.Split(text, separator))
		}
	}
	if strings.Contains(text, "=") {
		return []string{text}
	}
	return strings.Fields(text)
}

func parseAtValue(cell string) (float64, string, error) {
	text := strings.Trim(clean(cell), `"`)
	if strings.Contains(text, "/") {
		fraction, err := exact.ParseFraction(text)
		if err != nil {
			return 0, "", errNotNumber
		}
		value, _ := fraction.Float64()
		return value, fraction.RatString(), requireFinite(value)
	}
	if strings.Contains(text, ",") && looksGrouped(text) {
		return 0, "", errGrouped(text)
	}
	text = strings.Replace(text, ",", ".", 1)
	value, err := parseDecimal(text)
	return value, text, err
}

// Inert returns a name as a spreadsheet shows it as text, and never runs it as a formula.
func Inert(name string) string {
	if start := clean(name); start != "" && strings.ContainsRune("=+-@", rune(start[0])) || strings.IndexAny(name, "\t\r\n") == 0 {
		return "'" + name
	}
	return name
}

// Field is Inert, quoted for CSV that is not written by encoding/csv.
func Field(name string) string {
	if name = Inert(name); strings.ContainsAny(name, "\",;\t\r\n") || name != strings.TrimSpace(name) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

func inOrder(n int) []int {
	columns := make([]int, n)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

func listNames(inputs []invariants.Variable) string {
	const most = 8
	var names []string
	for _, input := range inputs[:min(len(inputs), most)] {
		names = append(names, input.Name)
	}
	if len(inputs) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ",")
}
