package main

import (
	"path/filepath"
	"testing"

	"eqtree"
	"eqtree/tree"
	"eqtree/tree/prune/prunetest"
)

func TestShrinkIsSound(t *testing.T) {
	if err := prunetest.Sound(t.Context(), tree.BuildOptions{Pruner: Shrink{}}); err != nil {
		t.Fatal(err)
	}
}

func TestItsTreePassesTheCheck(t *testing.T) {
	car, err := loadCar(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer car.Close()
	path := filepath.Join(t.TempDir(), "car.eqt")
	if _, err := car.Build(t.Context(), path, tree.BuildOptions{Pruner: Shrink{}}); err != nil {
		t.Fatal(err)
	}
	if result, err := eqtree.Check(t.Context(), path, eqtree.CheckOptions{}); err != nil || result.Failure != nil {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestItPrunesMoreThanIntervalAndLessThanAuto(t *testing.T) {
	runs, err := compare(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	nodes := map[tree.Strategy]int64{}
	for _, run := range runs {
		nodes[run.Strategy] = run.Nodes
	}
	if nodes[tree.Auto] != 103 || nodes["shrink"] <= nodes[tree.Auto] || nodes["shrink"] >= nodes[tree.Interval] {
		t.Errorf("the nodes are %v", nodes)
	}
}
