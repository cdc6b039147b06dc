package invariants

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

// unroll writes a format for each i from first to last, with i for %[1]d and i+1 for %[2]d.
func unroll(first, last int, format, separator string) string {
	var parts []string
	for i := first; i <= last; i++ {
		parts = append(parts, strings.NewReplacer("%[1]d", fmt.Sprint(i), "%[2]d", fmt.Sprint(i+1)).Replace(format))
	}
	return strings.Join(parts, separator)
}

// A twin is a condition with vectors and indices, and the same one without them.
type twin struct{ short, long string }

// drawTwin draws one over the inputs v[n], which are also x0 and so on, and the bools on[n].
func drawTwin(rng *rand.Rand, n, depth int) twin {
	if depth > 0 {
		a, b, format := drawTwin(rng, n, depth-1), drawTwin(rng, n, rng.IntN(depth)), []string{"(%s) and (%s)", "(%s) or (%s)", "(%s) -> (%s)", "(%s) <-> not (%s)"}[rng.IntN(4)]
		return twin{fmt.Sprintf(format, a.short, b.short), fmt.Sprintf(format, a.long, b.long)}
	}
	last, from, k := n-1, rng.IntN(n-1), rng.IntN(n)
	var pairs, weighted []string
	for i := range n {
		weighted = append(weighted, fmt.Sprintf("%d*x%d", i*i-2, i))
		for j := i + 1; j < n; j++ {
			pairs = append(pairs, fmt.Sprintf("x%d - x%d REL", i, j))
		}
	}
	all := func(format, separator string) string { return unroll(0, last, format, separator) }
	twins := []twin{
		{"forall i in FROM..n - 2: abs(v[i] - v[i + 1]) REL", unroll(from, last-1, "abs(x%[1]d - x%[2]d) REL", " and ")},
		{"exists i in FROM..len(v) - 1: on[i] and v[i] + i REL", unroll(from, last, "on%[1]d and x%[1]d + %[1]d REL", " or ")},
		{"forall i in 0..n - 1: i < n - 1 -> v[i + 1] REL", unroll(1, last, "x%[1]d REL", " and ")},
		{"exists i in 0..n - 1, j in i + 1..n - 1: v[i] - v[j] REL", strings.Join(pairs, " or ")},
		{"forall (i, j) in {(0, K), (1, FROM), (0, K)}: v[i] + 2*v[j] REL", "x0 + 2*xK REL and x1 + 2*xFROM REL"},
		{"exists t in v: t REL", all("x%[1]d REL", " or ")},
		{"forall i in {0}: v[FROM..n - 1] - v[K] REL", unroll(from, last, "x%[1]d - xK REL", " and ")},
		{"sum(v) REL", all("x%[1]d", " + ") + " REL"},
		{"sum(i in 0..n - 1: w[i]*v[i]) REL", strings.Join(weighted, " + ") + " REL"},
		{"sum(w*v) REL", strings.Join(weighted, " + ") + " REL"},
		{"sum(i in {K, K}: v[i]) REL", "xK REL"},
		{"max(abs(v)) - min(i in FROM..n - 1: v[i] + i) REL", "max(" + all("abs(x%[1]d)", ", ") + ") - min(" + unroll(from, last, "x%[1]d + %[1]d", ", ") + ") REL"},
		{"clip(v[K], -0.5, v[0]) REL", "min(max(xK, -0.5), x0) REL"},
		{"(if on[K] then v[0] else 1 - v[1]) REL", "onK and x0 REL or not onK and 1 - x1 REL"},
		{"if v[K] > 0 then on[0] else v[1] REL", "xK > 0 and on0 or xK <= 0 and x1 REL"},
		{"exactly(K, on)", "exactly(K, " + all("on%[1]d", ", ") + ")"},
		{"atmost(K, i in 0..n - 1: v[i] REL)", "atmost(K, " + all("x%[1]d REL", ", ") + ")"},
		{"atleast(K, v)", "atleast(K, " + all("x%[1]d != 0", ", ") + ")"},
		{"3 - 2*sum(on) < 3.5 - 2*K", "atleast(K, " + all("on%[1]d", ", ") + ")"},
		{"sum(v REL) == K", "exactly(K, " + all("x%[1]d REL", ", ") + ")"},
		{"v[K] in {i in 0..n - 1: w[i]/2}", "2*xK in {" + all("%[1]d*%[1]d - 2", ", ") + "}"},
		{"[[1, 2], [3, -1]][1, 1]*v[K] + 2^-1 REL", "0.5 - xK REL"},
	}
	relation := fmt.Sprint([]string{"<", "<=", ">", ">=", "==", "!="}[rng.IntN(6)], " ", float64(rng.IntN(7)-2)/2)
	fill, c := strings.NewReplacer("REL", relation, "FROM", fmt.Sprint(from), "K", fmt.Sprint(k)), twins[rng.IntN(len(twins))]
	return twin{fill.Replace(c.short), fill.Replace(c.long)}
}

