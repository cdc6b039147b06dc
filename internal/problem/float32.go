package problem

import (
	"context"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// SurvivesFloat32 reports whether the point still solves p when its inputs are
// rounded to float32, both on the exact network and in float32 arithmetic with each order
// of summation. An input that an equation pins, such as x == 0.1, is rounded only for
// the network, as is one that is computed from others.
func (p *Problem) SurvivesFloat32(ctx context.Context, point *Point) (bool, error) {
	equalities, values := formula.Equalities(p.Formula), slices.Clone(point.Values)
	for i, x := range values[:p.Inputs] {
		single, _ := x.Float32()
		if !equalities[formula.Key(invariants.Var(i).Minus(invariants.Constant(x)))] {
			values[i] = Rat(float64(single))
		}
		if Rat(float64(single)) == nil {
			return false, nil
		}
	}
	live := p.Live()
	var previous, outputs []float32
	for order := range expr.Orders {
		previous, outputs = outputs, nil
		e := p.evaluate(ctx, values, live, func(e *evaluation, r *Run, inputs []invariants.Term) []invariants.Term {
			raw := r.Net.Single(e.singles(inputs), order)
			outputs = append(outputs, raw...)
			return constants(raw)
		})
		if slices.Equal(outputs, previous) {
			continue
		}
		if found, err := p.confirmWith(ctx, values, e); found == nil {
			return false, err
		}
	}
	found, err := p.confirmBy(ctx, values, func(exactly runner) runner {
		return func(e *evaluation, r *Run, inputs []invariants.Term) []invariants.Term {
			if inputs = constants(e.singles(inputs)); inputs == nil {
				return nil
			}
			return exactly(e, r, inputs)
		}
	})
	return found != nil, err
}

func (e *evaluation) singles(values []invariants.Term) []float32 {
	singles := make([]float32, len(values))
	for i, value := range values {
		singles[i], _ = e.estimate(value).Float32()
	}
	return singles
}

// constants returns nil unless all are finite.
func constants(singles []float32) (terms []invariants.Term) {
	for _, y := range singles {
		if Rat(float64(y)) == nil {
			return nil
		}
		terms = append(terms, Number(float64(y)))
	}
	return terms
}
