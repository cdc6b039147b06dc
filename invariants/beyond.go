package invariants

import (
	"math/big"
	"slices"

	"eqtree/internal/exact"
)

// BeyondBase returns a Spec whose domain is what the sources and flags allow but
// Options.Base excludes. Where it is unsatisfiable, the base cuts nothing off. It
// returns nil if the base assumes nothing, or the others do and none is VNN-LIB.
// The result only serves a solver: it has no Text and no asserts.
//
// Both sides see the same values of the bools and vars, so a base that has some
// may show a cut that other values of them would close.
func (s *Spec) BeyondBase() *Spec {
	if s.scope == nil {
		return nil
	}
	beyond := &Spec{Inputs: s.Inputs, Outputs: s.Outputs, Variables: slices.Clone(s.Variables), Bools: s.Bools, Actions: s.Actions}
	var base []Statement
	for _, a := range s.Assumptions {
		if a.Origin == FromBase {
			base = append(base, a)
		} else {
			beyond.Assumptions = append(beyond.Assumptions, a)
		}
	}
	if len(base) == 0 || len(beyond.Assumptions) == 0 && !s.VNNLIB {
		return nil
	}
	var breaches, given []*Formula
	concerns := map[*Formula]bool{}
	for _, a := range base {
		given = append(given, a.Definitions)
		if s.scope.concernsSources(a.Formula, concerns) {
			breaches = append(breaches, Not(a.claim))
		} else {
			given = append(given, a.claim)
		}
	}
	for v, n := range s.scope.numbers {
		if n.symbol == nil || !n.symbol.shared && v >= s.Inputs {
			continue
		}
		own := n.sourceSpan
		if s.Variables[v].Integer && !n.integerInSource {
			breaches = append(breaches, beyond.relaxInteger(v))
		} else if own.low.value == nil || own.high.value == nil {
			beyond.Variables[v].Integer = false // a solver needs bounds on integers, and this only adds points
		}
		beyond.Variables[v].Lower, beyond.Variables[v].Upper = own.low.value, own.high.value
	}
	f := And(append(given, Or(breaches...))...)
	beyond.Assumptions = append(beyond.Assumptions, Statement{
		Position: base[0].Position, Text: "outside the tree's domain", Formula: f, Definitions: And(), Origin: FromBase,
	})
	return beyond
}

// concernsSources reports whether an assumption of the base mentions anything
// that the sources speak of too: an input, an output, or a name that they declare.
// known holds the answers so far, as assumptions may share large parts.
func (s *scope) concernsSources(f *Formula, known map[*Formula]bool) bool {
	found, is := known[f]
	if is {
		return found
	}
	found = f.Op == OpBool && s.symbols[s.spec.Bools[f.N]].shared
	for _, m := range f.Term.Summands {
		found = found || m.Variable < s.spec.Output(s.spec.Outputs) || m.Variable < len(s.numbers) && s.numbers[m.Variable].symbol.shared
	}
	known[f] = found || slices.ContainsFunc(f.Args, func(arg *Formula) bool { return s.concernsSources(arg, known) })
	return known[f]
}

// relaxInteger lets variable v take any value, and returns the condition that it
// lies strictly between two integers of its range.
func (s *Spec) relaxInteger(v int) *Formula {
	s.Variables[v].Integer = false
	floor := func(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(exact.Floor(r)) }
	below := Variable{Name: "(floor of " + s.Variables[v].Name + ")", Integer: true, Lower: floor(s.Variables[v].Lower), Upper: floor(s.Variables[v].Upper)}
	k := Var(len(s.Variables))
	s.Variables = append(s.Variables, below)
	f := span{low: end{value: below.Lower}, high: end{value: below.Upper}}.formula(k)
	s.Assumptions = append(s.Assumptions, Statement{Text: below.Name, Formula: f, Definitions: And(), Origin: FromBase})
	return And(Greater(Var(v), k), Greater(k.Plus(Constant(big.NewRat(1, 1))), Var(v)))
}
