package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSimplifyRefusesWithTheCause(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	small := filepath.Join(t.TempDir(), "small.eqt")
	cli(t, "simplify", model, spec, "--error", "10", "-o", small).want(0)
	folder := t.TempDir()
	t.Chdir(folder)
	for cause, args := range map[string][]string{
		"give --leaves K":              {model, spec},
		"not both":                     {model, spec, "--leaves", "2", "--error", "0"},
		"at least 1 leaf":              {model, spec, "--leaves", "0"},
		"must lie between 1 and":       {model, spec, "--leaves", "1000000"},
		"never negative":               {model, spec, "--error", "-0.1"},
		"a finite number":              {model, spec, "--error", "inf"},
		"build for the exact tree":     {model, spec, "--error", "0"},
		"unbounded in x1,":             {model, "--box=0:1,0:inf", "--leaves", "2"},
		"as good as unbounded: x1":     {model, "--box=0:1,0:1e300", "--leaves", "2"},
		"mentions outputs":             {model, spec, "--leaves", "2", "--assume", "excess > 0"},
		"leave no input":               {model, spec, "--leaves", "2", "--assume", "a > 3"},
		"chooses an action":            {model, spec, "--leaves", "2", "--weigh-gaps"},
		"simplified already":           {small, "--leaves", "1"},
		"none of the points lies":      {model, spec, "--leaves", "2", "--points", writeFile(t, "far.csv", "5,5\n")},
		"bad.csv:2":                    {model, spec, "--leaves", "2", "--points", writeFile(t, "bad.csv", "0,0\n0,x\n")},
		"a tree is not text, so it ne": {model, spec, "--leaves", "2", "-o", "-"},
	} {
		cli(t, append([]string{"simplify"}, args...)...).want(2, cause)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("the refusals left %v, %v", left, err)
	}
}

func TestSimplifyTakesAnExactTreeAsItsNetwork(t *testing.T) {
	model, spec, exact := hingeFiles(t)
	t.Chdir(t.TempDir())
	cli(t, "simplify", model, spec, "--error", "0.01", "-o", "from-model.eqt").want(0, "2 leaves", "not the network", "proved ", "seen ")
	cli(t, "simplify", exact, "--error", "0.01").want(0, "hinge-small.eqt")
	want := cli(t, "export", "from-model.eqt").want(0, "excess = a + b - 1").stdout
	cli(t, "export", "hinge-small.eqt").wantStdout(want)
	cli(t, "check", "hinge-small.eqt", "--model", model).want(0, "passed")
}

func TestSimplifyReportsRecordedPoints(t *testing.T) {
	model, _, _ := hingeFiles(t)
	t.Chdir(t.TempDir())
	// Action 0 is taken where x0 ≤ 0 or x1 ≥ 1, so one leaf misses one point of the four inside.
	points := writeFile(t, "episodes.csv", "x0,x1\n-1,0\n-2,0.5\n1,7\n0.5,2\n1,0\n")
	args := []string{"simplify", model, "--final", "argmax", "--box=-inf:inf,0:2", "--leaves", "1", "--points", points}
	cli(t, args...).want(0, "x0 in [-2, 1], x1 in [0, 2]", "the recorded range of x0\n", "75.0% of the 4 points", "; 20.0% of those given lie outside", "1 point lies outside", "episodes.csv:4")
	result := cli(t, append(args, "--json")...).want(0).object()
	var got []string
	for _, field := range strings.Fields("leaves nodes depth agreement points recorded_ranges") {
		got = append(got, fmt.Sprint(result[field]))
	}
	if bound, seen := result["bound"].(float64), result["seen"].(float64); fmt.Sprint(got) != "[1 1 0 0.75 4 [x0]]" || bound < 1 || bound > 1.02 || seen > 1 || seen < 0.99 {
		t.Errorf("the result is %v", result)
	}
	if printed := cli(t, "verify", stem(model)+"-small.eqt", "--assert", "action == 1").want(1, "  action ").stdout; strings.Contains(printed, "  output ") {
		t.Errorf("a tree of actions shows scores:\n%s", printed)
	}
}

