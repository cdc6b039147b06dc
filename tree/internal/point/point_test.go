package point

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

func at(t *testing.T, net *network.Network, decimals ...string) *Point {
	t.Helper()
	p := New(net)
	if err := p.Set(decimals); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestOutputsAreCorrectlyRounded(t *testing.T) {
	rng := testkit.Rand(1)
	for round := range 300 {
		net := testkit.DegenerateNetwork(rng, 2, 4, 4, 3)
		if round%2 == 0 {
			net = testkit.Network(rng, 2, 5, 5, 3)
		}
		if round%10 == 0 {
			net.Layers[1].Weights[0] = 1e-200
		}
		for range 10 {
			draw := func() string {
				return fmt.Sprintf("%d%s", rng.IntN(9)-4, []string{"", "e-1", "e-1", "e-1", "e30", "e-200", "/3"}[rng.IntN(7)])
			}
			p := at(t, net, draw(), draw())
			want, got := net.RawExact(p.Rats()), make([]float64, 3)
			p.Raws().Finish(net, got)
			for i := range want {
				if v, _ := want[i].Float64(); got[i] != v {
					t.Fatalf("round %d at %v: output %d is %v, want %v", round, p.texts, i, got[i], v)
				}
			}
			if best := slices.Index(want, slices.MaxFunc(want, (*big.Rat).Cmp)); p.Raws().Argmax() != best {
				t.Fatalf("round %d at %v: argmax is %d, want %d", round, p.texts, p.Raws().Argmax(), best)
			}
		}
	}
}

func TestSoftmaxKeepsSmallDifferencesOfLargeScores(t *testing.T) {
	net := &network.Network{Final: network.Softmax, Layers: []network.Layer{{In: 1, Out: 2, Weights: []float64{1, 1}, Bias: []float64{0, 1}}}}
	for _, x := range []string{"0", "1e20", "1e400"} {
		y := make([]float64, 2)
		at(t, net, x).Raws().Finish(net, y)
		if want := 1 / (1 + math.E); !(math.Abs(y[0]-want) < 1e-15) {
			t.Errorf("at %s: got %v, want %v", x, y[0], want)
		}
	}
}

func TestFloatsLeaveCloseSignsOpen(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 2, 1)
	for _, c := range []struct {
		x, y    string
		form    []float64
		certain bool
	}{
		{"0.1", "0.2", []float64{10, 10, -3}, false},
		{"0.1", "0.2000001", []float64{10, 10, -3}, true},
		{"1e-400", "0", []float64{1e300, 0, -1e-200}, false},
		{"1e300", "1e300", []float64{1e300, -1e300, 1}, false},
		{"1e300", "0", []float64{0, 0, -1e-200}, false}, // the 0 may stand for 1e-400
	} {
		if _, certain := at(t, net, c.x, c.y).Positive(c.form); certain != c.certain {
			t.Errorf("%v at %s, %s: certain is %v", c.form, c.x, c.y, certain)
		}
	}
}

func TestBadPointsAreRefused(t *testing.T) {
	p := New(testkit.Network(testkit.Rand(1), 2, 1))
	for text, want := range map[string]string{"1": "1 value", "1,NaN": "not a number", "1,1/0": "zero", "1,1e99999": "exponent", "1,": "not a number"} {
		if err := p.Set(strings.Split(text, ",")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
