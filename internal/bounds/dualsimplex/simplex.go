// Package dualsimplex solves small dense linear programs in floating point, by the
// dual simplex method. Its answers are advice: the caller turns the multipliers
// into a rigorous bound, so an error here costs time and never a verdict.
package dualsimplex

import (
	"math"

	"eqtree/internal/kernel"
)

// The tolerances suit rows that are scaled to about 1.
const (
	feasibility   = 1e-11 // a smaller violation counts as none
	smallestPivot = 1e-10
	dualSlack     = 1e-12 // how far a cost may turn positive to win a larger pivot
)

// Status tells how Solve ended.
type Status int

// The ways for Solve to end.
const (
	Optimal    Status = iota
	BelowFloor        // the optimum is lower than the caller cares about
	Infeasible
	Stuck // cycling, or told to stop
)

// A Tableau maximizes an objective over variables 1..n, each within [0, 1],
// subject to rows that must not be negative. Entry 0 of a row is its constant.
// The zero value is ready for Reset.
//
// Every basic quantity is kept as an affine function of the non-basic ones,
// which are all at 0; a variable at its upper end is replaced by its distance
// from that end. Row r's own value is the quantity n+1+r.
type Tableau struct {
	entries       kernel.Matrix // the rows, then the objective
	rows, columns int
	basic, free   []int     // the quantity in each row and in each column
	limit         []float64 // each quantity's upper end
	flipped       []bool
	weights, unit []float64    // scratch for Pivot
	passed        []breakpoint // scratch for flipCheapest
	proof         int          // the row that holds the multipliers
}

// Reset makes t a program of the given size with every entry zero.
func (t *Tableau) Reset(rows, variables int) {
	t.rows, t.columns, t.proof = rows, variables+1, rows
	t.entries.Reset(rows+1, kernel.Stride(t.columns))
	t.basic, t.free = kernel.Zeros(t.basic, rows), kernel.Zeros(t.free, t.columns)
	t.limit, t.flipped = kernel.Zeros(t.limit, t.columns+rows), kernel.Zeros(t.flipped, t.columns+rows)
	t.weights, t.unit = kernel.Zeros(t.weights, rows+1), kernel.Zeros(t.unit, t.entries.Stride)
	for j := range t.free {
		t.free[j], t.limit[j] = j, 1
	}
	for r := range t.basic {
		t.basic[r], t.limit[t.columns+r] = t.columns+r, math.Inf(1)
	}
}

// Row returns row r, to be filled in.
func (t *Tableau) Row(r int) []float64 { return t.entries.Row(r)[:t.columns] }

// Objective returns the objective in terms of the current basis.
func (t *Tableau) Objective() []float64 { return t.Row(t.rows) }

// Unbound removes the upper end of a variable whose cost is not positive.
func (t *Tableau) Unbound(variable int) { t.limit[variable] = math.Inf(1) }

// Pivot makes row r tight by solving it for column j. Before Solve, it serves to
// start from a good basis; the column's cost must then not turn positive, and
// the rows before first must not mention the column.
func (t *Tableau) Pivot(r, j, first int) {
	row, stride := t.entries.Row(r), t.entries.Stride
	inverse := 1 / row[j]
	if !(math.Abs(inverse) < 1/smallestPivot) {
		return
	}
	width := len(row)
	for width > kernel.Block && [kernel.Block]float64(row[width-kernel.Block:]) == [kernel.Block]float64{} {
		width -= kernel.Block
	}
	unit := t.unit[:width]
	for i, v := range row[:width] {
		unit[i] = -v * inverse
	}
	unit[j] = inverse
	weights, data := t.weights[first:], t.entries.Data[first*stride+j:]
	for i := range weights {
		weights[i], data[i*stride] = data[i*stride], 0
	}
	kernel.MulAdd(t.entries.At(first, 0), kernel.Matrix{Data: weights, Stride: 1}, kernel.Matrix{Data: unit, Stride: width}, len(weights), 1, width)
	copy(row, unit)
	t.basic[r], t.free[j] = t.free[j], t.basic[r]
}

