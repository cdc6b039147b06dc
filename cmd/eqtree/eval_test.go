package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

// saveWeights writes ReLU layers as a safetensors file.
func saveWeights(t *testing.T, layers ...network.Layer) string {
	var data []byte
	header := map[string]any{}
	add := func(name string, values []float64, shape ...int) {
		header[name] = map[string]any{"dtype": "F64", "shape": shape, "data_offsets": []int{len(data), len(data) + 8*len(values)}}
		for _, v := range values {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
	}
	for k, l := range layers {
		add(fmt.Sprintf("%d.weight", 2*k), l.Weights, l.Out, l.In)
		add(fmt.Sprintf("%d.bias", 2*k), l.Bias, l.Out)
	}
	text, _ := json.Marshal(header)
	return writeFile(t, "model.safetensors", string(binary.LittleEndian.AppendUint64(nil, uint64(len(text))))+string(text)+string(data))
}

// hingeFiles returns the model (relu(a + b - 1), a), its invariants, and their tree.
func hingeFiles(t *testing.T, flags ...string) (model, spec, tree string) {
	t.Helper()
	model = saveWeights(t,
		network.Layer{In: 2, Out: 2, Weights: []float64{1, 1, 1, 0}, Bias: []float64{-1, 10}},
		network.Layer{In: 2, Out: 2, Weights: []float64{1, 0, 0, 1}, Bias: []float64{0, -10}})
	spec = writeFile(t, "hinge.inv", "input a in [-2, 2]\ninput b \"the b\" in [-2, 2)\noutput excess\noutput same\n")
	tree = filepath.Join(t.TempDir(), "hinge.eqt")
	cli(t, append([]string{"build", model, spec, "-o", tree}, flags...)...).want(0)
	return model, spec, tree
}

func (o outcome) wantStdout(text string) outcome {
	o.t.Helper()
	if o.want(0); o.stdout != text {
		o.t.Errorf("eqtree %q printed\n%swant\n%s", o.args, o.stdout, text)
	}
	return o
}

func TestEvalAnswersAlikeFromATreeAndAModel(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	const csv = "note,the b,a\nx,0.9,0.1\nx,0.9,0.4\nx,2,-0.5\nx,0,3\n"
	const want = "excess,same,inside\n0,0.1,1\n0.3,0.4,1\n0.5,-0.5,0\n2,3,0\n"
	file := writeFile(t, "points.txt", csv)
	for _, args := range [][]string{{tree, file}, {tree, "-"}, {tree}, {model, spec, file}, {model, spec}, {model, writeFile(t, "p.csv", csv), spec}} {
		o := cliWithInput(t, csv, append([]string{"eval"}, args...)...).wantStdout(want).want(0, "2 points lie outside", ":4)")
		if strings.Count(o.stderr, "warning") != 1 {
			t.Errorf("want one warning, got %s", o.stderr)
		}
	}
}

func TestEvalTakesNegativeNumbersAndNarrowerDomains(t *testing.T) {
	model, _, tree := hingeFiles(t)
	cli(t, "eval", model, "--box", "-2:2,-2:2", "--at", "-0.5,0").wantStdout("y0,y1,inside\n0,-0.5,1\n")
	cli(t, "eval", tree, "--assume", "excess > 0.3", "--at", "0.4,0.9", "--at", "b=1,a=1/3").
		wantStdout("excess,same,inside\n0.3,0.4,0\n0.3333333333333333,0.3333333333333333,1\n")
}

func TestEvalGivesTiesToTheLowestAction(t *testing.T) {
	model, spec, tree := hingeFiles(t, "--final", "argmax")
	actions := writeFile(t, "actions", "action go, stay\n")
	for _, source := range [][]string{{tree}, {model, spec, actions}} {
		args := append([]string{"eval", "--at", "0.1,1", "--at", "0.1,0.99999999999999999999999999999999999999"}, source...)
		cli(t, args...).wantStdout("action,inside\n0,1\n1,1\n")
	}
}

func TestEvalExplains(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	for _, source := range [][]string{{tree}, {model, spec}} {
		args := append([]string{"eval", "--explain", "--at", "1,0.5", "--at", "0.1,0.9", "--at", "9,0"}, source...)
		cli(t, args...).want(0, "a > -b + 1", "excess = a + b - 1", "excess = 0.5, same = 1", "a <= -b + 1", "outside the domain", "rounded")
		result := cli(t, append(args, "--json")...).want(0).object()
		first, _ := json.Marshal(result["points"].([]any)[0])
		const want = `{"formula":{"b":[-1,0],"text":["excess = a + b - 1","same = a"],"w":[[1,1],[1,0]]},"inputs":[1,0.5],"inside":true,"outputs":[0.5,1],"rules":[{"b":-1,"bounding":true,"text":"a \u003e -b + 1","then":true,"w":[1,1]}]}`
		if string(first) != want || result["outside"] != 1.0 {
			t.Errorf("got %s with %v outside", first, result["outside"])
		}
	}
}

func TestEvalKeepsTheOrderOnManyWorkers(t *testing.T) {
	_, _, tree := hingeFiles(t)
	var input, want strings.Builder
	want.WriteString("excess,same,inside\n")
	rng := testkit.Rand(1)
	for range 150000 {
		a := fmt.Sprintf("0.%d%d", 1000+rng.IntN(9000), 1+rng.IntN(9))
		fmt.Fprintf(&input, "%s,1\n", a)
		fmt.Fprintf(&want, "%s,%[1]s,1\n", a)
	}
	if o := cliWithInput(t, input.String(), "eval", tree, "--workers", "3").want(0); o.stdout != want.String() {
		t.Error("the answers differ")
	}
	// A file is read ahead of its answers.
	file := writeFile(t, "points.csv", input.String()+"0.5,x\n"+input.String())
	if o := cli(t, "eval", tree, file, "--workers", "3").want(2, "points.csv:150001:"); o.stdout != want.String() {
		t.Error("the answers above a bad row differ")
	}
}

// BenchmarkEval takes a million uniform points from CSV to CSV, opening the tree each time.
func BenchmarkEval(b *testing.B) {
	for name, box := range map[string][][2]float64{"car": {{-1.2, 0.6}, {-0.07, 0.07}}, "cartpole": {{-2.4, 2.4}, {-2, 2}, {-0.21, 0.21}, {-2, 2}}} {
		b.Run(name, func(b *testing.B) {
			must := func(args ...string) {
				var messages strings.Builder
				if run(args, nil, io.Discard, &messages) != 0 {
					b.Fatal(&messages)
				}
			}
			tree, file, rng := filepath.Join(b.TempDir(), "tree.eqt"), filepath.Join(b.TempDir(), "points.csv"), testkit.Rand(1)
			must("build", testkit.Shared(b, "workloads", name+".onnx"), testkit.Shared(b, "workloads", name+".inv"), "-o", tree)
			var text []byte
			for range 1_000_000 {
				for _, side := range box {
					text = append(strconv.AppendFloat(text, side[0]+rng.Float64()*(side[1]-side[0]), 'g', -1, 64), ',')
				}
				text[len(text)-1] = '\n'
			}
			if err := os.WriteFile(file, text, 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				must("eval", tree, file)
			}
		})
	}
}

func TestEvalAnswersAPipeLineByLineAndStopsOnAnInterrupt(t *testing.T) {
	_, _, tree := hingeFiles(t)
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, send := io.Pipe()
	receive, stdout := io.Pipe()
	defer send.Close()
	var stderr bytes.Buffer
	code := make(chan int)
	go func() { code <- runContext(ctx, []string{"eval", tree, "-"}, stdin, stdout, &stderr) }()
	answers := bufio.NewScanner(receive)
	for _, exchange := range [][]string{{"1,1", "excess,same,inside", "1,1,1"}, {"0,0", "0,0,1"}} {
		fmt.Fprintln(send, exchange[0])
		for _, want := range exchange[1:] {
			if answers.Scan(); answers.Text() != want {
				t.Fatalf("got %q, want %q", answers.Text(), want)
			}
		}
	}
	if interrupt(); <-code != exitNoAnswer || !strings.Contains(stderr.String(), "interrupted") {
		t.Errorf("after an interrupt: %s", &stderr)
	}
}

func TestEvalRefusesBadInput(t *testing.T) {
	model, spec, tree := hingeFiles(t)
	csv := writeFile(t, "p.csv", "1,1\n1,oops\n")
	cli(t, "eval", tree, csv).want(2, "p.csv:2", "1,1,1\n")
	if result := cli(t, "eval", tree, csv, "--json").want(2).object(); result["error"] == nil {
		t.Error("a cut list of points must say so")
	}
	cli(t, "eval", tree, "--at", "1,2,3").want(2, "--at")
	cli(t, "eval", tree, csv, "--at", "1,2").want(2, "either")
	cli(t, "eval", tree, "0.5,1").want(2, "type a point after --at")
	cli(t, "eval", tree, csv, csv).want(2, "give one file")
	cli(t, "eval", tree, "absent.csv").want(2, "cannot read absent.csv")
	cli(t, "eval", tree, "--at", "1,1", "--final", "tanh").want(2, "give --final when you build it")
	cli(t, "eval", tree, "--at", "1,1", "--assume", "a > 5").want(2, "cannot all hold")
	cli(t, "eval", tree, "--at", "1,1", writeFile(t, "a.inv", "action go, stay")).want(2, "build it again")
	cli(t, "eval", spec, model, "--at", "1,1").want(2, "name the model or tree first")
	cli(t, "eval", model, tree, "--at", "1,1").want(2, "is a tree")
	cli(t, "eval", t.TempDir(), "--at", "1,1").want(2, "is a folder")
	cli(t, "eval", model, "--box", "0:1,0:1", "--box", "0:2,0:2").want(2, "give it once")
	cli(t, "eval", model, "--workers", "0").want(2, "from 1 to")
	cli(t, "eval", model, "--scale", "1,nan").want(2, "not a finite number")
}

func TestEvalTellsAHeaderFromInvariants(t *testing.T) {
	model, _, _ := hingeFiles(t)
	spec := writeFile(t, "spec.csv", "input a \"input a\"\ninput b \"input b\"\n")
	cli(t, "eval", model, spec, writeFile(t, "p.csv", "input b,input a\n1,2\n")).wantStdout("y0,y1,inside\n2,2,1\n")
}
