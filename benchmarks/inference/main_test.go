package main

import (
	"testing"

	"eqtree/internal/testkit"
)

func TestContendersComputeThePolicy(t *testing.T) {
	w := &workload{python: "python3"}
	car := []string{testkit.Root("examples", "mountaincar", "car.pt"), testkit.Root("examples", "mountaincar", "car.inv")}
	if err := w.run(t.Context(), car, checked); err != nil {
		t.Fatal(err)
	}
	if w.confirm(t.Context(), []timing{{name: "zeros", answers: make([]float64, checked)}}) == nil {
		t.Error("a contender that computes nothing was accepted")
	}
}
