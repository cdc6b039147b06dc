package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// graphOf returns a network of two inputs.
func graphOf(t *testing.T, outputs func(g *expr.Graph, a, b []*expr.Value) []*expr.Value) *network.Network {
	t.Helper()
	g, x := expr.New(2)
	net, err := g.Network(outputs(g, x[:1], x[1:]))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func floatsOf(w *Witness) []float64 {
	return []float64{exact.Finite(w.Inputs[0]), exact.Finite(w.Inputs[1])}
}

// The highest sample refutes any lower bound, and a point near the end shows it tight.
func TestCurvedRangesHoldAndAreTight(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds/4; seed++ {
		rng := testkit.Rand(seed)
		net, reference := exprtest.Network(rng, seed%3 == 0, 2, 4, 3, 3)
		net.Final = pick(rng, network.None, network.None, network.Tanh, network.Softmax)
		const term = "y0 - abs(y1) / 2"
		value := func(x []float64) float64 {
			y := reference(x)
			net.Finish(y)
			return y[0] - math.Abs(y[1])/2
		}
		reachable, err := Reach(t.Context(), net, parse(t, net, square), Options{}, term)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		r, highest := reachable.Ranges[0], math.Inf(-1)
		for range 3000 {
			v := value([]float64{min(max(3*rng.Float64()-1.5, -1), 1), min(max(3*rng.Float64()-1.5, -1), 1)})
			if highest = max(highest, v); v < r.Min.Value-1e-12 || v > r.Max.Value+1e-12 {
				t.Fatalf("seed %d: %v is outside %+v", seed, v, r)
			}
		}
		// Next to a jump, the reference's rounding may put a witness on the other side.
		if at := r.Max.At; at != nil && seed%3 != 0 && r.Max.Value-value(floatsOf(at)) > 1.1e-6*max(1, math.Abs(r.Max.Value)) {
			t.Errorf("seed %d: the maximum %v is far from its witness's %v", seed, r.Max.Value, value(floatsOf(at)))
		}
		for bound, want := range map[float64]Verdict{r.Max.Value + 1e-7: Holds, highest - 1e-9: Violated} {
			if got := decide(t, net, square, fmt.Sprintf("assert %s < %v", term, bound)); got.Verdict != want {
				t.Errorf("seed %d: below %v: %+v, want %s", seed, bound, got, want)
			}
		}
	}
}

func TestTiesBehindCurves(t *testing.T) {
	hidden, _ := exprtest.Network(testkit.Rand(3), false, 2, 8, 1)
	type values = []*expr.Value
	nets := map[string]*network.Network{
		"clip": graphOf(t, func(g *expr.Graph, a, b values) values {
			return g.Clip(g.Scale(g.Curve(g.Add(a, g.Apply(hidden, append(a[:1:1], b...))), unit.Tanh), 9), []float64{-1}, []float64{1})
		}),
		"twins": graphOf(t, func(g *expr.Graph, a, b values) values {
			return append(g.Curve(g.Add(a, b), unit.GELU), g.Curve(g.Add(b, a), unit.GELU)...)
		}),
		"norm": graphOf(t, func(g *expr.Graph, a, b values) values {
			return g.Curve(g.Add(g.Multiply(a, a), g.Multiply(b, b)), unit.Sqrt)
		}),
		"choice": graphOf(t, func(g *expr.Graph, a, b values) values { return g.Choose(a, g.Shift(b, 5), b) }),
		"circle": graphOf(t, func(g *expr.Graph, a, _ values) values {
			sin, cos := g.Curve(a, unit.Sin), g.Curve(a, unit.Cos)
			return g.Add(g.Multiply(sin, sin), g.Multiply(cos, cos))
		}),
	}
	const plane, point = "input a\ninput b", "input a in [0.5, 0.5]\ninput b in [0, 0]"
	for _, c := range []struct {
		net, domain, claim string
		want               Verdict
	}{
		{"clip", square, "abs(y0) <= 1", Holds},
		{"clip", square, "y0 < 1", Violated},
		{"clip", plane, "abs(y0) <= 1", Holds},
		{"clip", plane, "y0 < 1", Violated},
		{"twins", square, "y0 == y1", Holds},
		{"twins", plane, "y0 < 100", Violated},
		{"twins", plane, "y0 < 1e9", Unknown},
		{"norm", square, "y0 >= 0", Holds},
		{"norm", square, "y0 > 0", Violated},
		{"norm", square, "y0 < 1.41422", Holds},
		{"choice", square, "a > 0 -> y0 == b + 5", Holds},
		{"choice", square, "a >= 0 -> y0 == b + 5", Violated},
		{"choice", square, "y0 <= 1 or y0 >= 4", Holds},
		{"circle", square, "abs(y0 - 1) < 1e-6", Holds},
		{"circle", point, "y0 <= 1", Unknown},
	} {
		if got := decide(t, nets[c.net], c.domain, "assert "+c.claim); got.Verdict != c.want {
			t.Errorf("%s on %q: %s: %+v, want %s", c.net, c.domain, c.claim, got, c.want)
		} else if c.want == Unknown && !errors.Is(got.Reason, ErrPrecision) && !errors.Is(got.Reason, search.ErrUnbounded) {
			t.Errorf("%s: %s is unknown because %v", c.net, c.claim, got.Reason)
		}
	}
	reachable, err := Reach(t.Context(), nets["clip"], parse(t, nets["clip"], square), Options{})
	if err != nil || reachable.Ranges[0].Max.Value != 1 || !reachable.Ranges[0].Max.Attained {
		t.Errorf("a clip reaches %+v, %v", reachable, err)
	}
}

func TestAnUndefinedTermNeverHolds(t *testing.T) {
	for _, kind := range []unit.Kind{unit.Log, unit.Sqrt, unit.InverseSqrt, unit.Power(-1)} {
		net := graphOf(t, func(g *expr.Graph, a, b []*expr.Value) []*expr.Value {
			return g.Curve(g.Curve(g.Sub(a, b), kind), unit.Tanh)
		})
		report, err := Asserts(t.Context(), net, parse(t, net, square+"\nassert y0 < 2"), Options{})
		if err == nil || !strings.Contains(err.Error(), "undefined at a") {
			t.Errorf("%s: %+v, %v", kind.Name(), report, err)
		}
		if got := decide(t, net, square+"\nassume a - b >= 0.25", "assert y0 < 0.9995"); got.Verdict != Holds {
			t.Errorf("%s, where it is defined: %+v", kind.Name(), got)
		}
	}
}

func TestSoftmaxOutputsAreNumbers(t *testing.T) {
	net := &network.Network{Final: network.Softmax, Layers: []network.Layer{{In: 2, Out: 3, Weights: []float64{1, 0, 0, 1, 0, 0}, Bias: make([]float64, 3)}}}
	most := math.E / (math.E + 1/math.E + 1)
	for claim, want := range map[string]Verdict{
		fmt.Sprint("y0 < ", most+1e-9): Holds, fmt.Sprint("y0 < ", most-1e-9): Violated,
		"y2 > 0 and y2 < 1": Holds, "abs(y0 + y1 + y2 - 1) < 1e-3": Holds, "y0 < 7 * y1": Violated, "y0 < 7.4 * y1": Holds,
	} {
		if got := decide(t, net, square, "assert "+claim); got.Verdict != want {
			t.Errorf("%s: %+v, want %s", claim, got, want)
		}
	}
}

func TestAnUnknownSaysHowFarItGot(t *testing.T) {
	for seed := range 12 {
		net, _ := exprtest.Network(testkit.Rand(seed), false, 2, 6, 6, 1)
		net.Final = []network.Final{network.None, network.Sigmoid}[seed%2]
		reachable, err := Reach(t.Context(), net, parse(t, net, square), Options{Precision: 1e-9})
		if err != nil {
			t.Fatal(err)
		}
		r := reachable.Ranges[0]
		claim, sign, end := "assert 2 * y0 <= ", 1.0, 2*r.Max.Value
		if seed%4 >= 2 {
			claim, sign, end = "assert 2 * y0 >= ", -1, 2*r.Min.Value
		}
		// The claim is just false, so the bound must admit the extreme value.
		limit := end - sign*1e-8*max(1, math.Abs(end))
		s, err := newSession(t.Context(), net, parse(t, net, square, fmt.Sprint(claim, limit)), Options{})
		if err != nil {
			t.Fatal(err)
		}
		result := Result{Verdict: Unknown}
		if _, err := s.decide(s.spec.Asserts[0], []*problem.Problem{s.within(invariants.Not(s.spec.Asserts[0].Formula))}, 3, &result); err != nil || result.Verdict == Holds {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		} else if result.Verdict == Violated {
			continue
		}
		got := result.Standing
		if got.Term != "2*y0" || got.Falls != (sign < 0) || got.Limit != limit || len(got.Narrow) == 0 ||
			!(sign*got.Proved >= sign*limit) || math.IsInf(got.Proved, 0) || sign*got.Seen > sign*limit || math.Abs(got.Seen-2*got.Closest.Outputs[0]) > 1e-9 {
			t.Errorf("seed %d: %+v, where the extreme is %v", seed, got, end)
		}
	}
}

func TestAStoppedReachStillEncloses(t *testing.T) {
	finite := 0
	for seed := range 3 {
		net, _ := exprtest.Network(testkit.Rand(seed), false, 2, 6, 6, 2)
		spec, reports := parse(t, net, square), 0
		whole, err := Reach(t.Context(), net, spec, Options{Progress: func(int64) { reports++ }})
		if err != nil {
			t.Fatal(err)
		}
		for stop := 1; stop < reports; stop += 1 + reports/12 {
			ctx, cancel := context.WithCancel(t.Context())
			left := stop
			part, _ := Reach(ctx, net, spec, Options{Progress: func(int64) {
				if left--; left == 0 {
					cancel()
				}
			}})
			cancel()
			for _, r := range part.Unfinished {
				want := whole.Ranges[slices.IndexFunc(whole.Ranges, func(w Range) bool { return w.Name == r.Name })]
				i := slices.Index([]string{"y0", "y1"}, r.Name)
				if r.Max.Proved < want.Max.At.Outputs[i] || r.Min.Proved > want.Min.At.Outputs[i] || r.Max.Seen > want.Max.Value || r.Min.At != nil && r.Min.Seen < want.Min.Value {
					t.Errorf("seed %d, stopped at %d: %+v contradicts %+v", seed, stop, r, want)
				}
				for _, end := range []OpenEnd{r.Min, r.Max} {
					if end.Narrow != nil && !math.IsInf(end.Proved, 0) {
						finite++
					}
				}
			}
		}
	}
	if finite == 0 {
		t.Error("no unfinished end had a bound")
	}
}
