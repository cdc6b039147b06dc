package problem

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// SurvivesFloat32 reports whether the point still solves p when its inputs are
// rounded to float32, both on the exact network and in float32 arithmetic with each order
// of summation that Singles tries. An input that an equation pins, such as x == 0.1, is
// rounded only for the network.
func (p *Problem) SurvivesFloat32(ctx context.Context, point *Point) (bool, error) {
	equalities, values := formula.Equalities(p.Formula), slices.Clone(point.Values)
	single, rounded := make([]float32, p.Net.Inputs()), make([]*big.Rat, p.Net.Inputs())
	for i := range single {
		single[i], _ = values[i].Float32()
		if rounded[i] = Rat(float64(single[i])); rounded[i] == nil {
			return false, nil
		}
		if !equalities[formula.Key(invariants.Var(i).Minus(invariants.Constant(values[i])))] {
			values[i] = rounded[i]
		}
	}
	var previous []float32
	for outputs := range p.Net.Singles(single) {
		if slices.Equal(outputs, previous) {
			continue
		}
		raw := make([]*big.Rat, len(outputs))
		for i, y := range outputs {
			if raw[i] = Rat(float64(y)); raw[i] == nil {
				return false, nil
			}
		}
		if found, err := p.confirmWith(ctx, values, p.withRaw(raw)); found == nil {
			return false, err
		}
		previous = outputs
	}
	found, err := p.confirmAt(ctx, values, rounded)
	return found != nil, err
}
