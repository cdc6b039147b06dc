package tree_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
	"eqtree/tree"
)

func TestWalkGoesInPreOrderAndSkips(t *testing.T) {
	// Rules x0 > 0 and x1 > 0, and four different formulas.
	net := &network.Network{Final: network.None, Layers: []network.Layer{
		{In: 2, Out: 2, Weights: []float64{1, 0, 0, 1}, Bias: []float64{0, 0}, Slopes: []float64{0, 0}},
		{In: 2, Out: 1, Weights: []float64{2, 3}, Bias: []float64{0}},
	}}
	p := newProblem(t, net, square)
	built, _, err := tree.BuildInMemory(t.Context(), p.model, p.spec, tree.BuildOptions{Compress: tree.Prune})
	if err != nil {
		t.Fatal(err)
	}
	all := []string{
		"0 false [1 0 0] []", "1 false [0 1 0] []", "2 false [] [[2 3 0]]", "2 true [] [[2 0 0]]",
		"1 true [0 1 0] []", "2 false [] [[0 3 0]]", "2 true [] [[0 0 0]]",
	}
	for skipped, want := range map[int][]string{-1: all, 0: all[:1], 1: slices.Concat(all[:2], all[4:]), 2: all} {
		var got []string
		for at, err := range built.Walk(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			if len(got) == skipped {
				at.Skip()
			}
			got = append(got, fmt.Sprint(at.Depth, at.Else, at.Rule(), at.Formula()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("skipping node %d: got %q, want %q", skipped, got, want)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range built.Walk(ctx) {
		cancel()
		errs = append(errs, err)
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("a walk cancelled at its root gave %v", errs)
	}
}

func TestFormsStopWithinALayerAndStayRight(t *testing.T) {
	const width = 30
	net := testkit.Network(testkit.Rand(1), 2, width, width, 1)
	for _, l := range net.Layers {
		for i := range l.Bias {
			l.Bias[i] += 1000 // with the weights below, every unit is active
		}
		for i, w := range l.Weights {
			l.Weights[i] = math.Abs(w)
		}
	}
	p := newProblem(t, net, square)
	built, _, err := tree.BuildInMemory(t.Context(), p.model, p.spec, tree.BuildOptions{})
	if err != nil {
		t.Fatal(err)
	}
	leaf := func() tree.Node {
		root, _ := built.Root()
		return root
	}
	want := fmt.Sprint(leaf().Formula())
	looks := testkit.Interrupt(t, func(ctx context.Context) (string, error) {
		n := leaf()
		forms, err := n.Forms(ctx)
		if again := fmt.Sprint(n.Formula()); again != want {
			t.Errorf("after %v the formula is %s, want %s", err, again, want)
		}
		if err != nil {
			return "", err
		}
		return fmt.Sprint(forms), nil
	})
	if looks < 2*width {
		t.Errorf("%d looks at the context for %d units", looks, 2*width)
	}
}
