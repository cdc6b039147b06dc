package eqtree

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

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

// refuseScores finds a statement about scores, which a simplified tree of actions does
// not have. `action` is read as comparisons of two scores, so those may come with that word.
func (p *Policy) refuseScores(spec *invariants.Spec, statements ...invariants.Statement) error {
	if p.simplification() == nil || spec.Actions == nil {
		return nil
	}
	isScore := func(s invariants.Summand) bool {
		return spec.Raw(0) <= s.Variable && s.Variable < spec.Output(spec.Outputs)
	}
	comparesTwo := func(t invariants.Term) bool {
		s := t.Summands
		return len(s) == 2 && isScore(s[0]) && isScore(s[1]) && t.Constant.Sign() == 0 && new(big.Rat).Add(s[0].Coefficient, s[1].Coefficient).Sign() == 0
	}
	for _, statement := range statements {
		terms := slices.Collect(formula.Terms(statement.Formula))
		if statement.Definitions != nil {
			terms = slices.AppendSeq(terms, formula.Terms(statement.Definitions))
		}
		ofAction := strings.Contains(statement.Text, "action")
		if slices.ContainsFunc(terms, func(t invariants.Term) bool {
			return slices.ContainsFunc(t.Summands, isScore) && (!ofAction || !comparesTwo(t))
		}) {
			return fmt.Errorf("%s is a simplified tree, which has actions but no scores; speak of `action`, or use the model", p.path)
		}
	}
	return nil
}

// refuseScoresIn is refuseScores for a condition as text. One that cannot be read is left
// to the job, which knows its flag.
func (p *Policy) refuseScoresIn(condition string) error {
	if p.simplification() == nil {
		return nil
	}
	own := *p.spec
	own.Variables = slices.Clip(own.Variables)
	if statement, err := own.ParseCondition("", condition); err == nil {
		return p.refuseScores(&own, statement)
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
