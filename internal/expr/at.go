package expr

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/exact"
	"eqtree/internal/unit"
)

// At returns the results at an exact point, to about 1e-12 of the numbers that they are
// made of. x holds the floats nearest to it. Only if the function jumps, or comes near
// the end of its domain, does it ask for the point itself.
func (f *Function) At(x []float64, point func() []*big.Rat) ([]float64, error) {
	columns, arguments := estimate(f, x, denseSum)
	results := make([]float64, len(f.Results))
	for i := range results {
		results[i] = f.clipped(&f.Results[i], columns)
	}
	if !f.isDelicate(arguments) && !slices.ContainsFunc(results, func(y float64) bool { return !isFinite(y) }) && f.jumpsAreSure(columns, point) {
		return results, nil
	}
	trace, _ := f.Trace(context.Background(), point(), true)
	if trace == nil {
		return nil, errors.New("the network is undefined there, or overflows")
	}
	for i := range results {
		constant, shares := trace.Expand(&f.Results[i])
		for _, s := range shares {
			constant.Add(constant, s.Weight.Mul(s.Weight, new(big.Rat).SetFloat64(trace.Columns[s.Column].Middle())))
		}
		results[i] = exact.Finite(constant)
	}
	return results, nil
}

// jumpsAreSure reports whether enclosures confirm the estimate of every unit that jumps.
func (f *Function) jumpsAreSure(columns []float64, point func() []*big.Rat) bool {
	var trace *Trace
	for i := range f.Nodes {
		if !f.Nodes[i].jumps() {
			continue
		}
		if trace == nil {
			if trace, _ = f.Trace(context.Background(), point(), false); trace == nil {
				return false
			}
		}
		if sure, estimate := trace.Columns[f.inputs+i], columns[f.inputs+i]; sure.Lower != estimate || sure.Upper != estimate {
			return false
		}
	}
	return true
}

// isDelicate reports whether a small error in the argument of a partial unit could matter much.
func (f *Function) isDelicate(arguments []float64) bool {
	const near = 1e-6
	for i, z := range arguments {
		switch kind := f.Nodes[i].Kind; {
		case !isFinite(z):
			return true
		case kind == nil:
		case unit.Partial(kind):
			if value, _ := kind.Estimate(z); math.Abs(z) < near || !isFinite(value) {
				return true
			}
		}
	}
	return false
}

func denseSum(a *Affine, columns []float64) float64 {
	if a.Index != nil {
		return roundedSum(a, columns)
	}
	return floats.Dot(a.Weights, columns[a.First:a.End()]) + a.Bias
}
