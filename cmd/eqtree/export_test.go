package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"eqtree/network"
)

func readWhole(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestExportText(t *testing.T) {
	_, _, tree := hingeFiles(t)
	cli(t, "export", tree).wantStdout(`# 2 leaves, depth 1. Numbers are rounded for reading; the tree itself is exact.
# Domain: input a in [-2, 2]
#         input b "the b" in [-2, 2)
if a > -b + 1:
  excess = a + b - 1
  same = a
else:
  excess = 0
  same = a
`)
	_, _, tree = hingeFiles(t, "--final", "argmax")
	cli(t, "export", tree, "--max-depth", "1").want(0, "if a > -b + 1:\n  ... 2 leaves\nelse:\n  ... 2 leaves\n")
}

func TestExportJSONCarriesTheEnvelope(t *testing.T) {
	_, _, tree := hingeFiles(t)
	output := filepath.Join(t.TempDir(), "tree.JSON")
	cli(t, "export", tree, "-o", output).wantStdout("")
	result := cli(t, "export", tree, "--json").wantStdout(readWhole(t, output)).object()
	got, _ := json.Marshal([]any{result["schema"], result["version"], result["files"].([]any)[0].(map[string]any)["sha256"], result["inputs"], result["final"], result["nodes"]})
	want := fmt.Sprintf(`[1,"0.1.0","%x",["a","b"],"none",[{"b":-1,"else":2,"then":1,"w":[1,1]},{"b":[-1,0],"w":[[1,1],[1,0]]},{"b":[0,0],"w":[[0,0],[1,0]]}]]`, sha256.Sum256([]byte(readWhole(t, tree))))
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestExportRefusesBadInputAndKeepsOlderFiles(t *testing.T) {
	model, _, tree := hingeFiles(t)
	whole, older := readWhole(t, tree), writeFile(t, "older.txt", "older")
	cli(t, "export", tree, "--format", "jsno").want(2, "did you mean json")
	cli(t, "export", tree, "-o", "tree.xyz").want(2, "add --format")
	cli(t, "export", tree, "out.json").want(2, "-o names the output")
	cli(t, "export", tree, "--format", "json", "--max-depth", "2").want(2, "does not apply")
	cli(t, "export", tree, "--max-depth", "0").want(2, "--max-depth")
	cli(t, "export", tree, "--format", "text", "--json").want(2, "add -o")
	cli(t, "export", tree, "--format", "text", "-o", tree).want(2, "would overwrite the input")
	cli(t, "export", tree, "-o", filepath.Join(t.TempDir(), "absent", "a.txt")).want(2, "no folder")
	cli(t, "export", model).want(2, "eqtree build")
	cli(t, "export", writeFile(t, "cut.eqt", whole[:len(whole)-9]), "-o", older).want(2, "cut.eqt", "damaged")
	if result := cli(t, "export", tree, "-o", older, "--timeout", "1ns", "--json").want(3, "--timeout").object(); result["error"] == nil {
		t.Errorf("the result of a time-out is %v", result)
	}
	if readWhole(t, older) != "older" || readWhole(t, tree) != whole {
		t.Error("a failed export changed a file")
	}
}

func TestCoefficientsBeyondFloat64(t *testing.T) {
	layer := network.Layer{In: 1, Out: 1, Weights: []float64{1e200}, Bias: []float64{0}}
	tree := filepath.Join(t.TempDir(), "huge.eqt")
	cli(t, "build", saveWeights(t, layer, layer), "-o", tree).want(0)
	cli(t, "export", tree).want(0, "inf stands for")
	if result := cli(t, "export", tree, "--json").want(3, "smt2").object(); result["error"] == nil {
		t.Errorf("a cut list of nodes must say so: %v", result)
	}
	cli(t, "eval", tree, "--at", "1e-400", "--at", "1").want(0, ",1\ninf,1\n")
	cli(t, "eval", tree, "--at", "1", "--json", "--explain").want(0, `"outputs":[null]`).object()
}

func TestInfo(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	cli(t, "info", model, spec, "--final", "tanh", "--scale", "2,3").want(0, "2-2-2", "tanh, then scale 2, 3", "excess, same", "input a in [-2, 2]", "assumed")
	cli(t, "info", tree).want(0, "format version 1, checksums confirmed", "2 leaves, 3 nodes, depth 1")
	result := cli(t, "info", tree, "--json").want(0).object()
	if result["kind"] != "tree" || result["leaves"] != 2.0 || len(result["assumed"].([]any)) == 0 {
		t.Errorf("got %v", result)
	}
	cli(t, "info", model, spec, "--estimate").want(0, "about 2 leaves")
	damaged := []byte(readWhole(t, tree))
	damaged[len(damaged)/2] ^= 1
	cli(t, "info", writeFile(t, "damaged.eqt", string(damaged))).want(2, "damaged.eqt", "checksum")
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestAFailedStdoutIsNoAnswer(t *testing.T) {
	tree := filepath.Join(t.TempDir(), "car.eqt")
	cli(t, "build", verifyCar, verifyCarSpec, "-o", tree).want(0)
	for err, want := range map[error]string{syscall.EPIPE: "", io.ErrShortWrite: "eqtree: cannot write the result: short write\n"} {
		for _, args := range [][]string{{"export", tree}, {"eval", tree, "--at", "0,0"}} {
			var stderr bytes.Buffer
			if code := run(args, strings.NewReader(""), failingWriter{err}, &stderr); code != exitNoAnswer || stderr.String() != want {
				t.Errorf("%s on %v: exit %d with %q", args[0], err, code, &stderr)
			}
		}
	}
}

func TestTheProgressBarNeedsATerminalAndMakesWayForMessages(t *testing.T) {
	var screen bytes.Buffer
	c := newConsole(&screen)
	c.started = time.Now().Add(-time.Minute)
	if c.progress(0.5, "work"); screen.Len() > 0 {
		t.Errorf("drew %q without a terminal", &screen)
	}
	c.columns = 80
	c.progress(0.5, "work")
	fmt.Fprint(c, "message")
	if got := screen.String(); !strings.Contains(got, "50%  work, about 1m") || !strings.HasSuffix(got, " \rmessage") {
		t.Errorf("drew %q", got)
	}
}
