package weights

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// What people's names for layers and tensors say about them. A name may settle
// an order that shapes leave open, or raise a doubt; it never overrules a shape.

// words splits a name into lower-case words and numbers: "fc1_logStd" gives fc, 1, log, std.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsDigit(r) != unicode.IsDigit(previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// mentions reports whether name has one of the space-separated words.
func mentions(name, vocabulary string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return isOneOf(word, vocabulary) })
}

func isOneOf(word, vocabulary string) bool { return strings.Contains(" "+vocabulary+" ", " "+word+" ") }

func isNumber(name string) bool {
	_, err := strconv.ParseUint(name, 10, 31)
	return err == nil
}

// A place is what a name says about a layer's position.
type place struct {
	end     int    // -1 at the input, 1 at the output
	stem    string // the name without its numbers
	numbers []int
}

func placeOf(name string) place {
	var p place
	ordinals := []string{"first", "second", "third", "fourth", "fifth", "sixth"}
	for _, word := range words(name) {
		if number, err := strconv.Atoi(word); err == nil {
			p.numbers = append(p.numbers, number)
		} else if i := slices.Index(ordinals, word); i >= 0 {
			p.numbers = append(p.numbers, i+1)
		} else {
			p.stem += word
		}
	}
	switch {
	case mentions(name, "out output head final last logits readout classifier decoder mu mean"):
		p.end = 1
	case mentions(name, "in inp input encoder"):
		p.end = -1
	}
	return p
}

// countingSuffix splits a name that ends in a letter or a number's word, as fc_b
// and layer_two do. For any other, the rank is 0.
func countingSuffix(name string) (stem string, rank int) {
	all := words(name)
	if len(all) == 0 {
		return "", 0
	}
	last := len(all) - 1
	for _, series := range []string{"a b c d e f g h", "one two three four five six seven eight"} {
		rank = max(rank, 1+slices.Index(strings.Fields(series), all[last]))
	}
	return strings.Join(all[:last], " "), rank
}

// compareNames sorts input layers first, output layers last, and fc2 before fc10.
func compareNames(a, b *Node) int {
	p, q := placeOf(a.name), placeOf(b.name)
	return cmp.Or(cmp.Compare(p.end, q.end), strings.Compare(p.stem, q.stem), slices.Compare(p.numbers, q.numbers))
}

// A role is the job that a name gives a part of an agent.
type role int

const (
	noRole role = iota
	policyRole
	valueRole
	// A side role is a copy or an extra head, never a stage of the policy.
	sideRole
)

func roleOf(name string) role {
	switch {
	case mentions(name, "target targ old ema std logstd sigma logvar var adv advantage"):
		return sideRole
	case mentions(name, "critic value v vf qf"):
		return valueRole
	case mentions(name, "actor policy pi action mu mean"):
		return policyRole
	}
	return noRole
}
