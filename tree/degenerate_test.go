package tree_test

import (
	"bytes"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

// Vertices tell most zeros from the wiring, and the simplex derives each.
func TestBiasFreeAndSparseTreesNeedFewDerivations(t *testing.T) {
	domains := []string{
		"input x0 in [-1, 2]\ninput x1 in [-1, 1]\ninput x2 in [-3, 1]",
		"input x0 in [0, 1]\ninput x1 in [0, 1]\ninput x2 in [-1, 1]",
		"input x0 in [-1, 1]\ninput x1 in [-1, 1]\ninput x2\nassume x2 == 0.5",
		"assume x0 > -1",
		"input x0 in [-1, 1]\ninput x1 in [-1, 1]\ninput x2 in [-1, 1]\nassume x0 < 0 or x1 > x2",
	}
	var onVertices, onSimplex int64
	for seed := range testkit.Trials(30) {
		rng := testkit.Rand(seed)
		net := testkit.Network(rng, 3, 5, 4, 3, 3)
		if seed%3 != 0 {
			net = testkit.WithoutBiases(net)
		}
		if seed%3 != 1 {
			net = testkit.Sparse(rng, net)
		}
		if rng.IntN(2) == 0 {
			net.Final = network.Argmax
		}
		p := newProblem(t, net, domains[seed%len(domains)])
		want, simplex := p.file(t, tree.BuildOptions{Strategy: tree.Simplex, Workers: 1})
		got, vertices := p.file(t, tree.BuildOptions{Workers: 1})
		if !bytes.Equal(got, want) {
			t.Fatalf("seed %d: %d leaves on vertices, and %d on the simplex", seed, vertices.Leaves, simplex.Leaves)
		}
		onVertices, onSimplex = onVertices+vertices.ExactFallbacks, onSimplex+simplex.ExactFallbacks
	}
	if 2*onVertices > onSimplex {
		t.Errorf("%d exact fallbacks on vertices, and %d on the simplex", onVertices, onSimplex)
	}
}
