package best

import "eqtree/tree/internal/best/sketch"

// Reordering asks only exact questions, so it serves in any dimension, and sees the
// gaps of Boolean and integer domains, which a sketch does not. It is much slower.

// firstWindow is the size of the subtrees that are rotated first. Each later pass
// takes subtrees four times as large, for as long as the work lasts.
const firstWindow = 6

// reorder drops the rules that later ones make redundant, and changes the order of
// rules where that saves a leaf.
func reorder(on *subdomain, n *node) *node {
	r := reorderer{on, map[*node]bool{}}
	n = r.sweep(n, 0)
	for window := firstWindow; !r.halted(); window *= 4 {
		before := n.Leaves
		if n = r.sweep(n, window); window >= before && n.Leaves == before {
			break
		}
	}
	return n
}

type reorderer struct {
	*subdomain
	rotated map[*node]bool // in vain
}

func (r reorderer) halted() bool { return r.work <= 0 || r.ctx.Err() != nil }

// sweep improves a tree without dead branches from the bottom up.
func (r reorderer) sweep(n *node, window int) *node {
	if n.IsLeaf() || r.rotated[n] || r.halted() || !repeatsAnswer(n) {
		return n
	}
	r.split(n.ID)
	r.enter(n.ID, true)
	then := r.sweep(n.Then, window)
	r.leave(n.ID)
	r.enter(n.ID, false)
	otherwise := r.sweep(n.Else, window)
	r.leave(n.ID)
	changed := then != n.Then || otherwise != n.Else
	if changed {
		if n = join(n.ID, then, otherwise); n == then {
			return n
		}
	}
	if changed || window == 0 {
		n = r.drop(n)
	}
	for n.Leaves <= window && !r.rotated[n] && !r.halted() {
		if smaller := r.rotate(n); smaller != nil {
			n = smaller
		} else {
			r.rotated[n] = true
		}
	}
	return n
}

// repeatsAnswer reports whether two leaves are equal. If none are, no tree is smaller.
func repeatsAnswer(n *node) bool {
	seen := map[int]bool{}
	var visit func(*node) bool
	visit = func(n *node) bool {
		if !n.IsLeaf() {
			return visit(n.Then) || visit(n.Else)
		}
		repeated := seen[n.ID]
		seen[n.ID] = true
		return repeated
	}
	return visit(n)
}

// drop returns a child that is right on its sibling's side too, or else n.
func (r reorderer) drop(n *node) *node {
	if n.IsLeaf() {
		return n
	}
	smaller := n.Then.Leaves < n.Else.Leaves
	for _, kept := range [...]bool{smaller, !smaller} {
		if n.Child(kept).IsLeaf() { // it differs from the other, or they would have been joined
			continue
		}
		r.split(n.ID)
		r.enter(n.ID, !kept)
		redundant := r.agree(n.Child(kept), n.Child(!kept))
		r.leave(n.ID)
		if redundant {
			return n.Child(kept)
		}
	}
	return n
}

// rotate returns a smaller tree that starts with one of the later rules, or nil.
func (r reorderer) rotate(n *node) *node {
	if n.Leaves <= 2 {
		return nil
	}
	tried := map[int]bool{n.ID: true}
	for queue := []*node{n.Then, n.Else}; len(queue) > 0 && !r.halted(); queue = queue[1:] {
		later := queue[0]
		if later.IsLeaf() {
			continue
		}
		if queue = append(queue, later.Then, later.Else); tried[later.ID] {
			continue
		}
		tried[later.ID] = true
		// Rules that the new root repeats may turn out redundant, so it has some room.
		other := r.fit(sketch.NewRule(later.ID, sketch.Blank, sketch.Blank), n, n.Leaves+n.Leaves/2)
		if other == nil {
			continue
		}
		if other = r.sweep(other, 0); other.Leaves < n.Leaves {
			return other
		}
	}
	return nil
}
