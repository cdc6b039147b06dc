package main

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/tree"
)

func init() {
	register(&command{
		name: "split", usage: "MODEL [SPEC...] --parts N -o DIR", summary: "divide a build into parts for other machines",
		details: "Writes DIR/part-1.eqp to DIR/part-N.eqp, of about equal work. Each needs no other file:\n" +
			"`eqtree build PART` builds one, and `eqtree join` joins the results.",
		examples: []string{"eqtree split policy.onnx policy.inv --parts 64 -o parts"},
		minArgs:  1, groups: modelFlags | specFlags | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			folder := flags.StringP("output", "o", "", "write the parts to the folder `DIR`")
			parts := flags.Int("parts", 0, "make `N` parts")
			options := defineBuildFlags(flags)
			return func(in *invocation) error { return runSplit(in, *folder, *parts, options) }
		},
	})
	register(&command{
		name: "join", usage: "BUILT... -o TREE", summary: "join built parts into their tree",
		details:  "Takes all built parts of one split, in any order, and writes the very file that `eqtree build`\nwould have written on one machine.",
		examples: []string{"eqtree join built/*.eqb -o policy.eqt"},
		minArgs:  1, groups: workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			output := flags.StringP("output", "o", "", "write the tree to `FILE`")
			return func(in *invocation) error { return runJoin(in, *output) }
		},
	})
}

func runSplit(in *invocation, folder string, parts int, options *tree.BuildOptions) error {
	if folder == "" || !in.flags.Changed("parts") {
		return in.usageError("say how many parts with --parts, and name their folder with -o")
	}
	if in.flags.Changed("max-leaves") && options.Strategy != tree.None && options.Strategy != tree.After {
		in.warn("--max-leaves is not stored in the parts; give it to `eqtree build PART`")
	}
	src, err := in.loadModel(in.args)
	if err != nil {
		return err
	}
	paths, err := src.Split(in.ctx, parts, folder, *options)
	if err != nil {
		return err
	}
	result := struct {
		Domain string   `json:"domain"`
		Parts  []string `json:"parts"`
	}{src.Spec().Summary, paths}
	return in.report(result, func() {
		in.field("parts", fmt.Sprintf("%d, from %s to %s", parts, paths[0], paths[parts-1]))
		in.field("domain", src.Spec().Summary)
	})
}

func runBuildPart(in *invocation, output string, options *tree.BuildOptions) error {
	start := time.Now()
	if len(in.args) > 1 || in.hasSourceFlags() || in.flags.Changed("strategy") || in.flags.Changed("compress") {
		return fmt.Errorf("%s is a part, whose model, domain, strategy and compression `eqtree split` settled; build it alone, without those flags", in.args[0])
	}
	in.noteInput(in.args[0], nil)
	if err := in.checkTreeOutput(output); err != nil {
		return err
	}
	in.watchBuild(options)
	s, err := tree.BuildPart(in.ctx, in.args[0], output, *options)
	if err != nil {
		return err
	}
	result := struct {
		Built   string  `json:"built"`
		Domain  string  `json:"domain"`
		Part    int     `json:"part"`
		Parts   int     `json:"parts"`
		Regions int64   `json:"regions"`
		Seconds float64 `json:"seconds"`
	}{output, s.Domain, s.Number, s.Parts, s.Regions, time.Since(start).Seconds()}
	return in.report(result, func() {
		in.field("built", fmt.Sprintf("%s, part %d of %d", output, s.Number, s.Parts))
		in.field("domain", s.Domain)
		in.field("size", display.Count(s.Regions, "region", "regions"))
		in.field("time", fmt.Sprintf("%.3f s", result.Seconds))
	})
}

func runJoin(in *invocation, output string) error {
	start := time.Now()
	if output == "" {
		return in.usageError("name the tree's file with -o")
	}
	for _, path := range in.args {
		in.noteInput(path, nil)
	}
	if err := in.checkTreeOutput(output); err != nil {
		return err
	}
	var options tree.BuildOptions
	in.watchBuild(&options)
	summary, err := tree.Join(in.ctx, in.args, output, options)
	if err != nil {
		return err
	}
	return in.reportBuild(output, summary, time.Since(start))
}
