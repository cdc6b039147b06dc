package search

import (
	"testing"

	"eqtree/internal/bounds"
	"eqtree/internal/expr"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/testkit"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

type values = []*expr.Value

// problemOf asks for a counterexample to the assert, for a network of one input and output.
func problemOf(t *testing.T, text string, output func(g *expr.Graph, x values) values) *problem.Problem {
	t.Helper()
	g, x := expr.New(1)
	net, err := g.Network(output(g, x))
	if err != nil {
		t.Fatal(err)
	}
	return problemFor(t, net, text)
}

func problemFor(t *testing.T, net *network.Network, text string) *problem.Problem {
	t.Helper()
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final)}
	spec, err := invariants.Parse(options, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return problem.Lower(net, spec).Problem(spec.Domain(), invariants.Not(spec.Asserts[0].Formula))
}

// No float is 1/3, so only the exact solver can find it, on the closed side of both jumps.
func TestASolutionOnAJumpIsFound(t *testing.T) {
	p := problemOf(t, "input x in [0, 1]\nassert y0 >= 0.5", func(g *expr.Graph, x values) values {
		z := g.Shift(g.Scale(x, 3), -1)
		return g.Add(g.Curve(z, unit.Step{}), g.Curve(g.Scale(z, -1), unit.Step{}))
	})
	result, err := Find(t.Context(), p, Options{})
	if err != nil || result.Point == nil || result.Point.Values[0].String() != "1/3" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestOverflowRefutesNothing(t *testing.T) {
	p := problemOf(t, "input x in [800, 800]\nassert y0 <= 1", func(g *expr.Graph, x values) values { return g.Curve(x, unit.Exp) })
	if result, err := Find(t.Context(), p, Options{}); err != nil || result.Point == nil && result.Undecided == nil {
		t.Errorf("got %+v, %v", result, err)
	}
}

// A gap between the halves would be too thin for a test of verdicts to meet.
func TestTheHalvesOfASplitMeet(t *testing.T) {
	g := compile(problemOf(t, "input x in [-1, 2]\nassert y0 <= 0", func(g *expr.Graph, x values) values { return g.Curve(x, unit.Sin) }))
	w, whole := newWorker(t.Context(), g, nil), interval.Interval{Lower: -1, Upper: 2}
	for _, split := range []bounds.Split{{Input: 0, Unit: -1}, {Input: -1, Unit: 0, At: 0.5}} {
		n := g.root(g.box())
		n.Ranges = []bounds.Range{{Interval: whole}}
		first, second := w.split(n, split)
		a, b := first.Box.At(0).Meet(first.Ranges[0].Interval), second.Box.At(0).Meet(second.Ranges[0].Interval)
		if a.Meet(b) != interval.Point(0.5) || min(a.Lower, b.Lower) != whole.Lower || max(a.Upper, b.Upper) != whole.Upper {
			t.Errorf("%+v makes %v and %v", split, a, b)
		}
	}
}

// Far out, the search is over scaled points, where a threshold of tanh has no ends.
func TestAnUnboundedSearchMayEndUndecided(t *testing.T) {
	undecided := 0
	for seed := range 20 {
		net := testkit.Network(testkit.Rand(seed), 2, 8, 8, 2)
		net.Final = network.Tanh
		p := problemFor(t, net, "input a\ninput b\nassert y0 < 0.5 or y1 < 0.25")
		if result, err := Find(t.Context(), p, Options{Budget: 1}); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		} else if result.Undecided != nil {
			undecided++
		}
	}
	if undecided == 0 {
		t.Error("no search ran out of its budget")
	}
}
