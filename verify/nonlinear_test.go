package verify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/expr"
	"eqtree/internal/expr/exprtest"
	"eqtree/internal/fault"
	"eqtree/internal/spectest"
	"eqtree/internal/unit"
	"eqtree/network"
)

// A sampledCase has points of its domain, which can refute an answer but not prove one.
type sampledCase struct {
	spectest.Floats
	nets   [2]*network.Network
	points []spectest.Point
}

// withCurve returns net with another activation, and its reference.
func withCurve(t *testing.T, net *network.Network, kind unit.Kind, f func(float64) float64) (*network.Network, func([]float64) []float64) {
	graph := graphOf(t, func(g *expr.Graph, a, b []*expr.Value) []*expr.Value {
		values := slices.Concat(a, b)
		for _, l := range net.Layers {
			if values = g.Dense(values, l.Weights, l.Bias); l.Slopes != nil {
				values = g.Curve(values, kind)
			}
		}
		return values
	})
	return graph, func(x []float64) []float64 {
		for _, l := range net.Layers {
			z := slices.Clone(l.Bias)
			for i := range z {
				for j, w := range l.Row(i) {
					z[i] += w * x[j]
				}
				if l.Slopes != nil {
					z[i] = f(z[i])
				}
			}
			x = z
		}
		return x
	}
}

func newSampledCase(t *testing.T, g *spectest.Generator, curvedNets bool) *sampledCase {
	c, style, final := &sampledCase{nets: layered(g.Rand)}, 0, network.None
	if curvedNets {
		style, final = g.IntN(6), pick(g.Rand, network.None, network.Tanh, network.Sigmoid)
	}
	for i, net := range c.nets {
		raw := net.Raw
		switch style {
		case 1:
			net, raw = withCurve(t, net, unit.Tanh, math.Tanh)
		case 2:
			net, raw = withCurve(t, net, unit.Sigmoid, func(z float64) float64 { return 1 / (1 + math.Exp(-z)) })
		case 3:
			net, raw = withCurve(t, net, unit.ELU, func(z float64) float64 { return max(z, 0) + math.Expm1(min(z, 0)) })
		case 4:
			net, raw = withCurve(t, net, unit.Softplus, func(z float64) float64 { return math.Log1p(math.Exp(z)) })
		case 5:
			net, raw = exprtest.Network(g.Rand, false, 2, 3, 2)
		}
		net.Final, c.nets[i] = final, net
		c.Nets[i] = func(x []float64) []float64 {
			y := raw(x)
			net.Finish(y)
			return y
		}
	}
	for c.points == nil {
		c.Domain = g.Box()
		if still := (spectest.Generator{Rand: g.Rand, Curves: g.Curves}); g.IntN(2) == 0 {
			c.Assumptions = append(c.Assumptions, still.Condition(0, "a", "b"))
		}
		for range 400 {
			if x := c.Sample(g.Rand); c.Contains(x) {
				c.points = append(c.points, x)
			}
		}
	}
	return c
}

// linksVar reports whether a var of the domain could take another value at a moved point.
func (c *sampledCase) linksVar() bool {
	return c.Numbers[1].Term != nil && strings.Contains(c.Numbers[1].Term.String(), "v")
}

// requireVerdict returns the verdict on a claim, once the points bear it out.
func (c *sampledCase) requireVerdict(t *testing.T, claim *spectest.Expr) Verdict {
	t.Helper()
	text, lenient := fmt.Sprint(c.Domain, "assert ", claim), c.Floats
	lenient.Lenient = true
	ctx, options := limited(t, c.nets[1])
	report, err := Asserts(ctx, c.nets[0], parse(t, c.nets[0], text), options)
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	switch r := report.Results[0]; r.Verdict {
	case Holds:
		if i := slices.IndexFunc(c.points, func(x spectest.Point) bool { return c.Refutes(claim, x) }); i >= 0 {
			t.Errorf("%s\nholds, but not at %v", text, c.points[i])
		}
	case Violated:
		x, mayRechoose := pointOf(r.Counterexample), c.linksVar() && strings.Contains(text, "at(")
		if !lenient.Contains(x) || !lenient.Refutes(claim, x) && !mayRechoose {
			t.Errorf("%s\n%v is no counterexample", text, x)
		}
	}
	return report.Verdict
}

