package build

import (
	"cmp"
	"context"
	"math/big"

	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

// newScout returns a walker whose nodes are thrown away. It stops when the
// context ends, until release is called.
func (j *Job) newScout(ctx context.Context) (w *walker, release func() bool, err error) {
	scouting := *j
	if scouting.Merge = false; j.Pruning == After {
		scouting.Pruning = During
	}
	if w = scouting.newWalker(ctx); w == nil {
		return nil, nil, cmp.Or(ctx.Err(), ErrEmpty)
	}
	w.attend = func() { w.stopped = true }
	return w, context.AfterFunc(ctx, func() { w.attention.Store(true) }), nil
}

// A Step is a rule on a path, and the side taken. Its pattern is the path's.
type Step struct {
	Label treefile.Label
	Then  bool
}

// Path returns the rules that the pruned tree asks of a point of the domain, and
// the activation pattern of its leaf, without building the rest of the tree.
func Path(ctx context.Context, net *network.Network, spec *invariants.Spec, point []*big.Rat) ([]Step, pattern.Signs, error) {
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
	w.route = func(r *rule) (then, otherwise bool) {
		then = RuleForm(w.deriver(), r.label, w.signs).Eval(point).Sign() > 0
		steps = append(steps, Step{r.label, then})
		return then, !then
	}
	w.walk(new(subtree))
	return steps, w.signs, ctx.Err()
}

// Explain returns the error for a domain that a build found empty after this many
// regions. It lists assumptions that conflict, given the network.
func Explain(ctx context.Context, net *network.Network, spec *invariants.Spec, regions int64) error {
	if err := solver.RequireSatisfiable(ctx, spec); err != nil {
		return err
	}
	// With fewer assumptions the domain can be vast, so a line stays on the list
	// unless a search of modest size shows that it can go.
	budget := 10*regions + 100_000
	conflict, err := solver.ConflictUnder(spec, func(subset *invariants.Spec) (bool, error) {
		if subset == spec {
			return false, nil
		}
		return mayReachLeaf(ctx, net, subset, budget), ctx.Err()
	})
	if err != nil {
		return err
	}
	return solver.ConflictError(conflict)
}

func mayReachLeaf(ctx context.Context, net *network.Network, spec *invariants.Spec, budget int64) bool {
	j, err := NewJob(ctx, net, spec, Method{})
	if err != nil {
		return false
	}
	w, release, err := j.newScout(ctx)
	if err != nil {
		return false
	}
	defer release()
	w.arrive = func(treefile.Label) { w.stopped = true }
	w.route = func(*rule) (then, otherwise bool) {
		w.stopped = w.visited > budget
		return true, true
	}
	w.walk(new(subtree))
	return w.stopped
}
