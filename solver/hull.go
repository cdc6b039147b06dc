package solver

import (
	"math/big"

	"eqtree/internal/linear"
)

// Hull returns a convex set that holds the domain: the bounds of each coordinate,
// nil where there is none, and further rows. They must not be changed.
func (d *Domain) Hull() (lower, upper []*big.Rat, rows []linear.Row) {
	return d.space.Lower, d.space.Upper, d.space.Rows
}

// IsConvex reports whether the domain is known to be its whole hull.
func (d *Domain) IsConvex() bool {
	return len(d.space.Rest) == 0 && !d.space.HasGaps() && !d.MentionsOutputs()
}
