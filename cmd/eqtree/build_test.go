package main

import (
	"os"
	"path/filepath"
	"testing"

	"eqtree/internal/testkit"
)

func carFiles() (model, spec string) {
	return testkit.Root("examples", "mountaincar", "car.pt"), testkit.Root("examples", "mountaincar", "car.inv")
}

func TestBuildSummarisesTheCar(t *testing.T) {
	model, spec := carFiles()
	t.Chdir(t.TempDir())
	cli(t, "build", model, spec).want(0, "103 nodes of the full tree's 131,071", "52 leaves", "position in [-1.2, 0.6]", "assumed", "0 by Boolean reasoning")
	if _, err := os.Stat("car.eqt"); err != nil {
		t.Error(err)
	}
	result := cli(t, "build", model, spec, "--json", "--assume", "position < -1 or position > 0.4").want(0).object()
	if result["full_nodes"] != "131071" || result["nodes"] != 2*result["leaves"].(float64)-1 || result["pruned_boolean"] == 0.0 {
		t.Errorf("got %v", result)
	}
}

func TestBuildRefusals(t *testing.T) {
	model, spec := carFiles()
	t.Chdir(t.TempDir())
	cli(t, "build", model, spec, "--max-leaves", "1e1").want(3, "--max-leaves 10", "verify")
	cli(t, "build", model, spec, "--max-leaves", "0").want(2, "whole number")
	cli(t, "build", model, spec, "--strategy", "none", "--max-leaves", "1000").want(3, "65,536")
	cli(t, "build", model, spec, "--compress", "zip").want(2, "prune, merge or best")
	cli(t, "build", model, spec, "--assume", "position > 1").want(2, "car.inv:2", "position > 1")
	own := writeFile(t, "own.inv", readWhole(t, spec))
	cli(t, "build", model, own, "-o", own).want(2, "overwrite the input")
	cli(t, "build", model, spec, "-o", "-").want(2, "needs a file")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("refused builds left %v", files)
	}
}

func TestSplitBuildJoin(t *testing.T) {
	model, spec := carFiles()
	t.Chdir(t.TempDir())
	cli(t, "split", model, spec, "-o", "parts").want(2, "--parts")
	cli(t, "split", model, spec, "--parts", "2", "-o", "parts").want(0, "part-2.eqp")
	first := filepath.Join("parts", "part-1.eqp")
	cli(t, "build", first, spec).want(2, "build it alone")
	cli(t, "build", first).want(0, "part 1 of 2")
	cli(t, "build", "part-1.eqb", "-o", "again").want(2, "built already")
	cli(t, "join", "part-1.eqb", "-o", "joined.eqt").want(2, "part 2;")
	cli(t, "build", filepath.Join("parts", "part-2.eqp")).want(0)
	cli(t, "join", "part-2.eqb", "part-1.eqb", "-o", "joined.eqt").want(0, "52 leaves")
	cli(t, "build", model, spec).want(0)
	if readWhole(t, "joined.eqt") != readWhole(t, "car.eqt") {
		t.Error("the joined tree is not the built one")
	}
}
