package solver

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"eqtree/internal/linear"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/lp"
)

func parse(t testing.TB, inputs int, text string) *invariants.Spec {
	t.Helper()
	spec, err := invariants.Parse(invariants.Options{Inputs: inputs, Outputs: 1}, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// The random formulas compare x, y, x+y and x-y with whole numbers in a square.
// Every face of that arrangement holds a point of the quarter grid, so trying
// them all is a complete brute force.
const declarations = "input x in [-2, 2]\ninput y in [-2, 2]\nvar n int in [-1, 1]\nbool a, b\n"

func randomTerm(rng *rand.Rand) string {
	return []string{"x", "y", "x + y", "x - y", "n", "x + n", "y - 2*n", "abs(x)"}[rng.IntN(8)]
}

func randomCondition(rng *rand.Rand, depth int) string {
	if depth == 0 {
		if rng.IntN(5) == 0 {
			return []string{"a", "b"}[rng.IntN(2)]
		}
		return fmt.Sprint(randomTerm(rng), []string{" < ", " <= ", " > ", " >= ", " == ", " != "}[rng.IntN(6)], rng.IntN(5)-2)
	}
	shape := []string{"(%s and %s)", "(%s or %s)", "(%s -> %s)", "(%s <-> %s)", "(not (%s or %s))", "exactly(1, a, %s, %s)", "atleast(2, %s, b, %s)"}[rng.IntN(7)]
	return fmt.Sprintf(shape, randomCondition(rng, rng.IntN(depth)), randomCondition(rng, depth-1))
}

func randomSpec(t *testing.T, rng *rand.Rand) *invariants.Spec {
	text := declarations
	for range 1 + rng.IntN(3) {
		text += "assume " + randomCondition(rng, rng.IntN(3)) + "\n"
	}
	if rng.IntN(2) == 0 {
		text = strings.NewReplacer("var n int in [-1, 1]", "let n = 1").Replace(text)
	}
	return parse(t, 2, text)
}

func gridModels(spec *invariants.Spec) (models [][]*big.Rat) {
	domain := spec.Domain()
	for i := range 17 * 17 * 3 {
		values := make([]*big.Rat, len(spec.Variables))
		values[0], values[1] = big.NewRat(int64(i%17-8), 4), big.NewRat(int64(i/17%17-8), 4)
		if values[len(values)-1] = big.NewRat(int64(i/289-1), 1); i >= 289 && !spec.Variables[len(values)-1].Integer {
			break
		}
		for bools := range 4 {
			if domain.Holds(values, []bool{bools&1 != 0, bools&2 != 0}) {
				models = append(models, values)
				break
			}
		}
	}
	return models
}

func TestSolverAgreesWithBruteForce(t *testing.T) {
	ctx := context.Background()
	for seed := range testkit.Trials(40) {
		rng := testkit.Rand(seed)
		spec := randomSpec(t, rng)
		models := gridModels(spec)
		model, _ := Solve(ctx, spec, spec.Domain())
		if (model != nil) != (len(models) > 0) || model != nil && !spec.Domain().Holds(model.Values, model.Bools) {
			t.Fatalf("seed %d: got %v with %d grid models of\n%s", seed, model, len(models), spec.Text)
		}
		domain := NewDomain(spec)
		for _, kind := range []lp.Kind{lp.Simplex, lp.Vertices} {
			var region *Region
			if domain != nil {
				region = domain.NewRegion(ctx, kind)
			}
			if (region != nil) != (model != nil) {
				t.Fatalf("seed %d: the region is %v for\n%s", seed, region, spec.Text)
			}
			if region != nil {
				checkRegion(t, func() invariants.Term { return randomAffine(rng) }, domain, region, models, 4)
			}
		}
		if model != nil {
			checkOptimum(t, spec, randomAffine(rng), models)
		}
	}
}

func randomAffine(rng *rand.Rand) invariants.Term {
	slopes := [][2]int64{{1, 0}, {0, 1}, {1, 1}, {1, -1}, {-1, 0}, {-1, 1}}[rng.IntN(6)]
	return invariants.Affine([]*big.Rat{big.NewRat(slopes[0], 1), big.NewRat(slopes[1], 1), big.NewRat(int64(rng.IntN(3)-1), 1)})
}

func checkOptimum(t *testing.T, spec *invariants.Spec, objective invariants.Term, models [][]*big.Rat) {
	best := objective.Eval(models[0])
	for _, m := range models {
		if value := objective.Eval(m); value.Cmp(best) > 0 {
			best = value
		}
	}
	optimum, _ := Maximize(context.Background(), spec, objective, spec.Domain())
	gap := new(big.Rat).Sub(optimum.Value, best)
	attains := objective.Eval(optimum.Model.Values).Cmp(optimum.Value) == 0
	if gap.Sign() < 0 || gap.Cmp(big.NewRat(1, 2)) > 0 || optimum.Attained != (gap.Sign() == 0) || attains != optimum.Attained ||
		!spec.Domain().Holds(optimum.Model.Values, optimum.Model.Bools) {
		t.Fatalf("the supremum of %v is not %+v: the grid reaches %v on\n%s", objective, optimum, best, spec.Text)
	}
}

func checkRegion(t *testing.T, draw func() invariants.Term, domain *Domain, region *Region, models [][]*big.Rat, depth int) {
	term := draw()
	f := linear.FromExact(domain.space.Form(term))
	for _, then := range []bool{true, false} {
		var inside [][]*big.Rat
		for _, m := range models {
			if (term.Eval(m).Sign() > 0) == then {
				inside = append(inside, m)
			}
		}
		if got := region.Push(linear.Side(f, then)); got != (len(inside) > 0) {
			t.Fatalf("side %v of %v: got %v with %d grid models", then, term, got, len(inside))
		} else if got {
			if depth > 0 {
				checkRegion(t, draw, domain, region, inside, depth-1)
			}
			region.Pop()
		}
	}
}

func TestConflictIsMinimal(t *testing.T) {
	for text, want := range map[string]string{
		"input x in [0, 1]\nbool a\nassume a -> x > 1\nassume x < 0.5\nassume a\n": "3 4 5|1 3 5",
		"input x int in [0, 9]\nassume x > 3\nassume x < 8\nassume x < 3.5\n":      "1 2 4",
		"input x in [0, 1]\nassume x > 0.5\n":                                      "",
	} {
		conflict, err := Conflict(context.Background(), parse(t, 1, text))
		var lines []string
		for _, a := range conflict {
			lines = append(lines, fmt.Sprint(a.Position.Line))
		}
		if got := strings.Join(lines, " "); err != nil || !strings.Contains("|"+want+"|", "|"+got+"|") {
			t.Errorf("%q: got lines %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestConvexDomainCostsNoSATCall(t *testing.T) {
	region := NewDomain(parse(t, 2, "assume abs(x0) + abs(x1) <= 1")).NewRegion(context.Background(), lp.Auto)
	beyond := lp.NewForm([]*big.Rat{big.NewRat(1, 1), nil, big.NewRat(-1, 1)})
	if region.Admits(linear.Side(beyond, true)) || region.Counters.SATCalls != 0 {
		t.Errorf("x0 > 1 was admitted, or took %d SAT calls", region.Counters.SATCalls)
	}
}

func TestEndedContextGivesNoAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	spec := parse(t, 1, "assume x0 < 0 or x0 > 1")
	if model, err := Solve(ctx, spec, spec.Domain()); model != nil || err == nil {
		t.Errorf("got %v, %v", model, err)
	}
}
