package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/solver"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "verify",
		usage:   "SOURCE [SPEC...]",
		summary: "prove that every assert holds, or show a counterexample",
		details: `Exits 0 if every assert holds on the whole domain, 1 if one is violated, and 3 if one is unknown.
No tree is built, and no verdict rests on a tolerance. A VNN-LIB file describes the unsafe set:
unsat means that it cannot be reached, and sat comes with a witness.`,
		examples: []string{
			"eqtree verify car.onnx car.inv --assert 'velocity > 0.03 -> force > 0'",
			"eqtree verify acas.onnx prop_2.vnnlib --timeout 116 --result out.txt",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			var result string
			onceFlag(flags, &result, "result", "also write the verdict to `FILE`, in VNN-COMP's format")
			return func(in *invocation) error { return runVerify(in, result, flags.Changed("result")) }
		},
	})
}

func runVerify(in *invocation, resultPath string, wantsResult bool) error {
	started := time.Now()
	src, err := in.load(in.args)
	if err != nil {
		return err
	}
	if wantsResult {
		if resultPath == "-" && in.json {
			return in.usageError("--json and --result - would share stdout; give --result a file")
		}
		if err := in.checkOutput(resultPath); err != nil {
			return err
		}
	}
	// Once time is up, the verdicts say so.
	if err := verifyDomain(in, src, src.spec.VNNLIB); err != nil && in.ctx.Err() == nil {
		return err
	}
	report, err := verify.Asserts(in.ctx, src.model.Network, src.spec, verifyOptions(in))
	if err != nil {
		return err
	}
	verifyWarn(in, src.spec, report)
	if wantsResult && !errors.Is(in.ctx.Err(), context.Canceled) {
		err := in.writeOutput(resultPath, func(w io.Writer) error {
			_, err := io.WriteString(w, verifyCompetitionText(report))
			return err
		})
		if err != nil {
			return err
		}
	}
	result := newVerifyReport(src.spec, report, time.Since(started))
	if resultPath != "-" {
		if err := in.report(result, func() { verifyPrint(in, src, report, result.Seconds) }); err != nil {
			return err
		}
	}
	return map[verify.Verdict]error{verify.Violated: errFailed, verify.Unknown: errUnknown}[report.Verdict]
}

func verifyOptions(in *invocation) verify.Options {
	return verify.Options{Workers: in.workers, Progress: func(branches int64) {
		in.stderr.progress(-1, display.Count(branches, "branch", "branches"))
	}}
}

// verifyDomain warns where the domain may be smaller than its author thinks. If
// strict, a tree's domain must not cut the SPECs'.
func verifyDomain(in *invocation, src *source, strict bool) error {
	spec := src.spec
	for _, a := range spec.Assumptions {
		if verifyMentionsOutputs(spec, a.Formula) {
			in.warn("%s: this assumption mentions outputs, so it leaves out every input at which the network breaks it: %s", a.Position, a.Text)
		}
	}
	beyond := spec.BeyondBase()
	if beyond == nil {
		return nil
	}
	outside, err := solver.Solve(in.ctx, beyond, beyond.Domain())
	if outside == nil {
		return err
	}
	example := verifyValues(display.InputNames(spec), outside.Values)
	// The point breaks the tree's assumptions for some values of its bools and vars,
	// but others may still bring it inside.
	own := src.tree.Spec()
	at := []*invariants.Formula{own.Domain()}
	for i, x := range outside.Values[:spec.Inputs] {
		at = append(at, invariants.Equal(invariants.Var(i), invariants.Constant(x)))
	}
	inside, err := solver.Solve(in.ctx, own, at...)
	if err != nil {
		return err
	}
	if inside != nil {
		doubt := fmt.Sprintf("%s has assumptions over bools, vars or outputs, so its domain may not cover the given one", src.path)
		if strict {
			return errors.New(doubt + "; verify the model instead")
		}
		in.warn("%s; the result is about their common part", doubt)
		return nil
	}
	if strict {
		return fmt.Errorf("%s: the VNN-LIB input set leaves the tree's domain (%s), as at %s; verify the model instead", src.path, src.tree.Spec().Summary, example)
	}
	in.warn("%s covers only part of the given domain, and the result says nothing of inputs such as %s", src.path, example)
	return nil
}

func verifyMentionsOutputs(spec *invariants.Spec, f *invariants.Formula) (mentions bool) {
	f.Walk(func(g *invariants.Formula) {
		for _, s := range g.Term.Summands {
			mentions = mentions || spec.Raw(0) <= s.Variable && s.Variable < spec.Output(spec.Outputs)
		}
	})
	return mentions
}

func verifyWarn(in *invocation, spec *invariants.Spec, report *verify.Report) {
	if report.EmptyDomain {
		in.warn("the input set is empty, so unsat says nothing about the network")
		return
	}
	for i, r := range report.Results {
		if a := spec.Asserts[i]; r.Vacuous {
			in.warn("%s: this assert holds vacuously, as its premise is never true on the domain: %s", a.Position, a.Text)
		}
	}
}

type verifyReport struct {
	Verdict verify.Verdict `json:"verdict"`
	Domain  string         `json:"domain"`
	Asserts []verifyAssert `json:"asserts"`
	Seconds float64        `json:"seconds"`
}

