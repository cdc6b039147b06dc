package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/invariants"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "reach",
		usage:   "SOURCE [SPEC...]",
		summary: "find the exact range of each output, and the reachable actions",
		details: `Each end of a range is the infimum or supremum on the domain, rounded outward, with an input that
attains it. A round bracket marks an end that no input attains. No tree is built. Where an end depends
on a curve, such as a hidden tanh, it is found to within --precision. After a timeout, what was proved
so far is still printed.`,
		examples: []string{
			"eqtree reach car.onnx car.inv",
			"eqtree reach car.onnx car.inv --of 'velocity + 0.0015 * force'",
			"eqtree reach car.onnx loop.inv --steps 100 -o reached.inv",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag | againstFlag | otherFlags,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			terms := flags.StringArray("of", nil, "find the range of `TERM` in place of the outputs; repeatable")
			precision := flags.Float64("precision", 0, "allow the relative error `P` in an end that depends on a curve; it is absolute for ends within ±1 (default 1e-6)")
			steps := defineSteps(flags, "prove ranges for the states of the closed loop at each of `K` control steps, or with inf for ever")
			output := flags.StringP("output", "o", "", "with --steps, write an invariant `FILE` that holds every input that the loop can reach, for build to prune with")
			return func(in *invocation) error {
				switch {
				case *steps < 0 && flags.Changed("output"):
					return in.usageError("-o writes what a closed loop reaches, so it needs --steps")
				case *steps < 0:
					return runReach(in, *terms, *precision)
				case *terms != nil || flags.Changed("precision") || in.options.Against != "":
					return in.usageError("--steps gives the ranges of the states, and takes no --of, --precision or --against")
				}
				return runTube(in, *steps, *output)
			}
		},
	})
}

func runReach(in *invocation, terms []string, precision float64) error {
	started := time.Now()
	src, err := in.loadAsWritten(in.args)
	if err != nil {
		return err
	}
	options := eqtree.ReachOptions{Options: verifyOptions(in), Of: terms}
	options.Precision = precision
	reachable, stopped := src.Reach(in.ctx, options)
	if reachable == nil || reachable.Ranges == nil && reachable.Unfinished == nil && reachable.Actions == nil && reachable.OpenActions == nil {
		return stopped
	}
	result := reachReport{Complete: stopped == nil, Domain: src.Spec().Text, Outputs: []reachRange{}, Seconds: time.Since(started).Seconds()}
	for _, r := range reachable.Ranges {
		entry := reachRange{Name: r.Name, MinAttained: r.Min.Attained, MaxAttained: r.Max.Attained, Approximate: r.Min.Approximate || r.Max.Approximate}
		entry.Min, entry.Argmin, entry.ArgminExact = reachEnd(r.Min.Value, r.Min.At)
		entry.Max, entry.Argmax, entry.ArgmaxExact = reachEnd(r.Max.Value, r.Max.At)
		result.Outputs = append(result.Outputs, entry)
	}
	for _, r := range reachable.Unfinished {
		result.Unfinished = append(result.Unfinished, reachUnfinished{r.Name, newReachStanding(r.Min), newReachStanding(r.Max)})
	}
	result.Actions = newReachActions(src.Spec(), reachable.Actions)
	if open := reachable.OpenActions; open != nil {
		result.OpenActions = &reachOpenActions{orEmpty(newReachActions(src.Spec(), open.Found)), src.Spec().Actions[open.Decided:]}
	}
	if err := in.report(result, func() { reachPrint(in, src.Spec(), reachable, result.Seconds) }); err != nil {
		return err
	}
	return stopped
}

type reachReport struct {
	Complete    bool              `json:"complete"`
	Domain      string            `json:"domain"`
	Outputs     []reachRange      `json:"outputs"`
	Actions     []reachAction     `json:"actions,omitempty"`
	Unfinished  []reachUnfinished `json:"unfinished,omitempty"`
	OpenActions *reachOpenActions `json:"unfinished_actions,omitempty"`
	Seconds     float64           `json:"seconds"`
}

// reachOpenActions is apart from the actions, where one that is left out is proved never to be taken.
type reachOpenActions struct {
	Found   []reachAction `json:"found"`
	Unknown []string      `json:"unknown"`
}

type reachUnfinished struct {
	Name string        `json:"name"`
	Min  reachStanding `json:"min"`
	Max  reachStanding `json:"max"`
}

type reachStanding struct {
	Proved *float64  `json:"proved"`
	Seen   *float64  `json:"seen,omitempty"`
	Inputs []float64 `json:"inputs,omitempty"`
	Narrow []string  `json:"narrow"`
}

