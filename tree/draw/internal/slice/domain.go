package slice

import (
	"context"

	"eqtree/invariants"
	"eqtree/tree/internal/projected"
)

// forPictures limits the work on a domain. An integer input with more stops would look like an interval anyway.
var forPictures = projected.Options{MaxSize: 5_000, MaxChoices: 256, MaxStops: 64}

// Project returns the domain as pictures use it: for shapes, or for single points.
func Project(ctx context.Context, spec *invariants.Spec, forPoints bool) (*projected.Domain, error) {
	options := forPictures
	options.KeepMaxima = forPoints
	return projected.New(ctx, spec, options)
}
