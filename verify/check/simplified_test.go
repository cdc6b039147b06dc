package check_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/checker/distance"
	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/fault"
	"eqtree/internal/simplified"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/verify/check"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseDomain(c smalltest.Case, base, text string) *invariants.Spec {
	net := c.Source
	options := invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset, Base: base}
	return must(invariants.Parse(options, invariants.Source{Name: "domain", Data: []byte(text)}))
}

// honestTree returns a random tree of a network with hinges or curves, whose bounds are
// proved and within a hundredth of its errors.
func honestTree(ctx context.Context, rng *rand.Rand) smalltest.Case {
	c := smalltest.Random(rng, 1+rng.IntN(5))
	source := must(expr.Store(c.Source))
	for i := range source.Units {
		source.Units[i].Kind = []simplified.Kind{simplified.Hinge, simplified.Hinge, simplified.Tanh, simplified.GELU, simplified.Sin}[rng.IntN(5)]
	}
	c.Source = must(expr.Restore(source))
	prover := must(distance.New(ctx, must(expr.Store(c.Source)), parseDomain(c, c.Domain, ""), c.Lower, c.Upper, 1))
	var prove func(*simplified.Node, []distance.Step)
	prove = func(n *simplified.Node, path []distance.Step) {
		if !n.IsLeaf() {
			prove(n.Then, append(slices.Clip(path), distance.Step{Rule: n.Rule, Then: true}))
			prove(n.Else, append(slices.Clip(path), distance.Step{Rule: n.Rule}))
			return
		}
		leaf := prover.Leaf(ctx, path, n)
		leaf.Tighten(ctx, 1e-3, 5000)
		n.Bound, n.Seen = 1.009*leaf.Bound(), 0
		n.Proof = leaf.Proof(n.Bound)
	}
	prove(c.Root, nil)
	return c
}

func checkCase(t *testing.T, c smalltest.Case, options check.Options) (*check.Result, error) {
	data := c.Bytes(t)
	return check.Tree(t.Context(), bytes.NewReader(data), int64(len(data)), options)
}

// excessAt returns the error at a point less the bound of its leaf, by plain evaluation.
func excessAt(c smalltest.Case, point []string) float64 {
	x := smalltest.Form(strings.Join(point, " "))
	leaf := c.Root
	for !leaf.IsLeaf() {
		if exact.NewVector(leaf.Rule).Eval(x).Sign() > 0 {
			leaf = leaf.Then
		} else {
			leaf = leaf.Else
		}
	}
	want := c.Source.Raw(exact.NewVector(x).Floats())
	c.Source.Finish(want)
	action, got := c.At(point)
	if action >= 0 {
		return slices.Max(want) - want[action] - leaf.Bound
	}
	largest := 0.0
	for i := range got {
		largest = max(largest, math.Abs(got[i]-want[i]))
	}
	return largest - leaf.Bound
}

// alter changes one thing in a tree, and names it.
func alter(rng *rand.Rand, c smalltest.Case) string {
	var nodes []*simplified.Node
	for n := range c.Root.Walk() {
		nodes = append(nodes, n)
	}
	nudge := func(form simplified.Form) {
		i := rng.IntN(len(form))
		form[i] = exact.Shortest(exact.Finite(form[i]) + float64(2*rng.IntN(2)-1)*[]float64{0.5, 0.1, 0.02}[rng.IntN(3)])
	}
	switch n, choice := nodes[rng.IntN(len(nodes))], rng.IntN(3); {
	case choice == 0 && n.IsLeaf():
		n.Bound *= []float64{0, 0.5, 0.98}[rng.IntN(3)]
		return "bound"
	case choice == 0:
		n.Then, n.Else = n.Else, n.Then
		return "sides"
	case !n.IsLeaf():
		nudge(n.Rule)
		return "rule"
	case n.Action >= 0:
		n.Action = (n.Action + 1 + rng.IntN(2)) % 3
		return "action"
	case choice == 1 || c.Lower == nil:
		nudge(n.Formula[rng.IntN(len(n.Formula))])
		return "coefficient"
	case rng.IntN(2) == 0:
		c.Lower, c.Upper = nil, nil
	default:
		c.Upper[rng.IntN(2)] -= 0.25
	}
	return "clip"
}

func TestAlteredSimplifiedTreesAreRejected(t *testing.T) {
	rejected := map[string]int{}
	for seed := range testkit.Trials(400) {
		rng := testkit.Rand(seed)
		c := honestTree(t.Context(), rng)
		if result, err := checkCase(t, c, check.Options{}); err != nil || result.Failure != nil || result.Simplified.Bound != c.Root.Total().Bound {
			t.Fatalf("seed %d: the honest tree gives %+v, %v", seed, result, err)
		}
		what := alter(rng, c)
		if seed%2 == 0 { // then the checker must find the point by itself
			for n := range c.Root.Walk() {
				n.Proof = nil
			}
		}
		result, err := checkCase(t, c, check.Options{Workers: 1})
		if err != nil {
			t.Fatalf("seed %d, altered %s: %v", seed, what, err)
		}
		f := result.Failure
		if f == nil {
			for _, point := range smalltest.Points() {
				if excess := excessAt(c, point); excess > 1e-12 {
					t.Fatalf("seed %d: an altered %s passes, though %v is %g beyond its bound", seed, what, point, excess)
				}
			}
			continue
		}
		rejected[what]++
		point := []string{exact.String(f.Input[0]), exact.String(f.Input[1])}
		inside := result.Spec.Domain().Holds(f.Input, nil)
		if excess := excessAt(c, point); !inside || f.Excess.Error <= f.Excess.Bound || math.Abs(excess-(f.Excess.Error-f.Excess.Bound)) > 1e-9 {
			t.Fatalf("seed %d, altered %s: %v is %g beyond its bound, but the checker says %+v", seed, what, point, excess, f.Excess)
		}
		if again := must(checkCase(t, c, check.Options{Workers: 4})).Failure; again == nil || fmt.Sprint(again.Leaf, again.Input) != fmt.Sprint(f.Leaf, f.Input) {
			t.Fatalf("seed %d: four workers give %+v, and one gives %+v", seed, again, f)
		}
	}
	t.Log(rejected)
	for _, what := range []string{"bound", "sides", "rule", "action", "coefficient", "clip"} {
		if rejected[what] < 3 {
			t.Errorf("only %d trees with an altered %s were false", rejected[what], what)
		}
	}
}

