package build

import (
	"context"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// A Visitor follows a walk through the pruned tree. A path has a T or an E for the
// side taken at each rule. Paths and signs are valid during the call only.
type Visitor interface {
	// Rule returns the sides to go on to, which must be one or both.
	Rule(path []byte, form exact.Vector) (then, otherwise bool)
	Leaf(path []byte, signs pattern.Signs)
}

// Visit goes through the pruned tree depth first, then before else, and keeps none
// of it. An empty domain has no leaves.
func Visit(ctx context.Context, net *network.Network, spec *invariants.Spec, v Visitor) error {
	j, err := NewJob(ctx, net, spec, Method{})
	if err != nil {
		return ctx.Err()
	}
	w, release, err := j.newScout(ctx)
	if err != nil {
		return ctx.Err()
	}
	defer release()
	w.route = func(r *rule) (then, otherwise bool) { return v.Rule(w.path, RuleForm(w.deriver(), r.label, w.signs)) }
	w.arrive = func(treefile.Label) {
		w.out = w.out[:0]
		if ctx.Err() == nil { // after that, the walker's answers mean nothing
			v.Leaf(w.path, w.signs)
		}
	}
	w.walk(new(subtree))
	return ctx.Err()
}
