package distance

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/simplified"
	"eqtree/internal/simplified/smalltest"
	"eqtree/internal/testkit"
	"eqtree/network"
)

// oracleError covers the rounding of the plain evaluation that the tests compare with.
const oracleError = 1e-12

func TestBoundsAndPointsEncloseTheLargestError(t *testing.T) {
	inhabited, tight := 0, 0
	for seed := range testkit.Trials(300) {
		f := randomFixture(t, testkit.Rand(seed))
		leaf, sampled := f.leaf(t), f.sampled()
		for _, parts := range []int{1, 10, 100, 2000} {
			leaf.Tighten(t.Context(), 0, parts)
			if !(leaf.Bound() >= sampled-oracleError*(1+sampled)) {
				t.Fatalf("seed %d, %d parts: the bound is %g, and a point has %g", seed, parts, leaf.Bound(), sampled)
			}
			if w := leaf.Worst(); w != nil && (!f.reaches(w.Exact) || w.Error > f.errorAt(w.Exact)+oracleError*(1+w.Error) || w.Error > leaf.Bound()) {
				t.Fatalf("seed %d: the point %v has the error %g, not %g; in the leaf: %v", seed, w.Input, f.errorAt(w.Exact), w.Error, f.reaches(w.Exact))
			}
		}
		jumps := slices.ContainsFunc(f.source.Units, func(u simplified.Unit) bool { return u.Kind == simplified.Step || u.Kind == simplified.Floor })
		if sampled >= 0 && !jumps {
			if inhabited++; leaf.Bound() <= 1.002*leaf.seen()+1e-9 {
				tight++
			} else {
				t.Logf("seed %d: between %g and %g after %d parts", seed, leaf.seen(), leaf.Bound(), leaf.Parts())
			}
		}
	}
	if inhabited < 100 || tight < inhabited*98/100 {
		t.Errorf("%d of %d bounds met their worst point", tight, inhabited)
	}
}

func TestReplayReachesTheSameBound(t *testing.T) {
	for seed := range testkit.Trials(150) {
		f := randomFixture(t, testkit.Rand(seed))
		leaf := f.leaf(t)
		leaf.Tighten(t.Context(), 0, 300)
		bound := leaf.Bound() * []float64{1, 1.1}[seed%2]
		f.node.Proof = leaf.Proof(bound)
		again, parts := f.prover(t, 2).Replay(t.Context(), f.path, f.node)
		if !again.Prove(t.Context(), bound, parts) || parts > leaf.Parts() {
			t.Errorf("seed %d: %d parts proved %g, and %d of the replay prove %g", seed, leaf.Parts(), bound, parts, again.Bound())
		}
		if math.Abs(again.seen()-leaf.seen()) > 1e-3*leaf.seen() && again.seen() < leaf.seen() {
			t.Errorf("seed %d: the worst error fell from %g to %g", seed, leaf.seen(), again.seen())
		}
	}
}

func TestAnyProofIsSound(t *testing.T) {
	for seed := range testkit.Trials(150) {
		rng := testkit.Rand(seed)
		f := randomFixture(t, rng)
		leaf, sampled := f.leaf(t), f.sampled()
		leaf.Tighten(t.Context(), 0, 60)
		for range 8 {
			proof := leaf.Proof(0)
			for range 1 + rng.IntN(3) {
				proof[rng.IntN(len(proof))] = byte(rng.IntN([]int{5, 256}[rng.IntN(2)]))
			}
			f.node.Proof = proof[:len(proof)-rng.IntN(2)*rng.IntN(len(proof))]
			again, parts := f.prover(t, 1).Replay(t.Context(), f.path, f.node)
			if again.Tighten(t.Context(), 0, parts+50); !(again.Bound() >= sampled-oracleError*(1+sampled)) {
				t.Fatalf("seed %d: the proof %v gives %g, and a point has %g", seed, f.node.Proof, again.Bound(), sampled)
			}
		}
	}
}

func TestWorkersDoNotChangeTheResult(t *testing.T) {
	for seed := range testkit.Trials(40) {
		f := randomFixture(t, testkit.Rand(seed))
		one, many := f.leaf(t), f.prover(t, 5).Leaf(t.Context(), f.path, f.node)
		one.Tighten(t.Context(), 0, 400)
		many.Tighten(t.Context(), 0, 400)
		if one.Bound() != many.Bound() || !bytes.Equal(one.Proof(0), many.Proof(0)) {
			t.Errorf("seed %d: one worker proves %g and five %g, or their proofs differ", seed, one.Bound(), many.Bound())
		}
	}
}

// wide returns the fixture of a source on a box in which every input has the same range.
func wide(t testing.TB, source *simplified.Source, bounds string) *fixture {
	var domain strings.Builder
	for i := range source.Inputs {
		fmt.Fprintf(&domain, "input x%d %s\n", i, bounds)
	}
	return newFixture(t, source, domain.String())
}

