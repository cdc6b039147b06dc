package verify

import (
	"math"

	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// A side is the search for one end of a range, as the supremum of an objective.
type side struct {
	objective invariants.Term
	from      *problem.Point
	end       End
	finished  bool
}

// ranges finds both ends of each term. An end behind a curve may take for ever, so each
// of those first gets a short turn, which at least encloses it.
func (s *session) ranges(reachable *Reachable, names []string, terms []invariants.Term, start *problem.Point) error {
	var sides []side
	for _, t := range terms {
		t = s.lowering.Term(t)
		for _, objective := range [2]invariants.Term{t, problem.Negated(t)} {
			sides = append(sides, side{objective: objective, from: start, end: End{Value: math.Inf(1), Approximate: true}})
		}
	}
	err := s.takeTurns(sides)
	for i, name := range names {
		upper, lower := sides[2*i], sides[2*i+1]
		r := Range{Name: name, Min: lower.end, Max: upper.end}
		switch r.Min.Value, r.Min.Seen = 0-r.Min.Value, 0-r.Min.Seen; {
		case upper.finished && lower.finished:
			reachable.Ranges = append(reachable.Ranges, r)
		case s.isCurved(upper.objective) && r.Max.At != nil:
			reachable.Unfinished = append(reachable.Unfinished, r)
		}
	}
	return err
}

func (s *session) isCurved(objective invariants.Term) bool {
	return s.domain.Involves(problem.Variable.IsCurved, objective)
}

func (s *session) takeTurns(sides []side) error {
	const shortTurn = 500
	for i := range sides {
		if s.isCurved(sides[i].objective) {
			if err := s.push(&sides[i], shortTurn); err != nil && (s.ctx.Err() != nil || !fault.IsNoAnswer(err)) {
				return err
			}
		}
	}
	for i := range sides {
		if !sides[i].finished {
			if err := s.push(&sides[i], 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// push works on an end for as long as the budget lasts; 0 is no limit.
func (s *session) push(side *side, budget int64) error {
	options := s.options
	options.Budget = budget
	extreme, err := search.Supremum(s.ctx, s.domain, side.objective, side.from, options)
	if err != nil && extreme.Seen == nil {
		return err
	}
	end := End{Value: math.Inf(1), Attained: extreme.Attained, Approximate: err != nil || extreme.Precision > 0, Precision: extreme.Precision, At: s.witness(extreme.Point)}
	if extreme.Value != nil {
		end.Value = roundUp(extreme.Value)
	}
	if extreme.Seen != nil {
		end.Seen = exact.Finite(extreme.Seen)
	}
	if side.finished = err == nil; !side.finished {
		side.from, end.Value, end.Narrow = extreme.Point, min(end.Value, side.end.Value), side.end.Narrow
		if extreme.Narrow != nil {
			end.Narrow = s.names(extreme.Narrow)
		}
	}
	side.end = end
	return err
}
