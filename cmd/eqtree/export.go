package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/tree"
	"eqtree/tree/export"
)

// An exportFormat is one value of export's --format.
type exportFormat struct {
	name    string
	endings []string // of -o, with the dot, that imply the format
	// flags define what the format takes besides -o; any other flag is refused.
	// Formats may share a flag, so its value is read back from in.flags.
	flags []func(*pflag.FlagSet)
	write exportFunc
}

type exportFunc func(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error

var exportFormats []exportFormat

func registerFormat(f exportFormat) { exportFormats = append(exportFormats, f) }

// exportWith adapts a function of package export that needs no further flags.
func exportWith(write func(context.Context, io.Writer, *tree.Tree, export.Options) error) exportFunc {
	return func(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error {
		return write(in.ctx, w, t, options)
	}
}

// These define the flags behind export.Options.

func maxDepthFlag(flags *pflag.FlagSet) {
	flags.Int("max-depth", 0, "fold the subtrees below `N` rules")
}

func showPrunedFlag(flags *pflag.FlagSet) {
	flags.Bool("show-pruned", false, "draw the dead branches of a small tree, and why each died")
}

func digitsFlag(flags *pflag.FlagSet) {
	flags.Int("digits", 0, "show at least `N` significant digits (default 5)")
}

// recordedFlag only marks a format as taking --points, which setupExport defines.
func recordedFlag(flags *pflag.FlagSet) { definePoints(flags, "") }

func visitedFlag(flags *pflag.FlagSet) { defineVisited(flags, new(bool), "fold away") }

func init() {
	register(&command{
		name:    "export",
		usage:   "TREE [SPEC...] [--format F] [-o FILE]",
		summary: "write a tree as text, data, a picture or code",
		details: `Without --format, the ending of -o names the format; without either, it is text.
A SPEC names or renames the inputs, outputs and actions. The domain stays the tree's own.`,
		examples: []string{
			"eqtree export car.eqt --format text --max-depth 3",
			"eqtree export car.eqt -o car.json",
			"eqtree export car.eqt names.inv -o car.html",
			"eqtree export car.eqt --points episodes.csv --visited -o car.svg",
		},
		minArgs: 1,
		groups:  timeoutFlag | jsonFlag,
		setup:   setupExport,
	})
	registerFormat(exportFormat{name: "text", endings: []string{".txt", ".text"}, flags: []func(*pflag.FlagSet){maxDepthFlag, digitsFlag, recordedFlag, visitedFlag}, write: exportWith(export.Text)})
	registerFormat(exportFormat{name: "json", endings: []string{".json"}, flags: []func(*pflag.FlagSet){recordedFlag}, write: exportJSON})
}

func setupExport(flags *pflag.FlagSet) func(*invocation) error {
	name := flags.StringP("format", "f", "", "the format `F`: "+strings.Join(formatNames(""), ", "))
	output := flags.StringP("output", "o", "-", "write to `FILE`; - is stdout")
	recorded := definePoints(flags, "to show how many come to each leaf; for "+strings.Join(formatNames("points"), ", "))
	for _, format := range exportFormats {
		format.flagSet().VisitAll(func(f *pflag.Flag) {
			if flags.Lookup(f.Name) == nil {
				f.Usage += "; for " + strings.Join(formatNames(f.Name), ", ")
				flags.AddFlag(f)
			}
		})
	}
	return func(in *invocation) error {
		for _, spec := range in.args[1:] {
			if _, err := chooseFormat(in, "", spec); err == nil && !stream.IsRegular(spec) {
				return in.usageError("there is no spec %s; -o names the output", spec)
			}
		}
		format, err := chooseFormat(in, *name, *output)
		if err != nil {
			return err
		}
		return runExport(in, format, *output, recorded)
	}
}

func runExport(in *invocation, format exportFormat, output string, recorded *pointsFlag) error {
	options, err := exportOptions(in, format)
	if err != nil {
		return err
	}
	src, err := in.loadTree(in.args[0], in.args[1:]...)
	if err == nil {
		src, err = src.Renamed(in.ctx)
	}
	if err != nil {
		return err
	}
	t := src.Tree()
	// Damage must show before half of an export has gone to stdout.
	if err := stream.Do(in.ctx, t.ConfirmChecksums); err != nil {
		return err
	}
	if _, options.Visits, err = recorded.visits(in, src); err != nil {
		return err
	}
	in.reported = output == "-"
	if err := in.writeOutput(output, func(w io.Writer) error {
		return stream.Fill(in.ctx, w, func(w io.Writer) error { return format.write(in, w, t, options) })
	}); err != nil || output == "-" {
		return err
	}
	return in.report(map[string]any{"format": format.name, "output": output, "leaves": t.Leaves(), "domain": t.Spec().Text}, func() {})
}

func exportJSON(in *invocation, w io.Writer, t *tree.Tree, options export.Options) error {
	members, err := in.envelope()
	if err != nil {
		return err
	}
	options.Metadata = slices.Concat([]byte("{"), members, []byte("}"))
	return export.JSON(in.ctx, w, t, options)
}

func chooseFormat(in *invocation, name, output string) (exportFormat, error) {
	all := formatNames("")
	switch {
	case name != "":
	case output != "-":
		ending := strings.ToLower(filepath.Ext(output))
		i := slices.IndexFunc(exportFormats, func(f exportFormat) bool { return slices.Contains(f.endings, ending) })
		if i < 0 {
			return exportFormat{}, fmt.Errorf("the ending of %s names no format; add --format with one of %s", output, strings.Join(all, ", "))
		}
		name = exportFormats[i].name
	case in.json:
		name = "json"
	default:
		name = "text"
	}
	i := slices.Index(all, strings.ToLower(name))
	switch {
	case i < 0 && display.Nearest(name, all) != "":
		return exportFormat{}, fmt.Errorf("there is no format %q; did you mean %s?", name, display.Nearest(name, all))
	case i < 0:
		return exportFormat{}, fmt.Errorf("there is no format %q; the formats are %s", name, strings.Join(all, ", "))
	case in.json && output == "-" && all[i] != "json":
		return exportFormat{}, fmt.Errorf("--json and --format %s both need stdout; add -o FILE", name)
	}
	return exportFormats[i], nil
}

func exportOptions(in *invocation, format exportFormat) (options export.Options, err error) {
	in.flags.Visit(func(f *pflag.Flag) {
		if takers := formatNames(f.Name); len(takers) > 0 && !slices.Contains(takers, format.name) {
			err = fmt.Errorf("--%s does not apply to the format %s, only to %s", f.Name, format.name, strings.Join(takers, ", "))
		}
	})
	count := func(name string, most int) (n int) {
		if err == nil && in.flags.Changed(name) {
			if n, err = parseCount(in.flags.Lookup(name).Value.String(), most); err != nil {
				err = fmt.Errorf("--%s: %w", name, err)
			}
		}
		return n
	}
	options.MaxDepth = count("max-depth", treefile.MaxDepth)
	options.Digits = count("digits", display.MaxDigits)
	options.ShowPruned, _ = in.flags.GetBool("show-pruned") // false where no format has it
	options.VisitedOnly, _ = in.flags.GetBool("visited")
	return options, err
}

func (f exportFormat) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet(f.name, pflag.ContinueOnError)
	for _, define := range f.flags {
		define(flags)
	}
	return flags
}

// formatNames lists the formats that take the flag, or all for "".
func formatNames(flag string) (names []string) {
	for _, f := range exportFormats {
		if flag == "" || f.flagSet().Lookup(flag) != nil {
			names = append(names, f.name)
		}
	}
	return names
}
