// Package primalsimplex answers "is this form positive anywhere on the cell?" with a
// warm-started simplex in floating point, for cells of any dimension.
//
// The simplex only proposes. "Yes" takes a witness that is confirmed to lie in
// the cell, and "no" takes multipliers that are confirmed to bound the form, both
// under error bounds. So the tolerances in this file decide nothing: where a
// proposal fails, the answer is Unknown.
package primalsimplex

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
)

const (
	leastGain  = 1e-13 // reduced costs below this, relative to the form, count as zero
	leastPivot = 1e-10 // smaller rates do not block a step
	// farStep ends a step early that would go this many times further than
	// needed, so that huge and unbounded cells keep their precision.
	farStep = 1e3
	// With more rates than this, a step costs far more than a look at the context.
	large    = 1 << 12
	manyRows = 64 // for each coordinate
)

// A Tableau is a point of a cell and how the rows change around it. The box is
// kept as bounds on the coordinates, so its size is rows × dimension, and a child
// cell starts from a copy of its parent's.
//
// Variables 0 to n-1 are the coordinates, and n+i is the slack of row i, scaled
// to unit slopes. Basic variable basic[r] changes by rates[r][j] for each unit of
// nonbasic[j].
type Tableau struct {
	*Scratch
	rows     []linear.Row
	rates    []float64
	basic    []int
	nonbasic []int
	values   []float64

	witnesses   []float64 // points of the cell, in homogeneous coordinates
	offsets     []int32
	witnessNorm float64
	oldest      int
}

// Reset makes t the tableau of the bare box.
func (t *Tableau) Reset(scratch *Scratch) {
	t.Scratch, t.rows = scratch, nil
	t.clearWitnesses()
	t.restart()
	copy(t.point, t.values)
	t.addWitness(t.point)
}

// restart forgets all pivots, and with them their rounding errors.
func (t *Tableau) restart() {
	t.rates, t.basic, t.nonbasic, t.values = t.rates[:0], t.basic[:0], t.nonbasic[:0], t.values[:0]
	for i, low := range t.box.Low {
		high := t.box.High[i]
		start := low/2 + high/2
		if !(high-low < farStep) {
			start = min(max(0, low+1), high-1)
		}
		t.nonbasic, t.values = append(t.nonbasic, i), append(t.values, start)
	}
	for i := 0; i < len(t.rows) && !t.interrupted(); i++ {
		t.addRow(t.rows[i])
	}
}

// interrupted reports whether a large tableau should stop where it is. That is
// always safe, since it only proposes.
func (t *Tableau) interrupted() bool { return len(t.rates) > large && t.ctx.Err() != nil }

// Extend makes t the tableau for rows, which are the parent's and one more. The
// parent may be t itself.
func (t *Tableau) Extend(parent *Tableau, rows []linear.Row) {
	t.Scratch, t.rows = parent.Scratch, rows
	t.rates = append(t.rates[:0], parent.rates...)
	t.basic = append(t.basic[:0], parent.basic...)
	t.nonbasic = append(t.nonbasic[:0], parent.nonbasic...)
	t.values = append(t.values[:0], parent.values...)
	row := rows[len(rows)-1]
	t.inheritWitnesses(parent, row)
	t.addRow(row)
}

// addRow climbs until the row holds, and then makes its slack a basic variable.
func (t *Tableau) addRow(row linear.Row) {
	t.aim(row)
	t.climb(0)
	if len(t.limits) == len(t.values) {
		t.limits = append(t.limits, [2]float64{0, math.Inf(1)})
	}
	t.basic = append(t.basic, len(t.values))
	t.values = append(t.values, t.height)
	t.rates = append(t.rates, t.gains...)
}

func (t *Tableau) ratesOf(r int) []float64 { return t.rates[r*len(t.gains):][:len(t.gains)] }

// scale returns the factor that gives a row unit slopes.
func scale(row linear.Row) float64 { return row.Sign / (row.Form.Slopes + linear.Tiny) }

// aim makes a row the objective.
func (t *Tableau) aim(row linear.Row) {
	n, factor, f := len(t.nonbasic), scale(row), row.Form.Floats
	t.height = factor * (floats.Dot(f[:n], t.values[:n]) + f[n])
	for j, v := range t.nonbasic {
		t.gains[j] = 0
		if v < n {
			t.gains[j] = factor * f[v]
		}
	}
	for r, v := range t.basic {
		if v < n {
			kernel.AddScaled(t.gains, factor*f[v], t.ratesOf(r))
		}
	}
}

func (t *Tableau) bounds(v int) (low, high float64) { return t.limits[v][0], t.limits[v][1] }

