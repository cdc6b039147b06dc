package oblique

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A Frame picks the inputs that a tree may mention, and standardises them.
type Frame struct {
	Inputs int
	Axes   []Axis
}

// An Axis is the coordinate (input - Centre)/Spread.
type Axis struct {
	Input          int
	Centre, Spread float64
	Sway           float64 // the width of its range, in spreads
}

func (f *Frame) width() int { return len(f.Axes) + 1 }

// Coordinates returns those of an input, and then 1.
func (f *Frame) Coordinates(input []float64) []float64 {
	x := make([]float64, 0, f.width())
	for _, a := range f.Axes {
		x = append(x, (input[a.Input]-a.Centre)/a.Spread)
	}
	return append(x, 1)
}

// moments are the normal equations of a weighted least-squares problem.
type moments struct {
	square []float64 // Σ weight·x·xᵀ, in the upper triangle
	pull   []float64 // Σ force·x
}

func newMoments(width int) moments {
	return moments{make([]float64, width*width), make([]float64, width)}
}

func (m moments) add(x []float64, weight, force float64) {
	for i, v := range x {
		m.pull[i] += force * v
		row, rest := m.square[i*len(x)+i:][:len(x)-i], x[i:]
		v *= weight
		for j, u := range rest {
			row[j] += v * u
		}
	}
}

// solve returns the step s with square·s = pull that is 0 wherever a coefficient is
// fixed. A little damping settles the directions in which the points do not vary.
func (m moments) solve(fixed []bool) []float64 {
	const damping = 1e-9
	n := len(m.pull)
	square, step := make([]float64, n*n), make([]float64, n)
	free := func(i int) bool { return fixed == nil || !fixed[i] }
	for i := range n {
		if square[i*n+i] = 1; !free(i) {
			continue
		}
		for j := i; j < n; j++ {
			if free(j) {
				square[i*n+j] = m.square[i*n+j]
			}
		}
		square[i*n+i] += damping * (m.square[i*n+i] + m.square[n*n-1])
		step[i] = m.pull[i]
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{N: n, Stride: n, Data: square, Uplo: blas.Upper})
	if !ok {
		return make([]float64, n)
	}
	lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: step})
	return step
}
