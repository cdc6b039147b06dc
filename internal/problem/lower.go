package problem

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// A Lowering translates a spec's terms and formulas. The spec's variables keep
// their numbers, but an output after its final step becomes a multiple of a tanh
// variable, and abs, min and max become hinges, which are cheaper than case
// distinctions. Equal outputs, equal runs and equal units become one variable.
type Lowering struct {
	base        Problem
	spec        *invariants.Spec
	nets        [2]*network.Network // the spec's own, and the other
	functions   [2]*expr.Function
	meanings    []invariants.Term
	solved      map[int]solution
	limits      []*invariants.Formula // that the solutions need
	definitions map[*invariants.Formula]bool
	units       map[application]int
	outputs     map[*invariants.Run][]invariants.Term // raw, then after the final step
	runs        map[application][]invariants.Term
}

type application struct {
	of       any // a unit.Kind, a function, or nil for a product
	argument string
}

// Lower prepares the translation of spec, which must gain no more variables.
func Lower(net *network.Network, spec *invariants.Spec) *Lowering {
	return LowerAgainst(net, nil, spec)
}

// LowerAgainst is Lower for a spec that may use other(...). Without that network, its
// outputs are free numbers.
func LowerAgainst(net, other *network.Network, spec *invariants.Spec) *Lowering {
	return lower([2]*network.Network{net, other}, spec, solveEquations(spec, true))
}

// LowerPlainly is Lower without roots that the spec does not have.
func LowerPlainly(net *network.Network, spec *invariants.Spec) *Lowering {
	return lower([2]*network.Network{net}, spec, solveEquations(spec, false))
}

// LowerGiven is Lower with the given terms in place of some variables. It solves no equation.
func LowerGiven(net *network.Network, spec *invariants.Spec, terms map[int]invariants.Term) *Lowering {
	solved := map[int]solution{}
	for v, t := range terms {
		solved[v] = solution{term: t}
	}
	return lower([2]*network.Network{net}, spec, solved)
}

func lower(nets [2]*network.Network, spec *invariants.Spec, solved map[int]solution) *Lowering {
	l := &Lowering{
		base: Problem{Inputs: spec.Inputs, Bools: len(spec.Bools)}, spec: spec, nets: nets, solved: solved,
		meanings: make([]invariants.Term, len(spec.Variables)), definitions: map[*invariants.Formula]bool{},
		units: map[application]int{}, outputs: map[*invariants.Run][]invariants.Term{}, runs: map[application][]invariants.Term{},
	}
	if l.functions[0] = expr.Of(nets[0]); nets[1] != nil {
		if l.functions[1] = expr.Of(nets[1]); reflect.DeepEqual(l.functions[0], l.functions[1]) {
			l.functions[1] = l.functions[0]
		}
	}
	for v, variable := range spec.Variables {
		if _, isSolved := solved[v]; isSolved {
			l.base.add(Variable{Unused: true})
		} else {
			l.base.add(Variable{Integer: variable.Integer, Lower: variable.Lower, Upper: variable.Upper})
		}
		if variable.Definition != nil {
			l.definitions[variable.Definition] = true
		}
	}
	for v := range spec.Variables {
		l.meaning(v)
	}
	return l
}

// meaning returns the term for a variable of the spec. All are known once lower returns.
func (l *Lowering) meaning(v int) invariants.Term {
	if l.meanings[v].Constant == nil {
		l.meanings[v] = l.translate(v)
	}
	return l.meanings[v]
}

func (l *Lowering) translate(v int) invariants.Term {
	if s, isSolved := l.solved[v]; isSolved {
		return l.solution(s)
	}
	variable := &l.spec.Variables[v]
	switch d := variable.Derivation; {
	case v >= l.spec.Raw(0) && v < l.spec.Output(l.spec.Outputs):
		return l.Outputs(nil)[v-l.spec.Inputs]
	case variable.Auxiliary:
		return l.maximum(variable.Maximum)
	case d == nil, d.Run != nil && d.Run.Other && l.nets[1] == nil:
	case d.Run != nil:
		return l.Outputs(d.Run)[d.N]
	case d.Op == "copy":
		l.meanings[v] = invariants.Var(v)
		l.base.Variables[v].Tie = formula.Substitute(variable.Definition, l.meaning)
	default:
		return l.derive(d)
	}
	return invariants.Var(v)
}

