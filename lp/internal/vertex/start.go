package vertex

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp/internal/exactsimplex"
)

// MaxDim is the most coordinates, fixed ones included, that leaves enough of the
// 64 facet bits for cuts.
const MaxDim = 16

// leastPivot rejects nearly dependent rows as a start. It affects speed only.
const leastPivot = 1e-9

// Box returns the pool's box, which must be bounded, as its first polytope.
func (p *Pool) Box() *Polytope {
	n := p.box.Dim()
	p.truncate(0)
	p.base = make([]*linear.Form, 2*n)
	var free []int
	for i, fixed := range p.box.Fixed {
		if !fixed {
			free = append(free, i)
		}
	}
	t := &Polytope{pool: p}
	for corner := range 1 << len(free) {
		offset := p.grow()
		record := p.record(offset)
		copy(record, p.box.Low)
		facets := uint64(0x5555555555555555) & (1<<(2*n) - 1) // every lower bound
		for k, i := range free {
			if corner>>k&1 != 0 {
				record[i] = p.box.High[i]
				facets ^= 3 << (2 * i)
			}
		}
		record[n], record[p.tail+solvedField] = 1, 1
		p.setError(record, math.Abs(record[largest(record[:p.width])])*linear.Epsilon/2)
		t.offsets, t.facets = append(t.offsets, offset), append(t.facets, facets)
	}
	t.top = len(p.Records)
	t.seal()
	return t
}

// Cone returns the closure of the non-empty cell with these rows as the pool's
// first polytope. It returns nil where the cell holds a whole line, and so has
// no vertex, or is too large.
func (p *Pool) Cone(rows []linear.Row) *Polytope {
	n := p.box.Dim()
	finite := exact.Vector{Num: make([]big.Int, n+1), Den: big.NewInt(1)}
	finite.Num[n].SetInt64(1)
	all := []linear.Row{{Form: linear.FromExact(finite), Sign: 1}}
	for i := range n {
		for side, bound := range [...]*big.Rat{p.box.Lower[i], p.box.Upper[i]} {
			if bound != nil {
				all = append(all, p.box.Side(i, side == 1))
			}
		}
	}
	basis, rest := independent(append(all, rows...), n)
	if len(basis) <= n {
		return nil
	}
	t := p.simplex(basis)
	for _, row := range rest {
		if t == nil {
			break
		}
		t = t.Restrict(row, new(Cut))
	}
	return t
}

// Restrict returns the part of t where a row is at least zero, which must not be
// empty. It returns nil if t is too large to cut.
func (t *Polytope) Restrict(row linear.Row, cut *Cut) *Polytope {
	satisfied, violated, _ := t.Signs(row.Form)
	if row.Sign < 0 {
		satisfied, violated = violated, satisfied
	}
	switch {
	case !violated:
		return t
	case satisfied && t.Cut(row, cut):
		return &cut.Above
	case !satisfied && t.Cut(row.Not(), cut):
		return &cut.Below
	}
	return nil
}

// independent splits rows, the first of which has no slopes, into some whose
// slopes seem independent and the rest.
func independent(rows []linear.Row, n int) (basis, rest []linear.Row) {
	basis = append(basis, rows[0])
	var reduced [][]float64
	for _, row := range rows[1:] {
		v := slices.Clone(row.Form.Floats[:n])
		for _, r := range reduced {
			pivot := largest(r)
			factor := v[pivot] / r[pivot]
			for c := range v {
				v[c] -= factor * r[c]
			}
		}
		if len(basis) <= n && math.Abs(v[largest(v)]) > leastPivot*row.Form.Slopes {
			basis, reduced = append(basis, row), append(reduced, v)
		} else {
			rest = append(rest, row)
		}
	}
	return basis, rest
}

// simplex returns the cone of one row per coordinate, or nil if they depend on
// each other. Each vertex lies on all rows but one.
func (p *Pool) simplex(basis []linear.Row) *Polytope {
	p.truncate(0)
	p.base = nil
	var integers [][]big.Int
	for _, row := range basis {
		p.base, integers = append(p.base, row.Form), append(integers, row.Integers())
	}
	t := &Polytope{pool: p}
	for i := range basis {
		vertex := exactsimplex.NullVector(slices.Concat(integers[:i], integers[i+1:]))
		if vertex == nil {
			return nil
		}
		switch exact.Dot(vertex, integers[i]).Sign() {
		case 0:
			return nil
		case -1:
			vertex = exact.Vector{Num: vertex}.Neg().Num
		}
		offset := p.grow()
		p.setExact(offset, vertex)
		t.offsets, t.facets = append(t.offsets, offset), append(t.facets, (1<<len(basis)-1)&^(1<<i))
	}
	t.top = len(p.Records)
	t.seal()
	return t
}
