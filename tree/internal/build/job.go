// Package build turns a network and a domain into the nodes of a tree, by the
// NN2EQCDT algorithm: depth first through the units, with a rule wherever a unit
// can take both signs on the path and the domain.
//
// A subtree is a function of its path from the root alone. So the unit of work is
// a path prefix, and workers, resumed builds and other machines all produce the
// same bytes.
package build

import (
	"cmp"
	"context"
	"errors"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/pattern"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree/prune"
)

// Pruning is how dead branches are found.
type Pruning int

// The ways to prune.
const (
	During   Pruning = iota // by the solver, so that they are never built
	After                   // by the solver, in the full tree
	Interval                // by the domain's bounding box alone
	None
	Foreign // by Method.Pruner
)

// Method says which tree to build, and how.
type Method struct {
	Pruning Pruning
	Cells   lp.Kind
	Merge   bool
	// Exhaustive visits every region, even where bounds show what will be left of them.
	Exhaustive bool
	// Pruner may answer a question differently the second time, so no path of its
	// tree may be walked twice: it gets one worker, and no scout or journal.
	Pruner prune.Strategy
}

// ErrEmpty means that no input satisfies the assumptions.
var ErrEmpty = errors.New("the domain is empty")

// A Job is a network and a domain, prepared for walking. It is read-only.
type Job struct {
	Method
	net      *network.Network
	spec     *invariants.Spec
	first    pattern.Numbering
	encoder  treefile.Encoder
	domain   *solver.Domain
	whole    *solver.Domain   // the same, but never in the span of the first layer
	onDomain *network.Network // what net does with the inputs of domain
	layers   []layer
	start    linear.Forms // the first layer's pre-activations
	probe    []float64    // a point at which unequal forms are unlikely to agree
}

// A layer has one bit per unit in each of its masks.
type layer struct {
	affine *linear.Map
	slopes []float64
	kinked []uint64 // the slope is not 1, so the unit can become a rule
	leaky  []uint64 // the slope is not 0, so the unit counts even when inactive
}

// NewJob prepares a build. It returns ErrEmpty where that is plain to see.
func NewJob(ctx context.Context, net *network.Network, spec *invariants.Spec, method Method) (*Job, error) {
	return stream.Call(ctx, func() (*Job, error) { return newJob(ctx, net, spec, method) }) // its eliminations take cubic time
}

func newJob(ctx context.Context, net *network.Network, spec *invariants.Spec, method Method) (*Job, error) {
	j := &Job{Method: method, net: net, spec: spec, first: pattern.Number(net)}
	j.Merge = j.Merge && j.exact()
	j.encoder = treefile.NewEncoder(j.first)
	if j.domain = solver.NewDomainContext(ctx, spec, spareInputs(net, spec)...); j.domain == nil {
		return nil, cmp.Or(ctx.Err(), ErrEmpty)
	}
	first := j.firstLayer(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	width := len(first[0].Num)
	for _, l := range net.Layers {
		kinked, leaky := pattern.New(l.Out), pattern.New(l.Out)
		for i, slope := range l.Slopes {
			kinked.Set(i, slope != 1)
			leaky.Set(i, slope != 0)
		}
		j.layers = append(j.layers, layer{linear.NewMap(l.Weights, l.Bias, width), l.Slopes, kinked, leaky})
	}
	j.start.Width = width
	j.start.Resize(len(first))
	for i, f := range first {
		j.start.Set(i, linear.FromExact(f))
	}
	for c := range width - 1 {
		j.probe = append(j.probe, scatter(c))
	}
	j.probe = append(j.probe, 1)
	return j, nil
}

// exact reports whether the tree has no dead branch.
func (m Method) exact() bool { return m.Pruning <= After }

// needsOutputs reports whether leaves must know their formula. A pruned tree
// stores structure only, so often they need not.
func (j *Job) needsOutputs() bool {
	return j.Merge || j.net.Final == network.Argmax || j.exact() && j.domain.MentionsOutputs()
}

func (j *Job) newRegion(ctx context.Context) *solver.Region {
	if j.exact() {
		return j.domain.NewRegion(ctx, j.Cells)
	}
	return j.domain.NewBoundingBox(ctx)
}

// Domain returns the domain that the job's tree is built on.
func (j *Job) Domain() *solver.Domain { return j.whole }

// FullLeaves returns the number of leaves without any pruning.
func FullLeaves(net *network.Network) *big.Int {
	rules := 0
	for _, l := range net.Layers {
		for _, slope := range l.Slopes {
			if slope != 1 {
				rules++
			}
		}
	}
	if net.Final == network.Argmax {
		rules += net.Outputs() - 1
	}
	return new(big.Int).Lsh(big.NewInt(1), uint(rules))
}

// RuleForm returns a rule's exact form over the network's inputs.
func RuleForm(deriver *pattern.Exact, label treefile.Label, signs pattern.Signs) exact.Vector {
	if label.Kind == treefile.UnitRule {
		return deriver.Unit(signs, label.Index)
	}
	return deriver.Lead(signs, label.Index, label.Other)
}
