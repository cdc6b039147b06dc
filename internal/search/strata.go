package search

import (
	"math"
	"slices"
	"sync"

	"eqtree/internal/bounds"
	"eqtree/internal/expr"
	"eqtree/internal/linear"
	"eqtree/internal/pattern"
)

// A layout is a function of hinges as dense matrices.
type layout struct {
	strata  []stratum
	readers [][]int // the strata that read the inputs, and then each stratum
	weights int
	// maps holds those of the strata, for each number of coordinates.
	maps [mostCoordinates + 1]func() []*linear.Map
}

// A stratum is a layer of units, or last, the conditions. Those of the spec have their weights
// rounded once, for which every error bound on them must have room.
type stratum struct {
	first         int // unit; the conditions are numbered after the units
	from, to      int // the columns that it reads
	weights, bias []float64
	kinked        pattern.Signs // the units whose slope is not 1
}

// newLayout returns nil unless the program has only hinges, and weights of ordinary number and size.
func (g *program) newLayout() *layout {
	const mostWeights = 1 << 22
	if len(g.conditions) == 0 || len(g.free) == 0 || slices.ContainsFunc(g.system.Units, func(u bounds.Unit) bool { return u.Shape != bounds.Kink }) {
		return nil
	}
	f, l := g.function, &layout{}
	starts := slices.Concat([]int{0}, f.Layers)
	for k, first := range starts {
		s, sums := stratum{first: first}, f.Results
		if k < len(f.Layers) {
			sums, s.kinked = nil, pattern.New(f.Layers[k]-first)
			for i, n := range f.Nodes[first:f.Layers[k]] {
				sums = append(sums, n.Argument)
				s.kinked.Set(i, !g.system.Units[first+i].Passive())
			}
		}
		s.from, s.to = spanOf(sums)
		if l.weights += len(sums) * (s.to - s.from); l.weights > mostWeights || len(sums) == 0 || !s.fill(sums) {
			return nil
		}
		l.strata = append(l.strata, s)
	}
	from := 0
	for _, start := range starts {
		var readers []int
		for k, s := range l.strata {
			if s.from < len(g.free)+start && from < s.to {
				readers = append(readers, k)
			}
		}
		l.readers, from = append(l.readers, readers), len(g.free)+start
	}
	for coordinates := range l.maps {
		l.maps[coordinates] = sync.OnceValue(func() (maps []*linear.Map) {
			for _, s := range l.strata {
				maps = append(maps, linear.NewMap(s.weights, s.bias, coordinates+1))
			}
			return maps
		})
	}
	return l
}

func spanOf(sums []expr.Affine) (from, to int) {
	from = math.MaxInt
	for _, a := range sums {
		if len(a.Weights) > 0 {
			from, to = min(from, a.First), max(to, a.End())
		}
	}
	return min(from, to), to
}

// fill reports false if a weight may have underflowed.
func (s *stratum) fill(sums []expr.Affine) bool {
	s.weights, s.bias = make([]float64, len(sums)*(s.to-s.from)), make([]float64, len(sums))
	for i := range sums {
		s.bias[i] = sums[i].Bias
		for column, weight := range sums[i].Summands() {
			if weight != 0 && math.Abs(weight) < 0x1p-1022 {
				return false
			}
			s.row(i)[column-s.from] = weight
		}
	}
	return true
}

func (s *stratum) row(i int) []float64 { return s.weights[i*(s.to-s.from):][:s.to-s.from] }
