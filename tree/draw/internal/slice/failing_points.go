package slice

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/parallel"
	"eqtree/invariants"
	"eqtree/tree/internal/projected"
)

const (
	// cellsTried is the number of cells along each of two axes at whose centres an assert is tried.
	cellsTried = 120
	// Free variables are tried at so many corners of their box, and at so many places within it.
	cornersTried, middlesTried = 8, 3
)

// A trial gives values to the free variables, and has the conditions that its Booleans leave.
type trial struct {
	free           map[int]float64
	admits, breaks *invariants.Formula
	tests          map[*invariants.Derivation]*invariants.Formula // of each if
}

// atPoints evaluates the assert at the centre of each cell of a grid, and returns the cells where it fails.
func (j *Judge) atPoints(ctx context.Context, assert invariants.Statement) (Failure, error) {
	trials, err := j.trials(ctx, assert)
	if err != nil {
		return Failure{}, err
	}
	var cells []Shape
	window := j.View.Window()
	for _, shape := range j.Inside {
		window.tilesOf(ctx, shape, [...]int{1: cellsOfLine, 2: cellsTried}[len(window.Axes)], 0, func(cell Shape) { cells = append(cells, cell) })
	}
	judged, fails := make([]bool, len(cells)), make([]bool, len(cells))
	places, estimators := newSampler(window, j.View.Inputs, nil), make([]*estimator, j.Workers)
	parallel.For(j.Workers, len(cells), func(task parallel.Task) bool {
		if estimators[task.Worker] == nil {
			estimators[task.Worker] = newEstimator(j.Spec, j.Net)
		}
		e, i := estimators[task.Worker], task.Index
		e.moveTo(places.point(cells[i].Center()))
		for k := 0; k < len(trials) && !fails[i]; k++ {
			if e.choose(&trials[k]); e.holds(trials[k].admits) {
				breaks := e.holds(trials[k].breaks)
				judged[i], fails[i] = judged[i] || !e.undefined, breaks && !e.undefined
			}
		}
		return ctx.Err() == nil
	})
	failure := Failure{Sampled: true, Tried: len(trials)}
	for i, cell := range cells {
		if fails[i] {
			failure.Shapes = append(failure.Shapes, cell)
		} else if !judged[i] {
			failure.Undecided++
		}
	}
	return failure, ctx.Err()
}

func isFree(v invariants.Variable) bool {
	return !v.Auxiliary && (v.Derivation == nil || v.Derivation.Op == "copy")
}

// trials returns one alone if nothing is free.
func (j *Judge) trials(ctx context.Context, assert invariants.Statement) ([]trial, error) {
	spec, firstFree := j.Spec, j.Spec.Output(j.Spec.Outputs)
	ranges, definitions := map[int][2]float64{}, map[*invariants.Formula]bool{}
	var free []int
	for v := firstFree; v < len(spec.Variables); v++ {
		if !isFree(spec.Variables[v]) {
			definitions[spec.Variables[v].Definition] = true // the estimator works its value out
			continue
		}
		lower, upper := spec.Variables[v].Lower, spec.Variables[v].Upper
		if (lower == nil || upper == nil) && formula.AreLinear(spec.Assumptions) {
			var err error
			if lower, upper, err = projected.Range(ctx, spec, v, spec.Domain()); err != nil {
				return nil, err
			}
		}
		free, ranges[v] = append(free, v), rangeToTry(lower, upper, spec.Variables[v].Integer)
	}
	// The cells meet the assumptions on inputs and outputs, which rounding might deny on a thin domain.
	var admits []*invariants.Formula
	for _, a := range spec.Assumptions {
		if len(spec.Bools) > 0 || formula.Mentions(a.Formula, firstFree, len(spec.Variables)) {
			admits = append(admits, a.Formula)
		}
	}
	if assert.Definitions != nil {
		admits = append(admits, assert.Definitions)
	}
	places := placesToTry(len(free), len(spec.Bools))
	trials := make([]trial, len(places))
	for k := range trials {
		shares := places[k]
		settle := func(f *invariants.Formula) *invariants.Formula {
			if f.Op == invariants.OpBool {
				return formula.Truth(shares[len(free)+f.N] > 0.5)
			} else if definitions[f] {
				return formula.Truth(true)
			}
			return nil
		}
		trials[k] = trial{map[int]float64{}, formula.Rewrite(invariants.And(admits...), settle), formula.Rewrite(invariants.Not(assert.Formula), settle), map[*invariants.Derivation]*invariants.Formula{}}
		for _, v := range spec.Variables {
			if v.Derivation != nil && v.Derivation.If != nil {
				trials[k].tests[v.Derivation] = formula.Rewrite(v.Derivation.If, settle)
			}
		}
		for i, v := range free {
			if trials[k].free[v] = ranges[v][0] + shares[i]*(ranges[v][1]-ranges[v][0]); spec.Variables[v].Integer {
				trials[k].free[v] = math.Round(trials[k].free[v])
			}
		}
	}
	return trials, nil
}

// placesToTry returns points of the unit cube: all corners if they are few, or else two opposite ones
// and some at random. Numbers, which come before the Booleans, are also tried within.
func placesToTry(numbers, bools int) (places [][]float64) {
	random, corners := rand.New(rand.NewPCG(1, 1)), 1<<min(numbers+bools, cornersTried)
	for k := range min(corners, cornersTried) + min(numbers, 1)*middlesTried {
		place := make([]float64, numbers+bools)
		for i := range place {
			switch {
			case k >= min(corners, cornersTried):
				place[i] = random.Float64()
			case corners <= cornersTried:
				place[i] = float64(k >> i & 1)
			case k < 2:
				place[i] = float64(k)
			default:
				place[i] = float64(random.IntN(2))
			}
		}
		places = append(places, place)
	}
	return places
}

// rangeToTry closes a range that has no end, and stays just within one that may be open.
func rangeToTry(lower, upper *big.Rat, integer bool) [2]float64 {
	const inset = 1e-6
	low, high := -1.0, 1.0
	switch {
	case lower != nil && upper != nil:
		low, high = exact.Finite(lower), exact.Finite(upper)
	case lower != nil:
		low = exact.Finite(lower)
		high = low + max(1, math.Abs(low))
	case upper != nil:
		high = exact.Finite(upper)
		low = high - max(1, math.Abs(high))
	}
	if integer {
		return [2]float64{math.Ceil(low), math.Floor(high)}
	}
	return [2]float64{low + inset*(high-low), high - inset*(high-low)}
}
