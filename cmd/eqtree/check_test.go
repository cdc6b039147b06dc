package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"eqtree/internal/simplified"
	"eqtree/internal/simplified/smalltest"

	"eqtree"
)

// checkRamp is a .nnet file for relu(x - 1) on [-100, 100], with the last weight left open.
func checkRamp(t *testing.T, weight string) string {
	return writeFile(t, "ramp.nnet", "2,1,1,1,\n1,1,1,\n0,\n-100,\n100,\n0,0,\n1,1,\n1,\n-1,\n"+weight+",\n0,\n")
}

func TestCheck(t *testing.T) {
	model, tree := checkRamp(t, "1"), filepath.Join(t.TempDir(), "ramp.eqt")
	own := writeFile(t, "own.inv", "input load in [0, 1]\noutput power\n")
	cli(t, "build", model, own, "-o", tree).want(0)

	cli(t, "check", tree).want(0, "passed", "load in [0, 1]", "1 leaf")
	cli(t, "check", tree, own, "--model", model).want(0, "weight for weight")
	cli(t, "check", tree, "--assume", "load > 0.5").want(0, "load > 0.5", "built for")
	cli(t, "check", tree, writeFile(t, "names.inv", "assume -7 < load < 1\n")).want(0, "-7 < load < 1")

	cli(t, "check", tree, "--box", "0:3").want(1, "FAILED", "leaf 0", "load = ", "raw(power) is 0 by the tree")
	cli(t, "check", tree, "--model", checkRamp(t, "2")).want(1, "does not hold the network", "weight 0 of layer")
	result := cli(t, "check", tree, writeFile(t, "far.inv", "input x in {0, 2.5}\n"), "--json").want(1).object()
	example, _ := result["counterexample"].(map[string]any)
	if exact, _ := example["exact"].([]any); result["verdict"] != "failed" || len(exact) != 1 || exact[0] != "2.5" {
		t.Errorf("the result is %v", result)
	}

	cli(t, "check", tree, "--assume", "load > 2").want(2, "--assume:1")
	cli(t, "check", tree, "--final", "tanh").want(2, "needs --model")
	cli(t, "check", model).want(2, "not a tree")
	data, err := os.ReadFile(tree)
	if err != nil {
		t.Fatal(err)
	}
	cli(t, "check", writeFile(t, "short.eqt", string(data[:len(data)-1]))).want(2, "short.eqt", "damaged")
}

func TestCheckSimplified(t *testing.T) {
	model := checkRamp(t, "1")
	policy, err := eqtree.Load(t.Context(), model, eqtree.Options{Warn: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	// The line misses the ramp by 0.25 at 0, 1 and 2.
	claiming := func(bound float64) string {
		leaf := &simplified.Node{Action: -1, Formula: []simplified.Form{smalltest.Form("0.5 -0.25")}, Bound: bound}
		return smalltest.Case{Tree: &simplified.Tree{Root: leaf}, Source: policy.Model().Network, Domain: "input load in [0, 2]\noutput power\n"}.File(t)
	}
	tree := claiming(0.251)
	passed := cli(t, "check", tree).want(0, "passed", "is not its network, but errs by at most 0.251", "1 leaf")
	if strings.Count(passed.stderr, "is a simplified tree") != 1 {
		t.Errorf("the notes are %q", passed.stderr)
	}
	cli(t, "check", tree, "--model", model).want(0, "weight for weight")
	cli(t, "check", tree, "--assume", "load > 0.5").want(0, "load > 0.5", "built for")
	cli(t, "check", claiming(math.Inf(1))).want(0, "claims no bound")
	if result := cli(t, "check", tree, "--json").want(0).object(); result["verdict"] != "passed" || result["parts"] == nil {
		t.Errorf("the result is %v", result)
	}

	cli(t, "check", tree, "--model", checkRamp(t, "2")).want(1, "does not hold the network", "is 1 in the tree and 2 in the model", "simplify read it")
	cli(t, "check", tree, "--box", "0:3").want(1, "FAILED", "leaf 0", "load = 3", "power = 1.25", "power = 2", "0.75, where the leaf claims at most 0.251")
	example, _ := cli(t, "check", claiming(0.2), "--json").want(1).object()["counterexample"].(map[string]any)
	if found, _ := example["error"].(float64); example["bound"] != 0.2 || found <= 0.2 || found > 0.25 {
		t.Errorf("the counterexample is %v", example)
	}

	cli(t, "check", claiming(0.25)).want(3, "NOT PROVED: leaf 0 claims an error of at most 0.25")
	cli(t, "check", tree, "--assume", "load > 3").want(2, "--assume:1")
}
