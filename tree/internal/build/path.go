package build

// This file builds the one path of the pruned tree that a point takes.
//
// A build asks about every open unit below every rule, since both subtrees gain from
// the answers. On one path that would be a quadratic number of questions. A unit that
// is not zero at the point must get the sign that it has there, so its one question can
// wait for its turn: is the other sign possible too? A unit that may be zero there is
// asked as in a build, since its sign depends on the rule below which it was settled.

import (
	"context"
	"math/big"

	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// A Step is a rule on a path, and the side taken. Its pattern is the path's.
type Step struct {
	Label treefile.Label
	Then  bool
}

// Path returns the rules that the pruned tree asks of a point of the domain, and
// the activation pattern of its leaf, without building the rest of the tree.
// clearSigns has each unit's sign at the point, or 0 where that is in doubt.
func Path(ctx context.Context, net *network.Network, spec *invariants.Spec, point []*big.Rat, clearSigns []int) ([]Step, pattern.Signs, error) {
	j, err := NewJob(ctx, net, spec, Method{})
	if err != nil {
		return nil, nil, err
	}
	w, release, err := j.newScout(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer release()
	var steps []Step
	w.atPoint = clearSigns
	w.route = func(r *rule) (then, otherwise bool) {
		if r.label.Kind == treefile.UnitRule && w.atPoint[r.label.Index] != 0 {
			then = w.atPoint[r.label.Index] > 0
		} else {
			then = RuleForm(w.deriver(), r.label, w.signs).Eval(point).Sign() > 0
		}
		steps = append(steps, Step{r.label, then})
		return then, !then
	}
	w.walk(new(subtree))
	return steps, w.signs, ctx.Err()
}

// waiting marks the units of a batch whose question waits for their turn.
func (w *walker) waiting(layer int, batch []int32) (mask uint64) {
	if w.atPoint == nil {
		return 0
	}
	for i, unit := range batch {
		if w.atPoint[w.first[layer]+int(unit)] != 0 {
			mask |= 1 << i
		}
	}
	return mask
}

// settleWaiting decides the open units in turn, up to the first that can take both signs.
func (w *walker) settleWaiting(s *stage, f *frame) {
	for ; len(f.open) > 0; f.open = f.open[1:] {
		unit := int(f.open[0])
		sign := w.atPoint[w.first[s.layer]+unit]
		if s.forms.Get(unit, &f.rule); sign == 0 || w.region.Admits(linear.Row{Form: &f.rule, Sign: float64(-sign), Strict: true}) {
			return
		}
		w.decide(s, unit, sign > 0)
	}
}
