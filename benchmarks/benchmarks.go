// Package benchmarks compares the pruning strategies, on any networks or on those
// of the NN2EQCDT paper's experiment, and writes the runs as tables, CSV and plots.
package benchmarks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"slices"
	"strings"
	"time"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/prune"
)

// A Case is a network on a domain.
type Case struct {
	Name       string
	Model      *network.Model
	Spec       *invariants.Spec
	Invariants bool // false where Spec holds only the model's own bounds
}

// WithoutInvariants returns the case on the model's own bounds, which is the
// whole space for most formats.
func (c Case) WithoutInvariants() (Case, error) {
	net := c.Model.Network
	spec, err := invariants.Parse(invariants.Options{
		Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final),
		Scale: net.Scale, Offset: net.Offset, Lower: c.Model.Lower, Upper: c.Model.Upper,
	})
	return Case{Name: c.Name, Model: c.Model, Spec: spec}, err
}

// Options configure a comparison. The zero value is the default of each.
type Options struct {
	Strategies []tree.Strategy  // default all, from None to Auto
	Compress   tree.Compression // default Prune
	Workers    int              // default 1
	MaxLeaves  int64            // default tree.DefaultMaxLeaves
	Runs       int              // default 5, and 30 for Paper
	Timeout    time.Duration    // for each run; default none
	// Progress, if set, is told of each run before it starts.
	Progress func(next Run)
	// Pruners are strategies of your own, which run after the Strategies. Each runs
	// on one worker and without compression, and its solver's work is not counted.
	Pruners []prune.Strategy
}

// The values of Run.Status.
const (
	statusDone    = "done"
	statusTimeout = "timeout"
	statusRefused = "refused"
)

// A Run is one build. Its JSON names are also the columns of WriteCSV.
type Run struct {
	Experiment string           `json:"experiment"` // "strategies", or from Paper also "width" or "inputs"
	Model      string           `json:"model"`
	Invariants bool             `json:"invariants"`
	Domain     string           `json:"domain"`
	Strategy   tree.Strategy    `json:"strategy"`
	Compress   tree.Compression `json:"compress"`
	Workers    int              `json:"workers"`
	Run        int              `json:"run"`    // from 1
	Status     string           `json:"status"` // "done", "timeout" or "refused"
	Note       string           `json:"note"`   // why it is not done
	Seconds    float64          `json:"seconds"`
	// PeakHeapBytes is how far the Go heap grew, garbage included. It is the whole
	// process's heap, so nothing else should run meanwhile.
	PeakHeapBytes int64 `json:"peak_heap_bytes"`
	*Counts             // nil unless it is done
}

// Counts describe a finished build, as in tree.Summary.
type Counts struct {
	Leaves    int64  `json:"leaves"`
	Nodes     int64  `json:"nodes"`
	Depth     int    `json:"depth"`
	FullNodes string `json:"full_nodes"`
	// CompressionRatio is FullNodes / Nodes, or nil if no float64 is that large.
	CompressionRatio *float64 `json:"compression_ratio"`
	LPCalls          int64    `json:"lp_calls"`
	Pivots           int64    `json:"pivots"`
	SATCalls         int64    `json:"sat_calls"`
	ExactFallbacks   int64    `json:"exact_fallbacks"`
}

func (c *Counts) ratio() *big.Float {
	full, ok := new(big.Float).SetString(c.FullNodes)
	if !ok || c.Nodes == 0 {
		return new(big.Float)
	}
	return full.Quo(full, new(big.Float).SetInt64(c.Nodes))
}

// Compare builds each case with each strategy, several times. A strategy that
// times out or is refused gives a run that says so, and is not tried again on that
// case. With an error come the runs that were finished before it.
func Compare(ctx context.Context, cases []Case, options Options) ([]Run, error) {
	c := &comparison{ctx: ctx, Options: options}
	err := c.compare(strategiesExperiment, cases)
	return c.runs, err
}

// A comparison gathers runs.
type comparison struct {
	Options
	ctx  context.Context
	runs []Run
}

