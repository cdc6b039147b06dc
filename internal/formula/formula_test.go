package formula

import (
	"cmp"
	"math/big"
	"math/rand/v2"
	"testing"

	"eqtree/invariants"
)

func parse(t *testing.T, assumptions ...string) *invariants.Spec {
	t.Helper()
	spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 1, Assume: assumptions})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestFlattenKeepsTheMeaning(t *testing.T) {
	f := parse(t, "x0 > 0 and not (x1 > 1 or x1 < -1)", "x0 < 1 or x1 > 0", "not (x0 > 1 and x1 > 0)").Domain()
	plain, rest := Flatten(f)
	if len(plain) != 3 || len(rest) != 2 {
		t.Fatalf("got %d comparisons and %d others", len(plain), len(rest))
	}
	for _, c := range plain {
		rest = append(rest, c.Formula())
	}
	for i := range int64(81) {
		at := []*big.Rat{big.NewRat(i%9-4, 2), big.NewRat(i/9-4, 2)}
		if invariants.And(rest...).Holds(at, nil) != f.Holds(at, nil) {
			t.Errorf("they differ at %v", at)
		}
	}
}

func TestEqualitiesAreBothHalvesOfAnEquation(t *testing.T) {
	found := Equalities(parse(t, "x0 > 5 or 2*x0 <= x1 and x0 >= x1/2 and x1 <= 3").Domain())
	half := invariants.Var(0).Times(big.NewRat(2, 1)).Minus(invariants.Var(1))
	if len(found) != 2 || !found[Key(half)] || !found[Key(half.Times(big.NewRat(-3, 1)))] {
		t.Errorf("got %v", found)
	}
}

// Written out, this formula has 2^200 comparisons.
func TestSharedPartsAreNotExpanded(t *testing.T) {
	spec := parse(t, "x0 > 1")
	f := spec.Domain()
	for range 200 {
		f = invariants.Or(f, invariants.And(f, f))
	}
	same := func(v int) invariants.Term { return invariants.Var(v) }
	if MentionsOutputs(spec, f) || Substitute(f, same) != f {
		t.Error("the formula mentions an output, or changed")
	}
	g := Substitute(f, func(int) invariants.Term { return invariants.Var(spec.Raw(0)) })
	if !MentionsOutputs(spec, g) || Mentions(g, 0, spec.Inputs) || !g.Holds([]*big.Rat{nil, nil, big.NewRat(2, 1)}, nil) {
		t.Error("the output did not take the input's place")
	}
}

func TestHoldsAgreesWithAFullWalk(t *testing.T) {
	values := []*big.Rat{big.NewRat(1, 1), big.NewRat(-1, 1)}
	for seed := range uint64(200) {
		rng, zero := rand.New(rand.NewPCG(seed, 0)), invariants.Constant(new(big.Rat))
		parts := []*invariants.Formula{invariants.Greater(invariants.Var(0), zero), invariants.Greater(invariants.Var(1), zero)}
		for range 80 { // each shares the last few, so that a walk must remember
			op := invariants.OpNot + invariants.Op(rng.IntN(5))
			f := &invariants.Formula{Op: op, N: rng.IntN(3)}
			for range cmp.Or(map[invariants.Op]int{invariants.OpNot: 1, invariants.OpIff: 2}[op], rng.IntN(5)) {
				f.Args = append(f.Args, parts[len(parts)-1-rng.IntN(min(3, len(parts)))])
			}
			if parts = append(parts, f); Holds(f, func(t invariants.Term) bool { return t.Eval(values).Sign() > 0 }) != f.Holds(values, nil) {
				t.Fatalf("seed %d: part %d differs", seed, len(parts))
			}
		}
	}
}
