package problem

import (
	"context"
	"math/big"
	"slices"
	"sync"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// SurvivesFloat32 reports whether the point still solves p when its inputs are
// rounded to float32, both on the exact network and in float32 arithmetic with each order
// of summation. An input that an equation pins, such as x == 0.1, is rounded only for
// the network, as is one that is computed from others.
func (p *Problem) SurvivesFloat32(ctx context.Context, point *Point) (bool, error) {
	equalities, values := sync.OnceValue(func() map[string]bool { return formula.Equalities(p.Formula) }), slices.Clone(point.Values)
	touched := p.onLimits(values)
	for i, x := range values[:p.Inputs] {
		single, _ := x.Float32()
		if !touched[i] || !equalities()[formula.Key(invariants.Var(i).Minus(invariants.Constant(x)))] {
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

// onLimits reports for each input whether it is at a value that the formula compares it with.
func (p *Problem) onLimits(values []*big.Rat) []bool {
	touched := make([]bool, p.Inputs)
	for t := range formula.Terms(p.Formula) {
		if len(t.Summands) != 1 || t.Summands[0].Variable >= p.Inputs {
			continue
		}
		i, c := t.Summands[0].Variable, t.Summands[0].Coefficient
		if c.IsInt() && c.Num().BitLen() == 1 && t.Constant.Num().CmpAbs(values[i].Num()) != 0 {
			continue // both are in lowest terms
		}
		touched[i] = touched[i] || t.Eval(values).Sign() == 0
	}
	return touched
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