// Point returns the inputs of a run of the spec, where nil is the plain one.
func (l *Lowering) Point(run *invariants.Run) []invariants.Term {
	inputs := make([]invariants.Term, l.spec.Inputs)
	for i := range inputs {
		inputs[i] = l.meaning(i)
	}
	for k := 0; run != nil && k < len(run.Inputs); k++ {
		inputs[run.Inputs[k]] = l.Term(run.Values[k])
	}
	return inputs
}

// Outputs returns the raw outputs of a run of the spec, and then those after the final step.
func (l *Lowering) Outputs(run *invariants.Run) []invariants.Term {
	if known := l.outputs[run]; known != nil {
		return known
	}
	which, inputs, first := 0, make([]int, l.spec.Inputs), l.spec.Raw(0)
	if run != nil && run.Other {
		which = 1
	}
	for i, t := range l.Point(run) {
		inputs[i] = l.variableFor(t)
	}
	key := application{l.functions[which], fmt.Sprint(inputs)}
	if l.runs[key] == nil {
		if run != nil || slices.Max(inputs) >= first {
			first = len(l.base.Variables)
		}
		l.runs[key] = l.base.addRun(l.functions[which], inputs, first)
	}
	raw := l.runs[key]
	outputs := slices.Concat(raw, raw)
	l.lowerOutputs(l.nets[which], raw, outputs[len(raw):])
	l.outputs[run] = outputs
	return outputs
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
	_, isHinge := kind.(unit.Hinge)
	return l.shared(application{kind, identity(argument)}, Variable{Kind: Derived, Unit: kind, Of: argument, Curved: !isHinge && kind != unit.Tanh})
}

func (l *Lowering) shared(key application, variable Variable) invariants.Term {
	if _, known := l.units[key]; !known {
		l.units[key] = len(l.base.Variables)
		l.base.add(variable)
	}
	return invariants.Var(l.units[key])
}

// variableFor returns a variable that equals t. That is no raw output, which a Leaf scales.
func (l *Lowering) variableFor(t invariants.Term) int {
	v, plain := AsVariable(t)
	if !plain || l.base.Variables[v].IsRaw() {
		v, _ = AsVariable(l.apply(unit.Identity, t))
	}
	return v
}

// identity is the same for two terms just if they are equal.
func identity(t invariants.Term) string {
	if len(t.Summands) == 0 {
		return formula.Key(t)
	}
	return t.Summands[0].Coefficient.String() + formula.Key(t)
}

// Term translates a term of the spec.
func (l *Lowering) Term(t invariants.Term) invariants.Term {
	return formula.SubstituteTerm(t, l.meaning)
}

func (l *Lowering) formula(f *invariants.Formula) *invariants.Formula {
	return formula.Substitute(formula.Rewrite(f, func(g *invariants.Formula) *invariants.Formula {
		if l.definitions[g] {
			return formula.Truth(true)
		}
		return nil
	}), l.meaning)
}

// Domain asks for a point of the spec's domain. An input or var for which a term has been put
// has its true value there, whether or not an assumption mentions it.
func (l *Lowering) Domain() *Problem {
	var solutions []invariants.Term
	for v := range l.solved {
		solutions = append(solutions, l.meanings[v])
	}
	return l.Problem(l.spec.Domain()).Tied(solutions...)
}

// Problem asks for a point at which all the formulas of the spec are true. It takes
// the nonlinear equations among the spec's assumptions for granted.
func (l *Lowering) Problem(formulas ...*invariants.Formula) *Problem {
	p := l.base
	if p.Formula = l.formula(invariants.And(formulas...)); l.limits != nil {
		return p.With(l.limits...).Tied()
	}
	return p.Tied()
}
