package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/tree/draw"
	"eqtree/verify"
)

const (
	// A picture has no room for more.
	mostPlottedSteps, mostPlottedRuns = 5000, 200
	// verdictPatience is how long a plot without --timeout waits for the asserts, which may never be decided.
	verdictPatience = 10 * time.Second
)

// runLoop is plot --steps. A tube that gets only part of the way is drawn, and the error follows.
func (p *plotFlags) runLoop(in *invocation) error {
	if err := p.checkLoopFlags(in); err != nil {
		return err
	}
	src, err := in.loadAsWritten(in.args)
	if err != nil {
		return err
	}
	options := draw.TubeOptions{SVG: p.options.SVG, PDF: p.options.PDF, Title: p.options.Title, Asked: *p.steps}
	if err := cmp.Or(p.chooseStates(in, src.Spec(), &options), in.checkOutput(p.output)); err != nil {
		return err
	}
	ctx, cancel := shareOfTime(in.ctx, 0.5, 0)
	defer cancel()
	tube, stopped := src.Tube(ctx, verify.TubeOptions{Options: verifyOptions(in), Steps: *p.steps})
	if tube == nil || tube.Steps == nil || in.ctx.Err() != nil {
		return cmp.Or(in.ctx.Err(), stopped)
	}
	if options.Runs, err = p.sampleRuns(in, src, len(tube.Steps)-1); err != nil {
		return err
	}
	spec := *src.Spec()
	if p.noAsserts {
		spec.Asserts = nil
	}
	for _, a := range spec.Asserts {
		if a.Temporal == nil {
			in.warn(fmt.Sprintf("%s: this assert is about one decision, so only plot without --steps draws it", a.Position))
		}
	}
	if slices.ContainsFunc(spec.Asserts, func(a invariants.Statement) bool { return a.Temporal != nil }) {
		ctx, cancel := shareOfTime(in.ctx, 0.7, verdictPatience)
		defer cancel()
		if options.Report, err = src.Verify(ctx, verifyOptions(in)); err != nil {
			return err
		}
	}
	if err := in.writeOutput(p.output, func(w io.Writer) error { return draw.PlotTube(in.ctx, w, &spec, tube, options) }); err != nil {
		return err
	}
	if stopped != nil {
		stopped = fmt.Errorf("the ranges are drawn only to step %d of %d: %w", len(tube.Steps)-1, *p.steps, stopped)
	}
	return cmp.Or(p.reportLoop(in, src.Spec(), tube, options, stopped == nil), stopped)
}

// shareOfTime leaves some of what remains of --timeout for the work that follows. Without a
// time-out the limit is otherwise, or none if that is 0.
func shareOfTime(ctx context.Context, share float64, otherwise time.Duration) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithTimeout(ctx, time.Duration(share*float64(time.Until(deadline))))
	} else if otherwise > 0 {
		return context.WithTimeout(ctx, otherwise)
	}
	return context.WithCancel(ctx)
}

func (p *plotFlags) checkLoopFlags(in *invocation) error {
	for _, name := range []string{"surface", "scores", "points", "visited", "strategy", "compress", "max-leaves"} {
		if in.flags.Changed(name) {
			return in.usageError("--steps draws runs and no regions, so it takes no --%s", name)
		}
	}
	switch {
	case *p.steps > mostPlottedSteps:
		return in.usageError("a plot has at most %d steps; reach --steps takes more, and inf", mostPlottedSteps)
	case p.sample.Runs < 0 || p.sample.Runs > mostPlottedRuns:
		return in.usageError("--runs must be from 0 to %d", mostPlottedRuns)
	case p.axes != nil && p.of != "":
		return in.usageError("give either --axes for a plane of two states, or --of for states over time")
	case len(p.axes) > 2 || len(p.axes) == 2 && p.axes[0] == p.axes[1]:
		return in.usageError("--axes takes two different states; for several over time, use --of")
	}
	return nil
}

// chooseStates reads --axes and --of. One axis, or the time and one, is a state over time.
func (p *plotFlags) chooseStates(in *invocation, spec *invariants.Spec, options *draw.TubeOptions) error {
	states := notation.States(spec)
	if states == nil {
		return nil // Tube says what is missing
	}
	flag, names := "axes", p.axes
	if p.of != "" {
		flag, names = "of", strings.Split(p.of, ",")
	} else if len(names) == 2 && names[0] == "time" && !slices.ContainsFunc(states, func(v invariants.Variable) bool { return v.Name == "time" }) {
		names = names[1:]
	}
	for _, name := range names {
		state, err := plotIndex(flag, name, "", states)
		if err != nil {
			return fmt.Errorf("%w (--steps draws only states)", err)
		}
		options.States = append(options.States, state)
	}
	options.Plane = flag == "axes" && len(names) == 2
	for state := 0; names == nil && state < min(len(states), draw.MostPanels); state++ {
		options.States = append(options.States, state)
	}
	if names == nil && len(states) > draw.MostPanels {
		in.warn(fmt.Sprintf("only the first %d of the %d states are drawn; choose others with --of", draw.MostPanels, len(states)))
	}
	return nil
}

func (p *plotFlags) sampleRuns(in *invocation, src *eqtree.Policy, steps int) (runs [][]verify.Step, err error) {
	options := *p.sample
	options.Steps, options.Warn = steps, func(string) {} // the tube has warned of the same
	for step, err := range src.Simulate(in.ctx, options) {
		if err != nil && (in.ctx.Err() != nil || !fault.IsNoAnswer(err)) {
			return nil, err
		} else if err != nil {
			in.warn("sampling ended early: " + err.Error())
			break
		} else if step.Step == 0 {
			runs = append(runs, nil)
		}
		runs[step.Run] = append(runs[step.Run], verify.Step{Time: step.Time, States: step.States})
	}
	return runs, nil
}

func (p *plotFlags) reportLoop(in *invocation, spec *invariants.Spec, tube *verify.Tube, options draw.TubeOptions, complete bool) error {
	var names []string
	for _, state := range options.States {
		names = append(names, tube.States[state])
	}
	last, asserts := len(tube.Steps)-1, []verifyAssert{}
	if options.Report != nil {
		asserts = newVerifyReport(spec, options.Report, 0).Asserts
	}
	result := map[string]any{"output": p.output, "states": names, "plane": options.Plane, "steps": last, "complete": complete, "runs": len(options.Runs), "asserts": asserts}
	return in.report(result, func() {
		in.field("plot", fmt.Sprintf("%s, with the proved ranges at steps 0 to %d and %s", p.output, last, display.Count(len(options.Runs), "sample run", "sample runs")))
		in.field("axes", strings.Join(names, ", ")+map[bool]string{false: ", over time"}[options.Plane])
		for i := range asserts {
			in.field(verdictLine(spec.Asserts[i], options.Report.Results[i]))
			if asserts[i].Reason != "" {
				in.field("  reason", asserts[i].Reason)
			}
		}
	})
}
