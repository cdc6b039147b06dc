package invariants

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// parse reads texts as a.inv, b.inv, ..., by default for 2 inputs and 2 outputs.
func parse(options Options, texts ...string) (*Spec, error) {
	if options.Inputs == 0 {
		options.Inputs = 2
	}
	if options.Outputs == 0 {
		options.Outputs = 2
	}
	var sources []Source
	for i, text := range texts {
		sources = append(sources, Source{string(rune('a'+i)) + ".inv", []byte(text)})
	}
	return Parse(options, sources...)
}

func mustParse(t testing.TB, options Options, texts ...string) *Spec {
	t.Helper()
	spec, err := parse(options, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// assign gives the first variables these values, the others 0, and each
// auxiliary one what it stands for.
func assign(spec *Spec, first ...float64) []*big.Rat {
	values := make([]*big.Rat, len(spec.Variables))
	for v, variable := range spec.Variables {
		values[v] = new(big.Rat)
		if v < len(first) {
			values[v].SetString(fmt.Sprint(first[v]))
		}
		for i, term := range variable.Maximum {
			if x := term.Eval(values); i == 0 || x.Cmp(values[v]) > 0 {
				values[v] = x
			}
		}
	}
	return values
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

const grid = `# A comment.
input voltage "Grid-0.bus \"1\" #a" in [0.90, 1.1]
input load in (0, inf)
input tap int in [-9, 9]
input breaker in {1, 0}
output q_lower
output q_raise
action lower, raise

bool night, storm
var noise in [-0.01, 1e-2]
let margin = abs(voltage + noise - 1)
let stressed = load > 0.8 or margin > 0.07

assume breaker == 0 -> load < 0.01
assume not (stressed and night) -> x0 >= 0.95
assume atmost(1, night, storm)
assert "no collapse": voltage < 0.93 -> action != lower
`

const gridText = `input voltage "Grid-0.bus \"1\" #a" in [0.9, 1.1]
input load in (0, inf)
input tap int in [-9, 9]
input breaker in {0, 1}
output q_lower
output q_raise
action lower, raise
bool night, storm
var noise in [-0.01, 0.01]
let margin = abs(voltage + noise - 1)
let stressed = load > 0.8 or margin > 0.07
assume breaker == 0 -> load < 0.01
assume not (stressed and night) -> voltage >= 0.95
assume atmost(1, night, storm)
`

func TestDeclarations(t *testing.T) {
	spec := mustParse(t, Options{Inputs: 4}, grid)
	var got []string
	for _, v := range spec.Variables {
		got = append(got, fmt.Sprint(v.Name, " ", v.Lower, " ", v.Upper, " ", v.Integer))
	}
	want := "voltage 9/10 11/10 false|load 0/1 <nil> false|tap -9/1 9/1 true|breaker 0/1 1/1 false|" +
		strings.Repeat("q_lower <nil> <nil> false|q_raise <nil> <nil> false|", 2) + "noise -1/100 1/100 false"
	if strings.Join(got, "|") != want {
		t.Errorf("variables: %q", got)
	}
	got = nil
	for _, a := range spec.Assumptions {
		got = append(got, fmt.Sprint(a.Position.Line))
	}
	if strings.Join(got, " ") != "2 3 4 5 11 15 16 17" {
		t.Errorf("assumptions on lines %v", got)
	}
	a := spec.Asserts[0]
	if a.Name != "no collapse" || a.Text != "voltage < 0.93 -> action != lower" || a.Position.String() != "a.inv:18:1" ||
		!a.Premise.Holds(assign(spec, 0.92), nil) || a.Premise.Holds(assign(spec, 0.93), nil) {
		t.Errorf("assert: %+v", a)
	}
	if spec.Variables[0].Label != `Grid-0.bus "1" #a` || !slices.Equal(spec.Actions, []string{"lower", "raise"}) {
		t.Errorf("label %q, actions %q", spec.Variables[0].Label, spec.Actions)
	}
}

func TestALaterDefinitionRefinesAnInput(t *testing.T) {
	const inputs = "input c in [-1, 1]\ninput s in [-1, 1]\ninput w\nvar t\n"
	options := Options{Inputs: 3, Outputs: 1}
	want := mustParse(t, options, inputs+"input c = cos(t)\ninput s = sin(t)\ninput w").Text
	for _, texts := range [][]string{{inputs + "input c = cos(t)\ninput s = sin(t)"}, {inputs, "input s = sin(t)\ninput c = cos(t)"}} {
		if got := mustParse(t, options, texts...).Text; got != want {
			t.Errorf("%q gives\n%s\nand not\n%s", texts, got, want)
		}
	}
	for _, text := range []string{"var t\ninput c = cos(t)", inputs + "input c = cos(t)\ninput s in [0, 1]", inputs + "input z = cos(t)"} {
		if _, err := parse(options, text); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
	if _, err := parse(options, "assert action == 0"); !strings.Contains(fmt.Sprint(err), "it has one output") {
		t.Errorf("an action of one output gives %v", err)
	}
}

func TestSameHoweverTyped(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(grid) }
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(grid)
	for name, text := range map[string]string{
		"clean": grid, "BOM": "\ufeff" + grid, "UTF-16": utf16, "gzip": gzipped(grid), "joined": grid + "\ufeff" + grid,
		"CRLF": replace("\n", "\r\n"), "CR": replace("\n", "\r"), "Latin-1 comment": replace("comment", "caf\xe9"),
		"blanks":         replace(" in ", "\tin\u00a0", "\n", "  \n\n\t"),
		"case":           replace("assume", "Assume", "input", "INPUT", " or ", " OR ", "abs(voltage", "ABS(Voltage", "x0", "X0", "inf", "Inf", "= lower", "= Lower"),
		"typography":     replace("[-", "[−", " - ", " – ", ">=", "≥", "->", "→", "inf", "∞", `"no collapse"`, "“no collapse”"),
		"aliases":        replace(" or ", " || ", " and ", "&&", "not ", "!", "==", "="),
		"continued":      replace(" -> ", " -> # why\n\n", " or ", " or\n", "(1, ", "(\n1\n,", "night, storm\n", "night,\nstorm\n"),
		"decimal commas": replace("[0.90, 1.1]", "[0,90; 1,1]", "0.8", "0,8", "0.07", "0,07", "[-9, 9]", "[-9,9]"),
	} {
		if spec, err := parse(Options{Inputs: 4}, text); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if spec.Text != gridText || !Recognize([]byte(text)) {
			t.Errorf("%s: recognised: %v, text:\n%s", name, Recognize([]byte(text)), spec.Text)
		}
	}
	for _, text := range []string{"", "1,2\n", "input 1,input 2\n", "action,x0\n", "# x0,x1\n1,2\n", ";x0;x1\n", "Output of run 7\nx0,x1\n1,2", "Input data\nx0,x1\n1,2\n"} {
		if Recognize([]byte(text)) {
			t.Errorf("%q passes for a source", text)
		}
	}
}

func TestConstantConditions(t *testing.T) {
	for text, want := range map[string]bool{
		"0.1 + 0.2 == 0.3": true, "1 - 2 - 3 == -4": true, "8 / 4 / 2 == 1": true, "1 + 2 * 3 == 7": true, "- -1 == +1.": true,
		"true or true and false": true, "not false and false": false, "not 1 > 2": true, "false -> false -> false": true,
		"true or true -> false": false, "false -> true <-> false": false, "1 < 2 < 2": false, "1 < 2 <= 2": true, "1<-1": false,
		"1 in (1, 2]": false, "2 in (1, 2]": true, "1 + 1 in {2}": true, "1 not in (-inf, 1)": true, "true != false": true,
		"exactly(0, false)": true, "atleast(1e30, true)": false, "atmost(1e30, true)": true, "min(1, 2) * x0 == x0": true,
	} {
		spec := mustParse(t, Options{Assert: []string{text}})
		if spec.Asserts[0].Formula.Holds(assign(spec), nil) != want {
			t.Errorf("%s is not %v", text, want)
		}
	}
}

func TestActionTiesGoToTheLowestIndex(t *testing.T) {
	spec := mustParse(t, Options{Inputs: 1, Outputs: 3}, "output a, b, c\naction a, b, c\nlet chosen = action")
	for text, want := range map[string][]int{
		"action == a": {0}, "b == action": {1}, "chosen == 2": {2}, "action != b": {0, 2}, "action in {a, 2}": {0, 2},
		"action < c": {0, 1}, "1 <= action": {1, 2}, "action in (a, c]": {1, 2}, "action > 2": nil,
	} {
		condition, err := spec.ParseCondition("--where", text)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 27 {
			scores := []float64{float64(i % 3), float64(i / 3 % 3), float64(i / 9)}
			chosen := slices.Index(scores, slices.Max(scores))
			if condition.Formula.Holds(assign(spec, append([]float64{0}, scores...)...), nil) != slices.Contains(want, chosen) {
				t.Errorf("%s is wrong for the scores %v", text, scores)
			}
		}
	}
}

func TestFinalSteps(t *testing.T) {
	variables := func(f *Formula) (all []int) {
		f.Walk(func(g *Formula) {
			for _, m := range g.Term.Summands {
				all = append(all, m.Variable)
			}
		})
		return all
	}
	spec := mustParse(t, Options{Final: "tanh"}, "let push = 2 * y1\nassume raw(y1) > 0\nassert push > x0")
	if !slices.Equal(variables(spec.Domain()), []int{spec.Raw(1)}) || !slices.Equal(variables(spec.Asserts[0].Formula), []int{0, spec.Output(1)}) {
		t.Error("tanh: wrong variables")
	}
	spec = mustParse(t, Options{Final: "softmax", Scale: []float64{-2, -4}, Offset: []float64{1, 0}}, "assume 2 * y0 - 2 > y1")
	if !spec.Domain().Holds(assign(spec, 0, 0, 1, 2), nil) || spec.Domain().Holds(assign(spec, 0, 0, 2, 2), nil) {
		t.Error("softmax: -4·p0 > -4·p1 is not raw(y0) < raw(y1)")
	}
	if term, _, err := spec.ParseTerm("--of", "y0 - y1"); err != nil || term.Summands[0].Variable != spec.Output(0) {
		t.Errorf("softmax: y0 - y1 is %v, %v", term, err)
	}
	if spec = mustParse(t, Options{Final: "argmax"}); !slices.Equal(spec.Actions, []string{"0", "1"}) || spec.Text != "" {
		t.Errorf("argmax: actions %q, text %q", spec.Actions, spec.Text)
	}
}

func TestBoundsAndNamespace(t *testing.T) {
	own := Options{Lower: []float64{-1.2, math.Inf(-1)}, Upper: []float64{0.6, 1e30}}
	with := func(change func(*Options)) Options { o := own; change(&o); return o }
	for _, c := range []struct {
		options Options
		texts   []string
		want    string
	}{
		{own, nil, "input x0 in [-1.2, 0.6]|input x1 in (-inf, 1e30]"},
		{own, []string{"input a in [0, 9]\ninput b\nassume b > 0"}, "input a in [0, 9]|input b in (-inf, 1e30]|assume b > 0"},
		{with(func(o *Options) { o.Box = "-inf:inf, 1/3:2" }), nil, "input x0|input x1 in [1/3, 2]"},
		{with(func(o *Options) { o.Fix = "x1=-2" }), nil, "input x0 in [-1.2, 0.6]|input x1 in {-2}"},
		{with(func(o *Options) { o.Fix = "x0=1,x1=2" }), nil, "input x0 in [-1.2, 0.6]|input x1 in {2}|assume x0 in {1}"},
		{own, []string{declarations + "(assert (> X_1 0))"}, "input x0|input x1 in (0, inf)"},
		{Options{Box: "0:5,0:1"}, []string{"input a int\ninput b in (0, 2)", "input a in {1, 5, 7}\ninput x1 in [0, 1)"}, "input a int in {1, 5}|input b in (0, 1)"},
		{Options{}, []string{"assume a > v", "var v in [0, k]\nlet k = 2\ninput a\ninput b"}, "input a|input b|var v in [0, 2]|let k = 2|assume a > v"},
		{Options{Base: "input x0 in [0, 1]\ninput x1\nlet s = x0 + x1\nassume s > 0\n"}, []string{"input a\ninput b\nlet s = a+b\nassume s>0"}, "input a in [0, 1]|input b|let s = a + b|assume s > 0"},
		{Options{Outputs: 1}, []string{"input Δp\ninput e\u0301\noutput action\nvar max\nassume max(max, é) > action"}, "input Δp|input é|output action|var max|assume max(max, é) > action"},
	} {
		if got := strings.ReplaceAll(strings.TrimSpace(mustParse(t, c.options, c.texts...).Text), "\n", "|"); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestSummary(t *testing.T) {
	for want, options := range map[string]Options{
		"all inputs, unbounded":                           {},
		"x0 in [0, 1], x1 unbounded":                      {Box: "0:1,-inf:inf"},
		"all inputs that satisfy x0 > x1":                 {Assume: []string{"x0>x1"}},
		"ranges for all 30 inputs, assuming x0 > x1":      {Inputs: 30, Box: strings.Repeat("0:1,", 29) + "0:1", Assume: []string{"x0>x1"}},
		"ranges for 1 of 30 inputs, assuming 1 condition": {Inputs: 30, Fix: "x3=1", Assume: []string{"x0 > 0" + strings.Repeat("+x1", 40)}},
	} {
		if got := mustParse(t, options).Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReadSource(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.inv")
	if _, err := ReadSource(path); err == nil {
		t.Error("read a file that does not exist")
	}
	if err := os.WriteFile(path, make([]byte, maxSourceBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadSource(path); err == nil || !strings.Contains(err.Error(), "big.inv: an invariant or VNN-LIB file may hold at most 16 MiB") {
		t.Error(err)
	}
}

func ExampleParse() {
	source := Source{"car.inv", []byte("input position in [-1.2, 0.6]\ninput velocity\nassume abs(velocity) <= 0.07")}
	spec, _ := Parse(Options{Inputs: 2, Outputs: 1}, source)
	fmt.Println(spec.Summary)

	_, err := Parse(Options{Inputs: 2, Outputs: 1, Assume: []string{"0 < velocty"}}, source)
	fmt.Println(err)
	// Output:
	// position in [-1.2, 0.6], velocity unbounded, assuming abs(velocity) <= 0.07
	// --assume:1:5: unknown name "velocty"; did you mean "velocity"?
	//     0 < velocty
	//         ^
}
