package eqtree_test

import (
	"errors"
	"path/filepath"
	"testing"

	"eqtree"
	"eqtree/benchmarks"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/verify"
)

func TestWhatNeedsATreeRefusesACurvedNetwork(t *testing.T) {
	ctx, out := t.Context(), filepath.Join(t.TempDir(), "out")
	policy, err := eqtree.Load(ctx, "network/modelfile/testdata/weights/hidden_tanh.pt", eqtree.Options{Text: "input a in [0, 1]\ninput b in [0, 1]"})
	if err != nil {
		t.Fatal(err)
	}
	model, spec := policy.Model(), policy.Spec()
	second := func(_ any, err error) error { return err }
	errs := map[string]error{
		"Build":          second(tree.Build(ctx, model, spec, out, tree.BuildOptions{})),
		"Split":          second(tree.Split(ctx, model, spec, 2, out, tree.BuildOptions{})),
		"EstimateLeaves": second(tree.EstimateLeaves(ctx, model, spec)),
		"Visit":          tree.Visit(ctx, model.Network, spec, nil),
		"Explain":        second(tree.NewEvaluator(model.Network, spec).Explain(ctx, []string{"0", "0"})),
		"Compare":        second(benchmarks.Compare(ctx, []benchmarks.Case{{Model: model, Spec: spec}}, benchmarks.Options{})),
		"Regions":        nil,
	}
	_, _, errs["BuildInMemory"] = tree.BuildInMemory(ctx, model, spec, tree.BuildOptions{})
	for _, err := range verify.Regions(ctx, model.Network, spec, verify.RegionOptions{}) {
		errs["Regions"] = err
	}
	for name, err := range errs {
		if !errors.Is(err, network.ErrCurved) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
