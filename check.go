package eqtree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"eqtree/internal/checker/mismatch"
	"eqtree/internal/expr"
	"eqtree/internal/fault"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/verify/check"
)

// CheckOptions adjust a check. The zero value checks a tree on its own domain.
type CheckOptions struct {
	// Of the Options, Specs, Text and Box replace the tree's domain, and may widen it.
	// Assume and Fix narrow it, and so does a Box of only some inputs.
	// Read applies to Model.
	Options
	// Model, if set, is the path of the model whose network the tree must hold.
	Model   string
	Workers int // 0 means every core
	// Progress, if set, is told now and then how many regions are done, or for a simplified
	// tree how many parts. Several goroutines may call it at once.
	Progress func(regions int64)
}

// Check proves that the tree file at path equals its network on the whole domain,
// or if it is simplified, that it keeps its bounds there. The code shares no search or
// geometry with what made the tree. A false tree gives a result with a Failure, and
// no error. A bound that is neither proved nor refuted is an error, for IsNoAnswer.
func Check(ctx context.Context, path string, options CheckOptions) (*check.Result, error) {
	if flag := firstFlag(options.Read); flag != "" && options.Model == "" {
		return nil, fmt.Errorf("%s says how to read a model, so it needs --model", flag)
	}
	proof := check.Options{Workers: options.Workers, Progress: options.Progress}
	p, err := load(ctx, options.Options, func(l *loader) (*Policy, error) {
		return l.openTree(path, func(p *Policy) (err error) {
			if options.Model != "" {
				proof.Model, err = l.readCheckedModel(options.Model, p.model)
			}
			if err == nil && l.hasInvariants() {
				p.spec, err = l.parseCheckedDomain(p)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	if p, err = p.Enclosed(ctx); err != nil {
		return nil, err
	}
	proof.Spec = p.spec
	result, err := stream.Call(ctx, func() (*check.Result, error) { return checkFile(ctx, path, proof, p.tree.Simplified() != nil) })
	if errors.Is(err, check.ErrEmptyDomain) {
		// The solver can name the lines that conflict, unless the network is part of it.
		if conflict := p.Validate(ctx); conflict != nil && !fault.IsNoAnswer(conflict) {
			return nil, conflict
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// readCheckedModel reads a model as the build did, and gives its bounds to the tree's.
func (l *loader) readCheckedModel(path string, held *network.Model) (*network.Network, error) {
	model, err := l.readModel(path)
	if err != nil {
		return nil, err
	}
	if held.Network.Final == network.Argmax {
		_ = chooseByArgmax(model.Network) // as an `action` line does; a refusal shows as a mismatch
	}
	if model.Network.Inputs() == held.Network.Inputs() {
		held.Lower, held.Upper = model.Lower, model.Upper
	}
	return model.Network, nil
}

// parseCheckedDomain reads the invariants as a build would. They may also use the tree's names.
func (l *loader) parseCheckedDomain(p *Policy) (*invariants.Spec, error) {
	sources, err := l.readSpecs()
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 && l.Box == "" {
		return l.parse(p.model, p.spec.Text, nil)
	}
	named, namedErr := l.parse(p.model, p.spec.Naming(), sources)
	if len(sources) == 0 && namedErr == nil && named.HasPartialBox() {
		return l.parse(p.model, p.spec.Text, nil)
	} else if len(sources) == 0 || namedErr == nil && p.model.Lower == nil && p.model.Upper == nil {
		return named, namedErr
	}
	spec, err := l.parse(p.model, "", sources)
	if err != nil && namedErr == nil {
		return named, nil
	}
	return spec, err
}

func checkFile(ctx context.Context, path string, options check.Options, isSimplified bool) (*check.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.WithoutPath(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, fault.WithoutPath(err)
	}
	if isSimplified && options.Model != nil {
		if result, err := compareSimplified(file, info.Size(), options); result != nil || err != nil {
			return result, err
		}
		options.Model = nil
	}
	return check.Tree(ctx, file, info.Size(), options)
}

// compareSimplified returns the failed check of a simplified tree that does not hold
// the model's network, and else nil.
func compareSimplified(in io.ReaderAt, size int64, options check.Options) (*check.Result, error) {
	file, err := treefile.ReadSimplified(in, size)
	if err != nil {
		return nil, err
	}
	model, err := expr.Store(options.Model)
	if err != nil {
		return nil, err
	}
	difference, total := mismatch.Sources(file.Source, model), file.Tree.Root.Total()
	if difference == "" {
		return nil, nil
	}
	return &check.Result{
		Failure: &check.Failure{Mismatch: difference}, Spec: options.Spec, Leaves: int64(total.Leaves), Simplified: &check.Simplified{Bound: total.Bound},
	}, nil
}