func TestExpandedEqualsUnrolled(t *testing.T) {
	truths := map[bool]int{}
	for seed := range testkit.Trials(400) {
		rng := testkit.Rand(seed)
		n := 2 + rng.IntN(4)
		c, options := drawTwin(rng, n, rng.IntN(3)), Options{Inputs: n}
		short := mustParse(t, options, fmt.Sprintf("let n = %d\ninput v[n]\nbool on[n]\nlet w = [i in 0..n - 1: i^2 - 2]\nassume %s", n, c.short))
		long := mustParse(t, options, "bool "+unroll(0, n-1, "on%[1]d", ", ")+"\nassume "+c.long)
		stored := mustParse(t, Options{Inputs: n, Base: short.Text})
		for range 12 {
			x, on := make([]float64, n), make([]bool, n)
			for i := range x {
				x[i], on[i] = float64(rng.IntN(7)-3)/2, rng.IntN(2) == 0
			}
			want := long.Domain().Holds(assign(long, x...), on)
			if truths[want]++; short.Domain().Holds(assign(short, x...), on) != want || stored.Domain().Holds(assign(stored, x...), on) != want {
				t.Fatalf("seed %d: at %v and %v,\n%s\nis %v, unlike\n%s", seed, x, on, c.long, want, short.Text)
			}
		}
	}
	if min(truths[true], truths[false]) < 1000 {
		t.Errorf("the conditions are too one-sided: %v", truths)
	}
}

// The released language had none of these words.
func TestNewWordsStayNames(t *testing.T) {
	for _, name := range []string{"exists", "pi", "at", "other", "sin", "log", "clip", "len", "If", "Then", "Else", "Sum", "Forall", "Include"} {
		spec := mustParse(t, Options{}, strings.ReplaceAll("input @\ninput b\nassume @ in [0, 3] and atmost(1, @ in {1}, b > 0) and\n@ - b > 0.5 * @", "@", name))
		for _, c := range [][3]float64{{2, 0.5, 1}, {2, 1, 0}, {1, 0.25, 0}, {4, 0, 0}} {
			if bit(spec.Domain().Holds(assign(spec, c[:2]...), nil)) != c[2] {
				t.Errorf("%s is wrong at %v", name, c[:2])
			}
		}
	}
	// Round brackets in a set hold a decimal comma, and no tuple.
	if spec := mustParse(t, Options{}, "assume x0 in {(1,5), 2}"); !spec.Domain().Holds(assign(spec, 1.5), nil) {
		t.Error(spec.Text)
	}
}

func TestARangeMeansTheSameInsideAnIf(t *testing.T) {
	mustParse(t, Options{}, "assert (if b > 0 then a*b else 0) < 9\ninput a in [0, sqrt(2)]\ninput b in [-1, sqrt(2)]")
}

// badExpansions are like badSources.
var badExpansions = [][3]string{
	{"input v[2]\nassume forall i in 0..1: v[i + 1] > 0", "2:28", `index 2 is out of range: "v" has 2 items`},
	{"input v[2]\nassume v[-1] > 0", "2:10", "index -1 is out of range"},
	{"input v[2]\nassume sum(v[1..2]) > 0", "2:14", "index 2 is out of range"},
	{"input v[2]\nassume v[0.5] > 0", "2:10", "whole number"},
	{"input v[2]\nassume v[v[0]] > 0", "2:10", "constant"},
	{"input v[2]\nassume v[0][0] > 0", "2:13", "one too many"},
	{"input v[2]\nassume v + [1, 2, 3] > 0", "2:12", "3 items"},
	{"input v[2]\nassume not v > 0", "2:12", "forall"},
	{"input v[2] in [[0, 0, 0], 1]", "1:16", "for a vector of 2"},
	{"input v[0]", "1:9", "at least one"},
	{"input v[3]", "1:7", "has 2 inputs"},
	{"assume forall i in 3..0: x0 > i", "1:20", "empty"},
	{"assume forall i in [0, 3]: x0 > i", "1:20", "0..3"},
	{"assume forall (i, j) in {1, 2}: x0 > i", "1:15", "tuples of 2"},
	{"var i\nassume forall i in 0..1: x0 > i", "2:15", "already names"},
	{"assume forall i in 0..999999999: x0 > i", "1:20", "too large"},
	{"var v[99999999]", "1:7", "too large"},
	{"assume forall i in 0..999, j in 0..999, k in 0..999: true", "1", "too large"},
	{"assume x0^65 > 0", "1:8", "±64"},
	{"assume x0^0.5 > 0", "1:11", "whole number"},
	{"assume 3^999999 > x0", "1:8", "grows past"},
	{"assume (if x0 > 0 then 1) > 0", "1:25", `"else"`},
	{"input a = cos(b)\ninput b = a*a", "1:11", "in terms of itself"},
	{"input a\ninput b = y0", "2:11", "term of the outputs"},
	{"assume at(x0, x0 = 1) > 0", "1:1", "cannot use at or other"},
	{"let u = other(y0)\nassume u > 0", "2:1", "cannot use at or other"},
	{"assert at(y0) > 0", "1:8", "needs an input"},
	{"assert at(y0, y1 = 0) > 0", "1:15", "neither"},
	{"assert at(y0, x0 = 0, x0 = 1) > 0", "1:23", "twice"},
	{"assert other(x0) > 0", "1:14", "mentions none"},
	{"assert other(other(y0)) > 0", "1:8", "only one other"},
}

