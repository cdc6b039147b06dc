package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"runtime"

	"eqtree/internal/checker/distance"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// ErrEmptyDomain is the error for assumptions that no input satisfies.
var ErrEmptyDomain = distance.ErrEmptyDomain

// Options adjust a check. The zero value checks a tree on its own domain.
type Options struct {
	// Spec replaces the tree's domain, and may be wider.
	Spec *invariants.Spec
	// Model must be the network that the tree holds, weight for weight. For a
	// simplified tree it is an error: eqtree.Check compares those.
	Model *network.Network
	// Workers is the number of goroutines, or 0 for one per core.
	Workers int
	// Progress is told now and then how many regions are done, or for a simplified
	// tree how many parts. Several goroutines may call it at once.
	Progress func(regions int64)
}

// A Result is the verdict of a check.
type Result struct {
	Failure *Failure         // nil if the tree is proved
	Spec    *invariants.Spec // the domain of the verdict
	Leaves  int64
	// Regions counts the network's regions that were compared with the tree. A merged
	// leaf holds several, and one that a rule cuts counts once for each leaf. All those in
	// a cell that bounds have proved count as one.
	Regions int64
	// RoundedCertificates and ExactCertificates count the linear programs whose
	// answers were confirmed with error bounds, and without any rounding.
	RoundedCertificates, ExactCertificates int64
	// Simplified is nil for an exact tree. Otherwise the tree is not the network even if
	// it is proved, and no regions or certificates are counted.
	Simplified *Simplified
}

// Simplified is what the check of a simplified tree was about.
type Simplified struct {
	Bound float64 // the largest that a leaf claims; +Inf if one claims nothing
	Parts int64   // into which the proof cut the leaves; 0 after a Failure
}

// A Failure shows that a tree is not what it claims to be.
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
	// Excess is set if a simplified tree errs by more than its bound at Input.
	Excess *Excess
}

// An Excess is a leaf's false Bound, and a larger number that the Error is proved to reach.
type Excess struct{ Bound, Error float64 }

// An Answer is what a tree or a network gives at a point.
type Answer struct {
	Action int        // under argmax, and else -1
	Raw    []*big.Rat // the outputs before the final step; an action leaf has none
	// Outputs takes the place of Raw if the tree is simplified. It estimates the outputs
	// after the final step, or the network's scores.
	Outputs []float64
}

// Tree checks the tree file in the first size bytes of in. A false tree gives a
// Result with a Failure. A damaged file gives an error, and so does a simplified
// tree's bound that is neither proved nor refuted.
func Tree(ctx context.Context, in io.ReaderAt, size int64, options Options) (*Result, error) {
	if options.Workers < 1 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	file, err := treefile.Open(in, size)
	if errors.Is(err, treefile.ErrSimplified) {
		file, err := treefile.ReadSimplified(in, size)
		if err != nil {
			return nil, err
		}
		return checkSimplified(ctx, file, options)
	} else if err != nil {
		return nil, err
	}
	if err := confirmStructure(ctx, file); err != nil {
		return nil, err
	}
	result, net := &Result{Leaves: file.Leaves}, file.Network
	own := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset, Base: file.Domain}
	if result.Spec, err = domainOf(own, options.Spec); err != nil {
		return nil, err
	}
	if options.Model != nil {
		if result.Failure, err = compareModel(ctx, file, result.Spec, options.Model); err != nil {
			return nil, err
		} else if result.Failure != nil {
			return result, nil
		}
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

func domainOf(own invariants.Options, given *invariants.Spec) (*invariants.Spec, error) {
	if given == nil {
		return invariants.Parse(own)
	}
	if given.Inputs != own.Inputs || given.Outputs != own.Outputs {
		return nil, fmt.Errorf("the assumptions are for %d inputs and %d outputs, but the tree has %d and %d", given.Inputs, given.Outputs, own.Inputs, own.Outputs)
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
