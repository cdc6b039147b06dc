package tree

import (
	"context"

	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/build"
)

// Visit goes through a network's pruned tree without storing it. It serves this
// module's package verify: the visitor's methods take internal types, so Visit is
// not part of the interface that releases keep.
func Visit(ctx context.Context, net *network.Network, spec *invariants.Spec, visitor build.Visitor) error {
	if err := net.Validate(); err != nil {
		return err
	}
	return build.Visit(ctx, net, spec, visitor)
}
