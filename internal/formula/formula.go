// Package formula takes the formulas of package invariants apart and rewrites them.
//
// Formulas share their parts, so no function here takes more time than its formula
// takes memory, and a rewritten formula shares with the original whatever did not change.
package formula

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"slices"

	"eqtree/invariants"
)

// Truth returns the formula that is always true, or never.
func Truth(holds bool) *invariants.Formula {
	if holds {
		return always
	}
	return never
}

var always, never = invariants.And(), invariants.Or()

// Terms yields the term of each comparison of f, and of each free Boolean the zero
// Term. It may yield one several times, which makes it far cheaper than a Walk: it
// need not remember the small parts of which a large formula mostly consists.
func Terms(f *invariants.Formula) iter.Seq[invariants.Term] {
	return func(yield func(invariants.Term) bool) {
		seen := map[*invariants.Formula]bool{}
		var walk func(*invariants.Formula) bool
		walk = func(g *invariants.Formula) bool {
			if !isSmall(g, 3) {
				if seen[g] {
					return true
				}
				seen[g] = true
			}
			if g.Op == invariants.OpPositive || g.Op == invariants.OpBool {
				return yield(g.Term)
			}
			return !slices.ContainsFunc(g.Args, func(arg *invariants.Formula) bool { return !walk(arg) })
		}
		walk(f)
	}
}

// Mark sets the entry of each variable that the terms mention.
func Mark(marks []bool, terms ...invariants.Term) {
	for _, t := range terms {
		for _, s := range t.Summands {
			marks[s.Variable] = true
		}
	}
}

// Mentioned reports for each of so many variables whether f mentions it.
func Mentioned(f *invariants.Formula, variables int) []bool {
	marks := make([]bool, variables)
	for t := range Terms(f) {
		Mark(marks, t)
	}
	return marks
}

// isSmall reports whether f has at most so many levels, and little on each.
func isSmall(f *invariants.Formula, levels int) bool {
	return levels > 0 && len(f.Term.Summands) <= 4 && len(f.Args) <= 2 &&
		!slices.ContainsFunc(f.Args, func(arg *invariants.Formula) bool { return !isSmall(arg, levels-1) })
}

// Mentions reports whether f mentions a variable from first up to, but not
// including, end.
func Mentions(f *invariants.Formula, first, end int) bool {
	for t := range Terms(f) {
		if slices.ContainsFunc(t.Summands, func(s invariants.Summand) bool { return first <= s.Variable && s.Variable < end }) {
			return true
		}
	}
	return false
}

// Summarize returns a function that combines the summaries of a formula's leaves,
// starting from the zero S. It remembers the parts that it has met, so many formulas
// that share a large part cost no more than one.
func Summarize[S any](leaf func(*invariants.Formula) S, combine func(a, b S) S) func(*invariants.Formula) S {
	done := map[*invariants.Formula]S{}
	var summary func(*invariants.Formula) S
	summary = func(f *invariants.Formula) (s S) {
		if !isSmall(f, 3) {
			if known, is := done[f]; is {
				return known
			}
			defer func() { done[f] = s }()
		}
		if f.Op == invariants.OpPositive || f.Op == invariants.OpBool {
			return leaf(f)
		}
		for _, arg := range f.Args {
			s = combine(s, summary(arg))
		}
		return s
	}
	return summary
}

// Holds returns the truth of a formula without free Booleans, given that of each t > 0.
// It asks only about the comparisons that matter.
func Holds(f *invariants.Formula, positive func(t invariants.Term) bool) bool {
	const cheap = 16 // visits, which are not worth remembering
	done, visits := map[*invariants.Formula]bool{}, 0
	var holds func(*invariants.Formula) bool
	fails := func(g *invariants.Formula) bool { return !holds(g) }
	holds = func(g *invariants.Formula) bool {
		before := visits
		visits += 1 + len(g.Term.Summands)
		truth, known := done[g]
		if known {
			return truth
		}
		switch g.Op {
		case invariants.OpPositive:
			truth = positive(g.Term)
		case invariants.OpNot, invariants.OpAnd:
			truth = slices.ContainsFunc(g.Args, fails) == (g.Op == invariants.OpNot)
		case invariants.OpOr:
			truth = slices.ContainsFunc(g.Args, holds)
		case invariants.OpIff:
			truth = holds(g.Args[0]) != fails(g.Args[1])
		case invariants.OpAtMost:
			truth = len(slices.DeleteFunc(slices.Clone(g.Args), fails)) <= g.N
		case invariants.OpBool:
		}
		if visits-before > cheap {
			done[g] = truth
		}
		return truth
	}
	return holds(f)
}

// OnOutputs returns the statements that mention an output.
func OnOutputs(spec *invariants.Spec, statements []invariants.Statement) []invariants.Statement {
	mentions := Summarize(func(leaf *invariants.Formula) bool { return MentionsOutputs(spec, leaf) }, func(a, b bool) bool { return a || b })
	return slices.DeleteFunc(slices.Clone(statements), func(s invariants.Statement) bool { return !mentions(s.Formula) })
}

// AreLinear reports whether all the statements are.
func AreLinear(statements []invariants.Statement) bool {
	return !slices.ContainsFunc(statements, func(s invariants.Statement) bool { return !s.IsLinear() })
}