func TestLeavesOfMoreInputs(t *testing.T) {
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		inputs := []int{3, 4, 6, 9, 40}[seed%5]
		f := wide(t, layered(rng, []simplified.Kind{simplified.Hinge, simplified.Hinge, simplified.Tanh}, inputs, 24, 8, 2), "in [-1, 1]")
		for range 4 {
			f.path = append(f.path, Step{randomForm(rng, inputs), rng.IntN(2) == 0})
		}
		leaf := f.leaf(t)
		leaf.Tighten(t.Context(), 0, 200)
		if math.IsInf(leaf.Bound(), 0) || leaf.seen() > leaf.Bound() {
			t.Fatalf("seed %d: the bound is %g, and the worst error %g", seed, leaf.Bound(), leaf.seen())
		}
		for range 300 {
			var x []*big.Rat
			for range inputs {
				x = append(x, big.NewRat(min(max(rng.Int64N(41)-20, -10), 10), 10))
			}
			if f.reaches(x) && f.errorAt(x) > leaf.Bound()+oracleError {
				t.Fatalf("seed %d: the bound is %g, and %v has %g", seed, leaf.Bound(), x, f.errorAt(x))
			}
		}
	}
}

func TestDomainsOfAnySize(t *testing.T) {
	for _, bounds := range []string{"in [0.1, 0.1]", "in [1, 1.000000000001]", "in [-1e-30, 1e-30]", "in [-1e12, 1e12]", "in [1e9, 1000000001]", "int in [-1000000, 1000000]"} {
		for _, kind := range []simplified.Kind{simplified.Hinge, simplified.Tanh} {
			f := wide(t, layered(testkit.Rand(1), []simplified.Kind{kind}, 2, 5, 1), bounds)
			f.path = []Step{{smalltest.Form("1 -1 0"), false}}
			leaf := f.leaf(t)
			leaf.Tighten(t.Context(), 0, 5000)
			if w := leaf.Worst(); w == nil || !f.reaches(w.Exact) || w.Error > leaf.Bound() || leaf.Bound() > 1.05*w.Error {
				t.Errorf("%s, inputs %s: the bound is %g, and the worst point %v", kind, bounds, leaf.Bound(), w)
			}
		}
	}
}

func TestAStrictRuleExcludesAWholeValue(t *testing.T) {
	source := &simplified.Source{Inputs: 1, Outputs: []simplified.Sum{{Bias: 5, Columns: []int{0}, Weights: []float64{-1}}}, Final: network.None}
	f := newFixture(t, source, "input n int in [0, 5]")
	f.path = []Step{{smalltest.Form("1 -2"), true}}
	if leaf := f.leaf(t); !leaf.Prove(t.Context(), 2.001, 100) || leaf.Bound() < 2 {
		t.Errorf("5 - n is at most %g for n > 2", leaf.Bound())
	}
}

func TestTheRootOfASumOfSquaresIsDefined(t *testing.T) {
	input := func(i int) simplified.Sum { return simplified.Sum{Columns: []int{i}, Weights: []float64{1}} }
	f := wide(t, &simplified.Source{Inputs: 2, Outputs: []simplified.Sum{input(4)}, Final: network.None, Units: []simplified.Unit{
		{Kind: simplified.Power, Parameter: 2, Of: input(0)}, {Kind: simplified.Power, Parameter: 2, Of: input(1)},
		{Kind: simplified.Sqrt, Of: simplified.Sum{Columns: []int{2, 3}, Weights: []float64{1, 1}}},
	}}, "in [-1, 1]")
	if leaf := f.leaf(t); !leaf.Prove(t.Context(), 1.415, 100) || leaf.Bound() < math.Sqrt2 {
		t.Errorf("the length is at most %g", leaf.Bound())
	}
}

// Halving alone would need billions of parts along the kinks.
func TestAClippedLineMatchesItsNetwork(t *testing.T) {
	line := func(bias float64) simplified.Sum {
		return simplified.Sum{Bias: bias, Columns: []int{0, 1, 2, 3}, Weights: []float64{1, -0.5, 2, 0.25}}
	}
	f := wide(t, &simplified.Source{
		Inputs: 4, Units: []simplified.Unit{{Kind: simplified.Hinge, Of: line(1)}, {Kind: simplified.Hinge, Of: line(-1)}},
		Outputs: []simplified.Sum{{Bias: -1, Columns: []int{4, 5}, Weights: []float64{1, -1}}}, Final: network.None,
	}, "in [-1, 1]")
	f.lower, f.upper, f.node.Formula[0] = []float64{-1}, []float64{1}, smalltest.Form("1 -0.5 2 0.25 0")
	if leaf := f.leaf(t); !leaf.Prove(t.Context(), 1e-9, 2000) {
		t.Errorf("the bound is %g", leaf.Bound())
	}
}

func BenchmarkPart(b *testing.B) {
	for name, source := range map[string]*simplified.Source{
		"tanh 3-64-64":   layered(testkit.Rand(1), []simplified.Kind{simplified.Tanh}, 3, 64, 64, 1),
		"relu 6-256-256": layered(testkit.Rand(1), []simplified.Kind{simplified.Hinge}, 6, 256, 256, 1),
	} {
		b.Run(name, func(b *testing.B) {
			f, parts := wide(b, source, "in [-1, 1]"), 0
			for b.Loop() {
				leaf := f.leaf(b)
				leaf.Tighten(b.Context(), 0, 500)
				parts += leaf.Parts()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(parts), "ns/part")
		})
	}
}
