package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/verify"
)

// This file prints what verify finds out about the runs of a closed loop.

type traceStep struct {
	Step    int                `json:"step"`
	Time    float64            `json:"time"`
	States  map[string]float64 `json:"states"`
	Inputs  []float64          `json:"inputs"`
	Outputs []float64          `json:"outputs"`
	Action  *int               `json:"action,omitempty"`
	Vars    map[string]float64 `json:"vars"`
	Bools   map[string]bool    `json:"bools"`
}

func byName[T any](names []string, values []T) map[string]T {
	named := map[string]T{}
	for k, name := range names {
		named[name] = values[k]
	}
	return named
}

func newTraceStep(s verify.Step) traceStep {
	step := traceStep{s.Step, s.Time, byName(s.Names.States, s.States), s.Inputs, s.Outputs, nil, byName(s.Names.Vars, s.Vars), byName(s.Names.Bools, s.Bools)}
	if s.Action >= 0 {
		step.Action = &s.Action
	}
	return step
}

type recurrentSet struct {
	Cells  int       `json:"cells"`
	Steps  int       `json:"steps"`
	States []string  `json:"states"`
	Along  []string  `json:"along"`
	Widths []float64 `json:"widths"`
	Min    []float64 `json:"min"`
	Max    []float64 `json:"max"`
}

func newRecurrentSet(s verify.Set) recurrentSet {
	return recurrentSet{s.Cells, s.Steps, s.States, s.Along, s.Widths, s.Lower, s.Upper}
}

// verifyCourse is part of a verifyAssert.
type verifyCourse struct {
	By          *float64       `json:"by,omitempty"`
	Inductive   bool           `json:"inductive,omitempty"`
	Sets        []recurrentSet `json:"sets,omitempty"`
	ProvedUntil *float64       `json:"proved_until,omitempty"`
	Grew        string         `json:"grew,omitempty"`
}

func (a *verifyAssert) addCourse(r verify.Result) {
	c := r.Course
	a.verifyCourse = verifyCourse{By: c.By, Inductive: c.Inductive, Grew: c.Grew}
	for _, set := range c.Sets {
		a.Sets = append(a.Sets, newRecurrentSet(set))
	}
	if r.Verdict == verify.Unknown {
		a.ProvedUntil = &c.Until
	}
	if w := a.Counterexample; w != nil {
		w.SurvivesFloat32, w.BetweenSteps, w.Endless = nil, c.Between, c.Endless
		for _, s := range c.Trace {
			w.Trace = append(w.Trace, newTraceStep(s))
		}
	}
}

func printCourse(in *invocation, src *eqtree.Policy, a invariants.Statement, r verify.Result) {
	c := r.Course
	if c.By != nil {
		in.field("  by", "time "+display.Float(*c.By)+", on every run")
	}
	if c.Inductive {
		in.field("  for ever", "the states that meet the condition map into themselves in 1 step")
	}
	for _, set := range c.Sets {
		printSet(in, "  for ever", set)
	}
	// No eventually fails before its window ends.
	if r.Verdict == verify.Unknown && slices.ContainsFunc(a.Temporal.Claims, func(c invariants.Claim) bool { return !c.Eventually }) {
		in.field("  proved", "it does not fail before time "+display.Float(c.Until))
	}
	if c.Grew != "" {
		in.field("  grew", "the enclosure of "+c.Grew)
	}
	if c.Trace != nil {
		printTrace(in, src, c)
	}
}

func printSet(in *invocation, label string, set verify.Set) {
	var widths []string
	for i, w := range set.Widths {
		if widths = append(widths, display.Number(w, 3)); set.Along[i] != set.States[i] {
			widths[i] += " (in " + set.Along[i] + ")"
		}
	}
	in.field(label, fmt.Sprintf("a set of %s maps into itself within %s", display.Count(set.Cells, "cell", "cells"), display.Size(set.Steps, "step")),
		"each cell is at most "+strings.Join(widths, " × ")+", and all lie in "+rangesText(set.States, set.Lower, set.Upper))
}

func rangesText(names []string, lower, upper []float64) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%s in [%s, %s]", name, display.Float(lower[i]), display.Float(upper[i]))
	}
	return strings.Join(parts, ", ")
}

// printTrace shows the exact start, and the first and the last few steps.
func printTrace(in *invocation, src *eqtree.Policy, c *verify.Course) {
	const shown, digits, beyondNoise = 3, 6, 14
	spec, first := src.Spec(), c.Trace[0]
	var start []string
	for i, name := range first.Names.States {
		start = append(start, name+" = "+exact.String(exact.Simplest(first.States[i])))
	}
	in.field("  start", strings.Join(start, ", "))
	for k, s := range c.Trace {
		if hidden := len(c.Trace) - 2*shown; hidden > 1 && k >= shown && k < shown+hidden {
			if k == shown {
				in.field("", "... "+display.Count(hidden, "more step", "more steps")+map[bool]string{false: "; --trace FILE writes them all"}[in.flags.Changed("trace")])
			}
			continue
		}
		var parts []string
		add := func(names []string, values []float64) {
			for i, name := range names {
				if part := name + " = " + display.Number(exact.Significant(values[i], beyondNoise), digits); !slices.Contains(parts, part) {
					parts = append(parts, part)
				}
			}
		}
		add(s.Names.States, s.States)
		add(notation.InputNames(spec), s.Inputs)
		add(s.Names.Vars, s.Vars)
		for i, name := range s.Names.Bools {
			parts = append(parts, fmt.Sprintf("%s = %t", name, s.Bools[i]))
		}
		if s.Action >= 0 {
			parts = append(parts, "action = "+spec.Actions[s.Action])
		} else {
			add(notation.OutputNames(spec), s.Outputs)
		}
		in.field(fmt.Sprintf("  step %d", s.Step), strings.Join(parts, ", "))
	}
	if c.Between {
		in.field("  note", "it fails after that step, before the next")
	} else if c.Endless {
		in.field("  note", "with the same choices, this run is proved to go on for ever without meeting it")
	}
}

// writeTraces writes each counterexample's run, as simulate does.
func (in *invocation) writeTraces(path string, src *eqtree.Policy, report *verify.Report) error {
	var traces [][]verify.Step
	for _, r := range report.Results {
		if r.Course != nil && r.Course.Trace != nil {
			traces = append(traces, r.Course.Trace)
		}
	}
	if traces == nil {
		in.warn("no run breaks an assert, so " + path + " is not written")
		return nil
	}
	return in.writeOutput(path, func(w io.Writer) error {
		table := newStepTable(w, src)
		for run, trace := range traces {
			for _, s := range trace {
				s.Run = run
				if err := table.write(s); err != nil {
					return err
				}
			}
		}
		table.Flush()
		return table.Error()
	})
}
