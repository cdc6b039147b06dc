package best

import "eqtree/tree/internal/best/sketch"

// Every tree that Compress writes comes from fit or is vouched for by agree. Once
// the region is spent they fail, and the caller keeps the tree that it has.

// settle skips the rules that have the whole region on one side.
func (r *region) settle(n *node) *node {
	for !n.IsLeaf() && !r.spent() {
		sides := r.sides(n.ID)
		if sides == bothSides {
			break
		}
		n = n.Child(sides == thenSide)
	}
	return n
}

// fit returns a tree that equals truth on the region and has no dead branch. It
// asks the plan's rules first, and then those of truth that are still needed; the
// plan's answers are ignored. It returns nil where that takes more leaves than limit.
func (r *region) fit(plan, truth *node, limit int) *node {
	if truth = r.settle(truth); !truth.IsLeaf() {
		plan = r.settle(plan)
	}
	switch {
	case r.spent() || limit < 1:
		return nil
	case truth.IsLeaf():
		return truth
	}
	rule, plans, truths := plan.ID, [2]*node{plan.Then, plan.Else}, [2]*node{truth, truth}
	if plan.IsLeaf() {
		rule, plans, truths = truth.ID, [2]*node{plan, plan}, [2]*node{truth.Then, truth.Else}
	}
	r.split(rule)
	r.enter(rule, true)
	then := r.fit(plans[0], truths[0], limit)
	r.leave(rule)
	if then == nil {
		return nil
	}
	r.enter(rule, false)
	otherwise := r.fit(plans[1], truths[1], max(1, limit-then.Leaves)) // two leaves may be one
	r.leave(rule)
	if otherwise == nil {
		return nil
	}
	if n := join(rule, then, otherwise); n.Leaves <= limit {
		return n
	}
	return nil
}

// agree reports whether two trees are known to be equal on the region.
func (r *region) agree(a, b *node) bool {
	a, b = r.settle(a), r.settle(b)
	if a.IsLeaf() {
		a, b = b, a
	}
	switch {
	case r.spent():
		return false
	case a == b || a.IsLeaf():
		return a == b
	}
	r.split(a.ID)
	r.enter(a.ID, true)
	equal := r.agree(a.Then, b)
	r.leave(a.ID)
	if equal {
		r.enter(a.ID, false)
		equal = r.agree(a.Else, b)
		r.leave(a.ID)
	}
	return equal
}

func join(rule int, then, otherwise *node) *node {
	if same(then, otherwise) {
		return then
	}
	return sketch.NewRule(rule, then, otherwise)
}

func same(a, b *node) bool {
	return a == b || a.Leaves == b.Leaves && a.ID == b.ID && (a.IsLeaf() || same(a.Then, b.Then) && same(a.Else, b.Else))
}
