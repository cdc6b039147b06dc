package simplify

import (
	"fmt"
	"math"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/parallel"
	"eqtree/internal/simplified"
	"eqtree/invariants"
	"eqtree/tree"
)

// A visit is a recorded point of the domain.
type visit struct {
	inputs []float64
	action int // the network's, or -1
}

// visits returns the recorded points that lie in the domain, and warns of the others.
func (j *job) visits() (visits []visit, err error) {
	answers, errs := make([]tree.Answer, len(j.Points)), make([]error, j.Workers)
	evaluators := make([]*tree.Evaluator, j.Workers)
	parallel.For(j.Workers, len(j.Points), func(task parallel.Task) bool {
		if evaluators[task.Worker] == nil {
			evaluators[task.Worker] = tree.NewEvaluator(j.net, j.spec)
		}
		var err error
		if answers[task.Index], err = evaluators[task.Worker].At(j.ctx, j.Points[task.Index]); err != nil {
			errs[task.Worker] = err
		}
		return err == nil
	})
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	const mostNames = 5
	var outside []string
	for i, answer := range answers {
		if answer.Inside {
			visits = append(visits, visit{j.Points[i], answer.Action})
		} else if len(outside) < mostNames {
			outside = append(outside, j.PointName(i))
		} else {
			outside = append(outside[:mostNames], "...")
		}
	}
	if len(visits) == 0 && outside != nil {
		return nil, fmt.Errorf("none of the points lies in the domain (%s)", j.spec.Summary)
	} else if outside != nil {
		j.Warn(fmt.Sprintf("%s outside the domain, and neither the fit nor the counts use any such: %s",
			display.Count(len(j.Points)-len(visits), "point lies", "points lie"), strings.Join(outside, ", ")))
	}
	return visits, nil
}

// count sends the visits through the tree.
func count(t *simplified.Tree, visits []visit) {
	rules := map[*simplified.Node][]float64{}
	for n := range t.Root.Walk() {
		for _, c := range n.Rule {
			rules[n] = append(rules[n], exact.Finite(c))
		}
	}
	t.Points = len(visits)
	for _, v := range visits {
		n := t.Root
		for !n.IsLeaf() {
			if isPositive(n.Rule, rules[n], v.inputs) {
				n = n.Then
			} else {
				n = n.Else
			}
		}
		if n.Visits++; n.Action >= 0 && n.Action == v.action {
			t.Agreeing++
		}
	}
}

// isPositive decides a rule exactly, given also its nearest floats.
func isPositive(rule simplified.Form, floats, x []float64) bool {
	value := floats[len(x)]
	size := math.Abs(value)
	for i, v := range x {
		value, size = value+floats[i]*v, size+math.Abs(floats[i]*v)
	}
	if math.Abs(value) > float64(len(x)+4)*0x1p-52*size+0x1p-600 {
		return value > 0
	}
	return invariants.Affine(rule).Eval(decimals(x)).Sign() > 0
}
