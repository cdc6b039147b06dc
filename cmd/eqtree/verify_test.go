package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

var (
	verifyCar     = testkit.Root("examples", "mountaincar", "car.onnx")
	verifyCarSpec = testkit.Root("examples", "mountaincar", "car.inv")
)

// verifyQuery writes a VNN-LIB file for the car.
func verifyQuery(t *testing.T, lowest, unsafe string) string {
	return writeFile(t, "query.vnnlib", `(declare-const X_0 Real)(declare-const X_1 Real)(declare-const Y_0 Real)
(assert (<= `+lowest+` X_0 0.6))(assert (<= -0.07 X_1 0.07))(assert `+unsafe+`)`)
}

func TestVerifyVerdictsAndWarnings(t *testing.T) {
	verify := func(args ...string) outcome {
		return cli(t, append([]string{"verify", verifyCar, verifyCarSpec}, args...)...)
	}
	verify().want(2, "assert")
	verify("--assert", "force < 0.6").want(0, "holds", "position in [-1.2, 0.6]")
	verify("--assert", "force < 0.6", "--assert", "force < 0.4").want(1, "VIOLATED    force < 0.4", "position = ", "force = 0.")
	verify("--assert", "force != 0.1").want(1, "float32")
	verify("--assert", "force > 1 -> false").want(0, "vacuously")
	verify("--assert", "force < 0.4", "--assume", "force < 0").want(0, "mentions outputs")
	verify("--assert", "true", "--assume", "force > 1").want(2, "cannot all hold", "force > 1")
	verify("--assert", "force != 0.1", "--final", "tanh").want(3, "unknown", "too close to call")
	if got := verify("--assert", "force < 0.6", "--timeout", "1ns", "--json").want(3).object()["verdict"]; got != "unknown" {
		t.Errorf("the verdict after a time-out is %v", got)
	}
}

func TestVerifyJSONCounterexample(t *testing.T) {
	spec := writeFile(t, "gust.inv", "var gust in {0, 1/3}\nbool storm\nassume gust > 0 -> storm\nassert \"calm\": force + gust < 0.6")
	assert := cli(t, "verify", verifyCar, verifyCarSpec, spec, "--json").want(1).object()["asserts"].([]any)[0].(map[string]any)
	c := assert["counterexample"].(map[string]any)
	if got := fmt.Sprintln(assert["name"], c["bools"], c["exact_vars"], c["survives_float32"]); got != "calm map[storm:true] map[gust:1/3] true\n" {
		t.Errorf("got %s", got)
	}
	if force := c["outputs"].([]any)[0].(float64); force+1.0/3 < 0.6 {
		t.Errorf("a force of %v is no counterexample", force)
	}
}

func TestVerifyVNNLIB(t *testing.T) {
	result := filepath.Join(t.TempDir(), "result.txt")
	for _, c := range []struct {
		lowest, unsafe, timeout string
		code                    int
		start, words            string
	}{
		{"-1.2", "(> Y_0 0.6)", "60", 0, "unsat\n", ""},
		{"-1.2", "(> Y_0 0.4)", "60", 1, "sat\n((X_0 ", "(Y_0 0."},
		{"-1.2", "(> Y_0 0.6)", "1ns", 3, "timeout\n", ""},
		{"1", "(> Y_0 0.4)", "60", 0, "unsat\n", "empty"},
	} {
		out := cli(t, "verify", verifyCar, verifyQuery(t, c.lowest, c.unsafe), "--result", result, "--timeout", c.timeout).want(c.code, c.words)
		if written, _ := os.ReadFile(result); !strings.HasPrefix(string(written), c.start) || !strings.HasPrefix(out.stdout, string(written)) {
			t.Errorf("%+v: wrote %q, printed %q", c, written, out.stdout)
		}
	}
}

func TestResultFileListsTheTensorsOfVNNLIB2(t *testing.T) {
	query := writeFile(t, "query.vnnlib", `(vnnlib-version <2.0>)
(declare-network n (declare-input A float32 [1, 1]) (declare-input B int32 []) (declare-output Y real [1]))
(assert (== A[0,0] 0.25)) (assert (<= 1 B 1)) (assert (> Y[0] 0.5))`)
	result := filepath.Join(t.TempDir(), "result.txt")
	xor := testkit.Root("examples", "xor", "xor.onnx")
	out := cli(t, "verify", xor, query, "--result", result).want(1)
	want := "sat\nA float32 [1,1]\n0.25\nB int32 []\n1\nY real [1]\n0.75\n"
	if written, _ := os.ReadFile(result); string(written) != want || !strings.HasPrefix(out.stdout, want) {
		t.Errorf("wrote %q and printed %q, want %q", written, out.stdout, want)
	}
}

