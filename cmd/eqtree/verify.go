package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "verify",
		usage:   "SOURCE [SPEC...]",
		summary: "prove that every assert holds, or show a counterexample",
		details: `Exits 0 if every assert holds on the whole domain, 1 if one is violated, and 3 if one is unknown.
No tree is built, and no verdict rests on a tolerance. An assert with always or eventually is about
the runs of a closed loop. A VNN-LIB file describes the unsafe set: unsat means that it cannot be
reached, and sat comes with an input that reaches it.`,
		examples: []string{
			"eqtree verify car.onnx car.inv --assert 'velocity > 0.03 -> force > 0'",
			"eqtree verify acas.onnx prop_2.vnnlib --timeout 116 --result out.txt",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag | againstFlag | otherFlags,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			var result, trace string
			onceFlag(flags, &result, "result", "also write the verdict to `FILE`, in VNN-COMP's format")
			onceFlag(flags, &trace, "trace", "write the runs that break asserts to a CSV `FILE`, which simulate --from replays")
			return func(in *invocation) error { return runVerify(in, result, trace) }
		},
	})
}

func runVerify(in *invocation, resultPath, tracePath string) error {
	started, wantsResult := time.Now(), resultPath != ""
	if resultPath == "-" && in.json {
		return in.usageError("--json and --result - would share stdout; give --result a file")
	}
	if tracePath == "-" {
		return in.usageError("the verdict goes to stdout; give --trace a file")
	}
	src, err := in.loadAsWritten(in.args)
	if err != nil && errors.Is(err, in.ctx.Err()) {
		return cmp.Or(verifyUnloaded(in, resultPath, err, time.Since(started)), err)
	}
	if wantsResult && err == nil {
		err = in.checkOutput(resultPath)
	}
	if tracePath != "" && err == nil {
		err = in.checkOutput(tracePath)
	}
	if err != nil {
		return err
	}
	report, err := src.Verify(in.ctx, verifyOptions(in))
	if err != nil {
		return err
	}
	if wantsResult && !errors.Is(in.ctx.Err(), context.Canceled) {
		if err := in.writeResult(resultPath, src.Spec(), report); err != nil {
			return err
		}
	}
	if tracePath != "" && in.ctx.Err() == nil {
		if err := in.writeTraces(tracePath, src, report); err != nil {
			return err
		}
	}
	result := newVerifyReport(src.Spec(), report, time.Since(started))
	if resultPath != "-" {
		if err := in.report(result, func() { verifyPrint(in, src, report, result.Seconds) }); err != nil {
			return err
		}
	}
	return map[verify.Verdict]error{verify.Violated: errFailed, verify.Unknown: errUnknown}[report.Verdict]
}

// verifyUnloaded reports a run that was stopped while loading, before it knew its asserts.
func verifyUnloaded(in *invocation, resultPath string, stopped error, elapsed time.Duration) error {
	if resultPath != "" && errors.Is(stopped, context.DeadlineExceeded) {
		if err := in.writeTimeout(resultPath); err != nil || resultPath == "-" {
			return err
		}
	}
	result := verifyReport{Verdict: verify.Unknown, Asserts: []verifyAssert{}, Seconds: elapsed.Seconds(), Error: in.describeStop(stopped)}
	return in.report(result, func() { in.field(string(verify.Unknown), "the files were still being read") })
}

func verifyOptions(in *invocation) verify.Options {
	return verify.Options{Workers: in.workers, Progress: func(branches int64) {
		in.stderr.progress(-1, display.Count(branches, "branch", "branches"))
	}}
}

type verifyReport struct {
	Verdict verify.Verdict `json:"verdict"`
	Domain  string         `json:"domain"`
	Asserts []verifyAssert `json:"asserts"`
	Seconds float64        `json:"seconds"`
	Error   string         `json:"error,omitempty"`
}

type verifyAssert struct {
	Name           string          `json:"name,omitempty"`
	Text           string          `json:"text"`
	Position       string          `json:"position"`
	Verdict        verify.Verdict  `json:"verdict"`
	Vacuous        bool            `json:"vacuous"`
	Reason         string          `json:"reason,omitempty"`
	Indices        string          `json:"indices,omitempty"`
	Counterexample *verifyWitness  `json:"counterexample,omitempty"`
	Standing       *verifyStanding `json:"standing,omitempty"`
	verifyCourse
}

func newVerifyReport(spec *invariants.Spec, report *verify.Report, elapsed time.Duration) verifyReport {
	result := verifyReport{Verdict: report.Verdict, Domain: spec.Text, Seconds: elapsed.Seconds()}
	for i, r := range report.Results {
		a := spec.Asserts[i]
		entry := verifyAssert{Name: a.Name, Text: a.Text, Position: a.Position.String(), Verdict: r.Verdict, Vacuous: r.Vacuous || report.EmptyDomain, Reason: verifyReason(r), Indices: r.Indices, Standing: newVerifyStanding(r.Standing)}
		if entry.Counterexample = newVerifyWitness(r.Counterexample); entry.Counterexample != nil {
			survives := !r.Fragile
			entry.Counterexample.SurvivesFloat32 = &survives
		}
		if r.Course != nil {
			entry.addCourse(r)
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

func verifyPrint(in *invocation, src *eqtree.Policy, report *verify.Report, seconds float64) {
	spec := src.Spec()
	competition := spec.VNNLIB && len(report.Results) == 1
	if competition {
		in.stdout.WriteString(competitionText(spec, report.Results))
	}
	var witnesses []*verify.Witness
	for i, r := range report.Results {
		if r.Course == nil { // a run may leave the domain
			witnesses = append(witnesses, r.Counterexample)
		}
		if !competition {
			verifyPrintResult(in, src, spec.Asserts[i], r)
		}
		if r.Fragile {
			in.field("note", "the counterexample is exact, but none was found that survives rounding to float32")
			if competition {
				in.field("  input", display.ExactValues(notation.InputNames(spec), r.Counterexample.Inputs))
			}
		}
		if r.Reason != nil {
			in.field("  reason", verifyReason(r))
			printStanding(in, spec, r.Standing)
		}
	}
	in.printDomain(spec, witnesses...)
	in.field("time", fmt.Sprintf("%.3f s", seconds))
}

func verdictLine(a invariants.Statement, r verify.Result) (label, text string) {
	label, text = string(r.Verdict), a.Text
	if r.Verdict == verify.Violated {
		label = "VIOLATED"
	}
	if a.Name != "" {
		text = fmt.Sprintf("%q: %s", a.Name, text)
	}
	if r.Vacuous {
		text += "   (vacuously)"
	}
	return label, text
}

func verifyPrintResult(in *invocation, src *eqtree.Policy, a invariants.Statement, r verify.Result) {
	if in.field(verdictLine(a, r)); r.Indices != "" {
		in.field("  fails for", r.Indices)
	}
	w := r.Counterexample
	if r.Course != nil {
		printCourse(in, src, a, r)
	}
	if w == nil || r.Course != nil {
		return
	}
	in.field("  input", display.ExactValues(notation.InputNames(src.Spec()), w.Inputs))
	if given := verifyGiven(w); given != "" {
		in.field("  with", given)
	}
	chooses := src.Model().Network.Final == network.Argmax
	if !chooses || !isSimplified(src) { // a simplified tree of actions has no scores
		in.field("  output", display.Values(notation.ScoreNames(src.Spec()), w.Outputs))
	}
	if chooses {
		in.field("  action", src.Spec().Actions[w.Action])
	}
	printRuns(in, src.Spec(), w)
	if w.Rounded {
		in.field("  note", "values that are irrational terms of the others are shown rounded")
	}
}
