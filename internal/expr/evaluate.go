package expr

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
)

// Raw estimates the results at x in plain floating point.
func (f *Function) Raw(x []float64) []float64 {
	columns, _ := estimate(f, x, denseSum)
	return sums(f.Results, columns, denseSum)
}

// Arguments estimates each node's argument at x.
func (f *Function) Arguments(x []float64) []float64 {
	_, arguments := estimate(f, x, denseSum)
	return arguments
}

func estimate[T float32 | float64](f *Function, x []T, sum func(*Affine, []T) T) (columns, arguments []T) {
	columns, arguments = make([]T, f.Columns()), make([]T, len(f.Nodes))
	copy(columns, x)
	for i := range f.Nodes {
		n := &f.Nodes[i]
		switch arguments[i] = sum(&n.Argument, columns); n.Op {
		case Apply:
			value, _ := n.Kind.Estimate(float64(arguments[i]))
			columns[f.inputs+i] = T(value)
		case Factor:
			columns[f.inputs+i-1] = arguments[i-1] * arguments[i]
		}
	}
	return columns, arguments
}

func sums[T float32 | float64](rows []Affine, columns []T, sum func(*Affine, []T) T) []T {
	values := make([]T, len(rows))
	for i := range rows {
		values[i] = sum(&rows[i], columns)
	}
	return values
}

func roundedSum[T float32 | float64](a *Affine, columns []T) (z T) {
	for column, w := range a.Summands() {
		z += T(T(w) * columns[column]) //nolint:unconvert // the conversion forbids fusing
	}
	return z + T(a.Bias)
}

// Exact returns the results at x, and whether each node's argument is positive. It
// takes any node but a hinge for 0, so what depends on one means nothing.
func (f *Function) Exact(ctx context.Context, x []*big.Rat) (results []*big.Rat, positive []bool, err error) {
	return f.ExactGiven(ctx, x, nil)
}

// ExactGiven is Exact, but takes the values of some later columns as given. Those follow
// the inputs in x.
func (f *Function) ExactGiven(ctx context.Context, x []*big.Rat, given []int) (results []*big.Rat, positive []bool, err error) {
	// Scaling by the common denominator keeps every value dyadic.
	point, columns, isGiven := exact.NewVector(x), make([]exact.Dyadic, f.Columns()), make([]bool, f.Columns())
	for i := range f.inputs {
		columns[i].SetInt(&point.Num[i])
	}
	for k, column := range given {
		columns[column].SetInt(&point.Num[f.inputs+k])
		isGiven[column] = true
	}
	var one exact.Dyadic
	var scratch big.Int
	one.SetInt(point.Den)
	sum := func(z *exact.Dyadic, a *Affine) {
		z.AddProduct(&one, a.Bias, &scratch)
		for column, w := range a.Summands() {
			z.AddProduct(&columns[column], w, &scratch)
		}
	}
	positive = make([]bool, len(f.Nodes))
	for i := range f.Nodes {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if slope, ok := f.Nodes[i].Hinge(); ok && !isGiven[f.inputs+i] {
			z := &columns[f.inputs+i]
			sum(z, &f.Nodes[i].Argument)
			if positive[i] = z.Sign() > 0; !positive[i] {
				z.Scale(slope, &scratch)
			}
		}
	}
	for i := range f.Results {
		var z exact.Dyadic
		sum(&z, &f.Results[i])
		result := z.Rat()
		results = append(results, result.Quo(result, new(big.Rat).SetInt(point.Den)))
	}
	return results, positive, nil
}
