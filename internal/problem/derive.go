package problem

import (
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// This file translates the nonlinear terms and the choices of a spec.

func (l *Lowering) derive(d *invariants.Derivation) invariants.Term {
	args := make([]invariants.Term, len(d.Args))
	for i, t := range d.Args {
		args[i] = l.Term(t)
	}
	switch d.Op {
	case "if":
		return l.choice(l.formula(d.If), args[0], args[1])
	case "*":
		return l.product(args[0], args[1])
	case "^":
		return l.apply(unit.Power(d.N), args[0])
	case "tanh": // a tanh variable is a final step, and no domain may depend on one
		return l.apply(unit.Sigmoid, args[0].Times(Rat(2))).Times(Rat(2)).Minus(Number(1))
	case "pi":
		pi := Variable{Curved: true, Lower: Rat(interval.Pi.Lower), Upper: Rat(interval.Pi.Upper)}
		pi.Tie = Within(invariants.Var(len(l.base.Variables)), pi.Lower, pi.Upper)
		return l.base.add(pi)
	}
	return l.apply(unit.Named[d.Op], args[0])
}

func (l *Lowering) product(a, b invariants.Term) invariants.Term {
	if len(a.Summands) == 0 {
		return b.Times(a.Constant)
	} else if len(b.Summands) == 0 {
		return a.Times(b.Constant)
	}
	x, y := invariants.Var(l.variableFor(a)), invariants.Var(l.variableFor(b))
	return l.shared(application{nil, identity(x) + "*" + identity(y)}, Variable{Kind: Derived, Of: x, By: y, Curved: true})
}

// choice returns a free variable that its tie makes equal to one arm. No search could
// meet such an equation between curves, so there a step picks the arm.
func (l *Lowering) choice(test *invariants.Formula, yes, no invariants.Term) invariants.Term {
	if !l.base.isIrrational(yes) && !l.base.isIrrational(no) {
		v := invariants.Var(len(l.base.Variables))
		tie := invariants.Or(invariants.And(test, invariants.Equal(v, yes)), invariants.And(invariants.Not(test), invariants.Equal(v, no)))
		return l.base.add(Variable{Tie: tie, Arms: []invariants.Term{yes, no}})
	}
	if test.Op == invariants.OpNot {
		test, yes, no = test.Args[0], no, yes
	}
	positive := test.Term
	if test.Op != invariants.OpPositive {
		positive = l.flag(test)
	}
	return no.Plus(l.product(l.apply(unit.Step{}, positive), yes.Minus(no)))
}

// flag returns a term that is ±1/2, and positive just if the test holds. With a nil test, it is either.
func (l *Lowering) flag(test *invariants.Formula) invariants.Term {
	bit := invariants.Var(len(l.base.Variables))
	flag, tie := bit.Minus(Number(0.5)), Within(bit, Rat(0), Rat(1))
	if test != nil {
		tie = invariants.And(tie, iff(Positive(flag), test))
	}
	l.base.add(Variable{Integer: true, Lower: Rat(0), Upper: Rat(1), Tie: tie})
	return flag
}
