package solver

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/internal/pieces"
	"eqtree/internal/space"
)

// These limits affect speed only.
const (
	mostPointFloats = 1 << 24
	// Points that lie densely in a few dimensions behave like a convex set. This is the limit
	// for up to denseDim coordinates, and each further one makes it four times as large.
	mostDensePoints, denseDim = 1 << 16, 3
	// So do the slices of an integer with a long range, unless they are this few in all,
	// or for each coordinate.
	fewSlices, fewValues = 256, 16
	// Up to so many coordinates, the hull has vertices and is cheap to ask.
	cheapHullDim = 6
)

// A layout is how regions follow a domain with few points or many comparisons. With none of
// it, they rely on the oracle and on searches.
type layout struct {
	cloud   *cloud          // of a finite domain
	outline *pieces.Outline // of one with many comparisons
	parts   []pieces.Part   // that are the domain together; nil if it is best left whole
	free    int             // coordinates that a part does not fix
	carved  bool            // each level keeps what is left of the outline's Rest on the hull
}

func newLayout(ctx context.Context, s *space.Space) (l layout) {
	if s.RestDefers || s.HasFolds() {
		return l
	}
	limit := int(min(mostPointFloats/float64(s.Dim()+1), math.Ldexp(mostDensePoints, 2*max(0, s.Dim()-denseDim))))
	switch grid := s.Grid(ctx, limit); {
	case grid == nil:
	case grid.Finite:
		return layout{cloud: newCloud(grid, s.Dim()+1)}
	case grid.Len() <= fewSlices || grid.Len() <= pieces.MostParts && float64(grid.Len()) <= math.Pow(fewValues, float64(len(grid.Coordinates))):
		if l.outline = pieces.NewOutline(ctx, s, grid.Rest); l.outline != nil {
			l.parts, l.free = l.outline.Parts(ctx, grid), s.Dim()-len(grid.Coordinates)
			return l
		}
	}
	if s.HasGaps() || len(s.Rest) == 0 && !hasManySides(s) {
		return l
	}
	if l.outline, l.free = pieces.NewOutline(ctx, s, s.Rest), s.Dim(); l.outline == nil {
		return l
	}
	flat := l.outline.Thin && s.Dim() > maxThinDim // cuts would need exact arithmetic
	if l.outline.Comparisons <= pieces.MostForOracle || flat && len(s.Rest) > 1 {
		return l
	}
	parts := l.outline.Parts(ctx, nil)
	needsCuts := slices.ContainsFunc(parts, func(p pieces.Part) bool { return p.Rest.Root != circuit.True })
	if l.carved = !needsCuts || !flat; l.carved && len(parts) != 1 {
		l.parts, l.carved = parts, s.Dim() <= cheapHullDim
	}
	return l
}

// hasManySides reports whether a shedder pays.
func hasManySides(s *space.Space) bool {
	if len(s.Rows) <= manySides || s.Dim() > cheapHullDim {
		return false
	}
	mentioned := 0
	for c := range s.Dim() {
		if slices.ContainsFunc(s.Rows, func(r linear.Row) bool { return r.Form.Floats[c] != 0 }) {
			mentioned++
		}
	}
	return mentioned <= mostShedDim
}
