package verify

import (
	"fmt"
	"math"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
)

func readShared(t testing.TB, path ...string) *network.Network {
	model, err := modelfile.Read(testkit.Shared(t, path...), network.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return model.Network
}

// The agents end in a scaled tanh. Samples must come close to each maximum from
// below, and asserts must change their verdict right there.
func TestPublishedSACAgents(t *testing.T) {
	for _, c := range []struct {
		file, domain, term string
		value              func(x, y []float64) float64
	}{
		{"sac-MountainCarContinuous-v0.zip", "input a in [-1.2, 0.6]\ninput b in [-0.07, 0.07]", "y0",
			func(_, y []float64) float64 { return y[0] }},
		{"sac-MountainCarContinuous-v0.zip", "input a in [-1.2, 0.6]\ninput b in [-0.07, 0.07]", "abs(b + 0.0015 * y0)",
			func(x, y []float64) float64 { return math.Abs(x[1] + 0.0015*y[0]) }},
		{"sac-Pendulum-v1.zip", "input a in [0.9, 1]\ninput b in [-0.3, 0.3]\ninput c in [-1, 1]", "y0 + 2 * c",
			func(x, y []float64) float64 { return y[0] + 2*x[2] }},
	} {
		net := readShared(t, "zoo", c.file)
		spec := parse(t, net, c.domain)
		reachable, err := Reach(t.Context(), net, spec, Options{}, c.term)
		if err != nil || net.Final != network.Tanh {
			t.Fatal(net.Final, err)
		}
		rng, sampled, top := testkit.Rand(1), math.Inf(-1), reachable.Ranges[0].Max.Value
		for range 5000 {
			x := make([]float64, net.Inputs())
			for i, v := range spec.Variables[:len(x)] {
				x[i] = exact.Finite(v.Lower) + min(max(1.4*rng.Float64()-0.2, 0), 1)*(exact.Finite(v.Upper)-exact.Finite(v.Lower))
			}
			y := net.Raw(x)
			net.Finish(y)
			sampled = max(sampled, c.value(x, y))
		}
		if sampled > top+1e-14 || sampled < top-0.02*math.Abs(top) {
			t.Errorf("%s: the maximum of %s is %v, and samples reach %v", c.file, c.term, top, sampled)
		}
		for bound, want := range map[float64]Verdict{top + 1e-8: Holds, top - 1e-8: Violated} {
			if got := decide(t, net, c.domain, fmt.Sprintf("assert %s <= %v", c.term, bound)).Verdict; got != want {
				t.Errorf("%s: %s <= %v: %s, want %s", c.file, c.term, bound, got, want)
			}
		}
	}
}

// BenchmarkACASXu times the hardest instances on one core.
func BenchmarkACASXu(b *testing.B) {
	for _, c := range []struct {
		net      string
		property int
		want     Verdict
	}{{"4_9", 1, Holds}, {"3_3", 2, Holds}, {"4_2", 2, Holds}, {"5_3", 2, Violated}, {"1_1", 6, Holds}, {"1_9", 7, Violated}} {
		b.Run(fmt.Sprintf("%s_prop_%d", c.net, c.property), func(b *testing.B) {
			net := readShared(b, "acasxu", "onnx", "ACASXU_run2a_"+c.net+"_batch_2000.onnx")
			source, err := invariants.ReadSource(testkit.Shared(b, "acasxu", "vnnlib", fmt.Sprintf("prop_%d.vnnlib", c.property)))
			if err != nil {
				b.Fatal(err)
			}
			spec := parse(b, net, string(source.Data))
			for b.Loop() {
				if report, err := Asserts(b.Context(), net, spec, Options{Workers: 1}); err != nil || report.Verdict != c.want {
					b.Fatal(report, err)
				}
			}
		})
	}
}
