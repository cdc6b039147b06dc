package eqtree

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/verify"
)

// Nearest finds the input of the domain that is nearest to x and gets another action, and
// proves how far it is. Each input is a decimal or a fraction, taken exactly. If ctx ends
// first, what was proved so far may come with its error.
func (p *Policy) Nearest(ctx context.Context, x []string, options verify.NearestOptions) (*verify.Neighbour, error) {
	evaluator, err := p.Evaluator(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := evaluator.AtDecimals(ctx, x)
	if err != nil {
		return nil, err
	}
	centre := make([]*big.Rat, len(x))
	for i, text := range x {
		if centre[i], err = exact.ParseFraction(text); err != nil {
			return nil, err
		}
	}
	options.Options = p.withAgainst(options.Options)
	return guarded(ctx, p, false, func() (*verify.Neighbour, error) {
		return verify.Nearest(ctx, p.model.Network, p.spec, centre, answer.Action, options)
	})
}
