package invariants

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func requireError(t *testing.T, err error, place, words string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error; want %s: %s", place, words)
	} else if message, _, _ := strings.Cut(err.Error(), "\n"); !strings.HasPrefix(message, place+":") || !strings.Contains(message, words) {
		t.Errorf("got  %s\nwant %s: ...%s...", message, place, words)
	}
}

// badSources hold a text, the line and column of its fault, and words of the message.
var badSources = [][3]string{
	{"input a\ninput b\ninput c", "3:7", "has 2 inputs"},
	{"input a", "1:1", "only 1 of"},
	{"input a\ninput a", "2:7", "already names"},
	{"input a, b", "1:8", "line of its own"},
	{"input a [0, 1]\ninput b", "1:11", "in [0, 1]"},
	{"input x1\ninput x0", "1:7", "always names input 1"},
	{"bool y7", "1:6", "always names output 7"},
	{"input a \"L\"\ninput b \"L\"", "2:1", "same label"},
	{"input a \"L\ninput b", "1:9", "never closed"},
	{"output a in [0, 1]", "1:10", "assert it"},
	{"var v in [1, 0]", "1:10", "empty"},
	{"var v in (1, 1]", "1:10", "empty"},
	{"var v in [inf, 1]", "1:11", "empty"},
	{"var v in {}", "1:11", "expected a number"},
	{"var v in [0, x0]", "1:14", "constant"},
	{"var v in [0,5, 1,5]", "1:10", "two ends"},
	{"var v int in [0, inf)", "1:1", "finite bounds"},
	{"var v\nbool v", "2:6", "already names the var at a.inv:1:5"},
	{"var step", "1:5", "reserved"},
	{"var True", "1:5", "keyword"},
	{"include other", "1:9", "double quotes"},
	{"assume x0' > 0", "1:10", "reserved"},
	{"assume x0^0.5 > 0", "1:11", "whole number"},
	{"assume x0[1] > 0", "1:11", "not a list"},
	{"assume x0.a > 0", "1:10", "reserved"},
	{"assum true", "1:1", `did you mean "assume"`},
	{"My invariants\nassume true", "1:1", "comment starts with #"},
	{"assume x0 > 0\n  - x1", "2:3", "end the line before"},
	{"assume x0 >", "1:12", "end of the line"},
	{"assume (x0 > (0)\nassume true", "1:8", "never closed"},
	{"assume x0 > 0)", "1:14", "end of the statement"},
	{"var größe\nassume größe > grösse", "2:16", `did you mean "größe"`},
	{"var ab\nvar AB\nassume Ab > 0", "3:8", "unknown name"},
	{"assume x2 > 0", "1:8", "has 2 inputs"},
	{"assume x0 / (1 - 1) > 0", "1:11", "zero"},
	{"assume sinh(x0) > 0", "1:8", "not a function"},
	{"assume 2x0 > 0", "1:9", "2 * x"},
	{"assume x0 and true", "1:8", "a number where a condition"},
	{"bool b\nassume b + 1 > 0", "2:8", "a condition where a number"},
	{"assume x0 < inf", "1:13", "interval"},
	{"assume x0 in [1, 0]", "1:14", "empty"},
	{"assume atmost(0.5, true)", "1:15", "whole number"},
	{"assume raw(x0) > 0", "1:12", "output"},
	{"assume x0 => 0", "1:11", "unknown operator"},
	{"assume x0 > 1,000", "1:14", "decimals or thousands"},
	{"assume x0 > 0,5\nassume x1 in {0,5}", "2:16", "may be a decimal comma"},
	{"assume x0 > 0,5\nassume x1 in [-max(1,5), 9]", "2:21", "may be a decimal comma"},
	{"assume x0 > 1e1201", "1:13", "exponent"},
	{"assume x0 > 1.2.3", "1:13", "not a number"},
	{"assume \xe9 > 1", "1:8", "UTF-8"},
	{"let a = b\nlet b = a + 1", "2:9", "itself"},
	{"let a = 1\nlet a = 2", "2:9", "is defined as"},
	{"assume action == 0", "1:8", "--final argmax"},
	{"action a", "1:8", "one action for each output"},
	{"action a, a", "1:11", "two actions"},
	{"action a, b\naction b, a", "2:8", "must agree"},
	{"action left, right\nassert action == rigt", "2:18", `did you mean "right"`},
	{"action left, right\nassert action == 2", "2:18", "0 to 1"},
	{"action left, right\nassert action == x0", "2:18", "0 to 1"},
	{"action left, right\nassert left", "2:8", "action == left"},
	{"action left, right\nassert action + 1 > 0", "2:8", "the action where a number"},
	{"action left, right\nlet left = 1\nassert action == left", "3:18", "both"},
	{"action left, right\nvar action", "2:5", "another name"},
}

