package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/tree"
)

func init() {
	register(&command{
		name:    "info",
		usage:   "SOURCE [SPEC...]",
		summary: "show what was read, assumed and left unused",
		details: "Run it on a new model first, to see that eqtree reads the network that you mean.\nOn a tree, it also confirms the file's checksums.",
		examples: []string{
			"eqtree info car.pt car.inv",
			"eqtree info agent.zip --estimate",
			"eqtree info car.eqt --points episodes.csv --json",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			estimate := flags.Bool("estimate", false, "guess the size of the tree and the time to build it, in a few seconds")
			points := definePoints(flags, "to tell how many regions hold most of them")
			return func(in *invocation) error { return runInfo(in, *estimate, points) }
		},
	})
}

type infoResult struct {
	Kind   string   `json:"kind"`
	Format string   `json:"format"`
	Widths []int    `json:"widths"`
	Units  int      `json:"units"`
	Curves []string `json:"curves,omitempty"`
	describe.Ending
	Inputs     []string `json:"inputs"`
	Outputs    []string `json:"outputs"`
	Actions    []string `json:"actions,omitempty"`
	Domain     string   `json:"domain"`
	Asserts    int      `json:"asserts"`
	Understood []string `json:"understood"`
	Unused     []string `json:"unused"`
	*infoEstimate
	Points *infoPoints `json:"points,omitempty"`
	*infoTree
}

type infoTree struct {
	Leaves        int64 `json:"leaves"`
	Nodes         int64 `json:"nodes"`
	Depth         int   `json:"depth"`
	FormatVersion int   `json:"format_version"`
}

func runInfo(in *invocation, estimate bool, points *pointsFlag) error {
	src, err := in.loadAsWritten(in.args)
	if err != nil {
		return err
	}
	if err := src.Validate(in.ctx); err != nil {
		return err
	}
	result := describeSource(src)
	if t := src.Tree(); t != nil {
		if err := stream.Do(in.ctx, t.ConfirmChecksums); err != nil {
			return err
		}
		result.Kind, result.infoTree = "tree", &infoTree{t.Leaves(), 2*t.Leaves() - 1, t.Depth(), t.FormatVersion()}
	}
	if estimate {
		guess, err := src.EstimateBuild(in.ctx)
		if err != nil {
			return err
		}
		whole := func(v float64) float64 { return min(math.Round(v), math.MaxFloat64) }
		result.infoEstimate = &infoEstimate{whole(guess.Leaves), whole(guess.Regions), min(guess.Seconds, math.MaxFloat64), guess.Unfinished}
	}
	if result.Points, err = describePoints(in, src, points); err != nil {
		return err
	}
	return in.report(result, func() { result.print(in, src) })
}

func describeSource(src *eqtree.Policy) *infoResult {
	net, spec := src.Model().Network, src.Spec()
	if src.Tree() != nil {
		net = describe.Source(src.Tree())
	}
	r := &infoResult{
		Kind: "model", Format: src.Model().Format, Widths: []int{net.Inputs()}, Ending: describe.EndingOf(src.Tree(), net),
		Inputs: notation.InputNames(spec), Outputs: notation.OutputNames(spec), Actions: spec.Actions, Domain: spec.Text, Asserts: len(spec.Asserts),
		Understood: orEmpty(src.Model().Understood), Unused: orEmpty(src.Model().Unused),
	}
	if net.Curved != nil {
		r.Widths, r.Curves = expr.Of(net).Widths(), net.Curved.Curves()
	}
	for _, l := range net.Layers {
		r.Widths = append(r.Widths, l.Out)
		for _, slope := range l.Slopes {
			if slope != 1 {
				r.Units++
			}
		}
	}
	return r
}

var mentionsClip = regexp.MustCompile(`\bclip(s|ped)? to `)

