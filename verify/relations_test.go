package verify

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/spectest"
	"eqtree/internal/testkit"
	"eqtree/network"
)

var node = spectest.New

// limited stops a job after so many branches, which a test then takes as no answer.
func limited(t *testing.T, other *network.Network) (context.Context, Options) {
	const mostBranches = 1000
	ctx, options := within(t, mostBranches)
	options.Workers, options.Against = 1, other
	return ctx, options
}

// nudged returns a copy of net in which each weight may have changed a little.
func nudged(rng *rand.Rand, net *network.Network) *network.Network {
	other, size := *net, pick(rng, 0, 0x1p-10, 0x1p-4, 0.5)
	other.Layers = slices.Clone(net.Layers)
	for k := range other.Layers {
		l := &other.Layers[k]
		l.Weights = slices.Clone(l.Weights)
		for i := range l.Weights {
			l.Weights[i] += size * float64(rng.IntN(3)-1)
		}
	}
	return &other
}

// layered returns a small network, which may rise with every input, and a copy that differs.
func layered(rng *rand.Rand) [2]*network.Network {
	net := pick(rng, testkit.Network, testkit.DegenerateNetwork)(rng, pick(rng, []int{2, 3, 2}, []int{2, 3, 2, 2})...)
	if rng.IntN(4) == 0 {
		for _, l := range net.Layers {
			for i, w := range l.Weights {
				l.Weights[i] = math.Abs(w)
			}
		}
	}
	return [2]*network.Network{net, nudged(rng, net)}
}

// slopeClaim draws an assert of monotonicity or sensitivity, which is tight where nothing moves.
func slopeClaim(rng *rand.Rand) *spectest.Expr {
	y := pick(rng, node("y0"), node("y1"), node("-", "y0", "y1"))
	moved := node("at", y, "a", node(pick(rng, "+", "-"), "a", "d"))
	if rng.IntN(3) == 0 {
		moved = node("at", moved, "b", pick(rng, node("+", "b", "d"), node("-", "b", node("*", 0.5, "d")), node("+", "b", "v"), node("+", "b", 0.25)))
	}
	change, limit := node("-", moved, y), node("*", pick(rng, 0, 0, 0.5, 2, 8, -8), pick(rng, node("d"), node("abs", "d")))
	return node(pick(rng, "<=", "<=", ">=", ">=", "<", ">"), pick(rng, change, change, node("abs", change)), limit)
}

func numbersOf(w *Witness) map[string]*big.Rat {
	return map[string]*big.Rat{"a": w.Inputs[0], "b": w.Inputs[1], "d": w.Vars["d"], "v": w.Vars["v"]}
}

func pointOf(w *Witness) spectest.Point {
	x := spectest.Point{"p": map[bool]float64{true: 1}[w.Bools["p"]]}
	for name, value := range numbersOf(w) {
		if value == nil {
			continue
		}
		// A value that only just passes the test of an if must not be rounded onto it.
		if x[name] = exact.Finite(value); math.Mod(x[name], 0.125) == 0 {
			x[name] = math.Nextafter(x[name], x[name]+float64(value.Cmp(new(big.Rat).SetFloat64(x[name]))))
		}
	}
	return x
}

// linearCase returns a domain in which vars, the bool and outputs may be linked to the inputs.
func linearCase(t *testing.T, rng *rand.Rand) (*spectest.Generator, *spectest.Domain, [2]*network.Network) {
	g, nets := &spectest.Generator{Rand: rng}, layered(rng)
	domain := g.Box()
	for range rng.IntN(3) {
		domain.Assumptions = append(domain.Assumptions, g.Condition(rng.IntN(2), "a", "b", "a", "b", "v", "v", "y1"))
		if !spectest.NewQuery(domain, nets).Solvable(t) {
			domain.Assumptions = nil
		}
	}
	if g.Moves, g.Other, g.Actions = true, true, rng.IntN(3) == 0; g.Actions {
		nets[0].Final, nets[1].Final = network.Argmax, network.Argmax
	}
	return g, domain, nets
}

func TestRelationsMatchZ3(t *testing.T) {
	verdicts := map[Verdict]int{}
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		g, domain, nets := linearCase(t, rng)
		for _, claim := range []*spectest.Expr{
			g.Condition(rng.IntN(3), "y0", "y1", "y0", "a", "v"), slopeClaim(rng), node(pick(rng, "and", "or"), slopeClaim(rng), slopeClaim(rng)),
			node("<=", g.Term(3, "y0", "y1", "a"), pick(rng, 1, 4)),
		} {
			text := fmt.Sprint(domain, "assert ", claim)
			ctx, options := limited(t, nets[1])
			report, err := Asserts(ctx, nets[0], parse(t, nets[0], text), options)
			if err != nil {
				t.Fatalf("%s\n%v", text, err)
			}
			verdicts[report.Verdict]++
			switch r, query := report.Results[0], spectest.NewQuery(domain, nets).Refuting(claim); {
			case r.Verdict == Holds && query.Solvable(t):
				t.Errorf("%s\nholds, but z3 refutes it", text)
			case r.Verdict == Violated && !query.At(numbersOf(r.Counterexample), r.Counterexample.Bools["p"]).Solvable(t):
				t.Errorf("%s\n%+v is no counterexample", text, r.Counterexample)
			}
		}
	})
	requireBothVerdicts(t, verdicts)
}

