package check

import (
	"context"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/treefile"
)

// The proof walks the tree depth first with the cell of the rules so far, and works
// out for itself what the network does there. The patterns in the tree only say what
// its rules and formulas are. At a leaf it splits on the units that are still
// undecided, and on each region so found it proves that no point of the domain
// has another answer.

// A step is a rule on the path, with the side that was taken.
type step struct {
	label treefile.Label
	layer *layer // that the label speaks of
	then  bool
}

// A place is a node of the tree.
type place struct {
	treefile.Ref
	treefile.Node
}

// A walker is the scratch space of one goroutine.
type walker struct {
	*run
	model   *model
	ctx     context.Context
	cell    *cell.Cell
	search  *cases.Search
	path    []step
	spare   []*state
	regions int64
	audit   audit
	// claim is the last layer under the pattern of the latest formula leaf that
	// did not have the network's own.
	claim *layer
	gates gates
}

// descend proves the subtree at ref on the current cell. It may change s.
func (w *walker) descend(ref treefile.Ref, s *state) error {
	node, err := w.nodes.Node(ref)
	if err != nil {
		return err
	}
	return w.visit(place{ref, node}, s)
}

func (w *walker) visit(p place, s *state) error {
	if err := w.ctx.Err(); err != nil || w.hasFailedBefore(p.Ref) || s.proved && w.inhabited.Load() {
		return err
	}
	if restore := w.lighten(); restore != nil {
		defer restore()
	}
	if s.domain = w.search.In(s.domain).Narrow(w.cell.Shape()); s.domain == nil {
		return nil
	}
	w.settle(s)
	switch {
	case !p.IsLeaf():
		return w.rule(p, s)
	case len(s.pending) == 0:
		if !s.proved {
			w.countRegion()
		}
		return w.compare(p, s.layer, w.search.In(s.domain))
	case !s.proved && w.provesByBounds(p, s):
		w.countRegion()
		s.proved = true
		return w.visit(p, s)
	}
	unit := s.pending[0]
	return w.split(cell.Positive(&s.layer.forms[unit]), s, func(then bool, s *state) error {
		if w.audit.findsEmpty(w.cell) || !s.domain.IsHull() && w.search.In(s.domain).Misses(w.cell.Shape()) {
			return nil
		}
		s.decide(unit, then)
		if then && w.share(p.Ref, s) {
			return nil
		}
		return w.visit(p, s)
	})
}

func (w *walker) rule(p place, s *state) error {
	k := w.model.layerOf(p.Label)
	if k > s.layer.index && !s.domain.IsHull() {
		if row, active, found := w.signOnDomain(p, s); found {
			w.cell.Push(row)
			defer w.cell.Pop()
			s.decide(s.pending[0], active)
			return w.visit(p, s)
		}
	}
	l := s.layer.under(p.Signs, k)
	return w.split(cell.Positive(l.form(p.Label)), s, func(then bool, s *state) error {
		w.path = append(w.path, step{p.Label, l, then})
		defer func() { w.path = w.path[:len(w.path)-1] }()
		if l == s.layer && p.Kind == treefile.UnitRule {
			s.decide(p.Index-w.model.first[k], then)
		}
		if !then {
			return w.descend(p.Else, s)
		} else if w.share(p.Then, s) {
			return nil
		}
		return w.descend(p.Then, s)
	})
}

// split runs side on the two parts of the cell that the row divides it into, but
// for a part that is proved empty.
func (w *walker) split(row cell.Row, s *state, side func(then bool, s *state) error) error {
	if !w.cell.Excludes(row) {
		copied := w.borrow(s)
		w.cell.Push(row)
		err := side(true, copied)
		w.cell.Pop()
		w.spare = append(w.spare, copied)
		if err != nil || w.cell.Excludes(row.Not()) {
			return err
		}
	}
	w.cell.Push(row.Not())
	defer w.cell.Pop()
	return side(false, s)
}

// borrow returns a copy of s.
func (w *walker) borrow(s *state) *state {
	if len(w.spare) == 0 {
		w.spare = append(w.spare, new(state))
	}
	copied := w.spare[len(w.spare)-1]
	w.spare = w.spare[:len(w.spare)-1]
	copied.set(s)
	return copied
}

// signOnDomain looks for a sign that the first pending unit has on the domain's
// part of the cell, though not on all of it, and returns the row that says so.
func (w *walker) signOnDomain(p place, s *state) (row cell.Row, active, found bool) {
	unit := s.pending[0]
	hint := p.Signs.Active(w.model.first[s.layer.index] + unit)
	for _, active := range []bool{hint, !hint} {
		other := cell.Row{Form: &s.layer.forms[unit], Negated: active, Strict: true}
		w.cell.Push(other)
		missed := w.search.In(s.domain).Misses(w.cell.Shape())
		w.cell.Pop()
		if missed {
			return other.Not(), active, true
		}
	}
	return row, false, false
}

// compare proves a leaf on a cell where the network's raw outputs are those of l.
func (w *walker) compare(p place, l *layer, search *cases.Search) error {
	if !w.inhabited.Load() {
		if witness, _ := search.Find(w.cell.Shape(), l.forms); witness != nil {
			w.inhabited.Store(true)
		}
	}
	for i := range l.forms {
		for _, row := range w.objections(p, l, i) {
			if w.cell.Excludes(row) {
				continue
			}
			w.cell.Push(row)
			witness, empty := search.Find(w.cell.Shape(), l.forms)
			w.cell.Pop()
			if !empty {
				return w.fail(p.Ref, witness)
			}
		}
	}
	return nil
}

// objections returns the rows under which output i shows the leaf to be wrong.
func (w *walker) objections(p place, l *layer, i int) []cell.Row {
	if p.Kind == treefile.ActionLeaf {
		if i == p.Index || w.pathPrefers(l, p.Index, i) {
			return nil
		}
		// A tie goes to the lower index.
		return []cell.Row{{Form: l.lead(i, p.Index), Strict: i > p.Index}}
	}
	if l.fits(p.Signs) {
		return nil
	}
	if w.claim == nil || !w.claim.fits(p.Signs) {
		w.claim = l.under(p.Signs, l.index)
	}
	gap := l.forms[i].Minus(&w.claim.forms[i])
	return []cell.Row{cell.Positive(gap), cell.Negative(gap)}
}

// pathPrefers reports whether a rule on the path says that argmax takes score a
// over score b.
func (w *walker) pathPrefers(l *layer, a, b int) bool {
	above, notBelow := treefile.Label{Kind: treefile.ScoreRule, Index: a, Other: b}, treefile.Label{Kind: treefile.ScoreRule, Index: b, Other: a}
	return slices.ContainsFunc(w.path, func(s step) bool {
		return (s.then && s.label == above || !s.then && s.label == notBelow && a < b) && l.fits(s.layer.signs)
	})
}

// An audit tests a cell for emptiness in exact arithmetic now and then. On badly
// scaled rows an empty cell can look inhabited, and would be split without end.
// Audits are rare until one finds such a cell, and then thin out again.
type audit struct{ wait, interval int }

const firstAudit, rarestAudit = 256, 8192

func (a *audit) findsEmpty(c *cell.Cell) (empty bool) {
	if a.wait--; a.wait > 0 {
		return false
	}
	if _, empty = c.Point(); empty {
		a.interval = 0
	}
	a.wait, a.interval = a.interval, min(a.interval+a.interval/4+1, rarestAudit)
	return empty
}
