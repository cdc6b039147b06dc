package main

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/notation"
	"eqtree/tree"
	"eqtree/verify"
	"eqtree/verify/check"
)

func init() {
	register(&command{
		name:    "check",
		usage:   "TREE [SPEC...] [--model MODEL]",
		summary: "prove that a tree equals its network, or keeps its bound",
		details: `The proof covers every point of the domain, and shares no search or geometry with build.
The domain is the tree's own. SPECs or --box replace it, and --assume or --fix narrow it.
A --box of only some inputs narrows it too.
A tree that is not its network exits 1, with the leaf and an input where they differ.
Of a simplified tree it proves each leaf's bound again. An input beyond a bound exits 1,
and a bound that is neither proved nor refuted exits 3.`,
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
	one, many := "region", "regions"
	if src.Tree().Simplified() != nil {
		one, many = "part", "parts"
	}
	options := in.optionsWith(in.args[1:])
	options.Warn = func(message string) {
		if !strings.HasPrefix(message, notation.Note) { // loadTree has printed that
			in.warn(message)
		}
	}
	var proved atomic.Int64
	result, err := eqtree.Check(in.ctx, in.args[0], eqtree.CheckOptions{
		Options: options, Model: modelPath, Workers: in.workers,
		Progress: func(regions int64) {
			proved.Store(regions)
			in.stderr.progress(-1, display.Count(regions, one, many)+" proved")
		},
	})
	if err != nil && errors.Is(err, in.ctx.Err()) {
		return fmt.Errorf("%w; it had got through about %s, for a tree of %s", err, display.Count(proved.Load(), one, many), display.Count(src.Tree().Leaves(), "leaf", "leaves"))
	} else if err != nil {
		return err
	}
	in.named = result.Spec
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
	Parts          int64                `json:"parts,omitempty"`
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
	Bound   *float64    `json:"bound,omitempty"`
	Error   *float64    `json:"error,omitempty"`
}

type checkAnswer struct {
	Action  *int      `json:"action,omitempty"`
	Raw     []float64 `json:"raw,omitempty"`
	Exact   []string  `json:"exact,omitempty"`
	Outputs []float64 `json:"outputs,omitempty"`
}

func newCheckReport(result *check.Result, withModel bool, elapsed time.Duration) checkReport {
	report := checkReport{
		Verdict: "passed", Domain: result.Spec.Text, Leaves: result.Leaves, Regions: result.Regions, Seconds: elapsed.Seconds(),
		Certificates: map[string]int64{"rounded": result.RoundedCertificates, "exact": result.ExactCertificates},
	}
	if result.Simplified != nil {
		report.Parts = result.Simplified.Parts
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
		out.Outputs = a.Outputs
		if out.Raw, out.Exact = checkNumbers(a.Raw); a.Action >= 0 {
			out.Action = &a.Action
		}
		return out
	}
	if f.Input != nil {
		inputs, texts := checkNumbers(f.Input)
		report.Counterexample = &checkCounterexample{Leaf: f.Leaf, Path: checkPath(f.Path), Inputs: inputs, Exact: texts, Tree: answer(f.Tree), Network: answer(f.Network)}
	}
	if f.Excess != nil {
		report.Counterexample.Bound, report.Counterexample.Error = &f.Excess.Bound, &f.Excess.Error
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
	switch s := result.Simplified; {
	case f == nil && s != nil && math.IsInf(s.Bound, 0):
		in.field("passed", in.args[0]+" is not its network, and has a leaf that claims no bound on its error; any other keeps its own")
	case f == nil && s != nil:
		in.field("passed", fmt.Sprintf("%s is not its network, but errs by at most %s on the whole domain", in.args[0], display.Float(s.Bound)))
	case f == nil:
		in.field("passed", in.args[0]+" equals its network on the whole domain")
	case f.Mismatch != "":
		in.field("FAILED", fmt.Sprintf("%s does not hold the network of %s:", in.args[0], modelPath), f.Mismatch,
			"if that is the right file, give the flags that "+checkMaker(result)+" read it with, such as --final")
	case s != nil:
		in.field("FAILED", in.args[0]+" is farther from its network than it claims")
	default:
		in.field("FAILED", in.args[0]+" differs from its network")
	}
	var witness *verify.Witness
	if f != nil && f.Input != nil {
		witness = &verify.Witness{Inputs: f.Input}
	}
	in.printDomain(result.Spec, witness)
	if renamed, err := t.Renamed(result.Spec); err == nil {
		t = renamed
	}
	if own := t.Spec().Summary; own != result.Spec.Summary {
		in.field("built for", own)
	}
	if modelPath != "" && (f == nil || f.Mismatch == "") {
		in.field("model", "the tree holds the network of "+modelPath+", weight for weight")
	}
	if f == nil {
		in.field("proof", display.Count(result.Leaves, "leaf", "leaves")+", "+checkEffort(result))
		in.field("time", fmt.Sprintf("%.3f s", seconds))
	} else if f.Input != nil {
		checkPrintFailure(in, notation.New(result.Spec, t.Network()), f)
	}
}

func checkMaker(result *check.Result) string {
	if result.Simplified != nil {
		return "simplify"
	}
	return "build"
}

func checkEffort(result *check.Result) string {
	if s := result.Simplified; s != nil {
		return "each within its own bound, in " + display.Count(s.Parts, "part", "parts")
	}
	return fmt.Sprintf("%s, %s (%d in exact arithmetic)", display.Count(result.Regions, "region", "regions"),
		display.Count(result.RoundedCertificates+result.ExactCertificates, "certificate", "certificates"), result.ExactCertificates)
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
	} else if f.Excess != nil {
		in.field("tree", checkOutputs(book, f.Tree))
		in.field("network", checkOutputs(book, f.Network))
	}
	if e := f.Excess; e != nil {
		in.field("error", fmt.Sprintf("%s, where the leaf claims at most %s", checkAbove(e.Error, e.Bound), display.Float(e.Bound)))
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

func checkOutputs(book *notation.Book, a check.Answer) string {
	var rounded []float64
	for _, y := range a.Outputs {
		rounded = append(rounded, exact.Significant(y, 10))
	}
	return display.Values(book.Outputs, rounded)
}

// checkAbove rounds v, but not so far that it no longer looks larger than bound.
func checkAbove(v, bound float64) string {
	digits := display.DefaultDigits
	for digits < display.MaxDigits && exact.Significant(v, digits) <= bound {
		digits++
	}
	return display.Float(exact.Significant(v, digits))
}
