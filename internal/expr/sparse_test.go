package expr

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

func randomPoint(rng *rand.Rand, n int) (x []*big.Rat) {
	for range n {
		x = append(x, big.NewRat(int64(rng.IntN(41)-20), 7))
	}
	return x
}

func equalRats(a, b []*big.Rat) bool {
	return slices.EqualFunc(a, b, func(r, s *big.Rat) bool { return r.Cmp(s) == 0 })
}

// The layers are written down directly, and then made again from rows that list only a few weights.
func TestSparseRowsGiveTheDenseLayers(t *testing.T) {
	const width = 200
	for seed := range 10 {
		rng := testkit.Rand(seed)
		want := testkit.Network(rng, width, width, width, 2)
		g, x := New(width)
		for _, l := range want.Layers {
			rows := make([]Row, l.Out)
			for i := range rows {
				rows[i].Bias = l.Bias[i]
				for j := range l.In {
					if rng.IntN(60) > 0 {
						l.Row(i)[j] = 0
					}
					if l.Row(i)[j] != 0 || j == 0 || j == l.In-1 {
						rows[i].Index, rows[i].Weights = append(rows[i].Index, j), append(rows[i].Weights, l.Row(i)[j])
					}
				}
			}
			if x = g.Scale(g.Scale(g.Combine(x, rows), 2), 0.5); l.Slopes != nil {
				x = g.Unit(x, 0)
			}
		}
		if got, err := g.Network(x); err != nil || g.skipped == 0 || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: the layers differ, or no value was sparse (%d): %v", seed, g.skipped, err)
		}
	}
}

func TestANetworkTooLargeForLayersStaysAGraph(t *testing.T) {
	const width = 8000
	g, x := New(width)
	rows := make([]Row, width)
	for i := range rows {
		rows[i] = Row{Index: []int{i, (i + width/2) % width}, Weights: []float64{2, -1}}
	}
	net, err := g.Network(g.Combine(g.Unit(g.Combine(x, rows), 0), []Row{{Weights: slices.Repeat([]float64{1}, width)}}))
	if err != nil || Validate(net) != nil || !errors.Is(net.Validate(), network.ErrCurved) {
		t.Fatalf("got %v", err)
	}
	point := make([]float64, width)
	if point[3], point[3+width/2], point[9] = 5, 1, -4; net.Raw(point)[0] != 9+4 {
		t.Errorf("got %v", net.Raw(point))
	}
}

func TestMirrorsGoWithoutChangingTheFunction(t *testing.T) {
	for seed := range testkit.Trials(200) {
		rng := testkit.Rand(seed)
		net := testkit.Network(rng, 3, 6, 6, 4, 2)
		if seed%2 == 0 {
			net = testkit.DegenerateNetwork(rng, 3, 6, 6, 4, 2)
		}
		for _, l := range net.Layers[:3] {
			for i := 1; i < l.Out; i += 2 {
				for j, w := range l.Row(i - 1) {
					l.Row(i)[j] = -w
				}
				if l.Bias[i] = -l.Bias[i-1]; i > 1 {
					l.Slopes[i-1], l.Slopes[i] = 0, 0
				}
			}
		}
		f := Of(net)
		g := f.WithoutMirrors()
		if seed%2 == 1 && g == f {
			t.Fatalf("seed %d: no mirror was found", seed)
		}
		for range 10 {
			x := randomPoint(rng, 3)
			if got, _, _ := g.Exact(t.Context(), x); !equalRats(got, net.RawExact(x)) {
				t.Fatalf("seed %d: got %v, want %v", seed, got, net.RawExact(x))
			}
		}
	}
}

func TestAMinimumOfFourReLUsNeedsOne(t *testing.T) {
	f := Of(&network.Network{Layers: []network.Layer{
		{In: 2, Out: 4, Weights: []float64{1, 1, -1, -1, 1, -1, -1, 1}, Bias: make([]float64, 4), Slopes: make([]float64, 4)},
		{In: 4, Out: 1, Weights: []float64{0.5, -0.5, -0.5, -0.5}, Bias: []float64{0}},
	}}).WithoutMirrors()
	relus := slices.DeleteFunc(slices.Clone(f.Nodes), func(n Node) bool { slope, _ := n.Hinge(); return slope == 1 })
	if len(relus) != 1 || f.Raw([]float64{3, -2})[0] != -2 {
		t.Errorf("got %+v", f)
	}
}
