package invariants

import (
	"cmp"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// A Loop is a plant around the network. It serves eqtree's own engines, and may change.
// Its formulas do not contain the definitions of their hidden variables.
type Loop struct {
	Period  *big.Rat
	Motions []Motion // one for each state
	// Defined gives the inputs that are terms of other things.
	Defined map[int]Term
	Clock   int // the variable that is the time, or -1
	// Chosen lists the inputs and vars that get a new value at every step.
	Chosen []int
	// Assumptions are those of the Spec, but for the definitions of inputs.
	Assumptions, Init []Statement
	Stop              *Formula
	// Partial lists the terms that must be defined at each step.
	Partial []Partial
	// Idle lists the states that have no motion. No run is possible while there are any.
	Idle []Statement
}

// A Motion gives the next value of a state, or its derivative.
type Motion struct {
	Variable   int
	Term       Term
	Derivative bool
	Partial    []Partial
	Position   Position
}

func hasLoop(units []unit) bool {
	return anyStatement(units, (*syntax.Statement).IsLoop)
}

func anyStatement(units []unit, is func(*syntax.Statement) bool) bool {
	for _, u := range units {
		for i := range u.statements {
			if is(&u.statements[i]) {
				return true
			}
		}
	}
	return false
}

// withClock declares the time, if a loop mentions it and no source has that name. To all
// that ignores the loop it is a var, and so it is in the domain of a tree.
func (s *scope) withClock(units []unit) []unit {
	const name, always = "time", "[0, inf)"
	if !hasLoop(units) || !anyStatement(units, func(statement *syntax.Statement) bool { return statement.Expr.Mentions(name) }) {
		return units
	}
	if sym := s.find(name); sym == nil {
		clock := unit{statements: syntax.Statements(&syntax.File{Name: "the loop's clock", Text: "var time in " + always, Generated: true})}
		s.declare(clock)
		s.clock, units = s.find(name), append(slices.Clip(units), clock)
	} else if sym.word == "var" && !sym.shared && sym.elements == nil {
		if d := s.numbers[sym.index].declared; d != nil && d.expr.String() == always { // else it is a var of the tree's own
			s.clock = sym
		}
	}
	return units
}

// markStates comes before any term is read, as a product must not rely on the range of a state.
func (s *scope) markStates(units []unit) {
	for _, u := range units {
		for _, statement := range u.statements {
			if !statement.IsMotion() && (statement.Word != "input" || statement.Expr == nil || !hasLoop(units)) {
				continue
			}
			name := statement.Names[0]
			if name.Kind == syntax.Index {
				name = name.Args[0]
			}
			for _, sym := range s.lookup(name).scalars() {
				s.numbers[sym.index].drifts = s.numbers[sym.index].drifts || sym.word == "input" || sym.word == "var"
			}
		}
	}
}

// A loopReader reads the statements of a Loop, once the domain is known.
type loopReader struct {
	*scope
	*Loop
	periodAt *syntax.Place
	moved    map[int]syntax.Place
	stops    []*Formula
}

func (s *scope) readLoop(units []unit) {
	if !hasLoop(units) {
		return
	}
	r := loopReader{scope: s, Loop: &Loop{Period: one, Defined: map[int]Term{}, Clock: -1}, moved: map[int]syntax.Place{}}
	if s.clock != nil {
		r.Clock = s.clock.index
	}
	for _, d := range s.defined {
		r.Defined[d.input] = s.withAuxiliaries(d.term, d.at)
	}
	for _, a := range s.spec.Assumptions {
		if a.Formula = a.claim; a.defines {
			r.Partial = append(r.Partial, a.Partial()...)
		} else {
			r.Assumptions = append(r.Assumptions, a)
		}
	}
	for _, u := range units {
		for i := range u.statements {
			r.read(&u.statements[i])
		}
	}
	for v, n := range s.numbers {
		if _, moves := r.moved[v]; n.symbol != nil && n.symbol.state && !moves {
			r.Idle = append(r.Idle, Statement{Position: position(n.symbol.at), Text: n.symbol.name})
		}
	}
	for v, variable := range s.spec.Variables {
		_, moves := r.moved[v]
		_, isDefined := r.Defined[v]
		isVar := v >= s.spec.Output(s.spec.Outputs) && variable.Definition == nil
		if !moves && !isDefined && v != r.Clock && (v < s.spec.Inputs || isVar) {
			r.Chosen = append(r.Chosen, v)
		}
	}
	r.Stop, s.spec.Loop = Or(r.stops...), r.Loop
}

func (r *loopReader) read(statement *syntax.Statement) {
	switch e := statement.Expr; {
	case statement.IsMotion():
		r.expand(statement.Over, func() { r.readMotion(statement) })
	case statement.Word == "step":
		x := r.operand(e)
		switch period := x.number().Constant; {
		case !x.isConstant() || period.Sign() <= 0:
			e.At.Failf("the period must be a positive rational constant, as in: step 0.05")
		case r.periodAt != nil && period.Cmp(r.Period) != 0:
			e.At.Failf("the period is %s at %s; repeated declarations must agree", numeral(r.Period), r.periodAt)
		default:
			r.Period, r.periodAt = period, &statement.At
		}
	case statement.Word == "init":
		v := r.claim(e)
		init, _ := r.statement(v, e.String(), statement.At)
		init.lists = &lists{partial: r.partialsOf(v, e.At)}
		r.Init = append(r.Init, init)
	case statement.Word == "stop":
		v := r.claim(e)
		r.stops, r.Partial = append(r.stops, v.formula), append(r.Partial, r.partialsOf(v, e.At)...)
	}
}

func (r *loopReader) readMotion(statement *syntax.Statement) {
	name := statement.Names[0]
	target, x := r.symbolAt(name), r.operand(statement.Expr)
	states := target.scalars()
	if x.sort == listSort && (target.elements == nil || len(x.items) != len(states)) {
		x.expr.At.Failf("this gives %s to %s", display.Size(len(x.items), "value"), display.Size(len(states), "state"))
	}
	for k, sym := range states {
		_, isDefined := r.Defined[sym.index]
		switch first, twice := r.moved[sym.index]; {
		case sym.word != "input" && !sym.state:
			name.At.Failf("only an input or a state can move, and %s is neither; declare it as in: state %s", syntax.Quote(name.String()), cmp.Or(sym.vector, sym).name)
		case isDefined:
			name.At.Failf("%s is a term of other things, and moves with them", sym.name)
		case twice:
			name.At.Failf("%s has its dynamics at %s already; give each state one next or one derivative", sym.name, first)
		}
		item := x
		if x.sort == listSort {
			item.value = x.items[k]
		}
		r.moved[sym.index], item.term = statement.At, r.withAuxiliaries(item.number(), statement.At)
		r.Motions = append(r.Motions, Motion{sym.index, item.term, statement.Word == syntax.Derivative, r.partialsOf(item.value, statement.At), position(statement.At)})
	}
}

// partialsOf returns the partial terms of a value in a loop. They need to be defined along
// its runs, and not on the whole domain.
func (s *scope) partialsOf(v value, at syntax.Place) []Partial {
	mentioned := cmp.Or(v.formula, &Formula{Op: OpPositive, Term: v.term})
	if v.trail.hasPoints() || s.hiddenSupport(And(mentioned, cmp.Or(v.premise, And())), at).runs != nil {
		at.Failf("at and other speak of one decision, and have no meaning along a run")
	}
	return s.newGuarding(&syntax.Expr{At: at}).partials(v.trail)
}
