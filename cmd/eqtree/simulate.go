package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/verify"
)

func init() {
	register(&command{
		name:    "simulate",
		usage:   "SOURCE SPEC... --steps K",
		summary: "run a closed loop, and print its steps as CSV",
		details: `The SPEC describes the plant. Runs begin at random states that its init lines allow, or at the rows of
--from. Each var and bool, and each input without dynamics or a definition, is drawn anew at every
step. If the file of --from has a step column, as the output has, its runs are replayed with their own
values instead. The action column holds the action's index. Nothing here is proved.`,
		examples: []string{
			"eqtree simulate car.onnx loop.inv --steps 100 --runs 20 > runs.csv",
			"eqtree simulate car.onnx loop.inv --steps 100 --from starts.csv",
		},
		minArgs: 1,
		groups:  modelFlags | specFlags | timeoutFlag | jsonFlag,
		setup: func(flags *pflag.FlagSet) func(*invocation) error {
			steps, from, output := defineSteps(flags, "follow each run for `K` control steps"), "", ""
			onceFlag(flags, &from, "from", "start a run at each row of a CSV `FILE`, which has a column for each state")
			options := defineSampling(flags, 1)
			flags.StringVarP(&output, "output", "o", "-", "write to `FILE`; - is stdout")
			return func(in *invocation) error {
				switch options.Steps = *steps; {
				case *steps == verify.Forever:
					return in.usageError("a simulation must end, so --steps takes a number here; reach takes inf")
				case *steps < 0:
					return in.usageError("give the number of steps with --steps K")
				case from != "" && flags.Changed("runs"):
					return in.usageError("--from gives one run for each start, so it takes no --runs")
				case options.Runs < 1:
					return in.usageError("--runs must be at least 1")
				case in.json && output != "-":
					return in.usageError("--json prints to stdout, and takes no -o")
				}
				return runSimulate(in, *options, from, output)
			}
		},
	})
}

// defineSampling defines --runs and --seed.
func defineSampling(flags *pflag.FlagSet, runs int) *verify.SimulateOptions {
	options := &verify.SimulateOptions{}
	flags.IntVar(&options.Runs, "runs", runs, "start `N` runs at random")
	flags.Uint64Var(&options.Seed, "seed", 0, "the random seed `S` (default 0)")
	return options
}

// defineSteps defines --steps, whose value is negative without it.
func defineSteps(flags *pflag.FlagSet, usage string) *int {
	steps := -1
	flags.Func("steps", usage, func(text string) (err error) {
		if text == "inf" {
			steps = verify.Forever
		} else if steps, err = strconv.Atoi(text); err != nil || steps < 0 || steps >= verify.Forever {
			return errors.New("give a whole number from 0 on")
		}
		return nil
	})
	return &steps
}

func runSimulate(in *invocation, options verify.SimulateOptions, from, output string) error {
	src, err := in.loadAsWritten(in.args)
	if err == nil && from != "" {
		options.Scripts, err = readScripts(in, src, from)
	}
	if err != nil {
		return err
	}
	if in.json {
		return printRunsAsJSON(in, src, options)
	}
	return in.writeOutput(output, func(w io.Writer) error {
		table := newStepTable(w, src)
		defer table.Flush()
		for step, err := range src.Simulate(in.ctx, options) {
			if err != nil {
				return err
			} else if err := table.write(step); err != nil {
				return err
			}
		}
		table.Flush()
		return table.Error()
	})
}

func printRunsAsJSON(in *invocation, src *eqtree.Policy, options verify.SimulateOptions) error {
	var result struct {
		Runs [][]traceStep `json:"runs"`
	}
	for step, err := range src.Simulate(in.ctx, options) {
		if err != nil {
			return err
		} else if step.Step == 0 {
			result.Runs = append(result.Runs, nil)
		}
		result.Runs[step.Run] = append(result.Runs[step.Run], newTraceStep(step))
	}
	return in.writeJSON(result)
}

// A stepTable writes steps as CSV.
type stepTable struct {
	*csv.Writer
	src    *eqtree.Policy
	others []int // the inputs that are no states
	row    []string
}

func newStepTable(w io.Writer, src *eqtree.Policy) *stepTable {
	return &stepTable{Writer: csv.NewWriter(w), src: src}
}

// ownColumn names one of the columns run, step and time, so that no name of the user's is the same.
func ownColumn(src *eqtree.Policy, name string) string {
	for loop := src.Spec().Loop; src.Spec().Uses(name) && (name != "time" || loop == nil || loop.Clock < 0); {
		name = "_" + name
	}
	return name
}

func (t *stepTable) writeHeader(names *verify.Names) error {
	spec := t.src.Spec()
	header := append([]string{ownColumn(t.src, "run"), ownColumn(t.src, "step"), ownColumn(t.src, "time")}, names.States...)
	for i, name := range notation.InputNames(spec) {
		if !slices.Contains(names.States, name) {
			header, t.others = append(header, name), append(t.others, i)
		}
	}
	outputs := notation.OutputNames(spec)
	if spec.Actions != nil {
		outputs = []string{"action"}
	}
	header = slices.Concat(header, names.Vars, names.Bools, outputs)
	return t.Write(header)
}

func (t *stepTable) write(s verify.Step) error {
	if t.row == nil {
		if err := t.writeHeader(s.Names); err != nil {
			return err
		}
	}
	t.row = append(t.row[:0], strconv.Itoa(s.Run), strconv.Itoa(s.Step))
	add := func(values ...float64) {
		for _, v := range values {
			t.row = append(t.row, display.Float(v))
		}
	}
	add(s.Time)
	add(s.States...)
	for _, i := range t.others {
		add(s.Inputs[i])
	}
	add(s.Vars...)
	for _, b := range s.Bools {
		add(map[bool]float64{true: 1}[b])
	}
	if s.Action >= 0 {
		add(float64(s.Action))
	} else {
		add(s.Outputs...)
	}
	return t.Write(t.row)
}

// readScripts reads the starts, or the runs, of a file. A row goes on with the run before it if it is that run's next step.
func readScripts(in *invocation, src *eqtree.Policy, path string) (scripts []verify.Script, err error) {
	spec := src.Spec()
	if spec.Loop == nil {
		return []verify.Script{nil}, nil // Simulate says what is missing
	}
	var chosen []string
	for _, v := range spec.Loop.Chosen {
		chosen = append(chosen, spec.Variables[v].Name)
	}
	feed, err := in.openPoints(path)
	if err != nil {
		return nil, err
	}
	step, replaying := ownColumn(src, "step"), false
	rows, err := feed.Named(notation.StateNames(spec), slices.Concat(chosen, spec.Bools, []string{step}), in.warn)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	for _, row := range rows {
		k, numbered := row[step]
		if last := len(scripts) - 1; replaying && k == float64(len(scripts[last])) {
			scripts[last] = append(scripts[last], row)
		} else {
			scripts, replaying = append(scripts, verify.Script{row}), numbered && k == 0
		}
	}
	return scripts, nil
}
