package circuit

import (
	"context"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"
)

const (
	// maxRetired is how many withdrawn scopes gini carries before it is rebuilt.
	maxRetired = 128
	// longestNap is the most time between looks at the context while gini runs.
	longestNap = 2 * time.Millisecond
	// loadsPerLook is how many gates or clauses it takes between such looks.
	loadsPerLook = 1024
)

// A Solver is gini with a circuit's gates, and further clauses in a stack of scopes
// that can be withdrawn. Scope 0 is permanent. What gini learns serves later calls.
//
// Each scope has a selector that is assumed while the scope lives. Even scope 0
// has one: gini exits the process if it is asked again about clauses that are
// unsatisfiable without assumptions. The gates alone never are.
type Solver struct {
	nodes []Node
	lits  []z.Lit // per node
	// counters holds a variable for each leaf and conjunction, and a counter for
	// each other gate.
	counters *logic.C

	gini             *gini.Gini // nil until it is needed
	counted, defined int        // how much of the counters, and how many nodes, it has been given
	next             z.Var
	scopes           []scope
	retired          int
	assumed          []z.Lit
}

type scope struct {
	selector z.Lit   // z.LitNull until gini has a clause of the scope
	clauses  []z.Lit // each ended by z.LitNull
	loaded   int     // how much of that gini has
}

// NewSolver returns a solver for the circuit as it is now. same returns for each
// leaf the leaf itself, or else a constant or a literal of an earlier leaf that has
// the same truth. If ctx ends first, the solver serves no other context.
func (c *Circuit) NewSolver(ctx context.Context, same func(leaf Literal) Literal) *Solver {
	s := &Solver{nodes: c.Nodes, lits: make([]z.Lit, len(c.Nodes)), counters: logic.NewC()}
	s.lits[0] = s.counters.T
	for i := 1; i < len(c.Nodes); i++ {
		n, self := &c.Nodes[i], LiteralOf(i, true)
		switch {
		case n.Need < len(n.Args) && ctx.Err() == nil:
			args := make([]z.Lit, len(n.Args))
			for k, arg := range n.Args {
				args[k] = s.lit(arg)
			}
			s.lits[i] = atLeast(s.counters, n.Need, args)
		case n.Args == nil && same(self) != self:
			s.lits[i] = s.lit(same(self))
		default:
			s.lits[i] = s.counters.Lit()
		}
	}
	return s
}

func (s *Solver) lit(l Literal) z.Lit {
	if l.Negated() {
		return s.lits[l.Node()].Not()
	}
	return s.lits[l.Node()]
}

// Add adds a clause to a scope.
func (s *Solver) Add(depth int, clause ...Literal) {
	for len(s.scopes) <= depth {
		s.scopes = append(s.scopes, scope{})
	}
	sc := &s.scopes[depth]
	for _, l := range clause {
		sc.clauses = append(sc.clauses, s.lit(l))
	}
	sc.clauses = append(sc.clauses, z.LitNull)
}

// Withdraw drops the scopes deeper than depth.
func (s *Solver) Withdraw(depth int) {
	for ; len(s.scopes) > depth+1; s.scopes = s.scopes[:len(s.scopes)-1] {
		if s.scopes[len(s.scopes)-1].selector != z.LitNull {
			s.retired++
		}
	}
}

// load gives gini all that it lacks, unless the context ends first.
func (s *Solver) load(ctx context.Context) bool {
	if s.gini == nil || s.retired > maxRetired {
		s.restart()
	}
	loads := 0
	ended := func() bool { loads++; return loads%loadsPerLook == 0 && ctx.Err() != nil }
	for ; s.counted < s.counters.Len(); s.counted++ {
		if ended() {
			return false
		}
		gate := s.counters.At(s.counted)
		if a, b := s.counters.Ins(gate); a != z.LitNull {
			s.clause(gate.Not(), a)
			s.clause(gate.Not(), b)
			s.clause(gate, a.Not(), b.Not())
		}
	}
	for ; s.defined < len(s.nodes); s.defined++ {
		if ended() {
			return false
		}
		s.define(s.defined)
	}
	for depth := range s.scopes {
		for sc := &s.scopes[depth]; sc.loaded < len(sc.clauses); {
			if ended() {
				return false
			}
			s.loadClause(sc)
		}
	}
	return true
}

