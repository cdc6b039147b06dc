package verify

import (
	"fmt"
	"math"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/fault"
	"eqtree/internal/problem"
	"eqtree/internal/search"
	"eqtree/invariants"
)

// An endSearch looks for one end of a range, as the supremum of an objective.
type endSearch struct {
	objective invariants.Term
	domain    *problem.Problem
	from      *problem.Point
	known     OpenEnd
	end       *End // once it is finished
}

// ranges finds both ends of each term. An end behind a curve may take for ever, so each
// of those first gets a short turn, which at least encloses it.
func (s *session) ranges(reachable *Reachable, objectives []objective, start *problem.Point) error {
	var searches []endSearch
	for _, o := range objectives {
		t := s.lowering.Term(o.term)
		domain, from, err := s.domainOf(o, start)
		if err != nil {
			return err
		}
		for _, objective := range [2]invariants.Term{t, problem.Negated(t)} {
			searches = append(searches, endSearch{objective: objective, domain: domain, from: from, known: OpenEnd{Proved: math.Inf(1)}})
		}
	}
	err := s.takeTurns(searches)
	for i, o := range objectives {
		upper, lower := searches[2*i], searches[2*i+1]
		switch {
		case upper.end != nil && lower.end != nil:
			lower.end.Value = 0 - lower.end.Value
			reachable.Ranges = append(reachable.Ranges, Range{o.name, *lower.end, *upper.end})
		case fault.IsNoAnswer(err):
			size := upper.domain.Size(upper.objective)
			upper.known.Proved = min(upper.known.Proved, size)
			lower.known.Proved, lower.known.Seen = 0-min(lower.known.Proved, size), 0-lower.known.Seen
			reachable.Unfinished = append(reachable.Unfinished, Unfinished{o.name, lower.known, upper.known})
		}
	}
	return err
}

// domainOf returns where an objective has a value, and a point there.
func (s *session) domainOf(o objective, start *problem.Point) (*problem.Problem, *problem.Point, error) {
	if len(o.given.Args) == 0 {
		return s.domain, start, nil
	}
	t := s.lowering.Term(o.term)
	domain := s.within(o.given).Tied(t)
	if err := s.requireDefinedWhenMoved(domain, t); err != nil {
		return nil, nil, err
	}
	from, err := s.mustFind(domain)
	if from == nil && err == nil {
		err = fmt.Errorf("%s has no value: its moved point never lies in the domain", display.Quote(o.name))
	}
	return domain, from, err
}

func (e *endSearch) isCurved() bool { return e.domain.Involves(problem.Variable.IsCurved, e.objective) }

func (s *session) takeTurns(searches []endSearch) error {
	const shortTurn = 500
	for i := range searches {
		if searches[i].isCurved() {
			if err := s.push(&searches[i], shortTurn); err != nil && (s.ctx.Err() != nil || !fault.IsNoAnswer(err)) {
				return err
			}
		}
	}
	for i := range searches {
		if searches[i].end == nil {
			if err := s.push(&searches[i], 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// push works on an end for as long as the budget lasts; 0 is no limit.
func (s *session) push(e *endSearch, budget int64) error {
	options := s.options
	options.Budget = budget
	extreme, err := search.Supremum(s.ctx, e.domain, e.objective, e.from, options)
	value, at := math.Inf(1), s.witness(e.domain, extreme.Point, e.objective)
	if extreme.Value != nil {
		value = exact.Above(extreme.Value)
	}
	if known := &e.known; extreme.Seen != nil {
		e.from, known.Proved, known.At, known.Seen = extreme.Point, min(value, known.Proved), at, exact.Finite(extreme.Seen)
		if err == nil || extreme.Narrow != nil {
			known.Narrow = s.names(extreme.Narrow)
		}
	}
	if err == nil {
		e.end = &End{Value: value, Attained: extreme.Attained, Approximate: extreme.Precision > 0, Precision: extreme.Precision, At: at}
		if e.known.Proved = min(e.known.Proved, value); extreme.Attained && extreme.Seen == nil {
			e.known.At, e.known.Seen = at, exact.Finite(extreme.Value)
		}
	}
	return err
}
