package tree

import (
	"context"
	"strconv"

	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/point"
)

// An Answer is what a tree or a network gives at one point.
type Answer struct {
	// Outputs is nil under argmax. Before a final tanh, sigmoid or softmax, each
	// is the float64 nearest to the exact value, or infinite where that overflows.
	Outputs []float64
	// Action is the index that argmax chooses, and -1 without argmax.
	Action int
	// Inside reports whether the point lies in the domain. If not, the answer is
	// the network's own. A simplified tree answers there too, with no bound on its error.
	Inside bool
}

// An Evaluator answers one point after another. Rules, ties and the domain are
// decided exactly. It keeps a cache of bounded size, and is not safe for
// concurrent use: make one for each goroutine.
type Evaluator struct {
	net    *network.Network
	spec   *invariants.Spec
	point  *point.Point
	domain *point.Domain
	paths  *pathCache // of an exact tree
	small  *smallTree // a simplified one
}

// NewEvaluator returns an evaluator that needs no tree. It gives the answers that
// the tree of this network and spec would give.
func NewEvaluator(net *network.Network, spec *invariants.Spec) *Evaluator {
	p := point.New(net)
	return &Evaluator{net: net, spec: spec, point: p, domain: p.In(spec)}
}

// Evaluator returns an evaluator that reads only the nodes on its points' paths.
// A nil spec means the tree's own. Any other must have been parsed with the
// tree's Spec.Text as its Base, so that its domain lies within the tree's.
func (t *Tree) Evaluator(spec *invariants.Spec) *Evaluator {
	if spec == nil {
		spec = t.spec
	}
	if t.small != nil {
		return t.small.evaluator(t.net, spec)
	}
	e := NewEvaluator(t.Network(), spec)
	e.paths = newPathCache(t)
	return e
}

// At answers a point of finite floats, each of which means its shortest decimal.
func (e *Evaluator) At(ctx context.Context, x []float64) (Answer, error) {
	decimals := make([]string, len(x))
	for i, v := range x {
		decimals[i] = strconv.FormatFloat(v, 'e', -1, 64)
	}
	return e.AtDecimals(ctx, decimals)
}

// AtDecimals answers a point of decimals such as "-1.5e-3", or of fractions such
// as "1/3", each taken exactly.
func (e *Evaluator) AtDecimals(ctx context.Context, x []string) (Answer, error) {
	return e.answer(ctx, x, nil)
}

// A passFunc is told of each rule on a point's path with the side taken, and then of
// the leaf, which has no rule.
type passFunc func(n Node, rule []float64, then bool)

// answer calls passed, unless it is nil, wherever a tree answers.
func (e *Evaluator) answer(ctx context.Context, x []string, passed passFunc) (a Answer, err error) {
	if err := ctx.Err(); err != nil {
		return Answer{}, err
	}
	if err := e.point.Set(x); err != nil {
		return Answer{}, err
	}
	if a.Inside, err = e.domain.Inside(ctx); err != nil {
		return Answer{}, err
	}
	var raws point.Raws
	if e.small != nil {
		leaf := e.small.descend(e.point, passed)
		if a.Action = leaf.Action; a.Action >= 0 {
			return a, nil
		}
		raws = point.Exactly(e.small.results(leaf, e.point))
	} else if a.Inside && e.paths != nil {
		leaf, err := e.paths.descend(ctx, e.point, passed)
		if err != nil {
			return Answer{}, err
		}
		if a.Action = leaf.Action(); a.Action >= 0 {
			return a, nil
		}
		raws = e.paths.raws(ctx, leaf, e.point)
	} else {
		raws = e.point.Raws()
	}
	if e.net.Final == network.Argmax {
		a.Action = raws.Argmax()
		return a, nil
	}
	a.Action, a.Outputs = -1, make([]float64, e.net.Outputs())
	raws.Finish(e.net, a.Outputs)
	return a, nil
}
