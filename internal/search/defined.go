package search

import (
	"context"
	"fmt"

	"eqtree/internal/fault"
	"eqtree/internal/problem"
)

// RequireDefined proves that the hazards have no solution, but for those whose variables are
// known to be defined. It adds the others to those.
func RequireDefined(ctx context.Context, l *problem.Lowering, hazards []problem.Hazard, known map[int]bool, options Options) error {
	options.Budget = 0
	for _, hazard := range hazards {
		if known[hazard.Variable] {
			continue
		}
		result, err := Find(ctx, hazard.Problem, options)
		switch {
		case err != nil:
			return err
		case result.Point != nil:
			return fmt.Errorf("%s is undefined at %s; leave such inputs out of the domain", l.Describe(hazard), l.Locate(hazard, result.Point))
		case result.Undecided != nil:
			return fault.NoAnswer(fmt.Errorf("%s may be undefined on the domain: %w", l.Describe(hazard), result.Undecided))
		}
	}
	for _, hazard := range hazards {
		known[hazard.Variable] = true
	}
	return nil
}
