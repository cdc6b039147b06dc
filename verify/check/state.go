package check

import (
	"context"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/pattern"
)

// tightenAbove is how many doubtful units per column repay a tighter box.
const tightenAbove = 4

// A state is what has been proved of the network on the domain's part of a cell:
// its pre-activations are those of layer, and each unit of that layer which is not
// pending applies the slope that signs gives it, and has been fed to the sums.
type state struct {
	domain  *cases.Domain // has the same points in the cell as the whole
	layer   *layer
	signs   pattern.Signs
	pending []int
	sums    []float64 // of the next layer
	fresh   bool      // no pending unit has been tried yet
	proved  bool      // by bounds, so the walk goes on only to find a point of the domain
}

func (s *state) set(t *state) {
	s.domain, s.layer, s.fresh, s.proved = t.domain, t.layer, t.fresh, t.proved
	s.signs = append(s.signs[:0], t.signs...)
	s.pending = append(s.pending[:0], t.pending...)
	s.sums = append(s.sums[:0], t.sums...)
}

// enter starts on a layer.
func (s *state) enter(l *layer) {
	s.layer, s.pending, s.sums, s.fresh = l, s.pending[:0], s.sums[:0], true
	if l.isLast() {
		return
	}
	s.sums = l.model.begin(s.sums, l.index+1)
	for i, slope := range l.model.Layers[l.index].Slopes {
		if slope == 1 {
			s.record(i, true)
		} else {
			s.pending = append(s.pending, i)
		}
	}
}

// record notes that a unit is never negative (active) or never positive. At zero
// its two slopes agree.
func (s *state) record(i int, active bool) {
	l := s.layer
	s.signs.Set(l.model.first[l.index]+i, active)
	l.model.feed(s.sums, l.index+1, i, &l.forms[i], l.slope(i, active))
}

// decide records the sign of unit i if it is pending.
func (s *state) decide(i int, active bool) {
	if at, found := slices.BinarySearch(s.pending, i); found {
		s.pending = slices.Delete(s.pending, at, at+1)
		s.record(i, active)
	}
}

// sift decides the pending units whose sign is proved before the context ends.
func (s *state) sift(ctx context.Context, prove func(*cell.Affine) int) {
	kept := s.pending[:0]
	for _, i := range s.pending {
		if ctx.Err() != nil {
			kept = append(kept, i)
		} else if sign := prove(&s.layer.forms[i]); sign != 0 {
			s.record(i, sign > 0)
		} else {
			kept = append(kept, i)
		}
	}
	s.pending = kept
}

// settle decides what it can on the current cell, layer after layer. Each sign is
// thus proved once, as high in the tree as it holds.
func (w *walker) settle(s *state) {
	if !w.cell.Snug() {
		w.cell.Tighten()
	}
	for !s.layer.isLast() {
		if s.fresh {
			w.survey(s)
		}
		if s.sift(w.ctx, w.cell.Sign); len(s.pending) > 0 {
			return
		}
		s.enter(w.model.finish(s.sums, s.layer, s.signs))
	}
}

// survey takes the cheap proofs on a new layer: the path's own rules, and the box.
func (w *walker) survey(s *state) {
	s.fresh = false
	first := w.model.first[s.layer.index]
	for _, step := range w.path {
		if step.layer.index == s.layer.index && s.layer.fits(step.layer.signs) {
			s.decide(step.label.Index-first, step.then)
		}
	}
	if !w.cell.Bounded() {
		return
	}
	if s.sift(w.ctx, w.cell.BoxSigns()); w.cell.Snug() && len(s.pending) > tightenAbove*w.model.domain.Columns {
		w.cell.Tighten()
		s.sift(w.ctx, w.cell.BoxSigns())
	}
}
