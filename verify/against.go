package verify

import (
	"fmt"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
)

// requireComparable checks the network that other(...) means, if the terms use that or there is one.
func requireComparable(net, other *network.Network, spec *invariants.Spec, terms []invariants.Term) error {
	if other == nil {
		for _, t := range terms {
			for _, s := range t.Summands {
				if v := spec.Variables[s.Variable]; formula.IsOther(v) {
					return fmt.Errorf("%s: other(...) needs a second network; give it with --against", v.Derivation.Position)
				}
			}
		}
		return nil
	}
	if err := expr.Validate(other); err != nil {
		return err
	}
	return expr.Comparable(net, other)
}
