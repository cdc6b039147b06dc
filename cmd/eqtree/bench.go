package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/benchmarks"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/stream"
	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/tree"
)

func init() {
	register(&command{
		name: "bench", usage: "[MODEL... [SPEC...]]", summary: "compare pruning strategies",
		details: `Builds each MODEL with each strategy, with and without the invariants, and reports sizes,
times, solver work and memory. A strategy that times out or is refused is a row, not a failure.
In the table, compression is the full tree's nodes over this tree's, IQR is the interquartile range
of the times, and exact counts the questions that floats left to exact arithmetic.
Without arguments, it repeats the paper's experiment on the built-in 2-8-8-1 actor.`,
		examples: []string{
			"eqtree bench --plot times.png",
			"eqtree bench seed*.pt car.inv --strategy simplex,vertex --runs 10 --csv runs.csv",
		},
		groups: modelFlags | specFlags | jsonFlag, setup: setupBench,
	})
}

type benchFlags struct {
	options   benchmarks.Options
	plot, csv string
}

func setupBench(flags *pflag.FlagSet) func(*invocation) error {
	const maxRuns = 100_000
	b := &benchFlags{options: benchmarks.Options{Workers: 1, MaxLeaves: tree.DefaultMaxLeaves, Timeout: time.Minute}}
	o := &b.options
	flags.Func("runs", "build `N` times with each strategy (default 5, and 30 without arguments)", func(text string) (err error) {
		o.Runs, err = parseCount(text, maxRuns)
		return err
	})
	flags.Func("strategy", "compare only `NAME,...` of none, after, interval, simplex, vertex and auto", b.addStrategies)
	flags.StringVar((*string)(&o.Compress), "compress", string(tree.Prune), "compress to `LEVEL`: prune, merge or best")
	flags.Var((*leafLimit)(&o.MaxLeaves), "max-leaves", "give up a run after visiting `N` regions")
	flags.Func("workers", "use `N` threads (default 1)", func(text string) (err error) {
		o.Workers, err = parseCount(text, maxWorkers)
		return err
	})
	flags.Func("timeout", "give up a run, or the reading of a model, after `D`: 90s, 5m or plain seconds (default 1m)", func(text string) (err error) {
		o.Timeout, err = parseDuration(text)
		return err
	})
	onceFlag(flags, &b.plot, "plot", "draw the box plot in `FILE`, ending in .png, .svg or .pdf")
	onceFlag(flags, &b.csv, "csv", "write one row for each run to `FILE`; - prints them in place of the tables")
	return b.run
}

func (b *benchFlags) addStrategies(text string) error {
	known := []tree.Strategy{tree.None, tree.After, tree.Interval, tree.Simplex, tree.Vertex, tree.Auto}
	for name := range strings.SplitSeq(text, ",") {
		strategy := tree.Strategy(strings.TrimSpace(name))
		if !slices.Contains(known, strategy) {
			return fmt.Errorf("there is no strategy %q; use none, after, interval, simplex, vertex or auto", name)
		}
		if !slices.Contains(b.options.Strategies, strategy) {
			b.options.Strategies = append(b.options.Strategies, strategy)
		}
	}
	return nil
}

func (b *benchFlags) run(in *invocation) error {
	cases, err := benchCases(in, b.options.Timeout)
	if err != nil {
		return err
	}
	if err := b.checkOutputs(in); err != nil {
		return err
	}
	b.options.Progress = func(next benchmarks.Run) {
		in.stderr.progress(-1, fmt.Sprintf("%s, %s, run %d", next.Model, next.Strategy, next.Run))
	}
	var runs []benchmarks.Run
	if cases == nil {
		runs, err = benchmarks.Paper(in.ctx, b.options)
	} else {
		runs, err = benchmarks.Compare(in.ctx, cases, b.options)
	}
	if err != nil && (len(runs) == 0 || in.json && !fault.IsNoAnswer(err)) {
		return err
	}
	// The runs so far are printed even after an interrupt, but a file is whole or absent.
	if err == nil {
		err = b.writeFiles(in, runs)
	}
	return errors.Join(err, b.report(in, runs, err))
}

