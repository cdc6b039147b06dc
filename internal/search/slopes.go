package search

import (
	"context"

	"eqtree/internal/problem"
	"eqtree/invariants"
)

// findBySlopes takes turns between q itself and the tests that could settle its comparisons,
// since either may be hopeless where the other is quick.
func findBySlopes(ctx context.Context, p, q *problem.Problem, tests []problem.SlopeTest, options Options) (Result, error) {
	const firstTurn = 64
	turn, work := options, int64(0)
	for turn.Budget = firstTurn; ; turn.Budget *= 4 {
		var open []problem.SlopeTest
		for _, test := range tests {
			result, err := find(ctx, test.Problem, test.Problem, turn)
			switch work += result.Work; {
			case err != nil:
				return Result{Work: work}, err
			case result.OutOfBudget():
				open = append(open, test)
			case result.Point == nil && result.Undecided == nil:
				q = q.With(invariants.Not(test.Comparison.Formula()))
			}
		}
		last := open == nil || options.Budget > 0 && turn.Budget >= options.Budget
		if tests = open; last {
			turn = options
		}
		result, err := find(ctx, p, q, turn)
		if work += result.Work; last || err != nil || result.Undecided == nil {
			result.Work = work
			return result, err
		}
	}
}
