package main

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"eqtree/internal/display"
	"eqtree/verify"
)

type tubeReport struct {
	Complete bool          `json:"complete"`
	States   []string      `json:"states"`
	Steps    []tubeStep    `json:"steps"`
	Ended    bool          `json:"ended,omitempty"`
	Always   *tubeRanges   `json:"always,omitempty"`
	Set      *recurrentSet `json:"set,omitempty"`
	Output   string        `json:"output,omitempty"`
	Seconds  float64       `json:"seconds"`
}

type tubeStep struct {
	Step int     `json:"step"`
	Time float64 `json:"time"`
	tubeRanges
}

type tubeRanges struct {
	Min []float64 `json:"min"`
	Max []float64 `json:"max"`
}

func runTube(in *invocation, steps int, output string) error {
	started := time.Now()
	if output == "-" && in.json {
		return in.usageError("--json and -o - would share stdout; give -o a file")
	}
	src, err := in.loadAsWritten(in.args)
	if err == nil && output != "" && output != "-" {
		err = in.checkOutput(output)
	}
	if err != nil {
		return err
	}
	tube, stopped := src.Tube(in.ctx, verify.TubeOptions{Options: verifyOptions(in), Steps: steps, Invariants: output != ""})
	if tube == nil || tube.Steps == nil || stopped != nil && output == "-" {
		return stopped
	}
	result := tubeReport{Complete: stopped == nil, States: tube.States, Steps: []tubeStep{}, Ended: tube.Ended}
	if tube.Invariants != "" {
		if err := in.writeText(output, tube.Invariants); err != nil || output == "-" {
			return err
		}
		result.Output = output
	}
	for _, r := range tube.Steps {
		if ranges := (tubeRanges{r.Min, r.Max}); steps == verify.Forever {
			result.Always = &ranges
		} else {
			result.Steps = append(result.Steps, tubeStep{r.Step, r.Time, ranges})
		}
	}
	if tube.Set != nil {
		set := newRecurrentSet(*tube.Set)
		result.Set = &set
	}
	result.Seconds = time.Since(started).Seconds()
	return cmp.Or(in.report(result, func() { printTube(in, tube, result) }), stopped)
}

func printTube(in *invocation, tube *verify.Tube, result tubeReport) {
	for _, s := range result.Steps {
		in.field("step "+strconv.Itoa(s.Step), rangesText(tube.States, s.Min, s.Max))
	}
	if result.Always != nil {
		in.field("always", rangesText(tube.States, result.Always.Min, result.Always.Max))
	}
	if tube.Set != nil {
		printSet(in, "for ever", *tube.Set)
	}
	if tube.Ended {
		in.field("ended", "every run has stopped by step "+strconv.Itoa(len(tube.Steps)-1))
	}
	if !result.Complete {
		in.field("unfinished", "the ranges above are proved; nothing is known of later steps")
	}
	if result.Output != "" {
		in.field("wrote", display.Clean(result.Output))
	}
	in.field("time", fmt.Sprintf("%.3f s", result.Seconds))
}
