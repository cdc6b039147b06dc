package solver

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"eqtree/internal/formula"
	"eqtree/internal/linear"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/lp"
)

// Large specs are searched in other ways than small ones. These tests pad a small
// spec, without changing its meaning, until it counts as large, and compare the two.

var operators = []string{" < ", " <= ", " > ", " >= ", " == ", " != "}

func pick(rng *rand.Rand, choices ...string) string { return choices[rng.IntN(len(choices))] }

func someDeclarations(seed int) string {
	if seed%2 == 0 {
		return strings.Replace(declarations, "var n int in [-1, 1]", "let n = 1", 1)
	}
	return declarations
}

// compareSolvers returns the domain of the padded spec, or nil if both are empty.
func compareSolvers(t *testing.T, rng *rand.Rand, plain, padded *invariants.Spec) *Domain {
	t.Helper()
	objective := randomAffine(rng)
	want, _ := Maximize(t.Context(), plain, objective, plain.Domain())
	got, _ := Maximize(t.Context(), padded, objective, padded.Domain())
	if (got == nil) != (want == nil) || got != nil && (got.Value.Cmp(want.Value) != 0 || got.Attained != want.Attained) {
		t.Fatalf("got %+v, want %+v on\n%s", got, want, plain.Text)
	}
	model, _ := Solve(t.Context(), padded, padded.Domain())
	if got == nil && model == nil {
		return nil
	}
	if got == nil || model == nil || !padded.Domain().Holds(model.Values, model.Bools) || !padded.Domain().Holds(got.Model.Values, got.Model.Bools) {
		t.Fatalf("%v or %v is no model of\n%s", model, got, plain.Text)
	}
	domains := [2]*Domain{NewDomain(plain), NewDomain(padded)}
	regions := [2]*Region{domains[0].NewRegion(t.Context(), lp.Auto), domains[1].NewRegion(t.Context(), lp.Auto)}
	var descend func(depth int)
	descend = func(depth int) {
		term := randomAffine(rng).Plus(invariants.Constant(big.NewRat(rng.Int64N(3), 3)))
		for _, then := range []bool{true, false} {
			var pushed [2]bool
			for i, r := range regions {
				pushed[i] = r.Push(linear.Side(linear.FromExact(domains[i].space.Form(term)), then))
			}
			if pushed[0] != pushed[1] {
				t.Fatalf("side %v of %v gives %v on\n%s", then, term, pushed, plain.Text)
			}
			if pushed[0] && depth > 0 {
				descend(depth - 1)
			}
			for i := 0; pushed[0] && i < len(regions); i++ {
				regions[i].Pop()
			}
		}
	}
	descend(4)
	return domains[1]
}

// compareOnDraws requires the padding to have its effect on a good share of the draws.
func compareOnDraws(t *testing.T, trials int, draw func(rng *rand.Rand, text string) (plain, padded *invariants.Spec), isLarge func(*Domain) bool) {
	compared := 0
	for seed := range testkit.Trials(trials) {
		rng := testkit.Rand(seed)
		plain, padded := draw(rng, someDeclarations(seed))
		if domain := compareSolvers(t, rng, plain, padded); domain != nil && isLarge(domain) {
			compared++
		}
	}
	if compared < trials/4 {
		t.Errorf("only %d draws were searched in both ways", compared)
	}
}

func TestFoldedMaximaAgreeWithCoordinates(t *testing.T) {
	compareOnDraws(t, 12, func(rng *rand.Rand, text string) (plain, padded *invariants.Spec) {
		term := pick(rng, "x", "y", "x + y", "x + n")
		for range 2 {
			shape := pick(rng, "abs(%s - (%s))", "max(%s, %s, -1)", "min(%s, %s, 1)", "abs(%[1]s) - 1", "abs(abs(%[1]s))")
			term = fmt.Sprintf(shape, term, pick(rng, "x", "y", "x - y", "n", "0"))
		}
		// The parser takes a term apart unless that gives many comparisons.
		text += fmt.Sprint("assume abs(", term, ") - max(y, 1 - y, x, -x, 2*y - 1, x - y, y - x, x + y - 1, -2*y)", pick(rng, operators...), rng.IntN(3)-1,
			pick(rng, "", " or "+randomCondition(rng, 1), " <-> "+randomCondition(rng, 0)))
		plain = parse(t, 2, text)
		return plain, withManyMaxima(t, plain)
	}, func(d *Domain) bool { return d.space.HasFolds() && len(d.space.Rest) > 0 })
}

