package tree

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"slices"

	"eqtree/internal/atomicfile"
	"eqtree/internal/fault"
	"eqtree/internal/formula"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree/internal/build"
)

// Build writes the tree of a model on a spec's domain to a file, whole or not at
// all. Equal input gives the same bytes on any machine.
//
// A build that lasts over a second keeps its work in path + ".partial". That file
// is removed on success, and is otherwise what BuildOptions.Resume continues from.
// While one build writes to a path, any other is refused.
func Build(ctx context.Context, model *network.Model, spec *invariants.Spec, path string, options BuildOptions) (*Summary, error) {
	unlock, err := claim(path, options)
	if err != nil {
		return nil, err
	}
	defer unlock()
	b, err := newBuilder(ctx, model, spec, options)
	if err != nil {
		return nil, err
	}
	ledger, err := b.openLedger(ctx, path)
	if err != nil {
		return nil, err
	}
	summary, err := b.complete(ctx, ledger, toFile(ctx, path))
	return summary, b.closeLedger(ledger, path, err)
}

// BuildInMemory is Build for a tree that needs no file.
func BuildInMemory(ctx context.Context, model *network.Model, spec *invariants.Spec, options BuildOptions) (*Tree, *Summary, error) {
	b, err := newBuilder(ctx, model, spec, options)
	if err != nil {
		return nil, nil, err
	}
	var file bytes.Buffer
	summary, err := b.complete(ctx, build.NewLedger(), func(fill func(io.Writer) error) error { return fill(&file) })
	if err != nil {
		return nil, nil, err
	}
	t, err := FromBytes(file.Bytes())
	return t, summary, err
}

// A builder takes one tree from the network to the file.
type builder struct {
	options BuildOptions
	header  treefile.Header
	spec    *invariants.Spec
	job     *build.Job
	share   string // names the part, if it builds only one
}

func newBuilder(ctx context.Context, model *network.Model, spec *invariants.Spec, options BuildOptions) (*builder, error) {
	net := model.Network
	method, err := options.settle()
	if err == nil {
		err = cmp.Or(net.Validate(), formula.RequireLinear(spec))
	}
	if err != nil {
		return nil, err
	}
	if spec.Inputs != net.Inputs() || spec.Outputs != net.Outputs() || (spec.Actions != nil) != (net.Final == network.Argmax) {
		return nil, errors.New("the invariants were parsed for another network, or for another final step")
	}
	b := &builder{options: options, header: treefile.Header{Network: net, Domain: spec.Text, Assumed: model.Assumed}, spec: spec}
	if options.Pruner != nil {
		b.header.Assumed = append(slices.Clip(model.Assumed), fmt.Sprintf("the strategy %s pruned only dead branches; `eqtree check` decides whether the tree is right", options.Pruner.Name()))
	}
	if method.Pruning != build.During { // its walk would not notice an empty domain at once
		if err := stream.Do(ctx, func() error { return solver.RequireSatisfiable(ctx, spec) }); err != nil {
			return nil, err
		}
	}
	if err := b.refuseFullTree(); err != nil {
		return nil, err
	}
	b.job, err = build.NewJob(ctx, net, spec, method)
	return b, b.explain(ctx, err, 0)
}

const (
	partialEnding = ".partial"
	// workFormat marks unfinished builds and parts. It must change whenever a
	// release changes their records, or the nodes that a path leads to.
	workFormat = "eqtree-work-1"
)

// claim makes this build the one writer of an output and of its journal.
func claim(path string, options BuildOptions) (unlock func(), err error) {
	if err := atomicfile.CheckTarget(path); err != nil || atomicfile.InPlace(path) {
		return func() {}, err
	}
	if unlock, err = atomicfile.Lock(path); !errors.Is(err, errors.ErrUnsupported) {
		return unlock, err
	}
	if options.Warn != nil {
		options.Warn(fmt.Sprintf("the file system of %s has no locks; see to it that no other eqtree writes there", path))
	}
	return func() {}, nil
}

