package draw

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// AssertOptions say which asserts a plot shades.
type AssertOptions struct {
	// Spec has the asserts, none of them over time. It is the plot's, or the one that the plot's encloses.
	Spec *invariants.Spec
	// Unfixed, if set, tells that Spec is itself a slice, and returns the same asserts on the whole domain.
	Unfixed func(context.Context) (*invariants.Spec, error)
	// Aim indexes the asserts that choose the default axes, and move the slice to where they fail.
	Aim []int
	// Patience limits each wait for verdicts, which are unknown after it. Zero sets no limit.
	Patience time.Duration
	Workers  int
}

func (o *AssertOptions) validate() error {
	switch {
	case slices.ContainsFunc(o.Spec.Asserts, func(a invariants.Statement) bool { return a.Temporal != nil }):
		return errors.New("an assert with always or eventually is about runs, and has no place on a slice")
	case slices.ContainsFunc(o.Aim, func(i int) bool { return i < 0 || i >= len(o.Spec.Asserts) }):
		return fmt.Errorf("the asserts %v are not all among the %d asserts", o.Aim, len(o.Spec.Asserts))
	}
	return nil
}

// A Judged is what a plot found of its asserts.
type Judged struct {
	// Slice has the results within the picture, and Domain those on the whole domain.
	Slice, Domain *verify.Report
	Partial       bool // the picture is not the whole domain
	// Fix has, for each assert that was found to fail only off the slice, the values off the axes
	// at its counterexample, as in "x=1,v=0.5".
	Fix []string
	// Sampled tells for each assert that its shading comes from samples, and not from rules.
	Sampled []bool
}

// A verdict is what a chart shows of one assert.
type verdict struct {
	slice.Failure
	text      string
	verdict   verify.Verdict // on the slice
	domain    verify.Verdict
	partial   bool // the slice is not the whole domain
	witnesses []slice.Vertex
	refused   bool
}

// mostVerdicts is how many asserts get a hatching and a line of the key each.
const mostVerdicts = 4

// judge verifies the asserts on a chart's slice and on the whole domain, and adds where they fail.
func (o *AssertOptions) judge(ctx context.Context, c *chart, source source, aimed *verify.Report) (*Judged, error) {
	report := o.verify(ctx, source.net, c.View.Within(o.Spec), 0.5)
	judged := &Judged{Slice: report, Fix: make([]string, len(report.Results)), Sampled: make([]bool, len(report.Results))}
	o.widen(ctx, source.net, c.View, judged, aimed)
	judge := slice.Judge{View: c.View, Inside: c.Slice.Inside, Spec: o.Spec, Net: source.net, Tree: source.tree, Workers: cmp.Or(o.Workers, runtime.GOMAXPROCS(0))}
	for i, result := range report.Results {
		v := verdict{text: assertText(o.Spec.Asserts[i]), verdict: result.Verdict, domain: judged.Domain.Results[i].Verdict, partial: judged.Partial}
		if judged.Domain.Results[i].Vacuous {
			v.text += " (vacuously)"
		}
		if v.refused = errors.As(result.Reason, new(refusal)); result.Verdict != verify.Holds && !v.refused {
			var err error
			if v.Failure, err = judge.Failing(ctx, o.Spec.Asserts[i]); err != nil {
				return nil, err
			}
		}
		if result.Counterexample != nil {
			v.witnesses = c.Slice.Visible([][]float64{each(result.Counterexample.Inputs, exact.Finite)})
		}
		c.Verdicts, judged.Sampled[i] = append(c.Verdicts, v), v.Sampled
	}
	c.Notes = slices.Concat(c.Notes, offSliceNotes(o.Spec, judged), verdictNotes(c.Verdicts))
	if !formula.AreLinear(o.Spec.Assumptions) {
		c.Notes = append(c.Notes, "The picture encloses a curved domain, so it may show failures just outside that.")
	}
	slices.SortStableFunc(c.Verdicts, func(a, b verdict) int { return min(len(b.Shapes), 1) - min(len(a.Shapes), 1) }) // the first hatchings are the clearest
	if len(c.Verdicts) > mostVerdicts {
		c.Verdicts = mergeVerdicts(c.Verdicts)
	}
	return judged, ctx.Err()
}

// A refusal is the reason for which the verifier would not look at an assert.
type refusal struct{ error }

// verify gives each assert a verdict. One that the verifier refuses is unknown, and costs neither
// the picture nor the others' verdicts. It takes at most a share of the time that is left.
func (o *AssertOptions) verify(ctx context.Context, net *network.Network, spec *invariants.Spec, share float64) *verify.Report {
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(share*float64(time.Until(deadline))))
		defer cancel()
	}
	if o.Patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Patience)
		defer cancel()
	}
	options := verify.Options{Workers: o.Workers}
	if report, err := verify.Asserts(ctx, net, spec, options); err == nil {
		return report
	}
	report := &verify.Report{Verdict: verify.Unknown}
	for _, assert := range spec.Asserts {
		alone, result := *spec, verify.Result{Verdict: verify.Unknown}
		alone.Asserts = []invariants.Statement{assert}
		if own, err := verify.Asserts(ctx, net, &alone, options); err == nil {
			result = own.Results[0]
		} else if result.Reason = ctx.Err(); result.Reason == nil {
			result.Reason = refusal{err}
		}
		if report.Results = append(report.Results, result); result.Verdict == verify.Violated {
			report.Verdict = verify.Violated
		}
	}
	return report
}

func assertText(a invariants.Statement) string {
	if a.Name != "" {
		return fmt.Sprintf("%q: %s", a.Name, a.Text)
	}
	return a.Text
}

func verdictNotes(verdicts []verdict) (notes []string) {
	undecided, tried := 0, 0
	for _, v := range verdicts {
		undecided, tried = undecided+v.Undecided, max(tried, v.Tried)
	}
	if tried > 1 {
		notes = append(notes, fmt.Sprintf("Sampled hatching tries %d values of the free variables at each point, and may miss failures.", tried))
	} else if slices.ContainsFunc(verdicts, func(v verdict) bool { return v.Sampled }) {
		notes = append(notes, "Sampled hatching may miss what lies between the samples.")
	}
	if undecided > 0 {
		notes = append(notes, "No verdict, and no hatching, at "+display.Count(undecided, "sample", "samples")+".")
	}
	return notes
}

// mergeVerdicts makes one of all the asserts that have the same verdicts.
func mergeVerdicts(verdicts []verdict) (merged []verdict) {
	const violated, unknown, holds = verify.Violated, verify.Unknown, verify.Holds
	for _, kind := range [][2]verify.Verdict{{violated, violated}, {unknown, violated}, {unknown, unknown}, {holds, violated}, {holds, unknown}, {holds, holds}} {
		all, count := verdict{verdict: kind[0], domain: kind[1], partial: verdicts[0].partial}, 0
		for _, v := range verdicts {
			if v.verdict == all.verdict && v.domain == all.domain {
				all.Shapes, all.witnesses, all.Sampled = append(all.Shapes, v.Shapes...), append(all.witnesses, v.witnesses...), all.Sampled || v.Sampled
				all.text, all.refused, count = v.text, all.refused || v.refused, count+1
			}
		}
		if count > 1 {
			all.text = fmt.Sprintf("%d of the %d asserts", count, len(verdicts))
		}
		if count > 0 {
			merged = append(merged, all)
		}
	}
	return merged
}
