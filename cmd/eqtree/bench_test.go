package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/testkit"
)

func benchExample(name string) string { return testkit.Root("examples", "mountaincar", name) }

func TestBenchRepeatsThePaper(t *testing.T) {
	o := cli(t, "bench", "--runs", "1", "--strategy", "none,auto").want(0, "131,071", " 103 ", "1,273x", "hidden width", "number of inputs", "none: refused")
	if o.stderr != "" {
		t.Errorf("needless warning: %s", o.stderr)
	}
}

func TestBenchComparesModelsWithAndWithoutInvariants(t *testing.T) {
	folder := t.TempDir()
	plot, table := filepath.Join(folder, "times.svg"), filepath.Join(folder, "runs.csv")
	args := []string{"bench", benchExample("car.pt"), benchExample("car.onnx"), benchExample("car.inv"), "--runs", "2", "--strategy", "simplex,none", "--max-leaves", "1000"}
	cli(t, append(args, "--plot", plot, "--csv", table)...).want(0, "All 2 models with invariants", "refused on 2 of 2 models")
	const rows = 2 * 2 * (2 + 1)
	if data, err := os.ReadFile(table); err != nil || strings.Count(string(data), "\n") != 1+rows {
		t.Errorf("got %v and\n%s", err, data)
	}
	if data, err := os.ReadFile(plot); err != nil || !strings.Contains(string(data), "<svg") {
		t.Errorf("no plot: %v", err)
	}
	runs := cli(t, append(args, "--json")...).want(0).object()["runs"].([]any)
	if first, last := runs[0].(map[string]any), runs[len(runs)-1].(map[string]any); len(runs) != rows || first["nodes"] != 103.0 || last["nodes"] != 303.0 {
		t.Errorf("got %v", runs)
	}
	if o := cli(t, "bench", benchExample("car.pt"), "--runs", "1", "--strategy", "auto", "--csv", "-").want(0); strings.Count(o.stdout, "\n") != 2 {
		t.Errorf("without invariants there is one domain, but got\n%s", o.stdout)
	}
}

func TestBenchRefusesBadInput(t *testing.T) {
	car := benchExample("car.pt")
	cli(t, "bench", "--box", "0:1,0:1").want(2, "name a MODEL")
	cli(t, "bench", benchExample("car.inv")).want(2, "holds invariants")
	cli(t, "bench", car, "--strategy", "fast").want(2, `no strategy "fast"`)
	cli(t, "bench", car, "--compress", "zip").want(2, `no compression "zip"`)
	cli(t, "bench", car, "--runs", "0").want(2, "whole number")
	cli(t, "bench", car, "--plot", "a.jpg").want(2, ".png, .svg or .pdf")
	cli(t, "bench", car, "--csv", "-", "--json").want(2, "both need stdout")
	cli(t, "bench", car, "--assume", "x0 > 1", "--assume", "x0 < 0").want(2, "x0 > 1")
	spec := writeFile(t, "a.inv", "assume x0 > 0\n")
	cli(t, "bench", car, spec, "--csv", spec).want(2, "would overwrite")
}
