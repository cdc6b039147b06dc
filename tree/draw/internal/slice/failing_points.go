package slice

import (
	"context"
	"math"
	"math/big"
	"slices"
	"time"

	"eqtree/internal/exact"
	"eqtree/internal/parallel"
	"eqtree/invariants"
	"eqtree/verify"
)

// atPoints verifies the assert on ever finer grids, and returns the last that it has time for.
func (j *Judge) atPoints(ctx context.Context, assert invariants.Statement) (failure Failure, err error) {
	patient, cancel := Patiently(ctx, j.Patience)
	defer cancel()
	for i, cells := range [...][]int{1: {24, 192}, 2: {8, 24, 48}}[len(j.View.Axes)] {
		if finer := j.onGrid(patient, assert, cells); i == 0 || patient.Err() == nil {
			failure = finer
		}
	}
	return failure, ctx.Err()
}

// Patiently returns a context that ends after a time, unless that is zero.
func Patiently(ctx context.Context, patience time.Duration) (context.Context, context.CancelFunc) {
	if patience == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, patience)
}

// onGrid verifies the assert at the centre of each cell of a grid, and returns the cells where it fails.
func (j *Judge) onGrid(ctx context.Context, assert invariants.Statement, across int) Failure {
	var cells []Shape
	window := j.View.Window()
	for _, shape := range j.Inside {
		window.tilesOf(ctx, shape, across, 0, func(cell Shape) { cells = append(cells, cell) })
	}
	verdicts, places := make([]verify.Verdict, len(cells)), newSampler(window, j.View.Inputs, nil)
	parallel.For(j.Workers, len(cells), func(task parallel.Task) bool {
		spec := j.View.Within(j.Spec)
		spec.Asserts = []invariants.Statement{assert}
		x := places.point(cells[task.Index].Center())
		for _, input := range j.View.Axes {
			value := exact.Shortest(x[input])
			if k := slices.IndexFunc(j.View.Inputs[input].Stops, func(stop *big.Rat) bool { return finite(stop) == x[input] }); k >= 0 {
				value = j.View.Inputs[input].Stops[k]
			} else if spec.Variables[input].Integer {
				value = exact.Shortest(math.Round(x[input]))
			}
			spec.Assumptions = append(spec.Assumptions, invariants.Statement{Formula: invariants.Equal(invariants.Var(input), invariants.Constant(value))})
		}
		// The slice as a whole has passed the verifier's guards, so an error says that this point is outside the domain.
		if report, err := verify.Asserts(ctx, j.Net, spec, verify.Options{Workers: 1}); err == nil {
			verdicts[task.Index] = report.Verdict
		}
		return ctx.Err() == nil
	})
	failure := Failure{Sampled: true, Cells: across}
	for i, verdict := range verdicts {
		if verdict == verify.Violated {
			failure.Shapes = append(failure.Shapes, cells[i])
		} else if verdict != verify.Holds {
			failure.Undecided++
		}
	}
	return failure
}
