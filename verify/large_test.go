package verify

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// chain ties hundreds of vars to input a, each to the one before it, so that the last
// lies between a + least and a + most.
func chain(random *rand.Rand) (lines []string, last string, least, most int) {
	lines, last = []string{square}, "a"
	for i := range 300 {
		name, step, play := fmt.Sprint("u", i), random.IntN(5)-2, random.IntN(2)
		lines = append(lines, fmt.Sprintf("var %s in [-5000, 5000]", name))
		if play == 0 {
			lines = append(lines, fmt.Sprintf("assume %s == %s + %d", name, last, step))
		} else {
			lines = append(lines, fmt.Sprintf("assume %d <= %s - %s <= %d", step, name, last, step+play))
		}
		last, least, most = name, least+step, most+step+play
	}
	return lines, last, least, most
}

func TestManyVarsKeepTheirMeaning(t *testing.T) {
	net := identity(network.None)
	for seed := range 3 {
		lines, last, least, most := chain(testkit.Rand(seed))
		reachable, err := Reach(t.Context(), net, parse(t, net, lines...), Options{}, last+" - y0")
		if err != nil {
			t.Fatal(err)
		}
		if r := reachable.Ranges[0]; r.Min.Value != float64(least) || r.Max.Value != float64(most) {
			t.Errorf("seed %d: the range is %v to %v, want %d to %d", seed, r.Min.Value, r.Max.Value, least, most)
		}
		// The last var cancels in the difference that the maximum is lowered to.
		largest := fmt.Sprintf("assert max(%s + y0, %s + y1) ", last, last)
		if r := decide(t, net, append(lines, fmt.Sprint(largest, "<= ", most+2))...); r.Verdict != Holds {
			t.Errorf("seed %d: the true maximum is %s", seed, r.Verdict)
		}
		spec := parse(t, net, append(lines, fmt.Sprint(largest, "< ", most+2))...)
		report, err := Asserts(t.Context(), net, spec, Options{})
		if err != nil || report.Verdict != Violated {
			t.Fatalf("seed %d: got %+v and %v, want a counterexample", seed, report, err)
		}
		w := report.Results[0].Counterexample
		plain := parse(t, net, lines...)
		values := make([]*big.Rat, len(plain.Variables))
		for v, variable := range plain.Variables {
			values[v] = w.Vars[variable.Name]
		}
		if copy(values, w.Inputs); !plain.Domain().Holds(values, nil) {
			t.Errorf("seed %d: the counterexample's vars break an assumption", seed)
		}
	}
}

func TestASlackStillNarrowsTheInputs(t *testing.T) {
	net := identity(network.None)
	lines := []string{square}
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("var u%d in [%d/400, 1]\nassume a + u%d < 1", i, i+1, i))
	}
	for assert, want := range map[string]Verdict{"y0 < 0.5": Holds, "y0 < 0.4999": Violated} {
		if r := decide(t, net, append(lines, "assert "+assert)...); r.Verdict != want {
			t.Errorf("%s: %s, want %s", assert, r.Verdict, want)
		}
	}
}
