package tree_test

import (
	"fmt"
	"reflect"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

// Whole weights and thin domains make units vanish at points and on whole regions,
// where a path that settled them at another rule would get other coefficients.
func TestAPathIsTheTreesWhereUnitsVanish(t *testing.T) {
	domains := []string{
		"input a\ninput b",
		"input a in [-1, 1]\ninput b in {-1, 0, 1}",
		"input a int in [-1, 1]\ninput b int in [-1, 1]",
		"input a in [-1, 1]\ninput b in [-1, 1]\nassume a == b or a + b == 0",
		"input a in [-1, 1]\ninput b in [-1, 1]\nbool far\nassume far -> abs(a) >= 1\nassume not far -> b < 0",
	}
	for seed := range testkit.Trials(40) {
		net := testkit.DegenerateNetwork(testkit.Rand(seed), 2, 6, 5, 3)
		if seed%2 == 1 {
			net.Final = network.Argmax
		}
		spec := specFor(t, net, domains[seed%len(domains)])
		pruned, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, spec, tree.BuildOptions{Compress: tree.Prune})
		if err != nil {
			t.Fatal(err)
		}
		fromTree, fromModel := pruned.Evaluator(nil), tree.NewEvaluator(net, spec)
		for i := range 25 {
			point := []string{fmt.Sprint(float64(i/5-2) / 2), fmt.Sprint(float64(i%5-2) / 2)}
			want, treeErr := fromTree.Explain(t.Context(), point)
			got, modelErr := fromModel.Explain(t.Context(), point)
			if treeErr != nil || modelErr != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d at %v: got %v, %v, want %v, %v", seed, point, got, modelErr, want, treeErr)
			}
		}
	}
}
