package eqtree

import (
	"cmp"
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
// not have. `action` is read as comparisons of two scores of one run, so those may come
// with that word.
func (p *Policy) refuseScores(spec *invariants.Spec, statements ...invariants.Statement) error {
	if !p.lacksScores() {
		return nil
	}
	// treeOf returns the simplified tree of which a variable is a score, and the run.
	treeOf := func(s invariants.Summand) (owner *Policy, run *invariants.Run) {
		if d := spec.Variables[s.Variable].Derivation; d != nil && d.Run != nil {
			run = d.Run
		} else if s.Variable < spec.Raw(0) || s.Variable >= spec.Output(spec.Outputs) {
			return nil, nil
		}
		if owner = p; run != nil && run.Other {
			owner = p.against
		}
		if owner == nil || owner.simplification() == nil {
			return nil, nil
		}
		return owner, run
	}
	comparesTwo := func(t invariants.Term) bool {
		s := t.Summands
		if len(s) != 2 || t.Constant.Sign() != 0 || new(big.Rat).Add(s[0].Coefficient, s[1].Coefficient).Sign() != 0 {
			return false
		}
		first, run := treeOf(s[0])
		second, same := treeOf(s[1])
		return first == second && run == same
	}
	for _, statement := range statements {
		ofAction := strings.Contains(statement.Text, "action")
		for t := range formula.Terms(invariants.And(statement.Formula, cmp.Or(statement.Definitions, statement.Formula))) {
			for _, s := range t.Summands {
				if owner, _ := treeOf(s); owner != nil && (!ofAction || !comparesTwo(t)) {
					return fmt.Errorf("%s is a simplified tree, which has actions but no scores; speak of `action`, or use the model", owner.path)
				}
			}
		}
	}
	return nil
}

// lacksScores reports whether the policy, or the one that other(...) means, is a simplified tree of actions.
func (p *Policy) lacksScores() bool {
	return p.spec.Actions != nil && (p.simplification() != nil || p.against != nil && p.against.simplification() != nil)
}

// refuseScoresIn is refuseScores for a condition as text. One that cannot be read is left
// to the job, which knows its flag.
func (p *Policy) refuseScoresIn(condition string) error {
	if !p.lacksScores() {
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