func newReachStanding(end verify.OpenEnd) reachStanding {
	s := reachStanding{Narrow: orEmpty(end.Narrow)}
	if s.Proved, s.Inputs, _ = reachEnd(end.Proved, end.At); end.At != nil {
		s.Seen = &end.Seen
	}
	return s
}

type reachRange struct {
	Name        string    `json:"name"`
	Min         *float64  `json:"min"`
	MinAttained bool      `json:"min_attained"`
	Argmin      []float64 `json:"argmin,omitempty"`
	ArgminExact []string  `json:"argmin_exact,omitempty"`
	Max         *float64  `json:"max"`
	MaxAttained bool      `json:"max_attained"`
	Argmax      []float64 `json:"argmax,omitempty"`
	ArgmaxExact []string  `json:"argmax_exact,omitempty"`
	Approximate bool      `json:"approximate,omitempty"`
}

type reachAction struct {
	Index   int       `json:"index"`
	Name    string    `json:"name"`
	Example []float64 `json:"example"`
	Exact   []string  `json:"exact"`
}

func newReachActions(spec *invariants.Spec, examples []*verify.Witness) (actions []reachAction) {
	for _, w := range examples {
		example, texts := checkNumbers(w.Inputs)
		actions = append(actions, reachAction{w.Action, spec.Actions[w.Action], example, texts})
	}
	return actions
}

func reachEnd(end float64, at *verify.Witness) (value *float64, inputs []float64, texts []string) {
	if !math.IsInf(end, 0) {
		value = &end
	}
	if at != nil {
		inputs, texts = checkNumbers(at.Inputs)
	}
	return value, inputs, texts
}

func reachPrint(in *invocation, spec *invariants.Spec, reachable *verify.Reachable, seconds float64) {
	where := func(w *verify.Witness) string { return witnessPlace(spec, w) }
	if reachable.Actions != nil {
		printActions(in, spec, reachable.Actions, spec.Outputs)
	} else if open := reachable.OpenActions; open != nil {
		printActions(in, spec, open.Found, open.Decided)
	}
	witnesses := slices.Clone(reachable.Actions)
	for _, r := range reachable.Ranges {
		witnesses = append(witnesses, r.Min.At, r.Max.At)
		in.field("range", r.Name+" in "+reachInterval(r))
		for i, end := range []verify.End{r.Min, r.Max} {
			switch label := []string{"  min", "  max"}[i]; {
			case end.Approximate:
				in.field(label, "reached to within about "+display.Float(end.Precision)+" at "+where(end.At))
			case end.Attained:
				in.field(label, "at "+where(end.At))
			}
		}
	}
	for _, r := range reachable.Unfinished {
		witnesses = append(witnesses, r.Min.At, r.Max.At)
		in.field("unfinished", r.Name+" is proved to lie within ["+display.Float(r.Min.Proved)+", "+display.Float(r.Max.Proved)+"]")
		for i, end := range []verify.OpenEnd{r.Min, r.Max} {
			if end.At != nil {
				in.field([]string{"  lowest", "  highest"}[i], display.Float(end.Seen)+" was seen at "+where(end.At))
			}
			if end.Narrow != nil {
				in.field("  narrow", strings.Join(end.Narrow, ", "))
			}
		}
	}
	in.printDomain(spec, witnesses...)
	in.field("time", fmt.Sprintf("%.3f s", seconds))
}

// printActions knows nothing of the actions from the index decided on.
func printActions(in *invocation, spec *invariants.Spec, examples []*verify.Witness, decided int) {
	for action, name := range spec.Actions {
		switch {
		case action >= decided:
			in.field("unknown", "whether any input leads to "+name)
		case len(examples) == 0 || examples[0].Action != action:
			in.field("never", name)
		default:
			in.field("action", name+", as at "+witnessPlace(spec, examples[0]))
			examples = examples[1:]
		}
	}
}

func reachInterval(r verify.Range) string {
	lower, upper := "(-inf", "inf)"
	if r.Min.Attained || r.Min.Approximate {
		lower = "[" + display.Float(r.Min.Value)
	} else if !math.IsInf(r.Min.Value, 0) {
		lower = "(" + display.Float(r.Min.Value)
	}
	if r.Max.Attained || r.Max.Approximate {
		upper = display.Float(r.Max.Value) + "]"
	} else if !math.IsInf(r.Max.Value, 0) {
		upper = display.Float(r.Max.Value) + ")"
	}
	return lower + ", " + upper
}
