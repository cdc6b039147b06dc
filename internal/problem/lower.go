package problem

import (
	"math/big"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// A Lowering translates a spec's terms and formulas. The spec's variables keep
// their numbers, but an output after its final step becomes a multiple of a tanh
// variable, and abs, min and max become hinges, which are cheaper than case
// distinctions. Equal outputs and equal units become one variable.
type Lowering struct {
	base        Problem
	meanings    []invariants.Term
	definitions map[*invariants.Formula]bool
	units       map[application]int
}

type application struct {
	unit     unit.Kind
	argument string
}

// Lower prepares the translation of spec, which must gain no more variables.
func Lower(net *network.Network, spec *invariants.Spec) *Lowering {
	l := &Lowering{base: Problem{Net: expr.Of(net), Bools: len(spec.Bools)}, definitions: map[*invariants.Formula]bool{}, units: map[application]int{}}
	for v, variable := range spec.Variables {
		l.meanings = append(l.meanings, invariants.Var(v))
		l.base.Variables = append(l.base.Variables, Variable{Integer: variable.Integer, Lower: variable.Lower, Upper: variable.Upper})
	}
	curved := l.base.Net.CurvedColumns()
	for i, twin := range l.base.Net.Twins() {
		l.base.Variables[spec.Raw(i)] = Variable{Kind: Raw, Curved: l.base.Net.Results[i].Mentions(curved)}
		l.meanings[spec.Raw(i)] = invariants.Var(spec.Raw(twin))
	}
	l.lowerOutputs(net, l.meanings[spec.Raw(0):spec.Output(0)], l.meanings[spec.Output(0):spec.Output(spec.Outputs)])
	for v, variable := range spec.Variables {
		if variable.Auxiliary {
			l.definitions[variable.Definition] = true
			l.meanings[v] = l.maximum(variable.Maximum)
		}
	}
	return l
}

// lowerOutputs uses sigmoid z = (1 + tanh(z/2))/2, and that a softmax is the sigmoid
// of a score's lead over its rivals.
func (l *Lowering) lowerOutputs(net *network.Network, raw, outputs []invariants.Term) {
	var rivals []invariants.Term
	if net.Final == network.Softmax && len(raw) > 1 {
		rivals = unit.Rivals(raw, func(a, b invariants.Term) invariants.Term { return l.join(unit.Softplus, a, b) })
	}
	half := big.NewRat(1, 2)
	sigmoid := func(z invariants.Term) invariants.Term {
		return l.apply(unit.Tanh, z.Times(half)).Plus(Number(1)).Times(half)
	}
	for i, y := range raw {
		switch {
		case net.Final == network.Tanh:
			y = l.apply(unit.Tanh, y)
		case net.Final == network.Sigmoid:
			y = sigmoid(y)
		case rivals != nil:
			y = sigmoid(y.Minus(rivals[i]))
		case net.Final == network.Softmax:
			y = Number(1)
		}
		if outputs[i] = y; net.Scale != nil {
			outputs[i] = y.Times(Rat(net.Scale[i])).Plus(Number(net.Offset[i]))
		}
	}
}

func (l *Lowering) maximum(terms []invariants.Term) invariants.Term {
	if len(terms) == 1 {
		return l.Term(terms[0])
	}
	return l.join(unit.ReLU, l.maximum(terms[:len(terms)/2]), l.maximum(terms[len(terms)/2:]))
}

// join returns a + kind(b - a), which for ReLU is the maximum. A long result is held
// in a variable, or nested terms would grow with the square of their depth.
func (l *Lowering) join(kind unit.Kind, a, b invariants.Term) invariants.Term {
	const longest = 16
	sum := a.Plus(l.apply(kind, b.Minus(a)))
	if len(sum.Summands) > longest {
		return l.apply(unit.Identity, sum)
	}
	return sum
}

func (l *Lowering) apply(kind unit.Kind, argument invariants.Term) invariants.Term {
	key := application{kind, identity(argument)}
	if _, known := l.units[key]; !known {
		_, isHinge := kind.(unit.Hinge)
		l.units[key] = len(l.base.Variables)
		l.base.Variables = append(l.base.Variables, Variable{Kind: Derived, Unit: kind, Of: argument, Curved: !isHinge && kind != unit.Tanh})
	}
	return invariants.Var(l.units[key])
}

// identity is the same for two terms just if they are equal.
func identity(t invariants.Term) string {
	if len(t.Summands) == 0 {
		return formula.Key(t)
	}
	return t.Summands[0].Coefficient.String() + formula.Key(t)
}

func (l *Lowering) meaning(variable int) invariants.Term { return l.meanings[variable] }

// Term translates a term of the spec.
func (l *Lowering) Term(t invariants.Term) invariants.Term {
	return formula.SubstituteTerm(t, l.meaning)
}

// Problem asks for a point at which all the formulas of the spec are true.
func (l *Lowering) Problem(formulas ...*invariants.Formula) *Problem {
	p := l.base
	p.Formula = formula.Substitute(formula.Rewrite(invariants.And(formulas...), func(f *invariants.Formula) *invariants.Formula {
		if l.definitions[f] {
			return formula.Truth(true)
		}
		return nil
	}), l.meaning)
	return &p
}
