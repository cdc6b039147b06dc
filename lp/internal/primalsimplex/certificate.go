package primalsimplex

import (
	"math"
	"slices"

	"eqtree/internal/linear"
)

// For any multipliers y ≥ 0, an objective f is at most f + Σ y·row on the cell.
// At an optimum the reduced costs are multipliers that cancel f's slope along
// every coordinate that is not at a bound. Both functions here confirm that the
// sum is negative on the whole box.

// boundedOverBox lets the box absorb whatever slope rounding has left.
func (t *Tableau) boundedOverBox(objective linear.Row) bool {
	return t.box.Bounded() && t.ceiling(objective) < 0
}

// Ceiling returns an upper bound of a row on a cell in a bounded box, or NaN, and about
// the point where the row is greatest, which is valid until the next query.
func (t *Tableau) Ceiling(row linear.Row) (ceiling float64, at []float64) {
	t.counters.Programs++
	t.aim(row)
	t.climb(math.MaxFloat64)
	n := copy(t.point, t.values[:len(t.nonbasic)])
	t.point[n] = 1
	return t.ceiling(row), t.point
}

func (t *Tableau) ceiling(objective linear.Row) float64 {
	n := len(t.nonbasic)
	t.Support = t.Support[:0]
	for j, v := range t.nonbasic {
		if v >= n && t.gains[j] < 0 {
			t.multipliers[len(t.Support)] = math.Abs(t.gains[j] * scale(t.rows[v-n]) / scale(objective))
			t.Support = append(t.Support, v-n)
		}
	}
	t.combine(objective, 0)
	_, high := t.box.Range(&t.residual)
	return high
}

// combine sets the residual to the objective plus the supporting rows times
// their multipliers, each of which may be off by spread.
func (t *Tableau) combine(objective linear.Row, spread float64) {
	rounding := linear.Rounding(len(t.Support))
	sum, f := t.residual.Floats, objective.Form
	for c, v := range f.Floats {
		sum[c] = objective.Sign * v
	}
	radius := f.Radius + f.Norm()*rounding
	for k, i := range t.Support {
		y, g := t.multipliers[k], t.rows[i].Form
		signed := y * t.rows[i].Sign
		for c, v := range g.Floats {
			sum[c] += signed * v
		}
		radius += (y+spread)*g.Radius + (y*rounding+spread)*g.Norm()
	}
	t.residual.Reset(radius*linear.Inflate, nil, 0)
}

// boundedExactly encloses the multipliers that leave no slope at all along the
// basic coordinates, so it serves unbounded and huge boxes too.
func (t *Tableau) boundedExactly(objective linear.Row) bool {
	n := len(t.nonbasic)
	t.Support = t.Support[:0]
	radius := objective.Form.Radius
	for _, v := range t.nonbasic {
		if v >= n {
			t.Support = append(t.Support, v-n)
			radius += t.rows[v-n].Form.Radius
		}
	}
	k, equations := len(t.Support), 0
	t.system.Reset(k)
	for _, v := range t.basic {
		if v < n {
			equation := t.system.Equation(equations, radius*linear.Inflate)
			for c, i := range t.Support {
				equation[c] = t.rows[i].Sign * t.rows[i].Form.Floats[v]
			}
			equation[k] = objective.Sign * objective.Form.Floats[v]
			equations++
		}
	}
	spread := t.system.Solve(t.multipliers[:k])
	if slices.ContainsFunc(t.multipliers[:k], func(y float64) bool { return !(y >= spread) }) {
		return false
	}
	t.combine(objective, spread)
	slopes, radius := t.residual.Floats, t.residual.Radius
	high, size := slopes[n]+radius, math.Abs(slopes[n])+radius
	for _, v := range t.nonbasic {
		if v < n {
			most := max(t.greatest(v, slopes[v]-2*radius), t.greatest(v, slopes[v]+2*radius))
			high, size = high+most, size+math.Abs(most)
		}
	}
	return high+size*linear.Rounding(n+2)+linear.Tiny < 0
}

// greatest returns about the largest value of slope times coordinate v.
func (t *Tableau) greatest(v int, slope float64) float64 {
	bound := t.box.Low[v]
	if slope > 0 {
		bound = t.box.High[v]
	}
	return slope*bound + math.Abs(slope)*linear.Tiny // the bound may have underflowed
}
