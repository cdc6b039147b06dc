package tree

import (
	"context"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/build"
)

const (
	// An estimate takes at most this long, and this many random descents.
	estimateTime    = time.Second
	estimateSamples = 4000
	// A build estimates its size once it has lasted this long, and spends an
	// eighth of that on it, so short builds pay nothing.
	estimateAfter = 2 * time.Second
	// farPast is how many times the limit a cautious estimate must be to stop a build.
	farPast = 10

	smallerDomain = "tighten the invariants, fix some inputs with --fix, or use `verify` and `reach`, which need no tree"
)

// EstimateLeaves guesses the leaves of the Prune tree from about a second of
// random descents. The guess is usually within a factor of two for trees that fit
// on a disk, tends to be low for larger ones, and is infinite past 10^308.
func EstimateLeaves(ctx context.Context, model *network.Model, spec *invariants.Spec) (float64, error) {
	b, err := newBuilder(ctx, model, spec, BuildOptions{})
	if err != nil {
		return 0, err
	}
	estimate, err := b.estimate(ctx, estimateTime)
	return estimate.Regions, b.explain(ctx, err, 0)
}

func (b *builder) estimate(ctx context.Context, limit time.Duration) (build.Estimate, error) {
	return stream.Call(ctx, func() (build.Estimate, error) { return b.job.Estimate(ctx, limit, estimateSamples) })
}

// tooLarge blames the network only where the strategy keeps no dead branch.
func (b *builder) tooLarge(regions string) error {
	cause, cure := "the network has", "raise that, "+smallerDomain
	switch {
	case b.options.Pruner != nil:
		cause = "the strategy " + b.options.Pruner.Name() + " keeps"
	case b.options.Strategy == Interval:
		cause, cure = "--strategy interval keeps dead branches, so it visits", "use --strategy auto, which visits only those that the network has"
	}
	limit := display.Grouped(strconv.FormatInt(b.options.MaxLeaves, 10))
	return fault.NoAnswer(fmt.Errorf("%s %s than --max-leaves %s allows; %s", cause, regions, limit, cure))
}

// refuseFullTree stops a strategy that is bound to pass the limit.
func (b *builder) refuseFullTree() error {
	if b.options.Strategy != None && b.options.Strategy != After {
		return nil
	}
	leaves := build.FullLeaves(b.header.Network)
	if leaves.Cmp(big.NewInt(b.options.MaxLeaves)) <= 0 {
		return nil
	}
	count := fmt.Sprintf("2^%d", leaves.BitLen()-1)
	if leaves.IsUint64() {
		count += " = " + display.Grouped(leaves.String())
	}
	return fault.NoAnswer(fmt.Errorf("--strategy %s builds the full tree, whose %s leaves are more than --max-leaves %s; use --strategy auto",
		b.options.Strategy, count, display.Grouped(strconv.FormatInt(b.options.MaxLeaves, 10))))
}

// A watch reports a build's progress, and stops one that is hopeless.
type watch struct {
	ctx       context.Context
	builder   *builder
	start     time.Time
	estimated bool
	estimate  float64
}

func newWatch(ctx context.Context, b *builder) *watch {
	return &watch{ctx: ctx, builder: b, start: time.Now()}
}

func (w *watch) progress(regions int64) error {
	options := &w.builder.options
	if !w.estimated && w.builder.share == "" && options.Pruner == nil && time.Since(w.start) > estimateAfter && w.ctx.Err() == nil {
		w.estimated = true
		if err := w.judge(); err != nil {
			return err
		}
	}
	if options.Progress != nil {
		options.Progress(regions, w.estimate)
	}
	return nil
}

func (w *watch) judge() error {
	b := w.builder
	ctx, cancel := context.WithTimeout(w.ctx, estimateAfter)
	defer cancel()
	estimate, _ := b.estimate(ctx, estimateAfter/8) // a build does without one
	w.estimate = estimate.Regions
	if !(estimate.Low > farPast*float64(b.options.MaxLeaves)) {
		return nil
	}
	what := fmt.Sprintf("about %.1e regions on this domain, far more", estimate.Regions)
	if b.options.Compress == Prune {
		return b.tooLarge(what)
	}
	b.options.Warn(b.tooLarge(what).Error())
	return nil
}
