package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/verify"
)

type verifyWitness struct {
	Inputs          []float64          `json:"inputs"`
	Exact           []string           `json:"exact"`
	Outputs         []float64          `json:"outputs"`
	Action          *int               `json:"action,omitempty"`
	Bools           map[string]bool    `json:"bools"`
	Vars            map[string]float64 `json:"vars"`
	ExactVars       map[string]string  `json:"exact_vars,omitempty"`
	SurvivesFloat32 *bool              `json:"survives_float32,omitempty"` // of a counterexample
	Rounded         bool               `json:"rounded,omitempty"`
	Runs            []verifyRun        `json:"runs,omitempty"`
	Trace           []traceStep        `json:"trace,omitempty"`
	BetweenSteps    bool               `json:"between_steps,omitempty"`
	Endless         bool               `json:"endless,omitempty"`
}

// A verifyRun is the network at a moved point, or the other network.
type verifyRun struct {
	Other   bool      `json:"other"`
	Inputs  []float64 `json:"inputs"`
	Exact   []string  `json:"exact"`
	Outputs []float64 `json:"outputs"`
	Action  *int      `json:"action,omitempty"`
}

func newVerifyRuns(w *verify.Witness) (runs []verifyRun) {
	for _, r := range w.Runs {
		run := verifyRun{Other: r.Other, Outputs: r.Outputs}
		if run.Inputs, run.Exact = checkNumbers(r.Inputs); r.Action >= 0 {
			run.Action = &r.Action
		}
		runs = append(runs, run)
	}
	return runs
}

// newVerifyWitness returns nil for nil.
func newVerifyWitness(w *verify.Witness) *verifyWitness {
	if w == nil {
		return nil
	}
	c := &verifyWitness{Outputs: w.Outputs, Bools: w.Bools, Vars: map[string]float64{}, ExactVars: map[string]string{}, Rounded: w.Rounded, Runs: newVerifyRuns(w)}
	if c.Inputs, c.Exact = checkNumbers(w.Inputs); w.Action >= 0 {
		c.Action = &w.Action
	}
	for name, value := range w.Vars {
		floats, texts := checkNumbers([]*big.Rat{value})
		c.Vars[name], c.ExactVars[name] = floats[0], texts[0]
	}
	return c
}

// witnessPlace writes a witness's inputs as floats, and what else it has chosen.
func witnessPlace(spec *invariants.Spec, w *verify.Witness) string {
	inputs, _ := checkNumbers(w.Inputs)
	text := display.Values(notation.InputNames(spec), inputs)
	if given := verifyGiven(w); given != "" {
		text += "; with " + given
	}
	return text
}

// printRuns shows the moved points and the other network.
func printRuns(in *invocation, spec *invariants.Spec, w *verify.Witness) {
	for _, r := range w.Runs {
		label, does := "  output", display.Values(notation.ScoreNames(spec), r.Outputs)
		var moved []string
		for _, i := range r.Moved {
			moved = append(moved, spec.Variables[i].Name+" = "+exact.String(r.Inputs[i]))
		}
		if moved != nil {
			in.field("  at", strings.Join(moved, ", "))
		}
		if r.Other {
			label = "  other"
		}
		if in.field(label, does); r.Action >= 0 {
			in.field("  action", spec.Actions[r.Action])
		}
	}
}

// verifyGiven writes a witness's free numbers and Booleans.
func verifyGiven(w *verify.Witness) string {
	var parts []string
	for _, name := range slices.SortedFunc(maps.Keys(w.Vars), compareNames) {
		parts = append(parts, name+" = "+exact.String(w.Vars[name]))
	}
	for _, name := range slices.SortedFunc(maps.Keys(w.Bools), compareNames) {
		parts = append(parts, fmt.Sprintf("%s = %t", name, w.Bools[name]))
	}
	return strings.Join(parts, ", ")
}

// compareNames puts v[2] before v[10].
func compareNames(a, b string) int {
	u, i, _ := notation.Element(a)
	v, j, _ := notation.Element(b)
	return cmp.Or(cmp.Compare(u, v), cmp.Compare(len(i), len(j)), cmp.Compare(i, j))
}
