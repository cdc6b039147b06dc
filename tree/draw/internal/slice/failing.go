package slice

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/describe"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/tree/internal/projected"
)

// A Failure is where an assert is false in a window.
type Failure struct {
	Shapes []Shape
	// Sampled says that the shapes come from samples on a grid, and are not cut from rules.
	Sampled bool
	// Undecided counts the samples that gave no verdict.
	Undecided int
	// Tried is the number of values of the free variables at each point, if points were tried.
	Tried int
}

// A Judge finds where the asserts of a spec fail in a view.
type Judge struct {
	View    *View
	Inside  []Shape // the view's domain
	Spec    *invariants.Spec
	Net     *network.Network
	Tree    *tree.Tree // or nil
	Workers int

	regions *Slice // the network's, once they are needed
}

// Failing cuts the shapes from the network's rules where the assert and the network are piecewise
// linear. If only the assert is, the network is interpolated. Any other is tried at points.
func (j *Judge) Failing(ctx context.Context, assert invariants.Statement) (Failure, error) {
	negation, err := j.negation(ctx, assert)
	if err != nil {
		return Failure{}, err
	}
	var failure Failure
	var search func(Shape, []Line)
	finished := func(t invariants.Term) bool {
		return len(t.Summands) > 0 && t.Summands[len(t.Summands)-1].Variable >= j.Spec.Output(0)
	}
	straight := false
	window := j.View.Window()
	if negation != nil {
		for i, plane := range negation.Planes {
			negation.Planes[i] = j.overRaws(plane)
		}
		straight, search = !slices.ContainsFunc(negation.Planes, finished), searcher(ctx, negation, window.inputs(), &failure.Shapes)
	}
	switch simplified := j.Tree != nil && j.Tree.Simplified() != nil; {
	case negation == nil, simplified && (!straight || j.Tree.Simplified().Lower != nil):
		return j.atPoints(ctx, assert)
	case simplified:
		err = j.leaves(ctx, search)
	case straight && j.Net.Curved == nil:
		if j.regions == nil {
			if j.regions, err = Scores(ctx, j.Net, j.View, j.Inside); err != nil {
				return failure, err
			}
		}
		for _, piece := range j.regions.Pieces {
			search(piece.Shape, piece.Outputs)
		}
	default:
		failure.Sampled, failure.Undecided = true, j.interpolated(ctx, search)
	}
	if err != nil {
		return failure, err
	}
	return failure, ctx.Err()
}

// negation returns the condition, over inputs and outputs alone, that the assert is false for some
// value of the free variables. It returns nil if there is none that a picture can hold.
func (j *Judge) negation(ctx context.Context, assert invariants.Statement) (*projected.Domain, error) {
	spec := *j.Spec
	if len(spec.Bools) == 0 && !slices.ContainsFunc(spec.Variables[spec.Output(spec.Outputs):], isFree) {
		spec.Assumptions = nil // they bear on nothing but the shapes that are cut
	}
	if !assert.IsLinear() || !formula.AreLinear(spec.Assumptions) {
		return nil, nil
	}
	fails := invariants.Not(assert.Formula)
	if assert.Definitions != nil {
		fails = invariants.And(assert.Definitions, fails)
	}
	spec.Assumptions = append(slices.Clone(spec.Assumptions), invariants.Statement{Formula: fails})
	options := forPictures
	options.KeepOutputs = true
	negation, err := projected.New(ctx, &spec, options)
	if err != nil || negation.Partial {
		return nil, err
	}
	return negation, nil
}

// overRaws restates a bound on one output after a final tanh or sigmoid as a bound on its raw
// value. It returns any other plane as it is.
func (j *Judge) overRaws(plane invariants.Term) invariants.Term {
	net := j.Net
	if j.Tree != nil {
		net = describe.Source(j.Tree)
	}
	if len(plane.Summands) != 1 || plane.Summands[0].Variable < j.Spec.Output(0) || net.Final != network.Tanh && net.Final != network.Sigmoid {
		return plane
	}
	output := plane.Summands[0].Variable - j.Spec.Output(0)
	// The plane is weight·curve(raw) + constant.
	weight, constant := exact.Finite(plane.Summands[0].Coefficient), exact.Finite(plane.Constant)
	if net.Scale != nil {
		weight, constant = weight*net.Scale[output], constant+weight*net.Offset[output]
	}
	level, stretch := -constant/weight, 1.0
	if net.Final == network.Sigmoid { // sigmoid(z) = (1 + tanh(z/2)) / 2
		level, stretch = 2*level-1, 2
	}
	if !(math.Abs(level) < 1) { // the curve never gets there, so the plane has the sign that it has at a raw 0
		return invariants.Constant(exact.Shortest(constant + weight*(stretch-1)/2))
	}
	sign := math.Copysign(1, weight)
	return invariants.Term{
		Summands: []invariants.Summand{{Variable: j.Spec.Raw(output), Coefficient: exact.Shortest(sign)}},
		Constant: exact.Shortest(-sign * stretch * math.Atanh(level)),
	}
}

// leaves visits the pieces of a simplified tree. Its actions have no scores, so the chosen one gets 1.
func (j *Judge) leaves(ctx context.Context, visit func(Shape, []Line)) error {
	s, err := New(ctx, describe.Own(j.Tree), j.View.Domain, j.View.Window())
	if err != nil {
		return err
	}
	for _, piece := range s.Pieces {
		if piece.Outputs == nil {
			piece.Outputs = make([]Line, j.Spec.Outputs)
			piece.Outputs[piece.Action].C = 1
		}
		visit(piece.Shape, piece.Outputs)
	}
	return nil
}

// interpolated visits triangles with the raw outputs and then the finished ones. It returns the
// number of samples at which the network is undefined.
func (j *Judge) interpolated(ctx context.Context, visit func(Shape, []Line)) (undefined int) {
	raw, window := definedRaw(j.Net), j.View.Window()
	samples := newSampler(window, j.View.Inputs, func(x []float64) []float64 {
		y := raw(x)
		if y == nil {
			undefined++
			return nil
		}
		return withFinished(j.Net, y)
	})
	for _, shape := range j.Inside {
		window.tiles(ctx, shape, 0, func(tile Shape) { samples.interpolate(tile, visit) })
	}
	return undefined
}
