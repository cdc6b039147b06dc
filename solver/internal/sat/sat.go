// Package sat wraps gini with clauses that can be withdrawn, and keeps clear of
// its traps.
package sat

import (
	"context"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

const (
	// maxRetired is how many withdrawn scopes gini carries before it is rebuilt.
	maxRetired = 128
	// timeSlice is how long gini runs between looks at the context.
	timeSlice = 100 * time.Millisecond
)

// A Solver holds clauses in a stack of scopes. Scope 0 is permanent.
//
// Each scope has a selector that is assumed while the scope lives. Even scope 0
// has one: gini exits the process if it is asked again about clauses that are
// unsatisfiable without assumptions.
type Solver struct {
	gini      *gini.Gini
	variables z.Var // the caller's; selectors follow
	next      z.Var
	scopes    []scope
	retired   int
}

type scope struct {
	selector z.Lit // z.LitNull until the scope has a clause
	clauses  [][]z.Lit
}

// New returns a solver over the variables from 1 up to, but not including, end.
func New(end z.Var) *Solver {
	s := &Solver{variables: end, scopes: make([]scope, 1)}
	s.rebuild()
	return s
}

func (s *Solver) rebuild() {
	s.gini, s.next, s.retired = gini.New(), s.variables, 0
	for depth := range s.scopes {
		sc := &s.scopes[depth]
		sc.selector = z.LitNull
		for _, clause := range sc.clauses {
			s.add(sc, clause)
		}
	}
}

// Add adds a clause to a scope, and keeps the slice.
func (s *Solver) Add(depth int, clause ...z.Lit) {
	for len(s.scopes) <= depth {
		s.scopes = append(s.scopes, scope{})
	}
	sc := &s.scopes[depth]
	sc.clauses = append(sc.clauses, clause)
	s.add(sc, clause)
}

func (s *Solver) add(sc *scope, clause []z.Lit) {
	if sc.selector == z.LitNull {
		sc.selector = s.next.Pos()
		s.next++
	}
	for _, literal := range clause {
		s.gini.Add(literal)
	}
	s.gini.Add(sc.selector.Not())
	s.gini.Add(z.LitNull)
}

// Withdraw drops the scopes deeper than depth.
func (s *Solver) Withdraw(depth int) {
	for ; len(s.scopes) > depth+1; s.scopes = s.scopes[:len(s.scopes)-1] {
		if s.scopes[len(s.scopes)-1].selector != z.LitNull {
			s.retired++
		}
	}
}

// Solve reports whether the clauses are satisfiable under the assumptions, or
// false once the context has ended.
func (s *Solver) Solve(ctx context.Context, assumptions ...z.Lit) bool {
	if s.retired > maxRetired {
		s.rebuild()
	}
	for ctx.Err() == nil {
		for _, sc := range s.scopes {
			if sc.selector != z.LitNull {
				s.gini.Assume(sc.selector)
			}
		}
		s.gini.Assume(assumptions...)
		if result := s.gini.Try(timeSlice); result != 0 {
			return result > 0
		}
	}
	return false
}

// Value reads the model of the last Solve, which the next Add wipes.
func (s *Solver) Value(literal z.Lit) bool { return s.gini.Value(literal) }

// Why returns assumptions and selectors that made the last Solve fail.
func (s *Solver) Why() []z.Lit { return s.gini.Why(nil) }
