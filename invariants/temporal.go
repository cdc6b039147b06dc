package invariants

import (
	"math/big"
	"slices"
	"sync"

	"eqtree/internal/exact"
	"eqtree/invariants/internal/syntax"
)

// A Temporal is what an assert says of the runs of a Loop: that all its claims hold. Like
// a Loop, it may change.
type Temporal struct{ Claims []Claim }

// A Claim is a condition that holds always in a window, or eventually.
type Claim struct {
	Window
	Condition *Formula
	Premise   *Formula // only the runs count on which it is true at step 0; or nil
	Partial   []Partial
	Indices   string // of the forall that it stands in, if any
	Cases     []Case // of a Condition that is a forall
	// Next is the Condition one step later, with all that is chosen as it is now. Only an
	// always in discrete time has it, and only if it is about the states alone.
	Next *Formula
}

// A Window is a closed span of time. To is nil for the whole future.
type Window struct {
	Eventually bool
	From, To   *big.Rat
}

func (x operand) isTemporal() bool { return x.sort == temporalSort }

func (s *scope) temporal(e *syntax.Expr) value {
	claim := s.claim(e.Args[0])
	claim.premise, claim.window = nil, &Window{Eventually: e.Text == "eventually", From: new(big.Rat)}
	if len(e.Args) > 1 {
		claim.window.From, claim.window.To = s.windowEnds(e.Args[1])
	}
	return value{sort: temporalSort, items: []value{claim}}
}

func (s *scope) windowEnds(e *syntax.Expr) (from, to *big.Rat) {
	var ends [2]*big.Rat
	for i, arg := range e.Args {
		if isInfinite(e, i) && i == 1 {
			continue
		}
		x := s.operand(arg)
		if ends[i] = x.number().Constant; !x.isConstant() || ends[i].Sign() < 0 || isOpen(e, i) {
			arg.At.Failf("a window is closed, and its ends are rational times from 0 on, as in [2, 10] or [2, inf]")
		}
	}
	if ends[1] != nil && ends[0].Cmp(ends[1]) > 0 {
		e.At.Failf("the window %s is empty; its start comes first", e)
	}
	return ends[0], ends[1]
}

// joinClaims takes the operands of an and, of which some are temporal.
func joinClaims(args []operand) value {
	v := value{sort: temporalSort}
	for _, x := range args {
		if holds, known := truthValue(x.plainFormula()); !x.isTemporal() && (!known || !holds) {
			x.expr.At.Failf("%s speaks of one decision, and what it is joined to of whole runs; make two asserts, or put it under always", syntax.Quote(x.expr.String()))
		}
		v.items = append(v.items, x.items...)
	}
	return v
}

// plainFormula is condition for an operand that may be temporal, and then false.
func (x *operand) plainFormula() *Formula {
	if x.isTemporal() {
		return truth(false)
	}
	return x.condition()
}

// givenAtStart lowers C -> always P.
func givenAtStart(premise, claims value) value {
	claims.items = slices.Clone(claims.items)
	for i, claim := range claims.items {
		if claims.items[i].premise = premise.formula; claim.premise != nil {
			claims.items[i].premise = And(premise.formula, claim.premise)
		}
		claims.items[i].trail = joinTrails([]*trail{claim.trail, premise.trail})
	}
	return claims
}

func (s *scope) temporalAssertion(v value, e *syntax.Expr, at syntax.Place) Statement {
	loop, temporal := s.spec.Loop, &Temporal{}
	if loop == nil || loop.Motions == nil && loop.Idle == nil {
		at.Failf("always and eventually speak of a closed loop, and nothing moves; give each state its dynamics, as in: next x0 = x0 + 0.1*y0")
	}
	continuous := slices.ContainsFunc(loop.Motions, func(m Motion) bool { return m.Derivative })
	later := sync.OnceValue(func() *shift {
		next := point{}
		for _, m := range loop.Motions {
			next[m.Variable] = m.Term
		}
		if loop.Clock >= 0 {
			next[loop.Clock] = Var(loop.Clock).Plus(Constant(loop.Period))
		}
		return s.shiftTo(next, e)
	})
	for _, claim := range v.items {
		if v.trail.hasPoints() {
			claim.trail = v.trail
		}
		if w := claim.window; !continuous && w.To != nil {
			last := new(big.Rat).SetInt(exact.Floor(new(big.Rat).Quo(w.To, loop.Period)))
			if last.Mul(last, loop.Period).Cmp(w.From) < 0 {
				at.Failf("the window [%s, %s] is empty, as no step falls in it: the period is %s", numeral(w.From), numeral(w.To), numeral(loop.Period))
			}
		}
		c := Claim{Window: *claim.window, Condition: claim.formula, Premise: claim.premise, Partial: s.partialsOf(claim, at), Indices: claim.indices, Cases: s.cases[claim.formula]}
		if !continuous && !c.Eventually && c.Partial == nil && !s.dependsOnOutputs(operand{conditionValue(c.Condition), e}) {
			c.Next = later().formula(c.Condition)
		}
		temporal.Claims = append(temporal.Claims, c)
	}
	never := truth(false)
	return Statement{Position: position(at), Text: e.String(), Formula: never, claim: never, Definitions: And(), Temporal: temporal, nonlinear: true}
}
