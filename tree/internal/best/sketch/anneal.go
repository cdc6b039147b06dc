package sketch

import "math/bits"

// A plan needs a rule for each plane that holds a wall. Every other rule is waste:
// one that holds no wall, or one more for a wall that was cut in two.
//
// Annealing sweeps down a plan, and at each node tries another plane as the root,
// with the old subtree as the guide for what lies on each side of it. It keeps the
// change if that is no larger, and now and then, less and less often, if it is one
// rule larger.

const (
	// patience is how many sweeps in a row may gain nothing, per leaf of the window.
	patience = 40
	// draws is the number of random planes of which a move takes the least wasteful.
	draws = 5
)

// anneal returns a plan for the walls. The heat is the first chance, in
// thousandths, of keeping a larger subtree.
func (s *search) anneal(walls []*wall, start *Node, heat uint64, work int64) *Node {
	end := max(0, s.work-work)
	t, plan := s.newTable(walls, start)
	plan = t.follow(t.pieces, plan, maxLeaves, false)
	export := func() *Node { return renumber(plan, func(plane int) int { return t.rules[plane] }) }
	best := export()
	_, owned := t.sum(t.pieces)
	for idle := 0; s.work > end && best.Leaves > owned+1 && idle < patience*best.Leaves && !s.spent(); idle++ {
		t.forget()
		if plan = t.sweep(t.pieces, plan, heat*uint64(s.work-end)/uint64(work)); plan.Leaves < best.Leaves {
			best, idle = export(), 0
		}
	}
	if plan.Leaves == best.Leaves { // the next pass gains from a different start
		return export()
	}
	return best
}

const maxLeaves = 1 << 30

// sweep tries a move at each node of a plan, which it uses up.
func (t *table) sweep(set []*piece, n *Node, heat uint64) *Node {
	if n.Leaves <= 2 || len(set) == 0 || t.work <= 0 || t.held > maxStored {
		return n
	}
	defer t.release(t.mark())
	masks, owned := t.sum(set)
	if n.Leaves <= owned+1 {
		return n
	}
	if sidesIn(masks, n.ID) == both || t.random(4) == 0 {
		n = t.move(set, masks, n, heat)
	}
	if !n.IsLeaf() {
		n.Then = t.sweep(t.side(set, n.ID, up), n.Then, heat)
		n.Else = t.sweep(t.side(set, n.ID, down), n.Else, heat)
		n.Leaves = n.Then.Leaves + n.Else.Leaves
	}
	return n
}

func (t *table) move(set []*piece, masks []mask, n *Node, heat uint64) *Node {
	limit := n.Leaves
	if t.random(1000) < heat {
		limit++
	}
	var other *Node
	if plane, found := t.choose(set, masks); found && plane != n.ID {
		other = t.split(set, plane, n, n, limit, true)
	} else {
		other = t.follow(set, n, limit, true)
	}
	if other == nil {
		return n
	}
	t.discard(n)
	return other
}

func (t *table) random(n int) uint64 { return t.rng.Uint64() >> 32 * uint64(n) >> 32 }

// choose draws a plane that has pieces on both sides.
func (t *table) choose(set []*piece, masks []mask) (best int, found bool) {
	count := 0
	for _, m := range masks {
		count += bits.OnesCount64(m.up & m.down)
	}
	least := maxLeaves
	for range min(count, draws) {
		plane, waste := nthBetween(masks, int(t.random(count))), 1
		if owns(masks, plane) {
			waste = 0
		}
		for _, p := range set {
			if sidesIn(p.masks, plane) == both {
				waste++
			}
		}
		t.work -= int64(30 + 3*len(set))
		if waste < least {
			best, least = plane, waste
		}
	}
	return best, count > 0
}

func nthBetween(masks []mask, n int) int {
	word := 0
	for ; n >= bits.OnesCount64(masks[word].up&masks[word].down); word++ {
		n -= bits.OnesCount64(masks[word].up & masks[word].down)
	}
	planes := masks[word].up & masks[word].down
	for range n {
		planes &= planes - 1
	}
	return 64*word + bits.TrailingZeros64(planes)
}

// follow returns a new plan for a set, or nil if it would pass the limit on leaves.
// It takes the guide's rules where they are of use. If it is eager, it first takes
// each wall that has all others on one side, which wastes nothing.
func (t *table) follow(set []*piece, guide *Node, limit int, eager bool) *Node {
	switch {
	case limit < 1 || limit < 2 && len(set) > 0:
		return nil
	case len(set) == 0:
		return Blank
	case len(set) == 1:
		return t.newRule(set[0].plane, Blank, Blank)
	}
	start := t.mark()
	masks, owned := t.sum(set)
	for !guide.IsLeaf() && !owns(masks, guide.ID) && sidesIn(masks, guide.ID) != both {
		guide = guide.Child(sidesIn(masks, guide.ID) == up)
		t.work -= 5
	}
	var n *Node
	switch {
	case owned >= limit:
	case eager && keepOutermost(masks):
		n = t.peel(set, masks, guide, limit)
	case guide.IsLeaf():
		n = t.split(set, set[0].plane, guide, guide, limit, eager)
	default:
		n = t.split(set, guide.ID, guide.Then, guide.Else, limit, eager)
	}
	t.release(start)
	return n
}

// keepOutermost narrows the owned planes to those with nothing on one side, and
// reports whether any is left.
func keepOutermost(masks []mask) bool {
	var left uint64
	for word := range masks {
		m := &masks[word]
		m.own &^= m.up & m.down
		left |= m.own
	}
	return left != 0
}

// peel returns a chain of the planes that masks own, above a plan for the rest.
func (t *table) peel(set []*piece, masks []mask, guide *Node, limit int) *Node {
	for _, m := range masks {
		limit -= bits.OnesCount64(m.own)
	}
	n := t.follow(t.without(set, masks), guide, limit, true)
	if n == nil {
		return nil
	}
	for word, m := range masks {
		for ; m.own != 0; m.own &= m.own - 1 {
			if plane := 64*word + bits.TrailingZeros64(m.own); sidesIn(masks, plane) == up {
				n = t.newRule(plane, n, Blank)
			} else {
				n = t.newRule(plane, Blank, n)
			}
		}
	}
	return n
}

// split returns a plan with this root, or nil if it would pass the limit.
func (t *table) split(set []*piece, plane int, thenGuide, elseGuide *Node, limit int, eager bool) *Node {
	above, below := t.side(set, plane, up), t.side(set, plane, down)
	then := t.follow(above, thenGuide, limit-1, eager)
	if then == nil {
		return nil
	}
	otherwise := t.follow(below, elseGuide, limit-then.Leaves, eager)
	if otherwise == nil {
		t.discard(then)
		return nil
	}
	return t.newRule(plane, then, otherwise)
}
