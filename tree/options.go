package tree

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"runtime"

	"eqtree/lp"
	"eqtree/tree/internal/build"
	"eqtree/tree/prune"
)

// A Strategy is a way to find dead branches. All give the same function, and all
// but Interval and None the same tree.
type Strategy string

// The strategies.
const (
	Auto     Strategy = "auto"     // whichever of Vertex and Simplex is faster
	Vertex   Strategy = "vertex"   // the solver, on cells kept as their vertices where it can
	Simplex  Strategy = "simplex"  // the solver, on cells kept as a warm simplex
	Interval Strategy = "interval" // the domain's bounding box alone; dead branches remain
	After    Strategy = "after"    // the solver, after the full tree has been built
	None     Strategy = "none"     // nothing: the full tree
)

// A Compression says how far a tree is made smaller. Interval and None ignore it.
type Compression string

// The levels of compression, all lossless.
const (
	Prune Compression = "prune" // one leaf per reachable activation pattern
	Merge Compression = "merge" // also collapses exactly equal siblings
	Best  Compression = "best"  // also searches for a smaller tree
)

// DefaultMaxLeaves is the number of regions after which a build gives up.
const DefaultMaxLeaves = 100_000_000

// BuildOptions configure a build. The zero value is the default of each.
type BuildOptions struct {
	Strategy  Strategy    // default Auto
	Compress  Compression // default Merge
	Workers   int         // default all cores
	MaxLeaves int64       // default DefaultMaxLeaves; counts regions visited
	// Resume continues from the work that an unfinished build left beside the
	// output file, if there is any.
	Resume bool
	// Progress, if set, is called many times a second, never concurrently. The
	// estimate of the total is 0 until there is one.
	Progress func(regions int64, estimate float64)
	// Warn, if set, is told what a user should know while a build goes on.
	Warn func(message string)
	// Pruner, if set, finds the dead branches in place of a Strategy. It runs on one
	// worker, and cannot be resumed or split. Its tree is not compressed, and lists
	// the pruner's soundness among what was assumed.
	Pruner prune.Strategy
}

// A Summary describes a finished build.
type Summary struct {
	Domain        string // in one line
	Leaves, Nodes int64
	Depth         int
	FullNodes     *big.Int // without any pruning
	// Stages gives the size after each step of compression, the first being the
	// regions that were visited. Under Merge, a subtree whose outcome bounds could
	// tell counts as one.
	Stages []Stage
	// Branches that were never built: because of the path and the convex part of
	// the domain, and because of the rest of the domain.
	PrunedLinear, PrunedBoolean int64
	// The solvers' work in this process. It varies with the scheduling.
	LPCalls, Pivots, SATCalls, ExactFallbacks int64
}

// A Stage is a step of compression and the leaves that it left.
type Stage struct {
	Name   string `json:"name"`
	Leaves int64  `json:"leaves"`
}

// settle fills in the defaults, and returns the builder's method.
func (o *BuildOptions) settle() (method build.Method, err error) {
	const maxWorkers = 1024 // each has its own solver, and more would only wait
	if o.Pruner != nil {
		if o.Strategy != "" || o.Resume || o.Workers > 1 {
			return method, errors.New("a Pruner takes the place of the Strategy, runs on one worker and cannot be resumed; leave those options unset")
		}
		method.Pruning, method.Pruner, o.Workers = build.Foreign, o.Pruner, cmp.Or(o.Workers, 1)
	}
	o.Strategy, o.Compress = cmp.Or(o.Strategy, Auto), cmp.Or(o.Compress, Merge)
	o.Workers, o.MaxLeaves = min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), maxWorkers), cmp.Or(o.MaxLeaves, DefaultMaxLeaves)
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	switch o.Strategy {
	case Auto:
	case Vertex:
		method.Cells = lp.Vertices
	case Simplex:
		method.Cells = lp.Simplex
	case Interval:
		method.Pruning = build.Interval
	case After:
		method.Pruning = build.After
	case None:
		method.Pruning = build.None
	default:
		return method, fmt.Errorf("there is no strategy %q; use auto, vertex, simplex, interval, after or none", o.Strategy)
	}
	switch {
	case o.Compress != Prune && o.Compress != Merge && o.Compress != Best:
		return method, fmt.Errorf("there is no compression %q; use prune, merge or best", o.Compress)
	case o.Workers < 0 || o.MaxLeaves < 0:
		return method, fmt.Errorf("the number of workers and the limit on leaves must be positive, not %d", min(int64(o.Workers), o.MaxLeaves))
	case o.Strategy == Interval || o.Strategy == None || o.Pruner != nil:
		o.Compress = Prune
	}
	method.Merge = o.Compress != Prune
	method.Exhaustive = o.Compress == Best // its budget follows the number of regions
	return method, nil
}
