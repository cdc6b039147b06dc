package circuit

import (
	"testing"

	"eqtree/internal/testkit"
)

func TestResidueKeepsTheTruthOfEveryCompletion(t *testing.T) {
	const leaves = 6
	for seed := range testkit.Trials(300) {
		rng, c := testkit.Rand(seed), New()
		var all []Literal
		for range leaves {
			all = append(all, c.Leaf(nil))
		}
		for range 6 {
			args := make([]Literal, 2+rng.IntN(3))
			for i := range args {
				args[i] = all[rng.IntN(len(all))] ^ Literal(rng.IntN(2))
			}
			all = append(all, c.AtLeast(1+rng.IntN(len(args)), args))
		}
		root, point := all[len(all)-1], rng.Uint64()
		want := c.NewEvaluator(func(node int) Truth { return TruthOf(point>>node&1 != 0) }).Holds(root)
		r := c.Residue(root, func(node int) Literal { return LiteralOf(node, true) })
		for reducer := new(Reducer); len(r.Leaves) > 0; {
			truths, next := make([]Truth, len(r.Leaves)), new(Residue)
			for i, name := range r.Leaves {
				if truths[i] = Open; rng.IntN(3) == 0 {
					truths[i] = TruthOf(point>>name&1 != 0)
				}
			}
			reducer.Reduce(next, r, truths)
			r = next
		}
		if r.Root != Constant(want) {
			t.Fatalf("seed %d: got %v, want %v", seed, r.Root, want)
		}
	}
}