// climb raises the objective until it passes the goal, or can rise no further.
// The limit on steps ends any cycling.
func (t *Tableau) climb(goal float64) {
	for steps := 20 + 5*len(t.values); steps > 0 && t.height <= goal && !t.interrupted(); steps-- {
		j := t.steepest()
		if j < 0 {
			return
		}
		v, direction := t.nonbasic[j], math.Copysign(1, t.gains[j])
		low, high := t.bounds(v)
		stop := high
		if direction < 0 {
			stop = low
		}
		own := math.Abs(stop - t.values[v])
		step, blocking := t.blocker(j, direction, own)
		if needed := (goal-t.height)/math.Abs(t.gains[j]) + 1; step > farStep*needed {
			step, blocking = 2*needed, -1
		}
		t.move(j, direction*step)
		if blocking >= 0 {
			t.pivot(blocking, j, direction)
		} else if step == own {
			t.values[v] = stop
		}
	}
}

// steepest returns the nonbasic variable that raises the objective fastest, or -1.
func (t *Tableau) steepest() int {
	best, bestGain := -1, leastGain
	for j, v := range t.nonbasic {
		gain := math.Float64bits(math.Abs(t.gains[j]))
		if !(t.room(v, t.gains[j]) > 0) { // on bits, this needs no branch
			gain = 0
		}
		if math.Float64frombits(gain) > bestGain {
			best, bestGain = j, math.Float64frombits(gain)
		}
	}
	return best
}

// blocker returns how far nonbasic variable j can move, up to step, and the row that
// stops it, or -1. It leaves the variable's rates in column. Distances are compared by
// their bits, the last of which favour the largest pivot among near ties.
func (t *Tableau) blocker(j int, direction, step float64) (float64, int) {
	const exponentBits = 1<<11 - 1
	t.column = slices.Grow(t.column[:0], len(t.basic))[:len(t.basic)]
	column, rates, stride := t.column, t.rates, len(t.gains)
	blocking, nearest := -1, min(math.Float64bits(step)|exponentBits, math.Float64bits(math.Inf(1)))
	for r, v := range t.basic {
		column[r] = rates[r*stride+j]
		rate := direction * column[r]
		room, size := int64(math.Float64bits(t.room(v, rate))), math.Abs(rate)
		key := math.Float64bits(math.Float64frombits(uint64(room&^(room>>63)))/size) | exponentBits
		key -= math.Float64bits(size) >> 52
		if !(size > leastPivot) {
			key = math.MaxUint64
		}
		if key < nearest {
			blocking, nearest = r, key
		}
	}
	if blocking < 0 {
		return step, -1
	}
	rate := direction * column[blocking]
	return min(step, max(t.room(t.basic[blocking], rate), 0)/math.Abs(rate)), blocking
}

// room returns how far a variable can go in the direction of rate.
func (t *Tableau) room(v int, rate float64) float64 {
	sign := math.Float64bits(rate) >> 63 // no branch: it would be a coin toss
	return math.Float64frombits(math.Float64bits(t.limits[v][1-sign]-t.values[v]) ^ sign<<63)
}

func (t *Tableau) move(j int, step float64) {
	t.values[t.nonbasic[j]] += step
	t.height += step * t.gains[j]
	for r, v := range t.basic {
		t.values[v] += step * t.column[r]
	}
}

// pivot exchanges the basic variable of row r, which has reached a bound, with
// nonbasic variable j.
func (t *Tableau) pivot(r, j int, direction float64) {
	t.counters.Pivots++
	row, leaving := t.ratesOf(r), t.basic[r]
	low, high := t.bounds(leaving)
	t.values[leaving] = low
	if direction*row[j] > 0 {
		t.values[leaving] = high
	}
	t.basic[r], t.nonbasic[j] = t.nonbasic[j], leaving

	factor := -1 / row[j]
	row[j] = -1
	floats.ScaleTo(t.pivotRow, factor, row)
	kernel.AddOuter(t.rates, t.column, t.pivotRow)
	for other, weight := range t.column {
		t.rates[other*len(row)+j] = -weight * factor
	}
	copy(row, t.pivotRow)
	weight := t.gains[j]
	kernel.AddScaled(t.gains, weight, t.pivotRow)
	t.gains[j] = -weight * factor
}

// Tight lists the constraints that hold the current point, numbered as package
// rational does.
func (t *Tableau) Tight() (constraints []int) {
	n := len(t.nonbasic)
	for j, v := range t.nonbasic {
		switch low, high := t.bounds(v); {
		case v >= n:
			constraints = append(constraints, n+v)
		case t.values[v] == high && (low < high || t.gains[j] > 0):
			constraints = append(constraints, 2*v+1)
		case t.values[v] == low:
			constraints = append(constraints, 2*v)
		}
	}
	return constraints
}
