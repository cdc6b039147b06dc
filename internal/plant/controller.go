package plant

import (
	"math/big"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// controller returns the raw outputs, and then those after the final step.
func (b *builder) controller() []term {
	if b.outputs != nil {
		return b.outputs
	}
	for v := range b.spec.Inputs {
		b.fed = append(b.fed, b.node(b.meaning(v)))
	}
	var raw []term
	if b.Network.IsTree() {
		raw = b.leaves()
	}
	for _, twin := range b.Network.Twins()[len(raw):] {
		raw = append(raw, invariants.Var(b.add(Node{Op: Raw, Args: b.fed, N: twin, Less: -1}, true)))
	}
	for i := range raw {
		limits := interval.Whole()
		if lower, upper := b.Network.Limits(&b.Network.Results[i]); lower != nil {
			limits = interval.Of(lower).Hull(interval.Of(upper))
		}
		b.Limits = append(b.Limits, limits)
	}
	b.outputs = slices.Clone(raw)
	var rivals []term
	if b.net.Final == network.Softmax && len(raw) > 1 {
		rivals = unit.Rivals(raw, func(x, y term) term { return x.Plus(b.apply(unit.Softplus, y.Minus(x))) })
	}
	for i, y := range raw {
		switch {
		case b.net.Final == network.Tanh:
			y = b.apply(unit.Tanh, y)
		case b.net.Final == network.Sigmoid:
			y = b.apply(unit.Sigmoid, y)
		case rivals != nil:
			y = b.apply(unit.Sigmoid, y.Minus(rivals[i]))
		case b.net.Final == network.Softmax:
			y = constant(1)
		}
		if b.net.Scale != nil {
			y = y.Times(problem.Rat(b.net.Scale[i])).Plus(problem.Number(b.net.Offset[i]))
		}
		b.outputs = append(b.outputs, y)
	}
	return b.outputs
}

// leaves writes a simplified tree as choices, at which a set of states can be divided. As
// one graph, it would be bounded far more loosely.
func (b *builder) leaves() (raw []term) {
	inputs := make([]term, len(b.fed))
	for i, node := range b.fed {
		inputs[i] = invariants.Var(b.sum(invariants.Var(node), true))
	}
	for leaf := range b.Network.Leaves() {
		var path []int
		for _, side := range leaf.Path {
			rule := b.positive(formula.SubstituteTerm(invariants.Affine(side.Rule), func(i int) term { return inputs[i] }))
			if !side.Positive {
				rule = b.not(rule)
			}
			path = append(path, rule)
		}
		results := b.inline(leaf.Function, inputs)
		for i := range results {
			if results[i] = results[i].Times(new(big.Rat).Inv(leaf.Factors[i])); raw != nil {
				results[i] = b.choose(b.count(len(path), len(path), path...), results[i], raw[i])
			}
		}
		raw = results
	}
	return raw
}

// inline returns the results of a small function.
func (b *builder) inline(f *expr.Function, inputs []term) (results []term) {
	columns := slices.Clone(inputs)
	sum := func(a *expr.Affine) term {
		t := problem.Number(a.Bias)
		for column, w := range a.Summands() {
			t = t.Plus(columns[column].Times(problem.Rat(w)))
		}
		return t
	}
	for i, n := range f.Nodes {
		value := constant(0)
		switch n.Op {
		case expr.Apply:
			value = b.apply(n.Kind, sum(&n.Argument))
		case expr.Multiply:
			value = b.multiply(sum(&n.Argument), sum(&f.Nodes[i+1].Argument))
		}
		columns = append(columns, value)
	}
	for i := range f.Results {
		results = append(results, sum(&f.Results[i]))
	}
	return results
}

// addColumns names the inputs and the outputs.
func (b *builder) addColumns() {
	for i, y := range b.controller()[b.spec.Outputs:] {
		b.Outputs = append(b.Outputs, Column{b.spec.Variables[b.spec.Raw(i)].Name, b.node(y)})
	}
	for v, node := range b.fed {
		b.Inputs = append(b.Inputs, Column{b.spec.Variables[v].Name, node})
	}
	if b.net.Final == network.Argmax {
		action, best := constant(0), b.outputs[0]
		for k, score := range b.outputs[1:b.spec.Outputs] {
			action, best = b.choose(b.positive(score.Minus(best)), constant(int64(k+1)), action), b.operation(Maximum, nil, best, score)
		}
		b.Action = b.node(action)
	}
}
