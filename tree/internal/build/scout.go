package build

import (
	"cmp"
	"context"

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
