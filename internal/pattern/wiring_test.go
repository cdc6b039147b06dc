package pattern_test

import (
	"testing"

	"eqtree/internal/pattern"
	"eqtree/internal/testkit"
)

// The layers do not end where the words of a pattern do.
func TestAFormDependsOnlyOnWhatItReads(t *testing.T) {
	unread := 0
	for seed := range testkit.Trials(20) {
		rng := testkit.Rand(seed)
		net := testkit.Sparse(rng, testkit.DegenerateNetwork(rng, 2, 70, 3, 60, 4, 2))
		wiring, forms, units := pattern.NewWiring(net), pattern.NewExact(net), pattern.Number(net).Units()
		signs, other := pattern.New(units), pattern.New(units)
		for word := range signs {
			signs[word] = rng.Uint64()
		}
		wiring.Trace(signs, 4, 1)
		for unit := range units {
			if other.Set(unit, signs.Active(unit)); !wiring.Read.Active(unit) {
				other.Flip(unit)
				unread++
			}
		}
		if !wiring.Agree(signs, other) || !forms.Output(signs, 1).Equal(forms.Output(other, 1)) {
			t.Fatalf("seed %d: a unit that was not read changes the form", seed)
		}
	}
	if unread == 0 {
		t.Error("every unit was read")
	}
}
