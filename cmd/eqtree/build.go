package main

import (
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/tree"
)

func init() {
	register(&command{
		name: "build", usage: "MODEL [SPEC...] [-o TREE]", summary: "build the decision tree that equals a network",
		details: `The tree equals the network exactly on the domain that the SPECs and flags describe. A long build
keeps its work in TREE.partial, from which --resume continues. Given a part from "eqtree split" in
place of MODEL, it builds that part.

A region is a set of inputs on which the network is one affine map, and a branch is dead if no input
of the domain takes it. The strategies vertex (tests a region's corners), simplex (solves linear
programs) and after (prunes the full tree) drop every dead branch, and give the same tree; auto picks
one of the first two. interval drops only some, and none keeps all.

Every level of --compress is exact. prune keeps a leaf for each region, merge also joins siblings that
answer alike, and best also rearranges the rules for fewer leaves.`,
		examples: []string{
			"eqtree build car.pt car.inv -o car.eqt",
			"eqtree build policy.onnx --box -1.2:0.6,-0.07:0.07 --final argmax --compress best",
		},
		minArgs: 1, groups: modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			output := flags.StringP("output", "o", "", "write the tree to `FILE` (default: MODEL's name with .eqt)")
			options := defineBuildFlags(flags)
			flags.BoolVar(&options.Resume, "resume", false, "continue an unfinished build of the same tree")
			return func(in *invocation) error {
				start, err := stream.Start(in.args[0])
				if err != nil {
					return err
				}
				run, ending := runBuild, ".eqt"
				if tree.IsPart(start) {
					run, ending = runBuildPart, ".eqb"
				}
				if !flags.Changed("output") {
					*output = stem(in.args[0]) + ending
				}
				return run(in, *output, options)
			}
		},
	})
}

// defineBuildFlags adds the flags that choose a tree.
func defineBuildFlags(flags *pflag.FlagSet) *tree.BuildOptions {
	options := &tree.BuildOptions{MaxLeaves: tree.DefaultMaxLeaves}
	flags.StringVar((*string)(&options.Strategy), "strategy", string(tree.Auto), "find dead branches by `NAME`: auto, vertex, simplex, interval, after or none")
	flags.StringVar((*string)(&options.Compress), "compress", string(tree.Merge), "compress to `LEVEL`: prune, merge or best")
	flags.Var((*leafLimit)(&options.MaxLeaves), "max-leaves", "give up after visiting `N` regions, such as 1e9")
	return options
}

// A leafLimit is a positive count, which may be typed as 1e9.
type leafLimit int64

func (l *leafLimit) String() string { return strconv.FormatInt(int64(*l), 10) }
func (l *leafLimit) Type() string   { return "count" }

func (l *leafLimit) Set(text string) error {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(v >= 1 && v <= 1e18) || v != float64(int64(v)) {
		return errors.New("give a whole number from 1 to 1e18")
	}
	*l = leafLimit(v)
	return nil
}

func stem(model string) string {
	name := strings.TrimSuffix(filepath.Base(model), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func runBuild(in *invocation, output string, options *tree.BuildOptions) error {
	start := time.Now()
	src, err := in.loadModel(in.args)
	if err != nil {
		return err
	}
	if err := in.checkTreeOutput(output); err != nil {
		return err
	}
	in.watchBuild(options)
	summary, err := src.Build(in.ctx, output, *options)
	if err != nil {
		return err
	}
	return in.reportBuild(output, summary, time.Since(start))
}

func (in *invocation) checkTreeOutput(path string) error {
	if path == "-" {
		return in.usageError("a tree is not text, so it needs a file; `eqtree export` prints one")
	}
	return in.checkOutput(path)
}

// watchBuild gives a build the workers, the warnings and the progress bar. Where no bar
// shows, one line tells of a long wait.
func (in *invocation) watchBuild(options *tree.BuildOptions) {
	const longWait = 60 // seconds
	start, before, told := time.Now(), int64(-1), in.stderr.columns > 0
	options.Workers = in.workers
	options.Warn = in.warn
	options.Progress = func(regions int64, estimate float64) {
		if before < 0 {
			before = regions // a resumed build does not start at 0
		}
		done := float64(regions)
		if done >= estimate || regions == before {
			in.stderr.progress(-1, display.Count(regions, "region", "regions"))
			return
		}
		seconds := time.Since(start).Seconds() * (estimate - done) / float64(regions-before)
		text := fmt.Sprintf("%s of about %s regions, about %s left", display.Grouped(strconv.FormatInt(regions, 10)), display.Roughly(estimate), display.Duration(seconds))
		if in.stderr.progress(done/estimate, text); !told && seconds > longWait {
			told = true
			in.warn(notation.Note + text)
		}
	}
}

func (in *invocation) reportBuild(output string, s *tree.Summary, elapsed time.Duration) error {
	result := struct {
		Tree           string       `json:"tree"`
		Domain         string       `json:"domain"`
		Leaves         int64        `json:"leaves"`
		Nodes          int64        `json:"nodes"`
		Depth          int          `json:"depth"`
		FullNodes      string       `json:"full_nodes"`
		Stages         []tree.Stage `json:"stages"`
		PrunedLinear   int64        `json:"pruned_linear"`
		PrunedBoolean  int64        `json:"pruned_boolean"`
		LPCalls        int64        `json:"lp_calls"`
		Pivots         int64        `json:"pivots"`
		SATCalls       int64        `json:"sat_calls"`
		ExactFallbacks int64        `json:"exact_fallbacks"`
		Seconds        float64      `json:"seconds"`
	}{
		output, s.Domain, s.Leaves, s.Nodes, s.Depth, s.FullNodes.String(), s.Stages, s.PrunedLinear, s.PrunedBoolean,
		s.LPCalls, s.Pivots, s.SATCalls, s.ExactFallbacks, elapsed.Seconds(),
	}
	grouped := func(n int64) string { return display.Grouped(strconv.FormatInt(n, 10)) }
	return in.report(result, func() {
		in.field("tree", output)
		in.field("domain", s.Domain)
		in.field("size", fmt.Sprintf("%s of the full tree's %s; %s, depth %d",
			display.Count(s.Nodes, "node", "nodes"), fullSize(s.FullNodes), display.Count(s.Leaves, "leaf", "leaves"), s.Depth))
		if len(s.Stages) > 1 {
			stages := []string{grouped(s.Stages[0].Leaves) + " visited"}
			for _, stage := range s.Stages[1:] {
				stages = append(stages, grouped(stage.Leaves)+" after "+stage.Name)
			}
			in.field("leaves", strings.Join(stages, ", "))
		}
		in.field("pruned", fmt.Sprintf("%s by linear constraints, %s by Boolean reasoning", display.Count(s.PrunedLinear, "branch", "branches"), grouped(s.PrunedBoolean)))
		in.field("time", fmt.Sprintf("%.3f s", elapsed.Seconds()))
	})
}

// fullSize writes a count that is one less than a power of two.
func fullSize(nodes *big.Int) string {
	if nodes.BitLen() > 40 {
		return fmt.Sprintf("2^%d - 1", nodes.BitLen())
	}
	return display.Grouped(nodes.String())
}
