package solver

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/spectest"
	"eqtree/internal/testkit"
	"eqtree/lp"
)

// randomPatch returns a small convex set in x0 and x1. Its sides lie on a coarse
// grid, so that they often touch each other and the rules.
func randomPatch(rng *rand.Rand) string {
	side := func(term string) string {
		low := rng.IntN(32) - 16
		return fmt.Sprintf("%s %s %d/8 and %s %s %d/8", term, spectest.Pick(rng, ">", ">="), low, term, spectest.Pick(rng, "<", "<="), low+1+rng.IntN(6))
	}
	return "(" + side(spectest.Pick(rng, "x0", "x0", "x0 + x1")) + " and " + side(spectest.Pick(rng, "x1", "x1", "x0 - 2*x1")) + ")"
}

func polygon(sides int, relation string, radius float64, separator string) string {
	return joined(sides, separator, func(i int) string {
		s, c := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		return fmt.Sprintf("%.3f*x0 + %.3f*x1 %s %v", c, s, relation, radius)
	})
}

// Each layout must answer as the search does, which knows none of them.
func TestLayoutsAgreeWithTheSearch(t *testing.T) {
	const square = "input x0 in [-2, 2]\ninput x1 in [-2, 2]\n"
	bits := func(from, to int) string {
		return joined(to-from, "", func(i int) string { return fmt.Sprintf("input x%d in {0, 1}\n", from+i) })
	}
	holes := func(rng *rand.Rand, n int) string {
		return joined(n, "", func(int) string { return "assume not " + randomPatch(rng) + "\n" })
	}
	patches := func(rng *rand.Rand, n int) string {
		return "assume " + joined(n, " or ", func(int) string { return randomPatch(rng) }) + "\n"
	}
	for name, c := range map[string]struct {
		inputs int
		text   func(*rand.Rand) string
		taken  func(*Region) bool
	}{
		"points": {3, func(rng *rand.Rand) string {
			return "input x0 int in [-2, 2]\ninput x1 in {-1, 0.1, 0.5}\n" + bits(2, 3) + holes(rng, 2)
		}, func(r *Region) bool { return r.inner != nil && !r.direct }},
		"points before the hull": {8, func(rng *rand.Rand) string {
			return bits(0, 8) + fmt.Sprintf("assume x0 + x1 + x2 + x3 + x4 + x5 + x6 + x7 <= %d\n", 1+rng.IntN(2))
		}, func(r *Region) bool { return r.inner != nil && r.direct }},
		"slices": {4, func(rng *rand.Rand) string {
			return square + bits(2, 4) + holes(rng, 5) + "bool p\nassume p <-> x2 == 1\nassume p or x0 > x3 or " + randomPatch(rng)
		}, func(r *Region) bool { return r.domain.parts != nil && !r.domain.carved && !r.direct }},
		"slices before the hull": {8, func(*rand.Rand) string {
			return square + bits(2, 8) + "assume x2 + x3 + x4 + x5 + x6 + x7 == 1\nassume x0 <= x2 - x3"
		}, func(r *Region) bool { return r.domain.parts != nil && !r.domain.carved && r.direct }},
		"holes": {2, func(rng *rand.Rand) string { return square + holes(rng, 30) },
			func(r *Region) bool { return r.domain.carved && r.domain.parts == nil }},
		"holes and Booleans": {2, func(rng *rand.Rand) string {
			return square + holes(rng, 28) + "bool p, q\nassume exactly(2, p, q, x0 > 0, x1 > 1)\nassume p -> " + randomPatch(rng)
		}, func(r *Region) bool { return r.domain.carved }},
		"unions": {2, func(rng *rand.Rand) string { return square + patches(rng, 24) + patches(rng, 24) + holes(rng, 1) },
			func(r *Region) bool { return r.domain.carved && len(r.domain.parts) > 1 }},
		"unions before the hull": {7, func(rng *rand.Rand) string {
			return square + each(5, "", "input u%[1]d in [0, 1]\n") + patches(rng, 30)
		}, func(r *Region) bool { return r.direct && len(r.domain.parts) > 1 }},
		"many sides": {3, func(*rand.Rand) string { return square + "input x2 in [0, 1]\nassume " + polygon(60, "<=", 2, " and ") },
			func(r *Region) bool { return r.shedder != nil && r.shedder.shedAt > 0 }},
		"ring": {2, func(*rand.Rand) string {
			return square + "assume " + polygon(48, "<=", 2, " and ") + "\nassume " + polygon(68, ">=", 1.9, " or ")
		}, func(r *Region) bool { return r.shedder != nil && len(r.domain.parts) > 1 }},
	} {
		t.Run(name, func(t *testing.T) {
			taken, trials := 0, testkit.Trials(4)
			for seed := range trials {
				rng := testkit.Rand(seed)
				domain := NewDomain(parse(t, c.inputs, c.text(rng)))
				plain := *domain
				plain.layout = layout{}
				got, want := domain.NewRegion(t.Context(), lp.Auto), plain.NewRegion(t.Context(), lp.Auto)
				if (got == nil) != (want == nil) {
					t.Fatalf("seed %d: got %v, want %v", seed, got, want)
				}
				if got != nil {
					if compareSigns(t, rng, got, want, nil, 4); c.taken(got) && got.searches == 0 {
						taken++
					}
				}
			}
			if 2*taken <= trials {
				t.Errorf("only %d of %d trials took the path", taken, trials)
			}
		})
	}
}

type formList []*linear.Form

func (l formList) Exact(i int) exact.Vector { return l[i].Exact() }

// compareSigns walks two regions down the same random rules. The rules above are asked
// about again, as those are the forms that can vanish on a region.
func compareSigns(t *testing.T, rng *rand.Rand, got, want *Region, above formList, depth int) {
	d, list := got.domain, append(formList{}, above...)
	for range 6 {
		entries := make([]*big.Rat, len(d.inputs)+1)
		for i := range entries {
			entries[i] = big.NewRat(int64(rng.IntN(5)-2), int64(1+i/len(d.inputs)))
		}
		list = append(list, linear.FromExact(d.Form(exact.NewVector(entries))))
	}
	forms := linear.Forms{Width: d.Width(), Source: list}
	forms.Resize(len(list))
	for i, f := range list {
		forms.Set(i, f)
	}
	positive, negative := got.SignsOf(&forms, 0, 1<<len(list)-1)
	if p, n := want.SignsOf(&forms, 0, 1<<len(list)-1); p != positive || n != negative {
		t.Fatalf("got the signs %b and %b, want %b and %b", positive, negative, p, n)
	}
	open := len(list) - 1
	for open > len(above) && positive&negative>>open&1 == 0 {
		open--
	}
	f, splits := list[open], positive&negative>>open&1 != 0 && rng.IntN(3) > 0
	if splits {
		got.Split(f)
	}
	for _, then := range []bool{true, false} {
		row := linear.Side(f, then)
		admitted := want.Push(row)
		if splits {
			got.Enter(f, then)
		} else if got.Push(row) != admitted {
			t.Fatalf("a row must be admitted: %v", admitted)
		}
		if admitted {
			if depth > 0 {
				compareSigns(t, rng, got, want, append(above, f), depth-1)
			}
			got.Pop()
			want.Pop()
		}
	}
}
