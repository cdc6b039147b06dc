package space

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/invariants"
)

// A Grid lists the values that the discrete coordinates of a space take together: those
// of integers, of sets, and of whatever these determine. Each entry is a point of the
// space if the grid is Finite, and else a flat slice through it. It is read-only.
//
// Coordinates that no formula links are listed apart, so twenty bits take forty values
// of memory and not a million.
type Grid struct {
	// Coordinates are those that each entry fixes.
	Coordinates []int
	// Rest holds what a slice must still satisfy, beside the space's bounds and rows.
	// No slice that is left out does.
	Rest []*invariants.Formula
	// Finite tells that the entries are exactly the points of the space, leaving aside
	// what it says of deferred variables in plain comparisons.
	Finite bool

	factors []factor
	size    int
}

// A factor lists the values of some coordinates, row after row.
type factor struct {
	coordinates []int
	rows        int
	values      []*number
}

// A number is a value of a variable, and the coordinate that it stands for.
type number struct {
	value, coordinate *big.Rat
	rounded, place    float64 // the floats nearest to those
}

func (s *Space) newNumber(v int, value *big.Rat) *number {
	n := &number{value: value, coordinate: new(big.Rat).Sub(value, s.axes[v].center)}
	n.rounded, _ = value.Float64()
	n.place, _ = n.coordinate.Quo(n.coordinate, s.axes[v].scale).Float64()
	return n
}

// Len returns the number of entries, which is 0 only if the space is empty.
func (g *Grid) Len() int { return g.size }

// Point sets the Coordinates of a point to those of entry i. They must not be changed.
func (g *Grid) Point(i int, point []*big.Rat) {
	g.entry(i, func(c int, n *number) { point[c] = n.coordinate })
}

// Floats is Point for the nearest floats.
func (g *Grid) Floats(i int, point []float64) {
	g.entry(i, func(c int, n *number) { point[c] = n.place })
}

func (g *Grid) entry(i int, visit func(coordinate int, n *number)) {
	for k := range g.factors {
		f := &g.factors[k]
		row := f.values[i%f.rows*len(f.coordinates):]
		for j, c := range f.coordinates {
			visit(c, row[j])
		}
		i /= f.rows
	}
}

// Grid lists the discrete part of a space that is not Empty. It returns nil if there
// is none, if it has more entries than the limit or takes too long to list, or if ctx ends.
func (s *Space) Grid(ctx context.Context, limit int) *Grid {
	if s.RestDefers || s.HasFolds() || s.Dim() == 0 || len(s.Rest) == 0 && !s.HasGaps() {
		return nil
	}
	g, work := &Grid{size: 1}, workPerEntry*min(max(limit, leastEntries), mostEntries)
	for _, c := range s.components(ctx) {
		l := s.newLister(ctx, c, limit/g.size, &work)
		if l == nil {
			return nil
		}
		f, unsettled, ok := l.list()
		if !ok {
			return nil
		} else if f.rows == 0 {
			return &Grid{Finite: true}
		}
		for _, part := range unsettled {
			if !part.plain {
				g.Rest = append(g.Rest, part.Formula)
			}
		}
		if len(f.coordinates) > 0 {
			g.factors, g.Coordinates, g.size = append(g.factors, f), append(g.Coordinates, f.coordinates...), g.size*f.rows
		}
	}
	if len(g.Coordinates) == 0 || ctx.Err() != nil {
		return nil
	}
	g.Finite = len(g.Coordinates) == s.Dim() && len(g.Rest) == 0
	return g
}

// valuesOf lists the values that formulas of one variable allow it, if they are at most so many.
func (s *Space) valuesOf(ctx context.Context, v int, own []*invariants.Formula, limit int) (values []*number, finite bool) {
	runs, ok := s.runsOf(ctx, invariants.And(own...), s.directions[v])
	count := new(big.Rat)
	for _, r := range runs {
		if r.Lower.Direction == nil || r.Upper.Direction == nil || !s.variables[v].Integer && r.Lower.Value.Cmp(r.Upper.Value) != 0 {
			return nil, false
		}
		count.Add(count, r.Upper.Value).Sub(count, r.Lower.Value).Add(count, one)
	}
	if !ok || exact.Floor(count).Cmp(big.NewInt(int64(limit))) > 0 {
		return nil, false
	}
	for _, r := range runs {
		for x := r.Lower.Value; x.Cmp(r.Upper.Value) <= 0; x = new(big.Rat).Add(x, one) {
			values = append(values, s.newNumber(v, x))
		}
	}
	return values, true
}

var one = big.NewRat(1, 1)
