package build

import (
	"eqtree/internal/linear"
	"eqtree/internal/treefile"
)

// The sides of a rule, as a path spells them.
const (
	thenSide = 'T'
	elseSide = 'E'
)

// A fork is a rule whose subtrees are being built.
type fork struct {
	rule            rule
	depth           int
	then, otherwise subtree
	thenEnd         int  // where the then subtree ends in the walker's bytes, once it is done
	inElse          bool // the then subtree is done
	shared          bool // the rule is in the ledger, so its subtrees go there too
	donated         bool // another worker builds the else subtree
}

// split makes f.rule a rule, and has side build what lies on each side of it.
func (w *walker) split(f *frame, label treefile.Label, result *subtree, side func(then bool, child *subtree)) {
	if w.poll(); w.stopped {
		result.state = elsewhere
		return
	}
	position := w.full.position()
	if w.exact() {
		w.region.Split(&f.rule)
	}
	if w.ahead.constant { // the rule will not be in the tree, so it is no step of the path
		w.region.Enter(&f.rule, true)
		side(true, result)
		w.region.Pop()
		return
	}
	visit := func(then bool, child *subtree) {
		w.path = append(w.path, elseSide)
		if then {
			w.path[len(w.path)-1] = thenSide
		}
		w.full.seek(position, then)
		if w.exact() {
			w.region.Enter(&f.rule, then)
		} else if w.foreign != nil {
			w.foreign.Push(w.foreign.constraint(label, linear.Side(&f.rule, then)))
		}
		side(then, child)
		if w.exact() {
			w.region.Pop()
		} else if w.foreign != nil {
			w.foreign.Pop()
		}
		if f.shared && child.state != elsewhere && !w.stopped {
			w.share(w.path, child, w.out)
		}
		w.path = w.path[:len(w.path)-1]
	}
	f.shared, f.donated, f.inElse = false, false, false
	f.fork.rule, f.depth = rule{label: label, signs: w.signs, form: &f.rule, tally: w.takeTally()}, len(w.path)
	if w.Merge {
		f.fork.rule.probe = w.probeOne(&f.rule)
	}
	if w.route != nil {
		if then, otherwise := w.route(&f.fork.rule); then != otherwise {
			visit(then, result)
			return
		} else if !then {
			result.state = empty
			return
		}
	}
	w.forks = append(w.forks, f)
	visit(true, &f.then)
	f.inElse, f.thenEnd = true, len(w.out)
	if !f.donated && !w.stopped {
		visit(false, &f.otherwise)
	}
	w.forks = w.forks[:len(w.forks)-1]
	if f.shared || w.stopped {
		result.state = elsewhere
		return
	}
	w.out = w.join(w.out, &f.fork.rule, &f.then, &f.otherwise, result)
}

// twinLeaves is split for a unit's rule between two leaves that need no outputs. Two
// rules in five are such, and neither side needs a cell.
func (w *walker) twinLeaves(f *frame, label treefile.Label, result *subtree) {
	w.signs.Set(label.Index, true)
	w.untrackedLeaf(&f.then)
	w.signs.Set(label.Index, false)
	w.untrackedLeaf(&f.otherwise)
	w.out = w.top(w.out, &rule{label: label, signs: w.signs}, &f.then, &f.otherwise, result)
}

func (w *walker) poll() {
	if w.attention.Load() {
		w.attention.Store(false)
		w.attend()
	}
}
