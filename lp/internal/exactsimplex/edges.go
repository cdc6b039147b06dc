package exactsimplex

import (
	"math/big"

	"eqtree/internal/exact"
)

// The edges of a vertex, one for each coordinate. Edge j starts out along coordinate
// j, and until it is first taken, no other edge moves that coordinate. So only the
// coordinates that have been freed need a column, and a program with many
// coordinates and few rows stays small.
type edges struct {
	freed   []int       // the coordinate of each column
	entries [][]big.Int // by edge, then by column
	// signs[j] times the denominator is edge j's entry for coordinate j, or else it is
	// zero, and that has a column.
	signs []int
}

func newEdges(n int) edges {
	room := min(n, 16) // columns, before the edges need storage of their own
	e, storage := edges{entries: make([][]big.Int, n), signs: make([]int, n)}, make([]big.Int, n*room)
	for j := range e.entries {
		e.entries[j] = storage[j*room:][:0:room]
	}
	return e
}

// free gives coordinate j a column, unless it has one.
func (e *edges) free(j int, denominator *big.Int) {
	if e.signs[j] == 0 {
		return
	}
	for i := range e.entries {
		e.entries[i] = append(e.entries[i], big.Int{})
	}
	if own := e.entries[j][len(e.freed)].Set(denominator); e.signs[j] < 0 {
		own.Neg(own)
	}
	e.freed, e.signs[j] = append(e.freed, j), 0
}

// whole returns a freed edge by coordinate. It shares its digits, and is only to be read.
func (e *edges) whole(j int) []big.Int {
	edge := make([]big.Int, len(e.entries))
	for column, coordinate := range e.freed {
		edge[coordinate] = e.entries[j][column]
	}
	return edge
}

// A slope is a linear function, ready to be multiplied with the edges as they are now.
type slope struct {
	*edges
	byCoordinate, byColumn []big.Int
	denominator            *big.Int
}

func (e *edges) prepare(coefficients []big.Int, denominator *big.Int) slope {
	s := slope{e, coefficients, make([]big.Int, len(e.freed)), denominator}
	for column, coordinate := range e.freed {
		s.byColumn[column] = coefficients[coordinate]
	}
	return s
}

func (s slope) along(j int) *big.Int {
	rate := exact.Dot(s.entries[j], s.byColumn)
	if s.signs[j] == 0 || s.byCoordinate[j].Sign() == 0 {
		return rate
	}
	own := new(big.Int).Mul(&s.byCoordinate[j], s.denominator)
	if s.signs[j] < 0 {
		return rate.Sub(rate, own)
	}
	return rate.Add(rate, own)
}

func (s slope) rates() []*big.Int {
	rates := make([]*big.Int, len(s.entries))
	for j := range rates {
		rates[j] = s.along(j)
	}
	return rates
}
