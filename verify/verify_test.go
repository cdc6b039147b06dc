package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
)

func parse(t testing.TB, net *network.Network, lines ...string) *invariants.Spec {
	t.Helper()
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}
	spec, err := invariants.Parse(options, invariants.Source{Name: "a.inv", Data: []byte(strings.Join(lines, "\n"))})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func decide(t testing.TB, net *network.Network, lines ...string) Result {
	t.Helper()
	report, err := Asserts(t.Context(), net, parse(t, net, lines...), Options{})
	if err != nil {
		t.Fatalf("%q: %v", lines, err)
	}
	return report.Results[0]
}

// identity passes two inputs through ReLUs unchanged.
func identity(final network.Final) *network.Network {
	return &network.Network{Final: final, Layers: []network.Layer{
		{In: 2, Out: 4, Weights: []float64{1, 0, -1, 0, 0, 1, 0, -1}, Bias: make([]float64, 4), Slopes: make([]float64, 4)},
		{In: 4, Out: 2, Weights: []float64{1, -1, 0, 0, 0, 0, 1, -1}, Bias: make([]float64, 2)},
	}}
}

const square = "input a in [-1, 1]\ninput b in [-1, 1]"

func TestBoundaries(t *testing.T) {
	for _, c := range []struct {
		final          network.Final
		domain, assert string
		want           Verdict
	}{
		{network.None, square, "y0 <= 1", Holds},
		{network.None, square, "y0 < 1", Violated},
		{network.None, "input a in [-1, 1)\ninput b in [-1, 1]", "y0 < 1", Holds},
		{network.None, square, "3 * y0 != 1", Violated},
		{network.None, square, "y0 == a and abs(y1) == max(b, -b)", Holds},
		{network.None, square + "\nassume a + 3 * b == 0.1", "y0 < 0.9", Violated},
		{network.None, "", "y0 + y1 == x0 + x1", Holds},
		{network.None, "", "y0 < 1e100", Violated},
		{network.None, "input a in [0, 1e400]\ninput b in [0, 1e-400]", "y0 < 1e400 or y1 < 1e-400", Violated},
		{network.None, "input a int in [-1000000, 1000000]\ninput b", "not (0.2 < y0 < 0.8)", Holds},
		{network.None, square + "\nvar v", "0.001 * v < y0 + 5", Violated},
		{network.None, square + "\nvar v", "0.001 * v > y0 + 5 -> v > 4000", Holds},
		{network.Argmax, square, "a >= b <-> action == 0", Holds},
		{network.Argmax, square, "a <= b -> action == 1", Violated},
		{network.Tanh, "", "-1 < y0 < 1", Holds},
		{network.Tanh, "", "abs(y0) < 1", Holds},
		{network.Tanh, "", "y0 < 0.999999999999999999999999999999", Violated},
		{network.Tanh, square, "a > 0 <-> y0 > 0", Holds},
		{network.Tanh, square, "a > b <-> y0 > y1", Holds},
		{network.Tanh, square, "y0 <= 0.5 or y0 >= 0.5", Holds},
		{network.Tanh, square, "a > 0 -> y0 < a", Holds},
		{network.Tanh, square, "y0 < 0.76159415595576488812", Holds}, // tanh 1 = 0.761594155955764888119...
		{network.Tanh, square, "y0 < 0.76159415595576488811", Violated},
		{network.Tanh, square, "y0 + 2 * y1 < 2.28478246788", Holds}, // 3 tanh 1 = 2.284782467867...
		{network.Tanh, square, "y0 + 2 * y1 < 2.28478246786", Violated},
		{network.Tanh, square, "y0 - a / 2 < 0.26641998768", Holds}, // the maximum is 0.266419987676...
		{network.Tanh, square, "y0 - a / 2 < 0.26641998767", Violated},
		{network.Tanh, square + "\nassume a + 3 * b == 0.1", "y0 + 2 * y1 < 0.17", Violated},
		{network.Tanh, "input a in [0, inf)\ninput b in [0, 1]", "y0 - a / 2 < 0.267", Holds},
		{network.Tanh, "input a in [0, inf)\ninput b in [0, 1]", "a > 100 -> y0 + y1 < 1.76", Violated},
		{network.Tanh, square, "y0 != 0.5", Unknown}, // only at an irrational input
		{network.Sigmoid, square, "a > 0 <-> y0 > 0.5", Holds},
		{network.Sigmoid, square, "y0 - y1 < 0.4622", Holds}, // tanh 1/2 = 0.46211...
		{network.Sigmoid, square, "y0 - y1 < 0.4621", Violated},
		{network.Softmax, square, "a > b -> y0 > y1", Holds},
	} {
		t.Run(fmt.Sprint(c.final, " ", c.assert), func(t *testing.T) {
			r := decide(t, identity(c.final), c.domain, "assert "+c.assert)
			if r.Verdict != c.want || (r.Verdict == Unknown) != errors.Is(r.Reason, ErrPrecision) {
				t.Errorf("%s (%v), want %s", r.Verdict, r.Reason, c.want)
			}
		})
	}
}

