package tree

import (
	"context"
	"fmt"
	"slices"

	"eqtree/network"
	"eqtree/tree/internal/build"
)

// An Explanation is an answer with its reasons. Outside the domain there are none,
// unless a simplified tree answers.
type Explanation struct {
	Answer
	// Steps are the rules on the point's path, from the root down.
	Steps []Step
	// Formula is the leaf's, as from Node.Formula.
	Formula [][]float64
	// Fidelity is the leaf's, in a simplified tree.
	Fidelity Fidelity
}

// A Step is one rule, as from Node.Rule, and the side of it that a point lies on.
type Step struct {
	Rule []float64
	Then bool
}

// Explain is AtDecimals with the rules and the formula that apply at the point.
// Without a tree, it builds that one path of the pruned tree.
func (e *Evaluator) Explain(ctx context.Context, x []string) (*Explanation, error) {
	if e.net.Curved != nil && e.small == nil {
		return nil, fmt.Errorf("an explanation is a path through the tree, and %w; evaluate the point without one", network.ErrCurved)
	}
	why := &Explanation{}
	var leaf *Node
	var err error
	why.Answer, err = e.answer(ctx, x, func(n Node, rule []float64, then bool) {
		if n.IsLeaf() {
			leaf = &n
		} else {
			why.Steps = append(why.Steps, Step{slices.Clone(rule), then})
		}
	})
	switch {
	case err != nil:
	case leaf != nil:
		why.Fidelity = leaf.Fidelity()
		why.Formula, err = leaf.Forms(ctx)
	case why.Inside:
		err = e.buildPath(ctx, why)
	}
	if err != nil {
		return nil, err
	}
	return why, nil
}

// buildPath adds the reasons at the evaluator's point, which lies in the domain.
func (e *Evaluator) buildPath(ctx context.Context, why *Explanation) error {
	steps, signs, err := build.Path(ctx, e.net, e.spec, e.point.Rats(), e.point.ClearSigns())
	if err != nil {
		return err
	}
	forms := newDeriver(e.net)
	for _, step := range steps {
		rule, err := forms.Rule(ctx, step.Label, signs)
		if err != nil {
			return err
		}
		why.Steps = append(why.Steps, Step{rule, step.Then})
	}
	if why.Action < 0 {
		why.Formula, err = forms.Formula(ctx, signs)
	}
	return err
}