// oneLeaf returns the formula 0 for a network of one input in [0, 1] and these units,
// of which the last is its output.
func oneLeaf(bound float64, units ...simplified.Unit) smalltest.Case {
	source := &simplified.Source{Inputs: 1, Units: units, Outputs: []simplified.Sum{scaled(0, 1, len(units))}, Final: network.None}
	leaf := &simplified.Node{Action: -1, Formula: []simplified.Form{smalltest.Form("0 0")}, Bound: bound}
	return smalltest.Case{Tree: &simplified.Tree{Root: leaf}, Source: must(expr.Restore(source)), Domain: "input x in [0, 1]\n"}
}

func scaled(bias, weight float64, column int) simplified.Sum {
	return simplified.Sum{Bias: bias, Columns: []int{column}, Weights: []float64{weight}}
}

func TestANarrowSpikeIsFound(t *testing.T) {
	// It is 1 high and 2e-9 wide, at 0.7.
	c := oneLeaf(0.9, simplified.Unit{Kind: simplified.Hinge, Parameter: -1, Of: scaled(-7e8, 1e9, 0)}, simplified.Unit{Kind: simplified.Hinge, Of: scaled(1, -1, 1)})
	if f := must(checkCase(t, c, check.Options{})).Failure; f == nil || exact.String(f.Input[0]) != "0.7" {
		t.Errorf("the failure is %+v", f)
	}
	if f := must(checkCase(t, c, check.Options{Spec: parseDomain(c, c.Domain, "assume x < 0.6 or x > 0.8")})).Failure; f != nil {
		t.Errorf("beside the spike, the failure is %+v", f)
	}
}

func TestWhatIsNotProvedDoesNotPass(t *testing.T) {
	for name, c := range map[string]smalltest.Case{
		"a pole":                       oneLeaf(1e300, simplified.Unit{Kind: simplified.Power, Parameter: -1, Of: scaled(-1, 3, 0)}),
		"an undefined network":         oneLeaf(10, simplified.Unit{Kind: simplified.Sqrt, Of: scaled(-1e-9, 1, 0)}),
		"a bound that is one ulp low":  oneLeaf(math.Nextafter(1, 0), simplified.Unit{Kind: simplified.Hinge, Of: scaled(0, 1, 0)}),
		"a bound too low as a decimal": oneLeaf(0.1, simplified.Unit{Kind: simplified.Hinge, Of: scaled(0, 0.1, 0)}),
	} {
		if result, err := checkCase(t, c, check.Options{}); result != nil || !fault.IsNoAnswer(err) || !strings.Contains(err.Error(), "NOT PROVED: leaf 0") {
			t.Errorf("%s gives %+v, %v", name, result, err)
		}
	}
}

func TestSimplifiedTreeOnAnotherDomain(t *testing.T) {
	c := oneLeaf(0.77, simplified.Unit{Kind: simplified.Tanh, Of: scaled(0, 1, 0)})
	on := func(base, text string) (*check.Result, error) {
		return checkCase(t, c, check.Options{Spec: parseDomain(c, base, text)})
	}
	if f := must(on("", "input x in [-1, 1]")).Failure; f != nil {
		t.Errorf("on [-1, 1] the failure is %+v", f)
	}
	if f := must(on("", "input x in {0, 1.25}")).Failure; f == nil || exact.String(f.Input[0]) != "1.25" {
		t.Errorf("on {0, 1.25} the failure is %+v", f)
	}
	if _, err := on(c.Domain, "assume x > 2"); !errors.Is(err, check.ErrEmptyDomain) {
		t.Errorf("on no point the error is %v", err)
	}
	for text, want := range map[string]string{"input x\nassume x > 0": "x has no bound", "input x in [0, 1]\noutput y\nassume y > 0": "mentions the output y"} {
		if _, err := on("", text); err == nil || fault.IsNoAnswer(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("on %q the error is %v", text, err)
		}
	}
	if _, err := checkCase(t, c, check.Options{Model: c.Source}); err == nil {
		t.Error("a model that was not compared passes")
	}
}

func TestInterruptedSimplifiedCheckGivesNoVerdict(t *testing.T) {
	for seed := range 3 {
		data := honestTree(t.Context(), testkit.Rand(seed)).Bytes(t)
		testkit.Interrupt(t, func(ctx context.Context) (string, error) {
			result, err := check.Tree(ctx, bytes.NewReader(data), int64(len(data)), check.Options{Workers: 1})
			if err != nil {
				return "", err
			}
			return fmt.Sprint(result.Failure, result.Simplified), nil
		})
	}
}
