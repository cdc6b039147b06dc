package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"eqtree/internal/bounds"
	"eqtree/internal/problem"
	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
)

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// hasSolution gives the solver each unit as a choice between its two pieces.
func hasSolution(t *testing.T, net *network.Network, text string) bool {
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs()}, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	formulas := []*invariants.Formula{spec.Domain(), spec.Asserts[0].Definitions, invariants.Not(spec.Asserts[0].Formula)}
	var values []invariants.Term
	for i := range net.Inputs() {
		values = append(values, invariants.Var(i))
	}
	for _, l := range net.Layers {
		var next []invariants.Term
		for i, bias := range l.Bias {
			z := problem.Number(bias)
			for j, x := range values {
				z = z.Plus(x.Times(problem.Rat(l.Weights[i*l.In+j])))
			}
			if l.Slopes == nil {
				formulas = append(formulas, invariants.Equal(invariants.Var(spec.Raw(i)), z))
				continue
			}
			h := invariants.Var(len(spec.Variables))
			spec.Variables, next = append(spec.Variables, invariants.Variable{}), append(next, h)
			formulas = append(formulas, invariants.Or(
				invariants.And(problem.Positive(z), invariants.Equal(h, z)),
				invariants.And(invariants.Not(problem.Positive(z)), invariants.Equal(h, z.Times(problem.Rat(l.Slopes[i]))))))
		}
		values = next
	}
	model, err := solver.Solve(t.Context(), spec, slices.DeleteFunc(formulas, func(f *invariants.Formula) bool { return f == nil })...)
	if err != nil {
		t.Fatal(err)
	}
	return model != nil
}

// againstTheSolver checks one way to decide small, degenerate problems. A search would seldom
// take a shortcut on them by itself. The way may decline some.
func againstTheSolver(t *testing.T, ranges []string, way func(g *program, p *problem.Problem) (result Result, decided bool)) {
	var counts [2]int
	trials := testkit.Trials(150)
	for seed := range trials {
		rng := testkit.Rand(seed)
		net := oneOf(rng, testkit.Network, testkit.DegenerateNetwork)(rng, oneOf(rng, []int{3, 4, 2}, []int{3, 3, 3, 2}, []int{3, 2, 2, 2, 2})...)
		if rng.IntN(2) == 0 {
			testkit.WithoutBiases(net)
		}
		if rng.IntN(3) == 0 {
			testkit.Sparse(rng, net)
		}
		comparison := func() string {
			return oneOf(rng, "y0", "y1", "y0 - y1", "0.1 * y0 + a", "abs(y1)", "max(y0, 0.3 * b)") + oneOf(rng, " < ", " <= ", " >= ", " != ") + oneOf(rng, "0", "0", "0", "1", "-2", "0.1")
		}
		text := fmt.Sprintf("input a %s\ninput b %s\ninput c %s\nbool p\n%s\nassert %s", oneOf(rng, ranges...), oneOf(rng, ranges...), oneOf(rng, ranges...),
			oneOf(rng, "", "", "", "assume a + b < 1", "assume a == c", "assume a > 0 or b <= -0.5", "assume p <-> c > 0"),
			oneOf(rng, comparison(), comparison(), comparison()+" or "+comparison(), comparison()+" and (p or b > 0 or "+comparison()+")"))
		p := problemFor(t, net, text)
		q, err := p.Bounded(t.Context())
		if err != nil {
			t.Fatal(err)
		} else if q == nil {
			continue
		}
		result, decided := way(compile(q), p)
		if !decided {
			continue
		}
		if want := hasSolution(t, net, text); want != (result.Point != nil) || result.Undecided != nil {
			t.Errorf("seed %d: got %+v, but a solution exists: %t\n%s", seed, result, want, text)
		} else if want {
			counts[1]++
		} else {
			counts[0]++
		}
	}
	if min(counts[0], counts[1]) < trials/50 {
		t.Errorf("only %d problems had no solution, and %d had one", counts[0], counts[1])
	}
}

func TestACensusMatchesTheSolver(t *testing.T) {
	ranges := []string{"in [-1, 1]", "in [-0.1, 0.7)", "in (0, 3)", "in [0, 1]", "in [0.3, 0.3]", "int in [-2, 2]", "in {0, 0.1, 1}", "in [0, inf)", ""}
	againstTheSolver(t, ranges, func(g *program, p *problem.Problem) (result Result, decided bool) {
		c := g.newCensus([]bounds.Box{g.box()}, p.Confirm)
		// With no work to spare, each branch ends after one split.
		for decided = g.canEnumerate(g.box()); decided && len(c.waiting) > 0; {
			w := c.newWalker(t.Context(), func() bool { return false })
			left, ok := c.visit(w, c.waiting[0], 0)
			if !ok {
				return Result{Point: w.task.found}, true
			}
			c.waiting = append(c.waiting[1:], left...)
		}
		return result, decided
	})
}

func TestAListingMatchesTheSolver(t *testing.T) {
	ranges := []string{"in {0, 1}", "in {-1, 0, 1}", "in {-0.5, 0.1, 0.3}", "int in [-2, 2]", "in [0.3, 0.3]", "in [-1, 1]"}
	againstTheSolver(t, ranges, func(g *program, p *problem.Problem) (Result, bool) {
		l := g.newListing(t.Context())
		if !l.reach(t.Context(), 1) {
			return Result{}, false
		}
		result, err := l.search(t.Context(), g.box(), p.Confirm, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result, true
	})
}

func TestTheFacesOfAConeMatchTheSolver(t *testing.T) {
	againstTheSolver(t, []string{"in [-1, 1]", "in (-0.1, 0.7)", "in [0, 1]", "in (0, 3)", "in [0, 0]"}, func(g *program, p *problem.Problem) (Result, bool) {
		boxes := g.withoutApex(g.box())
		result, err := g.run(t.Context(), boxes, p.Confirm, Options{})
		if err != nil {
			t.Fatal(err)
		}
		return result, len(boxes) > 1
	})
}

func TestACensusDoesNotDependOnTheWorkers(t *testing.T) {
	p := problemFor(t, testkit.Network(testkit.Rand(1), 3, 32, 32, 1), "input a in [-3, 3]\ninput b in [-3, 3]\ninput c in [-3, 3]\nassert y0 < 1e6")
	g := compile(p)
	var work []int64
	for _, workers := range []int{1, 3} {
		c := g.newCensus([]bounds.Box{g.box()}, p.Confirm)
		if _, answered, _ := c.advance(t.Context(), 1, workers); answered {
			t.Fatal("it ended before it had the work for that")
		}
		if result, answered, err := c.advance(t.Context(), math.MaxInt32, workers); !answered || result.Point != nil || err != nil {
			t.Fatalf("got %+v, %t, %v", result, answered, err)
		}
		work = append(work, c.done)
	}
	if work[0] != work[1] {
		t.Errorf("the work is %v", work)
	}
}
