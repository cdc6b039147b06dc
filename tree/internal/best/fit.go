package best

import "eqtree/tree/internal/best/sketch"

// Every tree that Compress writes comes from fit or is vouched for by agree. Once
// the subdomain is spent they fail, and the caller keeps the tree that it has.

// settle skips the rules that have the whole subdomain on one side.
func (s *subdomain) settle(n *node) *node {
	for !n.IsLeaf() && !s.spent() {
		sides := s.sides(n.ID)
		if sides == bothSides {
			break
		}
		n = n.Child(sides == thenSide)
	}
	return n
}

// fit returns a tree that equals truth on the subdomain and has no dead branch. It
// asks the plan's rules first, and then those of truth that are still needed; the
// plan's answers are ignored. It returns nil where that takes more leaves than limit.
func (s *subdomain) fit(plan, truth *node, limit int) *node {
	if truth = s.settle(truth); !truth.IsLeaf() {
		plan = s.settle(plan)
	}
	switch {
	case s.spent() || limit < 1:
		return nil
	case truth.IsLeaf():
		return truth
	}
	rule, plans, truths := plan.ID, [2]*node{plan.Then, plan.Else}, [2]*node{truth, truth}
	if plan.IsLeaf() {
		rule, plans, truths = truth.ID, [2]*node{plan, plan}, [2]*node{truth.Then, truth.Else}
	}
	s.split(rule)
	s.enter(rule, true)
	then := s.fit(plans[0], truths[0], limit)
	s.leave(rule)
	if then == nil {
		return nil
	}
	s.enter(rule, false)
	otherwise := s.fit(plans[1], truths[1], max(1, limit-then.Leaves)) // two leaves may be one
	s.leave(rule)
	if otherwise == nil {
		return nil
	}
	if n := join(rule, then, otherwise); n.Leaves <= limit {
		return n
	}
	return nil
}

// agree reports whether two trees are known to be equal on the subdomain.
func (s *subdomain) agree(a, b *node) bool {
	a, b = s.settle(a), s.settle(b)
	if a.IsLeaf() {
		a, b = b, a
	}
	switch {
	case s.spent():
		return false
	case a == b || a.IsLeaf():
		return a == b
	}
	s.split(a.ID)
	s.enter(a.ID, true)
	equal := s.agree(a.Then, b)
	s.leave(a.ID)
	if equal {
		s.enter(a.ID, false)
		equal = s.agree(a.Else, b)
		s.leave(a.ID)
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