func (c *comparison) compare(experiment string, cases []Case) error {
	if c.Runs < 0 || c.Timeout < 0 {
		return errors.New("the number of runs and the time-out must be positive")
	}
	contenders, err := c.contenders()
	if err != nil {
		return err
	}
	for _, subject := range cases {
		if err := c.compareOn(experiment, subject, contenders); err != nil {
			return fmt.Errorf("%s: %w", subject.Name, err)
		}
	}
	return nil
}

// A contender is a strategy with its settings.
type contender struct {
	name    tree.Strategy
	options tree.BuildOptions
}

func (c *comparison) contenders() (all []contender, err error) {
	builtIn := []tree.Strategy{tree.None, tree.After, tree.Interval, tree.Simplex, tree.Vertex, tree.Auto}
	strategies := c.Strategies
	if len(strategies) == 0 {
		strategies = builtIn
	}
	for _, s := range strategies {
		all = append(all, contender{s, tree.BuildOptions{Strategy: s, Compress: cmp.Or(c.Compress, tree.Prune), Workers: cmp.Or(c.Workers, 1), MaxLeaves: c.MaxLeaves}})
	}
	taken := append(builtIn, "")
	for _, pruner := range c.Pruners {
		name := tree.Strategy(display.Clean(pruner.Name()))
		if slices.Contains(taken, name) {
			return nil, fmt.Errorf("each strategy needs a name of its own, and %q is not one", name)
		}
		taken = append(taken, name)
		all = append(all, contender{name, tree.BuildOptions{Pruner: pruner, Compress: tree.Prune, Workers: 1, MaxLeaves: c.MaxLeaves}})
	}
	return all, nil
}

// compareOn lets the strategies take turns, so that a drift in the machine's speed hits all alike.
func (c *comparison) compareOn(experiment string, subject Case, contenders []contender) error {
	const defaultRuns = 5
	stopped := map[tree.Strategy]bool{}
	for round := range cmp.Or(c.Runs, defaultRuns) {
		for _, next := range contenders {
			if stopped[next.name] {
				continue
			}
			run := Run{
				Experiment: experiment, Model: subject.Name, Invariants: subject.Invariants, Domain: subject.Spec.Summary,
				Strategy: next.name, Compress: next.options.Compress, Workers: next.options.Workers, Run: round + 1,
			}
			if err := c.measure(subject, next.options, &run); err != nil {
				return err
			}
			c.runs, stopped[next.name] = append(c.runs, run), run.Counts == nil
		}
	}
	return nil
}

// measure builds a tree, encodes it and drops it, so that no disk is timed.
func (c *comparison) measure(subject Case, options tree.BuildOptions, run *Run) error {
	if c.Progress != nil {
		c.Progress(*run)
	}
	heap, ctx := watchHeap(), c.ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	start := time.Now()
	summary, err := tree.Build(ctx, subject.Model, subject.Spec, os.DevNull, options)
	run.Seconds = time.Since(start).Seconds()
	run.PeakHeapBytes = heap.stop()
	switch {
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case err == nil:
		run.Status, run.Counts = statusDone, countsOf(summary)
	case errors.Is(err, context.DeadlineExceeded):
		run.Status, run.Note = statusTimeout, fmt.Sprintf("no tree within --timeout %v", c.Timeout)
	case fault.IsNoAnswer(err):
		cause, _, _ := strings.Cut(err.Error(), "; ") // the cure that follows is for a build
		run.Status, run.Note = statusRefused, strings.Replace(cause, "--strategy "+string(run.Strategy), "it", 1)
	default:
		return err
	}
	return nil
}

func countsOf(s *tree.Summary) *Counts {
	c := &Counts{
		Leaves: s.Leaves, Nodes: s.Nodes, Depth: s.Depth, FullNodes: s.FullNodes.String(),
		LPCalls: s.LPCalls, Pivots: s.Pivots, SATCalls: s.SATCalls, ExactFallbacks: s.ExactFallbacks,
	}
	if ratio, _ := c.ratio().Float64(); !math.IsInf(ratio, 0) {
		c.CompressionRatio = &ratio
	}
	return c
}
