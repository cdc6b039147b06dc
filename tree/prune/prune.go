// Package prune is the interface for a pruning strategy of your own.
//
// The builder walks through the units depth first. Before it makes a rule, it asks
// the strategy whether one side is dead: whether no input of the domain that
// follows the path so far can take it. A strategy that says "dead" too seldom gets
// a larger tree of the same function. One that says it once too often gets a wrong
// tree, which the builder cannot notice.
//
// Give a strategy to [eqtree/tree.BuildOptions] to build with it, to
// [eqtree/benchmarks.Options] to compare it with the built-in ones, and to
// [eqtree/tree/prune/prunetest.Sound] to look for wrong answers. [eqtree.Check]
// judges a finished tree, and takes no strategy's word for anything.
// The module in examples/pruning does all four.
package prune

import (
	"context"
	"math/big"

	"eqtree/invariants"
)

// A Strategy is a way to find dead branches.
type Strategy interface {
	// Name is what results and messages call the strategy.
	Name() string
	// Start returns the empty path on a domain, once for each build. The context ends
	// when the build does, which then waits at most half a second for a call that is
	// under way. The inputs are the spec's first variables. To ignore an assumption is
	// always sound, since that only adds points.
	Start(ctx context.Context, domain *invariants.Spec) (Path, error)
}

// A Path is a stack of constraints on the domain. One goroutine calls it, and its
// answers need not be the same from one build to the next.
type Path interface {
	// Excludes reports whether it is proved that no input of the domain satisfies c
	// and every constraint on the stack. In doubt, it must return false. An error
	// ends the build.
	Excludes(c Constraint) (bool, error)
	// Push adds one side of a rule. It may leave no input, unless Excludes is complete.
	Push(c Constraint)
	// Pop undoes the latest Push.
	Pop()
}

// A Constraint is w·x + b > 0 over the network's inputs x, or ≥ 0 if it is not
// strict. A path may keep it, but must not change its numbers.
type Constraint struct {
	// Floats are w and then b, rounded. They may be infinite or NaN after an overflow.
	Floats []float64
	// Radius is at least the sum of |float - exact| over the Floats.
	Radius float64
	// Exact returns w and then b without rounding. Its first call costs a pass
	// through the network in big numbers.
	Exact  func() []*big.Rat
	Strict bool
}
