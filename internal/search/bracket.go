package search

import (
	"cmp"
	"context"
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// A Bracket encloses the largest size of a term over the solutions of a problem. Unlike a
// Supremum it is of use at any time, and its precision is relative however small the term is.
type Bracket struct {
	Proved *big.Rat // nil if nothing is
	Seen   float64  // the term's value at At
	At     *problem.Point
	Work   int64 // so far

	problem *problem.Problem
	term    invariants.Term
	stuck   bool // more work would not help
}

// NewBracket starts from a solution.
func NewBracket(ctx context.Context, p *problem.Problem, term invariants.Term, start *problem.Point) *Bracket {
	b := &Bracket{problem: p, term: term}
	if b.meet(ctx, start); len(term.Summands) == 0 {
		b.Proved = new(big.Rat).Abs(term.Constant)
	} else if bounded, _ := p.Bounded(ctx); bounded != nil {
		b.Proved = problem.Rat(bounded.Size(term))
	}
	return b
}

func (b *Bracket) meet(ctx context.Context, point *problem.Point) {
	values, _ := b.problem.Estimate(context.WithoutCancel(ctx), point.Values, b.term)
	b.At, b.Seen = point, exact.Finite(values[0])
}

// goal returns the bound that would be close enough. 0 is the default precision.
func (b *Bracket) goal(precision float64) float64 {
	const usual = 0.01
	precision = cmp.Or(precision, usual)
	goal := min(math.Abs(b.Seen)*(1+precision*0.9), math.MaxFloat64/2)
	return exact.Significant(goal, 2-int(math.Floor(math.Log10(precision))))
}

// IsTight reports whether the proved bound is within the precision of the value seen.
func (b *Bracket) IsTight(precision float64) bool {
	return b.Proved != nil && exact.Up(b.Proved) <= b.goal(precision)
}

// beyond searches for a value that is larger than level, and learns from the result.
func (b *Bracket) beyond(ctx context.Context, level float64, options Options) (Result, error) {
	limit := exact.Least(level)
	exceeds := func(t invariants.Term) *invariants.Formula { return invariants.Greater(t, invariants.Constant(limit)) }
	result, err := Find(ctx, b.problem.With(invariants.Or(exceeds(b.term), exceeds(problem.Negated(b.term)))), options)
	if b.Work += 1 + result.Work; result.Point != nil {
		b.meet(ctx, result.Point)
	} else if result.Undecided == nil && err == nil {
		b.Proved = limit
	}
	return result, err
}

// Narrow looks for larger values and then proves smaller bounds, each for as long as
// searches within the budget succeed.
func (b *Bracket) Narrow(ctx context.Context, options Options) error {
	if b.stuck || b.IsTight(options.Precision) {
		return nil
	}
	if err := b.climb(ctx, options); err != nil || b.Proved == nil {
		return err
	}
	const floor, gentlest = 1e-12, 1.5
	for !b.IsTight(options.Precision) {
		// Work grows steeply near the truth, so the steps are small there.
		low, high := max(b.goal(options.Precision), floor), exact.Up(b.Proved)
		level := math.Sqrt(low) * math.Sqrt(high)
		if high < 16*low {
			level = max(level, high/gentlest)
		}
		if level = exact.Significant(level, 3); level < 1.02*low || level >= high {
			break
		}
		if result, err := b.beyond(ctx, level, options); err != nil || result.Undecided != nil {
			return err
		}
	}
	return nil
}

// climb asks for a value beyond the goal, and for ever larger leaps while it gets them.
func (b *Bracket) climb(ctx context.Context, options Options) error {
	const patience, mostSteps, mostUnbounded = 3, 40, 4
	if b.Proved != nil && exact.Up(b.Proved) > 2*b.goal(options.Precision) {
		options.Budget /= 4 // no proof is near, and larger values are found early or not at all
	}
	for step, leap := 0, 1.0; step < mostSteps && !b.IsTight(options.Precision); step++ {
		if b.stuck = b.Proved == nil && step == mostUnbounded; b.stuck {
			break
		}
		if b.Proved == nil || b.goal(options.Precision)*leap >= exact.Down(b.Proved) {
			leap = 1
		}
		switch result, err := b.beyond(ctx, b.goal(options.Precision)*leap, options); {
		case err != nil:
			return err
		case result.Point != nil && step >= patience:
			leap *= 1.25
		case result.Point == nil && leap > 1:
			leap = 1
		case result.Point == nil:
			b.stuck = result.Undecided != nil && !result.OutOfBudget() && (b.Proved == nil || exact.Up(b.Proved) < 1.05*b.goal(options.Precision))
			return nil
		}
	}
	return nil
}
