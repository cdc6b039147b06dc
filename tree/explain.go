package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/tree/internal/build"
)

// An Explanation is an answer with its reasons. Outside the domain there are none,
// unless a simplified tree answers.
type Explanation struct {
	Answer
	// Steps are the rules on the point's path, from the root down.
	Steps []Step
	// Bounding has the places in Steps of the rules that bound the point's region: on the
	// domain they imply the others, and none can be left out. Outside the domain it has all.
	Bounding []int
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
	var rules []exact.Vector
	var err error
	why.Answer, err = e.answer(ctx, x, func(n Node, rule []float64, then bool) {
		if n.IsLeaf() {
			leaf = &n
		} else {
			why.Steps = append(why.Steps, Step{slices.Clone(rule), then})
			rules = append(rules, exact.NewVector(n.ExactRule()))
		}
	})
	switch {
	case err != nil:
	case leaf != nil:
		why.Fidelity = leaf.Fidelity()
		why.Formula, err = leaf.Forms(ctx)
	case why.Inside:
		rules, err = e.buildPath(ctx, why)
	}
	if err == nil {
		why.Bounding, err = e.bounding(ctx, why, rules)
	}
	if err != nil {
		return nil, err
	}
	return why, nil
}

// buildPath adds the reasons at the evaluator's point, which lies in the domain, and returns
// the rules without rounding.
func (e *Evaluator) buildPath(ctx context.Context, why *Explanation) (rules []exact.Vector, err error) {
	steps, signs, err := build.Path(ctx, e.net, e.spec, e.point.Rats(), e.point.ClearSigns())
	if err != nil {
		return nil, err
	}
	forms := newDeriver(e.net)
	for _, step := range steps {
		rule, err := forms.Rule(ctx, step.Label, signs)
		if err != nil {
			return nil, err
		}
		why.Steps, rules = append(why.Steps, Step{rule, step.Then}), append(rules, forms.ExactRule(step.Label, signs))
	}
	if why.Action < 0 {
		why.Formula, err = forms.Formula(ctx, signs)
	}
	return rules, err
}

func (e *Evaluator) bounding(ctx context.Context, why *Explanation, rules []exact.Vector) (places []int, err error) {
	if !why.Inside || len(rules) == 0 {
		for i := range rules {
			places = append(places, i)
		}
		return places, nil
	}
	if e.whole == nil {
		e.whole = solver.NewDomainContext(ctx, e.spec)
	}
	var region *solver.Region
	if e.whole != nil {
		region = e.whole.NewRegion(ctx, lp.Auto)
	}
	if region == nil { // it has the point, so the context has ended
		e.whole = nil
		return nil, cmp.Or(ctx.Err(), build.ErrEmpty)
	}
	rows := make([]linear.Row, len(rules))
	for i, rule := range rules {
		rows[i] = linear.Side(linear.FromExact(e.whole.Form(rule)), why.Steps[i].Then)
	}
	return region.Needed(rows), ctx.Err()
}

// Scores returns the network's raw outputs at a point, of which argmax chooses the largest.
// Each is the float64 nearest to the exact value, unless the network is curved.
func (e *Evaluator) Scores(x []string) ([]float64, error) {
	switch {
	case e.net.Final != network.Argmax:
		return nil, errors.New("this policy chooses no action, so it has outputs and no scores")
	case e.small != nil:
		return nil, errors.New("a simplified tree has actions but no scores; use the model")
	}
	if err := e.point.Set(x); err != nil {
		return nil, err
	}
	raws, scores := e.point.Raws(), make([]float64, e.net.Outputs())
	for i := range scores {
		scores[i] = raws.Nearest(i)
	}
	return scores, nil
}
