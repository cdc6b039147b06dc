package loop

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"eqtree/internal/exact"
	"eqtree/internal/interval"
)

// An atlas divides the network's inputs into charts, by cutting a sample of them in two again and
// again. Each piece goes to the chart of its middle. All pieces of a chart are then held by one
// polytope, whose faces follow the axes, and the principal axes of the chart's sample.
type atlas struct {
	cuts       []cut         // a binary tree: the children of k are 2k+1 and 2k+2
	directions [][][]float64 // for each chart; their entries are short decimals
}

type cut struct {
	input int
	at    float64
}

const (
	atlasDepth = 7
	// With more inputs, a polytope has only its thinnest directions.
	mostDirections = 4
)

func newAtlas(sample [][]float64, inputs int) *atlas {
	hull := emptyBox(inputs)
	for _, x := range sample {
		hull.addPoint(x)
	}
	units := make([]float64, inputs)
	for i, side := range hull {
		if units[i] = side.Width(); !(units[i] > 0) {
			units[i] = 1
		}
	}
	a, groups := &atlas{}, [][][]float64{sample}
	for range atlasDepth {
		var halves [][][]float64
		for _, group := range groups {
			c := widestCut(group, units)
			slices.SortStableFunc(group, func(x, y []float64) int { return cmp.Compare(x[c.input], y[c.input]) })
			below, _ := slices.BinarySearchFunc(group, c.at, func(x []float64, at float64) int { return cmp.Compare(x[c.input], at) })
			a.cuts, halves = append(a.cuts, c), append(halves, group[:below], group[below:])
		}
		groups = halves
	}
	for _, group := range groups {
		a.directions = append(a.directions, directionsOf(group, units))
	}
	return a
}

func widestCut(group [][]float64, units []float64) cut {
	hull := emptyBox(len(units))
	for _, x := range group {
		hull.addPoint(x)
	}
	if i := hull.best(func(i int) float64 { return hull[i].Width() / units[i] }); i >= 0 {
		return cut{i, hull[i].Middle()}
	}
	return cut{0, math.Inf(1)}
}

func directionsOf(group [][]float64, units []float64) (directions [][]float64) {
	const digits = 3
	if len(group) <= len(units) || len(units) < 2 {
		return nil
	}
	scaled := mat.NewDense(len(group), len(units), nil)
	scaled.Apply(func(k, i int, _ float64) float64 { return group[k][i] / units[i] }, scaled)
	var moments mat.SymDense
	stat.CovarianceMatrix(&moments, scaled, nil)
	axes := principalAxes(&moments, units)
	for _, axis := range axes[:min(len(axes), mostDirections)] {
		lead, used := 0, 0
		for i := range axis {
			if math.Abs(axis[i]*units[i]) > math.Abs(axis[lead]*units[lead]) {
				lead = i
			}
		}
		direction := make([]float64, len(axis))
		for i := range axis {
			if math.Abs(axis[i]*units[i]) > 0.02 {
				direction[i], used = exact.Significant(axis[i]/axis[lead], digits), used+1
			}
		}
		if used > 1 {
			directions = append(directions, direction)
		}
	}
	return directions
}

func (a *atlas) chartOf(inputs []interval.Interval) int {
	k := 0
	for k < len(a.cuts) {
		if c := a.cuts[k]; inputs[c.input].Middle() < c.at {
			k = 2*k + 1
		} else {
			k = 2*k + 2
		}
	}
	return k - len(a.cuts)
}
