package tree

import (
	"fmt"
	"reflect"
	"sync"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
)

func TestEvaluatorsThatShareAStoreAgreeWithTheNetwork(t *testing.T) {
	for seed := range 6 {
		rng := testkit.Rand(seed)
		net := testkit.Network(rng, 3, 24, 24, 3)
		switch seed % 3 {
		case 1:
			net = testkit.DegenerateNetwork(rng, 3, 14, 10, 3)
		case 2:
			net.Final = network.Argmax
		}
		options := invariants.Options{Inputs: 3, Outputs: 3, Final: string(net.Final)}
		spec, err := invariants.Parse(options, invariants.Source{Data: []byte("input a in [-2, 2]\ninput b in (-2, 2)\ninput c in [-2, 2]")})
		if err != nil {
			t.Fatal(err)
		}
		tree, _, err := BuildInMemory(t.Context(), &network.Model{Network: net}, spec, BuildOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if seed >= 3 {
			tree.leaves = 0 // so that stores fill up
		}
		points, want := make([][]string, 3000), make([]Answer, 3000)
		for k := range points {
			for range 3 {
				points[k] = append(points[k], []string{fmt.Sprint(4.2*rng.Float64() - 2.1), fmt.Sprint(rng.IntN(5) - 2), "1/3"}[k%8/5*rng.IntN(3)])
			}
			if want[k], err = NewEvaluator(net, spec).AtDecimals(t.Context(), points[k]); err != nil {
				t.Fatal(err)
			}
		}
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				got, err := tree.Evaluator(nil).AtEach(t.Context(), nil, append(points[:len(points):len(points)], []string{"1", "x", "1"}, points[0]))
				if err == nil || !reflect.DeepEqual(got, want) {
					t.Errorf("seed %d: %d answers that differ, and the error %v", seed, len(got), err)
				}
			})
		}
		group.Wait()
	}
}
