package expr_test

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
	"eqtree/network"
)

func rats(x ...float64) (point []*big.Rat) {
	for _, v := range x {
		point = append(point, new(big.Rat).SetFloat64(v))
	}
	return point
}

func finish(t *testing.T, g *expr.Graph, outputs []*expr.Value) *network.Network {
	t.Helper()
	net, err := g.Network(outputs)
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func TestAChainKeepsItsValuesAsAFunction(t *testing.T) {
	for seed := range 200 {
		rng := testkit.Rand(seed)
		net := testkit.DegenerateNetwork(rng, 3, 12, 9, 12, 3) // with equal rows and zero weights
		x := []*big.Rat{big.NewRat(rng.Int64N(19)-9, 3), big.NewRat(rng.Int64N(19)-9, 7), big.NewRat(1, 10)}
		got, _, err := expr.Of(net).Exact(t.Context(), x)
		if err != nil || !slices.EqualFunc(got, net.RawExact(x), func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }) {
			t.Fatalf("seed %d: %v, want %v (%v)", seed, got, net.RawExact(x), err)
		}
	}
}

func TestEqualBranchesCancel(t *testing.T) {
	branch := testkit.Network(testkit.Rand(1), 4, 16, 16, 2)
	g, x := expr.New(4)
	f := expr.Of(finish(t, g, g.Sub(g.Apply(branch, x), g.Apply(branch, x))))
	if len(f.Nodes) > 0 || len(f.Results[0].Weights) > 0 || f.Results[0].Bias != 0 {
		t.Errorf("f(x) - f(x) has %d nodes, and is %+v", len(f.Nodes), f.Results[0])
	}
}

func TestWeightsThatMeetAreNotRounded(t *testing.T) {
	net := &network.Network{Layers: []network.Layer{
		{In: 1, Out: 2, Weights: []float64{2, 2}, Bias: []float64{0, 0}, Slopes: []float64{0, 0}},
		{In: 2, Out: 1, Weights: []float64{1, 0x1p-80}, Bias: []float64{0}},
	}}
	if got, _, _ := expr.Of(net).Exact(t.Context(), rats(1)); got[0].Cmp(net.RawExact(rats(1))[0]) != 0 {
		t.Errorf("got %v", got[0])
	}
}

func TestEveryEvaluationOfACurvedNetworkAgrees(t *testing.T) {
	for seed := range 300 {
		rng := testkit.Rand(seed)
		net, reference := exprtest.Network(rng, true, 3, 4, 3, 2)
		g, inputs := expr.New(3)
		f, replayed := expr.Of(net), finish(t, g, g.Apply(net, inputs))
		x := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		at, err := f.At(x, func() []*big.Rat { return rats(x...) })
		trace, _ := f.Trace(t.Context(), rats(x...), seed%2 == 0)
		if err != nil || trace == nil {
			t.Fatalf("seed %d: undefined: %v", seed, err)
		}
		for i, want := range reference(x) {
			enclosure := f.Results[i].Enclose(trace.Columns)
			for _, got := range []float64{net.Raw(x)[i], replayed.Raw(x)[i], at[i], enclosure.Lower, enclosure.Upper} {
				if !(math.Abs(got-want) <= 1e-11*max(1, math.Abs(want))) {
					t.Fatalf("seed %d: output %d is %v, want %v", seed, i, got, want)
				}
			}
		}
	}
}

func TestOnlyLiveCurvesMakeANetworkCurved(t *testing.T) {
	g, x := expr.New(2)
	curve, hinge := g.Curve(x, unit.Tanh), g.Unit(x, 0)
	if net := finish(t, g, hinge); net.Validate() != nil || net.Raw([]float64{-1, 2})[1] != 2 {
		t.Errorf("a dead curve: %v", net.Validate())
	}
	if net := finish(t, g, curve); !errors.Is(net.Validate(), network.ErrCurved) || expr.Validate(net) != nil || net.RawExact(rats(1, 1)) != nil {
		t.Errorf("a live curve: %v", net.Validate())
	}
}

func TestAClippedCurveIsExactlyAtItsLimit(t *testing.T) {
	g, x := expr.New(1)
	f := expr.Of(finish(t, g, g.Clip(g.Scale(g.Curve(x, unit.Tanh), 7.3), []float64{-1}, []float64{1})))
	for v := 0.2; v < 3; v += 0.1 {
		trace, _ := f.Trace(t.Context(), rats(v), true)
		constant, shares := trace.Expand(&f.Results[0])
		if y, _ := f.At([]float64{v}, nil); y[0] != 1 || shares != nil || constant.Cmp(big.NewRat(1, 1)) != 0 {
			t.Fatalf("at %v: %v, or %v and %v", v, y, constant, shares)
		}
	}
}

func TestJumpsAndPolesAreDecidedExactly(t *testing.T) {
	g, x := expr.New(1)
	test := g.Shift(g.Scale(x, 10), -3)
	choice := expr.Of(finish(t, g, g.Choose(test, g.Shift(x, 5), x)))
	point := func() []*big.Rat { return []*big.Rat{big.NewRat(3, 10)} }
	if y, err := choice.At([]float64{math.Nextafter(0.3, 1)}, point); err != nil || y[0] != 0.3 {
		t.Errorf("10·0.3 - 3 > 0 gives %v, %v", y, err)
	}
	quotient := g.Quotient(x, test)
	cancelled := expr.Of(finish(t, g, g.Sub(quotient, quotient)))
	if y, err := cancelled.At([]float64{0.3}, point); err == nil {
		t.Errorf("x/0 - x/0 is %v", y)
	}
}

func TestAnUndefinedTermOutlastsTheStepsAfterIt(t *testing.T) {
	type values = []*expr.Value
	g, x := expr.New(1)
	log := g.Curve(x, unit.Log)
	zero := finish(t, g, g.Sub(log, log))
	for name, step := range map[string]func(g *expr.Graph, x, y values) values{
		"clip":    func(g *expr.Graph, _, y values) values { return g.Clip(y, []float64{1}, []float64{2}) },
		"relu":    func(g *expr.Graph, _, y values) values { return g.Unit(y, 0) },
		"sum":     (*expr.Graph).Add,
		"maximum": (*expr.Graph).Max,
		"product": (*expr.Graph).Multiply,
	} {
		g, x := expr.New(1)
		f := expr.Of(finish(t, g, step(g, x, g.Apply(zero, x))))
		if trace, _ := f.Trace(t.Context(), rats(-1), true); trace != nil {
			t.Errorf("the %s of log x - log x is defined at -1", name)
		}
	}
}
