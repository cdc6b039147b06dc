// Package exactsimplex is linear programming in exact integer arithmetic: the last
// resort of every cell. It is slow, and always right.
//
// The method is the dual simplex with Bland's rule, which cannot cycle. Two
// symbols make every problem bounded and closed: a missing bound is ±M for an M
// larger than any number, and a strict row is ≥ ε for an ε smaller than any. A
// value is then a multiple of M, a number and a multiple of ε, compared in that
// order.
package exactsimplex

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
)

// The parts of a symbolic value.
const (
	huge = iota
	plain
	small
	parts
)

// A Solution is the result of Maximize.
type Solution struct {
	Feasible bool
	// Unbounded, Sign and Attained describe the supremum of a feasible problem.
	Unbounded bool
	Sign      int
	Attained  bool
	// Support lists the rows which, with the box, imply the infeasibility or
	// the supremum.
	Support []int

	program *program
}

// A constraint is coefficients·x + constant ≥ 0, with x scaled so that the box
// has integer bounds.
type constraint struct {
	coefficients     []big.Int // nil for a bound, which has one coordinate and a sign
	coordinate, sign int
	constant         [parts]big.Int
}

// A program is a vertex and the edges that leave it, all over one denominator.
// Constraints 2i and 2i+1 are the bounds of coordinate i, and the rows follow.
type program struct {
	box         *linear.Box
	rows        []linear.Row
	objective   []big.Int
	scale       *big.Int
	constraints []*constraint // made when first needed
	basis       []int         // edge j leaves constraint basis[j] and keeps the others tight
	inBasis     []bool
	edges       edges
	vertex      [parts][]big.Int
	denominator *big.Int
}

// Maximize maximizes the objective, integers with the constant last, over the
// box and the rows. The hint lists constraints, numbered as in a program, that
// are probably tight at the optimum. It returns nil if the context ends first.
func Maximize(ctx context.Context, box *linear.Box, rows []linear.Row, objective []big.Int, hint []int) *Solution {
	p := &program{box: box, rows: rows, objective: objective}
	p.scale = exact.NewVector(slices.Concat(box.Lower, box.Upper)).Den
	p.constraints = make([]*constraint, 2*box.Dim()+len(rows))
	if !p.startAt(ctx, hint) {
		p.startAt(ctx, nil)
	}
	for ctx.Err() == nil {
		entering := p.violated()
		if entering < 0 {
			return p.optimum()
		}
		rates := p.ratesOf(p.constraint(entering))
		leaving := p.cheapestEdge(rates)
		if leaving < 0 {
			return &Solution{Support: append(p.support(rates), p.rowsAmong(entering)...)}
		}
		p.pivot(entering, leaving, rates)
	}
	return nil
}

// startAt takes the corner of the box that is best for the objective, swaps in
// the hinted constraints, and reports whether no edge improves the objective.
func (p *program) startAt(ctx context.Context, hint []int) bool {
	n := p.box.Dim()
	p.edges, p.basis, p.denominator = newEdges(n), make([]int, n), big.NewInt(1)
	p.inBasis = make([]bool, len(p.constraints))
	hinted := make([]bool, len(p.constraints))
	for _, id := range hint {
		hinted[id] = true
	}
	for part := range p.vertex {
		p.vertex[part] = make([]big.Int, n)
	}
	for i := range n {
		sign := p.objective[i].Sign()
		upper := sign > 0 || sign == 0 && p.box.Lower[i] == nil
		p.basis[i] = 2 * i
		if hinted[2*i+1] || upper && !hinted[2*i] {
			p.basis[i]++
		}
		bound := p.constraint(p.basis[i])
		p.inBasis[p.basis[i]], p.edges.signs[i] = true, bound.sign
		for part := range p.vertex {
			if v := p.vertex[part][i].Set(&bound.constant[part]); bound.sign > 0 {
				v.Neg(v)
			}
		}
	}
	for _, entering := range hint {
		if entering < 2*n || ctx.Err() != nil {
			continue
		}
		rates := p.ratesOf(p.constraint(entering))
		for j, rate := range rates {
			if rate.Sign() != 0 && !hinted[p.basis[j]] {
				p.pivot(entering, j, rates)
				break
			}
		}
	}
	return !slices.ContainsFunc(p.gains(), func(gain *big.Int) bool { return gain.Sign() > 0 })
}

func (p *program) constraint(id int) *constraint {
	if p.constraints[id] != nil {
		return p.constraints[id]
	}
	n, c := p.box.Dim(), &constraint{}
	p.constraints[id] = c
	if id >= 2*n {
		row := p.rows[id-2*n]
		integers := row.Integers()
		c.coefficients = integers[:n]
		c.constant[plain].Mul(&integers[n], p.scale)
		if row.Strict {
			c.constant[small].SetInt64(-1)
		}
		return c
	}
	bound, sign := p.box.Lower[id/2], int64(1)
	if id%2 == 1 {
		bound, sign = p.box.Upper[id/2], -1
	}
	c.coordinate, c.sign = id/2, int(sign)
	if bound == nil {
		c.constant[huge].SetInt64(1)
		return c
	}
	v := c.constant[plain].Quo(p.scale, bound.Denom())
	v.Mul(v.Mul(v, bound.Num()), big.NewInt(-sign))
	return c
}

