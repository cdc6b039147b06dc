package space

import (
	"math/big"
	"slices"

	"eqtree/invariants"
)

// A literal is term > 0, or its negation.
type literal struct {
	term  invariants.Term
	holds bool
}

// flatten splits a conjunction into its plain comparisons and the rest.
func flatten(formulas []*invariants.Formula) (literals []literal, rest []*invariants.Formula) {
	type signed struct {
		formula *invariants.Formula
		holds   bool
	}
	seen := map[signed]bool{}
	var visit func(f *invariants.Formula, holds bool)
	visit = func(f *invariants.Formula, holds bool) {
		if seen[signed{f, holds}] {
			return
		}
		seen[signed{f, holds}] = true
		junction := f.Op == invariants.OpAnd || f.Op == invariants.OpOr
		switch {
		case f.Op == invariants.OpPositive:
			literals = append(literals, literal{f.Term, holds})
		case f.Op == invariants.OpNot:
			visit(f.Args[0], !holds)
		case junction && (len(f.Args) == 1 || holds == (f.Op == invariants.OpAnd)):
			for _, arg := range f.Args {
				visit(arg, holds)
			}
		case holds:
			rest = append(rest, f)
		default:
			rest = append(rest, invariants.Not(f))
		}
	}
	visit(invariants.And(formulas...), true)
	return literals, rest
}

// An interval is the tightest bounds of one direction.
type interval struct{ lower, upper *Bound }

// intervals merges parallel literals. It reports false if they contradict.
func (s *Space) intervals(literals []literal) ([]*interval, bool) {
	var all []*interval
	byKey := map[string]*interval{}
	for _, l := range literals {
		b, constant, truth := s.Compare(l.term)
		if constant {
			if truth != l.holds {
				return nil, false
			}
			continue
		}
		if !l.holds {
			b = b.Not()
		}
		in := byKey[b.Key]
		if in == nil {
			in = new(interval)
			byKey[b.Key], all = in, append(all, in)
		}
		side := &in.lower
		if b.Upper {
			side = &in.upper
		}
		if *side == nil || b.Compare(**side) > 0 {
			*side = &b
		}
		if in.lower != nil && in.upper != nil && in.lower.Compare(in.upper.Not()) >= 0 {
			return nil, false
		}
	}
	return all, true
}

// presolve eliminates a variable for each equality, so that what is left has an
// interior in which floats can work. It returns the remaining bounds.
func (s *Space) presolve(literals []literal) ([]*interval, bool) {
	for {
		all, ok := s.intervals(literals)
		progress := false
		for _, in := range all {
			if in.lower != nil && in.upper != nil && in.lower.Value.Cmp(in.upper.Value) == 0 && !s.defers(in.lower.Term) {
				progress = s.eliminate(in.lower.slack()) || progress
			}
		}
		if !progress {
			return all, ok
		}
	}
}

// eliminate solves t = 0 for one variable. An integer must stay whole, so it is
// taken only from a whole equation in which its coefficient is ±1.
func (s *Space) eliminate(t invariants.Term) bool {
	if t = s.reduce(t); len(t.Summands) == 0 {
		return false
	}
	d := normalize(t, s.variables).Direction
	t = t.Times(new(big.Rat).Quo(d.Term.Summands[0].Coefficient, t.Summands[0].Coefficient))
	for _, summand := range slices.Backward(t.Summands) {
		v, c := summand.Variable, summand.Coefficient
		staysWhole := d.Integer && t.Constant.IsInt() && c.Num().CmpAbs(c.Denom()) == 0
		if s.variables[v].Integer && !staysWhole {
			continue
		}
		s.definitions[v] = invariants.Var(v).Minus(t.Times(new(big.Rat).Inv(c)))
		for _, other := range s.tied {
			s.definitions[other] = s.reduce(s.definitions[other])
		}
		if len(t.Summands) > 1 {
			s.tied = append(s.tied, v)
		}
		return true
	}
	return false
}

// reduce rewrites a term without the eliminated variables.
func (s *Space) reduce(t invariants.Term) invariants.Term {
	for _, summand := range t.Summands {
		if definition, ok := s.definitions[summand.Variable]; ok {
			t = t.Plus(definition.Minus(invariants.Var(summand.Variable)).Times(summand.Coefficient))
		}
	}
	return t
}

// Compare returns t > 0 as a bound, or as a truth if it is constant.
func (s *Space) Compare(t invariants.Term) (b Bound, constant, truth bool) {
	if t = s.reduce(t); len(t.Summands) == 0 {
		return Bound{}, true, t.Constant.Sign() > 0
	}
	return normalize(t, s.variables), false, false
}
