package pieces

import (
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/space"
	"eqtree/invariants"
	"eqtree/lp"
)

// An unfolding goes depth first through the cases of the folded variables that a
// cube mentions. In each case one argument of every abs, min and max is the largest,
// so the cube's comparisons are linear there. It takes memory in proportion to the
// number of folds, and time in proportion to the number of cases that hold a point.
type unfolding struct {
	*Search
	folds       []space.Fold
	constraints []*constraint
	meanings    map[int]invariants.Term // of the folds, in the current case
	limit       int
	visit       func([]step) (conflict []step, done bool)

	cell     *lp.Cell
	steps    []step // one for each row of the cell
	conflict []step
	// bounds holds those of the steps that it has added, and rays the same by ray,
	// the tightest last.
	bounds []space.Bound
	rays   map[space.Ray][]space.Bound
}

// unfold narrows a cell, which has the steps, to each case in which the cube holds,
// and calls visit with the steps of that case. It returns the steps that ruled out
// the rest, and whether it got through. If it did not, the cell stays as it then was.
func (s *Search) unfold(cube []*constraint, cell *lp.Cell, steps []step, limit int, visit func([]step) ([]step, bool)) (conflict []step, done bool) {
	var constraints []*constraint
	var terms []invariants.Term
	for _, c := range cube {
		if c.folded {
			constraints, terms = append(constraints, c), append(terms, c.bound.Term)
		}
	}
	if constraints == nil {
		return visit(steps)
	}
	u := &unfolding{
		Search: s, folds: s.space.FoldsUnder(terms), constraints: constraints, meanings: map[int]invariants.Term{},
		limit: limit, visit: visit, cell: cell, steps: slices.Clip(steps), rays: map[space.Ray][]space.Bound{},
	}
	done = u.descend(0)
	return u.conflict, done
}

// descend tries the cases of the folds from this one on, and reports whether it got through.
func (u *unfolding) descend(next int) bool {
	if next == len(u.folds) {
		return u.conclude()
	}
	fold, depth := u.folds[next], len(u.steps)
	args := make([]invariants.Term, len(fold.Terms))
	for i, t := range fold.Terms {
		args[i] = u.unfolded(t)
	}
	for i, largest := range args {
		if u.work++; u.work > u.limit || u.ctx.Err() != nil {
			return false
		}
		if u.meanings[fold.Variable] = largest; u.requireLargest(args, i) && !u.descend(next+1) {
			return false
		}
		u.popTo(depth)
	}
	return true
}

// requireLargest gives a tie to the earlier argument, so that cases do not overlap.
func (u *unfolding) requireLargest(args []invariants.Term, i int) bool {
	for j := 0; j < len(args) && u.ctx.Err() == nil; j++ {
		if j < i && !u.require(args[i].Minus(args[j]), true, nil) || j > i && !u.require(args[j].Minus(args[i]), false, nil) {
			return false
		}
	}
	return true
}

func (u *unfolding) conclude() bool {
	for _, c := range u.constraints {
		if u.ctx.Err() != nil {
			return false
		}
		if comparison := c.bound.Comparison(); !u.require(u.unfolded(comparison.Term), comparison.Holds, c) {
			return true
		}
	}
	conflict, done := u.visit(u.steps)
	u.conflict = union(u.conflict, conflict)
	return done
}

func (u *unfolding) unfolded(t invariants.Term) invariants.Term {
	return formula.SubstituteTerm(t, func(v int) invariants.Term {
		if meaning, folded := u.meanings[v]; folded {
			return meaning
		}
		return invariants.Var(v)
	})
}

// require gives t > 0 a truth on the cell, or notes why it cannot have it there.
// origin is nil for a row that only tells the cases apart.
func (u *unfolding) require(t invariants.Term, holds bool, origin *constraint) bool {
	st := step{constraint: origin}
	b, constant, truth := u.space.Compare(t)
	if constant {
		if truth != holds {
			u.conflict = union(u.conflict, []step{st})
		}
		return truth == holds
	}
	if !holds {
		b = b.Not()
	}
	if parallel := u.rays[b.Ray()]; len(parallel) > 0 && parallel[len(parallel)-1].Compare(b) >= 0 {
		return true
	}
	st.row = u.snap(u.space.Template(b).Row(u.deferred))
	// Most rows follow from earlier ones. A piece outlasts its path, though, so it
	// keeps those that follow only with the help of that.
	if !u.cell.Admits(st.row.Not()) && !slices.ContainsFunc(u.blockers(), func(st step) bool { return st.scope > 0 }) {
		return true
	}
	if !u.cell.PushRow(st.row) {
		u.conflict = union(u.conflict, append(u.blockers(), st))
		return false
	}
	u.steps, u.bounds, u.rays[b.Ray()] = append(u.steps, st), append(u.bounds, b), append(u.rays[b.Ray()], b)
	return true
}

func (u *unfolding) blockers() (steps []step) {
	for _, i := range u.cell.Blockers() {
		steps = append(steps, u.steps[i])
	}
	return steps
}

func (u *unfolding) popTo(depth int) {
	for ; len(u.steps) > depth; u.steps = u.steps[:len(u.steps)-1] {
		u.cell.Pop()
		ray := u.bounds[len(u.bounds)-1].Ray()
		if u.bounds, u.rays[ray] = u.bounds[:len(u.bounds)-1], u.rays[ray][:len(u.rays[ray])-1]; len(u.rays[ray]) == 0 {
			delete(u.rays, ray)
		}
	}
}
