package verify_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/verify"
)

// narrowed adds lines to a tree's own domain.
func narrowed(t *testing.T, small *tree.Tree, text string) *invariants.Spec {
	t.Helper()
	net := small.Network()
	spec, err := invariants.Parse(invariants.Options{
		Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset, Base: small.Spec().Text,
	}, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func decimalsOf(point []*big.Rat) (texts []string) {
	for _, v := range point {
		texts = append(texts, v.RatString())
	}
	return texts
}

func TestVerifyDecidesTiesOnASimplifiedTree(t *testing.T) {
	actions, formulas := smalltest.Actions(), smalltest.Formulas(network.None, false)
	for _, test := range []struct {
		smalltest.Case
		assert, at string // where alone it fails, or ""
	}{
		{actions, "x > 0.3 <-> action == right", ""},
		{actions, "x >= 0.3 and y == 0 -> action == right", "3/10 0"},
		{actions, "x == 0.3 and y >= -0.67 -> action == left", "3/10 -67/100"},
		{formulas, "force <= 0.8 and force >= -1.4", ""},
		{formulas, "y == 0 -> force < 0.8", "1 0"},
		{formulas, "x > 0.3 -> force > 0.31", ""},
		{formulas, "x >= 0.3 and y == 0 -> force > 0.31", "3/10 0"},
		{smalltest.Formulas(network.None, true), "x >= 13/14 <-> force == 0.75", ""},
		{smalltest.Formulas(network.Tanh, false), "x <= 0.3 and y > 0 and x == 2*y -> force == 0", ""},
		{smalltest.Formulas(network.Tanh, true), "x >= 0.5 -> force == 0.75", ""},
	} {
		small := test.Open(t)
		report, err := verify.Asserts(t.Context(), small.Network(), narrowed(t, small, "assert "+test.assert), verify.Options{})
		if err != nil {
			t.Fatal(test.assert, err)
		}
		r := report.Results[0]
		if test.at == "" && r.Verdict != verify.Holds || test.at != "" && (r.Counterexample == nil || strings.Join(decimalsOf(r.Counterexample.Inputs), " ") != test.at) {
			t.Errorf("%s: got %+v", test.assert, r)
		}
	}
}

func TestReachOfASimplifiedTreeHoldsItsValuesAndNoMore(t *testing.T) {
	for seed := range testkit.Trials(24) {
		c := smalltest.Random(testkit.Rand(seed), 1+seed%5)
		if c.Source.Final == network.Softmax {
			continue
		}
		small := c.Open(t)
		reachable, err := verify.Reach(t.Context(), small.Network(), small.Spec(), verify.Options{})
		if err != nil {
			t.Fatal(seed, err)
		}
		for _, x := range smalltest.Points() {
			action, outputs := c.At(x)
			if action >= 0 && (reachable.Ranges != nil || !slices.ContainsFunc(reachable.Actions, func(w *verify.Witness) bool { return w.Action == action })) {
				t.Errorf("seed %d: action %d is missing, or there are scores", seed, action)
			}
			for i, y := range outputs {
				if r := reachable.Ranges[i]; y < r.Min.Value-1e-15 || y > r.Max.Value+1e-15 {
					t.Errorf("seed %d: %v lies outside %+v", seed, y, r)
				}
			}
		}
		for _, w := range reachable.Actions {
			if action, _ := c.At(decimalsOf(w.Inputs)); action != w.Action {
				t.Errorf("seed %d: the example of action %d gives %d", seed, w.Action, action)
			}
		}
		for i, r := range reachable.Ranges {
			for _, end := range []verify.End{r.Min, r.Max} {
				if end.At == nil {
					continue
				}
				if _, y := c.At(decimalsOf(end.At.Inputs)); math.Abs(y[i]-end.Value) > 3*end.Precision+1e-15 || math.Abs(y[i]-end.At.Outputs[i]) > 1e-12 {
					t.Errorf("seed %d: the tree gives %v at the end %+v", seed, y[i], end)
				}
			}
		}
	}
}

// A search takes the whole graph where the tree is only a part of its function.
func TestTheGraphOfASimplifiedTreeIsSoundToo(t *testing.T) {
	small := smalltest.Formulas(network.None, true).Open(t)
	f := expr.Of(small.Network())
	whole := &network.Network{Curved: f.WithResults(f.Results), Final: network.None}
	report, err := verify.Asserts(t.Context(), whole, narrowed(t, small, "assert x > 0.3 -> force > 0.3\nassert x >= 0.3 -> force > 0.3"), verify.Options{})
	if err != nil || report.Results[0].Verdict != verify.Holds || report.Results[1].Verdict != verify.Violated {
		t.Errorf("got %+v, %v", report, err)
	}
}

func regionsWith(t *testing.T, net *network.Network, spec *invariants.Spec, options verify.RegionOptions) (list []*verify.Region) {
	t.Helper()
	for r, err := range verify.Regions(t.Context(), net, spec, options) {
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, r)
	}
	return list
}

func TestRegionsOfASimplifiedTreeAreItsOwn(t *testing.T) {
	for seed := range testkit.Trials(30) {
		c := smalltest.Random(testkit.Rand(seed), 6)
		small := c.Open(t)
		for _, r := range regionsWith(t, small.Network(), small.Spec(), verify.RegionOptions{Tree: small}) {
			if r.Unreachable > 0 {
				continue
			}
			action, outputs := c.At(decimalsOf(r.Point))
			if action != r.Action || r.Fidelity.Bound != 1 {
				t.Errorf("seed %d: the tree gives %d in %+v", seed, action, r)
			}
			for i := 0; i < len(outputs) && c.Source.Final != network.Softmax; i++ {
				if outputs[i] < exact.Finite(r.Ranges[i].Low)-1e-15 || outputs[i] > exact.Finite(r.Ranges[i].High)+1e-15 {
					t.Errorf("seed %d: %v lies outside %v", seed, outputs[i], r.Ranges[i])
				}
			}
		}
	}
}

func TestConditionsOnASimplifiedTreeComeAfterItsClip(t *testing.T) {
	clipped, actions := smalltest.Formulas(network.None, true).Open(t), smalltest.Actions().Open(t)
	for _, test := range []struct {
		*tree.Tree
		assume, where, want string
	}{
		{clipped, "", "force > 0.75", ""},
		{clipped, "", "force == -1.25 or force == 0.75", "T false;EE true;"},
		{clipped, "", "force <= 0.75", "T true;ET true;EE true;"},
		{clipped, "assume force == 0.75", "x >= 13/14", "T true;"},
		{actions, "", "action != left", "T true;EE true;"},
		{actions, "assume action == stay", "x < 1", "EE true;"},
	} {
		got := ""
		for _, r := range regionsWith(t, test.Network(), narrowed(t, test.Tree, test.assume), verify.RegionOptions{Tree: test.Tree, Where: test.where}) {
			if r.Unreachable == 0 {
				got += fmt.Sprint(r.Path, " ", r.Where.Throughout, ";")
			}
		}
		if got != test.want {
			t.Errorf("%s, where %s: got %q, want %q", test.assume, test.where, got, test.want)
		}
	}
}

func TestRegionsWithTheMostPointsComeFirst(t *testing.T) {
	for seed := range testkit.Trials(30) {
		net := testkit.DegenerateNetwork(testkit.Rand(seed), 2, 4, 3, 3)
		net.Final = []network.Final{network.None, network.Argmax}[seed%2]
		text := "input x in [-1, 0.9]\ninput y in [-1, 1]\n" + []string{"", "assume x > 0 or y >= 0.2", "assume y0 >= y1 or x > 0.3"}[seed%3]
		spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 3, Final: string(net.Final)}, invariants.Source{Data: []byte(text)})
		if err != nil {
			t.Fatal(err)
		}
		built, _, err := tree.BuildInMemory(t.Context(), &network.Model{Network: net}, spec, tree.BuildOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for source, e := range map[*tree.Tree]*tree.Evaluator{built: built.Evaluator(nil), nil: tree.NewEvaluator(net, spec)} {
			want := map[string]int{}
			for _, x := range smalltest.Points() {
				if why, err := e.Explain(t.Context(), x); err != nil {
					t.Fatal(err)
				} else if why.Inside {
					path := ""
					for _, step := range why.Steps {
						path += map[bool]string{true: "T", false: "E"}[step.Then]
					}
					want[path]++
				}
			}
			visits, err := e.Visits(t.Context(), smalltest.Points())
			if err != nil {
				t.Fatal(err)
			}
			list := regionsWith(t, net, spec, verify.RegionOptions{Tree: source, Visits: visits})
			visited := regionsWith(t, net, spec, verify.RegionOptions{Tree: source, Visits: visits, VisitedOnly: true})
			if len(list) != len(regionsWith(t, net, spec, verify.RegionOptions{Tree: source})) || len(visited) != len(want) ||
				!slices.IsSortedFunc(list, func(a, b *verify.Region) int { return b.Visits - a.Visits }) ||
				slices.ContainsFunc(list, func(r *verify.Region) bool { return r.Visits != want[r.Path] }) {
				t.Errorf("seed %d, tree %v: %d regions, of which %d are visited; want %v", seed, source != nil, len(list), len(visited), want)
			}
		}
	}
}