func TestBadExpansionsNameThePlace(t *testing.T) {
	for _, c := range badExpansions {
		_, err := parse(Options{}, c[0])
		requireError(t, err, "a.inv:"+c[1], c[2])
	}
}

// parseFiles writes files into a new working folder, and parses main.inv.
func parseFiles(t *testing.T, files map[string]string) (*Spec, error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Parse(Options{Inputs: 2, Outputs: 1}, Source{"main.inv", []byte(files["main.inv"])})
}

func TestIncludes(t *testing.T) {
	files := map[string]string{
		"main.inv":       "include \"grid/lines.inv\"\ninclude \"grid/buses.inv\"",
		"grid/lines.inv": "\n  include \"buses.inv\"\nassume v[0] < v[1]",
		"grid/buses.inv": "input v[2]\nassert y0 > 0",
	}
	if spec, err := parseFiles(t, files); err != nil || len(spec.Asserts) != 1 || spec.Text != "input v[2]\nassume v[0] < v[1]\n" {
		t.Errorf("%+v, %v", spec, err)
	}
	for text, want := range map[string]string{
		"input v[2]\nassume forall i in 0..1, (j, k) in {(0, 1)}: v[i + k] > j": `grid/buses.inv:2:48: the index 2 is out of range: "v" has 2 items, counted from 0
    assume forall i in 0..1, (j, k) in {(0, 1)}: v[i + k] > j
                                                   ^
  where i = 1, j = 0, k = 1
  included from grid/lines.inv:2:3
  included from main.inv:1:1`,
		`include "../main.inv"`: "grid/buses.inv:1:1: this include closes a cycle: main.inv -> grid/lines.inv -> grid/buses.inv -> main.inv",
		`include "buses.inv"`:   "grid/buses.inv:1:1: this include closes a cycle: grid/buses.inv -> grid/buses.inv",
		`include "absent.inv"`:  "grid/buses.inv:1:1: cannot include grid/absent.inv",
		`include "."`:           "grid/buses.inv:1:1: cannot include grid: it is not a regular file",
	} {
		files["grid/buses.inv"] = text
		if _, err := parseFiles(t, files); err == nil || !strings.HasPrefix(filepath.ToSlash(err.Error()), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

// busSpec has a few of everything for each bus.
func busSpec(buses int) (Options, Source) {
	return Options{Inputs: 4 * buses, Outputs: buses}, Source{"grid.inv", fmt.Appendf(nil, `let n = %d
let nominal = [i in 0..n - 1: 1 + i/(100*n)]
let lines = {%s}
input v[n] in [nominal - 0.1, nominal + 0.1]
input load[n] in [0, 1]
input closed[n] in {0, 1}
var angle[n] in [-1, 1]
input phase[n] = sin(angle)
output q[n]
var d in [0, 0.05]
assume forall (i, j) in lines: closed[i] == 1 -> abs(v[i] - v[j]) <= 0.02
assume forall i in 0..n - 1: v[i]*load[i] <= 1
assume atleast(n - 2, closed) and sum(i in 0..n - 1: nominal[i]*load[i]) <= n/2
assert forall i in 0..n - 1: at(q[i], v[i] = v[i] + d) <= q[i]
assert forall i in 0..n - 1: at(q[i], angle[i] = -angle[i]) <= q[i] + 1
assert abs(q - other(q)) <= 0.01
`, buses, unroll(0, buses-2, "(%[1]d, %[2]d)", ", "))}
}

func parseBuses(t testing.TB, options Options, source Source) {
	if _, err := Parse(options, source); err != nil {
		t.Fatal(err)
	}
}

func TestExpansionIsLinearInTheBuses(t *testing.T) {
	var costs [][]uint64
	for _, buses := range []int{100, 1000} {
		var before, after runtime.MemStats
		options, source := busSpec(buses)
		runtime.ReadMemStats(&before)
		parseBuses(t, options, source)
		runtime.ReadMemStats(&after)
		costs = append(costs, []uint64{after.Mallocs - before.Mallocs, after.TotalAlloc - before.TotalAlloc})
	}
	if costs[1][0] > 13*costs[0][0] || costs[1][1] > 13*costs[0][1] {
		t.Errorf("ten times the buses take these allocations and bytes: %v", slices.Concat(costs...))
	}
}

func BenchmarkBuses(b *testing.B) {
	for _, buses := range []int{100, 1000} {
		b.Run(fmt.Sprint(buses), func(b *testing.B) {
			options, source := busSpec(buses)
			b.ReportAllocs()
			for b.Loop() {
				parseBuses(b, options, source)
			}
		})
	}
}

func TestTheFuzzSeedsParse(t *testing.T) {
	for _, text := range goodExpansions {
		mustParse(t, Options{}, text)
	}
}