// values returns those that a term takes at the points.
func (c *sampledCase) values(term *spectest.Expr) (values []float64) {
	for _, x := range c.points {
		if value, inside := c.Value(term, x); inside {
			values = append(values, value)
		}
	}
	return values
}

// requireRange checks the range of a term, and asserts on both sides of the highest sample.
func (c *sampledCase) requireRange(t *testing.T, term *spectest.Expr, verdicts map[Verdict]int) {
	t.Helper()
	values := c.values(term)
	if values == nil {
		return
	}
	low, high := slices.Min(values), slices.Max(values)
	slack := 1e-9 * max(1, -low, high)
	verdicts[c.requireVerdict(t, node("<=", term, high-1000*slack))]++
	verdicts[c.requireVerdict(t, node("<=", term, high+(high-low)/4+0.1))]++
	ctx, options := limited(t, c.nets[1])
	options.Precision = 1e-3
	reachable, err := Reach(ctx, c.nets[0], parse(t, c.nets[0], c.String()), options, term.String())
	if err != nil && !fault.IsNoAnswer(err) {
		t.Fatalf("%v%v: %v", c.Domain, term, err)
	}
	for _, r := range reachable.Unfinished {
		reachable.Ranges = append(reachable.Ranges, Range{Min: End{Value: r.Min.Proved}, Max: End{Value: r.Max.Proved}})
	}
	lenient := c.Floats
	lenient.Lenient = true
	for _, r := range reachable.Ranges {
		if low < r.Min.Value-slack || high > r.Max.Value+slack {
			t.Errorf("%v%v: [%v, %v] misses some of [%v, %v]", c.Domain, term, r.Min.Value, r.Max.Value, low, high)
		}
		if r.Max.At != nil && !lenient.Contains(pointOf(r.Max.At)) {
			t.Errorf("%v%v: %v is outside the domain", c.Domain, term, pointOf(r.Max.At))
		}
	}
}

// requireBothVerdicts keeps a test from passing because nothing was decided.
func requireBothVerdicts(t *testing.T, verdicts map[Verdict]int) {
	if t.Log(verdicts); min(verdicts[Holds], verdicts[Violated]) <= verdicts[Unknown] {
		t.Errorf("too few are decided: %v", verdicts)
	}
}

func TestCurvedRelationsMatchSampling(t *testing.T) {
	verdicts := map[Verdict]int{}
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		g := &spectest.Generator{Rand: rng, Moves: true, Other: true}
		c := newSampledCase(t, g, true)
		verdicts[c.requireVerdict(t, slopeClaim(rng))]++
		c.requireRange(t, pick(rng, g.Term(2, "y0", "y1"), node("-", g.Moved(node("y0")), "y0"), node("-", "y0", node("other", "y0"))), verdicts)
		// The steepest sample refutes a limit on the slope that is only just too low.
		change := node("-", node("at", "y0", "a", node("+", "a", "d")), "y0")
		if slopes := slices.DeleteFunc(c.values(node("/", change, node("abs", "d"))), math.IsNaN); len(slopes) > 0 {
			for _, margin := range []float64{-1e-3, 0.5} {
				verdicts[c.requireVerdict(t, node("<=", change, node("*", slices.Max(slopes)+margin, node("abs", "d"))))]++
			}
		}
	})
	requireBothVerdicts(t, verdicts)
}

