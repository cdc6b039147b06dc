package expr

import (
	"math/big"

	"eqtree/internal/unit"
)

// A clip is the difference of two ReLUs of one sum. That it stays within its limits
// takes bounds many splits to find out, and floats pass the upper limit by the rounding
// errors of the two. So both look for the pattern.

// clip reports whether a is Bias + Weights[0]·min(low's value, low's bias - high's).
func (f *Function) clip(a *Affine) (low, high *Affine, ok bool) {
	if len(a.Weights) != 2 || a.Weights[0] != -a.Weights[1] || a.First < f.inputs {
		return nil, nil, false
	}
	first, second := &f.Nodes[a.First-f.inputs], &f.Nodes[a.End()-1-f.inputs]
	low, high = &first.Argument, &second.Argument
	shifted := *high
	shifted.Bias = low.Bias
	return low, high, first.Kind == unit.ReLU && second.Kind == unit.ReLU && low.Bias > high.Bias && shifted.Equal(low)
}

// passed returns the sum that a only scales and shifts, or nil.
func (f *Function) passed(a *Affine) *Affine {
	if len(a.Weights) != 1 || a.First < f.inputs || f.Nodes[a.First-f.inputs].Kind != unit.Identity {
		return nil
	}
	return &f.Nodes[a.First-f.inputs].Argument
}

// Limits returns the least and the largest value of a clip, which may be scaled, and
// nil for any other sum.
func (f *Function) Limits(a *Affine) (lower, upper *big.Rat) {
	rat := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	if low, high, ok := f.clip(a); ok {
		lower, upper = new(big.Rat), new(big.Rat).Sub(rat(low.Bias), rat(high.Bias))
	} else if inner := f.passed(a); inner != nil {
		lower, upper = f.Limits(inner)
	}
	if lower == nil {
		return nil, nil
	}
	for _, end := range []*big.Rat{lower, upper} {
		end.Add(end.Mul(end, rat(a.Weights[0])), rat(a.Bias))
	}
	if a.Weights[0] < 0 {
		return upper, lower
	}
	return lower, upper
}

// clipped is denseSum, but keeps a clip within its limits.
func (f *Function) clipped(a *Affine, columns []float64) float64 {
	if low, high, ok := f.clip(a); ok {
		return a.Bias + a.Weights[0]*min(columns[a.First], low.Bias-high.Bias)
	} else if inner := f.passed(a); inner != nil {
		return a.Bias + a.Weights[0]*f.clipped(inner, columns)
	}
	return denseSum(a, columns)
}
