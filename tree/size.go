package tree

import (
	"cmp"
	"context"
	"errors"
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
	// An estimate takes about this long, and at most this many random descents.
	estimateTime    = time.Second
	estimateSamples = 4000
	// The first descent may go on for this long.
	longestDescent = 3 * time.Second
	// A build estimates its size once it has lasted this long, so short builds pay
	// nothing. It does so again, and better, when it has lasted longBuild.
	estimateAfter, longBuild = time.Second, 16 * time.Second
	// A build stops if a cautious estimate is farPast times its limit, or any
	// estimate beyondChance times: an unbiased guess is that much too high once in so many.
	farPast, beyondChance = 10, 1e6

	smallerDomain = "tighten the invariants, fix some inputs with --fix, fit a small tree with `simplify`, or use `verify` and `reach`, which need no tree"
)

// An Estimate is a guess from random descents. It is usually within a factor of two for trees
// that fit on a disk, tends to be low for larger ones, and is infinite past 10^308.
type Estimate struct {
	Leaves float64 // of the Prune tree
	// A build with the default options visits so many regions, which one worker does in so many seconds.
	Regions, Seconds float64
	// Unfinished tells that no descent came to a leaf in time. The truth is then far larger.
	Unfinished bool
}

// EstimateBuild guesses the size of a tree, and the time to build it, in a few seconds at most.
func EstimateBuild(ctx context.Context, model *network.Model, spec *invariants.Spec) (Estimate, error) {
	b, err := newBuilder(ctx, model, spec, BuildOptions{})
	if err != nil {
		return Estimate{}, err
	}
	usual, err := b.estimate(ctx, estimateTime)
	pruned := usual
	if err == nil && b.job.Foresees() && usual.Samples > 0 {
		b.job.Merge = false
		pruned, err = b.estimate(ctx, estimateTime)
	}
	return Estimate{max(pruned.Regions, usual.Regions), usual.Regions, usual.Seconds, pruned.Samples == 0}, b.explain(ctx, err, 0)
}

// EstimateLeaves returns the Leaves of EstimateBuild.
func EstimateLeaves(ctx context.Context, model *network.Model, spec *invariants.Spec) (float64, error) {
	estimate, err := EstimateBuild(ctx, model, spec)
	return estimate.Leaves, err
}

func (b *builder) estimate(ctx context.Context, limit time.Duration) (build.Estimate, error) {
	estimate, err := stream.Call(ctx, func() (build.Estimate, error) {
		descending, cancel := context.WithTimeout(ctx, longestDescent)
		defer cancel()
		estimate, err := b.job.Estimate(descending, limit, estimateSamples)
		if errors.Is(err, context.DeadlineExceeded) {
			err = nil
		}
		return estimate, err
	})
	return estimate, cmp.Or(ctx.Err(), err)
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
	estimates int
	estimate  float64
	warned    bool
}

func newWatch(ctx context.Context, b *builder) *watch {
	return &watch{ctx: ctx, builder: b, start: time.Now()}
}

func (w *watch) progress(regions int64) error {
	options, due := &w.builder.options, [...]time.Duration{estimateAfter, longBuild}
	if w.estimates < len(due) && w.builder.share == "" && options.Pruner == nil && time.Since(w.start) > due[w.estimates] && w.ctx.Err() == nil {
		if err := w.judge(min(due[w.estimates]/5, estimateTime)); err != nil {
			return err
		}
		w.estimates++
	}
	if options.Progress != nil {
		options.Progress(regions, w.estimate)
	}
	return nil
}

func (w *watch) judge(effort time.Duration) error {
	const day = 24 * 3600
	b := w.builder
	estimate, _ := b.estimate(w.ctx, effort) // a build does without one
	limit, seconds, about := float64(b.options.MaxLeaves), estimate.Seconds/float64(b.options.Workers), "about "
	if estimate.Samples > 0 {
		w.estimate = estimate.Regions
	} else {
		about = "over "
	}
	regions := about + display.Roughly(estimate.Regions) + " regions on this domain"
	switch {
	case estimate.Low > farPast*limit || estimate.Regions > beyondChance*limit:
		return b.tooLarge(regions + ", far more")
	case w.warned || w.ctx.Err() != nil:
		return nil
	case estimate.Regions > limit:
		b.options.Warn("this build is unlikely to finish: " + b.tooLarge(regions+", more").Error())
	case estimate.Samples == 0:
		b.options.Warn(fmt.Sprintf("this build is unlikely to finish: the way to one leaf takes over %v; %s", longestDescent, smallerDomain))
	case seconds > day:
		b.options.Warn(fmt.Sprintf("this build will take about %s, for %s; %s", display.Duration(seconds), regions, smallerDomain))
	default:
		return nil
	}
	w.warned = true
	return nil
}
