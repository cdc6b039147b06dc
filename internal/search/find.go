// Package search decides problems by branch and bound.
//
// Each node is bounded in floating point (package bounds), attacked by gradient
// ascent, and then split at an input, a unit or an alternative of the formula.
// Two things alone end a branch: a rigorous bound, and the exact solver. A point
// counts only once it is confirmed in exact arithmetic.
package search

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/fault"
	"eqtree/internal/problem"
)

// Options tune a search.
type Options struct {
	Workers int
	Budget  int64 // of work, about one per node; 0 is no limit
	// Progress, if set, is told now and then how much more work has been done.
	Progress func(work int64)
	// Precision is that of a loose Extreme; 0 is the default.
	Precision float64

	earlier  int64   // the work of searches like it, which a shortcut would have spared
	unscaled *census // of the problem that a projective one stands for
	sliced   bool    // the discrete variables are fixed already
}

// A Result has a solution, or is undecided, or else proves that there is none.
type Result struct {
	Point     *problem.Point
	Undecided error // why there is neither
	// Standing, if set, tells how far a search got that is undecided or was stopped.
	Standing *Standing
	Work     int64
}

// OutOfBudget reports whether more work might decide the search.
func (r Result) OutOfBudget() bool { return errors.Is(r.Undecided, errBudget) }

// The reasons for an undecided search.
var (
	ErrPrecision = fault.NoAnswer(errors.New("it is too close to call: curves are enclosed to about 1e-12"))
	ErrUnbounded = fault.NoAnswer(errors.New("curves need a bounded domain; bound every input, or for a final step use raw(y) in place of y"))
	errBudget    = fault.NoAnswer(errors.New("the search ran out of its budget"))
)

// Find looks for a solution of p.
func Find(ctx context.Context, p *problem.Problem, options Options) (Result, error) {
	if leaves := p.Leaves(); leaves != nil {
		return findByLeaves(ctx, leaves, options)
	}
	if d := longDisjunction(p); d != nil {
		return findAmong(ctx, p, d, options)
	}
	q := p.WithoutSimpleTanh().WithoutClipLimits()
	if tests := q.SlopeTests(); tests != nil {
		return findBySlopes(ctx, p, q, tests, options)
	}
	return find(ctx, p, q, options)
}

// find searches q, which stands for p.
func find(ctx context.Context, p, q *problem.Problem, options Options) (Result, error) {
	q, err := q.Bounded(ctx)
	if q == nil {
		return Result{}, err
	}
	all := q
	q = q.Confined()
	g := compile(q.Pinned())
	if q != all { // its ceilings would hold only for some of the solutions
		g.watched = nil
	}
	box := g.box()
	core, whole := coreOf(box, coreReach)
	if whole {
		return g.run(ctx, g.withoutApex(box), p.Confirm, options)
	}
	// A solution of ordinary size is of more use than a far one.
	brief := options
	brief.Budget = coreBudget
	g.watched = nil
	near, err := g.run(ctx, []bounds.Box{core}, p.Confirm, brief)
	switch {
	case near.Point != nil || err != nil:
		return near, err
	case !q.Involves(problem.Variable.IsCurved):
		options.unscaled = g.newCensus([]bounds.Box{box}, p.Confirm)
		return findUnbounded(ctx, p, q, options)
	}
	// Curves do not scale. What is left is a crude proof, and a look farther out.
	brief.Budget = longBudget
	if crude, err := Find(ctx, q.Straightened(), brief); crude.Point == nil && crude.Undecided == nil || err != nil {
		return Result{Work: crude.Work}, err
	}
	core, _ = coreOf(box, 128*coreReach)
	far, err := g.run(ctx, []bounds.Box{core}, p.Confirm, brief)
	if far.Point == nil {
		far.Undecided = ErrUnbounded
	}
	return far, err
}

const (
	// The core of an unbounded input is ±coreReach, and gets a search of coreBudget.
	coreReach, coreBudget = 8, 500
	// longBudget is for a search that may well have no end.
	longBudget = 10_000
)

// coreOf returns a finite part of box, and whether that is all of it.
func coreOf(box bounds.Box, reach float64) (core bounds.Box, whole bool) {
	core, whole = box.Clone(), true
	for i := range box.Lower {
		if isFar(box.Lower[i], box.Upper[i]) {
			centre := min(max(box.At(i).Clamp(0), -farthest), farthest)
			core.Lower[i], core.Upper[i], whole = max(box.Lower[i], centre-reach), min(box.Upper[i], centre+reach), false
		}
	}
	return core, whole
}

func isFar(lower, upper float64) bool {
	return upper-lower > farthest || max(-lower, upper) > farthest*farthest
}

// findUnbounded searches the projective form of q, which stands for p. Each of its
// solutions solves p, or shows a lemma to be missing.
func findUnbounded(ctx context.Context, p, q *problem.Problem, options Options) (Result, error) {
	const mostLemmas = 200
	var work int64
	for range mostLemmas {
		g := compile(q.Projective())
		g.watched = nil // a scaled threshold has no ends to put in a ceiling
		confirm := func(ctx context.Context, scaled []*big.Rat) (*problem.Point, error) {
			values := problem.Unscale(scaled)
			if values == nil {
				return nil, nil
			}
			if point, err := p.Confirm(ctx, values); point != nil || err != nil {
				return point, err
			}
			point, err := g.Confirm(ctx, scaled)
			if point == nil {
				return nil, err
			}
			if values = problem.Unscale(point.Values); q.Lemma(values) == nil {
				return nil, nil
			}
			return &problem.Point{Values: values}, nil
		}
		result, err := g.run(ctx, faces(g, q), confirm, options)
		result.Standing = nil // it speaks of scaled points
		work += result.Work
		if result.Work = work; result.Point == nil || err != nil {
			return result, err
		}
		if point, err := p.Confirm(ctx, result.Point.Values); point != nil || err != nil {
			return Result{Point: point, Work: work}, err
		}
		q = q.With(q.Lemma(result.Point.Values))
	}
	return Result{Undecided: ErrUnbounded, Work: work}, nil
}

// faces covers every scaled point of q. With t = 1/max(1, the far variables'
// sizes), those lie within ±1, and t or one of them is at an end.
func faces(g *program, q *problem.Problem) []bounds.Box {
	whole := bounds.Box{Lower: make([]float64, len(g.free)), Upper: slices.Repeat([]float64{1}, len(g.free))}
	far := []int{0}
	for i := 1; i < len(g.free); i++ {
		variable := q.Variables[g.free[i]-1]
		lower, upper := variable.Ends().Lower, variable.Ends().Upper
		if variable.IsTanh() {
			lower, upper = -1, 1
		}
		if isFar(lower, upper) {
			far, lower, upper = append(far, i), max(lower, -1), min(upper, 1)
		}
		whole.Lower[i], whole.Upper[i] = min(lower, 0), max(upper, 0)
	}
	var boxes []bounds.Box
	for _, i := range far {
		for _, end := range []float64{whole.Upper[i], whole.Lower[i]} {
			if math.Abs(end) == 1 {
				face := whole.Clone()
				face.Lower[i], face.Upper[i] = end, end
				boxes = append(boxes, face)
			}
		}
	}
	return boxes
}
