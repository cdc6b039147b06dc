package draw

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"eqtree/internal/display"
	"eqtree/internal/style"
	"eqtree/invariants"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// MostPanels is how many states PlotTube draws over time.
const MostPanels = 16

// TubeOptions adjust the plot of a closed loop.
type TubeOptions struct {
	SVG, PDF bool // the format, if it is not PNG
	Title    string
	// States index the tube's. Each gets a panel over time, unless Plane puts two of them across and up.
	States []int
	Plane  bool
	// Asked is the number of steps that were wanted. The caption tells if the tube falls short of it.
	Asked int
	// Runs are samples from the start set, each from its step 0.
	Runs [][]verify.Step
	// Report, if set, gives the asserts' verdicts and the runs that break them.
	Report *verify.Report
}

// A tubeFigure is the plot of a closed loop while it is drawn.
type tubeFigure struct {
	*pen
	TubeOptions
	ctx     context.Context
	spec    *invariants.Spec
	tube    *verify.Tube
	last    int // step
	panels  []panel
	limits  []limit
	broken  []*verify.Course
	cropped bool // some axis ends before the tube does
	flowing bool // some state has a derivative
}

var (
	tubeInk   = style.Action(0, 1)
	tubeTint  = style.Mix(tubeInk, style.Gray(255), 0.62)
	sampleInk = color.NRGBA{A: 130}
	brokenInk = style.Action(2, 3)
)

// PlotTube draws a tube of finitely many steps of the spec's closed loop, with the limits that its
// asserts set. Runs are drawn as far as the tube goes.
func PlotTube(ctx context.Context, w io.Writer, spec *invariants.Spec, tube *verify.Tube, options TubeOptions) error {
	if err := options.validate(spec, tube); err != nil {
		return err
	}
	f := &tubeFigure{TubeOptions: options, ctx: ctx, spec: spec, tube: tube, last: len(tube.Steps) - 1, limits: limitsOf(spec, options.Plane)}
	f.flowing = slices.ContainsFunc(spec.Loop.Motions, func(m invariants.Motion) bool { return m.Derivative })
	for i := 0; f.Report != nil && i < len(f.Report.Results); i++ {
		if c := f.Report.Results[i].Course; c != nil && c.Trace != nil {
			f.broken = append(f.broken, c)
		}
	}
	if err := f.choosePanels(); err != nil {
		return err
	}
	return encode(ctx, w, func(p *pen) error {
		f.pen = p
		columns := 1 + min(1, (len(f.panels)-1)/4)
		rows := (len(f.panels) + columns - 1) / columns
		area, err := p.begin(frame{formatOf(f.SVG, f.PDF), f.Title, f.key(), f.notes(), vg.Length(max(280, 30+rows*80))})
		if err == nil {
			f.drawPanels(area, columns)
		}
		return err
	})
}

func (o *TubeOptions) validate(spec *invariants.Spec, tube *verify.Tube) error {
	states := len(tube.States)
	switch {
	case spec.Loop == nil || len(spec.Loop.Motions) != states || len(tube.Steps) == 0:
		return errors.New("the tube has no step, or is not that of this closed loop")
	case o.Report != nil && len(o.Report.Results) != len(spec.Asserts):
		return errors.New("the report is not about these asserts")
	case o.Plane && (len(o.States) != 2 || o.States[0] == o.States[1]):
		return errors.New("a plane takes two different states")
	case len(o.States) == 0 || len(o.States) > MostPanels:
		return fmt.Errorf("a plot takes from 1 to %d states", MostPanels)
	case slices.ContainsFunc(o.States, func(state int) bool { return state < 0 || state >= states }):
		return fmt.Errorf("the states %v are not all among the %d states", o.States, states)
	case slices.ContainsFunc(slices.Concat(o.Runs...), func(s verify.Step) bool { return len(s.States) != states }):
		return fmt.Errorf("each step of a run needs %d states", states)
	}
	return nil
}

// shown returns the steps of a run that the picture has.
func (f *tubeFigure) shown(run []verify.Step) []verify.Step { return run[:min(len(run), f.last+1)] }

