package invariants

import (
	"maps"
	"slices"

	"eqtree/internal/display"
	"eqtree/invariants/internal/syntax"
)

// A definedInput is declared as a term. It equals that on the domain, and follows it
// to a moved point.
type definedInput struct {
	input int
	term  Term
	uses  []int // the declared variables that the term depends on
	at    syntax.Place
}

// findDefinedInputs reads the definitions ahead of any at, which needs them all.
func (s *scope) findDefinedInputs(units []unit) {
	found := map[int]definedInput{}
	for _, u := range units {
		for _, statement := range u.statements {
			if statement.Word == "input" && statement.Expr != nil && !s.nonlinear[statement.Expr] {
				if sym := s.lookup(statement.Names[0]); sym.definition == nil {
					sym.definition = statement.Expr
					s.readDefinition(sym, found)
				}
			}
		}
	}
	if len(found) == 0 {
		return
	}
	s.forgetLets()
	finished := map[int]bool{}
	var visit func(v int)
	visit = func(v int) {
		d, isDefined := found[v]
		if done, begun := finished[v]; !isDefined || done {
			return
		} else if begun {
			d.at.Failf("%s is defined in terms of itself", s.spec.Variables[v].Name)
		}
		finished[v] = false
		for _, used := range d.uses {
			visit(used)
		}
		for _, used := range d.uses {
			s.followers[used] = append(s.followers[used], len(s.defined))
		}
		finished[v], s.defined = true, append(s.defined, d)
	}
	for v := range s.spec.Inputs {
		visit(v)
	}
}

// following returns the defined inputs that depend on the moved variables, each after those that it uses.
func (s *scope) following(moved point, at syntax.Place) (inputs []definedInput) {
	found := map[int]bool{}
	for pending := slices.Collect(maps.Keys(moved)); len(pending) > 0; pending = pending[1:] {
		for _, i := range s.followers[pending[0]] {
			if s.spend(1, at); !found[i] {
				found[i], pending = true, append(pending, s.defined[i].input)
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(found)) {
		inputs = append(inputs, s.defined[i])
	}
	return inputs
}

func (s *scope) readDefinition(sym *symbol, found map[int]definedInput) {
	x, at := s.operand(sym.definition), sym.definition.At
	if x.sort == listSort && len(x.items) != len(sym.elements) {
		at.Failf("this gives %s to %s", display.Size(len(x.items), "value"), display.Size(len(sym.scalars()), "input"))
	}
	for k, element := range sym.scalars() {
		item := x
		if x.sort == listSort {
			item.value = x.items[k]
		}
		support := s.termSupport(item.number(), at)
		if support.runs != nil || item.trail.hasPoints() || slices.ContainsFunc(support.declared, s.isOutput) {
			at.Failf("an input cannot be a term of the outputs, or use at")
		}
		found[element.index] = definedInput{element.index, item.term, support.declared, at}
	}
}

func (s *scope) applyDefinition(sym *symbol, statement syntax.Statement, origin Origin) {
	equation := syntax.Join(syntax.Compare, syntax.Operator{Text: "==", At: statement.At}, statement.Names[0], statement.Expr)
	switch a, kept := s.keptAssumption(equation, statement.Expr, statement.At, origin); {
	case !kept:
	case sym.vector == nil && sym.definition != nil && statement.Expr.String() == sym.definition.String(): // Text has it in the declaration
		a.defines = true
		s.spec.Assumptions = append(s.spec.Assumptions, a)
	default:
		s.assume(a)
	}
}
