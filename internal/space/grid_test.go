package space

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/spectest"
	"eqtree/internal/testkit"
	"eqtree/invariants"
)

func spaceOf(t testing.TB, inputs int, text string) (*invariants.Spec, *Space) {
	t.Helper()
	spec, err := invariants.Parse(invariants.Options{Inputs: inputs, Outputs: 1}, invariants.Source{Name: "a.inv", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	options := Options{Declared: true}
	for i := range inputs {
		options.Needed = append(options.Needed, invariants.Var(i))
	}
	return spec, New(t.Context(), spec.Variables, []*invariants.Formula{spec.Domain()}, options)
}

func TestGridListsWhatTryingEveryPointFinds(t *testing.T) {
	listed := 0
	for seed := range testkit.Trials(60) {
		rng := testkit.Rand(seed)
		pick := func(choices ...string) string { return spectest.Pick(rng, choices...) }
		text := "bool p, q\n"
		for _, name := range []string{"a", "b", "c"} {
			text += strings.ReplaceAll(pick("input X in {-1, 0.5, 1}", "input X int in [-1, 1]", "input X in [0, 1]\nassume X <= 0 or X >= 1",
				"input X\nassume p -> X == 0.5\nassume not p -> X == -1 or X == 0"), "X", name) + "\n"
		}
		comparison := func() string {
			return pick("a", "a + b", "a + b + c", "b - 2*c", "abs(a - c)", "max(a, b) + abs(c)") + pick(" < ", " <= ", " >= ", " == ", " != ") + pick("0", "0.5", "1")
		}
		for range rng.IntN(3) {
			text += "assume " + strings.NewReplacer("A", comparison(), "B", comparison()).Replace(pick("A", "A or B", "q <-> A", "exactly(1, p, A, B)")) + "\n"
		}
		spec, s := spaceOf(t, 3, text)
		var want, got []string
		for i := range 125 {
			values := slices.Repeat([]*big.Rat{new(big.Rat)}, len(spec.Variables))
			for v, variable := range spec.Variables {
				if v < 3 {
					values[v] = big.NewRat(int64(i/[]int{1, 5, 25}[v]%5-2), 2)
				}
				for k, term := range variable.Maximum {
					if x := term.Eval(values); k == 0 || x.Cmp(values[v]) > 0 {
						values[v] = x
					}
				}
			}
			whole := !slices.ContainsFunc([]int{0, 1, 2}, func(v int) bool { return spec.Variables[v].Integer && !values[v].IsInt() })
			if whole && slices.ContainsFunc([]int{0, 1, 2, 3}, func(b int) bool { return spec.Domain().Holds(values, []bool{b&1 != 0, b&2 != 0}) }) {
				want = append(want, fmt.Sprint(values[:3]))
			}
		}
		if !s.Empty {
			g := s.Grid(t.Context(), 1000)
			if g == nil || !g.Finite {
				continue
			}
			listed++
			for i := range g.Len() {
				point := make([]*big.Rat, s.Dim())
				g.Point(i, point)
				got = append(got, fmt.Sprint(s.Values(point)[:3]))
			}
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v of\n%s", seed, got, want, text)
		}
	}
	if listed < testkit.Trials(40) {
		t.Errorf("only %d domains were listed", listed)
	}
}

func TestGridSizes(t *testing.T) {
	bits := func(n int) (text, sum string) {
		for i := range n {
			text, sum = text+fmt.Sprintf("input b%d in {0, 1}\n", i), sum+fmt.Sprintf(" + b%d", i)
		}
		return text, "0" + sum
	}
	ten, _ := bits(10)
	sixty, sum := bits(60)
	for _, c := range []struct {
		inputs     int
		text, want string
	}{
		{10, ten, "1024 true"},
		{60, sixty, "none"},
		{60, sixty + "assume " + sum + " == 1", "60 true"},
		{60, sixty + "assume " + sum + " <= 2", "1831 true"},
		{11, ten + "input x in [0, 1]\nassume x < b0 - 0.5", "512 false"},
		{2, "assume x0 == 1 and x1 == 2 or x0 == 3 and x1 == 0.1", "2 true"},
		{2, "assume x0 == 1 or x1 == 2", "none"},
	} {
		got := "none"
		if _, s := spaceOf(t, c.inputs, c.text); s.Grid(t.Context(), 2000) != nil {
			g := s.Grid(t.Context(), 2000)
			got = fmt.Sprint(g.Len(), g.Finite)
		}
		if got != c.want {
			t.Errorf("got %s, want %s for\n%s", got, c.want, c.text)
		}
	}
}
