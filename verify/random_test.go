package verify

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

var (
	seeds     = flag.Int("seeds", 25, "random cases for each comparison with brute force")
	firstSeed = flag.Int("first-seed", 0, "the first of them")
)

// pieces describes each linear piece of the network that meets the domain.
func pieces(t *testing.T, net *network.Network, spec *invariants.Spec) (all []*invariants.Formula) {
	units := pattern.Number(net).Units()
	forms, signs := pattern.NewExact(net), pattern.New(units)
	var walk func(unit int, path *invariants.Formula)
	walk = func(unit int, path *invariants.Formula) {
		if solve(t, spec, path) == nil {
			return
		}
		if unit == units {
			for i := range spec.Outputs {
				path = invariants.And(path, invariants.Equal(invariants.Var(spec.Raw(i)), invariants.Affine(forms.Output(signs, i).Rats())))
			}
			all = append(all, path)
			return
		}
		rule := invariants.Greater(invariants.Affine(forms.Unit(signs, unit).Rats()), invariants.Constant(new(big.Rat)))
		signs.Set(unit, true)
		walk(unit+1, invariants.And(path, rule))
		signs.Set(unit, false)
		walk(unit+1, invariants.And(path, invariants.Not(rule)))
	}
	walk(0, spec.Domain())
	return all
}

func solve(t *testing.T, spec *invariants.Spec, formulas ...*invariants.Formula) *solver.Model {
	model, err := solver.Solve(t.Context(), spec, formulas...)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func randomTerm(rng *rand.Rand, names ...string) string {
	one := func() string { return pick(rng, "", "", "-", "2 * ", "0.1 * ") + pick(rng, names...) }
	return pick(rng, one(), one(), one()+" + "+one(), "abs("+one()+")", "min("+one()+", "+one()+", 1)")
}

func randomCondition(rng *rand.Rand, depth int, names ...string) string {
	if depth == 0 {
		comparison := fmt.Sprint(randomTerm(rng, names...), pick(rng, " < ", " <= ", " > ", " >= ", " != ", " == "), pick(rng, "0", "0", "1", "-2", "0.5", "6"))
		return pick(rng, comparison, comparison, comparison, comparison, "p", "q")
	}
	a, b := randomCondition(rng, depth-1, names...), randomCondition(rng, rng.IntN(depth), names...)
	return fmt.Sprintf(pick(rng, "(%s or %s)", "(%s or %s)", "(%s -> %s)", "(%s and %s)", "(%s <-> %s)", "atmost(1, p, %s, %s)"), a, b)
}

// randomCase returns a small network and a domain, often degenerate.
func randomCase(rng *rand.Rand) (*network.Network, string) {
	net := pick(rng, testkit.Network, testkit.DegenerateNetwork, testkit.DegenerateNetwork)(rng, pick(rng, []int{2, 4, 2}, []int{2, 3, 3, 2}, []int{2, 2, 2, 2, 2}, []int{2, 7, 6, 2})...)
	switch rng.IntN(4) {
	case 0:
		testkit.WithoutBiases(net)
	case 1:
		testkit.Sparse(rng, net)
	}
	net.Layers[0].Slopes[0] = pick(rng, 0, 0, 0.1, 3)
	bounds := func() string {
		return pick(rng, "in [-1, 1]", "in [-2, 2]", "in (0, 3)", "in [-0.1, 0.7)", "int in [-3, 3]", "in {0, 0.1, 1}", "in [0.3, 0.3]", "in [0, inf)", "")
	}
	lines := []string{"input a " + bounds(), "input b " + bounds(), "bool p, q", "var v " + bounds()}
	for range rng.IntN(3) {
		lines = append(lines, "assume "+randomCondition(rng, 1+rng.IntN(2), "a", "b", "a", "b", "v", "y1"))
	}
	return net, strings.Join(lines, "\n")
}

func forSeeds(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, testkit.Rand(seed)) })
	}
}

// at fixes the variables to a witness, and the outputs to the network's there.
func at(net *network.Network, spec *invariants.Spec, w *Witness) *invariants.Formula {
	var facts []*invariants.Formula
	for v, value := range slices.Concat(w.Inputs, net.RawExact(w.Inputs)) {
		facts = append(facts, invariants.Equal(invariants.Var(v), invariants.Constant(value)))
	}
	for v, variable := range spec.Variables {
		if value := w.Vars[variable.Name]; value != nil {
			facts = append(facts, invariants.Equal(invariants.Var(v), invariants.Constant(value)))
		}
	}
	for i, name := range spec.Bools {
		fact := &invariants.Formula{Op: invariants.OpBool, N: i}
		if !w.Bools[name] {
			fact = invariants.Not(fact)
		}
		facts = append(facts, fact)
	}
	return invariants.And(append(facts, spec.Domain())...)
}

