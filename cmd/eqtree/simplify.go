package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/describe"
	"eqtree/internal/display"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/tree"
)

func init() {
	register(&command{
		name: "simplify", usage: "SOURCE [SPEC...] (--leaves K | --error E | --prove FILE) [--points FILE] [-o TREE]",
		summary: "fit a small tree, and prove how far it is from the network",
		details: `The tree is not the network. Its error is the largest difference in an output, or for actions the
best score minus the score of the tree's action, and a bound on it is proved for the whole domain,
which must be bounded. With --leaves or --prove, a --timeout is spent on tightening that bound.`,
		examples: []string{
			"eqtree simplify car.pt car.inv --error 0.05 -o small.eqt",
			"eqtree simplify lander.zip --leaves 8 --points episodes.csv",
		},
		minArgs: 1, groups: modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			var options eqtree.SimplifyOptions
			flags.IntVar(&options.Leaves, "leaves", 0, "find the most faithful tree of at most `K` leaves")
			flags.Float64Var(&options.Error, "error", 0, "find as few leaves as possible for a proved error of at most `E`")
			given := flags.String("prove", "", "fit nothing, but bound the error of the tree in `FILE`, which is JSON as export writes it")
			recorded := definePoints(flags, "to fit the leaves to, and to bound the inputs that nothing else does")
			flags.BoolVar(&options.WeighGaps, "weigh-gaps", false, "with --leaves, count a wrong action by how far its score is below the best")
			flags.Uint64Var(&options.Seed, "seed", 0, "the random seed `S` of the search (default 0)")
			output := flags.StringP("output", "o", "", "write the tree to `FILE` (default: SOURCE's name with -small.eqt)")
			return func(in *invocation) error {
				switch leaves, bound := flags.Changed("leaves"), flags.Changed("error"); {
				case flags.Changed("prove") && (leaves || bound || *given == ""):
					return in.usageError("--prove takes the file of a tree and keeps that as it is, so give neither --leaves nor --error")
				case leaves && bound:
					return in.usageError("give --leaves or --error, not both: each decides the other")
				case !leaves && !bound && *given == "":
					return in.usageError("give --leaves K for a tree of that size, or --error E for a tree that close to the network")
				case leaves && options.Leaves < 1:
					return in.usageError("--leaves is %d, but a tree has at least 1 leaf", options.Leaves)
				}
				if !flags.Changed("output") {
					*output = stem(in.args[0]) + "-small.eqt"
				}
				return runSimplify(in, *output, *given, recorded, options)
			}
		},
	})
}

func runSimplify(in *invocation, output, given string, recorded *pointsFlag, options eqtree.SimplifyOptions) error {
	start := time.Now()
	policy, err := in.load(in.args)
	if err != nil {
		return err
	}
	table, err := recorded.read(in, policy)
	if err != nil {
		return err
	}
	if given != "" {
		file, err := stream.Call(in.ctx, func() (invariants.Source, error) { return invariants.ReadSource(given) })
		if err != nil {
			return err
		}
		in.noteInput(given, nil)
		options.Prove = append([]byte{}, file.Data...) // an empty file is not nil
	}
	if err := in.checkTreeOutput(output); err != nil {
		return err
	}
	options.Points, options.PointName = table.Values(), table.Place
	options.Workers, options.Progress = in.workers, in.stderr.progress
	report, err := policy.Simplify(in.ctx, output, options)
	if err != nil {
		return err
	}
	t, err := tree.Open(output)
	if err != nil {
		return err
	}
	defer t.Close()
	return in.reportSimplify(output, t, report, len(options.Points), time.Since(start))
}

func (in *invocation) reportSimplify(output string, t *tree.Tree, report *eqtree.SimplifyReport, points int, elapsed time.Duration) error {
	result := struct {
		Tree     string   `json:"tree"`
		Domain   string   `json:"domain"`
		Recorded []string `json:"recorded_ranges,omitempty"`
		Leaves   int64    `json:"leaves"`
		Nodes    int64    `json:"nodes"`
		Depth    int      `json:"depth"`
		*describe.Summary
		MeanError    *float64 `json:"mean_error,omitempty"`
		LargestError *float64 `json:"largest_error,omitempty"`
		Seconds      float64  `json:"seconds"`
	}{output, t.Spec().Summary, report.Recorded, t.Leaves(), 2*t.Leaves() - 1, t.Depth(), describe.Summarize(t), report.MeanError, report.LargestError, elapsed.Seconds()}
	return in.report(result, func() {
		in.field("tree", output+": simplified, and not the network")
		in.field("domain", result.Domain)
		if report.Recorded != nil {
			in.field("", "with the recorded range of "+strings.Join(report.Recorded, ", "))
		}
		in.field("size", fmt.Sprintf("%s, depth %d", display.Count(result.Leaves, "leaf", "leaves"), result.Depth))
		claims, inside := describe.Claims(t.Simplified()), t.Simplified().Points
		if report.MeanError != nil {
			claims = append(claims, [2]string{"Sampled", fmt.Sprintf("an error of %s on average and %s at most, at the %s",
				describe.Seen(*report.MeanError), describe.Seen(*report.LargestError), display.Count(inside, "point", "points"))})
		}
		if inside < points {
			claims[len(claims)-1][1] += "; " + describe.Share(points-inside, points) + " of those given lie outside the domain"
		}
		for _, claim := range claims {
			in.field(strings.ToLower(claim[0]), claim[1])
		}
		in.field("time", fmt.Sprintf("%.3f s", elapsed.Seconds()))
	})
}
