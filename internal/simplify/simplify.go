// Package simplify fits a small tree to a network, and proves how far apart the two are.
//
// Floats propose: package oblique fits trees to points, and package sample finds new
// points to ask the network about. Coefficients are then rounded to short decimals. Only
// after that is each leaf's error bounded, by the bounds engine and by the checker's own
// prover, so that what is printed is what is proved.
//
// Work is counted, not timed, and is divided into tasks that each have their own random
// numbers. So the seed decides the tree, unless a deadline cuts the search short.
package simplify

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"eqtree/internal/checker/distance"
	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/parallel"
	"eqtree/internal/simplified"
	"eqtree/internal/simplify/oblique"
	"eqtree/internal/simplify/sample"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// Options say which tree is wanted.
type Options struct {
	// Leaves is the most that the tree may have. If it is 0, the tree has as few as
	// can be found for an error of at most Error.
	Leaves int
	Error  float64
	// Given, if set, takes the place of both: a tree in JSON, whose error is to be bounded.
	Given []byte
	// Points are recorded inputs. Each float means its shortest decimal.
	Points    [][]float64
	PointName func(index int) string
	// WeighGaps prices a wrong action by its gap to the best score, where it would count 1.
	WeighGaps bool
	Seed      uint64
	Workers   int
	Warn      func(message string)
	// Progress is told what is being done, and what share of that is. Several goroutines
	// may call it at once.
	Progress func(done float64, stage string)
}

// A job is one run.
type job struct {
	Options
	ctx      context.Context
	net      *network.Network
	spec     *invariants.Spec
	function *expr.Function
	// lower and upper clip the tree's outputs, unless they are nil.
	lower, upper   []float64
	engine         *engine
	source         *simplified.Source
	checker        *distance.Prover
	workersPerLeaf int // in a proof
	domain         *sample.Domain
	seeds          [][]float64 // points of the domain
}

// A Result is a tree's file, and what that does not keep.
type Result struct {
	*treefile.Simplified
	Fit *Fit
}

// Run returns the tree of a network on a spec's domain, which must be bounded and mention
// no output. With Leaves or Given, it ends in time for the deadline of ctx.
func Run(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options) (*Result, error) {
	source, err := expr.Store(net)
	if err != nil {
		return nil, err
	}
	j := &job{Options: options, source: source, ctx: ctx, net: net, spec: spec, function: expr.Of(net)}
	var given *simplified.Tree
	if j.Given == nil {
		j.lower, j.upper = j.limits()
	} else if given, err = readGiven(j.Given, source); err == nil {
		j.lower, j.upper = given.Lower, given.Upper
	} else {
		return nil, fmt.Errorf("the tree of --prove: %w", err)
	}
	random := rand.New(rand.NewPCG(options.Seed, 0)) //nolint:gosec // no secret
	if err := j.explore(random); err != nil {
		return nil, err
	}
	visits, err := j.visits()
	if err != nil {
		return nil, err
	}
	var root *oblique.Node
	var claims []*claim
	switch {
	case given != nil:
		root, claims, err = j.boundGiven(random, given.Root, visits)
	case j.Leaves > 0:
		root, claims, err = j.mostFaithful(random, visits)
	default:
		root, claims, err = j.fewestLeaves(random)
	}
	if err != nil {
		return nil, err
	}
	t := &simplified.Tree{Root: assemble(root, &claims), Lower: j.lower, Upper: j.upper}
	return &Result{&treefile.Simplified{Source: source, Domain: spec.Text, Tree: t}, j.count(t, visits)}, nil
}

// assemble takes the claims of the leaves off a list, in order.
func assemble(n *oblique.Node, claims *[]*claim) *simplified.Node {
	if !n.IsLeaf() {
		return &simplified.Node{Rule: n.Decimals[0], Action: -1, Then: assemble(n.Then, claims), Else: assemble(n.Else, claims)}
	}
	leaf := (*claims)[0].finish()
	*claims = (*claims)[1:]
	return leaf
}

