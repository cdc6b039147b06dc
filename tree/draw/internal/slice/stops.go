package slice

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/tree/internal/projected"
)

// stopsOf returns the values that an input can take, in ascending order, if its
// own conditions leave it only single points. They mean nothing once ctx has ended.
func stopsOf(ctx context.Context, c *projected.Domain, input int) (stops []*big.Rat) {
	own := func(t invariants.Term) bool { return len(t.Summands) == 1 && t.Summands[0].Variable == input }
	values := make([]*big.Rat, input+1)
	e := c.NewEvaluator(func(plane int) circuit.Truth {
		if !own(c.Planes[plane]) {
			return circuit.Open
		}
		return circuit.TruthOf(c.Planes[plane].Eval(values).Sign() > 0)
	})
	possible := func(value *big.Rat) bool {
		values[input] = value
		e.Reset()
		return ctx.Err() != nil || e.Truth(c.Root) != circuit.No
	}
	for _, t := range c.Planes {
		if own(t) {
			stops = append(stops, formula.Root(t, input).Constant)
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
