// Package slice chooses a plane through the inputs, cuts a tree and its domain with it, and
// gives the convex shapes that result.
//
// It serves pictures only, and so works in floating point: what is thinner than
// rounding is drawn as if it had no width.
package slice

import (
	"math"
	"slices"
)

// A Vertex is a point of the window, which is the unit square.
type Vertex struct {
	U, V float64
	// Border says that the edge to the next vertex lies on a rule.
	Border bool
}

// A Shape is a point, a segment, or a convex polygon in counterclockwise order.
type Shape []Vertex

// Square returns the window with a margin around it.
func Square(margin float64) Shape {
	lo, hi := -margin, 1+margin
	return Shape{{U: lo, V: lo}, {U: hi, V: lo}, {U: hi, V: hi}, {U: lo, V: hi}}
}

// Thin reports whether the shape has no area.
func (s Shape) Thin() bool { return len(s) < 3 }

// Area returns the shape's share of the window.
func (s Shape) Area() (area float64) {
	for i, p := range s {
		q := s[(i+1)%len(s)]
		area += (p.U*q.V - q.U*p.V) / 2
	}
	return area
}

// Center returns the mean of the vertices.
func (s Shape) Center() (center Vertex) {
	for _, p := range s {
		center.U += p.U / float64(len(s))
		center.V += p.V / float64(len(s))
	}
	return center
}

// A Line is the affine function A·u + B·v + C.
type Line struct {
	A, B, C float64
	Noise   float64 // values no larger than this count as zero
}

// At returns the function's value.
func (l Line) At(p Vertex) float64 { return l.A*p.U + l.B*p.V + l.C }

// Side returns the function's value, or zero where that is noise.
func (l Line) Side(p Vertex) float64 {
	if value := l.At(p); math.Abs(value) > l.Noise {
		return value
	}
	return 0
}

// Signs reports whether f is positive, and whether it is negative, at a vertex.
func (s Shape) Signs(f func(Vertex) float64) (positive, negative bool) {
	for _, p := range s {
		value := f(p)
		positive, negative = positive || value > 0, negative || value < 0
	}
	return positive, negative
}

// Cut splits the shape where f, taken as linear along edges, changes sign. A
// shape on which it does not is returned whole: above if f is positive
// somewhere, and else below. Border marks the new edges.
func (s Shape) Cut(f func(Vertex) float64, border bool) (above, on, below Shape) {
	if positive, negative := s.Signs(f); !positive {
		return nil, nil, s
	} else if !negative {
		return s, nil, nil
	}
	for i, p := range s {
		q := s[(i+1)%len(s)]
		here, next := f(p), f(q)
		if here > 0 {
			above = append(above, p)
		} else if here < 0 {
			below = append(below, p)
		}
		crosses := here > 0 && next < 0 || here < 0 && next > 0
		if here != 0 && (!crosses || s.Thin() && i == 1) {
			continue
		}
		if crosses {
			t := here / (here - next)
			p.U, p.V = p.U+t*(q.U-p.U), p.V+t*(q.V-p.V)
		}
		above = append(above, Vertex{p.U, p.V, next < 0 && border || next >= 0 && p.Border})
		below = append(below, Vertex{p.U, p.V, next > 0 && border || next <= 0 && p.Border})
		on = append(on, Vertex{U: p.U, V: p.V})
	}
	if len(on) > 2 { // noise put several vertices on the line
		on = Shape{on[0], on[len(on)-1]}
	}
	return above, on, below
}

// Bands cuts the shape at ascending levels of f, and visits each part with the
// number of levels below it.
func (s Shape) Bands(f func(Vertex) float64, levels []float64, visit func(part Shape, band int)) {
	lowest := math.Inf(1)
	for _, p := range s {
		lowest = min(lowest, f(p))
	}
	band, _ := slices.BinarySearch(levels, lowest)
	for ; band < len(levels) && s != nil; band++ {
		var below Shape
		if s, _, below = s.Cut(func(p Vertex) float64 { return f(p) - levels[band] }, false); below != nil {
			visit(below, band)
		}
	}
	if s != nil {
		visit(s, band)
	}
}

// Tiles cuts the shape along a grid with lines at these places.
func (s Shape) Tiles(grid []float64, visit func(Shape)) {
	s.Bands(func(p Vertex) float64 { return p.U }, grid, func(column Shape, _ int) {
		column.Bands(func(p Vertex) float64 { return p.V }, grid, func(tile Shape, _ int) { visit(tile) })
	})
}

// Covers reports whether p lies in the shape or on its edge.
func (s Shape) Covers(p Vertex) bool {
	const slack = 1e-9
	if len(s) == 1 {
		return math.Hypot(p.U-s[0].U, p.V-s[0].V) <= slack
	}
	for i, a := range s {
		b := s[(i+1)%len(s)]
		du, dv := b.U-a.U, b.V-a.V
		margin := slack * math.Hypot(du, dv)
		if du*(p.V-a.V)-dv*(p.U-a.U) < -margin || s.Thin() && du*(p.U-a.U)+dv*(p.V-a.V) < -margin {
			return false
		}
	}
	return true
}
