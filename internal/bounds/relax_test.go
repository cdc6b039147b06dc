package bounds

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// circuitOf makes a condition of each output.
func circuitOf(net *network.Network) *Circuit {
	c, first := &Circuit{Inputs: net.Inputs()}, 1
	for _, l := range net.Layers {
		units, rows := make([]Unit, len(l.Slopes)), make([]Row, l.Out)
		for i := range rows {
			rows[i] = Row{Constant: l.Bias[i], First: first, Coefficients: l.Row(i)}
		}
		for i, slope := range l.Slopes {
			units[i].Slope = slope
		}
		if first += l.In; l.Slopes == nil {
			c.Finish(rows, slices.Repeat([]bool{true}, l.Out))
		} else {
			c.AddLayer(units, rows)
		}
	}
	return c
}

// exactRows returns every pre-activation and output at x.
func exactRows(net *network.Network, x []float64) (rows []*big.Rat) {
	var point []*big.Rat
	for _, v := range x {
		point = append(point, new(big.Rat).SetFloat64(v))
	}
	for k := range net.Layers {
		front := network.Network{Layers: slices.Clone(net.Layers[:k+1])}
		front.Layers[k].Slopes = nil
		rows = append(rows, front.RawExact(point)...)
	}
	return rows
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
	for seed := range 400 {
		rng := testkit.Rand(seed)
		x := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		net := illConditioned(rng, x)
		c, truth := circuitOf(net), exactRows(net, x)
		node := &Node{Box: Box{slices.Clone(x), slices.Clone(x)}, Sides: c.Sides()}
		assume := func(id int) {
			if node.Sides[id] = AssumedBelow; truth[id].Sign() > 0 {
				node.Sides[id] = AssumedAbove
			}
		}
		assume(len(c.Units))
		assume(len(c.Units) + 1)
		for i := range x {
			node.Box.Lower[i] -= float64(rng.IntN(2))
			node.Box.Upper[i] += float64(rng.IntN(2))
		}
		b, from := NewBounder(c, func() bool { return false }), &c.Root
		for level := range 14 {
			into := &Net{}
			if b.Bound(node, from, into) != Bounded || b.Optimize(level%2 == 0, make([]float64, len(x))).Refuted {
				t.Fatalf("seed %d, level %d: refuted", seed, level)
			}
			box := node.Box.Clone()
			b.Clip(box)
			from, node.Box, node.Ranges, node.Cut = into, box, slices.Clone(b.Ranges()), b.Cut()
			if !contains(c, node, x, truth) {
				t.Fatalf("seed %d, level %d: %+v lost %v", seed, level, node, x)
			}
			if len(node.Ranges) > 0 && level%3 == 0 {
				assume(int(node.Ranges[rng.IntN(len(node.Ranges))].Unit))
			}
			for i, v := range x {
				share := math.Ldexp(1, -rng.IntN(1+level))
				box.Lower[i], box.Upper[i] = v-(v-box.Lower[i])*share, v+(box.Upper[i]-v)*share
			}
		}
	}
}

func contains(c *Circuit, node *Node, x []float64, truth []*big.Rat) bool {
	for i, v := range x {
		if node.Box.Clamp(i, v) != v {
			return false
		}
	}
	for id, side := range node.Sides {
		if passive := id < len(c.Units) && c.Units[id].Slope == 1; !passive && side != Open && float64(truth[id].Sign())*side.sign() < 0 {
			return false
		}
	}
	return !slices.ContainsFunc(node.Ranges, func(r Range) bool {
		return truth[r.Unit].Cmp(new(big.Rat).SetFloat64(r.Lower)) < 0 || truth[r.Unit].Cmp(new(big.Rat).SetFloat64(r.Upper)) > 0
	})
}

// Each condition can be met alone, so only their sum refutes the node.
func TestConditionsAreRefutedJointly(t *testing.T) {
	c := circuitOf(&network.Network{Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, 1, 1, -1}, Bias: []float64{0, 0}, Slopes: []float64{0, 0}},
		{In: 2, Out: 2, Weights: []float64{1, 0, 0, 1}, Bias: []float64{-1.6, -1.6}},
	}})
	for _, thorough := range []bool{false, true} {
		node := &Node{Box: Box{[]float64{-1, -1}, []float64{1, 1}}, Sides: []Side{Open, Open, AssumedAbove, AssumedAbove}}
		b := NewBounder(c, func() bool { return false })
		if b.Bound(node, &c.Root, &Net{}) != Bounded || !b.Optimize(thorough, make([]float64, 2)).Refuted {
			t.Errorf("thorough %t: not refuted by the sum", thorough)
		}
	}
}
