package distance

import (
	"math"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
)

// This file bounds a graph on a box. A forward pass finds the range of each unit's
// argument, and so a band around the unit. A backward pass then replaces each unit in
// a sum by its band, which leaves an affine function of the coordinates and a doubt.
// The doubt shrinks with the square of the box, except at a jump or a hinge.
//
// Rounding is charged by size: a sum of n terms whose magnitudes add up to at most S
// errs by less than n·2^-53·S, in any order and fused or not. cell.Rounding gives four
// times that, which also pays for computing the doubts and the sizes themselves.

// largest bounds every size. An underflow, which loses up to 2^-1075, can thus be
// multiplied by any value, as often as memory allows, and stay below cell.Tiny.
const largest = 0x1p200

// lanes is how many slopes are summed at a time.
const lanes = 4

// A value describes a column or a sum everywhere on the box. It is within doubt of
// constant + slopes·u, and within spread of middle. In both descriptions the
// magnitudes of all terms add up to at most size.
type value struct{ constant, doubt, middle, spread, size float64 }

// A bounder holds the bounds of one graph on one box.
type bounder struct {
	graph   *graph
	middles []float64 // of the box
	radii   []float64
	values  []value
	slopes  [][lanes]float64 // of every column, for each group of coordinates in turn
	images  []enclose.Interval
	bands   []enclose.Band
	sizes   [][2]float64 // of each unit's arguments
	// shares tells, for each column and coordinate, which share of the width of the
	// unit's arguments is due to the coordinate.
	shares []float64

	sumSlopes, unitSlopes []float64
	factors               []float64 // of each column, in the backward pass
}

