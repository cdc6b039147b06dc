package search

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/problem"
	"eqtree/invariants"
)

// mostWatched bounds the conditions whose ceilings each node carries.
const mostWatched = 16

// ceilings bounds each watched condition, and then its negation, at all solutions in
// some nodes. nil knows nothing. They are shared, so never written.
type ceilings []float64

// A record is what a search or a task has to show besides a solution.
type record struct {
	open     bool     // some nodes are not closed
	ceilings ceilings // over those
	closest  []float64
	score    float64   // of closest
	gains    []float64 // from halving each input of the first node
}

// leave adds a node that is not closed.
func (r *record) leave(c ceilings) {
	switch {
	case !r.open:
		r.open, r.ceilings = true, slices.Clone(c)
	case c == nil:
		r.ceilings = nil
	default:
		for k := range r.ceilings {
			r.ceilings[k] = max(r.ceilings[k], c[k])
		}
	}
}

func (r *record) meet(point []float64, score float64) {
	if point != nil && (r.closest == nil || score > r.score) {
		r.closest, r.score = append(r.closest[:0], point...), score
	}
}

func (r *record) add(other *record) {
	if r.meet(other.closest, other.score); other.open {
		r.leave(other.ceilings)
	}
	if r.gains == nil {
		r.gains = other.gains
	}
}

// lowerCeilings adds what the last bound has shown of a node.
func (w *worker) lowerCeilings(n *node) {
	if len(w.watched) == 0 {
		return
	}
	c := slices.Clone(n.ceilings)
	if c == nil {
		c = slices.Repeat([]float64{math.Inf(1)}, 2*len(w.watched))
	}
	for k, condition := range w.watched {
		above, below := w.optimizer.Ceilings(len(w.system.Units) + condition)
		c[2*k], c[2*k+1] = min(c[2*k], above), min(c[2*k+1], below)
	}
	n.ceilings = c
}

// A Standing tells how far an undecided search got.
type Standing struct {
	// Closest holds the free values that came closest to a solution, or is nil. They
	// are not confirmed.
	Closest []*big.Rat
	// Inputs lists those that loosen the bounds most, the worst first.
	Inputs []int

	problem  *problem.Problem
	ceilings map[string]*big.Rat // by the key of a normalised term without a constant
}

func (g *program) standing(r *record) *Standing {
	const mostInputs, leastShare = 3, 0.25
	s := &Standing{problem: g.Problem, ceilings: map[string]*big.Rat{}}
	if r.closest != nil {
		s.Closest = g.valuesAt(r.closest)
	}
	for i, gain := range r.gains {
		if g.free[i] < g.Inputs && gain > 0 && gain >= leastShare*slices.Max(r.gains) {
			s.Inputs = append(s.Inputs, i)
		}
	}
	slices.SortStableFunc(s.Inputs, func(i, j int) int { return cmp.Compare(r.gains[j], r.gains[i]) })
	s.Inputs = s.Inputs[:min(len(s.Inputs), mostInputs)]
	for k, i := range s.Inputs {
		s.Inputs[k] = g.free[i]
	}
	for k, ceiling := range r.ceilings {
		if t := moderate(formula.Normalized(g.logic.Nodes[g.conditions[g.watched[k/2]]].Formula.Term)); !math.IsInf(ceiling, 0) {
			s.note(t.Times(big.NewRat(int64(1-k%2*2), 1)), problem.Rat(ceiling))
		}
	}
	return s
}

// note records that t is at most ceiling.
func (s *Standing) note(t invariants.Term, ceiling *big.Rat) {
	rest := problem.Number(0)
	ceiling.Sub(ceiling, t.Constant)
	for _, m := range t.Summands {
		switch v := s.problem.Variables[m.Variable]; {
		case !v.Threshold:
			rest.Summands = append(rest.Summands, m)
		case m.Coefficient.Sign() > 0:
			ceiling.Sub(ceiling, new(big.Rat).Mul(m.Coefficient, v.Lower))
		default:
			ceiling.Sub(ceiling, new(big.Rat).Mul(m.Coefficient, v.Upper))
		}
	}
	key := formula.Key(rest)
	if ceiling.Quo(ceiling, scaleOf(rest)); s.ceilings[key] == nil || ceiling.Cmp(s.ceilings[key]) < 0 {
		s.ceilings[key] = ceiling
	}
}

// scaleOf returns how many times its normalised self a term with variables is.
func scaleOf(t invariants.Term) *big.Rat {
	return new(big.Rat).Quo(t.Summands[0].Coefficient, formula.Normalized(t).Summands[0].Coefficient)
}

// Ceiling returns a proved bound on t at every solution, or nil if there is none. The
// formula must compare t, or a multiple of it, with some constant.
func (s *Standing) Ceiling(t invariants.Term) *big.Rat {
	if len(t.Summands) == 0 {
		return new(big.Rat).Set(t.Constant)
	}
	rest := invariants.Term{Summands: t.Summands, Constant: new(big.Rat)}
	ceiling := s.ceilings[formula.Key(rest)]
	if m, v := t.Summands[0], s.problem.Variables[t.Summands[0].Variable]; len(t.Summands) == 1 && v.IsTanh() {
		if argument := s.Ceiling(v.Of.Times(big.NewRat(int64(m.Coefficient.Sign()), 1))); argument != nil {
			_, ceiling = exact.Tanh(argument, 64)
		}
	}
	_, limit := s.problem.ClipLimits().Enclose(t)
	if ceiling == nil {
		return limit
	}
	ceiling = new(big.Rat).Mul(ceiling, scaleOf(rest))
	if ceiling.Add(ceiling, t.Constant); limit != nil && limit.Cmp(ceiling) < 0 {
		return limit
	}
	return ceiling
}