func TestUnionsAgreeWithGini(t *testing.T) {
	compareOnDraws(t, 30, func(rng *rand.Rand, text string) (plain, padded *invariants.Spec) {
		padding := ""
		for _, name := range []string{pick(rng, "x", "(x + y)", "(x - 2*n)"), pick(rng, "y", "n", "(x - y)")} {
			atom := func() string {
				return fmt.Sprint(pick(rng, "", "-", "3*"), name, pick(rng, operators...), rng.IntN(9)-4, "/2")
			}
			shape := pick(rng, "%s or %s or %s", "%s <-> (%s <-> %s)", "exactly(1, %s, %s, %s)", "%s and %s or %s")
			text += "assume " + fmt.Sprintf(shape, atom(), atom(), atom()) + " or " + name + " in {-1, 0.25}\n"
			padding += each(150, "", "assume "+name+" != 9 + %[1]d\n")
		}
		text += "assume " + randomCondition(rng, rng.IntN(2)) + "\n"
		return parse(t, 2, text), parse(t, 2, text+padding)
	}, func(d *Domain) bool { return len(d.space.Unions) > 0 })
}

func TestRemovedSlacksAgreeWithCoordinates(t *testing.T) {
	compareOnDraws(t, 30, func(rng *rand.Rand, text string) (plain, padded *invariants.Spec) {
		text += "var p in [0, 1]\nvar q in (-1, inf)\nvar r\n"
		for range 2 + rng.IntN(5) {
			text += fmt.Sprint("assume ", pick(rng, "p", "q", "r"), pick(rng, " + ", " - 2*"), pick(rng, "p", "q", "r", "x", "y", "n"), pick(rng, operators[:5]...), rng.IntN(3)-1, "\n")
		}
		text += "assume " + randomCondition(rng, 1) + pick(rng, "\n", " or p > x\n")
		return parse(t, 2, text), parse(t, 2, text+each(130, "", "var u%[1]d in [0, 1]\nassume u%[1]d + x < 3\n")+"var last\nassume last > y")
	}, func(d *Domain) bool { return d.Width() < 10 })
}

// With too many cases to list at the root, a region reuses pieces and conflicts from
// other paths. A fresh search on each path does neither.
func TestRegionsOverManyCasesAgreeWithFreshSearches(t *testing.T) {
	for seed := range testkit.Trials(3) {
		rng := testkit.Rand(seed)
		line := func(int) string {
			return fmt.Sprintf("abs(%d*x + %d*y + %d)", rng.IntN(41)-20, rng.IntN(41)-20, rng.IntN(41)-20)
		}
		spec := withManyMaxima(t, parse(t, 2, square+"assume "+joined(8, " + ", line)+" > "+joined(8, " + ", line)))
		domain := NewDomain(spec)
		region := domain.NewRegion(t.Context(), lp.Auto)
		var descend func(path *invariants.Formula, depth int)
		descend = func(path *invariants.Formula, depth int) {
			term := affine(7, rng.Int64N(41)-20, rng.Int64N(41)-20, rng.Int64N(41)-20)
			for _, then := range []bool{true, false} {
				side := invariants.And(path, formula.Comparison{Term: term, Holds: then}.Formula())
				model, _ := Solve(t.Context(), spec, side)
				if region.Push(linear.Side(linear.FromExact(domain.space.Form(term)), then)) != (model != nil) {
					t.Fatalf("seed %d: a fresh search gives %v", seed, model)
				}
				if model != nil && depth > 0 {
					descend(side, depth-1)
				}
				if model != nil {
					region.Pop()
				}
			}
		}
		if region == nil {
			t.Fatalf("seed %d: the domain is empty", seed)
		}
		descend(spec.Domain(), 7)
	}
}

// withManyMaxima adds so many auxiliary variables that the solver folds them all.
func withManyMaxima(t *testing.T, spec *invariants.Spec) *invariants.Spec {
	padded := *spec
	_, definitions, err := padded.ParseTerm("padding", each(130, " + ", "abs(x - %d/%d)"))
	if err != nil {
		t.Fatal(err)
	}
	padded.Assumptions = append([]invariants.Statement{{Formula: definitions}}, spec.Assumptions...)
	return &padded
}
