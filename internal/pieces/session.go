package pieces

import (
	"context"
	"math/big"

	"eqtree/internal/circuit"
	"eqtree/internal/space"
	"eqtree/invariants"
)

// A Question is a circuit whose root must hold, prepared for sessions. Goroutines
// may share it.
type Question struct {
	space   *space.Space
	circuit *circuit.Circuit
	root    circuit.Literal
	rest    []circuit.Literal // the conjuncts of the root that are not in the space
}

// NewQuestion prepares a finished circuit over the variables.
func NewQuestion(ctx context.Context, variables []invariants.Variable, c *circuit.Circuit, root circuit.Literal) *Question {
	q := &Question{circuit: c, root: root}
	var options space.Options
	for i := range c.Nodes {
		if n := &c.Nodes[i]; n.IsAtom() {
			options.Needed = append(options.Needed, n.Formula.Term)
		}
	}
	var plain []*invariants.Formula
	seen := map[circuit.Literal]bool{}
	for pending := []circuit.Literal{root}; len(pending) > 0; pending = pending[1:] {
		switch l := pending[0]; {
		case seen[l]:
		case c.Nodes[l.Node()].IsAtom():
			plain = append(plain, c.Formula(l))
		case len(c.Conjuncts(l)) == 1:
			q.rest = append(q.rest, l)
		default:
			pending = append(pending, c.Conjuncts(l)...)
		}
		seen[pending[0]] = true
	}
	q.space = space.New(ctx, variables, plain, options)
	return q
}

// A Session answers one question many times, each time in another box and with
// other literals assumed. It keeps gini with all that it has learned, and each
// conflict of the theory that does not rest on the box. So its models depend on
// the earlier calls, though whether there is one does not.
type Session struct {
	*Question
	search *Search
}

// NewSession returns a session, whose answers mean nothing once ctx has ended.
func (q *Question) NewSession(ctx context.Context) *Session {
	s := &Session{Question: q, search: New(ctx, q.space, new(Counters))}
	if !q.space.Empty {
		s.search.skeleton = newSkeleton(ctx, q.space, q.circuit, q.rest, nil)
		s.search.skeleton.sat.Add(0, q.root)
	}
	return s
}

// A Range confines a variable to a closed interval.
type Range struct {
	Variable     int
	Lower, Upper *big.Rat
}

// Solve returns the value of each variable in some model, or nil if none meets the
// ranges and the assumed literals. It overlooks the range of a variable that an
// equation has eliminated, so a model may lie outside that.
func (s *Session) Solve(ranges []Range, assumed []circuit.Literal) []*big.Rat {
	if s.space.Empty {
		return nil
	}
	within := s.search.whole().clone()
	for _, r := range ranges {
		for side, end := range [2]*big.Rat{r.Lower, r.Upper} {
			if coordinate, limit := s.space.Limit(r.Variable, end, side == 1); coordinate >= 0 {
				if !within.narrow(coordinate, limit, side == 1) {
					return nil
				}
			}
		}
	}
	s.search.within, s.search.assumed = &within, assumed
	defer s.search.Forget(0)
	if piece := s.search.Find(nil); piece != nil {
		return s.space.Values(piece.Cell.Point())
	}
	return nil
}
