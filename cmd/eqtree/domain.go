package main

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants"
	"eqtree/verify"
)

// printDomain prints the summary of a domain. Where a witness lies beyond a float32 bound as
// that shows it, the range follows in full, as the result may be false of the shorter one.
func (in *invocation) printDomain(spec *invariants.Spec, witnesses ...*verify.Witness) {
	var ranges []string
	for i, v := range spec.Variables[:spec.Inputs] {
		shown := roundedEnds(v)
		if slices.ContainsFunc(witnesses, func(w *verify.Witness) bool {
			return w != nil && (shown.Low != nil && w.Inputs[i].Cmp(shown.Low) < 0 || shown.High != nil && w.Inputs[i].Cmp(shown.High) > 0)
		}) {
			ranges = append(ranges, regionsIntervals([]string{v.Name}, []verify.Interval{{Low: v.Lower, High: v.Upper}})...)
		}
	}
	if in.field("domain", spec.Summary); ranges != nil {
		in.field("", "with float32 bounds in full, "+display.Abridge(ranges))
	}
}

// roundedEnds returns the ends of a variable's range that a summary rounds inward, and nil for the others.
func roundedEnds(v invariants.Variable) (shown verify.Interval) {
	float := func(end *big.Rat, sign int) float64 {
		if end == nil {
			return math.Inf(sign)
		}
		return exact.Finite(end)
	}
	lower, upper := float(v.Lower, -1), float(v.Upper, 1)
	shownLower, shownUpper := display.Bounds(lower, upper)
	if shownLower != lower {
		shown.Low = exact.Shortest(shownLower)
	}
	if shownUpper != upper {
		shown.High = exact.Shortest(shownUpper)
	}
	return shown
}