func TestRangesOfRelationsMatchZ3(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		g, domain, nets := linearCase(t, rng)
		term := g.Term(2, "y0", "y1", "y0", "a")
		exceeds := func(relation string, limit float64) bool {
			return spectest.NewQuery(domain, nets).Refuting(node("not", node(relation, term, limit))).Solvable(t)
		}
		ctx, options := limited(t, nets[1])
		reachable, err := Reach(ctx, nets[0], parse(t, nets[0], domain.String()), options, term.String())
		if err != nil {
			if ctx.Err() == nil && (!strings.Contains(err.Error(), "has no value") || exceeds(">", -1e9)) {
				t.Fatalf("%v%v: %v", domain, term, err)
			}
			return
		}
		low, high := reachable.Ranges[0].Min.Value, reachable.Ranges[0].Max.Value
		if exceeds("<", low) || exceeds(">", high) || !exceeds("<", low+1e-9) || !exceeds(">", high-1e-9) {
			t.Errorf("%v%v: z3 disagrees with [%v, %v]", domain, term, low, high)
		}
	})
}

// In these, y0 is a and y1 is b, and the other network gives -a and b + 2.
func TestEdgesOfRelations(t *testing.T) {
	net, other := identity(network.None), identity(network.None)
	other.Layers[1].Weights, other.Layers[1].Bias = []float64{-1, 1, 0, 0, 0, 0, 1, -1}, []float64{0, 2}
	const positive = "input a in [1, 2]\ninput b in [1, 2]\n"
	const chosen = "input a in [-1, 1]\ninput b = if a > 0 and a < 0.5 then 2 + sin(a) else 0\n"
	for _, c := range [][2]string{
		{positive + "assert (if a > 1.5 then at(sqrt(b + 3), a = 1) else 2) >= 1.9", "holds"},
		{positive + "assert (if a > 1.5 then at(log(b), a = 1) else 0) <= 0", "violated"},
		{positive + "assert (if y0 > 0 then other(log(y1)) else 0) <= 0", "violated"},
		{positive + "assert other(sqrt(-y0)) >= 0.9", "holds"},
		{positive + "assert other(1/y0) - 1/y0 >= -1.99", "violated"}, // a pole lies between the two
		{positive + "assert 0 * other(log(y0)) == 0", "undefined"},
		{positive + "assert a > 0 or other(1 / (y1 - 3.5)) > 0", "undefined"},
		{positive + "assert 0 * sqrt(-at(y0, a = a + 0.5)) == 0", "undefined"},
		{positive + "var v\nassume v >= a\nassert 0 * at(sqrt(v - a), a = a + 0.5) == 0", "undefined"},
		{positive + "assert sqrt(at(y0, a = a - 1) - 1) <= 0.1", "holds"},
		{positive + "assert forall k in 1..2: sqrt(at(y0, a = a - k/2) - 1) <= 1", "holds"},
		{positive + "assume sqrt(a - 1) <= 2\nassert forall k in 1..2: at(y0, a = a - k/4) <= y0", "holds"},
		{positive + "assume sqrt(a - 1) <= 2\nassert at(y0, a = a - 0.5) + at(y1, b = b - 0.5) <= 3", "holds"},
		{square + "\nassert forall k in {0.5, 5}: at(y0, a = a + k) <= y0", "violated"},
		{square + "\nassert exists k in {0.5, 5}: at(y0, a = a + k) <= y0", "holds"},
		{square + "\nassert (if a > 0 then at(y0, a = a - 1) else at(y0, a = a + 1)) != -0.25", "violated"},
		{square + "\nassert (if a > 0.1 then log(a) else 0) <= 0.1", "holds"},
		{chosen + "assert y1 > 1 -> a > 0", "holds"},
		{chosen + "assume a > 0.1\nassert at(y1, a = a + 0.5) <= 0.1", "holds"},
		{chosen + "assert y1 <= 2.2", "violated"},
		{"input a in [-1, 1]\ninput b = clip(sin(a), -0.5, 0.5)\nassert at(y1, a = a + 0.5) <= y1 + 0.2", "violated"},
		{square + "\nassert at(sqrt(a), a = abs(a)) <= 1.1", "holds"},
		{positive + "assert (if a > 1.5 then at(if b > 1.5 then at(1 / (a - 3), a = 2) else 0, b = 2) else 0) >= -0.7", "violated"},
	} {
		report, err := Asserts(t.Context(), net, parse(t, net, c[0]), Options{Against: other})
		if err == nil && string(report.Verdict) != c[1] || err != nil && (c[1] != "undefined" || !strings.Contains(err.Error(), c[1])) {
			t.Errorf("%s\ngot %+v, %v; want %s", c[0], report, err, c[1])
		}
	}
	// No assumption mentions b, and still it must follow its definition.
	spec := parse(t, net, chosen+"assume a < 0\nassert a < -0.5")
	if r, err := Reach(t.Context(), net, spec, Options{}); err != nil || r.Ranges[1].Max.Value > 1e-5 {
		t.Errorf("%+v, %v", r, err)
	}
	spec = parse(t, net, chosen+"assume 0.1 < a < 0.4\nassert a < 0.2")
	if r, err := Asserts(t.Context(), net, spec, Options{}); err != nil || r.Verdict != Violated || pointOf(r.Results[0].Counterexample)["b"] < 2 {
		t.Errorf("%+v, %v", r, err)
	}
	other.Layers[1].Weights, other.Layers[1].Bias = []float64{1, -1, 0, 0, 0, 0, 0, 0}, []float64{0, 0}
	spec = parse(t, net, "input a in [-1, 0]\ninput b = sin(if a > 0 then 1 else 0.5)")
	if d, err := Diff(t.Context(), net, spec, Options{Against: other}); err != nil || math.Abs(d.Gaps[1].Seen-math.Sin(0.5)) > 1e-9 || !d.Gaps[1].Tight {
		t.Errorf("%+v, %v", d, err)
	}
	// Only verify computes the terms of asserts.
	if _, err := Reach(t.Context(), net, parse(t, net, square+"\nassert other(log(y0)) < 9"), Options{}); err != nil {
		t.Error(err)
	}
}