func (f *tubeFigure) key() []keyEntry {
	line := func(ink color.Color, width vg.Length) func(vg.Rectangle) {
		return func(box vg.Rectangle) {
			f.stroke(ink, width, polyline(within(box).all(slice.Shape{{V: 0.5}, {U: 1, V: 0.5}})...))
		}
	}
	entries := []keyEntry{{"proved: the range of all runs at a step", func(box vg.Rectangle) {
		f.fill(tubeTint, box.Path())
		f.stroke(tubeInk, 0.4, box.Path())
	}}}
	if len(f.Runs) > 0 {
		entries = append(entries, keyEntry{"sampled: " + display.Count(len(f.Runs), "run", "runs"), line(sampleInk, 0.6)})
	}
	if f.broken != nil {
		entries = append(entries, keyEntry{"confirmed: " + display.Count(len(f.broken), "counterexample", "counterexamples"), line(brokenInk, 1.5)})
	}
	for i, a := range f.spec.Asserts {
		if a.Temporal == nil {
			continue
		}
		k := slices.IndexFunc(f.limits, func(l limit) bool { return l.assert == i && l.seen })
		entries = append(entries, keyEntry{f.assertEntry(i, k), func(box vg.Rectangle) {
			if k >= 0 {
				f.drawZone(within(box), zone{limit: &f.limits[k], sides: []slice.Line{{B: -1, C: 0.999}}}, 2.5)
			}
		}})
	}
	return entries
}

// assertEntry says what the symbol of the i-th assert marks, which is the k-th limit or nothing, and then the verdict.
func (f *tubeFigure) assertEntry(i, k int) string {
	text, verdict := assertText(f.spec.Asserts[i]), ""
	if k >= 0 {
		text = map[bool]string{false: "forbidden by ", true: "the target of "}[f.limits[k].target] + text
	}
	if f.Report != nil {
		r := f.Report.Results[i]
		verdict = map[verify.Verdict]string{verify.Holds: ", which holds", verify.Violated: ", which is VIOLATED", verify.Unknown: ", which is not decided"}[r.Verdict]
		verdict += map[bool]string{true: " vacuously"}[r.Vacuous]
	}
	return style.Fit(text, smallText, figureWidth-3*entryGap-textWidth(verdict, smallText)) + verdict
}

func (f *tubeFigure) notes() []string {
	first := fmt.Sprintf("Steps 0 to %d of the plant as written", f.last) + map[bool]string{true: ", when all runs have stopped"}[f.tube.Ended]
	notes := []string{first + ". Lines only join a run's steps."}
	if f.last < f.Asked && !f.tube.Ended {
		notes = append(notes, fmt.Sprintf("The ranges were proved only to step %d of %d.", f.last, f.Asked))
	}
	if f.cropped {
		notes = append(notes, "A range with an arrowhead goes on beyond the axis.")
	}
	if f.flowing {
		notes = append(notes, "The ranges say nothing of the times between steps.")
	}
	var legend []string
	if slices.ContainsFunc(f.limits, func(l limit) bool { return l.seen && !l.target }) {
		legend = append(legend, "Hatched: forbidden.")
	}
	if slices.ContainsFunc(f.limits, func(l limit) bool { return l.seen && l.target }) {
		legend = append(legend, "Dashed: to be reached.")
	}
	if slices.ContainsFunc(f.limits, func(l limit) bool { return l.seen && f.Plane && (l.from > 0 || !math.IsInf(l.to, 1)) }) {
		legend = append(legend, "A limit counts only during its window.")
	}
	if slices.ContainsFunc(f.limits, func(l limit) bool { return l.seen && l.conditional }) {
		legend = append(legend, "A premise exempts some runs.")
	}
	if legend != nil {
		notes = append(notes, strings.Join(legend, " "))
	}
	if slices.ContainsFunc(f.limits, func(l limit) bool { return !l.seen }) {
		notes = append(notes, "Some limits are not drawn: they lie beyond the axes, or are no straight lines over them.")
	}
	if slices.ContainsFunc(f.broken, func(c *verify.Course) bool { return c.Endless || len(c.Trace) > f.last+1 }) {
		notes = append(notes, "A counterexample without a dot at its end goes on beyond what is drawn.")
	}
	if slices.ContainsFunc(f.broken, func(c *verify.Course) bool { return c.Between && len(c.Trace) <= f.last+1 }) {
		notes = append(notes, "A counterexample fails after the step with its dot, before the next.")
	}
	return notes
}