func (r *infoResult) print(in *invocation, src *eqtree.Policy) {
	if t := r.infoTree; t != nil {
		in.field("tree", fmt.Sprintf("%s (format version %d, checksums confirmed)", in.args[0], t.FormatVersion))
		in.field("size", fmt.Sprintf("%s, %s, depth %d", display.Count(t.Leaves, "leaf", "leaves"), display.Count(t.Nodes, "node", "nodes"), t.Depth))
		if s := simplificationOf(src); s != nil {
			in.field("simplified", "it is not the network below, but approximates it")
			for _, claim := range describe.Claims(s) {
				in.field("  "+strings.ToLower(claim[0]), claim[1])
			}
		}
	} else {
		in.field("model", fmt.Sprintf("%s (%s)", in.args[0], r.Format))
	}
	widths := make([]string, len(r.Widths))
	for i, width := range r.Widths {
		widths[i] = strconv.Itoa(width)
	}
	units := display.Count(r.Units, "unit that can become a rule", "units that can become rules")
	if r.Curves != nil {
		units = strings.Join(r.Curves, " and ") + " inside, so it has no exact tree"
	} else if src.Model().Network.Curved != nil {
		units = "too many units for an exact tree"
	}
	in.field("network", strings.Join(widths, "-")+", with "+units)
	if slices.ContainsFunc(r.Understood, mentionsClip.MatchString) {
		in.field("", "clips, and any normalisation before one, count as layers here")
	}
	in.field("final step", r.finalStep(simplificationOf(src)))
	in.field("inputs", display.Abridge(r.Inputs))
	in.field("outputs", display.Abridge(r.Outputs))
	if r.Actions != nil {
		in.field("actions", display.Abridge(r.Actions))
	}
	in.field("domain", notation.Domain(src.Spec())...)
	if states := notation.StateNames(src.Spec()); len(states) > 0 {
		in.field("loop", "moves "+display.Abridge(states)+", with a period of "+exact.String(src.Spec().Loop.Period))
	}
	if r.Asserts > 0 {
		in.field("asserts", fmt.Sprintf("%d, for `eqtree verify`", r.Asserts))
	}
	in.field("understood", r.Understood...)
	in.field("assumed", orNothing(in.assumed)...)
	if r.infoTree == nil {
		in.field("unused", orNothing(r.Unused)...)
	}
	if r.Points != nil {
		r.Points.print(in)
	}
	if r.infoEstimate != nil {
		in.field("estimate", r.lines()...)
	}
}

// An infoEstimate is capped at the largest float64, since JSON has no infinity.
type infoEstimate struct {
	EstimatedLeaves  float64 `json:"estimated_leaves"`
	EstimatedRegions float64 `json:"estimated_regions"`
	EstimatedSeconds float64 `json:"estimated_seconds"`
	Unfinished       bool    `json:"estimate_unfinished,omitempty"`
}

func (e *infoEstimate) lines() []string {
	about := "about "
	if e.Unfinished || e.EstimatedLeaves == math.MaxFloat64 {
		about = "over "
	}
	lines := []string{
		about + display.Roughly(e.EstimatedLeaves) + " leaves under --compress prune, guessed from random paths through the tree",
		"a default build visits " + about + display.Roughly(e.EstimatedRegions) + " regions, in " + about + display.Duration(e.EstimatedSeconds) + " on one core",
	}
	if e.Unfinished || e.EstimatedRegions > tree.DefaultMaxLeaves {
		lines = append(lines, "too many to build: tighten the invariants, fix some inputs with --fix, fit a small tree", "with `simplify`, or use `verify` and `reach`, which need no tree")
	}
	return lines
}

func (r *infoResult) finalStep(s *tree.Simplification) string {
	list := func(values []float64) string {
		texts := make([]string, len(values))
		for i, v := range values {
			texts[i] = display.Float(v)
		}
		return display.Abridge(texts)
	}
	text := string(r.Final)
	if r.Scale != nil {
		text += fmt.Sprintf(", then scale %s and offset %s", list(r.Scale), list(r.Offset))
	}
	if s != nil && s.Lower != nil {
		text += fmt.Sprintf("; the tree then clips from %s to %s", list(s.Lower), list(s.Upper))
	}
	return text
}

func orNothing(lines []string) []string {
	if len(lines) == 0 {
		return []string{"nothing"}
	}
	return lines
}
