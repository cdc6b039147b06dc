package domaintable

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
	"eqtree/tree"
)

// truthAt reads a plan as generated code does, at a point where no sum rounds.
// It returns 0 for outside, 1 for undecided and 2 for inside.
func truthAt(p *Plan, x []float64) int {
	for i, v := range x {
		if v < p.Lower[i] || v > p.Upper[i] {
			return 0
		}
	}
	truths := []int{2, 1}
	truthOf := func(l Literal) int {
		if l.Negated() {
			return 2 - truths[l.Node()]
		}
		return truths[l.Node()]
	}
	for _, test := range p.Tests {
		total := test.Constant
		for _, t := range p.Terms[test.First:test.End] {
			total += t.Weight * x[t.Value]
		}
		truths = append(truths, map[bool]int{true: 2}[total > 0])
	}
	for _, g := range p.Gates {
		var args []int
		for _, l := range p.Literals[g.First:g.End] {
			args = append(args, truthOf(l))
		}
		slices.Sort(args)
		truths = append(truths, args[len(args)-g.Need])
	}
	return truthOf(p.Root)
}

func randomCondition(rng *rand.Rand, depth int) string {
	pick := func(words string) string { all := strings.Fields(words); return all[rng.IntN(len(all))] }
	switch part := func() string { return randomCondition(rng, depth-1) }; {
	case depth > 0 && rng.IntN(4) == 0:
		return fmt.Sprintf("%s(%d, %s, %s, %s)", pick("atmost atleast exactly"), 1+rng.IntN(2), part(), part(), part())
	case depth > 0:
		return fmt.Sprintf("(%s %s %s)", part(), pick("and or -> <->"), part())
	case rng.IntN(4) == 0:
		return pick("p q !p !q")
	}
	return fmt.Sprintf("%s %s %s %s %s", pick("a b -a 2*b"), pick("+ -"), pick("u 2*u v k b 0"), pick("< <= > >= == !="), pick("0 1 0.5 -1 v"))
}

// compare returns how many points had each truth, and fails where eval disagrees.
func compare(t *testing.T, text string) (counts [3]int) {
	t.Helper()
	net := testkit.Network(testkit.Rand(1), 2, 1)
	spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 1}, invariants.Source{Name: "test.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := Compile(t.Context(), spec, net)
	if err != nil {
		t.Fatal(err)
	}
	eval := tree.NewEvaluator(net, spec)
	for i := range 49 {
		x := []float64{float64(i/7-3) / 2, float64(i%7-3) / 2}
		want, err := eval.At(t.Context(), x)
		got := truthAt(plan, x)
		if err != nil || got != 1 && want.Inside != (got == 2) {
			t.Fatalf("%s\nat %v: truth %d, and eval says %v, %v", text, x, got, want.Inside, err)
		}
		counts[got]++
	}
	return counts
}

func TestEliminationKeepsTheDomain(t *testing.T) {
	var counts [3]int
	for seed := range testkit.Trials(100) {
		rng := testkit.Rand(seed)
		text := "input a\ninput b in (-1.5, 1]\nbool p, q\nvar u in (0, 0.5]\nvar v\nvar k int in (-2, 1)\n"
		for range 2 {
			text += "assume " + randomCondition(rng, rng.IntN(3)) + "\n"
		}
		for truth, count := range compare(t, text) {
			counts[truth] += count
		}
	}
	if 10*counts[1] > min(counts[0], counts[2]) {
		t.Errorf("outside, undecided, inside: %v", counts)
	}
}

func TestTooManyBooleansLeavePointsUndecided(t *testing.T) {
	// A random 3-CNF has no small diagram.
	rng, text := testkit.Rand(1), "input a\ninput b\nassume a > b\n"
	for i := range 90 {
		text += fmt.Sprintf("bool p%d\n", i)
	}
	for range 180 {
		text += fmt.Sprintf("assume p%d or !p%d or p%d\n", rng.IntN(90), rng.IntN(90), rng.IntN(90))
	}
	if counts := compare(t, text); counts != [3]int{28, 21, 0} {
		t.Errorf("outside, undecided, inside: %v", counts)
	}
}