func TestAssertsMatchBruteForce(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		net, text := randomCase(rng)
		for range 4 {
			text += "\nassert " + randomCondition(rng, rng.IntN(3), "y0", "y1", "y0", "y1", "a", "v")
		}
		spec := parse(t, net, text)
		all := pieces(t, net, spec)
		somewhere := func(formulas ...*invariants.Formula) bool {
			return slices.ContainsFunc(all, func(piece *invariants.Formula) bool { return solve(t, spec, piece, invariants.And(formulas...)) != nil })
		}
		report, err := Asserts(t.Context(), net, spec, Options{})
		if empty := !somewhere(); empty || err != nil {
			if !empty || !strings.Contains(fmt.Sprint(err), "leave no input") {
				t.Fatalf("%s\nempty is %t, and the error %v", text, empty, err)
			}
			return
		}
		for i, a := range spec.Asserts {
			r, broken := report.Results[i], invariants.And(a.Definitions, invariants.Not(a.Formula))
			switch violated := somewhere(broken); {
			case r.Verdict == Unknown || violated != (r.Verdict == Violated):
				t.Errorf("%s\nassert %d: %s, but violated is %t", text, i, r.Verdict, violated)
			case violated && solve(t, spec, broken, at(net, spec, r.Counterexample)) == nil:
				t.Errorf("%s\nassert %d: %+v is no counterexample", text, i, r.Counterexample)
			case r.Vacuous != (!violated && a.Premise != nil && !somewhere(a.Definitions, a.Premise)):
				t.Errorf("%s\nassert %d: vacuous is %t", text, i, r.Vacuous)
			}
		}
	})
}

func TestReachMatchesBruteForce(t *testing.T) {
	forSeeds(t, func(t *testing.T, rng *rand.Rand) {
		net, text := randomCase(rng)
		termText, spec := randomTerm(rng, "y0", "y1", "y0", "y1", "a"), parse(t, net, text)
		reachable, reachErr := Reach(t.Context(), net, spec, Options{}, termText)
		term, definitions, err := spec.ParseTerm("term", termText)
		if err != nil {
			t.Fatal(err)
		}
		want, all := End{Value: math.Inf(-1)}, pieces(t, net, spec)
		var best *big.Rat
		for _, piece := range all {
			switch optimum, err := solver.Maximize(t.Context(), spec, term, piece, definitions); {
			case err != nil:
				t.Fatal(err)
			case optimum == nil || math.IsInf(want.Value, 1):
			case optimum.Value == nil:
				want = End{Value: math.Inf(1)}
			case best == nil || optimum.Value.Cmp(best) > 0 || optimum.Value.Cmp(best) == 0 && optimum.Attained:
				best, want = optimum.Value, End{Value: exact.Above(optimum.Value), Attained: optimum.Attained}
			}
		}
		if empty := math.IsInf(want.Value, -1); empty || reachErr != nil {
			if !empty || reachErr == nil {
				t.Fatalf("%s\nempty is %t, and the error %v", text, empty, reachErr)
			}
			return
		}
		got := reachable.Ranges[0].Max
		if got.Value != want.Value || got.Attained != want.Attained {
			t.Fatalf("%s\n%s: %+v, want %+v", text, termText, got, want)
		}
		if got.Attained && solve(t, spec, definitions, at(net, spec, got.At), invariants.Equal(term, invariants.Constant(best))) == nil {
			t.Errorf("%s\n%s: %+v does not attain the maximum", text, termText, got.At)
		}
	})
}

// Sampling cannot prove a bound, but it can refute one, and the two searches must
// agree with each other.
func TestSquashedRangesHoldAndAreTight(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds/10; seed++ {
		rng := testkit.Rand(seed)
		net := testkit.Network(rng, 2, 5, 5, 2)
		net.Final, net.Scale, net.Offset = pick(rng, network.Tanh, network.Sigmoid), []float64{2, -0.5}, []float64{0.25, 1}
		for i := range net.Layers[2].Weights {
			net.Layers[2].Weights[i] /= 4
		}
		const term = "y0 + 3 * y1 - abs(a) / 2"
		reachable, err := Reach(t.Context(), net, parse(t, net, square), Options{}, term)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		r := reachable.Ranges[0]
		value := func(x ...float64) float64 {
			y := net.Raw(x)
			net.Finish(y)
			return y[0] + 3*y[1] - math.Abs(x[0])/2
		}
		for range 2000 {
			if v := value(min(max(3*rng.Float64()-1.5, -1), 1), min(max(3*rng.Float64()-1.5, -1), 1)); v < r.Min.Value || v > r.Max.Value {
				t.Fatalf("seed %d: %v is outside %+v", seed, v, r)
			}
		}
		if v := value(exact.Finite(r.Max.At.Inputs[0]), exact.Finite(r.Max.At.Inputs[1])); r.Max.Value-v > 1e-8 {
			t.Errorf("seed %d: the maximum %v is far from its witness's %v", seed, r.Max.Value, v)
		}
		for bound, want := range map[float64]Verdict{r.Max.Value + 1e-7: Holds, r.Max.Value - 1e-7: Violated} {
			if got := decide(t, net, square, fmt.Sprintf("assert %s < %v", term, bound)).Verdict; got != want {
				t.Errorf("seed %d: below %v: %s, want %s", seed, bound, got, want)
			}
		}
	}
}
