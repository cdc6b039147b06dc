package bounds

import (
	"math"

	"eqtree/internal/kernel"
)

// Bands bound each product apart, so they miss that V(f(x)) - V(x) is small for a
// quadratic V and an f that moves x little. This file bounds a sum of products as one
// quadratic form. It applies in few dimensions, as each product costs their square.
//
// A product's band is its tangent plane at some (p, q), with room for (x - p)·(y - q).
// With the box scaled to |ε| ≤ 1, the linear bounds on x give x - p = a·(1, ε) ± d, and
// those on y give y - q = b·(1, ε) ± e. So a weighted sum of those rests is at most
//
//	(1, ε)ᵀ·(Σ λ·a·bᵀ)·(1, ε) + Σ |λ|·(|a|₁·e + |b|₁·d + d·e),
//
// and what cancels does so in the matrix.
const mostQuadraticInputs = 24

// A quadratic is an open product or square, whose band may give way to the joint bound.
type quadratic struct {
	unit         int
	offset, base float64 // -p·q, and the part of its band's gap that is rounding error
	a, b         int     // rows of deviations
	doubt        float64 // what multiplies |λ|
}

// quadratics is scratch space for the joint bound.
type quadratics struct {
	list       []quadratic
	deviations kernel.Matrix
	matrix     []float64
	candidate  []float64
}

// deviation appends the row a for an argument, and returns its number, |a|₁ and d.
func (b *Bounder) deviation(z *argument, p float64) (row int, size, doubt float64) {
	q, box, n := &b.quadratics, b.node.Box, b.system.Inputs
	row, q.deviations.Stride = len(q.deviations.Data)/(1+n), 1+n
	q.deviations.Data = append(q.deviations.Data, (z.above[0]-z.below[0])/2-p)
	doubt = (z.above[0] + z.below[0]) / 2
	magnitude := math.Abs(z.above[0]) + math.Abs(z.below[0]) + math.Abs(p)
	for i := range n {
		centre, radius := box.At(i).Ball()
		mean, gap := (z.above[1+i]-z.below[1+i])/2, (z.above[1+i]+z.below[1+i])/2
		q.deviations.Data[row*(1+n)] += mean * centre
		q.deviations.Data = append(q.deviations.Data, mean*radius)
		doubt += max(gap*box.Lower[i], gap*box.Upper[i])
		magnitude += (math.Abs(z.above[1+i]) + math.Abs(z.below[1+i])) * b.magnitudes[1+i]
	}
	for _, v := range q.deviations.Row(row) {
		size += math.Abs(v)
	}
	return row, size, max(doubt, 0) + 2*b.gamma*magnitude + tiny
}

// noteQuadratic lists open unit u as x·y, with the plane of its bands at (p, q).
func (b *Bounder) noteQuadratic(u int, x, y *argument, p, q float64) {
	if b.system.Inputs > mostQuadraticInputs {
		return
	}
	first, xSize, d := b.deviation(x, p)
	second, ySize, e := b.deviation(y, q)
	base := math.Abs(b.bands[u].slope)*b.slacks[u] + b.gamma*math.Abs(p*q) + tiny
	doubt := xSize*e + ySize*d + d*e + b.gamma*xSize*ySize
	b.quadratics.list = append(b.quadratics.list, quadratic{u, -p * q, base, first, second, doubt * inflate})
}

// joinQuadratics improves an upper bound over the inputs, which must come from the
// units' bands and be followed by their weights. It returns the share of the
// quadratics' gaps that is left.
func (e *enclosure) joinQuadratics(form []float64) (share float64) {
	q, n := &e.quadratics, 1+e.system.Inputs
	if len(q.list) < 2 {
		return 1
	}
	q.matrix = kernel.Zeros(q.matrix, n*n)
	paid, rest, size := 0.0, 0.0, 0.0
	for _, m := range q.list {
		weight, band := form[e.column(m.unit)], &e.bands[m.unit]
		if weight == 0 {
			continue
		}
		paid += weight*(band.offset-m.offset) + math.Abs(weight)*(band.offsetGap-m.base)
		rest += math.Abs(weight) * m.doubt
		size += math.Abs(weight) * (math.Abs(band.offset) + math.Abs(m.offset) + band.offsetGap + m.doubt)
		for i, a := range q.deviations.Row(m.a) {
			row := q.matrix[i*n:][:n]
			for j, b := range q.deviations.Row(m.b) {
				row[j] += weight * a * b
			}
		}
	}
	q.candidate = append(q.candidate[:0], form[:n]...)
	linear := q.matrix[0]
	for i := 1; i < n; i++ {
		// As 2·|εᵢ·εⱼ| ≤ εᵢ² + εⱼ², a negative diagonal makes up for the rest of its row.
		diagonal := q.matrix[i*n+i]
		for j := 1; j < n; j++ {
			if j != i {
				diagonal += math.Abs(q.matrix[i*n+j]+q.matrix[j*n+i]) / 2
			}
		}
		centre, radius := e.node.Box.At(i - 1).Ball()
		slope := (q.matrix[i] + q.matrix[i*n]) / radius
		rest, linear, q.candidate[i] = rest+max(diagonal, 0), linear-slope*centre, q.candidate[i]+slope
		size += (math.Abs(slope) + math.Abs(form[i])) * e.magnitudes[i]
	}
	q.candidate[0] += linear + rest - paid + 2*e.gamma*(size+rest+math.Abs(form[0])+math.Abs(q.matrix[0]))*inflate + tiny
	if !(e.maximum(q.candidate) < e.maximum(form)) {
		return 1
	}
	copy(form, q.candidate)
	return min(rest/(paid+tiny), 1)
}