// zeros returns n zero values, in the storage of s if they fit.
func zeros[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// forward bounds every unit on a box. It returns the column of the first that may be
// undefined there or is too large, or else -1.
func (b *bounder) forward(g *graph, box []cell.Span) (failed int) {
	n, d := g.columns(), g.coordinates
	groups := (d + lanes - 1) / lanes
	b.graph, b.middles, b.radii = g, zeros(b.middles, d), zeros(b.radii, d)
	b.values, b.slopes, b.images = zeros(b.values, n), zeros(b.slopes, groups*n), zeros(b.images, n)
	b.bands, b.sizes, b.shares = zeros(b.bands, n), zeros(b.sizes, n), zeros(b.shares, n*d)
	b.sumSlopes, b.unitSlopes, b.factors = zeros(b.sumSlopes, groups*lanes), zeros(b.unitSlopes, d), zeros(b.factors, n)
	for k, span := range box {
		b.middles[k], b.radii[k] = enclose.Interval(span).Ball()
	}
	for column := range n {
		clear(b.unitSlopes)
		if column < d {
			b.unitSlopes[column] = 1
			b.store(column, 0, 0, enclose.Interval(box[column]))
		} else if !b.apply(column, g.units[column-d]) {
			return column
		}
		if !(b.values[column].size <= largest) {
			return column
		}
	}
	return -1
}

// apply bounds one unit, and reports whether its arguments are small enough.
func (b *bounder) apply(column int, u unit) bool {
	var arguments [2]value
	var ranges [2]enclose.Interval
	for i := range u.arguments {
		if i > 0 {
			copy(b.unitSlopes, b.sumSlopes)
		}
		if arguments[i], ranges[i] = b.add(&u.arguments[i]); !(arguments[i].size <= largest) {
			return false
		}
		b.share(column, arguments[i].doubt, len(u.arguments))
	}
	band := &b.bands[column]
	if u.function == nil {
		*band = enclose.Product(ranges[0], ranges[1])
	} else {
		*band = u.function.Band(ranges[0])
	}
	for k, first := range b.unitSlopes {
		b.unitSlopes[k] = band.Slopes[len(u.arguments)-1]*b.sumSlopes[k] + band.Slopes[0]*first
	}
	constant, doubt, size := band.Offset, band.Doubt, math.Abs(band.Offset)+band.Doubt
	for i, z := range arguments[:len(u.arguments)] {
		slope := band.Slopes[i]
		constant, doubt, size = constant+slope*z.constant, doubt+math.Abs(slope)*z.doubt, size+math.Abs(slope)*z.size
		b.sizes[column][i] = z.size
	}
	b.store(column, constant, doubt+cell.Rounding(6)*size+cell.Tiny, band.Image)
	return true
}

// store records a column whose slopes are unitSlopes.
func (b *bounder) store(column int, constant, doubt float64, image enclose.Interval) {
	size := math.Abs(constant) + doubt
	for k, slope := range b.unitSlopes {
		b.slopes[k/lanes*len(b.values)+column][k%lanes] = slope
		size += math.Abs(slope) * (math.Abs(b.middles[k]) + b.radii[k])
	}
	middle, spread := image.Ball()
	size = max(size, math.Abs(middle)+spread) * (1 + cell.Rounding(len(b.radii)+2))
	b.values[column], b.images[column] = value{constant, doubt, middle, spread, size}, image
}

// add describes a sum of columns that are known, and leaves its slopes in sumSlopes.
func (b *bounder) add(s *sum) (value, enclose.Interval) {
	v := addValues(s, b.values)
	for k := 0; k < len(b.sumSlopes); k += lanes {
		*(*[lanes]float64)(b.sumSlopes[k:]) = addSlopes(s, b.slopes[k/lanes*len(b.values):])
	}
	rounding := cell.Rounding(len(s.columns)+len(b.radii)+4)*v.size + cell.Tiny
	v.doubt, v.spread, v.size = v.doubt+rounding, v.spread+rounding, v.size+3*rounding
	middle, spread := v.constant, v.doubt
	for k, radius := range b.radii {
		middle, spread = middle+b.sumSlopes[k]*b.middles[k], spread+math.Abs(b.sumSlopes[k])*radius
	}
	image := enclose.Around(middle, spread).Within(enclose.Around(v.middle, v.spread))
	if image.Lower < s.bias && b.onlyGrows(s) {
		image.Lower = s.bias
	}
	return v, image
}

// onlyGrows reports whether no term of s is negative. Rounding would hide that, and
// with it that the root of a sum of squares is defined.
func (b *bounder) onlyGrows(s *sum) bool {
	for i, column := range s.columns {
		if !(s.weights[i] > 0 && b.images[column].Lower >= 0) {
			return false
		}
	}
	return s.doubt == 0
}

func addValues(s *sum, values []value) value {
	constant, doubt, middle, spread, size := s.bias, s.doubt, s.bias, s.doubt, math.Abs(s.bias)+s.doubt
	weights := s.weights[:len(s.columns)]
	for i, column := range s.columns {
		v, w := &values[column], weights[i]
		constant, middle = constant+w*v.constant, middle+w*v.middle
		w = math.Abs(w)
		doubt, spread, size = doubt+w*v.doubt, spread+w*v.spread, size+w*v.size
	}
	return value{constant, doubt, middle, spread, size}
}

func addSlopes(s *sum, slopes [][lanes]float64) [lanes]float64 {
	var p, q, r, t float64
	weights := s.weights[:len(s.columns)]
	for i, column := range s.columns {
		v, w := &slopes[column], weights[i]
		p, q, r, t = p+w*v[0], q+w*v[1], r+w*v[2], t+w*v[3]
	}
	return [lanes]float64{p, q, r, t}
}

// backward rewrites a sum of that size. It replaces every unit by its band, or if all
// is false only those whose band has no doubt. The weights are left in factors, where
// a unit that was replaced keeps the one that it had. Of the doubt, rounding is the
// part that no split removes.
//
// A factor is a rounded sum of terms f·w, one for each argument that mentions the
// column. Times the column's value, all those terms together are at most Σ|f|·size.
func (b *bounder) backward(s *sum, size float64, all bool) (bias, doubt, rounding float64) {
	clear(b.factors)
	total, replaced := 0.0, false
	spread := func(s *sum, factor, size float64) {
		weights := s.weights[:len(s.columns)]
		for i, column := range s.columns {
			b.factors[column] += factor * weights[i]
		}
		bias, doubt, total = bias+factor*s.bias, doubt+math.Abs(factor)*s.doubt, total+math.Abs(factor)*size
	}
	spread(s, 1, size)
	for column := len(b.factors) - 1; column >= b.graph.coordinates; column-- {
		factor, band := b.factors[column], &b.bands[column]
		if factor == 0 || !all && band.Doubt != 0 {
			continue
		}
		bias, doubt, replaced = bias+factor*band.Offset, doubt+math.Abs(factor)*band.Doubt, true
		total += math.Abs(factor) * (math.Abs(band.Offset) + band.Doubt)
		arguments := b.graph.units[column-b.graph.coordinates].arguments
		for i := range arguments {
			if band.Slopes[i] != 0 {
				spread(&arguments[i], float64(factor*band.Slopes[i]), b.sizes[column][i])
			}
		}
	}
	if replaced { // or else nothing was rounded
		rounding = cell.Rounding(3*len(b.factors)+len(s.columns))*total + cell.Tiny
	}
	return bias, doubt + rounding, rounding
}

// worthFolding reports whether enough units are linear on the box to repay fold.
func (b *bounder) worthFolding() bool {
	const fewest = 16
	linear := 0
	for _, band := range b.bands[b.graph.coordinates:] {
		if band.Doubt == 0 {
			linear++
		}
	}
	return linear >= max(fewest, len(b.graph.units)/3)
}

// fold returns a graph that has the same goals on the box, and none of the units that
// are linear there. Within the box, time then goes only to the hinges that are open.
func (b *bounder) fold() *graph {
	g := b.graph
	folded := &graph{coordinates: g.coordinates, signless: g.signless}
	var kept []int // the old column of each new one
	for k := range g.coordinates {
		kept = append(kept, k)
	}
	rewrite := func(s *sum, size float64) (t sum) {
		t.bias, t.doubt, _ = b.backward(s, size, false)
		count := 0
		for _, old := range kept {
			if b.factors[old] != 0 {
				count++
			}
		}
		t.columns, t.weights = make([]int32, 0, count), make([]float64, 0, count)
		for column, old := range kept {
			if w := b.factors[old]; w != 0 {
				t.columns, t.weights = append(t.columns, int32(column)), append(t.weights, w)
			}
		}
		return t
	}
	for i, u := range g.units {
		if column := g.coordinates + i; b.bands[column].Doubt != 0 {
			arguments := make([]sum, len(u.arguments))
			for j := range arguments {
				arguments[j] = rewrite(&u.arguments[j], b.sizes[column][j])
			}
			folded.apply(u.function, arguments...)
			kept = append(kept, column)
		}
	}
	for i := range g.goals {
		v, _ := b.add(&g.goals[i])
		folded.goals = append(folded.goals, rewrite(&g.goals[i], v.size))
	}
	return folded
}