// RequireLinear refuses a domain that only an enclosure could state to the exact engine.
func RequireLinear(spec *invariants.Spec) error {
	for _, a := range spec.Assumptions {
		if !a.IsLinear() {
			return fmt.Errorf("%s: this assumption is not piecewise linear; use the spec of Policy.Enclosed", a.Position)
		}
	}
	return nil
}

// IsOther reports whether v is an output of the other network.
func IsOther(v invariants.Variable) bool {
	return v.Derivation != nil && v.Derivation.Run != nil && v.Derivation.Run.Other
}

// MentionsOutputs reports whether f mentions an output, raw or after its final step.
func MentionsOutputs(spec *invariants.Spec, f *invariants.Formula) bool {
	return Mentions(f, spec.Raw(0), spec.Output(spec.Outputs))
}

// Determined reports for each variable whether a point of the network gives its
// value: an input, a raw output, or an abs, min or max of those alone. It returns
// the definitions of the last kind too, which hold at those values.
func Determined(spec *invariants.Spec) (determined []bool, definitions []*invariants.Formula) {
	determined = make([]bool, len(spec.Variables))
	isFree := func(s invariants.Summand) bool { return !determined[s.Variable] }
	hasFree := func(t invariants.Term) bool { return slices.ContainsFunc(t.Summands, isFree) }
	for v, variable := range spec.Variables {
		if determined[v] = v < spec.Output(0); variable.Auxiliary && !slices.ContainsFunc(variable.Maximum, hasFree) {
			determined[v], definitions = true, append(definitions, variable.Definition)
		}
	}
	return determined, definitions
}

// Rewrite replaces each node of f for which replace returns a formula, the
// outermost first. It may ask again about a small node that stayed as it was.
func Rewrite(f *invariants.Formula, replace func(*invariants.Formula) *invariants.Formula) *invariants.Formula {
	done := map[*invariants.Formula]*invariants.Formula{}
	var rewrite func(*invariants.Formula) *invariants.Formula
	rewrite = func(g *invariants.Formula) *invariants.Formula {
		h := done[g]
		if h != nil {
			return h
		}
		if h = replace(g); h == nil {
			h = WithArgs(g, rewrite)
		}
		if h != g || !isSmall(g, 3) {
			done[g] = h
		}
		return h
	}
	return rewrite(f)
}

// RewriteAtoms replaces each comparison t > 0 for which replace returns a formula.
func RewriteAtoms(f *invariants.Formula, replace func(t invariants.Term) *invariants.Formula) *invariants.Formula {
	return Rewrite(f, func(g *invariants.Formula) *invariants.Formula {
		if g.Op != invariants.OpPositive {
			return nil
		}
		return replace(g.Term)
	})
}

// Weakened replaces each comparison by what replace returns for it. If that follows from
// the comparison where weaker is set, and else implies it, then the result follows from f.
// replace may return nil to keep one.
func Weakened(f *invariants.Formula, replace func(t invariants.Term, weaker bool) *invariants.Formula) *invariants.Formula {
	done := map[signed]*invariants.Formula{}
	var rewrite func(*invariants.Formula, bool) *invariants.Formula
	rewrite = func(g *invariants.Formula, weaker bool) *invariants.Formula {
		h := done[signed{g, weaker}]
		if h != nil {
			return h
		}
		same := func(arg *invariants.Formula) *invariants.Formula { return rewrite(arg, weaker) }
		opposite := func(arg *invariants.Formula) *invariants.Formula { return rewrite(arg, !weaker) }
		switch g.Op {
		case invariants.OpPositive:
			h = cmp.Or(replace(g.Term, weaker), g)
		case invariants.OpNot, invariants.OpAtMost:
			h = WithArgs(g, opposite)
		case invariants.OpIff:
			if a, b := g.Args[0], g.Args[1]; WithArgs(g, same) == g && WithArgs(g, opposite) == g {
				h = g
			} else {
				h = invariants.Or(invariants.And(same(a), same(b)), invariants.Not(invariants.Or(opposite(a), opposite(b))))
			}
		default:
			h = WithArgs(g, same)
		}
		done[signed{g, weaker}] = h
		return h
	}
	return rewrite(f, true)
}

// Without returns a formula that follows from f, and has none of some comparisons.
func Without(f *invariants.Formula, unwanted func(invariants.Term) bool) *invariants.Formula {
	return Weakened(f, func(t invariants.Term, weaker bool) *invariants.Formula {
		if unwanted(t) {
			return Truth(weaker)
		}
		return nil
	})
}

// Substitute returns f with each variable replaced by its meaning.
func Substitute(f *invariants.Formula, meaning func(variable int) invariants.Term) *invariants.Formula {
	zero := invariants.Constant(new(big.Rat))
	return RewriteAtoms(f, func(t invariants.Term) *invariants.Formula {
		if keeps(t, meaning) {
			return nil
		}
		return invariants.Greater(SubstituteTerm(t, meaning), zero)
	})
}

// WithArgs returns f with each argument replaced.
func WithArgs(f *invariants.Formula, replace func(*invariants.Formula) *invariants.Formula) *invariants.Formula {
	g := f
	for i, arg := range f.Args {
		if arg = replace(arg); arg == f.Args[i] {
			continue
		}
		if g == f {
			g = &invariants.Formula{Op: f.Op, N: f.N, Args: slices.Clone(f.Args)}
		}
		g.Args[i] = arg
	}
	return g
}
