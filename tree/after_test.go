package tree_test

import (
	"bytes"
	"testing"

	"eqtree/network"
	"eqtree/tree"
)

// The second unit is never negative on the two points and is zero on one, so its
// sign there depends on whether it is settled above or below the first rule.
func TestAfterAgreesWhereAUnitVanishes(t *testing.T) {
	net := &network.Network{Final: network.None, Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, 1, 2, -1}, Bias: []float64{-1, 0}, Slopes: []float64{0, 0}},
		{In: 2, Out: 1, Weights: []float64{0, 1}, Bias: []float64{0}},
	}}
	p := newProblem(t, net, "assume (x0 == 0 and x1 == 0) or (x0 == 1 and x1 == 1)")
	want, during := p.file(t, tree.BuildOptions{})
	if got, after := p.file(t, tree.BuildOptions{Strategy: tree.After}); !bytes.Equal(got, want) {
		t.Errorf("the files differ: %d leaves after, %d during", after.Leaves, during.Leaves)
	}
}
