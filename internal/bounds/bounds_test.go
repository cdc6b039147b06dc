package bounds

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/interval"
	"eqtree/internal/testkit"
	"eqtree/network"
)

// systemOf makes a soft condition of each output.
func systemOf(f *expr.Function) *System {
	return NewSystem(f, slices.Repeat([]bool{true}, f.Outputs()))
}

// truthAt encloses every unit's argument and every condition at x. For a function of
// hinges, the ends are the floats next to the exact value.
func truthAt(t *testing.T, f *expr.Function, x []float64) (truth []interval.Interval) {
	var point []*big.Rat
	for _, v := range x {
		point = append(point, new(big.Rat).SetFloat64(v))
	}
	trace, err := f.Trace(t.Context(), point, true)
	if trace == nil {
		t.Fatalf("undefined at %v: %v", x, err)
	}
	enclose := func(a *expr.Affine) {
		if value, shares := trace.Expand(a); shares == nil {
			truth = append(truth, interval.Of(value))
		} else {
			truth = append(truth, a.Enclose(trace.Columns))
		}
	}
	for i := range f.Nodes {
		enclose(&f.Nodes[i].Argument)
	}
	for i := range f.Results {
		enclose(&f.Results[i])
	}
	return truth
}

// illConditioned has weights of full precision and very different sizes, and an
// output that nearly cancels at x.
func illConditioned(rng *rand.Rand, x []float64) *network.Network {
	net := testkit.Network(rng, len(x), 6, 6, 6, 2)
	for _, l := range net.Layers {
		for i := range l.Weights {
			l.Weights[i] = math.Ldexp(rng.NormFloat64(), rng.IntN(21)-10)
		}
		for i := range l.Slopes {
			l.Slopes[i] = []float64{0, 0, 0, 0.1, -1, 1, 3}[rng.IntN(7)]
		}
	}
	net.Layers[3].Bias[0] -= net.Raw(x)[0]
	return net
}

// The test follows one point down a chain of ever smaller nodes, with the point in
// a corner, where bounds are tight and a rounding error would shut it out.
func TestNoBoundShutsOutASolution(t *testing.T) {
	for seed := range testkit.Trials(900) {
		rng := testkit.Rand(seed)
		x := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		net := illConditioned(rng, x)
		if seed%2 == 1 {
			net, _ = exprtest.Network(rng, true, 3, 4, 3, 3, 2)
		}
		f := expr.Of(net)
		for i := range f.Results { // so that x meets the conditions with next to no room
			f.Results[i].Bias -= f.Raw(x)[i] + math.Ldexp(rng.NormFloat64(), -rng.IntN(60))
		}
		if err := descend(rng, systemOf(f), x, truthAt(t, f, x)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func descend(rng *rand.Rand, s *System, x []float64, truth []interval.Interval) error {
	node := &Node{Box: Box{slices.Clone(x), slices.Clone(x)}, Sides: s.Sides(), Fine: rng.IntN(4) == 0}
	assume := func(id int) {
		if truth[id].Lower > 0 {
			node.Sides[id] = AssumedAbove
		} else if truth[id].Upper <= 0 {
			node.Sides[id] = AssumedBelow
		}
	}
	assume(len(s.Units))
	assume(len(s.Units) + 1)
	for i := range x {
		node.Box.Lower[i] -= float64(rng.IntN(2))
		node.Box.Upper[i] += float64(rng.IntN(2))
	}
	b, from := NewBounder(s, func() bool { return false }), (*Net)(nil)
	optimizer := NewOptimizer(b)
	for level := range 16 {
		into := &Net{}
		if b.Bound(node, from, into) != Bounded || optimizer.Optimize(level%2 == 0, make([]float64, len(x))).Refuted {
			return fmt.Errorf("level %d is refuted", level)
		}
		box := node.Box.Clone()
		optimizer.Clip(box)
		from, node.Box, node.Ranges, node.Cut = into, box, slices.Clone(b.Ranges()), optimizer.Cut()
		if !contains(s, node, x, truth) {
			return fmt.Errorf("level %d: %+v lost %v", level, node, x)
		}
		if len(node.Ranges) > 0 && level%3 == 0 {
			if r := &node.Ranges[rng.IntN(len(node.Ranges))]; s.Units[r.Unit].HasSides() {
				assume(int(r.Unit))
			} else {
				r.Upper = min(r.Upper, truth[r.Unit].Upper)
			}
		}
		for i, v := range x {
			share := math.Ldexp(1, -rng.IntN(1+level))
			box.Lower[i], box.Upper[i] = v-(v-box.Lower[i])*share, v+(box.Upper[i]-v)*share
		}
	}
	return nil
}

func contains(s *System, node *Node, x []float64, truth []interval.Interval) bool {
	for i, v := range x {
		if node.Box.At(i).Clamp(v) != v {
			return false
		}
	}
	for id, side := range node.Sides {
		if passive := id < len(s.Units) && s.Units[id].Passive(); !passive && side != Open && max(side.sign()*truth[id].Lower, side.sign()*truth[id].Upper) < 0 {
			return false
		}
	}
	return !slices.ContainsFunc(node.Ranges, func(r Range) bool { return truth[r.Unit].Upper < r.Lower || truth[r.Unit].Lower > r.Upper })
}

// Each condition can be met alone, so only their sum refutes the node.
func TestConditionsAreRefutedJointly(t *testing.T) {
	s := systemOf(expr.Of(&network.Network{Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, 1, 1, -1}, Bias: []float64{0, 0}, Slopes: []float64{0, 0}},
		{In: 2, Out: 2, Weights: []float64{1, 0, 0, 1}, Bias: []float64{-1.6, -1.6}},
	}}))
	for _, thorough := range []bool{false, true} {
		node := &Node{Box: Box{[]float64{-1, -1}, []float64{1, 1}}, Sides: []Side{Open, Open, AssumedAbove, AssumedAbove}}
		b := NewBounder(s, func() bool { return false })
		if b.Bound(node, nil, &Net{}) != Bounded || !NewOptimizer(b).Optimize(thorough, make([]float64, 2)).Refuted {
			t.Errorf("thorough %t: not refuted by the sum", thorough)
		}
	}
}
