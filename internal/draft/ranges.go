package draft

import (
	"fmt"
	"math"
	"math/big"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/invariants"
)

// An inputRange is what the draft declares of one input.
type inputRange struct {
	lower, upper *big.Rat // or nil
	integer      bool
	observed     bool   // an end rests on the points
	remark       string // where it comes from
}

// rangeOf keeps each of the model's bounds that the points, if any, respect.
func rangeOf(input invariants.Variable, seen *column) inputRange {
	r := inputRange{lower: asWritten(input.Lower), upper: asWritten(input.Upper), integer: input.Integer, remark: "the model's"}
	if seen == nil {
		if r.lower == nil || r.upper == nil {
			r.remark = "unbounded"
		}
		return r
	}
	// An observation that was clipped in float32 can lie between a bound and its short form.
	if r.lower != nil && seen.least.Cmp(r.lower) < 0 && seen.least.Cmp(input.Lower) >= 0 {
		r.lower = input.Lower
	}
	if r.upper != nil && seen.most.Cmp(r.upper) > 0 && seen.most.Cmp(input.Upper) <= 0 {
		r.upper = input.Upper
	}
	lower, upper := seen.rounded()
	below, above := r.lower != nil && seen.least.Cmp(r.lower) < 0, r.upper != nil && seen.most.Cmp(r.upper) > 0
	switch {
	case below || above:
		r.remark = "observed: the points leave the model's " + bracket(r.lower, r.upper)
	case r.lower != nil && r.upper != nil:
		r.remark += "; the points lie in " + bracket(lower, upper)
	case r.lower != nil:
		r.remark = "the upper end is observed"
	case r.upper != nil:
		r.remark = "the lower end is observed"
	case seen.constant():
		r.remark = "observed, and never varies"
	default:
		r.remark = "observed"
	}
	if r.lower == nil || below {
		r.lower, r.observed = lower, true
	}
	if r.upper == nil || above {
		r.upper, r.observed = upper, true
	}
	if seen.whole && !r.integer && !seen.constant() {
		r.remark += "; looks integer"
	}
	return r
}

// asWritten returns a bound, or nil, as the environment's author wrote it before it became a float32.
func asWritten(bound *big.Rat) *big.Rat {
	if bound == nil {
		return nil
	}
	return exact.Shortest(display.Written(exact.Finite(bound)))
}

func (r inputRange) String() string {
	if r.integer {
		return "int in " + bracket(r.lower, r.upper)
	}
	return "in " + bracket(r.lower, r.upper)
}

func bracket(lower, upper *big.Rat) string {
	left, right := "(-inf", "inf)"
	if lower != nil {
		left = "[" + exact.Compact(lower)
	}
	if upper != nil {
		right = exact.Compact(upper) + "]"
	}
	return left + ", " + right
}

// rounded returns the observed range, widened at each end by less than 1% to short decimals.
func (c *column) rounded() (lower, upper *big.Rat) {
	if c.whole || c.constant() {
		return c.least, c.most
	}
	width := max(exact.Finite(new(big.Rat).Sub(c.most, c.least)), 1e-300)
	step, _ := new(big.Rat).SetString(fmt.Sprint("1e", int(math.Floor(math.Log10(width)))-2))
	down := func(r *big.Rat) *big.Rat {
		steps := new(big.Rat).SetInt(exact.Floor(new(big.Rat).Quo(r, step)))
		return steps.Mul(steps, step)
	}
	upper = down(new(big.Rat).Neg(c.most))
	return down(c.least), upper.Neg(upper)
}
