// Package check proves that a tree file equals its network on a whole domain. It
// shares no search or geometry with the builder, and needs no history of the
// build. docs/check.md states what is proved and what is trusted.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"runtime"

	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// ErrEmptyDomain is the error for assumptions that no input satisfies.
var ErrEmptyDomain = errors.New("no input satisfies the assumptions, so there is nothing to check")

// Options adjust a check. The zero value checks a tree on its own domain.
type Options struct {
	// Spec replaces the tree's domain, and may be wider.
	Spec *invariants.Spec
	// Model must be the network that the tree holds, weight for weight.
	Model *network.Network
	// Workers is the number of goroutines, or 0 for one per core.
	Workers int
	// Progress is told now and then how many regions are done. Several
	// goroutines may call it at once.
	Progress func(regions int64)
}

// A Result is the verdict of a check.
type Result struct {
	Failure *Failure         // nil if the tree is proved
	Spec    *invariants.Spec // the domain of the verdict
	Leaves  int64
	// Regions counts the network's regions that were compared with the tree. A merged
	// leaf holds several, and one that a rule cuts counts once for each leaf.
	Regions int64
	// RoundedCertificates and ExactCertificates count the linear programs whose
	// answers were confirmed with error bounds, and without any rounding.
	RoundedCertificates, ExactCertificates int64
}

// A Failure shows that a tree is not the network.
type Failure struct {
	// Mismatch says how the network in the tree differs from Options.Model. If it
	// is empty, the tree differs from the network that it holds.
	Mismatch string
	// Input is a point of the domain where the answers differ. It and the fields
	// below may be absent after a Mismatch.
	Input []*big.Rat
	// Path holds, for each rule from the root to the leaf that answers at Input,
	// whether its then branch is taken.
	Path []bool
	// Leaf counts the leaves before that one, with then branches first.
	Leaf          int64
	Tree, Network Answer
}

// An Answer is what a tree or a network gives at a point.
type Answer struct {
	Action int        // under argmax, and else -1
	Raw    []*big.Rat // the outputs before the final step; an action leaf has none
}

// Tree checks the tree file in the first size bytes of in. A tree that is not the
// network gives a Result with a Failure; a damaged file gives an error.
func Tree(ctx context.Context, in io.ReaderAt, size int64, options Options) (*Result, error) {
	file, err := treefile.Open(in, size)
	if err != nil {
		return nil, err
	}
	if err := confirmStructure(ctx, file); err != nil {
		return nil, err
	}
	result := &Result{Leaves: file.Leaves}
	if result.Spec, err = domainOf(file, options.Spec); err != nil {
		return nil, err
	}
	if options.Model != nil {
		if result.Failure, err = compareModel(ctx, file, result.Spec, options.Model); err != nil {
			return nil, err
		} else if result.Failure != nil {
			return result, nil
		}
	}
	if options.Workers < 1 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	outcome, err := prove(ctx, file, result.Spec, options.Workers, options.Progress)
	if err != nil {
		return nil, err
	}
	result.Regions, result.RoundedCertificates, result.ExactCertificates = outcome.Regions, outcome.Rounded, outcome.Exact
	if outcome.Witness != nil {
		if result.Failure, err = explain(ctx, file, result.Spec, outcome.Witness); err != nil {
			return nil, err
		}
	} else if !outcome.Inhabited {
		return nil, ErrEmptyDomain
	}
	return result, nil
}

func domainOf(file *treefile.File, given *invariants.Spec) (*invariants.Spec, error) {
	net := file.Network
	if given == nil {
		return invariants.Parse(invariants.Options{
			Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset, Base: file.Domain,
		})
	}
	if given.Inputs != net.Inputs() || given.Outputs != net.Outputs() {
		return nil, fmt.Errorf("the assumptions are for %d inputs and %d outputs, but the tree has %d and %d", given.Inputs, given.Outputs, net.Inputs(), net.Outputs())
	}
	return given, nil
}

// confirmStructure reads every block and node, those of dead branches included.
func confirmStructure(ctx context.Context, file *treefile.File) error {
	leaves, depth, err := measure(ctx, file, file.Root)
	if err != nil {
		return err
	}
	if leaves != file.Leaves || depth != file.Depth {
		return fmt.Errorf("the tree file is damaged (it claims %d leaves and depth %d, but has %d and %d); copy or build it again", file.Leaves, file.Depth, leaves, depth)
	}
	return file.ConfirmChecksums(ctx)
}

// measure returns the subtree's leaves, and the rules above the deepest of them.
func measure(ctx context.Context, file *treefile.File, ref treefile.Ref) (leaves int64, depth int, err error) {
	for stack := []treefile.Ref{ref}; len(stack) > 0; {
		ref, stack = stack[len(stack)-1], stack[:len(stack)-1]
		node, err := file.Node(ref)
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return 0, 0, err
		}
		if node.IsLeaf() {
			leaves, depth = leaves+1, max(depth, ref.Depth)
		} else {
			stack = append(stack, node.Then, node.Else)
		}
	}
	return leaves, depth, nil
}