func (b *builder) openLedger(ctx context.Context, path string) (*build.Ledger, error) {
	if atomicfile.InPlace(path) || b.options.Pruner != nil {
		return build.NewLedger(), nil
	}
	path += partialEnding
	ledger := build.NewJournaledLedger(path, b.identity)
	_, err := os.Stat(path)
	switch found := err == nil; {
	case found && b.options.Resume:
		if err := ledger.Resume(ctx, b.job); errors.Is(err, build.ErrOtherJob) {
			return nil, fmt.Errorf("%s is from another model, domain or --compress, or another release; repeat the first command, or drop --resume to start again", path)
		} else if err != nil {
			return nil, fault.NoAnswer(fmt.Errorf("cannot resume from %s: %w", path, err))
		}
	case found:
		b.options.Warn(fmt.Sprintf("starting again, though %s holds an unfinished build; --resume would continue it", path))
	case b.options.Resume:
		b.options.Warn(fmt.Sprintf("there is no %s to resume from, so this build starts at the beginning", path))
	}
	return ledger, nil
}

// closeLedger keeps the work of a build that ran out of time or room.
func (b *builder) closeLedger(ledger *build.Ledger, path string, err error) error {
	if ledger.Close(fault.IsNoAnswer(err)) {
		b.options.Warn(fmt.Sprintf("the work so far is in %s; add --resume to continue", path+partialEnding))
	}
	return err
}

// identity names the nodes that the job yields.
func (b *builder) identity() []byte {
	tree := b.job.Pruning
	if tree == build.After {
		tree = build.During
	}
	return fmt.Appendf(nil, "%s %x %d %t %t %s", workFormat, sha256.Sum256(b.header.Encode()), tree, b.job.Merge, b.job.Exhaustive, b.share)
}

// A sink takes a file from the function that fills it.
type sink func(fill func(io.Writer) error) error

func toFile(ctx context.Context, path string) sink {
	return func(fill func(io.Writer) error) error { return atomicfile.Write(ctx, path, fill) }
}

// complete builds what the ledger lacks, and writes the tree.
func (b *builder) complete(ctx context.Context, ledger *build.Ledger, write sink) (*Summary, error) {
	work, err := b.run(ctx, ledger, []string{""})
	if err != nil {
		return nil, err
	}
	return b.write(ctx, ledger, work, write)
}

// write assembles and writes the tree of a complete ledger.
func (b *builder) write(ctx context.Context, ledger *build.Ledger, work build.Work, write sink) (*Summary, error) {
	nodes, err := stream.Call(ctx, func() (*build.Tree, error) { return b.job.Assemble(ctx, ledger) })
	if err != nil {
		return nil, b.explain(ctx, err, ledger.Regions())
	}
	summary := &Summary{
		Domain: b.spec.Summary, FullNodes: fullNodes(b.header.Network), Stages: []Stage{{string(Prune), nodes.Tally.Regions}},
		PrunedLinear: nodes.Tally.Pruned - nodes.Tally.Boolean, PrunedBoolean: nodes.Tally.Boolean,
		LPCalls: work.Programs, Pivots: work.Pivots, SATCalls: work.SATCalls, ExactFallbacks: work.Exact,
	}
	if b.job.Merge {
		summary.Stages = append(summary.Stages, Stage{string(Merge), nodes.Root.Leaves})
	}
	root, writeNodes, err := b.compress(ctx, nodes, summary)
	if err != nil {
		return nil, err
	}
	if root.Depth > treefile.MaxDepth {
		return nil, fault.NoAnswer(fmt.Errorf("the tree is deeper than the %d rules that a file can hold", treefile.MaxDepth))
	}
	summary.Leaves, summary.Nodes, summary.Depth = root.Leaves, 2*root.Leaves-1, root.Depth
	if err := write(func(w io.Writer) error { return treefile.Write(w, b.header.Encode(), root, writeNodes) }); err != nil {
		return nil, err
	}
	return summary, nil
}

func (b *builder) run(ctx context.Context, ledger *build.Ledger, prefixes []string) (build.Work, error) {
	watch := newWatch(ctx, b)
	work, err := b.job.Run(ctx, ledger, prefixes, build.Options{Workers: b.options.Workers, MaxRegions: b.options.MaxLeaves, Progress: watch.progress})
	return work, b.explain(ctx, err, 0)
}

// explain turns the builder's bare errors into ones with a cause and a cure.
func (b *builder) explain(ctx context.Context, err error, regions int64) error {
	switch {
	case errors.Is(err, build.ErrEmpty):
		return stream.Do(ctx, func() error { return build.Explain(ctx, b.header.Network, b.spec, regions) })
	case errors.Is(err, build.ErrTooMany):
		return b.tooLarge("more regions on this domain")
	}
	return err
}

func fullNodes(net *network.Network) *big.Int {
	nodes := build.FullLeaves(net)
	return nodes.Sub(nodes.Lsh(nodes, 1), big.NewInt(1))
}