func TestSimplifyGivesTheErrorAtThePoints(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	t.Chdir(t.TempDir())
	const inside = "-2,-2\n0,0\n2,1.5\n-1,1\n1,-2\n"
	points := writeFile(t, "episodes.csv", inside+"5,5\n")
	for _, final := range []string{"tanh", "clip:-1:1"} {
		args := []string{"simplify", model, spec, "--final", final, "--leaves", "1", "--points", points, "-o", "small.eqt"}
		cli(t, args...).want(0, "on average and", "at the 5 points; 16.7% of those given lie outside")
		result := cli(t, append(args, "--json")...).want(0).object()
		var mean, largest float64
		for point := range strings.FieldsSeq(inside) {
			miss := cli(t, "info", "small.eqt", "--points", writeFile(t, "one.csv", point), "--json").want(0).object()["points"].(map[string]any)["seen"].(float64)
			mean, largest = mean+miss/5, max(largest, miss)
		}
		if mean < 0.01 || math.Abs(result["mean_error"].(float64)-mean) > 1e-9 || math.Abs(result["largest_error"].(float64)-largest) > 1e-9 {
			t.Errorf("the errors are %v and %v, and the result is %v", mean, largest, result)
		}
	}
}

func TestSimplifyProvesAGivenTree(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	t.Chdir(t.TempDir())
	// The outputs are max(a + b - 1, 0) and a. The file's own bound is false, and one leaf is off by 0.25.
	given := writeFile(t, "given.json", `{"bound": 0, "nodes": [{"w": [1, 1], "b": -1, "then": 2, "else": 1},
		{"w": [[0, 0], [1, 0]], "b": [0.25, 0], "bound": 0}, {"w": [[1, 1], [1, 0]], "b": [-1, 0]}]}`)
	result := cli(t, "simplify", model, spec, "--prove", given, "-o", "given.eqt", "--json").want(0).object()
	if bound, seen := result["bound"].(float64), result["seen"].(float64); bound < 0.25 || bound > 0.26 || seen < 0.24 || seen > 0.25 {
		t.Errorf("the result is %v", result)
	}
	cli(t, "check", "given.eqt", "--model", model).want(0, "passed")
	want := cli(t, "export", "given.eqt").want(0, "excess = a + b - 1", "excess = 0.25").stdout
	cli(t, "export", "given.eqt", "-o", "again.json").want(0)
	cli(t, "simplify", model, spec, "--prove", "again.json", "-o", "again.eqt").want(0)
	cli(t, "export", "again.eqt").wantStdout(want)

	clipped := writeFile(t, "clipped.json", `{"lower": [0, -9], "upper": [1.7976931348623157e308, 9], "nodes": [{"w": [[1, 1], [1, 0]], "b": [-1, 0]}]}`)
	if result := cli(t, "simplify", model, spec, "--prove", clipped, "--json").want(0).object(); result["bound"].(float64) > 1e-6 {
		t.Errorf("with its clip, the result is %v", result)
	}
	cli(t, "simplify", model, spec, "--prove", given, "-o", given).want(2)
	cli(t, "simplify", model, spec, "--prove", given, "--leaves", "2").want(2, "neither --leaves nor --error")
}

func TestSimplifyRefusesAMalformedTree(t *testing.T) {
	model, spec, _ := hingeFiles(t)
	t.Chdir(t.TempDir())
	const leaf = `{"w": [[0, 0], [0, 0]], "b": [0, 0]}`
	for text, cause := range map[string]string{
		``:                              "not what `export",
		`{}`:                            "it has 0 nodes",
		`{"final": "tanh"}`:             "final step",
		`{"nodes": [{}]}`:               "node 0 is neither",
		`{"nodes": [{"action": 0}]}`:    "one formula for each output",
		`{"nodes": [` + leaf + `, {}]}`: "no rule leads to node 1",
		`{"nodes": [{"w": [[0], [0]], "b": [0, 0]}]}`:                            "one coefficient for each input",
		`{"nodes": [{"w": [[0, 1e200], [0, 0]], "b": [0, 0]}]}`:                  "extreme size",
		`{"lower": [0], "nodes": [` + leaf + `]}`:                                "limits do not fit",
		`{"nodes": [{"w": [1, 1], "b": 0, "then": 0, "else": 0}]}`:               "node 0 is reached twice",
		`{"nodes": [{"w": [1, 1], "b": 0, "then": 1, "else": 2}, ` + leaf + `]}`: "there is no node 2",
	} {
		cli(t, "simplify", model, spec, "--prove", writeFile(t, "given.json", text)).want(2, cause)
	}
}

func TestSimplifyOutOfTimeLeavesAnOlderTree(t *testing.T) {
	older := writeFile(t, "small.eqt", "older")
	cli(t, "simplify", "../../examples/mountaincar/car.pt", "--activation", "tanh", "--box=-9:9,-9:9", "--error", "1e-7", "--timeout", "0.3", "-o", older).
		want(3, "no answer within --timeout")
	if kept, err := os.ReadFile(older); err != nil || string(kept) != "older" {
		t.Errorf("the older file holds %.20q, %v", kept, err)
	}
}
