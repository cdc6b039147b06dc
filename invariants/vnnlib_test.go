package invariants

import (
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

const declarations = "; two by two\n(declare-const X_0 Real)(declare-const X_1 Real)(declare-const Y_0 Real)(declare-fun Y_1 () Real)\n"

const network2 = "(vnnlib-version <2.0>)\n(declare-network n (declare-input A float32 [1, 1]) (declare-input B real []) (declare-output Y float32 [2,1]))\n"

var goodVNNLIB = []struct{ source, domain, safe string }{
	{declarations, "", "false"},
	{
		declarations + "(assert (and (>= X_0 (- 1)) (< (* 3 X_0) 1) (<= Y_0 Y_1)))(assert (= X_1 -2.5e-1))(assert (> (+ X_0 X_1) 0))(check-sat)",
		"input x0 in [-1, 1/3)|input x1 in [-0.25, -0.25]|assume x0 + x1 > 0", "not (y0 <= y1)",
	},
	{
		declarations + "(assert (or (and (> X_0 0) (> Y_0 0)) (and (< X_0 0))))(assert (distinct Y_0 (- Y_1 1 (- X_1 X_0))))",
		"", "not (((x0 > 0 and y0 > 0) or x0 < 0) and y0 != y1 - 1 - (x1 - x0))",
	},
	{
		declarations + "(assert (not (=> (> X_0 (/ 1 2)) (xor (< X_1 0) true) (or))))",
		"assume not (x0 > 1 / 2 -> not (x1 < 0 <-> true) -> false)", "false",
	},
	{declarations + "(assert (>= X_0 1.5))(assert (<= X_0 0.5))", "input x0 in [1.5, inf)|input x1|assume x0 <= 0.5", "false"},
	{gzipped(declarations + "(assert (> X_1 0))"), "input x0|input x1 in (0, inf)", "false"},
	{network2 + "(assert (== A[0,0] (* -1.0 B)))(assert (!= Y [1, 0] Y[0,0]))", "assume x0 == -1 * x1", "not (y1 != y0)"},
	{"(declare-const X_1 Int)(declare-const X_0 Real)(assert (<= 0 X_1 3))", "input x0|input x1 int in [0, 3]", "false"},
}

func TestVNNLIB(t *testing.T) {
	for _, c := range goodVNNLIB {
		spec := mustParse(t, Options{}, c.source)
		domain := strings.ReplaceAll(strings.TrimSpace(spec.Text), "\n", "|")
		if domain != c.domain || !spec.VNNLIB || len(spec.Asserts) != 1 || spec.Asserts[0].Text != c.safe || !Recognize([]byte(c.source)) {
			t.Errorf("got  %s; %s\nwant %s; %s", domain, spec.Asserts[0].Text, c.domain, c.safe)
		}
	}
}

func TestVNNLIBTensorsAreRowMajor(t *testing.T) {
	spec := mustParse(t, Options{Inputs: 14}, "(declare-network n (declare-input A real [2]) (declare-input B real [2,3,2]) (declare-output Y real [2])) (assert (> B[1,1,0] A[1]))")
	if spec.Text != "assume x10 > x1\n" {
		t.Error(spec.Text)
	}
}

func TestDeepVNNLIBSurvivesAsText(t *testing.T) {
	const depth = 4000
	spec := mustParse(t, Options{}, declarations+"(assert "+strings.Repeat("(not (or (> X_0 X_1) ", depth)+"true"+strings.Repeat("))", depth)+")")
	if again := mustParse(t, Options{Base: spec.Text}); again.Text != spec.Text {
		t.Error("the text changed")
	}
}

var badVNNLIB = [][3]string{
	{declarations + "(assert (> X_0 0)", "3:1", "never closed"},
	{declarations + "(assert (> X_0 0)))", "3:19", "closes nothing"},
	{declarations + "(assert (> X_0 0) (> X_1 0))", "3:19", "one condition"},
	{declarations + "(assert (> X_2 0))", "3:12", "not declared"},
	{declarations + "(assert (> (sin X_0) 0))", "3:12", "operators"},
	{declarations + "(assert (> X_0 0,5))", "3:17", "point"},
	{declarations + "(assert (> X_0 --5))", "3:16", "not declared"},
	{declarations + "(assert (> X_0))", "3:9", "number of arguments"},
	{declarations + "(assert X_0)", "3:9", "a number where a condition"},
	{declarations + "(asert true)", "3:2", `did you mean "assert"`},
	{declarations + "(declare-const X_2 Real)", "3:16", "0 to 1"},
	{declarations + "(declare-const X_1 Real)", "3:16", "twice"},
	{"(declare-const X_0 Real)", "1:16", "1 of the model's 2 inputs"},
	{"(declare-const X_0 Real)(declare-const X_1 Real)(declare-const Y_0 Real)", "1:64", "1 of the model's 2 outputs"},
	{"(declare-const speed Real)", "1:16", "neither"},
	{"(declare-const X_0 Bool)", "1:20", "use Real"},
	{"; nothing", "1:1", "no input"},
	{"(vnnlib-version <3.0>)", "1:17", "version"},
	{network2 + "(assert (> Y[2,0] 0))", "3:12", "outside the shape"},
	{network2 + "(assert (> Y[1] 0))", "3:12", "each dimension"},
	{network2 + "(assert (let ((a 1)) (> a 0)))", "3:9", "let is not supported"},
	{network2 + "(assert (ite true true false))", "3:9", "ite is not supported"},
	{network2 + "(declare-network m)", "3:1", "single network"},
	{`(declare-network n (declare-hidden H real [1] "h"))`, "1:20", "hidden"},
	{"(declare-network n (declare-input X real [4294967296, 4294967296]))", "1:35", "does not fit"},
}

func TestVNNLIBErrorsNameThePlace(t *testing.T) {
	for _, c := range badVNNLIB {
		_, err := parse(Options{}, c[0])
		requireError(t, err, "a.inv:"+c[1], c[2])
	}
	_, err := parse(Options{}, declarations+strings.Repeat("(", 1_000_000))
	requireError(t, err, "a.inv:3:10002", "nested")
}

func TestCompetitionFiles(t *testing.T) {
	for _, pattern := range []string{"properties/*.vnnlib", "acasxu/vnnlib/*", "control/vnnlib/*"} {
		paths, _ := filepath.Glob(filepath.Join(testkit.Shared(t), pattern))
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			source, err := ReadSource(path)
			if err != nil {
				t.Fatal(err)
			}
			text := string(source.Data)
			options := Options{Inputs: strings.Count(text, "(declare-const X"), Outputs: strings.Count(text, "(declare-const Y")}
			spec, err := Parse(options, source)
			if err != nil {
				t.Fatal(err)
			}
			options.Base = spec.Text
			if again := mustParse(t, options); again.Text != spec.Text || len(spec.Asserts) != 1 {
				t.Errorf("%s: text\n%s\nbecame\n%s", path, spec.Text, again.Text)
			}
		}
	}
}
