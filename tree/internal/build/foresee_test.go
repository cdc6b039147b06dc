package build

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/lp"
	"eqtree/network"
)

var foreseenDomains = []string{
	"input x0 in [-2, 2]\ninput x1 in [-2, 2]",
	"input x0 in [0.3, 0.9]\ninput x1 in [-1e6, -999990]",
	"input x0 int in [-3, 3]\ninput x1 in [-1, 1]\nassume x0 + x1 > 1 or x1 < 0",
	"assume abs(x0) + abs(x1) < 3",
	"assume x0 > 0 and x1 > 0 and x0 + x1 < 40",
	"input x0 in [-1e12, 1e12]\ninput x1 in [-1, 1]",
}

// drawAgent returns a network with ties, odd slopes or extreme weights as often as not.
func drawAgent(rng *rand.Rand, outputs int) *network.Network {
	widths := append([][]int{{2, 14}, {2, 9, 9}, {2, 6, 30}, {2, 7, 7, 7}}[rng.IntN(4)], outputs)
	net := testkit.Network(rng, widths...)
	switch rng.IntN(5) {
	case 0:
		net = testkit.DegenerateNetwork(rng, widths...)
	case 1:
		for _, l := range net.Layers {
			for i := range l.Slopes {
				l.Slopes[i] = []float64{0, 0.1, -1, 1, 3}[rng.IntN(5)]
			}
		}
	case 2: // the last two outputs all but tie
		l := net.Layers[len(net.Layers)-1]
		copy(l.Row(outputs-1), l.Row(max(0, outputs-2)))
		l.Bias[outputs-1] = l.Bias[max(0, outputs-2)]
		l.Row(outputs - 1)[0] *= 1 + 0x1p-52
	case 3:
		l, power := net.Layers[rng.IntN(len(net.Layers))], []int{-1060, -500, 500, 1015}[rng.IntN(4)]
		for _, values := range [][]float64{l.Weights, l.Bias} {
			for i, v := range values {
				values[i] = math.Ldexp(v, power)
			}
		}
	}
	return net
}

func TestBoundsChangeNoTree(t *testing.T) {
	spared := map[string]int64{}
	for seed := range testkit.Trials(72) {
		rng, kind := testkit.Rand(seed), []string{"actions", "clip", "actions", "clip in a row"}[seed%4]
		net := drawAgent(rng, 2+rng.IntN(3))
		if net.Final = network.Argmax; kind != "actions" {
			net = drawAgent(rng, 1)
			testkit.Clip(net, kind == "clip in a row")
		}
		domain := invariants.Source{Name: "a.inv", Data: []byte(foreseenDomains[rng.IntN(len(foreseenDomains))])}
		spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: net.Outputs(), Final: string(net.Final)}, domain)
		if err != nil {
			t.Fatal(err)
		}
		build := func(method Method) ([]byte, int64) {
			j, err := NewJob(context.Background(), net, spec, method)
			if err != nil {
				t.Fatal(err)
			}
			ledger := NewLedger()
			if _, err := j.Run(context.Background(), ledger, []string{""}, Options{Workers: 1 + seed%2, MaxRegions: 1e6}); err != nil {
				t.Fatal(err)
			}
			nodes, err := nodesOf(j, ledger)
			if err != nil {
				t.Fatal(err)
			}
			return nodes, ledger.Regions()
		}
		for _, method := range []Method{{}, {Merge: true}, {Merge: true, Cells: lp.Simplex}} {
			want, all := build(Method{Merge: method.Merge, Exhaustive: true})
			got, visited := build(method)
			if !bytes.Equal(got, want) {
				t.Fatalf("seed %d, %s by %+v: the bounds changed the tree", seed, kind, method)
			}
			if method.Merge {
				spared[fmt.Sprint(kind, " on cells of kind ", method.Cells)] += all - visited
			}
		}
	}
	for kind, regions := range spared {
		if regions < 20 {
			t.Errorf("%s: bounds spared only %d regions", kind, regions)
		}
	}
}

// Below a clip that is proved, a descent passes rules that nobody hears of.
func TestEstimateGoesThroughClippedSubtrees(t *testing.T) {
	for seed := range testkit.Trials(8) {
		net := testkit.Network(testkit.Rand(seed), 2, 12, 1)
		testkit.Clip(net, seed%2 == 0)
		spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 1}, invariants.Source{Name: "a.inv", Data: []byte(foreseenDomains[0])})
		if err != nil {
			t.Fatal(err)
		}
		j, err := NewJob(t.Context(), net, spec, Method{Merge: true})
		if err != nil {
			t.Fatal(err)
		}
		ledger := NewLedger()
		if _, err := j.Run(t.Context(), ledger, []string{""}, Options{Workers: 1, MaxRegions: 1e6}); err != nil {
			t.Fatal(err)
		}
		estimate, err := j.Estimate(t.Context(), time.Hour, 200)
		if ratio := estimate.Regions / float64(ledger.Regions()); err != nil || ratio < 0.7 || ratio > 1.4 {
			t.Errorf("seed %d: %d regions were estimated as %v: %v", seed, ledger.Regions(), estimate.Regions, err)
		}
	}
}
