package main

import (
	"errors"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/internal/points"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/network"
)

func init() {
	register(&command{
		name:    "eval",
		usage:   "SOURCE [SPEC...] [POINTS.csv | - | --at X,...]",
		summary: "answer points, and explain the answers",
		details: `Prints CSV: one column per output, or the action's index, and then "inside", which is 1 for a point of
the domain. A point outside still gets the network's own answer, or a simplified tree's. --explain
prints text instead, with the action's name. With a header, POINTS.csv may hold the inputs in any
order among other columns; - is stdin.`,
		examples: []string{
			"eqtree eval car.eqt --at -0.5,0.01 --explain",
			"eqtree eval dqn.zip --at -0.5,0.01 --explain --scores --nearest",
			"eqtree eval car.onnx car.inv points.csv > answers.csv",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | workersFlag | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			at := flags.StringArray("at", nil, "the point `X,...`, in order or as NAME=VALUE; repeatable")
			var extras evalExtras
			flags.BoolVar(&extras.explain, "explain", false, "print the rules that bound each point's region, and its formula")
			flags.BoolVar(&extras.scores, "scores", false, "add the scores behind the action, such as a DQN's Q-values")
			flags.BoolVar(&extras.nearest, "nearest", false, "add the nearest input with another action, and a proved distance within which the action stays")
			units := flags.StringSlice("unit", nil, "with --nearest, measure the inputs in the units `U,...`: one for all, or one for each, in order or as NAME=U (default the width of each input's range)")
			return func(in *invocation) error { return runEval(in, *at, *units, extras) }
		},
	})
}

// evalExtras are what eval adds to each answer.
type evalExtras struct {
	explain, scores, nearest bool
	units                    []float64
}

func (e evalExtras) any() bool { return e.explain || e.scores || e.nearest }

func runEval(in *invocation, at, units []string, extras evalExtras) error {
	if units != nil && !extras.nearest {
		return in.usageError("--unit counts the distance of --nearest; add that")
	}
	args, pointsPath, err := splitEvalArgs(in, len(at) > 0)
	if err != nil {
		return err
	}
	src, err := in.load(args)
	if err != nil {
		return err
	}
	if err := src.Validate(in.ctx); err != nil {
		return err
	}
	if net := src.Model().Network; (extras.scores || extras.nearest) && net.Final != network.Argmax {
		advice := "leave them out"
		if src.Tree() == nil {
			advice += notation.OrArgmax(net)
		}
		return errors.New("--scores and --nearest are for discrete actions, and this policy has continuous outputs; " + advice)
	}
	if extras.units, err = parseUnits(units, src.Spec()); err != nil {
		return err
	}
	run := newEvalRun(in, src, extras)
	if len(at) > 0 {
		err = run.addTyped(at)
	} else {
		err = run.addFile(pointsPath)
	}
	return run.finish(err)
}

// splitEvalArgs parts the points, which may stand anywhere after the SOURCE, from the rest.
func splitEvalArgs(in *invocation, typed bool) (args []string, pointsPath string, err error) {
	args = slices.Clone(in.args[:1])
	for i, path := range in.args[1:] {
		kind, err := evalKindOf(path)
		switch {
		case err != nil && startsWithPoints([]byte(path)):
			return nil, "", in.usageError("%s is not a file; type a point after --at, with commas and no spaces", path)
		case err != nil:
			return nil, "", err
		case kind == evalSpec, kind == evalEither && (typed || pointsPath != "" || i < len(in.args)-2):
			args = append(args, path)
		case typed:
			return nil, "", in.usageError("give either %s or --at", path)
		case pointsPath != "":
			return nil, "", in.usageError("both %s and %s hold points; give one file", pointsPath, path)
		default:
			pointsPath = path
		}
	}
	if pointsPath == "" && !typed {
		if isTerminal(in.stdin) {
			return nil, "", in.usageError("there are no points; give a CSV file, - for stdin, or --at")
		}
		pointsPath = "-"
	}
	return args, pointsPath, nil
}

type evalKind int

const (
	evalEither evalKind = iota
	evalSpec
	evalPoints
)

func evalKindOf(path string) (evalKind, error) {
	if path == "-" {
		return evalPoints, nil
	}
	start, err := stream.Start(path)
	switch ending := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")); {
	case invariants.Recognize(start) && (ending != ".csv" && ending != ".tsv" || !startsWithPoints(start)):
		return evalSpec, nil
	case ending == ".inv" || ending == ".vnnlib":
		return evalSpec, err
	case ending == ".csv" || ending == ".tsv":
		return evalPoints, err
	}
	return evalEither, err
}

// startsWithPoints reports whether some line has only numbers. It tells a header
// such as "input voltage,input load" from the invariants that it resembles.
func startsWithPoints(start []byte) bool {
	for line := range strings.Lines(strings.ReplaceAll(string(start), "\x00", "")) {
		if strings.ContainsAny(line, "0123456789") && strings.Trim(line, "0123456789+-.eE,; \t\r\n\"") == "" {
			return true
		}
	}
	return false
}

func (r *evalRun) addTyped(texts []string) error {
	var rows []*points.Row
	for _, text := range texts {
		row, err := points.ParseAt("--at", text, r.inputs())
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		r.add(row.Line, row.Texts(), row.Values)
	}
	return nil
}

func (r *evalRun) addFile(path string) error {
	feed, err := r.in.openPoints(path)
	if err != nil {
		return err
	}
	// Answering before each wait serves a program that sends one point at a time.
	r.name, feed.BeforeWait, feed.TextsOnly = feed.Name, r.answerPending, !r.in.json
	if feed.IsFile() && r.in.workers > 1 { // a file waits for no answer
		feed.BeforeWait = r.startPending
	}
	// A large tree's cache counts with all the room that it has reserved, and garbage would grow as large.
	if t := r.src.Tree(); t != nil && t.Leaves() > 1<<16 {
		defer debug.SetGCPercent(debug.SetGCPercent(25))
	}
	read := 0
	return feed.Each(r.inputs(), r.in.warn, func(row *points.Row) {
		if read++; r.add(row.Line, row.Texts(), row.Values) && !r.in.stdoutIsTerminal {
			r.in.stderr.progress(feed.Fraction(), display.Count(read-1, "point", "points"))
		}
	})
}
