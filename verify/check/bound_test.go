package check_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/verify/check"
)

const farBox = "input a in [-2, 3]\ninput b in [10, 14]"

func drawDeep(rng *rand.Rand, outputs int) *network.Network {
	net := testkit.Network(rng, append([][]int{{2, 12}, {2, 8, 8}, {2, 6, 6, 6}}[rng.IntN(3)], outputs)...)
	for k, l := range net.Layers {
		for i := range l.Slopes {
			l.Slopes[i] = []float64{0, 0, 0, 0.1, -1, 2}[rng.IntN(6)]
			if k == 0 { // so that its line crosses the box
				l.Bias[i] -= 12 * l.Row(i)[1]
			}
		}
	}
	return net
}

// The second score is raised until it wins in a sliver, which no bound may overlook.
func TestBoundsMissNoSliver(t *testing.T) {
	var regions, compared int64
	for seed := range testkit.Trials(12) {
		net := drawDeep(testkit.Rand(seed), 2)
		net.Final = network.Argmax
		bias, low, high := &net.Layers[len(net.Layers)-1].Bias[1], -1e4, 1e4
		// This strategy asks no bounds of its own.
		leaves := func() []*node {
			data, _ := built(t, net, farBox, tree.BuildOptions{Strategy: tree.Simplex, Compress: tree.Prune, Workers: 1})
			return slices.DeleteFunc(decode(t, data).all(), func(n *node) bool { return !n.IsLeaf() })
		}
		for range 30 {
			if *bias = (low + high) / 2; slices.ContainsFunc(leaves(), func(n *node) bool { return n.Index == 1 }) {
				high = *bias
			} else {
				low = *bias
			}
		}
		if *bias = high; verdict(t, net, farBox, action(0)) == nil {
			t.Errorf("seed %d: a wrong tree passed", seed)
		}
		if data, _ := built(t, net, farBox, tree.BuildOptions{}); decode(t, data).IsLeaf() {
			t.Errorf("seed %d: the builder missed the sliver", seed)
		}
		*bias = low
		result, err := checkBytes(encode(t, net, farBox, action(0), nil), check.Options{})
		if err != nil || result.Failure != nil {
			t.Fatalf("seed %d: a right tree gave %+v, %v", seed, result, err)
		}
		regions, compared = regions+int64(len(leaves())), compared+result.Regions
	}
	if 2*compared > regions {
		t.Errorf("%d of %d regions were compared, so bounds did little", compared, regions)
	}
}

func TestBoundsMissNoBranchOfAClip(t *testing.T) {
	var regions, compared int64
	for seed := range testkit.Trials(12) {
		rng := testkit.Rand(seed)
		net := drawDeep(rng, 1)
		testkit.Clip(net, seed%2 == 0)
		pruned, _ := built(t, net, farBox, tree.BuildOptions{Compress: tree.Prune})
		data, _ := built(t, net, farBox, tree.BuildOptions{})
		result, err := checkBytes(data, check.Options{})
		if err != nil || result.Failure != nil {
			t.Fatalf("seed %d: a right tree gave %+v, %v", seed, result, err)
		}
		regions, compared = regions+int64(len(decode(t, pruned).all())+1)/2, compared+result.Regions
		for range 12 {
			// In a merged tree, no leaf can stand for its parent.
			root := decode(t, data)
			rules := slices.DeleteFunc(root.all(), func(n *node) bool { return n.IsLeaf() })
			if len(rules) == 0 {
				break
			}
			n := rules[rng.IntN(len(rules))]
			below := slices.DeleteFunc(n.all(), func(n *node) bool { return n.Kind != treefile.FormulaLeaf })
			if *n = *below[rng.IntN(len(below))]; verdict(t, net, farBox, root) == nil {
				t.Fatalf("seed %d: a wrong tree passed", seed)
			}
		}
	}
	if 10*compared > 9*regions {
		t.Errorf("%d of %d regions were compared, so bounds did little", compared, regions)
	}
}
