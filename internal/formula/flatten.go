package formula

import (
	"math/big"
	"slices"

	"eqtree/invariants"
)

// A Comparison is Term > 0 if it Holds, and else Term ≤ 0.
type Comparison struct {
	Term  invariants.Term
	Holds bool
}

// Slack returns the term that c requires to be positive if it Holds, and else not
// to be negative.
func (c Comparison) Slack() invariants.Term {
	if c.Holds {
		return c.Term
	}
	return c.Term.Times(big.NewRat(-1, 1))
}

// Formula returns c as a formula.
func (c Comparison) Formula() *invariants.Formula {
	f := &invariants.Formula{Op: invariants.OpPositive, Term: c.Term}
	if !c.Holds {
		return invariants.Not(f)
	}
	return f
}

// Flatten splits a conjunction into its plain comparisons and the rest.
func Flatten(formulas ...*invariants.Formula) (plain []Comparison, rest []*invariants.Formula) {
	return FlattenExcept(nil, formulas...)
}

// Conjuncts is Flatten with the plain comparisons as formulas.
func Conjuncts(f *invariants.Formula) []*invariants.Formula {
	plain, conjuncts := Flatten(f)
	for _, c := range plain {
		conjuncts = append(conjuncts, c.Formula())
	}
	return conjuncts
}

// Disjuncts returns the alternatives of a disjunction, or else f alone.
func Disjuncts(f *invariants.Formula) []*invariants.Formula {
	disjuncts := Conjuncts(invariants.Not(f))
	for i, g := range disjuncts {
		disjuncts[i] = invariants.Not(g)
	}
	return disjuncts
}

// FlattenExcept is Flatten, but leaves each of the given conjuncts whole, among the rest.
func FlattenExcept(whole map[*invariants.Formula]bool, formulas ...*invariants.Formula) (plain []Comparison, rest []*invariants.Formula) {
	f := flattener{seen: map[signed]bool{}, whole: whole}
	for _, g := range formulas {
		f.add(g, true)
	}
	return f.plain, f.rest
}

type signed struct {
	formula *invariants.Formula
	holds   bool
}

type flattener struct {
	seen  map[signed]bool
	whole map[*invariants.Formula]bool
	plain []Comparison
	rest  []*invariants.Formula
}

func (f *flattener) add(g *invariants.Formula, holds bool) {
	for g.Op == invariants.OpNot {
		g, holds = g.Args[0], !holds
	}
	if f.seen[signed{g, holds}] {
		return
	}
	f.seen[signed{g, holds}] = true
	switch {
	case holds && f.whole[g]:
		f.rest = append(f.rest, g)
	case g.Op == invariants.OpPositive:
		f.plain = append(f.plain, Comparison{g.Term, holds})
	case isJunction(g) && (len(g.Args) == 1 || holds == (g.Op == invariants.OpAnd)):
		for _, arg := range g.Args {
			f.add(arg, holds)
		}
	case holds:
		f.rest = append(f.rest, g)
	default:
		f.rest = append(f.rest, invariants.Not(g))
	}
}

func isJunction(f *invariants.Formula) bool {
	return f.Op == invariants.OpAnd || f.Op == invariants.OpOr
}

// Equations returns a term that is zero for each pair of plain comparisons that says so.
func Equations(plain []Comparison) (terms []invariants.Term) {
	weak := map[string]bool{}
	for _, c := range plain {
		if t := Normalized(c.Term); !c.Holds && !weak[key(t, 1)] {
			if weak[key(t, 1)] = true; weak[key(t, -1)] {
				terms = append(terms, t)
			}
		}
	}
	return terms
}

// Equalities returns the Keys of the comparisons of f that are one half of an
// equation. No point can satisfy those with room to spare.
func Equalities(f *invariants.Formula) map[string]bool {
	var junctions []*invariants.Formula
	f.Walk(func(g *invariants.Formula) {
		if isJunction(g) && len(g.Args) > 1 {
			junctions = append(junctions, g)
		}
	})
	equalities, parts := map[string]bool{}, flattener{seen: map[signed]bool{}}
	for _, g := range slices.Backward(junctions) { // the outermost first
		parts.plain, parts.rest = parts.plain[:0], parts.rest[:0]
		parts.add(g, g.Op == invariants.OpAnd)
		weak := map[string]bool{}
		for _, c := range parts.plain {
			if c.Holds {
				continue
			}
			t := Normalized(c.Term)
			own, opposite := key(t, 1), key(t, -1)
			if weak[own] = true; weak[opposite] {
				equalities[own], equalities[opposite] = true, true
			}
		}
	}
	return equalities
}
