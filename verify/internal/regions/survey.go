package regions

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/solver"
)

// A surveyor describes leaves. It belongs to one goroutine.
type surveyor struct {
	*List
	ctx       context.Context
	deriver   *pattern.Exact
	subdomain *solver.Region // the whole domain, between leaves
	hull      *hull
}

// survey returns nil for a leaf that is not to be listed.
func (s *surveyor) survey(f *leaf) (*Region, error) {
	r := &Region{Path: f.path, Leaf: f.number, Unreachable: f.unreachable, Action: f.action, Visits: f.visits, Fidelity: f.fidelity}
	if s.subdomain == nil {
		s.deriver, s.subdomain, s.hull = pattern.NewExact(s.net), s.domain.NewRegion(s.ctx, lp.Auto), s.newHull()
	}
	if f.unreachable > 0 || s.ctx.Err() != nil {
		return r, s.ctx.Err()
	}
	if f.outputs == nil && f.signs != nil {
		if f.outputs = outputsAt(s.ctx, s.net, s.deriver, f.signs); f.outputs == nil {
			return nil, s.ctx.Err()
		}
	}
	whole := part{s.needed(f.steps), f.outputs}
	parts, err := s.partsOf(whole)
	if err != nil {
		return nil, err
	}
	var match *finding
	if s.where != nil {
		if match, err = s.search(f.action, parts); match == nil || err != nil {
			return nil, err
		}
	}
	var terms []exact.Vector
	if s.net.Final != network.Argmax {
		terms = f.outputs
	}
	m, err := s.measure(parts, terms)
	switch {
	case err != nil:
		return nil, err
	case m == nil:
		r.Unreachable = 1
		return r, nil
	}
	s.describe(r, whole, m)
	if match != nil {
		r.Where = s.conclude(match, r.Point, m.bounds)
	}
	return r, nil
}

func (s *surveyor) partsOf(whole part) ([]part, error) {
	if s.assumesOutputs && s.clips() {
		return s.divideAtLimits(whole)
	}
	if s.Tree != nil && s.assumesOutputs && (whole.outputs == nil || formula.MentionsOutputs(s.Tree.Spec(), s.Tree.Spec().Domain())) {
		return s.divide(whole)
	}
	return []part{whole}, nil
}

func (s *surveyor) describe(r *Region, whole part, m *measures) {
	for _, st := range whole.steps {
		r.Rules = append(r.Rules, Rule{roundRule(st.form), st.then})
	}
	for _, bound := range m.bounds {
		r.Bounds = append(r.Bounds, outward(bound, s.Digits))
	}
	for i, raw := range m.ranges {
		r.Formula = append(r.Formula, whole.outputs[i].Floats())
		r.Ranges = append(r.Ranges, outward(s.finish(i, raw), s.Digits))
	}
	for _, p := range m.pieces {
		if inner, point := s.inscribe(p, m.bounds); r.Inner == nil || larger(inner, r.Inner) {
			r.Inner, r.Point = inner, point
		}
	}
	if s.net.Final == network.Argmax && r.Action < 0 {
		r.Action = argmax(whole.outputs, r.Point)
	}
}

// needed drops steps until none follows from the others on the domain.
func (s *surveyor) needed(steps []step) (kept []step) {
	rows := make([]linear.Row, len(steps))
	for i, st := range steps {
		rows[i] = st.row()
	}
	for _, i := range s.subdomain.Needed(rows) {
		kept = append(kept, steps[i])
	}
	return kept
}

func argmax(scores []exact.Vector, x []*big.Rat) (best int) {
	var most *big.Rat
	for i, score := range scores {
		if value := score.Eval(x); most == nil || value.Cmp(most) > 0 {
			best, most = i, value
		}
	}
	return best
}
