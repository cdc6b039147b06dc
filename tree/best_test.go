package tree_test

import (
	"bytes"
	"math/big"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

func TestBestEqualsNetworkOnItsRules(t *testing.T) {
	saved, compared := int64(0), 0
	for seed := range testkit.Trials(2 * len(planeDomains)) {
		p := newProblem(t, randomPlaneNetwork(testkit.Rand(seed)), planeDomains[seed%len(planeDomains)])
		_, merged, err := tree.BuildInMemory(t.Context(), p.model, p.spec, tree.BuildOptions{})
		if err != nil {
			continue // the assumptions about outputs leave nothing
		}
		built, summary, err := tree.BuildInMemory(t.Context(), p.model, p.spec, tree.BuildOptions{Compress: tree.Best})
		if err != nil || summary.Leaves > merged.Leaves {
			t.Fatalf("seed %d: from %d leaves came %+v, %v", seed, merged.Leaves, summary, err)
		}
		saved += merged.Leaves - summary.Leaves
		root, _ := built.Root()
		for i := range int64(81) {
			if p.requireEqualAt(t, root, []*big.Rat{big.NewRat(i/9-4, 2), big.NewRat(i%9-4, 2)}) {
				compared++
			}
		}
	}
	if saved == 0 || compared == 0 {
		t.Errorf("%d leaves were saved, and %d points compared", saved, compared)
	}
}

// The first action wins on a square, whose four sides are all the rules it needs.
func TestBestSplitsAlongTheBoundary(t *testing.T) {
	net := &network.Network{Final: network.Argmax, Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, 0, 0, 1}, Bias: []float64{0, 0}, Slopes: []float64{-1, -1}},
		{In: 2, Out: 2, Weights: []float64{0, 0, 1, 1}, Bias: []float64{1, 0}},
	}}
	p := newProblem(t, net, square)
	data, summary := p.file(t, tree.BuildOptions{Compress: tree.Best})
	want := []tree.Stage{{Name: "prune", Leaves: 8}, {Name: "merge", Leaves: 8}, {Name: "boundary", Leaves: 5}, {Name: "best", Leaves: 5}}
	if !slices.Equal(summary.Stages, want) {
		t.Errorf("the stages are %v, want %v", summary.Stages, want)
	}
	for _, strategy := range []tree.Strategy{tree.Simplex, tree.After} {
		if other, _ := p.file(t, tree.BuildOptions{Compress: tree.Best, Strategy: strategy}); !bytes.Equal(other, data) {
			t.Errorf("the strategy %s gives another file", strategy)
		}
	}
}