func (s *Solver) restart() {
	s.next, s.counted, s.defined, s.retired = z.Var(s.counters.Len()), int(s.counters.T.Var())+1, 0, 0
	const spareSelectors = 8 // gini doubles its tables when it outgrows them
	s.gini = gini.NewVc(int(s.next)+len(s.scopes)+spareSelectors, 2*int(s.next))
	s.clause(s.counters.T)
	// gini gives values only to the variables up to the last that it has seen.
	s.clause(s.counters.T, s.next.Pos())
	s.next++
	for depth := range s.scopes {
		s.scopes[depth].selector, s.scopes[depth].loaded = z.LitNull, 0
	}
}

// define ties a conjunction to its arguments, as Tseitin does.
func (s *Solver) define(node int) {
	n, gate := &s.nodes[node], s.lits[node]
	if n.Args == nil || n.Need < len(n.Args) {
		return
	}
	for _, arg := range n.Args {
		s.clause(gate.Not(), s.lit(arg))
	}
	for _, arg := range n.Args {
		s.gini.Add(s.lit(arg).Not())
	}
	s.clause(gate)
}

func (s *Solver) loadClause(sc *scope) {
	if sc.selector == z.LitNull {
		sc.selector = s.next.Pos()
		s.next++
	}
	for ; sc.clauses[sc.loaded] != z.LitNull; sc.loaded++ {
		s.gini.Add(sc.clauses[sc.loaded])
	}
	sc.loaded++
	s.clause(sc.selector.Not())
}

// clause ends gini's current clause with these literals.
func (s *Solver) clause(lits ...z.Lit) {
	for _, lit := range lits {
		s.gini.Add(lit)
	}
	s.gini.Add(z.LitNull)
}

// Solve reports whether the clauses are satisfiable under the assumptions, or
// false once the context has ended.
func (s *Solver) Solve(ctx context.Context, assumptions ...Literal) bool {
	if !s.load(ctx) {
		return false
	}
	s.assumed = s.assumed[:0]
	for _, sc := range s.scopes {
		if sc.selector != z.LitNull {
			s.assumed = append(s.assumed, sc.selector)
		}
	}
	for _, l := range assumptions {
		s.assumed = append(s.assumed, s.lit(l))
	}
	if ctx.Err() != nil {
		return false
	}
	// gini looks at the clock only after a fixed number of propagations, so this
	// is a budget of work, which most calls stay within. Stopping and resuming it
	// by the clock would make its models depend on the load of the machine.
	s.gini.Assume(s.assumed...)
	if result := s.gini.Try(time.Nanosecond); result != 0 {
		return result > 0
	}
	return s.finish(ctx)
}

// finish lets gini run in the background, where it can be stopped but otherwise
// is not disturbed.
func (s *Solver) finish(ctx context.Context) bool {
	// The last deadline would still count. This call fails at once, and replaces it.
	const century = 100 * 365 * 24 * time.Hour
	s.gini.Assume(s.counters.F)
	s.gini.Try(century)

	s.gini.Assume(s.assumed...)
	run := s.gini.GoSolve()
	for nap := 50 * time.Microsecond; ctx.Err() == nil; nap = min(2*nap, longestNap) {
		time.Sleep(nap)
		if result, done := run.Test(); done {
			return result > 0
		}
	}
	run.Stop()
	return false
}

// Holds reads the model of the last Solve.
func (s *Solver) Holds(l Literal) bool { return s.gini.Value(s.lit(l)) }

// Blamed returns those assumptions of the last Solve that gini blames for its
// failure. They need not be minimal.
func (s *Solver) Blamed(assumptions []Literal) []Literal {
	why := s.gini.Why(nil)
	return slices.DeleteFunc(slices.Clone(assumptions), func(l Literal) bool { return !slices.Contains(why, s.lit(l)) })
}
