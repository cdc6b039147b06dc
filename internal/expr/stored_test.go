package expr_test

import (
	"math"
	"reflect"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/testkit"
	"eqtree/network"
)

func TestStoredNetworksComeBack(t *testing.T) {
	for seed := range testkit.Trials(200) {
		rng := testkit.Rand(seed)
		curved, _ := exprtest.Network(rng, true, 2, 3, 3, 2)
		for _, net := range []*network.Network{curved, testkit.DegenerateNetwork(rng, 2, 3, 3, 2), testkit.Network(rng, 2, 3, 3, 2)} {
			source, err := expr.Store(net)
			if err != nil || source.Validate() != nil {
				t.Fatal(seed, err, source.Validate())
			}
			back, err := expr.Restore(source)
			if err != nil || expr.Validate(back) != nil || (back.Curved == nil) != (net.Curved == nil) {
				t.Fatal(seed, err)
			}
			if again, _ := expr.Store(back); net.Curved != nil && !reflect.DeepEqual(again, source) {
				t.Errorf("seed %d: the graph changed", seed)
			}
			x := []float64{rng.NormFloat64(), rng.NormFloat64()}
			for i, want := range net.Raw(x) {
				if got := back.Raw(x)[i]; math.Abs(got-want) > 1e-12*(1+math.Abs(want)) {
					t.Errorf("seed %d: got %v, want %v", seed, got, want)
				}
			}
		}
	}
}
