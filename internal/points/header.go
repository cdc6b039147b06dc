package points

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/invariants"
)

// A matcher finds the inputs among the names of columns.
type matcher struct {
	inputs []invariants.Variable
	// tiers map a spelling to the inputs that it may mean. An input takes the first tier that has it.
	tiers [4]map[string][]int
}

// The tiers of spellings.
const (
	asDeclared = iota // names and labels
	folded
	unbracketed // v_3 and v3 for v[3]
	numbered    // xN
)

func newMatcher(inputs []invariants.Variable) *matcher {
	m := &matcher{inputs: inputs, tiers: [4]map[string][]int{{}, {}, {}, {}}}
	add := func(tier int, key string, i int) {
		if known := m.tiers[tier][key]; key != "" && (len(known) == 0 || known[len(known)-1] != i) {
			m.tiers[tier][key] = append(known, i)
		}
	}
	for i, input := range inputs {
		for _, name := range []string{input.Name, input.Label} {
			add(asDeclared, name, i)
			add(folded, fold(name), i)
		}
		add(numbered, "x"+strconv.Itoa(i), i)
		add(numbered, "x_"+strconv.Itoa(i), i)
	}
	for i, input := range inputs {
		if vector, index, ok := notation.Element(input.Name); ok {
			for _, key := range []string{fold(vector) + "_" + index, fold(vector) + index} {
				if m.tiers[folded][key] == nil { // else it is another input's own name
					add(unbracketed, key, i)
				}
			}
		}
	}
	return m
}

// fold removes the differences that typing and saving bring: letter case, Unicode
// form, spaces for underscores, and the apostrophe that Field puts first.
func fold(name string) string {
	words := strings.FieldsFunc(strings.TrimPrefix(clean(name), "'"), isBlank)
	return strings.ToLower(norm.NFC.String(strings.Join(words, "_")))
}

// candidates returns the columns that may mean each input.
func (m *matcher) candidates(names []string) [][]int {
	candidates := make([][]int, len(m.inputs))
	tierOf := make([]int, len(m.inputs))
	for tier, spellings := range m.tiers {
		for column, name := range names {
			key := strings.TrimFunc(name, isBlank)
			if tier != asDeclared {
				key = fold(name)
			}
			for _, i := range spellings[key] {
				if candidates[i] == nil || tierOf[i] == tier {
					candidates[i], tierOf[i] = append(candidates[i], column), tier
				}
			}
		}
	}
	return candidates
}

// match returns the column of each input. After an error, found tells how many have one.
func (m *matcher) match(names []string) (columns []int, found int, err error) {
	taken := map[int]int{}
	var missing []string
	var doubt error
	for i, own := range m.candidates(names) {
		name := m.inputs[i].Name
		if own == nil {
			missing = append(missing, name)
			continue
		}
		if other, shared := taken[own[0]]; shared {
			doubt = fmt.Errorf("%s may mean %s or %s", display.Quote(names[own[0]]), m.inputs[other].Name, name)
		} else if len(own) > 1 {
			doubt = fmt.Errorf("both %s (column %d) and %s (column %d) may mean %s", display.Quote(names[own[0]]), own[0]+1, display.Quote(names[own[1]]), own[1]+1, name)
		}
		taken[own[0]], columns = i, append(columns, own[0])
	}
	if missing != nil {
		return nil, len(columns), errMissing(missing)
	}
	return columns, len(columns), doubt
}

func errMissing(names []string) error {
	const most = 40
	switch {
	case len(names) == 1:
		return fmt.Errorf("the input %s is missing", names[0])
	case len(names) > most:
		return fmt.Errorf("the inputs %s and %d more are missing", strings.Join(names[:most], ", "), len(names)-most)
	}
	return fmt.Errorf("the inputs %s are missing", strings.Join(names, ", "))
}

// Columns returns the place of each input among the names of a table's columns, as
// it would be found in a header.
func Columns(names []string, inputs []invariants.Variable) ([]int, error) {
	columns, _, err := newMatcher(inputs).match(names)
	if err != nil {
		return nil, fmt.Errorf("%w among the columns %s; a table must have one column for each input, by name, label or xN", err, display.Quote(strings.Join(names, ",")))
	}
	return columns, nil
}
