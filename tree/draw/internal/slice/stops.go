package slice

import (
	"math/big"
	"slices"

	"eqtree/invariants"
	"eqtree/tree/internal/gates"
)

// stopsOf returns the values that an input can take, in ascending order, if its
// own conditions leave it only single points.
func stopsOf(c *gates.Circuit, input int) (stops []*big.Rat) {
	own := func(t invariants.Term) bool { return len(t.Summands) == 1 && t.Summands[0].Variable == input }
	values := make([]*big.Rat, input+1)
	possible := func(value *big.Rat) bool {
		values[input] = value
		return gates.False != c.Decide(func(plane int) gates.Truth {
			if !own(c.Planes[plane]) {
				return gates.Truth(plane)
			} else if c.Planes[plane].Eval(values).Sign() > 0 {
				return gates.True
			}
			return gates.False
		})
	}
	for _, t := range c.Planes {
		if own(t) {
			root := new(big.Rat).Quo(t.Constant, t.Summands[0].Coefficient)
			stops = append(stops, root.Neg(root))
		}
	}
	slices.SortFunc(stops, (*big.Rat).Cmp)
	stops = slices.CompactFunc(stops, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
	if len(stops) == 0 || possible(new(big.Rat).Sub(stops[0], big.NewRat(1, 1))) {
		return nil
	}
	for i, stop := range stops {
		between := new(big.Rat).Add(stop, big.NewRat(1, 1))
		if i+1 < len(stops) {
			between.Add(stop, stops[i+1]).Quo(between, big.NewRat(2, 1))
		}
		if possible(between) {
			return nil
		}
	}
	return slices.DeleteFunc(stops, func(stop *big.Rat) bool { return !possible(stop) })
}
