package verify

import (
	"context"
	"math"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
)

// within returns a context that ends after so many branches or pieces, and the options that count them.
func within(t *testing.T, most int64) (context.Context, Options) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, Options{Progress: func(branches int64) {
		if branches > most {
			cancel()
		}
	}}
}

// The maximum of such a network mostly lies on a kink, with a curve that never closes beside it.
func TestReachConvergesWhereKinksMeetCurves(t *testing.T) {
	for seed := range 30 {
		rng := testkit.Rand(seed)
		net := graphOf(t, func(g *expr.Graph, a, b []*expr.Value) []*expr.Value {
			values := []*expr.Value{a[0], b[0]}
			dense := func(width int) []*expr.Value {
				numbers := make([]float64, width*(len(values)+1))
				for i := range numbers {
					numbers[i] = float64(float32((6*rng.Float64() - 3) / math.Sqrt(float64(len(values)))))
				}
				return g.Dense(values, numbers[width:], numbers[:width])
			}
			for _, k := range rng.Perm(3) {
				values = g.Curve(dense(16), []unit.Kind{unit.ReLU, unit.Tanh, unit.Hinge(0.125)}[k])
			}
			return dense(1)
		})
		ctx, options := within(t, 100_000)
		if _, err := Reach(ctx, net, parse(t, net, square), options); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestALayerNormIsBoundedHoweverWideItsInputs(t *testing.T) {
	net := graphOf(t, func(g *expr.Graph, a, b []*expr.Value) []*expr.Value {
		return g.Standardize([]*expr.Value{a[0], b[0], g.Add(b, b)[0], g.Scale(b, -1)[0]}, 1e-5, false)[:1]
	})
	for claim, want := range map[string]Verdict{"-2.001 < y0 < 2.001": Holds, "y0 < 1.999": Violated} {
		ctx, options := within(t, 300)
		report, err := Asserts(ctx, net, parse(t, net, "input a in [-1000, 1000]\ninput b in [-1000, 1000]", "assert "+claim), options)
		if err != nil || report.Verdict != want {
			t.Errorf("%s: got %+v and %v, want %s", claim, report, err, want)
		}
	}
}

func TestAFlatObjectiveIsSettledWithoutVisitingEachPoint(t *testing.T) {
	net := testkit.Network(testkit.Rand(1), 16, 16, 16, 1)
	ctx, options := within(t, 5000)
	reached, err := Reach(ctx, net, parse(t, net, "input v[16] in {0, 1}"), options, "max(y0, 0)", "min(y0, 0)")
	if err != nil || reached.Ranges[0].Min.Value != 0 || reached.Ranges[1].Max.Value != 0 {
		t.Fatal(reached, err)
	}
}
