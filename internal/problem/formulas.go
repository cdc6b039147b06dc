package problem

import (
	"math/big"
	"strconv"

	"eqtree/invariants"
)

// Rat returns the exact value of the finite f.
func Rat(f float64) *big.Rat { return new(big.Rat).SetFloat64(f) }

// Number returns the term whose value is the finite f.
func Number(f float64) invariants.Term { return invariants.Constant(Rat(f)) }

// Positive returns t > 0.
func Positive(t invariants.Term) *invariants.Formula { return invariants.Greater(t, Number(0)) }

// Negated returns -t.
func Negated(t invariants.Term) invariants.Term { return t.Times(big.NewRat(-1, 1)) }

// Within returns lower ≤ t ≤ upper.
func Within(t invariants.Term, lower, upper *big.Rat) *invariants.Formula {
	return invariants.And(invariants.AtLeast(t, invariants.Constant(lower)), invariants.AtLeast(invariants.Constant(upper), t))
}

// Normalized returns the positive multiple of t whose largest coefficient is ±1.
func Normalized(t invariants.Term) invariants.Term {
	largest := new(big.Rat)
	for _, s := range t.Summands {
		if size := new(big.Rat).Abs(s.Coefficient); size.Cmp(largest) > 0 {
			largest = size
		}
	}
	if largest.Sign() == 0 {
		return t
	}
	return t.Times(largest.Inv(largest))
}

// Key is the same for two terms just if one is a positive multiple of the other.
func Key(t invariants.Term) string {
	t = Normalized(t)
	key := []byte(t.Constant.RatString())
	for _, s := range t.Summands {
		key = strconv.AppendInt(append(key, ' '), int64(s.Variable), 10)
		key = append(append(key, ':'), s.Coefficient.RatString()...)
	}
	return string(key)
}

// root returns the value of t's only variable at which t is zero.
func root(t invariants.Term) *big.Rat {
	r := new(big.Rat).Quo(t.Constant, t.Summands[0].Coefficient)
	return r.Neg(r)
}

func substitute(t invariants.Term, meaning func(variable int) invariants.Term) invariants.Term {
	// Halving keeps a long sum from taking quadratic time.
	var sum func([]invariants.Summand) invariants.Term
	sum = func(s []invariants.Summand) invariants.Term {
		if len(s) == 1 {
			return meaning(s[0].Variable).Times(s[0].Coefficient)
		}
		return sum(s[:len(s)/2]).Plus(sum(s[len(s)/2:]))
	}
	if len(t.Summands) == 0 {
		return t
	}
	return sum(t.Summands).Plus(invariants.Constant(t.Constant))
}

// rewrite replaces each node of f for which replace returns a formula.
func rewrite(f *invariants.Formula, replace func(*invariants.Formula) *invariants.Formula) *invariants.Formula {
	done := map[*invariants.Formula]*invariants.Formula{}
	f.Walk(func(g *invariants.Formula) {
		if done[g] = replace(g); done[g] == nil {
			done[g] = withArgs(g, func(arg *invariants.Formula) *invariants.Formula { return done[arg] })
		}
	})
	return done[f]
}

// rewriteAtoms replaces each comparison t > 0.
func rewriteAtoms(f *invariants.Formula, replace func(t invariants.Term) *invariants.Formula) *invariants.Formula {
	return rewrite(f, func(g *invariants.Formula) *invariants.Formula {
		if g.Op != invariants.OpPositive {
			return nil
		}
		return replace(g.Term)
	})
}

func withArgs(f *invariants.Formula, replace func(*invariants.Formula) *invariants.Formula) *invariants.Formula {
	if len(f.Args) == 0 {
		return f
	}
	g := &invariants.Formula{Op: f.Op, N: f.N}
	for _, arg := range f.Args {
		g.Args = append(g.Args, replace(arg))
	}
	return g
}

// A literal is a formula or its negation.
type literal struct {
	formula *invariants.Formula
	holds   bool
}

// conjuncts calls visit with each comparison t > 0 whose truth follows directly
// from that of l.
func conjuncts(l literal, seen map[literal]bool, visit func(t invariants.Term, holds bool)) {
	if seen[l] {
		return
	}
	seen[l] = true
	switch f := l.formula; {
	case f.Op == invariants.OpPositive:
		visit(f.Term, l.holds)
	case f.Op == invariants.OpNot:
		conjuncts(literal{f.Args[0], !l.holds}, seen, visit)
	case f.Op == invariants.OpAnd && (l.holds || len(f.Args) == 1), f.Op == invariants.OpOr && (!l.holds || len(f.Args) == 1):
		for _, arg := range f.Args {
			conjuncts(literal{arg, l.holds}, seen, visit)
		}
	}
}

// Equalities returns the keys of the comparisons that are one half of an
// equation. No point can satisfy those with room to spare.
func (p *Problem) Equalities() map[string]bool {
	var all []*invariants.Formula
	p.Formula.Walk(func(f *invariants.Formula) { all = append(all, f) })
	equalities, seen := map[string]bool{}, map[literal]bool{}
	for i := range all {
		f, keys := all[len(all)-1-i], map[string]bool{} // the outermost first
		if len(f.Args) < 2 {
			continue
		}
		conjuncts(literal{f, f.Op == invariants.OpAnd}, seen, func(t invariants.Term, holds bool) {
			if holds {
				return
			}
			key, opposite := Key(t), Key(Negated(t))
			if keys[key] = true; keys[opposite] {
				equalities[key], equalities[opposite] = true, true
			}
		})
	}
	return equalities
}

// Tightened returns a formula that implies p's: each comparison t > 0 that it
// relies on must be true, or false, by a margin. Any margin on half of an equation
// rules that equation out.
func (p *Problem) Tightened(margin func(t invariants.Term, equation bool) float64) *invariants.Formula {
	equalities := p.Equalities()
	// tight[f] implies f, which implies loose[f].
	tight, loose := map[*invariants.Formula]*invariants.Formula{}, map[*invariants.Formula]*invariants.Formula{}
	p.Formula.Walk(func(f *invariants.Formula) {
		shift := func(same, other map[*invariants.Formula]*invariants.Formula, sign float64) *invariants.Formula {
			switch f.Op {
			case invariants.OpPositive:
				return invariants.Greater(f.Term, Number(sign*margin(f.Term, equalities[Key(f.Term)])))
			case invariants.OpIff:
				a, b := f.Args[0], f.Args[1]
				return invariants.Or(invariants.And(same[a], same[b]), invariants.Not(invariants.Or(other[a], other[b])))
			case invariants.OpNot, invariants.OpAtMost:
				same = other
			}
			return withArgs(f, func(arg *invariants.Formula) *invariants.Formula { return same[arg] })
		}
		tight[f], loose[f] = shift(tight, loose, 1), shift(loose, tight, -1)
	})
	return tight[p.Formula]
}