func TestNonlinearTermsMatchSampling(t *testing.T) {
	verdicts := map[Verdict]int{}
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		g := &spectest.Generator{Rand: rng, Curves: true, Moves: rng.IntN(2) == 0, Other: true}
		c := newSampledCase(t, g, false)
		verdicts[c.requireVerdict(t, g.Condition(rng.IntN(2), "y0", "y1", "a", "b", "v"))]++
		c.requireRange(t, g.Term(rng.IntN(4), "y0", "y1", "a", "b", "v"), verdicts)
	})
	requireBothVerdicts(t, verdicts)
}

func TestRandomUndefinedTermsNeverHold(t *testing.T) {
	undefined := 0
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		g := &spectest.Generator{Rand: rng, Curves: true}
		c := newSampledCase(t, g, false)
		g.Partial, g.Moves, g.Other = true, true, true
		for range 20 {
			term := g.Term(2, "y0", "a", "v")
			if !slices.ContainsFunc(c.values(term), math.IsNaN) {
				continue
			}
			undefined++
			text := fmt.Sprint(c.Domain, "assert ", pick(rng, node(">=", node("abs", term), 0), node("==", node("*", 0, term), 0), node("or", node("<", "a", 9), node(">", term, 0))))
			ctx, options := limited(t, c.nets[1])
			if report, err := Asserts(ctx, c.nets[0], parse(t, c.nets[0], text), options); err == nil && report.Verdict != Unknown || err != nil && !strings.Contains(err.Error(), "undefined") {
				t.Errorf("%s\n%+v, %v", text, report, err)
			}
		}
	})
	if undefined < *seeds/2 {
		t.Errorf("only %d terms were undefined", undefined)
	}
}

func TestDiffMatchesSampling(t *testing.T) {
	tight := 0
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		chooses := rng.IntN(3) == 0
		c := newSampledCase(t, &spectest.Generator{Rand: rng, Curves: rng.IntN(3) == 0}, !chooses)
		if chooses {
			c.nets[0].Final, c.nets[1].Final = network.Argmax, network.Argmax
		}
		ctx, options := limited(t, c.nets[1])
		d, err := Diff(ctx, c.nets[0], parse(t, c.nets[0], c.String()), options)
		if err != nil && !fault.IsNoAnswer(err) {
			t.Fatalf("%v%v", c.Domain, err)
		} else if d == nil {
			return
		}
		lenient := c.Floats
		lenient.Lenient = true
		for _, gap := range d.Gaps {
			term, x := node("-", gap.Name, node("other", gap.Name)), pointOf(gap.At)
			if highest := slices.Max(c.values(node("abs", term))); highest > gap.Proved+1e-12 {
				t.Errorf("%v%s differs by %v, beyond %v", c.Domain, gap.Name, highest, gap.Proved)
			}
			if there, _ := c.Value(term, x); !lenient.Contains(x) || math.Abs(there-gap.Seen) > 1e-9 || gap.Tight && gap.Proved > 1.01*math.Abs(there)+1e-12 {
				t.Errorf("%v%+v differs by %v at %v", c.Domain, gap, there, x)
			} else if gap.Tight {
				tight++
			}
		}
		for _, pair := range d.Pairs {
			lead := func(action int) *spectest.Expr { return node("-", fmt.Sprint("y", action), fmt.Sprint("y", 1-action)) }
			absent := node("not", node("and", node(">", lead(pair.Action), 0), node(">", node("other", lead(pair.Other)), 0)))
			if pair.Never && slices.ContainsFunc(c.points, func(x spectest.Point) bool { return c.Refutes(absent, x) }) {
				t.Errorf("%v%+v does occur", c.Domain, pair)
			}
			if w := pair.Example; w != nil && (!lenient.Refutes(absent, pointOf(w)) || w.Action != pair.Action || w.Runs[0].Action != pair.Other) {
				t.Errorf("%v%+v is no example of %+v", c.Domain, w, pair)
			}
		}
	})
	if tight < *seeds {
		t.Errorf("only %d bounds are tight", tight)
	}
}