func TestResultFileClaimsOnlyWhatSurvivesFloat32(t *testing.T) {
	query, result := verifyQuery(t, "-1.2", "(and (>= Y_0 0.3) (<= Y_0 0.3))"), filepath.Join(t.TempDir(), "result.txt")
	out := cli(t, "verify", verifyCar, query, "--result", result).want(1, "--result says unknown")
	if written, _ := os.ReadFile(result); string(written) != "unknown\n" || !strings.HasPrefix(out.stdout, "sat\n") {
		t.Errorf("wrote %q and printed %q", written, out.stdout)
	}
	cli(t, "verify", verifyCar, query, "--result", result, "--assert", "x0 < 0").want(1)
	if written, _ := os.ReadFile(result); !strings.HasPrefix(string(written), "sat\n((X_0 0") {
		t.Errorf("wrote %q, although the second assert has a witness that survives", written)
	}
}

func TestResultFileAfterATimeOutWhileLoading(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: needs /dev/fd")
	}
	idle, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer idle.Close()
	defer writer.Close()
	model, query := fmt.Sprint("/dev/fd/", idle.Fd()), verifyQuery(t, "-1.2", "(> Y_0 0.4)")
	result := filepath.Join(t.TempDir(), "result.txt")
	cli(t, "verify", model, query, "--result", result, "--timeout", "1ms").want(3, "no answer within")
	if written, _ := os.ReadFile(result); string(written) != "timeout\n" {
		t.Errorf("wrote %q", written)
	}
	cli(t, "verify", model, query, "--result", query, "--timeout", "1ms").want(2, "overwrite the input")
}

func TestVerifyAndReachOnATree(t *testing.T) {
	tree := filepath.Join(t.TempDir(), "car.eqt")
	cli(t, "build", verifyCar, verifyCarSpec, "--assume", "position >= -1", "-o", tree).want(0)
	if out := cli(t, "verify", tree, "--assert", "position >= -1 and force < 0.6").want(0); out.stderr != "" {
		t.Errorf("warned: %s", out.stderr)
	}
	cli(t, "verify", tree, verifyCarSpec, "--assert", "position >= -1").want(0, "only part")
	cli(t, "verify", tree, verifyQuery(t, "-1", "(> Y_0 0.6)")).want(0, "unsat")
	cli(t, "verify", tree, verifyQuery(t, "-1.2", "(> Y_0 0.6)")).want(2, "leaves the tree's domain")
	cli(t, "reach", tree, "--of", "position").want(0, "position in [-1, 0.6")
	cli(t, "build", verifyCar, verifyCarSpec, writeFile(t, "storm.inv", "bool storm\nassume position > 0 -> storm"), "-o", tree).want(0)
	cli(t, "verify", tree, verifyQuery(t, "-1", "(> Y_0 0.6)")).want(0, "unsat")
}

func TestReachOutput(t *testing.T) {
	cli(t, "reach", verifyCar, verifyCarSpec).want(0, "force in [-0.58625580051281", "at position = ")
	cli(t, "reach", verifyCar, verifyCarSpec, "--of", "force * (velocity > 0)").want(2, "--of", "a number is needed")
	cli(t, "reach", verifyCar, verifyCarSpec, "--timeout", "1ns").want(3)
	got := cli(t, "reach", verifyCar, "--assume", "x0 > 2", "--of", "x0", "--json").want(0).object()["outputs"]
	if want := "[map[max:<nil> max_attained:false min:2 min_attained:false name:x0]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestCompetitionScripts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: needs a POSIX shell")
	}
	// The stand-in lets the scripts meet each exit code without a build.
	tool := writeFile(t, "eqtree", "#!/bin/sh\n[ -z \"$WORD\" ] || echo \"$WORD\" >\"$3\"\nexit \"$CODE\"\n")
	if err := os.Chmod(tool, 0o777); err != nil {
		t.Fatal(err)
	}
	result := filepath.Join(t.TempDir(), "the result.txt")
	for code, word := range []string{"unsat", "sat", "", "timeout"} {
		command := exec.Command("sh", testkit.Root("vnncomp", "run_instance.sh"), "v1", "acasxu", "a.onnx", "a.vnnlib", result, "116")
		command.Env = append(os.Environ(), "EQTREE="+tool, "WORD="+word, fmt.Sprint("CODE=", code))
		err := command.Run()
		if failed := errors.As(err, new(*exec.ExitError)); failed != (word == "") {
			t.Errorf("exit %d became %v", code, err)
		}
		if written, _ := os.ReadFile(result); string(written) != cmp.Or(word, "error")+"\n" {
			t.Errorf("exit %d left the result %q", code, written)
		}
	}
}
