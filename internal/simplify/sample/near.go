package sample

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Near returns up to n new points that resemble some recorded ones. Each is a recorded
// point moved by the difference of two of its neighbours, so it follows the data's local
// shape. An input that was always a whole number, such as a flag, stays as it was.
func (s *Sampler) Near(recorded [][]float64, n int, stop func() bool) (points [][]float64) {
	const mostCandidates, neighbours, stride = 2048, 16, 0.7
	var varied []int
	for _, v := range s.moving {
		if v < s.spec.Inputs && slices.ContainsFunc(recorded, func(x []float64) bool { return x[v] != math.Round(x[v]) }) {
			varied = append(varied, v)
		}
	}
	if len(varied) == 0 || len(recorded) < 2 {
		return nil
	}
	places, order := whitened(recorded, s.spec.Inputs), s.rand.Perm(len(recorded))
	candidates := order[:min(len(order), mostCandidates)]
	each := (n + len(recorded) - 1) / len(recorded)
	for _, i := range order[:min(len(order), n)] {
		if stop() {
			break
		}
		around := nearest(places, i, candidates, neighbours)
		for range each {
			a, b := recorded[around[s.rand.IntN(len(around))]], recorded[around[s.rand.IntN(len(around))]]
			x, length := slices.Clone(recorded[i]), stride*s.rand.NormFloat64()
			for _, v := range varied {
				x[v] += length * (a[v] - b[v])
			}
			if s.Admit(x) {
				points = append(points, x)
			}
		}
	}
	return points
}

// whitened returns the points along their main axes, each in units of its spread. So
// distance means the same in every direction in which they vary.
func whitened(points [][]float64, inputs int) *mat.Dense {
	const mostAxes, flat = 16, 1e-3
	data, column := mat.NewDense(len(points), inputs, nil), make([]float64, len(points))
	for v := range inputs {
		for i, x := range points {
			column[i] = x[v]
		}
		if mean, spread := stat.MeanStdDev(column, nil); spread > 0 && !math.IsInf(spread, 0) {
			floats.AddConst(-mean, column)
			floats.Scale(1/spread, column)
			data.SetCol(v, column)
		}
	}
	var covariance mat.SymDense
	var eigen mat.EigenSym
	if stat.CovarianceMatrix(&covariance, data, nil); !eigen.Factorize(&covariance, true) {
		return data
	}
	var axes, places mat.Dense
	eigen.VectorsTo(&axes)
	variances := eigen.Values(nil) // ascending
	axes.Apply(func(_, j int, v float64) float64 { return v / math.Sqrt(variances[j]+flat) }, &axes)
	places.Mul(data, axes.Slice(0, inputs, max(inputs-mostAxes, 0), inputs))
	return &places
}

// nearest returns the k candidates whose rows are closest to row i.
func nearest(places *mat.Dense, i int, candidates []int, k int) (found []int) {
	var distances []float64
	here := places.RawRowView(i)
	for _, c := range candidates {
		distance := 0.0
		for j, v := range places.RawRowView(c) {
			distance += (v - here[j]) * (v - here[j])
		}
		if len(found) < k || distance < distances[k-1] {
			at, _ := slices.BinarySearch(distances, distance)
			found, distances = slices.Insert(found, at, c), slices.Insert(distances, at, distance)
			found, distances = found[:min(len(found), k)], distances[:min(len(found), k)]
		}
	}
	return found
}
