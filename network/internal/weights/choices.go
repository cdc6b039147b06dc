package weights

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An ambiguity is an error that --prefix or --layers can cure.
type ambiguity struct {
	reason string
	orders [][]*block // of one module's layers, if that is what is unclear
}

func (a ambiguity) Error() string { return a.reason }

func ambiguous(format string, args ...any) error {
	return ambiguity{reason: fmt.Sprintf(format, args...)}
}

// withChoices adds the flags that would pick a network below the prefix.
func (r *reader) withChoices(doubt ambiguity) error {
	const most = 12
	chains := slices.DeleteFunc(doubt.orders, func(order []*block) bool { return !r.isWholeNetwork(order) })
	if len(chains) == 0 {
		chains = r.chains()
	}
	message := doubt.reason + ". Name the network with --prefix, or its layers in running order with --layers"
	if len(chains) > 0 {
		message += "; the shapes allow, among others:"
	}
	for _, chain := range chains[:min(len(chains), most)] {
		message += "\n  " + r.flagFor(chain)
	}
	return errors.New(message)
}

// isWholeNetwork reports whether an order has all the layers below the prefix,
// each as a block of its own.
func (r *reader) isWholeNetwork(order []*block) bool {
	parent := order[0].node.parent
	return requireOneNetwork(order) == nil && !slices.ContainsFunc(order, func(b *block) bool { return b.dense > 1 || b.in == 0 }) &&
		r.prefix.Below(func(n *Node) bool { return n.hasLayers && !n.contains(parent) && !parent.contains(n) }) == nil
}

func (r *reader) flagFor(chain []*block) string {
	first, last := chain[0], chain[len(chain)-1]
	names := make([]string, len(chain))
	for i, b := range chain {
		names[i] = r.relative(b.node)
	}
	flag := "--layers " + strings.Join(names, ",")
	if first == last && last.dense > 1 {
		flag = "--prefix " + last.node.Path
	}
	return fmt.Sprintf("%s  (%d→%d)", flag, first.in, last.out)
}

// chains links each part to the nearest earlier one that can feed it, and
// returns the chain behind each part that feeds nothing, policies first.
func (r *reader) chains() [][]*block {
	parts := r.parts(r.prefix)
	parts = parts[:min(len(parts), maxBlocks)]
	chains := make([][]*block, len(parts))
	continued := make([]bool, len(parts))
	for i, b := range parts {
		chains[i] = []*block{b}
		for j, earlier := range slices.Backward(parts[:i]) {
			if mayFeed(earlier, b) {
				chains[i], continued[j] = slices.Concat(chains[j], chains[i]), true
				break
			}
		}
	}
	var ended [][]*block
	for i, chain := range chains {
		if !continued[i] && parts[i].dense > 0 {
			ended = append(ended, chain)
		}
	}
	rank := func(chain []*block) role { return max(roleOf(chain[len(chain)-1].node.Path), policyRole) }
	slices.SortStableFunc(ended, func(a, b []*block) int { return cmp.Compare(rank(a), rank(b)) })
	return ended
}

func mayFeed(earlier, b *block) bool {
	from, to := roleOf(earlier.node.Path), roleOf(b.node.Path)
	twins := b.dense > 1 && earlier.dense > 1 && earlier.in == b.in
	extraHead := earlier.place.end == 0 && to == sideRole && b.dense == 1
	return earlier.out == b.in && !twins && (from == noRole || from == to || extraHead)
}

// parts returns the largest modules below scope that can be read whole. Single
// layers beside one that cannot be placed are left out: a chain without it
// would fit the shapes and be wrong.
func (r *reader) parts(scope *Node) []*block {
	holders := scope.layerHolders()
	slices.SortStableFunc(holders, func(a, b *Node) int {
		if r.keepsOrder {
			return cmp.Compare(placeOf(a.name).end, placeOf(b.name).end)
		}
		return compareNames(a, b)
	})
	var parts []*block
	incomplete := false
	for _, child := range holders {
		items, err := r.flatten(child)
		if b := newBlock(child, items); err == nil && b.in != 0 {
			parts = append(parts, b)
		} else if errors.As(err, &ambiguity{}) {
			parts = append(parts, r.parts(child)...)
		} else {
			incomplete = incomplete || roleOf(child.Path) < valueRole
		}
	}
	return slices.DeleteFunc(parts, func(b *block) bool { return incomplete && b.dense < 2 })
}
