package regions

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

const (
	mostSteps = 80
	// finalGap is about the share of the volume that each row may cost. Less would
	// make the equations singular where the largest box can slide.
	finalGap   = 1e-7
	gapFactor  = 0.1
	toBoundary = 0.98
)

// largestBox estimates the box of greatest volume in the unit cube of n dimensions
// on which no row is negative. It proves nothing, and returns nil if it gets lost.
//
// With centre c and half-widths h, a row a·x + b asks for a·c - |a|·h + b ≥ 0. So
// the task is to maximize Σ log h with slacks s = G·v + b ≥ 0 in v = (c, h). Take
// each h as one more slack. The optimum then has multipliers y with Gᵀy = 0, where
// s·y is 1 for each h and 0 for each row. Newton's method follows the solutions
// while that 0 is a shrinking gap, and needs no start inside the rows.
func largestBox(ctx context.Context, rows [][]float64, n int) (centre, halves []float64) {
	p := newBoxProgram(rows, n)
	for step, left := 0, 1.0; step < mostSteps && ctx.Err() == nil; step++ {
		gap := floats.Dot(p.s[n:], p.y[n:]) / float64(len(p.s)-n)
		if gap < 2*finalGap && left < 1e-12 || !p.aim(max(gapFactor*gap, finalGap)) {
			break
		}
		left *= 1 - p.advance() // of the first point's distance from the rows
	}
	for _, v := range p.v {
		if !(0 < v && v < 1) {
			return nil, nil
		}
	}
	return p.v[:n], p.v[n:]
}

type boxProgram struct {
	n          int
	g          [][]float64 // the half-widths' rows first
	b, v, s, y []float64
	dv, ds, dy []float64
	normal     blas64.Symmetric
}

func newBoxProgram(rows [][]float64, n int) *boxProgram {
	m := 3*n + len(rows)
	vector := func(size int) []float64 { return make([]float64, size) }
	p := &boxProgram{n: n, b: vector(m), v: vector(2 * n), s: vector(m), y: vector(m), dv: vector(2 * n), ds: vector(m), dy: vector(m)}
	p.normal = blas64.Symmetric{Uplo: blas.Upper, N: 2 * n, Stride: 2 * n, Data: vector(4 * n * n)}
	entries := vector(2 * n * m)
	for r := range m {
		p.g = append(p.g, entries[2*n*r:][:2*n])
	}
	for i := range n {
		p.v[i], p.v[n+i], p.g[i][n+i] = 0.5, 0.25, 1
		p.g[n+i][i], p.g[n+i][n+i] = 1, -1
		p.g[2*n+i][i], p.g[2*n+i][n+i], p.b[2*n+i] = -1, -1, 1
	}
	for r, row := range rows {
		for i, a := range row[:n] {
			p.g[3*n+r][i], p.g[3*n+r][n+i] = a, -math.Abs(a)
		}
		p.b[3*n+r] = row[n]
	}
	for r, g := range p.g {
		p.s[r] = max(math.Abs(floats.Dot(g, p.v)+p.b[r]), 0.25)
		p.y[r] = 1 / p.s[r]
	}
	return p
}

// aim finds Newton's step towards a gap, and reports whether there is one.
func (p *boxProgram) aim(gap float64) bool {
	target := func(r int) float64 {
		if r < p.n {
			return max(1, gap)
		}
		return gap
	}
	size := len(p.v)
	clear(p.normal.Data)
	clear(p.dv)
	for r, g := range p.g {
		p.ds[r] = floats.Dot(g, p.v) + p.b[r] - p.s[r]
		weight, pull := p.y[r]/p.s[r], (target(r)-p.y[r]*p.ds[r])/p.s[r]
		for i, a := range g {
			if a != 0 {
				p.dv[i] += pull * a
				floats.AddScaled(p.normal.Data[i*size+i:(i+1)*size], weight*a, g[i:])
			}
		}
	}
	factor, ok := lapack64.Potrf(p.normal)
	if !ok {
		return false
	}
	lapack64.Potrs(factor, blas64.General{Rows: size, Cols: 1, Stride: 1, Data: p.dv})
	for r, g := range p.g {
		p.ds[r] += floats.Dot(g, p.dv)
		p.dy[r] = (target(r)-p.y[r]*p.ds[r])/p.s[r] - p.y[r]
	}
	return true
}

// advance takes as much of the step as keeps s and y positive, and returns that share.
func (p *boxProgram) advance() float64 {
	share := 1.0
	for r := range p.s {
		if p.ds[r] < 0 {
			share = min(share, -toBoundary*p.s[r]/p.ds[r])
		}
		if p.dy[r] < 0 {
			share = min(share, -toBoundary*p.y[r]/p.dy[r])
		}
	}
	floats.AddScaled(p.v, share, p.dv)
	floats.AddScaled(p.s, share, p.ds)
	floats.AddScaled(p.y, share, p.dy)
	return share
}