type verifyAssert struct {
	Name           string         `json:"name,omitempty"`
	Text           string         `json:"text"`
	Position       string         `json:"position"`
	Verdict        verify.Verdict `json:"verdict"`
	Vacuous        bool           `json:"vacuous"`
	Reason         string         `json:"reason,omitempty"`
	Counterexample *verifyWitness `json:"counterexample,omitempty"`
}

type verifyWitness struct {
	Inputs          []float64          `json:"inputs"`
	Exact           []string           `json:"exact"`
	Outputs         []float64          `json:"outputs"`
	Action          *int               `json:"action,omitempty"`
	Bools           map[string]bool    `json:"bools"`
	Vars            map[string]float64 `json:"vars"`
	ExactVars       map[string]string  `json:"exact_vars,omitempty"`
	SurvivesFloat32 bool               `json:"survives_float32"`
}

func newVerifyReport(spec *invariants.Spec, report *verify.Report, elapsed time.Duration) verifyReport {
	result := verifyReport{Verdict: report.Verdict, Domain: spec.Text, Seconds: elapsed.Seconds()}
	for i, r := range report.Results {
		a := spec.Asserts[i]
		entry := verifyAssert{Name: a.Name, Text: a.Text, Position: a.Position.String(), Verdict: r.Verdict, Vacuous: r.Vacuous || report.EmptyDomain, Reason: verifyReason(r)}
		if w := r.Counterexample; w != nil {
			c := &verifyWitness{Outputs: w.Outputs, Bools: w.Bools, Vars: map[string]float64{}, ExactVars: map[string]string{}, SurvivesFloat32: !r.Fragile}
			if c.Inputs, c.Exact = checkNumbers(w.Inputs); w.Action >= 0 {
				c.Action = &w.Action
			}
			for name, value := range w.Vars {
				floats, texts := checkNumbers([]*big.Rat{value})
				c.Vars[name], c.ExactVars[name] = floats[0], texts[0]
			}
			entry.Counterexample = c
		}
		result.Asserts = append(result.Asserts, entry)
	}
	return result
}

func verifyReason(r verify.Result) string {
	switch {
	case r.Reason == nil:
		return ""
	case errors.Is(r.Reason, context.DeadlineExceeded):
		return "time ran out"
	case errors.Is(r.Reason, context.Canceled):
		return "interrupted"
	}
	return r.Reason.Error()
}

// verifyCompetitionText writes the verdict and the first counterexample as
// VNN-COMP reads them.
func verifyCompetitionText(report *verify.Report) string {
	word := "unsat\n"
	for _, r := range report.Results {
		switch w := r.Counterexample; {
		case w != nil:
			var pairs []string
			inputs, _ := checkNumbers(w.Inputs)
			for i, x := range inputs {
				pairs = append(pairs, fmt.Sprintf("(X_%d %s)", i, exact.String(exact.Shortest(x))))
			}
			for i, y := range w.Outputs {
				pairs = append(pairs, fmt.Sprintf("(Y_%d %s)", i, exact.String(exact.Shortest(y))))
			}
			return "sat\n(" + strings.Join(pairs, "\n ") + ")\n"
		case errors.Is(r.Reason, context.DeadlineExceeded):
			word = "timeout\n"
		case r.Verdict == verify.Unknown:
			word = "unknown\n"
		}
	}
	return word
}

func verifyPrint(in *invocation, src *source, report *verify.Report, seconds float64) {
	spec := src.spec
	competition := spec.VNNLIB && len(report.Results) == 1
	if competition {
		in.stdout.WriteString(verifyCompetitionText(report))
	}
	for i, r := range report.Results {
		if !competition {
			verifyPrintResult(in, src, spec.Asserts[i], r)
		}
		if r.Fragile {
			in.field("note", "the counterexample is exact, but none was found that survives rounding to float32")
			if competition {
				in.field("  input", verifyValues(display.InputNames(spec), r.Counterexample.Inputs))
			}
		}
		if r.Reason != nil {
			in.field("  reason", verifyReason(r))
		}
	}
	in.field("domain", spec.Summary)
	in.field("assumed", in.assumed...)
	in.field("time", fmt.Sprintf("%.3f s", seconds))
}

func verifyPrintResult(in *invocation, src *source, a invariants.Statement, r verify.Result) {
	label, text := string(r.Verdict), a.Text
	if r.Verdict == verify.Violated {
		label = "VIOLATED"
	}
	if a.Name != "" {
		text = fmt.Sprintf("%q: %s", a.Name, text)
	}
	if r.Vacuous {
		text += "   (vacuously)"
	}
	in.field(label, text)
	w := r.Counterexample
	if w == nil {
		return
	}
	in.field("  input", verifyValues(display.InputNames(src.spec), w.Inputs))
	if given := verifyGiven(w); given != "" {
		in.field("  with", given)
	}
	in.field("  output", display.Values(display.OutputNames(src.spec), w.Outputs))
	if net := src.model.Network; net.Final == network.Argmax {
		in.field("  action", src.spec.Actions[w.Action])
	}
}

// verifyValues writes each name with its exact value.
func verifyValues(names []string, values []*big.Rat) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = name + " = " + exact.String(values[i])
	}
	return strings.Join(parts, ", ")
}

// verifyGiven writes a witness's free numbers and Booleans.
func verifyGiven(w *verify.Witness) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(w.Vars)) {
		parts = append(parts, name+" = "+exact.String(w.Vars[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(w.Bools)) {
		parts = append(parts, fmt.Sprintf("%s = %t", name, w.Bools[name]))
	}
	return strings.Join(parts, ", ")
}
