package solver

import (
	"math/big"

	"eqtree/internal/linear"
	"eqtree/lp"
)

// Hull returns a convex set that holds the domain: the bounds of each coordinate,
// nil where there is none, and further rows. They must not be changed.
func (d *Domain) Hull() (lower, upper []*big.Rat, rows []linear.Row) {
	return d.lower, d.upper, d.rows
}

// Hull returns a cell that holds the region.
func (r *Region) Hull() *lp.Cell { return r.hull }

// IsConvex reports whether the domain is known to be its whole hull.
func (d *Domain) IsConvex() bool {
	return d.span == nil && len(d.space.Rest) == 0 && !d.space.HasGaps() && !d.MentionsOutputs()
}
