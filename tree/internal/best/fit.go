package best

import (
	"eqtree/internal/linear"
	"eqtree/solver"
	"eqtree/tree/internal/best/sketch"
)

// A fitter rebuilds trees on a region, by exact answers alone. Everything that
// Compress writes comes from fit and agree, so its soundness rests on this file.
//
// Once the work is spent or the context has ended, they fail, and the caller keeps
// the tree that it has.
type fitter struct {
	*catalog
	region *solver.Region
	// dense is set for formulas on a convex domain. The network is continuous, so
	// a formula that is right on a dense part of a convex cell is right on all of
	// it. A rule then splits only where it has both strict signs, which keeps each
	// cell as thick as the domain, and points on a plane may go either way.
	dense bool
	taken []side // by rule: the side that the path is on
	work  int64  // questions that may still be asked
}

type side uint8

const (
	thenSide side = 1 << iota
	elseSide
	bothSides = thenSide | elseSide
)

func (f *fitter) spent() bool { return f.work <= 0 || f.exactly.Err() != nil }

// sides tells where the region lies.
func (f *fitter) sides(rule int) side {
	if f.taken[rule] != 0 {
		return f.taken[rule]
	}
	f.work--
	switch form := f.form(rule); {
	case !f.region.Admits(linear.Side(form, true)):
		return elseSide
	case !f.region.Admits(linear.Row{Form: form, Sign: -1, Strict: f.dense}):
		return thenSide
	}
	return bothSides
}

// settle skips the rules that have the whole region on one side.
func (f *fitter) settle(n *node) *node {
	for !n.IsLeaf() && !f.spent() {
		sides := f.sides(n.ID)
		if sides == bothSides {
			break
		}
		n = n.Child(sides == thenSide)
	}
	return n
}

// enter moves to one side of a rule that splits the region. After the then side
// has been left, the else side may be entered again without a new cut.
func (f *fitter) enter(rule int, then, again bool) {
	if !again {
		f.work--
		f.region.Split(f.form(rule))
	}
	f.region.Enter(f.form(rule), then)
	f.taken[rule] = elseSide
	if then {
		f.taken[rule] = thenSide
	}
}

func (f *fitter) leave(rule int) {
	f.region.Pop()
	f.taken[rule] = 0
}

// fit returns a tree that equals truth on the region and has no dead branch. It
// asks the plan's rules first, and then those of truth that are still needed; the
// plan's answers are ignored. It returns nil where that takes more leaves than limit.
func (f *fitter) fit(plan, truth *node, limit int) *node {
	if truth = f.settle(truth); !truth.IsLeaf() {
		plan = f.settle(plan)
	}
	switch {
	case f.spent() || limit < 1:
		return nil
	case truth.IsLeaf():
		return truth
	}
	rule, plans, truths := plan.ID, [2]*node{plan.Then, plan.Else}, [2]*node{truth, truth}
	if plan.IsLeaf() {
		rule, plans, truths = truth.ID, [2]*node{plan, plan}, [2]*node{truth.Then, truth.Else}
	}
	f.enter(rule, true, false)
	then := f.fit(plans[0], truths[0], limit)
	f.leave(rule)
	if then == nil {
		return nil
	}
	f.enter(rule, false, true)
	otherwise := f.fit(plans[1], truths[1], max(1, limit-then.Leaves)) // two leaves may be one
	f.leave(rule)
	if otherwise == nil {
		return nil
	}
	if n := join(rule, then, otherwise); n.Leaves <= limit {
		return n
	}
	return nil
}

// agree reports whether two trees are known to be equal on the region.
func (f *fitter) agree(a, b *node) bool {
	a, b = f.settle(a), f.settle(b)
	if a.IsLeaf() {
		a, b = b, a
	}
	switch {
	case f.spent():
		return false
	case a == b || a.IsLeaf():
		return a == b
	}
	f.enter(a.ID, true, false)
	equal := f.agree(a.Then, b)
	f.leave(a.ID)
	if equal {
		f.enter(a.ID, false, true)
		equal = f.agree(a.Else, b)
		f.leave(a.ID)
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