// Solve optimizes until the objective falls below floor. It asks stop now and
// then whether to give up.
func (t *Tableau) Solve(floor float64, stop func() bool) Status {
	objective := t.Objective()
	for j := 1; j < t.columns; j++ {
		if objective[j] > 0 && t.limit[t.free[j]] == 1 {
			t.flipColumn(j)
		}
	}
	for step := range 4 * (t.rows + t.columns) {
		if objective[0] < floor {
			return BelowFloor
		}
		r := t.mostViolated()
		if r < 0 {
			return Optimal
		}
		if t.columns >= manyColumns {
			t.flipCheapest(r)
		}
		j := t.entering(r)
		if j < 0 {
			t.proof = r
			return Infeasible
		}
		t.Pivot(r, j, 0)
		if step%64 == 63 && stop() {
			break
		}
	}
	return Stuck
}

func (t *Tableau) flipColumn(j int) {
	for r := 0; r <= t.rows; r++ {
		row := t.entries.Row(r)
		row[0] += row[j]
		row[j] = -row[j]
	}
	t.flipped[t.free[j]] = !t.flipped[t.free[j]]
}

// mostViolated returns the row to leave the basis, turned so that its value is
// negative, or -1.
func (t *Tableau) mostViolated() int {
	worst, violation := -1, feasibility
	for r, quantity := range t.basic {
		value := t.entries.Data[r*t.entries.Stride]
		if -value > violation {
			worst, violation = r, -value
		} else if over := value - t.limit[quantity]; over > violation {
			worst, violation = r, over
		}
	}
	if worst >= 0 && t.Row(worst)[0] > 0 {
		row := t.Row(worst)
		for j := range row {
			row[j] = -row[j]
		}
		row[0]++
		t.flipped[t.basic[worst]] = !t.flipped[t.basic[worst]]
	}
	return worst
}

// From manyColumns on, most pivots would only move a variable to its other end.
const manyColumns = 200

// A breakpoint is a column that raises a row, and its cost for each unit of that.
type breakpoint struct {
	column int
	ratio  float64
}

// flipCheapest is the long-step ratio test. It moves the cheapest variables that raise row r
// to their other ends, as long as that leaves the row negative. The pivot that follows makes
// their costs negative again.
func (t *Tableau) flipCheapest(r int) {
	row, costs := t.Row(r), t.Objective()
	t.passed = t.passed[:0]
	for j := 1; j < len(row); j++ {
		if row[j] > smallestPivot {
			t.passed = append(t.passed, breakpoint{j, math.Abs(costs[j]) / row[j]})
		}
	}
	for len(t.passed) > 1 {
		cheapest := 0
		for k, b := range t.passed {
			if b.ratio < t.passed[cheapest].ratio {
				cheapest = k
			}
		}
		j, last := t.passed[cheapest].column, len(t.passed)-1
		if t.limit[t.free[j]] != 1 || row[0]+row[j] > -feasibility {
			return
		}
		t.flipColumn(j)
		t.passed[cheapest], t.passed = t.passed[last], t.passed[:last]
	}
}

// entering is Harris's ratio test: of the columns that raise row r at nearly the
// least cost, it returns the one with the largest pivot, or -1.
func (t *Tableau) entering(r int) int {
	row, costs := t.Row(r)[1:], t.Objective()[1:]
	ratio := math.MaxFloat64
	for j, a := range row {
		if cost := dualSlack + math.Abs(costs[j]); cost < ratio*a && a > smallestPivot {
			ratio = cost / a
		}
	}
	best, pivot := -1, smallestPivot
	for j, a := range row {
		if math.Abs(costs[j]) <= ratio*a && a > pivot {
			best, pivot = j+1, a
		}
	}
	return best
}

// Point stores the value of each variable j in x[j].
func (t *Tableau) Point(x []float64) {
	clear(x)
	for r, quantity := range t.basic {
		if quantity < len(x) {
			x[quantity] = t.Row(r)[0]
		}
	}
	for j := range x {
		if t.flipped[j] {
			x[j] = 1 - x[j]
		}
	}
}

// Multipliers stores a weight y ≥ 0 for each row. The objective plus the weighted
// rows is at most the current objective value anywhere in the variables' box;
// after Infeasible, the weighted rows alone are negative there.
func (t *Tableau) Multipliers(y []float64) {
	clear(y)
	proof := t.Row(t.proof)
	for j, quantity := range t.free {
		if quantity >= t.columns && proof[j] < 0 {
			y[quantity-t.columns] = -proof[j]
		}
	}
	if t.proof < t.rows && t.basic[t.proof] >= t.columns {
		y[t.basic[t.proof]-t.columns] = 1
	}
}
