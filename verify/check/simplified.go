package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"eqtree/internal/checker/distance"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/parallel"
	"eqtree/internal/simplified"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// Where the stored proofs fall short, the search goes on for a few times as many parts
// as they have, and for as many more as visit extraWork weights. It must end somewhere,
// since a bound that equals the largest error can be neither proved nor refuted.
const (
	extraFactor = 4
	extraWork   = 1 << 32
	// partOverhead is what a part costs besides its weights.
	partOverhead = 5000
)

// A claim is a leaf of a simplified tree, whose bound is to be proved.
type claim struct {
	node   *simplified.Node
	way    *way
	proved bool
	proof  *distance.Leaf // while it is under way
}

// A way is the last step to a node, or nil for the root.
type way struct {
	distance.Step
	before *way
}

func (w *way) steps() (steps []distance.Step) {
	for ; w != nil; w = w.before {
		steps = append(steps, w.Step)
	}
	slices.Reverse(steps)
	return steps
}

func appendClaims(claims []*claim, node *simplified.Node, w *way) []*claim {
	if node.IsLeaf() {
		return append(claims, &claim{node: node, way: w})
	}
	claims = appendClaims(claims, node.Then, &way{distance.Step{Rule: node.Rule, Then: true}, w})
	return appendClaims(claims, node.Else, &way{distance.Step{Rule: node.Rule}, w})
}

func (c *claim) refuted() bool {
	return c.proof != nil && c.proof.Worst() != nil && c.proof.Worst().Error > c.node.Bound
}

// A review proves the bounds of a simplified tree again.
type review struct {
	ctx     context.Context
	options Options
	file    *treefile.Simplified
	claims  []*claim
	parts   atomic.Int64
}

func checkSimplified(ctx context.Context, file *treefile.Simplified, options Options) (result *Result, err error) {
	r := &review{ctx: ctx, options: options, file: file, claims: appendClaims(nil, file.Tree.Root, nil)}
	source := file.Source
	result = &Result{Leaves: int64(len(r.claims)), Simplified: &Simplified{Bound: file.Tree.Root.Total().Bound}}
	shape := invariants.Options{
		Inputs: source.Inputs, Outputs: len(source.Outputs), Final: string(source.Final), Scale: source.Scale, Offset: source.Offset, Base: file.Domain,
	}
	if result.Spec, err = domainOf(shape, options.Spec); err != nil {
		return nil, err
	}
	if options.Model != nil { // its curves can only be read through the bounds engine's graph
		return nil, errors.New("to compare a simplified tree with a model, call eqtree.Check")
	}
	if err := r.prove(result.Spec); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(r.claims, (*claim).refuted); i >= 0 {
		result.Failure = r.explain(i)
		return result, nil
	}
	if err := r.unproved(); err != nil {
		return nil, err
	}
	result.Simplified.Parts = r.parts.Load()
	return result, nil
}

func (r *review) prover(spec *invariants.Spec) (*distance.Prover, error) {
	return distance.New(r.ctx, r.file.Source, spec, r.file.Tree.Lower, r.file.Tree.Upper, r.options.Workers)
}

// prove works on every claim, unless one is refuted or it returns an error.
func (r *review) prove(spec *invariants.Spec) error {
	prover, err := r.prover(spec)
	if err != nil {
		return err
	}
	// The stored proofs fit the tree's own domain, and what holds there holds on a narrower one.
	var wider *distance.Prover
	own := *spec
	own.Assumptions = slices.DeleteFunc(slices.Clone(spec.Assumptions), func(s invariants.Statement) bool { return s.Origin != invariants.FromBase })
	if n := len(own.Assumptions); n > 0 && n < len(spec.Assumptions) {
		wider, _ = r.prover(&own) // it only saves time
	}
	stopped := r.each(r.claims, func(c *claim) {
		for _, p := range []*distance.Prover{wider, prover} {
			if p == nil {
				continue
			}
			var parts int
			c.proof, parts = p.Replay(r.ctx, c.way.steps(), c.node)
			r.parts.Add(int64(c.proof.Parts()))
			if r.advance(c, parts); c.proved {
				return
			}
		}
	})
	weights := partOverhead
	for _, u := range r.file.Source.Units {
		weights += len(u.Of.Weights)
	}
	// The open claims take turns, so that a hard one does not hide a false one.
	allowed := r.parts.Load()*(1+extraFactor) + extraWork/int64(weights)
	for more := 64; !stopped && r.parts.Load() < allowed; more += more / 2 {
		before := r.parts.Load()
		open := slices.DeleteFunc(slices.Clone(r.claims), func(c *claim) bool { return c.proved })
		stopped = r.each(open, func(c *claim) { r.advance(c, c.proof.Parts()+more) }) || r.parts.Load() == before
	}
	if slices.ContainsFunc(r.claims, (*claim).refuted) {
		return nil
	}
	return r.ctx.Err()
}

// each works on the claims in order, and reports whether a refuted one or the context stopped it.
func (r *review) each(claims []*claim, work func(*claim)) bool {
	return parallel.For(r.options.Workers, len(claims), func(task parallel.Task) bool {
		work(claims[task.Index])
		return !claims[task.Index].refuted() && r.ctx.Err() == nil
	}) < len(claims)
}

// advance goes on with a claim's proof until that has so many parts.
func (r *review) advance(c *claim, parts int) {
	before := c.proof.Parts()
	proved := c.proof.Prove(r.ctx, c.node.Bound, parts)
	if done := r.parts.Add(int64(c.proof.Parts() - before)); r.options.Progress != nil {
		r.options.Progress(done)
	}
	if proved {
		c.proved, c.proof = true, nil
	}
}

// unproved returns the error for the first claim that is open, if there is one.
func (r *review) unproved() error {
	i := slices.IndexFunc(r.claims, func(c *claim) bool { return !c.proved })
	if i < 0 {
		return nil
	}
	c, found := r.claims[i], "the network may be undefined or too large there"
	if bound := c.proof.Bound(); !math.IsInf(bound, 0) {
		found = "the best that is proved is " + display.Float(bound)
	}
	if worst := c.proof.Worst(); worst != nil {
		found += ", and the largest error met is " + display.Float(worst.Error)
	}
	return fault.NoAnswer(fmt.Errorf("NOT PROVED: leaf %d claims an error of at most %s, but %s", i, display.Float(c.node.Bound), found))
}

// explain describes a refuted claim, at the shortest decimals nearby that show about as much.
func (r *review) explain(leaf int) *Failure {
	c := r.claims[leaf]
	point := c.proof.Shorten(r.ctx, c.node.Bound/2+c.proof.Worst().Error/2)
	failure := &Failure{
		Input: point.Exact, Leaf: int64(leaf), Excess: &Excess{Bound: c.node.Bound, Error: point.Error},
		Tree: Answer{Action: c.node.Action, Outputs: point.Tree}, Network: Answer{Action: -1, Outputs: point.Network},
	}
	if r.file.Source.Final == network.Argmax {
		failure.Network.Action = slices.Index(point.Network, slices.Max(point.Network))
	}
	for _, step := range c.way.steps() {
		failure.Path = append(failure.Path, step.Then)
	}
	return failure
}
