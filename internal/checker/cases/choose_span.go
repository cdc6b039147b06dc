package cases

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/propose"
	"eqtree/internal/exact"
)

// This file proposes multipliers and points in a span. It is not trusted: span.go confirms both.

// A point should lie so far inside its rows, where it can, that rounding its integers keeps it there.
const ampleRoom, leastRoom = 0x1p-6, 0x1p-26

// searchCorners asks the box of a span about rows. It leaves out those that only state the
// hull's box, which the inputs' own implies.
func (s *Search) searchCorners(rows []cell.Row, room float64) ([]propose.Multiplier, *propose.Blend) {
	if s.corners == nil {
		var directions [][]float64
		var lower, upper []float64
		for _, d := range s.span.directions {
			directions = append(directions, d.Approximate[:len(d.Approximate)-1])
		}
		for _, span := range s.span.wide.box {
			const far = 1 << 10 // stands in for no bound
			lower, upper = append(lower, finite(span.Lower, min(span.Upper, 0)-far)), append(upper, finite(span.Upper, max(span.Lower, 0)+far))
		}
		s.corners = propose.NewCorners(s.ctx, directions, lower, upper)
	}
	var places []int
	var asked [][]float64
	for i, r := range rows {
		if !slices.Contains(s.Hull.Rows[:s.bounds], r) {
			places, asked = append(places, i), append(asked, r.Floats())
		}
	}
	if asked == nil { // any row that is positive everywhere will do
		places, asked = []int{0}, [][]float64{append(make([]float64, s.Columns), 1)}
	}
	multipliers, blend := s.corners.Search(asked, room)
	for k := range multipliers {
		multipliers[k].Row = places[multipliers[k].Row]
	}
	return multipliers, blend
}

func finite(x, otherwise float64) float64 {
	if math.IsInf(x, 0) {
		return otherwise
	}
	return x
}

// pointIn returns a point over the inputs' columns that seems to meet the rows of a span, or
// nil. For each of so many equations, it goes part of the way between a point on either side.
func (s *Search) pointIn(rows []cell.Row, equations int) []*big.Rat {
	for i := 0; i < len(rows) && equations > 0; i++ {
		r := rows[i]
		opposite := slices.IndexFunc(rows[:i], func(other cell.Row) bool {
			return !r.Strict && !other.Strict && slices.Equal(r.Floats(), other.Not().Floats())
		})
		if opposite < 0 {
			continue
		}
		above := s.pointIn(slices.Concat(rows[:opposite], rows[opposite+1:]), equations-1)
		below := s.pointIn(slices.Concat(rows[:i], rows[i+1:]), equations-1)
		if above == nil || below == nil {
			return nil
		}
		a, b := r.Form.Exact().Eval(s.span.image(above)), r.Form.Exact().Eval(s.span.image(below))
		if a.Cmp(b) == 0 {
			return nil
		}
		share := new(big.Rat).Quo(a, new(big.Rat).Sub(a, b))
		return exact.Combine([]*big.Rat{new(big.Rat).Sub(big.NewRat(1, 1), share), share}, []exact.Vector{exact.NewVector(above), exact.NewVector(below)}).Rats()
	}
	var blend *propose.Blend
	for room := ampleRoom; blend == nil && room >= leastRoom; room /= 16 {
		_, blend = s.searchCorners(rows, room)
	}
	if blend == nil {
		return nil
	}
	var point []*big.Rat
	for _, x := range s.corners.Point(blend) {
		if point = append(point, new(big.Rat).SetFloat64(x)); point[len(point)-1] == nil {
			return nil
		}
	}
	for _, v := range s.integers {
		if a := &s.axes[v]; a.column >= 0 {
			x := new(big.Rat).Mul(point[a.column], a.scale)
			point[a.column] = a.valueAt(x.SetInt(exact.Floor(x.Add(x, a.centre).Add(x, big.NewRat(1, 2))))).column
		}
	}
	return point
}