func TestErrorsNameThePlace(t *testing.T) {
	for _, c := range badSources {
		_, err := parse(Options{}, c[0])
		requireError(t, err, "a.inv:"+c[1], c[2])
	}
	for _, c := range []struct {
		options      Options
		texts        []string
		place, words string
	}{
		{Options{}, []string{"input a\ninput b", "input a\ninput c"}, "b.inv:2:7", `called "b" at a.inv:2:7`},
		{Options{}, []string{"input a\ninput b", "input b\ninput a"}, "b.inv:1:7", "same order"},
		{Options{Final: "tanh"}, []string{"let u = 2 * y0\nassume u > 0"}, "a.inv:1:13", "assumption at a.inv:2:1 cannot use it; use raw(y0)"},
		{Options{Final: "softmax"}, []string{"assume y0 > 0.5"}, "a.inv:1:8", "not linear"},
		{Options{Final: "softmax"}, []string{"assume y0 > 2 * y1"}, "a.inv:1:8", "not linear"},
		{Options{Final: "softmax"}, []string{"assume y0 > raw(y1)"}, "a.inv:1:8", "not linear"},
		{Options{Final: "softmax", Scale: []float64{1, 2}}, []string{"assume y0 > y1"}, "a.inv:1:8", "not linear"},
		{Options{Final: "tanh", Scale: []float64{-1, -1}}, []string{"action a, b"}, "a.inv:1:1", "scales"},
		{Options{Box: "0:1"}, nil, "--box:1:1", "1 range for a model with 2 inputs"},
		{Options{Box: "0:1,2:1"}, nil, "--box:1:5", "empty"},
		{Options{Box: "0,1"}, nil, "--box:1:2", `":"`},
		{Options{Fix: "x0=1,y0=2"}, nil, "--fix:1:6", "not an input"},
		{Options{Assume: []string{"true", "x0 > z"}}, nil, "--assume:2:6", "unknown name"},
		{Options{Assert: []string{"true\nfalse"}}, nil, "--assert:2:1", "end of the value"},
		{Options{Assert: []string{" "}}, nil, "--assert:1:1", "empty"},
		{Options{}, []string{gzipped(grid)[:40]}, "a.inv", "gzip"},
		{Options{}, []string{gzipped(strings.Repeat(" ", maxSourceBytes+1))}, "a.inv", "16 MiB"},
		{Options{}, []string{"a\x00s\x00"}, "a.inv", "byte order mark"},
	} {
		_, err := parse(c.options, c.texts...)
		requireError(t, err, c.place, c.words)
	}
}

func chainOfLets(first, step string, n int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "let a0 = %s\n", first)
	for i := range n {
		fmt.Fprintf(&b, "let a%d = %s\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("a", i)))
	}
	return b.String()
}

