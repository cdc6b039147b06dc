package verify

import (
	"context"
	"iter"

	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree"
	"eqtree/verify/internal/regions"
)

type (
	// A Region is the part of the domain that reaches one leaf: its Path and Rules,
	// its Formula or Action, the Ranges of the outputs, a Point, its Bounds and an
	// Inner box. For a tree it may stand for a run of Unreachable leaves instead.
	Region = regions.Region
	// An Interval runs from Low to High inclusive, which are nil where it has no end.
	Interval = regions.Interval
	// A Match has an Example of a condition in a region, unless that is too close to
	// call, and tells whether it holds Throughout.
	Match = regions.Match
)

// RegionOptions choose regions, and how finely they are described.
type RegionOptions struct {
	// Tree, if set, is a tree of the network whose leaves are the regions. The
	// spec's domain must lie within its own.
	Tree *tree.Tree
	// Where, if set, is a condition in the invariant language. Only the regions in
	// which it holds somewhere are listed.
	Where string
	// Digits is how many digits of an interval's width its ends resolve; 0 means 9.
	Digits  int
	Workers int // 0 means every core
	// Visits, counted on the same tree or model, put the regions with the most points
	// first. VisitedOnly leaves out those without any.
	Visits      *tree.Visits
	VisitedOnly bool
}

// Regions lists the regions of a network, depth first and then before else, and
// does only a little more work than the caller consumes. An error ends the list.
// Contradictory assumptions are one, and come before any region.
func Regions(ctx context.Context, net *network.Network, spec *invariants.Spec, options RegionOptions) iter.Seq2[*Region, error] {
	return func(yield func(*Region, error) bool) {
		list, err := newRegionList(ctx, net, spec, options)
		if err == nil {
			err = list.Each(ctx, func(r *Region) bool { return yield(r, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func newRegionList(ctx context.Context, net *network.Network, spec *invariants.Spec, options RegionOptions) (*regions.List, error) {
	if err := net.Validate(); err != nil && (options.Tree == nil || options.Tree.Simplified() == nil) {
		return nil, err
	}
	if err := formula.RequireLinear(spec); err != nil {
		return nil, err
	}
	s, err := newSession(ctx, net, spec, Options{Workers: options.Workers})
	if err != nil {
		return nil, err
	}
	if err := solver.RequireSatisfiable(ctx, spec); err != nil {
		return nil, err
	}
	options.Workers = s.options.Workers
	list, err := regions.New(ctx, net, spec, regions.Options(options))
	if err != nil || !list.AssumesOutputs() {
		return list, err
	}
	point, err := s.mustFind(s.domain)
	if point == nil && err == nil {
		err = s.conflict()
	}
	return list, err
}
