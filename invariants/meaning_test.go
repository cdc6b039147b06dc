package invariants

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

// A sample is a random expression's text, and its value at each of some points.
// Conditions have the values 0 and 1. All values are short dyadic numbers, which
// floats compute exactly.
type sample struct {
	text   string
	values []float64
}

type generator struct {
	*rand.Rand
	points              [][]float64 // x0, x1, y0, y1, and then the bools p and q
	numbers, conditions []sample
	lets                []string
}

func newGenerator(seed int) *generator {
	g := &generator{Rand: testkit.Rand(seed)}
	for range 24 {
		half := func() float64 { return float64(g.IntN(9)-4) / 2 }
		g.points = append(g.points, []float64{half(), half(), half(), half(), float64(g.IntN(2)), float64(g.IntN(2))})
	}
	for i, name := range []string{"x0", "x1", "y0", "y1", "p", "q"} {
		s := sample{text: name}
		for _, point := range g.points {
			s.values = append(s.values, point[i])
		}
		if i < 4 {
			g.numbers = append(g.numbers, s)
		} else {
			g.conditions = append(g.conditions, s)
		}
	}
	return g
}

// A rule is a format with a %s for each argument, n for a number and c for a condition.
type rule struct {
	format, args string
	value        func(a, b, c float64) float64
}

