package eqtree

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/tree"
)

// simplification returns nil unless the policy is a simplified tree.
func (p *Policy) simplification() *tree.Simplification {
	if p.tree == nil {
		return nil
	}
	return p.tree.Simplified()
}

// refuseScores finds a statement about the size of a score, which a simplified tree of
// actions does not have. `action` only compares two scores.
func (p *Policy) refuseScores() error {
	if p.simplification() == nil || p.spec.Actions == nil {
		return nil
	}
	isScore := func(s invariants.Summand) bool {
		return p.spec.Raw(0) <= s.Variable && s.Variable < p.spec.Output(p.spec.Outputs)
	}
	comparesTwo := func(t invariants.Term) bool {
		s := t.Summands
		return len(s) == 2 && isScore(s[0]) && isScore(s[1]) && t.Constant.Sign() == 0 && new(big.Rat).Add(s[0].Coefficient, s[1].Coefficient).Sign() == 0
	}
	for _, statement := range slices.Concat(p.spec.Assumptions, p.spec.Asserts) {
		for t := range formula.Terms(statement.Formula) {
			if slices.ContainsFunc(t.Summands, isScore) && !comparesTwo(t) {
				return fmt.Errorf("%s: %s is a simplified tree, which has actions but no scores; speak of `action`, or use the model", statement.Position, p.path)
			}
		}
	}
	return nil
}

// Visits counts the points that come to each node of the tree. For a model, that is the
// tree whose leaves Regions lists. Each input is a decimal or a fraction, taken exactly.
func (p *Policy) Visits(ctx context.Context, points [][]string) (*tree.Visits, error) {
	evaluator, err := p.Evaluator(ctx)
	if err != nil {
		return nil, err
	}
	return stream.Call(ctx, func() (*tree.Visits, error) { return evaluator.Visits(ctx, points) })
}
