// Package distance proves how far a leaf of a simplified tree can be from its network,
// by branch and bound over the leaf's inputs. It shares no code with the bounds engine.
//
// The error is written as one more graph of units (graph.go). The leaf's inputs are
// halved into parts (region.go, search.go), and on each the graph is bounded by an
// affine function (bound.go), whose maximum a linear program bounds in turn (summit.go).
// Bad choices of coordinates, splits and points cost time, but decide nothing.
package distance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/simplified"
	"eqtree/invariants"
)

// ErrEmptyDomain is the error for assumptions that no input satisfies.
var ErrEmptyDomain = errors.New("no input satisfies the assumptions, so there is nothing to check")

// A Prover holds what the leaves of one tree share. It is safe for concurrent use.
type Prover struct {
	source       *simplified.Source
	spec         *invariants.Spec
	lower, upper []float64
	workers      int

	domain *cases.Domain
	box    []cell.Span    // finite, over the domain's columns
	inputs []*cell.Affine // over the same
	// network has a place for each input, then the source's units, and then its last
	// steps. answers are the columns of its outputs or scores.
	network  graph
	answers  []int
	bounders sync.Pool
}

// New returns a prover for trees of a valid source on a bounded domain. Lower and
// upper are the tree's limits, and each search uses that many workers.
func New(ctx context.Context, source *simplified.Source, spec *invariants.Spec, lower, upper []float64, workers int) (*Prover, error) {
	p := &Prover{source: source, spec: spec, lower: lower, upper: upper, workers: max(workers, 1), domain: cases.New(spec)}
	p.bounders.New = func() any { return new(bounder) }
	for i := range source.Inputs {
		p.inputs = append(p.inputs, p.domain.Input(i))
	}
	if err := errors.Join(p.refuseOutputs(), p.copyNetwork()); err != nil {
		return nil, err
	}
	if err := p.findBox(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Prover) refuseOutputs() (err error) {
	p.spec.Domain().Walk(func(f *invariants.Formula) {
		for _, s := range f.Term.Summands {
			if s.Variable >= p.spec.Raw(0) && s.Variable < p.spec.Output(p.spec.Outputs) {
				err = fmt.Errorf("an assumption mentions the output %s, on which a simplified tree and its network differ; assume things of inputs only", p.spec.Variables[s.Variable].Name)
			}
		}
	})
	return err
}

// findBox gives an end to each column that only other assumptions bound, by
// proving that the domain has no point beyond it.
func (p *Prover) findBox(ctx context.Context) error {
	hull, search := p.domain.Hull, p.domain.NewSearch(ctx)
	if slices.ContainsFunc(hull.Box, isEmpty) {
		return ErrEmptyDomain
	} else if len(hull.Box) <= mostColumns {
		if _, empty := search.Find(hull, nil); empty {
			return ErrEmptyDomain
		}
	}
	p.box = slices.Clone(hull.Box)
	for k := range p.box {
		for side, end := range []*float64{&p.box[k].Lower, &p.box[k].Upper} {
			for far := 2.0; math.IsInf(*end, 0) && far < largest && ctx.Err() == nil; far *= far {
				trial := slices.Repeat([]cell.Span{{Lower: -far, Upper: far}}, len(p.box))
				beyond := append(slices.Clip(hull.Rows), cell.Sides(trial)[2*k+side].Not())
				if _, empty := search.Find(cell.Shape{Rows: beyond, Box: hull.Box}, nil); empty {
					*end = math.Copysign(far, *end)
				}
			}
			if math.IsInf(*end, 0) && ctx.Err() == nil {
				i := slices.IndexFunc(p.inputs, func(x *cell.Affine) bool { return x.Exact().Num[k].Sign() != 0 })
				return fmt.Errorf("the error of a simplified tree is proved on a bounded domain, and %s has no bound", p.spec.Variables[i].Name)
			}
		}
	}
	return ctx.Err()
}

// A Step is one rule on the way to a leaf, and the side that is taken.
type Step struct {
	Rule simplified.Form
	Then bool
}

// A Leaf is the proof about one leaf, as far as it has got. It belongs to one goroutine.
type Leaf struct {
	prover *Prover
	path   []Step
	node   *simplified.Node
	shape  cell.Shape // over the domain's columns
	region region
	graph  *graph // of the error, over the region's columns

	plan  []instruction
	root  *part
	open  queue
	parts int
	worst *Point
}

// Leaf starts the proof about the action or formula of node, on the inputs of the
// domain that take the path. It has a bound at once.
func (p *Prover) Leaf(ctx context.Context, path []Step, node *simplified.Node) *Leaf {
	l := p.newLeaf(path, node)
	l.start(ctx, nil)
	return l
}

func (p *Prover) newLeaf(path []Step, node *simplified.Node) *Leaf {
	l := &Leaf{prover: p, path: slices.Clone(path), node: &simplified.Node{Action: node.Action, Formula: slices.Clone(node.Formula)}}
	l.shape = cell.Shape{Rows: slices.Clone(p.domain.Hull.Rows), Box: p.box}
	for _, step := range path {
		l.shape.Rows = append(l.shape.Rows, p.row(step))
	}
	return l
}

// Bound returns a number that the error does not exceed on the leaf, whether it is
// read as a float or as its shortest decimal. It is +Inf where nothing is proved.
func (l *Leaf) Bound() float64 {
	if len(l.open) == 0 {
		return 0
	}
	return l.open[0].bound
}

// Worst returns the point with the largest error that was met, or nil.
func (l *Leaf) Worst() *Point { return l.worst }

// Parts counts the parts that were made, which measures the work done.
func (l *Leaf) Parts() int { return l.parts }

// Prove reports whether it has brought Bound down to target. It gives up at a point
// whose error is larger, when Parts has reached parts, when no split can help, or
// when ctx ends. A later call goes on from there.
func (l *Leaf) Prove(ctx context.Context, target float64, parts int) bool {
	l.search(ctx, parts, func() float64 {
		if l.seen() > target {
			return math.Inf(1)
		}
		return target
	})
	return l.Bound() <= target
}

// Tighten is like Prove, but goes on past a point whose error is larger than target,
// until Bound is within a thousandth of the largest error met.
func (l *Leaf) Tighten(ctx context.Context, target float64, parts int) {
	l.search(ctx, parts, func() float64 { return max(target, 1.001*l.seen()) })
}

func (l *Leaf) seen() float64 {
	if l.worst == nil {
		return 0
	}
	return l.worst.Error
}
