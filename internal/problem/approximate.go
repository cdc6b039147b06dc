package problem

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// Differences returns each of the network's outputs minus that of a formula over the
// inputs, as terms of a copy of l. The formulas pass through the network's final step,
// and then through limits unless those are nil.
func (l *Lowering) Differences(net *network.Network, formulas []invariants.Term, lower, upper []float64) (*Lowering, []invariants.Term) {
	own, raw := *l, net.Inputs()
	own.base.Variables, own.units = slices.Clone(l.base.Variables), maps.Clone(l.units)
	differences, outputs := own.finished(net, l.meanings[raw:raw+len(formulas)]), own.finished(net, formulas)
	for i, y := range outputs {
		clipped := y
		if lower != nil && !math.IsInf(lower[i], 0) {
			clipped = own.join(unit.ReLU, Number(lower[i]), y)
		}
		if upper != nil && !math.IsInf(upper[i], 0) {
			clipped = clipped.Minus(own.apply(unit.ReLU, y.Minus(Number(upper[i]))))
		}
		differences[i] = differences[i].Minus(clipped)
	}
	return &own, differences
}

// finished applies the final step, with tanh z as 2·sigmoid(2z) - 1. The search refines a
// tanh along its own argument, which is slow for two that nearly cancel. For a sigmoid
// it splits the inputs.
func (l *Lowering) finished(net *network.Network, raw []invariants.Term) []invariants.Term {
	outputs, two := make([]invariants.Term, len(raw)), big.NewRat(2, 1)
	l.lowerOutputs(net, raw, outputs)
	for i, y := range outputs {
		outputs[i] = formula.SubstituteTerm(y, func(v int) invariants.Term {
			if variable := l.base.Variables[v]; variable.IsTanh() {
				return l.apply(unit.Sigmoid, variable.Of.Times(two)).Times(two).Minus(Number(1))
			}
			return invariants.Var(v)
		})
	}
	return outputs
}
