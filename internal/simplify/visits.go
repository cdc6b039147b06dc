package simplify

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/parallel"
	"eqtree/internal/simplified"
	"eqtree/internal/simplify/oblique"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
)

// A visit is a recorded point of the domain.
type visit struct {
	inputs []float64
	action int // the network's, or -1
}

// visits returns the recorded points that lie in the domain, and warns of the others.
func (j *job) visits() (visits []visit, err error) {
	answers, errs := make([]tree.Answer, len(j.Points)), make([]error, len(j.Points)+1)
	judges := make([]*judge, j.Workers)
	failed := parallel.For(j.Workers, len(j.Points), func(task parallel.Task) bool {
		if judges[task.Worker] == nil {
			judges[task.Worker] = j.newJudge()
		}
		answers[task.Index], errs[task.Index] = judges[task.Worker].at(j.Points[task.Index])
		return errs[task.Index] == nil
	})
	if errs[failed] != nil {
		return nil, fmt.Errorf("%s: %w", j.PointName(failed), errs[failed])
	}
	firstOutside := -1
	for i, answer := range answers {
		if answer.Inside {
			visits = append(visits, visit{j.Points[i], answer.Action})
		} else if firstOutside < 0 {
			firstOutside = i
		}
	}
	if len(visits) == 0 && firstOutside >= 0 {
		return nil, fmt.Errorf("none of the points lies in the domain (%s)", j.spec.Summary)
	} else if firstOutside >= 0 {
		j.Warn(fmt.Sprintf("%s outside the domain and will be left out, the first at %s",
			display.Count(len(j.Points)-len(visits), "point lies", "points lie"), j.PointName(firstOutside)))
	}
	return visits, nil
}

// A judge tells whether a point lies in the domain, and the network's action there. It
// spares the exact evaluation of the network where one score is clearly the best.
type judge struct {
	*job
	domain, network *tree.Evaluator
}

func (j *job) newJudge() *judge {
	in, out := j.spec.Inputs, j.spec.Outputs
	zero := &network.Network{Final: network.None, Layers: []network.Layer{{In: in, Out: out, Weights: make([]float64, in*out), Bias: make([]float64, out)}}}
	return &judge{j, tree.NewEvaluator(zero, j.spec), tree.NewEvaluator(j.net, j.spec)}
}

func (j *judge) at(x []float64) (tree.Answer, error) {
	const clearLead = 1e-6
	answer, err := j.domain.At(j.ctx, x)
	if err != nil || !answer.Inside || j.net.Final != network.Argmax {
		return tree.Answer{Inside: answer.Inside, Action: -1}, err
	}
	scores := j.function.Raw(x)
	best := floats.MaxIdx(scores)
	for k, score := range scores {
		if k != best && !(scores[best]-score > clearLead*(1+math.Abs(score))) {
			return j.network.At(j.ctx, x)
		}
	}
	return tree.Answer{Inside: true, Action: best}, nil
}

// A Fit tells how far a tree's outputs are from the network's at the recorded points of the domain.
type Fit struct{ Mean, Largest float64 }

// count sends the visits through the tree. The fit is nil without them, and for actions.
func (j *job) count(t *simplified.Tree, visits []visit) (fit *Fit) {
	floatsOf := map[*simplified.Node][]float64{} // a rule, or the formulas one after another
	for n := range t.Root.Walk() {
		for _, c := range slices.Concat(n.Rule, slices.Concat(n.Formula...)) {
			floatsOf[n] = append(floatsOf[n], exact.Finite(c))
		}
	}
	if len(visits) > 0 && j.net.Final != network.Argmax {
		fit = &Fit{}
	}
	t.Points = len(visits)
	for _, v := range visits {
		n := t.Root
		for !n.IsLeaf() {
			if isPositive(n.Rule, floatsOf[n], v.inputs) {
				n = n.Then
			} else {
				n = n.Else
			}
		}
		if n.Visits++; n.Action >= 0 && n.Action == v.action {
			t.Agreeing++
		}
		if fit != nil {
			miss := j.errorAt(floatsOf[n], v.inputs)
			fit.Largest = max(fit.Largest, miss)
			fit.Mean = min(fit.Mean+miss/float64(len(visits)), fit.Largest)
		}
	}
	return fit
}

// errorAt returns the largest difference in an output between a leaf and the network. It is finite.
func (j *job) errorAt(formulas, x []float64) (largest float64) {
	var own []float64
	for form := range slices.Chunk(formulas, len(x)+1) {
		own = append(own, floats.Dot(form[:len(x)], x)+form[len(x)])
	}
	want := slices.Clone(j.function.Raw(x))
	j.net.Finish(own)
	j.net.Finish(want)
	for k, y := range own {
		if j.lower != nil {
			y = min(max(y, j.lower[k]), j.upper[k])
		}
		largest = max(largest, math.Abs(y-want[k]))
	}
	if !(largest <= math.MaxFloat64) {
		return math.MaxFloat64
	}
	return largest
}

// isPositive decides a rule exactly, given also its nearest floats.
func isPositive(rule simplified.Form, nearest, x []float64) bool {
	value := nearest[len(x)]
	size := math.Abs(value)
	for i, v := range x {
		value, size = value+nearest[i]*v, size+math.Abs(nearest[i]*v)
	}
	if math.Abs(value) > float64(len(x)+4)*0x1p-52*size+0x1p-600 {
		return value > 0
	}
	return invariants.Affine(rule).Eval(oblique.Decimals(x)).Sign() > 0
}