func TestExtremeWeights(t *testing.T) {
	for _, scale := range []float64{0x1p-1000, 0x1p-200, 0x1p200, 0x1p1000} {
		net := identity(network.None)
		for _, l := range net.Layers {
			for i := range l.Weights {
				l.Weights[i] *= scale
			}
		}
		for assert, want := range map[string]Verdict{"a > 0 -> y0 > 0": Holds, "a > b <-> y0 > y1": Holds, "a < 0.5 -> y0 <= 0": Violated} {
			if got := decide(t, net, square, "assert "+assert).Verdict; got != want {
				t.Errorf("weights of %g, %s: %s, want %s", scale, assert, got, want)
			}
		}
	}
}

// The network has far too many regions to visit, and its limit is attained on many.
func TestClippedOutputStaysWithinItsLimits(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 10, 32, 32, 1)
	net.Layers[2].Slopes = []float64{1}
	net.Layers = append(net.Layers,
		network.Layer{In: 1, Out: 2, Weights: []float64{1, 1}, Bias: []float64{1, -1}, Slopes: []float64{0, 0}},
		network.Layer{In: 2, Out: 1, Weights: []float64{1, -1}, Bias: []float64{-1}})
	for assert, want := range map[string]Verdict{"-1 <= y0 <= 1": Holds, "abs(y0) <= 1": Holds, "y0 < 1": Violated} {
		if got := decide(t, net, inputs(10, "in [-3, 3]"), "assert "+assert).Verdict; got != want {
			t.Errorf("%s: %s, want %s", assert, got, want)
		}
	}
}

func inputs(n int, bounds string) string {
	var lines []string
	for i := range n {
		lines = append(lines, fmt.Sprintf("input i%d %s", i, bounds))
	}
	return strings.Join(lines, "\n")
}

func TestCounterexamplesSurviveFloat32WherePossible(t *testing.T) {
	for assert, fragile := range map[string]bool{
		"y0 < 0.7":                        false,
		"a + b <= 0.3 -> y0 + y1 < 0.299": false,
		"y0 != 0.1 and y0 < 0.99":         false,
		"b == 0.1 -> y0 < 0.5":            false,
		"y0 != 0.1":                       true,
		"not (0.1 < y0 < 0.100000000001)": true,
	} {
		if r := decide(t, identity(network.None), square, "assert "+assert); r.Verdict != Violated || r.Fragile != fragile {
			t.Errorf("%s: %s, fragile %t", assert, r.Verdict, r.Fragile)
		}
	}
}

func TestVacuity(t *testing.T) {
	for assert, want := range map[string]bool{"a > 1 -> false": true, "y0 > 1 -> false": true, "y0 >= 1 -> a == 1": false, "y0 < 2": false} {
		if r := decide(t, identity(network.None), square, "assert "+assert); r.Verdict != Holds || r.Vacuous != want {
			t.Errorf("%s: %s, vacuous %t", assert, r.Verdict, r.Vacuous)
		}
	}
}

func TestAssumptionsThatTheNetworkContradicts(t *testing.T) {
	net := identity(network.None)
	spec := parse(t, net, square, "assume abs(b) < 0.5", "assume y0 > 1", "assert false")
	_, err := Asserts(t.Context(), net, spec, Options{})
	_, reachErr := Reach(t.Context(), net, spec, Options{})
	for _, err := range []error{err, reachErr} {
		if text := fmt.Sprint(err); !strings.Contains(text, "a.inv:1") || !strings.Contains(text, "a.inv:4") || strings.Count(text, "a.inv") != 2 {
			t.Errorf("got %v, want lines 1 and 4", err)
		}
	}
}

func TestEndedContextGivesUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	net := testkit.Network(testkit.Rand(2), 20, 64, 64, 64, 1)
	spec := parse(t, net, inputs(20, "in [-1, 1]"), "assert y0 < 1e9", "assert y0 < 5000", "assert y0 < -1e9")
	report, err := Asserts(ctx, net, spec, Options{Progress: func(branches int64) {
		if branches > 100 {
			cancel()
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if r := report.Results; report.Verdict != Unknown || r[0].Verdict != Holds || !errors.Is(r[1].Reason, context.Canceled) {
		t.Errorf("got %+v", report)
	}
}

func TestResultsDoNotDependOnWorkers(t *testing.T) {
	net := testkit.Network(testkit.Rand(3), 4, 20, 20, 20, 2)
	spec := parse(t, net, inputs(4, "in [-1, 1]"), "assert not (abs(y0 - 3) < 0.001 and abs(y1) < 0.001)", "assert y0 < y1")
	var first *Report
	for _, workers := range []int{1, 2, 7} {
		report, err := Asserts(t.Context(), net, spec, Options{Workers: workers})
		if first == nil {
			first = report
		}
		if err != nil || report.Results[0].Verdict != Violated || fmt.Sprint(report.Results[0].Counterexample) != fmt.Sprint(first.Results[0].Counterexample) {
			t.Errorf("%d workers: %+v, %v, want %+v", workers, report, err, first)
		}
	}
}

func TestReachEnds(t *testing.T) {
	type end struct {
		value    float64
		attained bool
	}
	inf := math.Inf(1)
	for _, c := range []struct {
		final        network.Final
		domain, term string
		min, max     end
	}{
		{network.None, "input a in (0, 0.1]\ninput b", "y0", end{0, false}, end{0.1, true}},
		{network.None, "input a in (0, 0.1]\ninput b", "abs(y1 - 1)", end{0, true}, end{inf, false}},
		{network.None, square, "y0 / 3", end{-0.33333333333333337, true}, end{0.33333333333333337, true}},
		{network.None, square, "2", end{2, true}, end{2, true}},
		{network.Tanh, "input a in [0, inf)\ninput b", "y0", end{0, true}, end{1, false}},
		{network.Tanh, square, "-y0", end{-0.761594155955765, true}, end{0.761594155955765, true}},
		{network.Tanh, "", "y0 + x1", end{-inf, false}, end{inf, false}},
		{network.Sigmoid, "input a in (-inf, 0]\ninput b", "y0", end{0, false}, end{0.5, true}},
	} {
		net := identity(c.final)
		reachable, err := Reach(t.Context(), net, parse(t, net, c.domain), Options{}, c.term)
		if err != nil {
			t.Fatalf("%s: %v", c.term, err)
		}
		r := reachable.Ranges[0]
		if got := []end{{r.Min.Value, r.Min.Attained}, {r.Max.Value, r.Max.Attained}}; !reflect.DeepEqual(got, []end{c.min, c.max}) {
			t.Errorf("%s %s: %v, want %v %v", c.final, c.term, got, c.min, c.max)
		}
	}
}

func TestReachThroughMixedTanh(t *testing.T) {
	net := identity(network.Tanh)
	reachable, err := Reach(t.Context(), net, parse(t, net, square), Options{}, "y0 - a / 2 + y1")
	if err != nil {
		t.Fatal(err)
	}
	want := math.Sqrt(0.5) - math.Asinh(1)/2 + math.Tanh(1)
	if end := reachable.Ranges[0].Max; !end.Approximate || end.Value < want || end.Value > want+2e-9 {
		t.Errorf("got %+v, want just above %v", end, want)
	}
}

func TestActionThatWinsOnlyATie(t *testing.T) {
	net := identity(network.Argmax)
	for assume, want := range map[string][]int{"a <= b": {0, 1}, "a < b": {1}, "a >= b": {0}} {
		reachable, err := Reach(t.Context(), net, parse(t, net, square, "assume "+assume), Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, w := range reachable.Actions {
			if got = append(got, w.Action); (w.Inputs[1].Cmp(w.Inputs[0]) > 0) != (w.Action == 1) {
				t.Errorf("%v is no example of action %d", w.Inputs, w.Action)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: actions %v, want %v", assume, got, want)
		}
	}
}

func TestAWitnessMustSurviveEveryOrderOfSummation(t *testing.T) {
	// In float32, (2^24 - 2^24) + 1/2 is 1/2, but (1/2 + 2^24) - 2^24 is 0.
	net := &network.Network{Final: network.None, Layers: []network.Layer{{In: 2, Out: 1, Weights: []float64{0x1p24, -0x1p24}, Bias: []float64{0.5}}}}
	if r := decide(t, net, "assume x0 == 1 and x1 == 1", "assert y0 < 0.25"); r.Verdict != Violated || !r.Fragile {
		t.Errorf("%s, fragile %t", r.Verdict, r.Fragile)
	}
}
