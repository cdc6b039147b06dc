package tree

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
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
// decided exactly. It is not safe for concurrent use: make one for each goroutine.
// Those of one tree share a cache of bounded size.
type Evaluator struct {
	net    *network.Network
	spec   *invariants.Spec
	point  *point.Point
	domain *point.Domain
	paths  *pathCache                 // of an exact tree
	small  *smallTree                 // a simplified one
	inputs *[pointsAtOnce]point.Input // for AtEach
	whole  *solver.Domain             // for Explain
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
	e.paths = newPathCache(t, e.point)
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

// pointsAtOnce is how many points go down a tree together.
const pointsAtOnce = 64

// AtEach is AtDecimals for many points, and faster on a large tree. It appends an answer for
// each point, up to the first error.
func (e *Evaluator) AtEach(ctx context.Context, answers []Answer, points [][]string) ([]Answer, error) {
	if e.inputs == nil {
		e.inputs = new([pointsAtOnce]point.Input)
	}
	width := e.width()
	for group := range slices.Chunk(points, pointsAtOnce) {
		var links [pointsAtOnce]link
		inputs, outputs := e.inputs[:len(group)], make([]float64, len(group)*width)
		for k, x := range group {
			inputs[k].Read(x, e.net.Inputs())
		}
		var store *pathStore // to which the links belong
		if e.paths != nil {
			store = e.paths.pathStore
			e.paths.advance(inputs, links[:])
		}
		for k := range inputs {
			if err := cmp.Or(ctx.Err(), e.point.Move(&inputs[k])); err != nil {
				return answers, err
			}
			if store != nil && store != e.paths.pathStore {
				links[k] = 0
			}
			a, err := e.answerHere(ctx, links[k], outputs[k*width:][:width:width], nil)
			if err != nil {
				return answers, err
			}
			answers = append(answers, a)
		}
	}
	return answers, nil
}

// width returns the number of an answer's outputs.
func (e *Evaluator) width() int {
	if e.net.Final == network.Argmax {
		return 0
	}
	return e.net.Outputs()
}

// A passFunc is told of each rule on a point's path with the side taken, and then of
// the leaf, which has no rule.
type passFunc func(n Node, rule []float64, then bool)

// answer calls passed, unless it is nil, wherever a tree answers.
func (e *Evaluator) answer(ctx context.Context, x []string, passed passFunc) (Answer, error) {
	if err := ctx.Err(); err != nil {
		return Answer{}, err
	}
	if err := e.point.Set(x); err != nil {
		return Answer{}, err
	}
	return e.answerHere(ctx, 0, make([]float64, e.width()), passed)
}

// answerHere answers the evaluator's point, whose path through an exact tree has the given node, or 0.
func (e *Evaluator) answerHere(ctx context.Context, from link, outputs []float64, passed passFunc) (a Answer, err error) {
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
		leaf, err := e.paths.leafOf(ctx, from, passed)
		if err != nil {
			return Answer{}, err
		}
		if a.Action = int(e.paths.places[^leaf].action.Load()); a.Action >= 0 {
			return a, nil
		}
		raws = e.paths.raws(ctx, leaf)
	} else {
		raws = e.point.Raws()
	}
	if e.net.Final == network.Argmax {
		a.Action = raws.Argmax()
		return a, nil
	}
	a.Action, a.Outputs = -1, outputs
	raws.Finish(e.net, a.Outputs)
	return a, nil
}
