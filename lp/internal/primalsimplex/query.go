package primalsimplex

import (
	"context"
	"math"
	"math/big"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
)

// A Verdict is a proven answer, or Unknown.
type Verdict int

// The answers of Tableau.Reaches.
const (
	Unknown  Verdict = iota
	Positive         // somewhere on the cell
	Negative         // everywhere on the cell
)

// Scratch is the working space that the tableaus of one cell share.
type Scratch struct {
	// Support lists the rows that the last Negative rests on.
	Support []int

	ctx              context.Context
	box              *linear.Box
	counters         *linear.Counters
	limits           [][2]float64 // each variable's bounds
	gains            []float64    // the objective's change for each nonbasic variable
	height           float64      // the objective's value
	column, pivotRow []float64    // of the step at hand

	point, inward, multipliers []float64
	residual                   linear.Form
	system                     linear.System
}

// NewScratch returns working space for cells inside the box.
func NewScratch(ctx context.Context, box *linear.Box, counters *linear.Counters) *Scratch {
	n := box.Dim()
	limits := make([][2]float64, n)
	for i := range limits {
		limits[i] = [2]float64{box.Low[i], box.High[i]}
	}
	return &Scratch{
		ctx: ctx, limits: limits, box: box, counters: counters, gains: make([]float64, kernel.Padded(n)),
		pivotRow: make([]float64, kernel.Padded(n)), point: make([]float64, n+1), inward: make([]float64, n), multipliers: make([]float64, n),
		residual: linear.Form{Floats: make([]float64, n+1)},
	}
}

// Reaches tells whether a row is positive somewhere on the cell or negative all
// over it. It stops at the first point where the sign has flipped.
func (t *Tableau) Reaches(row linear.Row) Verdict {
	t.counters.Programs++
	for attempt := range 2 {
		if attempt > 0 {
			t.restart()
		}
		t.aim(row)
		t.climb(0)
		if t.height > 0 {
			if t.witnessNear(row) {
				return Positive
			}
			t.climb(t.height + 1)
			if t.witnessNear(row) {
				return Positive
			}
		} else if t.boundedOverBox(row) || t.boundedExactly(row) {
			return Negative
		}
		// No restart settles a true tie. And one takes time in the square of the rows,
		// so with many of them for each coordinate, exact arithmetic is cheaper.
		if math.Abs(t.height) < leastPivot || len(t.rows) > manyRows*(1+len(t.nonbasic)) {
			break
		}
	}
	return Unknown
}

// Optimize moves to where a row is about greatest, and returns its value there.
func (t *Tableau) Optimize(row linear.Row) float64 {
	t.counters.Programs++
	t.aim(row)
	t.climb(t.height + farStep)
	return t.height * row.Form.Slopes
}

// Estimate returns a point in or near the cell. It is valid until the next query.
func (t *Tableau) Estimate() []float64 {
	if t.centroid(t.point) {
		return t.point[:len(t.nonbasic)]
	}
	return t.values[:len(t.nonbasic)]
}

// Interior returns the exact centre of the known points of the cell, or nil.
func (t *Tableau) Interior() []*big.Rat {
	if !t.centroid(t.point) || !t.addWitness(t.point) {
		return nil
	}
	point := make([]*big.Rat, len(t.nonbasic))
	for i := range point {
		point[i] = t.box.Lower[i]
		if !t.box.Fixed[i] {
			point[i] = new(big.Rat).SetFloat64(t.point[i])
		}
	}
	return point
}
