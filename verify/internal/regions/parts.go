package regions

import (
	"cmp"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/invariants"
	"eqtree/tree"
)

// A part is a share of a leaf on which the network is affine.
//
// A region is usually its own only part. But a tree's leaf may hold several: an
// action says nothing of the scores, and a formula is the network only where the
// tree's own assumptions about outputs hold.
type part struct {
	steps   []step
	outputs []exact.Vector // nil where they are unknown and not needed
}

// rules returns the conjunction of the part's steps.
func (p part) rules() *invariants.Formula {
	all := make([]*invariants.Formula, len(p.steps))
	for i, s := range p.steps {
		all[i] = s.formula()
	}
	return invariants.And(all...)
}

// ties gives the raw outputs their values on the part.
func (p part) ties(spec *invariants.Spec) *invariants.Formula {
	all := make([]*invariants.Formula, len(p.outputs))
	for i, output := range p.outputs {
		all[i] = invariants.Equal(invariants.Var(spec.Raw(i)), termOf(output))
	}
	return invariants.And(all...)
}

// A divider collects the parts of a leaf from the builder's walk.
type divider struct {
	*surveyor
	whole part
	rules []*rule
	parts []part
}

// divide returns the parts that the network has on the domain within a leaf.
func (s *surveyor) divide(whole part) ([]part, error) {
	within := *s.spec
	within.Assumptions = append(slices.Clip(within.Assumptions), invariants.Statement{Formula: whole.rules()})
	d := &divider{surveyor: s, whole: whole}
	err := tree.Visit(s.ctx, s.net, &within, d)
	return d.parts, cmp.Or(s.ctx.Err(), err)
}

func (d *divider) Rule(path []byte, form exact.Vector) (then, otherwise bool) {
	d.rules = append(d.rules[:len(path)], &rule{form: form, inPlace: d.inPlace(form)})
	return true, true
}

func (d *divider) Leaf(path []byte, signs pattern.Signs) {
	d.parts = append(d.parts, part{slices.Concat(d.whole.steps, stepsOf(d.rules, path)), outputsAt(d.ctx, d.net, d.deriver, signs)})
}
