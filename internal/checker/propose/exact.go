package propose

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
)

// An ExactMultiplier is the weight of one row in an exact certificate.
type ExactMultiplier struct {
	Row    int
	Weight *big.Int
}

// A System is some rows a·u + b ≥ 0 or > 0 over Columns unknowns.
type System struct {
	Columns, Rows int
	// Row returns a and then b. It is called only for the rows that are needed.
	Row func(i int) (entries []big.Int, strict bool)
}

// Solve is the last resort, and always decides: it returns multipliers under
// which the rows add up to a contradiction, or else a point whose last entry is
// its denominator. It returns neither if ctx ends. The rows in likely are tried
// as a certificate first, and those in near then complete the starting basis.
//
// With u = y/t the system is a cone, a·y + b·t ≥ 0 and t > 0, where > 0 may be
// read as "at least some positive margin". The search keeps a basis of rows that
// meet their margins exactly, and swaps in a row that misses its own. If no basic
// row can give way, that row is a negative combination of them: the certificate.
// Taking the first row each time (Bland's rule) ensures an end.
func (s System) Solve(ctx context.Context, likely, near []int) ([]ExactMultiplier, []big.Int) {
	t := newTableau(s)
	start := slices.Concat(likely, []int{s.Rows}, near)
	for _, i := range start {
		if ctx.Err() != nil {
			return nil, nil
		}
		if j := t.express(i); j >= 0 && t.basis[j] == free {
			t.pivot(i, j)
		} else if j < 0 && t.misses(i, t.point()) {
			return t.certificate(i), nil
		}
	}
	for ctx.Err() == nil {
		y, i := t.point(), s.Rows
		for i >= 0 && ctx.Err() == nil && !t.misses(i, y) {
			i--
		}
		if i < 0 {
			return nil, y
		}
		if ctx.Err() != nil {
			break
		}
		j := t.express(i)
		if j < 0 {
			return t.certificate(i), nil
		}
		t.pivot(i, j)
	}
	return nil, nil
}

// A tableau is the inverse of a basis, kept free of fractions: the row in slot j
// times edges[k] is determinant if j = k, and else 0. Rows rank from the last to
// the first, and t > 0 comes after the system's own.
type tableau struct {
	System
	entries     [][]big.Int
	margins     []*big.Int
	basis       []int
	edges       [][]big.Int
	weights     []*big.Int // the last expressed row, over the basis
	determinant *big.Int
}

func newTableau(s System) *tableau {
	size := s.Columns + 1
	t := &tableau{
		System: s, entries: make([][]big.Int, s.Rows+1), margins: make([]*big.Int, s.Rows+1),
		basis: slices.Repeat([]int{free}, size), weights: make([]*big.Int, size), determinant: big.NewInt(1),
	}
	for j := range size {
		t.edges = append(t.edges, make([]big.Int, size))
		t.edges[j][j].SetInt64(1)
	}
	// A large t makes the other margins small, so the point stays by its vertex.
	t.entries[s.Rows], t.margins[s.Rows] = make([]big.Int, size), big.NewInt(1<<40)
	t.entries[s.Rows][s.Columns].SetInt64(1)
	return t
}

func (t *tableau) row(i int) []big.Int {
	if t.entries[i] == nil {
		entries, strict := t.Row(i)
		t.entries[i], t.margins[i] = entries, new(big.Int)
		if strict {
			t.margins[i].SetInt64(1)
		}
	}
	return t.entries[i]
}

// point returns where the basic rows meet their margins, times the determinant.
func (t *tableau) point() []big.Int {
	y := make([]big.Int, len(t.basis))
	var product big.Int
	for j, i := range t.basis {
		if i != free && t.margins[i].Sign() != 0 {
			for k := range y {
				y[k].Add(&y[k], product.Mul(t.margins[i], &t.edges[j][k]))
			}
		}
	}
	return y
}

func (t *tableau) misses(i int, y []big.Int) bool {
	value := exact.Dot(t.row(i), y)
	return value.Cmp(new(big.Int).Mul(t.margins[i], t.determinant)) < 0
}

// express writes row i over the basis, and returns the slot that should give way
// to it, or -1 if none can.
func (t *tableau) express(i int) int {
	slot := -1
	for j := range t.basis {
		t.weights[j] = exact.Dot(t.row(i), t.edges[j])
		if t.weights[j].Sign() > 0 && (slot < 0 || t.basis[j] > t.basis[slot]) {
			slot = j
		}
	}
	for j, basic := range t.basis {
		if basic == free && t.weights[j].Sign() != 0 {
			return j
		}
	}
	return slot
}

// pivot puts the row just expressed in slot j. The divisions leave no remainder.
func (t *tableau) pivot(i, j int) {
	pivot := t.weights[j]
	if pivot.Sign() < 0 {
		pivot.Neg(pivot)
		for k := range t.edges[j] {
			t.edges[j][k].Neg(&t.edges[j][k])
		}
	}
	var a, b big.Int
	for other, edge := range t.edges {
		if other == j {
			continue
		}
		for k := range edge {
			a.Mul(pivot, &edge[k])
			if a.Sub(&a, b.Mul(t.weights[other], &t.edges[j][k])).Sign() == 0 {
				edge[k].SetInt64(0)
			} else {
				edge[k].QuoRem(&a, t.determinant, &b)
			}
		}
	}
	t.basis[j], t.determinant = i, pivot
}

// certificate combines the row just expressed with the basis.
func (t *tableau) certificate(i int) []ExactMultiplier {
	multipliers := []ExactMultiplier{{i, t.determinant}}
	for j, weight := range t.weights {
		if weight.Sign() != 0 {
			multipliers = append(multipliers, ExactMultiplier{t.basis[j], weight.Neg(weight)})
		}
	}
	return slices.DeleteFunc(multipliers, func(m ExactMultiplier) bool { return m.Row == t.Rows })
}
