package build

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
)

// BenchmarkManyInputs shows that time and memory grow in proportion to the inputs.
func BenchmarkManyInputs(b *testing.B) {
	for _, inputs := range []int{1250, 5000, 20000} {
		b.Run(fmt.Sprint(inputs), func(b *testing.B) {
			net := testkit.Network(testkit.Rand(1), inputs, 8, 3)
			spec, err := invariants.Parse(invariants.Options{Inputs: inputs, Outputs: 3, Box: strings.Repeat(",-1:1", inputs)[1:]})
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				j, err := NewJob(b.Context(), net, spec, Method{})
				if err != nil {
					b.Fatal(err)
				}
				var root subtree
				if j.newWalker(b.Context()).walk(&root); root.Leaves != 256 {
					b.Fatalf("got %d leaves", root.Leaves)
				}
			}
		})
	}
}

// Without its span, a job must write the same bytes.
func TestSpanChangesNoTree(t *testing.T) {
	const inputs = 48
	for seed := range testkit.Trials(16) {
		rng := testkit.Rand(seed)
		net := []func(*rand.Rand, ...int) *network.Network{testkit.Network, testkit.DegenerateNetwork}[seed%2](rng, inputs, 3, 3, 3)
		if seed%4 > 1 {
			net.Final = network.Argmax
		}
		options := invariants.Options{Inputs: inputs, Outputs: 3, Final: string(net.Final), Box: strings.Repeat([]string{",-1:1", ",0:0.125"}[rng.IntN(2)], inputs)[1:]}
		var trees [2]string
		// An assumption that always holds, but is not convex, rules the span out.
		for i, assume := range [][]string{nil, {"x0 < 2 or x1 < 2"}} {
			options.Assume = assume
			spec, err := invariants.Parse(options)
			if err != nil {
				t.Fatal(err)
			}
			j, err := NewJob(t.Context(), net, spec, Method{Merge: true})
			if err != nil || (j.domain != j.whole) != (i == 0) {
				t.Fatalf("seed %d: job %d does not take its path: %v", seed, i, err)
			}
			w := j.newWalker(t.Context())
			w.walk(new(subtree))
			trees[i] = string(w.out)
		}
		if trees[0] != trees[1] {
			t.Fatalf("seed %d: the trees differ", seed)
		}
	}
}
