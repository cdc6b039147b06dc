package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"eqtree/internal/atomicfile"
	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/verify"
)

// This file writes verdicts as VNN-COMP's scorer reads them. The scorer runs a
// witness through ONNX Runtime in float32, and penalises one that fails there.

// writeResult writes the result file of a run that was not interrupted.
func (in *invocation) writeResult(path string, spec *invariants.Spec, report *verify.Report) error {
	results := slices.Clone(report.Results)
	for i, r := range results {
		if r.Fragile {
			results[i] = verify.Result{Verdict: verify.Unknown}
		}
	}
	text := competitionText(spec, results)
	if word, _, _ := strings.Cut(text, "\n"); report.Verdict == verify.Violated && word != "sat" {
		in.warn("--result says " + word + ", since the competition replays a witness in float32, and none was found that survives that")
	}
	return in.writeText(path, text)
}

// writeTimeout writes the result file of a run whose time ran out while loading.
// The files that were read are then unknown, so it spares all that were named.
func (in *invocation) writeTimeout(path string) error {
	if err := atomicfile.CheckApart(path, append(slices.Clone(in.args), in.options.Read.Normalize)); err != nil {
		return err
	}
	return in.writeText(path, "timeout\n")
}

func (in *invocation) writeText(path, text string) error {
	return in.writeOutput(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// competitionText returns the verdict and the first counterexample.
func competitionText(spec *invariants.Spec, results []verify.Result) string {
	word := ""
	for _, r := range results {
		switch {
		case r.Counterexample != nil:
			return "sat\n" + competitionWitness(spec.Tensors, r.Counterexample)
		case errors.Is(r.Reason, context.DeadlineExceeded):
			word = "timeout"
		case r.Verdict == verify.Unknown:
			word = "unknown"
		}
	}
	return cmp.Or(word, "unsat") + "\n"
}

// competitionWitness writes pairs of a name and a value for VNN-LIB 1.0. For 2.0,
// each declared tensor is a heading and then one value a line.
func competitionWitness(tensors []invariants.Tensor, w *verify.Witness) string {
	inputs, _ := checkNumbers(w.Inputs)
	decimal := func(v float64) string { return exact.String(exact.Shortest(v)) }
	var lines []string
	if tensors == nil {
		for i, x := range inputs {
			lines = append(lines, fmt.Sprintf("(X_%d %s)", i, decimal(x)))
		}
		for i, y := range w.Outputs {
			lines = append(lines, fmt.Sprintf("(Y_%d %s)", i, decimal(y)))
		}
		return "(" + strings.Join(lines, "\n ") + ")\n"
	}
	for _, t := range tensors {
		values := inputs
		if t.Output {
			values = w.Outputs
		}
		lines = append(lines, t.Name+" "+t.Type+" "+strings.ReplaceAll(fmt.Sprint(t.Shape), " ", ","))
		for _, v := range values[t.First:][:t.Size] {
			lines = append(lines, decimal(v))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
