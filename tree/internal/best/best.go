package best

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"eqtree/internal/parallel"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/solver"
)

const (
	// partLeaves bounds a part, and so a worker's memory. Each border between
	// parts costs about one leaf.
	partLeaves = 4096
	// The budget is counted in shares. A share is one region that the build
	// visited, and a leaf takes no more than its part of them, nor than this many.
	mostShares = 4
	// A small tree gets these shares regardless: fewer where the domain is not
	// convex, since a question may then take a search.
	leastShares, leastGappedShares = 2000, 200
	// againBelow is the fraction of its leaves to which a tree of several parts must
	// shrink to be cut into parts again. So all rounds cost little more than one.
	againBelow = 4
	// grace is how long past a deadline a sketch may take to be fitted.
	grace = 700 * time.Millisecond
)

// A Tree is encoded nodes and their summary.
type Tree struct {
	treefile.Subtree
	Data []byte
}

// A Job is what Compress must know besides the tree. It is read-only.
type Job struct {
	Network *network.Network
	Domain  *solver.Domain
	Regions int64 // that the build visited
	Workers int
	// partLeaves, if set, replaces the bound of that name, so that tests need no large trees.
	partLeaves int
}

// A Result is a tree with the same function on the domain, and no more leaves.
type Result struct {
	Tree
	// Sketched is the number of leaves after the first split along boundaries.
	Sketched int64
	// Hurried tells that the context's deadline cut the search short.
	Hurried bool
}

// Compress improves a tree that has no dead branch. At the context's deadline it
// returns the best tree so far; any other end of the context is an error.
func (j *Job) Compress(ctx context.Context, tree Tree) (*Result, error) {
	exactly, stop := Outlast(ctx, grace)
	defer stop()
	result := &Result{Tree: tree}
	shares := j.sharesPerLeaf(tree.Leaves)
	for again := true; again; {
		r := &round{Job: j, ctx: ctx, exactly: exactly, tree: result.Tree, shares: shares, first: pattern.Number(j.Network)}
		smaller, err := r.run()
		if err != nil {
			return nil, err
		}
		again = len(r.parts) > 1 && smaller.Leaves <= result.Leaves/againBelow && ctx.Err() == nil
		result.Sketched = cmp.Or(result.Sketched, result.Leaves-r.sketchedAway.Load())
		if smaller.Leaves < result.Leaves {
			result.Tree = smaller
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	result.Hurried = ctx.Err() != nil
	return result, nil
}

func (j *Job) sharesPerLeaf(leaves int64) float64 {
	least := int64(leastShares)
	if !j.Domain.IsConvex() {
		least = leastGappedShares
	}
	return float64(max(min(j.Regions, mostShares*leaves), least)) / float64(leaves)
}

// Outlast returns a context that ends at once when ctx is cancelled, but only some
// time after its deadline.
func Outlast(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			select {
			case <-time.After(by):
			case <-longer.Done():
			}
		}
		cancel()
	})
	return longer, func() { stop(); cancel() }
}

// A round improves each part of a tree once.
type round struct {
	*Job
	ctx, exactly context.Context // of the search, and of the exact work that finishes it
	first        pattern.Numbering
	tree         Tree
	nodes        *treefile.Nodes
	shares       float64 // per leaf
	parts        []*part
	sketchedAway atomic.Int64
}

func (r *round) run() (Tree, error) {
	r.nodes = treefile.InMemory(r.Network, r.tree.Data)
	top, err := r.carve(treefile.Ref{End: r.tree.Size, Signs: r.tree.Signs}, nil)
	if err != nil || r.ctx.Err() != nil {
		return r.tree, err
	}
	// The largest go first, so that the workers finish together.
	slices.SortStableFunc(r.parts, func(a, b *part) int { return b.leaves() - a.leaves() })
	workers, errs := make([]*worker, r.Workers), make([]error, len(r.parts))
	parallel.For(r.Workers, len(r.parts), func(t parallel.Task) bool {
		if workers[t.Worker] == nil {
			workers[t.Worker] = r.newWorker()
		}
		errs[t.Index] = workers[t.Worker].improve(r.parts[t.Index])
		return errs[t.Index] == nil
	})
	if errors.Is(r.ctx.Err(), context.Canceled) {
		return r.tree, r.ctx.Err()
	}
	if err := cmp.Or(errs...); err != nil || !slices.ContainsFunc(r.parts, func(p *part) bool { return p.improved != nil }) {
		return r.tree, err
	}
	var smaller Tree
	smaller.Data = r.assemble(nil, top, &smaller.Subtree)
	return smaller, nil
}
