package draw

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/draw/internal/slice"
	"eqtree/verify"
)

// domainShare is how much of the time that is left may go to what lies off the slice.
const domainShare = 1.0 / 3

// aim turns a view to the asserts of Aim, and moves it through a counterexample of the first that has
// one. It returns the verdicts on all of Spec's domain, or nil if it did not need them.
func (o *AssertOptions) aim(ctx context.Context, net *network.Network, view *slice.View, keepAxes bool) (*verify.Report, error) {
	if o.Aim == nil || view.Whole() {
		return nil, nil
	}
	report, aimed := o.verify(ctx, net, o.Spec, domainShare), o.Aim
	var point []*big.Rat
	if k := slices.IndexFunc(aimed, func(i int) bool { return report.Results[i].Counterexample != nil }); k >= 0 {
		aimed, point = aimed[k:k+1], report.Results[aimed[k]].Counterexample.Inputs
	}
	if !keepAxes {
		claims := each(aimed, func(i int) *invariants.Formula { return o.Spec.Asserts[i].Formula })
		if err := view.Prefer(ctx, mentioned(o.Spec, invariants.And(claims...))); err != nil {
			return nil, err
		}
	}
	if point == nil {
		return report, nil
	}
	return report, view.MoveThrough(ctx, point)
}

// mentioned marks the variables of a formula, and those that its products, curves and choices are of.
func mentioned(spec *invariants.Spec, f *invariants.Formula) []bool {
	marks := formula.Mentioned(f, len(spec.Variables))
	for i, v := range slices.Backward(spec.Variables) {
		if !marks[i] {
			continue
		}
		if formula.Mark(marks, v.Maximum...); v.Derivation != nil {
			if formula.Mark(marks, v.Derivation.Args...); v.Derivation.If != nil {
				formula.Mark(marks, slices.Collect(formula.Terms(v.Derivation.If))...)
			}
		}
	}
	return marks
}

// widen adds the verdicts on the whole domain to those on the slice. Aimed is what aim returned.
func (o *AssertOptions) widen(ctx context.Context, net *network.Network, view *slice.View, judged *Judged, aimed *verify.Report) {
	results := slices.Clone(judged.Slice.Results)
	judged.Domain = &verify.Report{Results: results, Warnings: judged.Slice.Warnings, Assumed: judged.Slice.Assumed}
	if judged.Partial = o.Unfixed != nil || !view.Whole(); !judged.Partial {
		return
	}
	var open []int
	for i := range results {
		if results[i].Verdict != verify.Violated && aimed != nil && (o.Unfixed == nil || aimed.Results[i].Verdict == verify.Violated) {
			results[i] = aimed.Results[i]
		} else if results[i].Verdict != verify.Violated {
			open = append(open, i)
		}
	}
	whole := o.Spec
	if open != nil {
		var err error
		if o.Unfixed != nil {
			whole, err = o.Unfixed(ctx)
		}
		found := slices.Repeat([]verify.Result{{Verdict: verify.Unknown, Reason: err}}, len(open))
		if err == nil {
			rest := *whole
			rest.Asserts = each(open, func(i int) invariants.Statement { return whole.Asserts[i] })
			found = o.verify(ctx, net, &rest, domainShare).Results
		}
		for k, i := range open {
			results[i] = found[k]
		}
	}
	for i, r := range results {
		if on := &judged.Slice.Results[i]; r.Verdict == verify.Holds && on.Verdict == verify.Unknown {
			*on = r
		} else if r.Counterexample != nil && on.Verdict != verify.Violated {
			judged.Fix[i] = o.fixThrough(view, r.Counterexample)
		}
	}
}

// fixThrough returns the value of --fix for the slice through a counterexample, or nothing if that is this slice.
func (o *AssertOptions) fixThrough(view *slice.View, w *verify.Witness) string {
	var parts []string
	moves := false
	for i, v := range o.Spec.Variables {
		if i < o.Spec.Inputs && !slices.Contains(view.Axes, i) {
			parts = append(parts, v.Name+"="+exact.String(w.Inputs[i]))
			moves = moves || w.Inputs[i].Cmp(view.Inputs[i].Value) != 0
		} else if value := w.Vars[v.Name]; value != nil && v.Lower != nil && v.Upper != nil && v.Lower.Cmp(v.Upper) == 0 {
			parts = append(parts, v.Name+"="+exact.String(value))
			moves = moves || value.Cmp(v.Lower) != 0
		}
	}
	if !moves {
		return ""
	}
	return strings.Join(parts, ",")
}

// offSliceNotes tell where to look for the failures that the picture lacks.
func offSliceNotes(spec *invariants.Spec, judged *Judged) (notes []string) {
	const longest = 2 * noteLength
	for i, fix := range judged.Fix {
		if fix == "" || len(fix) > longest || len(notes) == mostVerdicts {
			continue
		}
		which := "it"
		if len(judged.Fix) > 1 {
			which = assertText(spec.Asserts[i])
		}
		notes = append(notes, "To see "+which+" fail, plot with --fix "+fix)
	}
	return notes
}