// ratesOf returns how a constraint changes along each edge, times the denominator.
func (p *program) ratesOf(c *constraint) []*big.Int {
	coefficients := c.coefficients
	if c.sign != 0 {
		coefficients = make([]big.Int, p.box.Dim())
		coefficients[c.coordinate].SetInt64(int64(c.sign))
	}
	return p.edges.prepare(coefficients, p.denominator).rates()
}

// gains is ratesOf for the objective.
func (p *program) gains() []*big.Int { return p.edges.prepare(p.objective, p.denominator).rates() }

// slack returns one part of a constraint's value at the vertex, times the
// denominator.
func (p *program) slack(c *constraint, part int) *big.Int {
	sum := exact.Dot(c.coefficients, p.vertex[part])
	if c.sign > 0 {
		sum.Set(&p.vertex[part][c.coordinate])
	} else if c.sign < 0 {
		sum.Neg(&p.vertex[part][c.coordinate])
	}
	if c.constant[part].Sign() != 0 {
		sum.Add(sum, new(big.Int).Mul(&c.constant[part], p.denominator))
	}
	return sum
}

// violated returns the first constraint that the vertex violates, or -1. Floats
// clear most rows, whose exact forms are then never derived.
func (p *program) violated() int {
	point, norm := p.roundedVertex()
	for id := range p.constraints {
		if p.inBasis[id] {
			continue
		}
		if r := id - 2*p.box.Dim(); r >= 0 {
			if row := p.rows[r]; row.Sign*row.Form.Value(point) > row.Form.Margin(norm, norm*linear.Epsilon) {
				continue
			}
		}
		sign := 0
		for part := 0; part < parts && sign == 0; part++ {
			sign = p.slack(p.constraint(id), part).Sign()
		}
		if sign < 0 {
			return id
		}
	}
	return -1
}

// roundedVertex returns the vertex's leading part as a point or a direction.
func (p *program) roundedVertex() (point []float64, norm float64) {
	n := p.box.Dim()
	point, norm = make([]float64, n+1), 1
	part := huge
	if (exact.Vector{Num: p.vertex[huge]}).IsZero() {
		part, point[n] = plain, 1
	}
	denominator := new(big.Int).Mul(p.denominator, p.scale)
	for i := range n {
		point[i] = exact.Quotient(&p.vertex[part][i], denominator)
		norm = max(norm, point[i], -point[i])
	}
	return point, norm * linear.Inflate
}

// cheapestEdge returns the edge that raises a constraint at the least cost to
// the objective, or -1 if none raises it.
func (p *program) cheapestEdge(rates []*big.Int) int {
	best := -1
	var bestGain *big.Int
	var left, right big.Int
	objective := p.edges.prepare(p.objective, p.denominator)
	for j, rate := range rates {
		if rate.Sign() <= 0 {
			continue
		}
		gain := objective.along(j)
		if best >= 0 {
			order := left.Mul(gain, rates[best]).Cmp(right.Mul(bestGain, rate))
			if order < 0 || order == 0 && p.basis[j] > p.basis[best] {
				continue
			}
		}
		best, bestGain = j, gain
	}
	return best
}

// pivot moves along an edge until the entering constraint is tight.
func (p *program) pivot(entering, leaving int, rates []*big.Int) {
	p.edges.free(leaving, p.denominator)
	edge, rate := p.edges.entries[leaving], rates[leaving]
	if rate.Sign() < 0 { // keeps the denominator positive
		rate = new(big.Int).Neg(rate)
		for i := range edge {
			edge[i].Neg(&edge[i])
		}
	}
	whole := p.edges.whole(leaving)
	for part := range p.vertex {
		eliminate(p.vertex[part], p.slack(p.constraint(entering), part), whole, rate, p.denominator)
	}
	for j, other := range p.edges.entries {
		if j != leaving {
			eliminate(other, rates[j], edge, rate, p.denominator)
		}
	}
	p.inBasis[p.basis[leaving]], p.inBasis[entering] = false, true
	p.basis[leaving], p.denominator = entering, rate
}

// support returns the rows of the basis whose multipliers are not zero.
func (p *program) support(multipliers []*big.Int) (rows []int) {
	for j, m := range multipliers {
		if m.Sign() != 0 {
			rows = append(rows, p.rowsAmong(p.basis[j])...)
		}
	}
	return rows
}

func (p *program) rowsAmong(id int) []int {
	if id < 2*p.box.Dim() {
		return nil
	}
	return []int{id - 2*p.box.Dim()}
}

// eliminate sets v to (pivotValue·v - value·pivot) / divisor.
func eliminate(v []big.Int, value *big.Int, pivot []big.Int, pivotValue, divisor *big.Int) {
	var a, b, remainder big.Int
	for i := range v {
		if v[i].Sign() != 0 || pivot[i].Sign() != 0 {
			a.Sub(a.Mul(pivotValue, &v[i]), b.Mul(value, &pivot[i]))
			v[i].QuoRem(&a, divisor, &remainder)
		}
	}
}
