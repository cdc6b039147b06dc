package solver

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/span"
	"eqtree/internal/spectest"
	"eqtree/internal/testkit"
	"eqtree/lp"
)

// narrowLayer returns forms of which some repeat or depend on others.
func narrowLayer(rng *rand.Rand, inputs, units int) (forms []exact.Vector) {
	for range units {
		entries := make([]*big.Rat, inputs+1)
		for i := range inputs {
			entries[i] = big.NewRat(int64(rng.IntN(5)-2), 3)
		}
		forms = append(forms, exact.NewVector(entries))
	}
	return append(forms, forms[0].Neg(), forms[0].Sub(forms[1]))
}

func TestSpanAgreesWithAllCoordinates(t *testing.T) {
	const inputs, units = 48, 3
	questions, refused, ties := 0, 0, 0
	for seed := range testkit.Trials(12) {
		rng := testkit.Rand(seed)
		text := joined(inputs, "\n", func(i int) string {
			return fmt.Sprintf("input x%d in %s", i, spectest.Pick(rng, "[-1, 1]", "[0, 1]", "[0.1, 0.3]"))
		})
		text += spectest.Pick(rng, "", "\nassume "+each(inputs, " + ", "x%[1]d")+" <= 0", "\nassume x0 - x1 > 0.1")
		whole, layer := NewDomain(parse(t, inputs, text)), narrowLayer(rng, inputs, units)
		spanned := whole.Spanned(t.Context(), layer)
		if spanned == nil && strings.HasSuffix(text, "<= 0") && whole.NewRegion(t.Context(), lp.Auto) == nil {
			continue
		} else if spanned.Width() > units+2 {
			t.Fatalf("seed %d: the span has %d coordinates", seed, spanned.Width()-1)
		}
		got, want := spanned.NewRegion(t.Context(), lp.Auto), whole.NewRegion(t.Context(), lp.Auto)
		if (got == nil) != (want == nil) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
		var descend func(depth int)
		descend = func(depth int) {
			weights := make([]*big.Rat, len(layer))
			for i := range weights {
				weights[i] = big.NewRat(int64(rng.IntN(3)-1), 1)
			}
			f := exact.Combine(weights, layer)
			// Most rules pass near the edge of the cell, and a few touch it.
			peak := want.hull.Maximize(linear.FromExact(whole.Form(f))).Value
			entries := f.Rats()
			entries[inputs].Mul(peak, spectest.Pick(rng, big.NewRat(-1, 2), big.NewRat(-99, 100), big.NewRat(-101, 100), big.NewRat(-1, 5), big.NewRat(0, 1), big.NewRat(-1, 1)))
			f = exact.NewVector(entries)
			for _, then := range []bool{true, false} {
				row := linear.Side(linear.FromExact(spanned.Form(exact.NewVector(append(weights, entries[inputs])))), then)
				admitted, onHull := want.Push(linear.Side(linear.FromExact(whole.Form(f)), then)), got.hull.Admits(row)
				if questions++; got.Push(row) != admitted {
					t.Fatalf("seed %d: a row must be admitted: %v", seed, admitted)
				} else if !admitted {
					if onHull {
						refused++
					}
					continue
				}
				if depth > 0 {
					descend(depth - 1)
				}
				got.Pop()
				want.Pop()
			}
		}
		if got != nil {
			descend(3)
			ties += got.inner.(*span.Cell).Ties
		}
	}
	if refused < questions/20 || ties == 0 || ties > questions/4 {
		t.Errorf("of %d rows, the span alone refused %d, and %d were ties", questions, refused, ties)
	}
}
