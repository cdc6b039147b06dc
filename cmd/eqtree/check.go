package main

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/notation"
	"eqtree/tree"
	"eqtree/verify/check"
)

func init() {
	register(&command{
		name:    "check",
		usage:   "TREE [SPEC...] [--model MODEL]",
		summary: "prove that a tree equals its network",
		details: `The proof covers every point of the domain, and shares no search or geometry with build.
The domain is the tree's own. SPECs or --box replace it, and --assume or --fix narrow it.
A tree that is not its network exits 1, with the leaf and an input where they differ.`,
		examples: []string{
			"eqtree check car.eqt --model car.onnx",
			"eqtree check car.eqt wider.inv",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			var model string
			onceFlag(flags, &model, "model", "also confirm that the tree holds the network of this `MODEL` file")
			return func(in *invocation) error { return runCheck(in, model) }
		},
	})
}

func runCheck(in *invocation, modelPath string) error {
	started := time.Now()
	src, err := in.loadTree(in.args[0])
	if err != nil {
		return err
	}
	result, err := eqtree.Check(in.ctx, in.args[0], eqtree.CheckOptions{
		Options: in.optionsWith(in.args[1:]), Model: modelPath, Workers: in.workers,
		Progress: func(regions int64) { in.stderr.progress(-1, display.Count(regions, "region", "regions")+" proved") },
	})
	if err != nil {
		return err
	}
	report := newCheckReport(result, modelPath != "", time.Since(started))
	if err := in.report(report, func() { checkPrint(in, src.Tree(), result, modelPath, report.Seconds) }); err != nil {
		return err
	}
	if result.Failure != nil {
		return errFailed
	}
	return nil
}

type checkReport struct {
	Verdict        string               `json:"verdict"`
	Domain         string               `json:"domain"`
	Leaves         int64                `json:"leaves"`
	Regions        int64                `json:"regions"`
	Certificates   map[string]int64     `json:"certificates"`
	ModelMatches   *bool                `json:"model_matches,omitempty"`
	Mismatch       string               `json:"mismatch,omitempty"`
	Counterexample *checkCounterexample `json:"counterexample,omitempty"`
	Seconds        float64              `json:"seconds"`
}

type checkCounterexample struct {
	Leaf    int64       `json:"leaf"`
	Path    []string    `json:"path"`
	Inputs  []float64   `json:"inputs"`
	Exact   []string    `json:"exact"`
	Tree    checkAnswer `json:"tree"`
	Network checkAnswer `json:"network"`
}

type checkAnswer struct {
	Action *int      `json:"action,omitempty"`
	Raw    []float64 `json:"raw,omitempty"`
	Exact  []string  `json:"exact,omitempty"`
}

func newCheckReport(result *check.Result, withModel bool, elapsed time.Duration) checkReport {
	report := checkReport{
		Verdict: "passed", Domain: result.Spec.Text, Leaves: result.Leaves, Regions: result.Regions, Seconds: elapsed.Seconds(),
		Certificates: map[string]int64{"rounded": result.RoundedCertificates, "exact": result.ExactCertificates},
	}
	f := result.Failure
	if matches := f == nil || f.Mismatch == ""; withModel {
		report.ModelMatches = &matches
	}
	if f == nil {
		return report
	}
	report.Verdict, report.Mismatch = "failed", f.Mismatch
	answer := func(a check.Answer) (out checkAnswer) {
		if out.Raw, out.Exact = checkNumbers(a.Raw); a.Action >= 0 {
			out.Action = &a.Action
		}
		return out
	}
	if f.Input != nil {
		inputs, texts := checkNumbers(f.Input)
		report.Counterexample = &checkCounterexample{f.Leaf, checkPath(f.Path), inputs, texts, answer(f.Tree), answer(f.Network)}
	}
	return report
}

// checkNumbers returns the nearest finite floats, and the exact texts.
func checkNumbers(values []*big.Rat) (floats []float64, texts []string) {
	for _, r := range values {
		floats, texts = append(floats, exact.Finite(r)), append(texts, exact.String(r))
	}
	return floats, texts
}

func checkPath(path []bool) []string {
	words := make([]string, len(path))
	for i, then := range path {
		if words[i] = "else"; then {
			words[i] = "then"
		}
	}
	return words
}

func checkPrint(in *invocation, t *tree.Tree, result *check.Result, modelPath string, seconds float64) {
	f := result.Failure
	switch {
	case f == nil:
		in.field("passed", in.args[0]+" equals its network on the whole domain")
	case f.Mismatch != "":
		in.field("FAILED", fmt.Sprintf("%s does not hold the network of %s:", in.args[0], modelPath), f.Mismatch,
			"if that is the right file, give the flags that build read it with, such as --final")
	default:
		in.field("FAILED", in.args[0]+" differs from its network")
	}
	in.field("domain", result.Spec.Summary)
	if own := t.Spec().Summary; own != result.Spec.Summary {
		in.field("built for", own)
	}
	if modelPath != "" && (f == nil || f.Mismatch == "") {
		in.field("model", "the tree holds the network of "+modelPath+", weight for weight")
	}
	if f == nil {
		in.field("proof", fmt.Sprintf("%s, %s, %s (%d in exact arithmetic)",
			display.Count(result.Leaves, "leaf", "leaves"), display.Count(result.Regions, "region", "regions"),
			display.Count(result.RoundedCertificates+result.ExactCertificates, "certificate", "certificates"), result.ExactCertificates))
		in.field("time", fmt.Sprintf("%.3f s", seconds))
	} else if f.Input != nil {
		checkPrintFailure(in, notation.New(result.Spec, t.Network()), f)
	}
}

func checkPrintFailure(in *invocation, book *notation.Book, f *check.Failure) {
	where := "the root"
	if len(f.Path) > 0 {
		where = "reached by " + strings.Join(checkPath(f.Path), ", ")
	}
	in.field("node", fmt.Sprintf("leaf %d, %s", f.Leaf, where))
	var point []string
	for i, x := range f.Input {
		point = append(point, book.Inputs[i]+" = "+exact.String(x))
	}
	in.field("input", strings.Join(point, ", "))
	if f.Tree.Action >= 0 {
		in.field("tree", book.Action(f.Tree.Action))
		in.field("network", book.Action(f.Network.Action))
		return
	}
	for i, y := range f.Tree.Raw {
		// The gap can be far too small to show in the rounded values.
		if gap := new(big.Rat).Sub(y, f.Network.Raw[i]); gap.Sign() != 0 {
			text := func(r *big.Rat, digits int) string { return new(big.Float).SetRat(r).Text('g', digits) }
			in.field("output", fmt.Sprintf("raw(%s) is %s by the tree and %s by the network, a gap of %s",
				book.Outputs[i], text(y, 10), text(f.Network.Raw[i], 10), text(gap.Abs(gap), 3)))
		}
	}
}