func (b *benchFlags) checkOutputs(in *invocation) error {
	switch _, known := style.FormatOf(b.plot); {
	case b.plot != "" && !known:
		return fmt.Errorf("--plot writes PNG, SVG and PDF; end the name %s in .png, .svg or .pdf", b.plot)
	case b.csv == "-" && in.json:
		return in.usageError("--csv - and --json both need stdout; give --csv a file")
	case b.csv != "" && filepath.Clean(b.csv) == filepath.Clean(b.plot):
		return in.usageError("--csv and --plot name the same file")
	}
	for _, path := range []string{b.plot, b.csv} {
		if path != "" && path != "-" {
			if err := in.checkOutput(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *benchFlags) writeFiles(in *invocation, runs []benchmarks.Run) (err error) {
	if b.csv != "" && b.csv != "-" {
		err = in.writeOutput(b.csv, func(w io.Writer) error { return benchmarks.WriteCSV(w, runs) })
	}
	if err != nil || b.plot == "" {
		return err
	}
	return in.writeOutput(b.plot, func(w io.Writer) error {
		format, _ := style.FormatOf(b.plot)
		if format == style.PDF {
			return benchmarks.WritePlotPDF(w, runs)
		}
		return benchmarks.WritePlot(w, runs, format == style.SVG)
	})
}

func (b *benchFlags) report(in *invocation, runs []benchmarks.Run, stopped error) error {
	result := struct {
		Runs  []benchmarks.Run `json:"runs"`
		Error string           `json:"error,omitempty"`
	}{Runs: runs}
	if stopped != nil {
		result.Error = in.describeStop(stopped)
	}
	return in.report(result, func() { // errors on stdout are reported when it is flushed
		if b.csv == "-" {
			_ = benchmarks.WriteCSV(in.stdout, runs)
			return
		}
		o := &b.options
		in.field("each run", fmt.Sprintf("--compress %s --workers %d --timeout %v", o.Compress, o.Workers, o.Timeout))
		if len(in.args) == 0 {
			in.field("model", "car, the built-in 2-8-8-1 actor for MountainCarContinuous")
			in.field("the paper", "for its own such actor, 83 nodes in 9.75 s; without compression, which is `none` here, over 1.5 h")
		}
		_ = benchmarks.WriteTable(in.stdout, runs)
	})
}

// benchCases reads every file before any time is spent. It returns nil for the paper's experiment.
func benchCases(in *invocation, limit time.Duration) (cases []benchmarks.Case, err error) {
	if len(in.args) == 0 {
		if in.hasSourceFlags() {
			return nil, in.usageError("the paper's experiment has its own model and invariants; name a MODEL for these flags")
		}
		return nil, nil
	}
	models, specs, err := sortBenchArgs(in.args)
	if err != nil {
		return nil, err
	}
	for _, path := range models {
		src, err := loadWithin(in, limit, append([]string{path}, specs...))
		if err == nil {
			err = src.RequireDomain()
		}
		if err != nil {
			if len(models) > 1 && !strings.Contains(err.Error(), path) {
				err = fmt.Errorf("for %s: %w", path, err)
			}
			return nil, err
		}
		given := benchmarks.Case{Name: path, Model: src.Model(), Spec: src.Spec()}
		given.Invariants = slices.ContainsFunc(src.Spec().Assumptions, func(a invariants.Statement) bool { return a.Origin != invariants.FromModel })
		if cases = append(cases, given); given.Invariants {
			bare, err := given.WithoutInvariants()
			if err != nil {
				return nil, err
			}
			cases = append(cases, bare)
		}
	}
	return cases, nil
}

// loadWithin gives the reading of a model as much time as a run has.
func loadWithin(in *invocation, limit time.Duration, args []string) (*eqtree.Policy, error) {
	whole := in.ctx
	limited, cancel := context.WithTimeout(whole, limit)
	defer cancel()
	in.ctx = limited
	src, err := in.loadModel(args)
	in.named = nil // the result is about many models
	if in.ctx = whole; errors.Is(err, context.DeadlineExceeded) {
		in.timeout = limit // for the message
	}
	return src, err
}

// sortBenchArgs tells models from SPECs, by content and then by ending. The first is a model.
func sortBenchArgs(args []string) (models, specs []string, err error) {
	models, pipe := []string{args[0]}, ""
	for _, path := range args[1:] {
		start, err := stream.Start(path)
		if err != nil {
			return nil, nil, err
		}
		switch ending := strings.ToLower(filepath.Ext(strings.TrimSuffix(path, ".gz"))); {
		case !stream.IsRegular(path):
			specs, pipe = append(specs, path), path
		case invariants.Recognize(start) || ending == ".inv" || ending == ".vnnlib":
			specs = append(specs, path)
		case !slices.Contains(models, path):
			models = append(models, path)
		}
	}
	if pipe != "" && len(models) > 1 {
		return nil, nil, fmt.Errorf("%s can be read only once, but %s need it; save it to a file", pipe, display.Count(len(models), "model", "models"))
	}
	return models, specs, nil
}
