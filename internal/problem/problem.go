// Package problem states the one question behind verify and reach, exactly: is
// there a point at which a formula over a network's inputs and outputs is true?
// It confirms answers, and rewrites the question into easier equivalent ones.
package problem

import (
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
	"eqtree/network"
)

// Kind tells how a variable gets its value.
type Kind int

// The kinds of variable. A search chooses the free ones, and the rest follow.
const (
	Free  Kind = iota
	Raw        // an output of the last layer
	Hinge      // max(Of, 0)
	Tanh       // tanh(Of)
)

// A Variable is a number that the formula can mention.
type Variable struct {
	Kind    Kind
	Of      invariants.Term // over free variables and earlier ones
	Integer bool
	// Lower and Upper enclose a free variable's values, and are nil where no end
	// is known. The formula implies them, except in the result of Confined.
	Lower, Upper *big.Rat
	// Threshold marks a free variable that stands for an irrational constant.
	Threshold bool
}

// A Problem asks for values at which Formula is true. Its variables begin with
// the network's inputs and raw outputs. It is immutable.
type Problem struct {
	Net       *network.Network
	Variables []Variable
	Bools     int
	Formula   *invariants.Formula
}

// A Point gives a value to each free variable, raw output and Boolean.
type Point struct {
	Values []*big.Rat
	Bools  []bool
}

// With returns p with further conditions.
func (p *Problem) With(conditions ...*invariants.Formula) *Problem {
	q := *p
	q.Formula = invariants.And(append([]*invariants.Formula{p.Formula}, conditions...)...)
	return &q
}

// Live reports for each variable whether the formula or the terms depend on it.
// Inputs always count.
func (p *Problem) Live(terms ...invariants.Term) []bool {
	live := make([]bool, len(p.Variables))
	mark := func(t invariants.Term) {
		for _, s := range t.Summands {
			live[s.Variable] = true
		}
	}
	p.Formula.Walk(func(f *invariants.Formula) { mark(f.Term) })
	for _, t := range terms {
		mark(t)
	}
	for v, variable := range slices.Backward(p.Variables) {
		if live[v] = live[v] || v < p.Net.Inputs(); live[v] {
			mark(variable.Of)
		}
	}
	return live
}

// Depends reports whether t depends on a variable of that kind.
func (p *Problem) Depends(t invariants.Term, kind Kind) bool {
	alone := Problem{Net: p.Net, Variables: p.Variables, Formula: invariants.And()}
	for v, live := range alone.Live(t) {
		if live && p.Variables[v].Kind == kind {
			return true
		}
	}
	return false
}

// Spec declares the variables to the solver, followed by extra ones.
func (p *Problem) Spec(extra int) *invariants.Spec {
	spec := &invariants.Spec{
		Inputs: p.Net.Inputs(), Outputs: p.Net.Outputs(),
		Variables: make([]invariants.Variable, len(p.Variables)+extra), Bools: make([]string, p.Bools),
	}
	for v, variable := range p.Variables {
		if variable.Integer {
			spec.Variables[v] = invariants.Variable{Integer: true, Lower: variable.Lower, Upper: variable.Upper}
		}
	}
	return spec
}

// A Lowering translates a spec's terms and formulas. The spec's variables keep
// their numbers, but a squashed output becomes a multiple of a tanh variable, and
// abs, min and max become hinges, which are cheaper than case distinctions.
type Lowering struct {
	base        Problem
	meanings    []invariants.Term
	definitions map[*invariants.Formula]bool
}

// Lower prepares the translation of spec, which must gain no more variables.
func Lower(net *network.Network, spec *invariants.Spec) *Lowering {
	l := &Lowering{base: Problem{Net: net, Bools: len(spec.Bools)}, definitions: map[*invariants.Formula]bool{}}
	for v, variable := range spec.Variables {
		l.meanings = append(l.meanings, invariants.Var(v))
		l.base.Variables = append(l.base.Variables, Variable{Integer: variable.Integer, Lower: variable.Lower, Upper: variable.Upper})
	}
	for i := range spec.Outputs {
		l.base.Variables[spec.Raw(i)] = Variable{Kind: Raw}
		l.lowerOutput(i, spec.Raw(i), spec.Output(i))
	}
	for v, variable := range spec.Variables {
		if variable.Auxiliary {
			l.definitions[variable.Definition] = true
			l.meanings[v] = l.maximum(variable.Maximum)
		}
	}
	return l
}

func (l *Lowering) lowerOutput(i, raw, output int) {
	net, argument, value := l.base.Net, invariants.Var(raw), invariants.Var(output)
	switch half := big.NewRat(1, 2); net.Final {
	case network.Tanh:
	case network.Sigmoid:
		argument, value = argument.Times(half), value.Times(half).Plus(invariants.Constant(half))
	default:
		l.meanings[output] = argument
		return
	}
	if net.Scale != nil {
		value = value.Times(Rat(net.Scale[i])).Plus(Number(net.Offset[i]))
	}
	l.base.Variables[output], l.meanings[output] = Variable{Kind: Tanh, Of: argument}, value
}

// maximum uses max(a, b) = a + max(b - a, 0).
func (l *Lowering) maximum(terms []invariants.Term) invariants.Term {
	if len(terms) == 1 {
		return l.Term(terms[0])
	}
	a, b := l.maximum(terms[:len(terms)/2]), l.maximum(terms[len(terms)/2:])
	l.base.Variables = append(l.base.Variables, Variable{Kind: Hinge, Of: b.Minus(a)})
	return a.Plus(invariants.Var(len(l.base.Variables) - 1))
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