func bit(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var numberRules = []rule{
	{"1.5", "", func(_, _, _ float64) float64 { return 1.5 }},
	{"(%s + %s)", "nn", func(a, b, _ float64) float64 { return a + b }},
	{"(%s - %s - %s)", "nnn", func(a, b, c float64) float64 { return a - b - c }},
	{"(-%s)", "n", func(a, _, _ float64) float64 { return -a }},
	{"(2 * %s - %s / (1 - 3))", "nn", func(a, b, _ float64) float64 { return 2*a + b/2 }},
	{"abs(%s)", "n", func(a, _, _ float64) float64 { return math.Abs(a) }},
	{"max(%s, %s)", "nn", func(a, b, _ float64) float64 { return max(a, b) }},
	{"min(%s, %s, %s)", "nnn", func(a, b, c float64) float64 { return min(a, b, c) }},
}

var conditionRules = []rule{
	{"(%s < %s <= %s)", "nnn", func(a, b, c float64) float64 { return bit(a < b && b <= c) }},
	{"(%s >= %s)", "nn", func(a, b, _ float64) float64 { return bit(a >= b) }},
	{"(%s == %s)", "nn", func(a, b, _ float64) float64 { return bit(a == b) }},
	{"(%s != %s > %s)", "nnn", func(a, b, c float64) float64 { return bit(a != b && b > c) }},
	{"(%s in (-1, 1.5])", "n", func(a, _, _ float64) float64 { return bit(-1 < a && a <= 1.5) }},
	{"(%s not in {0, %s})", "nn", func(a, b, _ float64) float64 { return bit(a != 0 && a != b) }},
	{"(not %s and %s or %s)", "ccc", func(a, b, c float64) float64 { return max(min(1-a, b), c) }},
	{"(%s -> %s -> %s)", "ccc", func(a, b, c float64) float64 { return max(1-a, 1-b, c) }},
	{"(%s <-> %s <-> %s)", "ccc", func(a, b, c float64) float64 { return bit(bit(a == b) == c) }},
	{"(%s != %s)", "cc", func(a, b, _ float64) float64 { return bit(a != b) }},
	{"exactly(1, %s, %s, %s)", "ccc", func(a, b, c float64) float64 { return bit(a+b+c == 1) }},
	{"atleast(2, %s, %s, %s)", "ccc", func(a, b, c float64) float64 { return bit(a+b+c >= 2) }},
	{"atmost(0, %s, %s)", "cc", func(a, b, _ float64) float64 { return bit(a+b == 0) }},
}

func (g *generator) draw(kind rune, depth int) sample {
	rules, leaves := numberRules, &g.numbers
	if kind == 'c' {
		rules, leaves = conditionRules, &g.conditions
	}
	if depth == 0 {
		return (*leaves)[g.IntN(len(*leaves))]
	}
	r := rules[g.IntN(len(rules))]
	var texts []any
	args := make([][3]float64, len(g.points))
	for i, argKind := range r.args {
		arg := g.draw(argKind, depth-1)
		texts = append(texts, arg.text)
		for j, value := range arg.values {
			args[j][i] = value
		}
	}
	s := sample{text: fmt.Sprintf(r.format, texts...)}
	for _, a := range args {
		s.values = append(s.values, r.value(a[0], a[1], a[2]))
	}
	if len(g.lets) < 4 && g.IntN(8) == 0 {
		name := fmt.Sprint("l", len(g.lets))
		g.lets, s.text = append(g.lets, "let "+name+" = "+s.text+"\n"), name
		*leaves = append(*leaves, s)
	}
	return s
}

func TestMeaningOfRandomSources(t *testing.T) {
	withAuxiliaries := 0
	for seed := range 150 {
		g := newGenerator(seed)
		assumed, asserted, term := g.draw('c', 1+seed%4), g.draw('c', 4), g.draw('n', 3)
		source := "bool p, q\n" + strings.Join(g.lets, "") + "assume " + assumed.text + "\nassert " + asserted.text
		spec := mustParse(t, Options{}, source)
		again := mustParse(t, Options{Base: spec.Text, Assert: []string{spec.Asserts[0].Text}})
		if again.Text != spec.Text {
			t.Fatalf("text\n%s\nbecame\n%s", spec.Text, again.Text)
		}
		if len(spec.Asserts[0].Definitions.Args) > 0 {
			withAuxiliaries++
		}
		for _, s := range []*Spec{spec, again} {
			of, definitions, err := s.ParseTerm("--of", term.text)
			if err != nil {
				t.Fatal(err)
			}
			for i, point := range g.points {
				values, bools := assign(s, point[:4]...), []bool{point[4] == 1, point[5] == 1}
				got, _ := of.Eval(values).Float64()
				if bit(s.Domain().Holds(values, bools)) != assumed.values[i] || bit(s.Asserts[0].Formula.Holds(values, bools)) != asserted.values[i] || got != term.values[i] {
					t.Fatalf("seed %d is wrong at %v:\n%s", seed, point, source)
				}
				if i == 0 {
					requirePinned(t, s, And(of.positive(), definitions), definitions, values, bools)
					requirePinned(t, s, s.Asserts[0].Formula, s.Asserts[0].Definitions, values, bools)
				}
			}
		}
	}
	if withAuxiliaries < 10 {
		t.Errorf("only %d sources needed auxiliary variables", withAuxiliaries)
	}
}

func (t Term) positive() *Formula { return Greater(t, Constant(new(big.Rat))) }

// requirePinned checks that the definitions allow each auxiliary variable of f its value, and no other.
func requirePinned(t *testing.T, spec *Spec, f, definitions *Formula, values []*big.Rat, bools []bool) {
	t.Helper()
	if !definitions.Holds(values, bools) {
		t.Fatal("the definitions exclude the true values")
	}
	mentioned := map[int]bool{}
	And(f, definitions).Walk(func(g *Formula) {
		for _, m := range g.Term.Summands {
			mentioned[m.Variable] = spec.Variables[m.Variable].Auxiliary
		}
	})
	for v, auxiliary := range mentioned {
		for _, step := range []int64{-1, 1} {
			moved := slices.Clone(values)
			moved[v] = new(big.Rat).Add(values[v], big.NewRat(step, 1000))
			if definition := spec.Variables[v].Definition; auxiliary && (!slices.Contains(definitions.Args, definition) || definition.Holds(moved, bools)) {
				t.Fatalf("%s is not pinned", spec.Variables[v].Name)
			}
		}
	}
}

func TestConvexConstraintsStayConjunctions(t *testing.T) {
	var conjunctive func(f *Formula, positive bool) bool
	conjunctive = func(f *Formula, positive bool) bool {
		if f.Op == OpNot {
			return conjunctive(f.Args[0], !positive)
		}
		return f.Op == OpPositive || (f.Op == OpAnd) == positive && !slices.ContainsFunc(f.Args, func(g *Formula) bool { return !conjunctive(g, positive) })
	}
	for text, want := range map[string]bool{
		"abs(x0 + 0.5) / 0.7 + abs(x1) <= 1": true, "min(x0, x1, 3) > max(abs(x0 - x1), 1)": true, "abs(x0) >= 1": false,
		"max(" + strings.Repeat("x0, x1, ", 100) + "0) < 1": true,
	} {
		if conjunctive(mustParse(t, Options{Assume: []string{text}}).Domain(), true) != want {
			t.Errorf("%s: a conjunction is not %v", text, want)
		}
	}
}

func TestBeyondBase(t *testing.T) {
	const box = "input a in [0, 1]\ninput b int in [0, 1]\n"
	for _, c := range []struct {
		base, source string
		cut          bool
	}{
		{box, box, false},
		{box, "input a in (0, 1)\ninput b in {0, 1}", false},
		{box, "input a in [0, 1.5]\ninput b in {0, 1}", true},
		{box, "input a in [0, 1]\ninput b in [0, 1]", true},
		{box, "input a in [0, 1]\ninput b int", true},
		{box + "assume a < b", box, true},
		{box + "var noise in [0, 0.5]", box, false},
		{box + "var noise in [0, 0.5]", box + "var noise in [0, 1]", true},
		{box, declarations + "(assert (<= 0 X_0 1))(assert (= X_1 1))", false},
		{box, declarations + "(assert (<= 0 X_0 1))(assert (= X_1 0.5))", true},
		{box, declarations + "(assert (> Y_0 0))", true},
	} {
		beyond := mustParse(t, Options{Base: c.base}, c.source).BeyondBase()
		found := false
		for i := range 6 * 6 * 6 * 6 {
			half := func(n int) float64 { return float64(n%6-1) / 2 }
			values := assign(beyond, half(i), half(i/6), 0, 0, 0, 0, half(i/36), half(i/216))
			allowed := beyond.Domain().Holds(values, nil)
			for v, variable := range beyond.Variables {
				allowed = allowed && (!variable.Integer || values[v].IsInt())
			}
			found = found || allowed
		}
		if found != c.cut {
			t.Errorf("%q under %q: cut is not %v", c.source, c.base, c.cut)
		}
	}
	if mustParse(t, Options{Base: box}, "assert a > 0").BeyondBase() != nil {
		t.Error("a source that assumes nothing is cut")
	}
}
