package space

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/formula"
	"eqtree/invariants"
)

// An interval is the tightest bounds of one direction.
type interval struct{ lower, upper *Bound }

// intervals merges parallel comparisons. It reports false if they contradict.
func (s *Space) intervals(ctx context.Context, plain []formula.Comparison) ([]*interval, bool) {
	var all []*interval
	byKey := map[string]*interval{}
	for _, c := range plain {
		if ctx.Err() != nil {
			return nil, false
		}
		b, constant, truth := s.Compare(c.Term)
		if constant {
			if truth != c.Holds {
				return nil, false
			}
			continue
		}
		if !c.Holds {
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
func (s *Space) presolve(ctx context.Context, plain []formula.Comparison) ([]*interval, bool) {
	for {
		all, ok := s.intervals(ctx, plain)
		progress := false
		for _, in := range all {
			if ctx.Err() == nil && in.lower != nil && in.upper != nil && in.lower.Value.Cmp(in.upper.Value) == 0 && !s.defers(in.lower.Term) {
				progress = s.eliminate(in.lower.slack()) || progress
			}
		}
		if !progress {
			return all, ok && ctx.Err() == nil
		}
	}
}

// eliminate solves t = 0 for one variable. An integer must stay whole, so it is
// taken only from a whole equation in which its coefficient is ±1.
func (s *Space) eliminate(t invariants.Term) bool {
	if t = s.reduce(t); len(t.Summands) == 0 {
		return false
	}
	d := s.normalize(t).Direction
	t = t.Times(new(big.Rat).Quo(d.Term.Summands[0].Coefficient, t.Summands[0].Coefficient))
	for _, summand := range slices.Backward(t.Summands) {
		v, c := summand.Variable, summand.Coefficient
		staysWhole := d.Integer && t.Constant.IsInt() && c.Num().CmpAbs(c.Denom()) == 0
		if s.variables[v].Integer && !staysWhole {
			continue
		}
		s.define(v, invariants.Term{}, formula.Root(t, v))
		for _, user := range s.users[v] {
			s.define(user, s.definitions[user], s.reduce(s.definitions[user]))
		}
		delete(s.users, v)
		return true
	}
	return false
}

// define gives an eliminated variable its meaning, in place of an earlier one.
func (s *Space) define(v int, earlier, meaning invariants.Term) {
	s.definitions[v] = meaning
	for _, m := range meaning.Summands {
		if formula.Coefficient(earlier, m.Variable).Sign() == 0 {
			s.users[m.Variable] = append(s.users[m.Variable], v)
		}
	}
}

// reduce rewrites a term without the eliminated variables.
func (s *Space) reduce(t invariants.Term) invariants.Term {
	if !slices.ContainsFunc(t.Summands, func(m invariants.Summand) bool { _, gone := s.definitions[m.Variable]; return gone }) {
		return t
	}
	return formula.SubstituteTerm(t, func(v int) invariants.Term {
		if definition, gone := s.definitions[v]; gone {
			return definition
		}
		return s.directions[v].Term
	})
}

// Compare returns t > 0 as a bound, or as a truth if it is constant.
func (s *Space) Compare(t invariants.Term) (b Bound, constant, truth bool) {
	if t = s.reduce(t); len(t.Summands) == 0 {
		return Bound{}, true, t.Constant.Sign() > 0
	}
	return s.normalize(t), false, false
}
