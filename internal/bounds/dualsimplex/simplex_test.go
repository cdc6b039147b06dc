package dualsimplex

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/testkit"
)

// A feasible point and multipliers that bound the objective by its value prove
// each other optimal.
func TestAnswersCarryTheirProof(t *testing.T) {
	rng, seen := testkit.Rand(1), map[Status]int{}
	var tableau Tableau
	for trial := range 2000 {
		m, n := rng.IntN(12), 1+rng.IntN(12)
		if trial%20 < 2 { // where long steps are taken
			n += manyColumns
		}
		tableau.Reset(m, n)
		rows := make([][]float64, m+1)
		for r := range rows {
			for j := range tableau.Row(r) {
				if tableau.Row(r)[j] = rng.NormFloat64(); trial%2 == 0 {
					tableau.Row(r)[j] = float64(rng.IntN(3) - 1)
				}
			}
			rows[r] = slices.Clone(tableau.Row(r))
		}
		status := tableau.Solve(math.Inf(-1), func() bool { return false })
		seen[status]++
		x, y, sum := make([]float64, n+1), make([]float64, m), make([]float64, n+1)
		tableau.Point(x)
		tableau.Multipliers(y)
		if x[0] = 1; status == Optimal {
			copy(sum, rows[m])
		}
		for r, weight := range y {
			floats.AddScaled(sum, weight, rows[r])
			if weight < 0 || status == Optimal && floats.Dot(rows[r], x) < -1e-9 {
				t.Fatalf("trial %d: row %d is broken, or has the weight %v", trial, r, weight)
			}
		}
		bound := sum[0]
		for _, c := range sum[1:] {
			bound += max(c, 0)
		}
		if value := floats.Dot(rows[m], x); status == Optimal && math.Abs(bound-value) > 1e-8 || status == Infeasible && bound >= 0 {
			t.Fatalf("trial %d: status %d, value %v, bound %v", trial, status, value, bound)
		}
	}
	if seen[Optimal] < 200 || seen[Infeasible] < 200 || seen[Stuck] > 0 {
		t.Errorf("outcomes: %v", seen)
	}
}