func TestLetsDoNotBlowUp(t *testing.T) {
	for _, text := range []string{
		chainOfLets("x0", "@ + @ - x1", 200) + "assume a200 > 0",
		chainOfLets("x0", "max(@ + 1, -@, min(@, x1)) + abs(@)", 200) + "assume a200 > 0",
		chainOfLets("x0 > 0", "(@ <-> x1 > 0) or not @ and @", 200) + "assume a200",
	} {
		spec := mustParse(t, Options{}, text)
		nodes := 0
		spec.Domain().Walk(func(*Formula) { nodes++ })
		if nodes > 200*50 || len(spec.Text) > 2*len(text) {
			t.Errorf("%d nodes and %d bytes of text", nodes, len(spec.Text))
		}
	}
	_, err := parse(Options{}, chainOfLets("10", "@ * @", 200))
	requireError(t, err, "a.inv:15:15", "grows past")
	_, err = parse(Options{}, "let a = "+strings.Repeat("1e1200 + ", 100_000)+"0")
	requireError(t, err, "a.inv:1", "too large")
	_, err = parse(Options{}, "assume "+strings.Repeat("(", 20_000)+"true"+strings.Repeat(")", 20_000))
	requireError(t, err, "a.inv:1:10009", "nested")
	if len(err.Error()) > 500 {
		t.Errorf("the message has %d bytes", len(err.Error()))
	}
}

var goodExpansions = []string{
	"let n = 2\ninput v[n] in [[0, 1], 2]\noutput q[2] \"a\", \"b\"\nbool on[3]\nassume forall (i, j) in {(0, 1)}: on[j] -> abs(v[i] - v[j]) <= 1\nassume sum(on) >= 1",
	"var t in [-pi, pi]\ninput c = cos(t)\ninput s in [0, 1] = clip(-sin(t)^2, 0, 1)\nassert at(y0, t = t + 0.1) - other(y1) <= c*s",
	"let w = [i in 0..3: 2^i]\nvar k[2] int in [0, 3], in {1, 2}\nassume exists i in 0..2, j in i + 1..3: sum(w[i..j]) > k[0]*x0/len(w)",
	"action a, b\nvar d[2] in [0, 1]\nassume x0 + d[0] <= 1\nassert at(action, x0 = x0 + d[0], d = -d) == other(action)",
	"assume (if x0 > 0 then log(x0)\nelse tan(1/x1)) in (-inf, sqrt(2)]\nassert if x1 > 0 then at(sqrt(y0), x1 = 0) > 0 else atmost(1, i in 0..1: x0 > i)",
}

// FuzzParse checks that any text is either refused with its place, or has a Text
// that parses to the same Text.
func FuzzParse(f *testing.F) {
	f.Add(strings.NewReplacer("input tap", "var tap", "input breaker", "var breaker").Replace(grid), uint8(0))
	for i, c := range slices.Concat(badSources, badExpansions, badVNNLIB, badLoops) {
		f.Add(c[0], uint8(i))
	}
	for i, text := range goodExpansions {
		f.Add(text, uint8(i))
	}
	for i, c := range goodLoops {
		f.Add(c[0], uint8(i))
	}
	for _, c := range goodVNNLIB {
		f.Add(c.source, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		options := Options{Final: []string{"none", "tanh", "softmax", "argmax"}[choice%4]}
		Recognize([]byte(text))
		for _, flags := range []Options{{Box: text}, {Fix: text}, {Assert: []string{text}}} {
			if _, err := parse(flags); err != nil && !strings.HasPrefix(err.Error(), "--") {
				t.Fatalf("the error names no flag: %v", err)
			}
		}
		options.Include = func(path string) (Source, error) { return Source{}, errors.New(path) } // no real file is read
		spec, err := parse(options, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.inv:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		options.Base = spec.Text
		mustParse(t, options, text).BeyondBase() // a tree takes the source that it was built with
		if again := mustParse(t, options); again.Text != spec.Text {
			t.Fatalf("text\n%s\nbecame\n%s", spec.Text, again.Text)
		}
	})
}
