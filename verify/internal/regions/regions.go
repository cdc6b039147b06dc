// Package regions lists the regions of a network, or the leaves of a tree, and
// describes each in exact arithmetic.
//
// One goroutine walks the tree, workers describe its leaves, and the results come
// out in the order of the walk. Leaves with recorded points have a walk of their own,
// and are sorted.
package regions

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"sync"

	"eqtree/internal/describe"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
)

// A Region is the part of the domain that reaches one leaf. Affine forms have one
// coefficient per input, and then the constant.
type Region struct {
	// Path has a T or an E for the side, then or else, of each rule from the root.
	Path string
	// Leaf numbers a tree's leaves from 1, depth first. It is 0 without a tree.
	Leaf int64
	// Unreachable, if positive, counts the tree's leaves at and below Path, which no
	// input of the domain reaches. Leaf is their first, and no other field is set.
	Unreachable int64

	// Rules cut the region out of the domain. None follows from the others there.
	Rules   []Rule
	Formula [][]float64 // the raw outputs, correctly rounded; nil under argmax
	Action  int         // -1 without argmax
	// Ranges enclose the outputs, raw under softmax. They are nil under argmax.
	Ranges []Interval
	Point  []*big.Rat // an input of the region
	Bounds []Interval // a box that holds the region
	Inner  []Interval // a box that holds Point, and that the region holds
	Where  *Match     // nil without a condition

	// Visits counts the recorded points in it: those of the options, or else those that
	// a simplified tree was fitted to.
	Visits int
	// Fidelity is that of a simplified tree's leaf.
	Fidelity tree.Fidelity
}

// A Rule is Form > 0 on the then side, and Form ≤ 0 otherwise.
type Rule struct {
	Form []float64 // rounded, after scaling if it would leave the range of float64
	Then bool
}

// An Interval includes its ends, which are nil where it is unbounded.
type Interval struct{ Low, High *big.Rat }

// A Match tells how a condition holds in a region.
type Match struct {
	// Example is an input of the region at which it holds. It is nil where tanh or
	// sigmoid make it too close to call whether there is one.
	Example []*big.Rat
	// Throughout is set if the condition is proved for the whole region.
	Throughout bool
}

// Options are those of verify.Regions.
type Options struct {
	Tree    *tree.Tree
	Where   string
	Digits  int
	Workers int

	Visits      *tree.Visits
	VisitedOnly bool
}

const defaultDigits = 9

// A List is a prepared question. It is read-only.
type List struct {
	Options
	net            *network.Network
	simplified     *tree.Simplification // or nil
	spec           *invariants.Spec
	assumptions    *invariants.Formula
	domain         *solver.Domain
	where          *condition // or nil
	assumesOutputs bool
}

// New prepares a list.
func New(ctx context.Context, net *network.Network, spec *invariants.Spec, options Options) (*List, error) {
	l := &List{Options: options, net: net, spec: spec, assumptions: spec.Domain(), domain: solver.NewDomainContext(ctx, spec)}
	if l.domain == nil {
		return nil, cmp.Or(ctx.Err(), errors.New("the assumptions contradict each other"))
	}
	l.Workers, l.Digits = max(l.Workers, 1), cmp.Or(max(l.Digits, 0), defaultDigits)
	l.assumesOutputs = formula.MentionsOutputs(spec, l.assumptions)
	if l.Tree != nil {
		if l.simplified = l.Tree.Simplified(); l.VisitedOnly {
			l.Visits = cmp.Or(l.Visits, l.Tree.Visits())
		}
	}
	if l.VisitedOnly && l.Visits == nil {
		return nil, describe.ErrNoPoints
	}
	var err error
	if options.Where != "" {
		if l.where, err = newCondition(ctx, net, spec, options.Where); err != nil {
			return nil, err
		}
	}
	return l, l.requireLinearOutputs()
}

// AssumesOutputs reports whether the domain depends on the network.
func (l *List) AssumesOutputs() bool { return l.assumesOutputs }

// A task is a leaf on its way through a worker.
type task struct {
	*leaf
	region *Region // nil if it is not to be listed
	err    error
	done   chan struct{}
}

// Each passes the regions to visit until that returns false. Their number is not
// known beforehand and each is passed on at once, so parallel.For cannot serve.
func (l *List) Each(ctx context.Context, visit func(*Region) bool) error {
	const tasksPerWorker = 8
	ordered, open := make(chan *task, tasksPerWorker*l.Workers), make(chan *task, tasksPerWorker*l.Workers)
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	var walkErr error
	running.Go(func() {
		defer close(ordered)
		defer close(open)
		walkErr = l.walkInOrder(ctx, func(f *leaf) {
			t := &task{leaf: f, done: make(chan struct{})}
			select {
			case ordered <- t:
				open <- t
			case <-ctx.Done():
			}
		})
	})
	for range l.Workers {
		running.Go(func() {
			s := &surveyor{List: l, ctx: ctx}
			for t := range open {
				t.region, t.err = s.survey(t.leaf)
				close(t.done)
			}
		})
	}
	for t := range ordered {
		<-t.done
		if err := cmp.Or(ctx.Err(), t.err); err != nil {
			return err
		}
		if t.region != nil && !visit(t.region) {
			return nil
		}
	}
	return cmp.Or(ctx.Err(), walkErr)
}
