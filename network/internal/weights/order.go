package weights

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The order of named modules. A state dict lists them as __init__ assigned
// them, which need not be the order in which forward calls them, and
// safetensors sorts them. So every order that the shapes and the names allow
// is considered, and there must be just one. Names that only hint at an order
// count where the file lists the layers in that order too.

const (
	maxBlocks = 256
	maxOrders = 4 // enough to show the user
	// maxSearchSteps bounds the search for orders in one file; ordinary names
	// leave one candidate at each step.
	maxSearchSteps = 1 << 18
)

// A block is a module with the items that it runs.
type block struct {
	node    *Node
	items   []item
	in, out int // widths; 0 if any will do
	dense   int // how many dense layers
	place   place
}

func newBlock(node *Node, items []item) *block {
	b := &block{node: node, items: items, place: placeOf(node.name)}
	for _, it := range items {
		b.in, b.out = cmp.Or(b.in, it.in), cmp.Or(it.out, b.out)
		if it.kind == dense {
			b.dense++
		}
	}
	return b
}

// precedes reports whether the names put b before other.
func (b *block) precedes(other *block) bool {
	p, q := b.place, other.place
	if b.dense == 0 || other.dense == 0 { // bn1 comes before fc2, and bn_out may come before out
		return p.numbers != nil && slices.Compare(p.numbers, q.numbers) < 0
	}
	if p.end != q.end {
		return p.end < q.end
	}
	return p.stem == q.stem && p.numbers != nil && slices.Compare(p.numbers, q.numbers) < 0
}

// seemsToPrecede is precedes with the hints: fc_a before fc_b, layer_one before
// layer_two, and dense1 before fc2.
func (b *block) seemsToPrecede(other *block) bool {
	if b.precedes(other) {
		return true
	}
	if b.place.end != other.place.end {
		return false
	}
	stem, rank := countingSuffix(b.node.name)
	otherStem, otherRank := countingSuffix(other.node.name)
	return stem == otherStem && 0 < rank && rank < otherRank ||
		b.place.numbers != nil && slices.Compare(b.place.numbers, other.place.numbers) < 0
}

// feeds reports whether b can run straight after the blocks of order.
func feeds(order []*block, b *block) bool {
	if len(order) > 0 {
		if last := order[len(order)-1]; last.dense == 0 && b.dense == 0 && hasKind(last.items, norm, layerNorm) == hasKind(b.items, norm, layerNorm) {
			return false // nobody normalises twice running
		}
	}
	for _, earlier := range slices.Backward(order) {
		if earlier.out != 0 {
			return b.in == 0 || b.in == earlier.out
		}
	}
	return b.in != 0
}

func fits(order []*block) bool {
	for i, b := range order {
		if !feeds(order[:i], b) {
			return false
		}
	}
	return true
}

// orders returns up to maxOrders orders that shapes and names allow, and none if
// the search is too long. A width other than 0 fixes the number of inputs.
func (r *reader) orders(blocks []*block, width int, precedes func(a, b *block) bool) [][]*block {
	var found [][]*block
	var extend func(order, rest []*block)
	extend = func(order, rest []*block) {
		if len(rest) == 0 {
			found = append(found, slices.Clone(order))
		}
		for i, b := range rest {
			if r.searchSteps++; len(found) == maxOrders || r.searchSteps > maxSearchSteps || r.ctx.Err() != nil {
				return
			}
			if feeds(order, b) && (len(order) > 0 || width == 0 || b.in == width) &&
				!slices.ContainsFunc(rest, func(other *block) bool { return precedes(other, b) }) {
				extend(append(order, b), slices.Delete(slices.Clone(rest), i, i+1))
			}
		}
	}
	extend(nil, blocks)
	if r.searchSteps > maxSearchSteps || r.ctx.Err() != nil {
		return nil
	}
	return found
}

// order returns the one order in which the blocks of a named module can run.
func (r *reader) order(blocks []*block) ([]*block, error) {
	if len(blocks) == 1 {
		return blocks, nil
	}
	if len(blocks) > maxBlocks {
		return nil, ambiguous("a module has more than %d named layers", maxBlocks)
	}
	declared := r.keepsOrder && fits(blocks)
	found := r.orders(blocks, 0, (*block).precedes)
	// With as many outputs as inputs, the layers form a ring; the file says where it starts.
	for _, precedes := range []func(a, b *block) bool{(*block).precedes, (*block).seemsToPrecede} {
		if len(found) > 1 && declared {
			if same := r.orders(blocks, blocks[0].in, precedes); len(same) == 1 && slices.Equal(same[0], blocks) {
				found = same
			}
		}
	}
	switch {
	case len(found) == 0 && !declared:
		return nil, ambiguous("the shapes and names of %s do not make one chain", describeBlocks(blocks))
	case len(found) != 1, declared && blocks[0].in == found[0][0].in && !slices.Equal(found[0], blocks):
		if declared && !slices.ContainsFunc(found, func(order []*block) bool { return slices.Equal(order, blocks) }) {
			found = append(found, blocks)
		}
		return nil, ambiguity{fmt.Sprintf("the order of %s is unclear", describeBlocks(blocks)), found}
	}
	return found[0], requireOneNetwork(found[0])
}

// requireOneNetwork refuses blocks that may chain by accident, as an actor with
// as many outputs as inputs does with its critic.
func requireOneNetwork(order []*block) error {
	first, seen := order[0], roleOf(order[0].node.name)
	widthChanged := false
	for i, b := range order[1:] {
		previous, role := order[i], roleOf(b.node.name)
		widthChanged = widthChanged || previous.out != first.in || previous.dense > 1
		continues := b.dense == 1 && (b.place.stem == previous.place.stem || i+2 == len(order))
		restarts := b.dense > 0 && b.in == first.in && widthChanged
		clashes := role != seen && (role == sideRole || seen == sideRole || role != noRole && seen != noRole)
		if restarts && (!continues || repeats(order, i+1)) || clashes {
			return ambiguous("%s may be several networks or heads", describeBlocks(order))
		}
		seen = cmp.Or(role, seen)
	}
	return nil
}

// repeats reports whether the shapes from a place on are those before it again,
// as in twin networks whose layers are numbered through.
func repeats(order []*block, at int) bool {
	return slices.EqualFunc(order[:at], order[at:], func(a, b *block) bool { return a.in == b.in && a.out == b.out })
}

func describeBlocks(blocks []*block) string {
	names := make([]string, len(blocks))
	for i, b := range blocks {
		if names[i] = b.node.Path; b.in != 0 {
			names[i] += fmt.Sprintf(" (%d→%d)", b.in, b.out)
		}
	}
	return list(names)
}

// list joins names for a message, leaving out the end of a long list.
func list(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
