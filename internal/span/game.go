package span

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// These tolerances steer a game, and decide nothing.
const (
	leastGain  = 1e-12
	leastPivot = 1e-10
)

// A game looks for the blend of some points at which the least of some rows is highest.
// It is a revised simplex that is given its columns one at a time (Dantzig and Wolfe):
//
//	maximize level, where Σ weight·row(point) - slack = level for each row, and Σ weight = 1.
//
// Its multipliers blend the rows into one, and the point where that is highest is the best
// to add. If even that is negative, the rows have no common point.
type game struct {
	rows    [][]float64
	inverse []float64 // of the basis
	corners []*corner // by place in the basis; nil for a slack, and for the level
	level   int       // its place
	column  []float64
	rates   []float64
}

func (g *game) size() int { return len(g.rows) + 1 }

func (g *game) inverseRow(i int) []float64 { return g.inverse[i*g.size():][:g.size()] }

// value returns that of the variable at a place in the basis.
func (g *game) value(i int) float64 { return g.inverseRow(i)[len(g.rows)] }

// multiplier returns that of a row.
func (g *game) multiplier(row int) float64 { return -g.inverseRow(g.level)[row] }

// start gives all weight to one point.
func (g *game) start(point *corner) {
	m := len(g.rows)
	g.inverse, g.corners = zeros(g.inverse, g.size()*g.size()), zeros(g.corners, g.size())
	for i := range m {
		g.inverseRow(i)[i] = -1
	}
	g.inverseRow(m)[m] = 1
	g.express(point)
	g.level = floats.MinIdx(g.column[:m])
	g.pivot(m, point)
	for i := range m {
		g.column[i] = -1
	}
	g.column[m] = 0
	g.solve()
	g.pivot(g.level, nil)
}

func zeros[T any](storage []T, n int) []T {
	storage = slices.Grow(storage[:0], n)[:n]
	clear(storage)
	return storage
}

// express finds how the basic variables give way to a point.
func (g *game) express(point *corner) {
	g.column = g.column[:0]
	for _, row := range g.rows {
		g.column = append(g.column, floats.Dot(row, point.image))
	}
	g.column = append(g.column, 1)
	g.solve()
}

func (g *game) solve() {
	g.rates = g.rates[:0]
	for i := range g.size() {
		g.rates = append(g.rates, floats.Dot(g.inverseRow(i), g.column))
	}
}

// loosen lets the slack of a row grow if that raises the level, and reports whether it did.
func (g *game) loosen() bool {
	row := floats.MaxIdx(g.inverseRow(g.level)[:len(g.rows)])
	if !(g.multiplier(row) < -leastGain) {
		return false
	}
	for i := range g.rates {
		g.rates[i] = -g.inverseRow(i)[row]
	}
	return g.step(nil)
}

// add gives a point as much weight as pays, and reports whether it could.
func (g *game) add(point *corner) bool {
	g.express(point)
	return g.step(point)
}

func (g *game) step(point *corner) bool {
	leaving, least := -1, math.Inf(1)
	for i, rate := range g.rates {
		// Among ties, this takes the largest pivot.
		if ratio := (max(g.value(i), 0) + leastGain) / rate; i != g.level && rate > leastPivot && ratio < least {
			leaving, least = i, ratio
		}
	}
	if leaving >= 0 {
		g.pivot(leaving, point)
	}
	return leaving >= 0
}

func (g *game) pivot(place int, point *corner) {
	row := g.inverseRow(place)
	floats.Scale(1/g.rates[place], row)
	for i, rate := range g.rates {
		if i != place && rate != 0 {
			floats.AddScaled(g.inverseRow(i), -rate, row)
		}
	}
	g.corners[place] = point
}

// blendRows sets sum to the rows times their multipliers.
func (g *game) blendRows(sum []float64) {
	clear(sum)
	for i, row := range g.rows {
		floats.AddScaled(sum, max(g.multiplier(i), 0), row)
	}
}

// blendPoints sets mean to a convex combination of the points, or else to NaNs.
func (g *game) blendPoints(mean []float64) {
	clear(mean)
	for i, point := range g.corners {
		if point != nil && g.value(i) > 0 {
			floats.AddScaled(mean, g.value(i), point.image)
		}
	}
	total := mean[len(mean)-1]
	if !(0.5 < total && total < 2) {
		total = math.NaN()
	}
	for c := range mean {
		mean[c] /= total
	}
}