// limits returns those of the network's clipped outputs, or nil if it has none. Leaves
// that are clipped alike need no rule to follow a saturation.
func (j *job) limits() (lower, upper []float64) {
	if j.net.Final == network.Argmax || j.net.Final == network.Softmax {
		return nil, nil
	}
	n := j.net.Outputs()
	least, most := make([]float64, n), make([]float64, n)
	for k := range n {
		if low, high := j.function.Limits(&j.function.Results[k]); low != nil {
			least[k], most[k] = exact.Finite(low), exact.Finite(high)
		}
	}
	clipped := make([]bool, n)
	for k := range n {
		clipped[k] = least[k] < most[k]
	}
	if !slices.Contains(clipped, true) {
		return nil, nil
	}
	j.net.Finish(least)
	j.net.Finish(most)
	tolerance := j.Error / 1000
	for k := range n {
		low, high := min(least[k], most[k]), max(least[k], most[k])
		if j.Leaves > 0 {
			tolerance = (high - low) / 1e4
		}
		if low, high = shortened(low, tolerance), shortened(high, tolerance); !clipped[k] || !(low < high) {
			low, high = math.Inf(-1), math.Inf(1)
		}
		lower, upper = append(lower, low), append(upper, high)
	}
	return lower, upper
}

func shortened(v, tolerance float64) float64 {
	for digits := 1; digits < 16; digits++ {
		if short := exact.Significant(v, digits); math.Abs(short-v) <= tolerance {
			return short
		}
	}
	return v
}

// until returns a context that ends when a share of the time that is left has passed.
func (j *job) until(share float64) (context.Context, context.CancelFunc) {
	if deadline, ok := j.ctx.Deadline(); ok {
		return context.WithTimeout(j.ctx, time.Duration(share*float64(time.Until(deadline))))
	}
	return context.WithCancel(j.ctx)
}

func ended(ctx context.Context) func() bool { return func() bool { return ctx.Err() != nil } }

// A worker fits and samples on one goroutine.
type worker struct {
	*job
	*oblique.Fitter
	sampler *sample.Sampler
}

// newWorker takes the points to whose spread the fit is scaled.
func (j *job) newWorker(random *rand.Rand, points [][]float64) *worker {
	frame, column := &oblique.Frame{Inputs: j.spec.Inputs}, make([]float64, len(points))
	for v, span := range j.domain.Box[:j.spec.Inputs] {
		for i, x := range points {
			column[i] = x[v]
		}
		if centre, spread := stat.PopMeanStdDev(column, nil); slices.Min(column) < slices.Max(column) && spread > 0 {
			frame.Axes = append(frame.Axes, oblique.Axis{Input: v, Centre: centre, Spread: spread, Sway: (span.Upper - span.Lower) / spread})
		}
	}
	loss := oblique.Loss{Net: j.net, Lower: j.lower, Upper: j.upper, Unit: 1}
	return &worker{j, &oblique.Fitter{Loss: loss, Frame: frame, Rand: random, Stop: ended(j.ctx)}, j.domain.NewSampler(random)}
}

func (w *worker) fork() *worker {
	fitter := w.Fork()
	return &worker{w.job, fitter, w.domain.NewSampler(fitter.Rand)}
}

// each runs n tasks, each with a worker of its own, and returns the first error.
func (w *worker) each(n int, do func(w *worker, i int) error) error {
	workers, errs := make([]*worker, n), make([]error, n+1)
	for i := range workers {
		workers[i] = w.fork()
	}
	failed := parallel.For(w.Workers, n, func(task parallel.Task) bool {
		if errs[task.Index] = w.ctx.Err(); errs[task.Index] == nil {
			errs[task.Index] = do(workers[task.Index], task.Index)
		}
		return errs[task.Index] == nil
	})
	for _, done := range workers {
		w.Work += done.Work
	}
	if errs[failed] != nil {
		return errs[failed]
	}
	return w.ctx.Err()
}

// ask returns a point with the network's answer, or nil if floats cannot hold that.
func (w *worker) ask(x []float64) *oblique.Point {
	raw := w.function.Raw(x[:w.spec.Inputs])
	if slices.ContainsFunc(raw, func(y float64) bool { return !(math.Abs(y) < largest) }) {
		return nil
	}
	return w.NewPoint(x, raw)
}

// largest bounds inputs and outputs, so that their squares and the coefficients stay finite.
const largest = 1e40

// askAll asks about at least a few of the points, and about the rest until w stops.
func (w *worker) askAll(inputs [][]float64) ([]*oblique.Point, error) {
	const batch = 256
	points := make([]*oblique.Point, len(inputs))
	parallel.For(w.Workers, (len(inputs)+batch-1)/batch, func(task parallel.Task) bool {
		for i := task.Index * batch; i < min((task.Index+1)*batch, len(inputs)) && w.ctx.Err() == nil; i++ {
			points[i] = w.ask(inputs[i])
		}
		return !w.Stop()
	})
	if points = slices.DeleteFunc(points, func(p *oblique.Point) bool { return p == nil }); len(points) == 0 && w.ctx.Err() == nil {
		return nil, fmt.Errorf("the network's outputs exceed %g, which is too large to fit", largest)
	}
	return points, w.ctx.Err()
}
