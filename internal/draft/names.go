package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"eqtree/internal/display"
	"eqtree/invariants"
)

// names holds what the draft calls each input. No two differ by letter case alone.
type names struct {
	inputs, labels []string // a label keeps a heading that the name does not match
	declarations   []declaration
	taken          map[string]bool // in lower case, as are the headings
	headings       map[string]int  // how many columns have each
}

// A declaration is one input, or a vector of them.
type declaration struct {
	name        string
	first, size int
}

// newNames prefers the model's own name of an input, then its heading, then xN.
func newNames(inputs []invariants.Variable, headings []string) *names {
	n := &names{inputs: make([]string, len(inputs)), labels: make([]string, len(inputs)), taken: map[string]bool{}, headings: map[string]int{}}
	if headings = slices.Clone(headings); headings == nil {
		headings = make([]string, len(inputs))
	}
	wishes := make([]string, len(inputs)) // empty for xN
	for i, input := range inputs {
		heading := strings.ToLower(headings[i])
		if number := strconv.Itoa(i); input.Name != "x"+number {
			wishes[i] = input.Name
		} else if heading != "x"+number && heading != "x_"+number && heading != number {
			wishes[i] = headings[i]
		} else {
			headings[i] = "" // it needs no label
		}
		n.headings[heading]++
	}
	for first := 0; first < len(inputs); {
		stem, size := vectorAt(wishes[first:])
		d := declaration{"x" + strconv.Itoa(first), first, size}
		if name := identifier(stem); name != "" {
			d.name = n.claim(name, headings[first:first+size]...)
		}
		n.declarations, first = append(n.declarations, d), first+size
	}
	labelled := map[string]bool{}
	for _, d := range n.declarations {
		for k := range d.size {
			i, spellings := d.first+k, spell(d.name, k, d.size)
			n.inputs[i] = spellings[0]
			if h := headings[i]; !slices.Contains(spellings, h) && !labelled[h] && fitsLabel(h) {
				n.labels[i] = h
			}
			labelled[headings[i]] = true
		}
	}
	return n
}

// spell returns the name of element k of so many, and then the other headings that mean it.
func spell(name string, k, size int) []string {
	if size == 1 {
		return []string{name}
	}
	index := strconv.Itoa(k)
	return []string{name + "[" + index + "]", name + "_" + index, name + index}
}

func fitsLabel(text string) bool {
	return display.Clean(text) == text && !strings.ContainsFunc(text, func(r rune) bool { return r == unicode.ReplacementChar || unicode.IsControl(r) })
}

var firstElement = regexp.MustCompile(`^(.*\D)0(\]?)$`)

// vectorAt finds a run of names that count from 0, as v[0], v[1] or v_0, v_1 do.
// Without one it returns the first name.
func vectorAt(wishes []string) (stem string, size int) {
	parts := firstElement.FindStringSubmatch(wishes[0])
	for size = 1; parts != nil && size < len(wishes) && wishes[size] == parts[1]+strconv.Itoa(size)+parts[2]; {
		size++
	}
	if size == 1 {
		return wishes[0], 1
	}
	return cmp.Or(identifier(strings.TrimSuffix(parts[1], "_")), "x"), size
}

// identifier joins the words of a text with underscores. It is empty if there are none.
func identifier(text string) string {
	const longest = 60
	words := strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool { return r != '_' && !unicode.In(r, unicode.L, unicode.Nd, unicode.M) })
	name := []rune(strings.Join(words, "_"))
	if len(name) > 0 && name[0] != '_' && !unicode.IsLetter(name[0]) {
		name = slices.Insert(name, 0, '_')
	}
	return string(name[:min(len(name), longest)])
}

// claim returns the name, or a variant if that is a word of the language, is taken, or
// could mean a column other than those with its own headings.
func (n *names) claim(name string, own ...string) string {
	for try, candidate := 1, name; ; try++ {
		key := strings.ToLower(candidate)
		clashes := n.taken[key]
		for k, heading := range own {
			for _, spelling := range spell(key, k, len(own)) {
				clashes = clashes || n.headings[spelling] > 1 || n.headings[spelling] == 1 && spelling != strings.ToLower(heading)
			}
		}
		if !clashes && isFree(candidate) {
			n.taken[key] = true
			return candidate
		}
		if candidate = name + "_"; try > 1 {
			candidate += strconv.Itoa(try)
		}
	}
}

// isFree asks the parser, which gives an input a model's name only where it can.
func isFree(name string) bool {
	spec, err := invariants.Parse(invariants.Options{Inputs: 1, Outputs: 1, Names: []string{name}})
	return err == nil && spec.Variables[0].Name == name && name != "x0"
}
