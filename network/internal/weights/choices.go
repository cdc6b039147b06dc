package weights

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An ambiguity is an error that --prefix or --layers can cure.
type ambiguity struct{ reason string }

func (a ambiguity) Error() string { return a.reason }

func ambiguous(format string, args ...any) error { return ambiguity{fmt.Sprintf(format, args...)} }

// withChoices adds to err the flags that would pick a network below scope.
func (r *reader) withChoices(err error, scope *Node) error {
	const most = 12
	choices := r.choices(scope)
	if len(choices) == 0 {
		return err
	}
	return fmt.Errorf("%w. Name the network with --prefix, or its layers in running order with --layers; the shapes allow, among others:\n  %s",
		err, strings.Join(choices[:min(len(choices), most)], "\n  "))
}

// choices links each part to the nearest earlier one that can feed it, and
// returns a flag for the chain behind each part that feeds nothing.
func (r *reader) choices(scope *Node) []string {
	parts := r.parts(scope)
	parts = parts[:min(len(parts), maxBlocks)]
	source := map[*block]*block{}
	feedsAnother := map[*block]bool{}
	for i, b := range parts {
		for _, earlier := range slices.Backward(parts[:i]) {
			if mayFeed(earlier, b) {
				source[b], feedsAnother[earlier] = earlier, true
				break
			}
		}
	}
	var choices []string
	for _, last := range parts {
		if feedsAnother[last] {
			continue
		}
		var names []string
		first := last
		for b := last; b != nil; b = source[b] {
			first = b
			names = append(names, r.relative(b.node))
		}
		slices.Reverse(names)
		flag := "--layers " + strings.Join(names, ",")
		if first == last && last.dense > 1 {
			flag = "--prefix " + last.node.Path
		}
		choices = append(choices, fmt.Sprintf("%s  (%d→%d)", flag, first.in, last.out))
	}
	return choices
}

func mayFeed(earlier, b *block) bool {
	from, to := roleOf(earlier.node.Path), roleOf(b.node.Path)
	twins := b.dense > 1 && earlier.dense > 1 && earlier.in == b.in
	return earlier.out == b.in && !twins && (from == noRole || from == to || earlier.place.end == 0 && to == sideRole && b.dense == 1)
}

// parts returns the largest modules below scope that can be read whole.
func (r *reader) parts(scope *Node) []*block {
	holders := scope.layerHolders()
	slices.SortStableFunc(holders, func(a, b *Node) int {
		if r.keepsOrder {
			return cmp.Compare(placeOf(a.name).end, placeOf(b.name).end)
		}
		return compareNames(a, b)
	})
	var parts []*block
	for _, child := range holders {
		if items, err := r.flatten(child); err == nil {
			parts = append(parts, newBlock(child, items))
		} else {
			parts = append(parts, r.parts(child)...)
		}
	}
	return parts
}
