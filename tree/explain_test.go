package tree_test

import (
	"fmt"
	"reflect"
	"slices"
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

// A point that meets the bounding rules of another must take its whole path.
func TestBoundingRulesDecideThePath(t *testing.T) {
	domains := []string{"input a in [-2, 2]\ninput b in [-2, 2]", "input a in [-2, 2]\ninput b int in [-2, 2]\nassume abs(a) >= 0.5"}
	dropped := 0
	for seed := range testkit.Trials(10) {
		net := testkit.Network(testkit.Rand(seed), 2, 8, 6, 2)
		evaluator := tree.NewEvaluator(net, specFor(t, net, domains[seed%2]))
		var points [][2]float64
		var reasons []*tree.Explanation
		for i := range 81 {
			x := [2]float64{float64(i/9-4) / 2, float64(i%9-4) / 2}
			why, err := evaluator.Explain(t.Context(), []string{fmt.Sprint(x[0]), fmt.Sprint(x[1])})
			if err != nil {
				t.Fatal(err)
			}
			if why.Inside {
				points, reasons, dropped = append(points, x), append(reasons, why), dropped+len(why.Steps)-len(why.Bounding)
			}
		}
		for _, why := range reasons {
			for k, x := range points {
				breaks := slices.ContainsFunc(why.Bounding, func(i int) bool {
					s := why.Steps[i]
					return s.Rule[0]*x[0]+s.Rule[1]*x[1]+s.Rule[2] > 0 != s.Then
				})
				if breaks == reflect.DeepEqual(why.Steps, reasons[k].Steps) {
					t.Fatalf("seed %d: %v and the rules %v of %v disagree", seed, x, why.Bounding, why.Steps)
				}
			}
		}
	}
	if dropped == 0 {
		t.Error("no rule was left out")
	}
}
