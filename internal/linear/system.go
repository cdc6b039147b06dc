package linear

import (
	"math"
	"slices"
)

// A System is n equations Σⱼ a[j]·x[j] + a[n] = 0 whose exact coefficients are
// known only within a radius. Its storage is reused from one Reset to the next.
type System struct {
	n                       int
	rows, radii, work, size []float64
}

// Reset starts a system of n equations.
func (s *System) Reset(n int) {
	resize := func(v []float64, size int) []float64 { return slices.Grow(v[:0], size)[:size] }
	s.n = n
	s.rows, s.work = resize(s.rows, n*(n+1)), resize(s.work, n*n)
	s.radii, s.size = resize(s.radii, n), resize(s.size, 2*n)
}

// Equation returns the coefficients of equation i for the caller to fill in, and
// records that their errors sum to at most radius.
func (s *System) Equation(i int, radius float64) []float64 {
	s.radii[i] = radius
	return s.row(i)
}

func (s *System) row(i int) []float64 { return s.rows[i*(s.n+1):][:s.n+1] }

// Solve writes a solution to x and returns how far any entry can be from the
// exact one. That is infinite unless the exact system is provably regular.
//
// With R an approximate inverse of the exact matrix A, and r the exact residual,
// the error e satisfies e = R·r + (I - R·A)·e, so |e| ≤ |R·r| / (1 - |I - R·A|).
func (s *System) Solve(x []float64) float64 {
	n := s.n
	s.invert()
	norm := 1.0
	for i := range n {
		sum := 0.0
		for k, r := range s.work[i*n:][:n] {
			sum -= r * s.rows[k*(n+1)+n]
		}
		x[i], norm = sum, max(norm, math.Abs(sum))
	}
	// Per equation: a bound on its exact residual, and on what its radius and
	// rounding add to a row of R·A.
	residuals, blurs := s.size[:n], s.size[n:]
	for k := range n {
		row := s.row(k)
		sum, magnitude, slopes := row[n], math.Abs(row[n]), 0.0
		for j, a := range row[:n] {
			sum += a * x[j]
			magnitude += math.Abs(a * x[j])
			slopes += math.Abs(a)
		}
		residuals[k] = math.Abs(sum) + magnitude*Rounding(n) + s.radii[k]*norm + Tiny
		blurs[k] = slopes*Rounding(n) + s.radii[k] + Tiny
	}
	var step, contraction float64
	for i := range n {
		inverse := s.work[i*n:][:n]
		var rowStep, rowContraction float64
		for j, r := range inverse {
			rowStep += math.Abs(r) * residuals[j]
			product := 0.0
			for k, r := range inverse {
				product += r * s.rows[k*(n+1)+j]
			}
			if j == i {
				product--
			}
			rowContraction += math.Abs(product) + math.Abs(r)*blurs[j]
		}
		step, contraction = max(step, rowStep), max(contraction, rowContraction)
	}
	if bound := step/(1-contraction)*Inflate + Tiny; contraction < 0.5 && bound >= 0 {
		return bound
	}
	return math.Inf(1)
}

// invert leaves an approximate inverse in work, by Gauss-Jordan elimination. Its
// quality is for Solve to judge.
func (s *System) invert() {
	n := s.n
	var few [16]int
	swaps := few[:0]
	for i := range n {
		copy(s.work[i*n:][:n], s.row(i))
	}
	for c := range n {
		best := c
		for i := c + 1; i < n; i++ {
			if math.Abs(s.work[i*n+c]) > math.Abs(s.work[best*n+c]) {
				best = i
			}
		}
		swaps = append(swaps, best)
		pivotRow, other := s.work[c*n:][:n], s.work[best*n:][:n]
		scale := 1 / other[c]
		other[c] = 1
		for j, v := range other {
			other[j] = pivotRow[j]
			pivotRow[j] = v * scale
		}
		for i := range n {
			if row := s.work[i*n:][:n]; i != c {
				factor := row[c]
				row[c] = 0
				for j, v := range pivotRow {
					row[j] -= factor * v
				}
			}
		}
	}
	for c := n - 1; c >= 0; c-- {
		for i := range n {
			s.work[i*n+c], s.work[i*n+swaps[c]] = s.work[i*n+swaps[c]], s.work[i*n+c]
		}
	}
}
