package solver

import (
	"context"
	"math"

	"eqtree/internal/pieces"
	"eqtree/internal/space"
)

// These limits affect speed only.
const (
	mostPointFloats = 1 << 24
	// Points that lie densely in a few dimensions behave like a convex set.
	mostDensePoints = 1 << 18
	// So do the slices of an integer with a long range, unless they are this few in all,
	// or for each coordinate.
	fewSlices, fewValues = 256, 16
	// Up to so many coordinates, the hull has vertices and is cheap to ask.
	cheapHullDim = 6
)

// A layout is how regions follow a domain that is not convex. With none of it, they rely
// on the oracle and on searches.
type layout struct {
	cloud   *cloud          // of a finite domain
	outline *pieces.Outline // of one with many comparisons
	parts   []pieces.Part   // that are the domain together; nil if it is best left whole
	free    int             // coordinates that a part does not fix
	sliced  bool            // they are flat, so the hull never lies inside the domain
	carved  bool            // the outline's Rest is all of the domain within the hull
}

func newLayout(ctx context.Context, s *space.Space) (l layout) {
	if s.RestDefers || s.HasFolds() {
		return l
	}
	limit := mostPointFloats / (s.Dim() + 1)
	if s.Dim() <= cheapHullDim {
		limit = mostDensePoints
	}
	switch grid := s.Grid(ctx, limit); {
	case grid == nil:
	case grid.Finite:
		return layout{cloud: newCloud(grid, s.Dim()+1)}
	case grid.Len() <= fewSlices || grid.Len() <= pieces.MostParts && float64(grid.Len()) <= math.Pow(fewValues, float64(len(grid.Coordinates))):
		if l.outline = pieces.NewOutline(ctx, s, grid.Rest); l.outline != nil {
			l.parts, l.sliced = l.outline.Parts(ctx, grid), true
			l.free = s.Dim() - len(grid.Coordinates)
			return l
		}
	}
	if s.HasGaps() || len(s.Rest) == 0 && !hasManySides(s) {
		return l
	}
	if l.outline, l.free = pieces.NewOutline(ctx, s, s.Rest), s.Dim(); l.outline == nil {
		return l
	}
	if l.carved = l.outline.Comparisons > pieces.MostForOracle && (!l.outline.Thin || s.Dim() <= maxThinDim); l.carved {
		if parts := l.outline.Parts(ctx, nil); len(parts) != 1 {
			l.parts = parts
		}
	}
	return l
}

func hasManySides(s *space.Space) bool { return len(s.Rows) > manySides && s.Dim() <= mostShedDim }
