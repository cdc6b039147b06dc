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
	// timeSlice is how long gini runs between looks at the context.
	timeSlice = 100 * time.Millisecond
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
	// counters holds a variable for each leaf and conjunction, and a sorting
	// network for each other gate.
	counters *logic.C

	gini    *gini.Gini // nil until it is needed
	defined int        // how many nodes it has been given
	next    z.Var
	scopes  []scope
	retired int
	assumed []z.Lit
}

type scope struct {
	selector z.Lit   // z.LitNull until gini has a clause of the scope
	clauses  []z.Lit // each ended by z.LitNull
	loaded   int     // how much of that gini has
}

// NewSolver returns a solver for the circuit as it is now. same returns for each
// leaf the leaf itself, or else a constant or a literal of an earlier leaf that has
// the same truth.
func (c *Circuit) NewSolver(same func(leaf Literal) Literal) *Solver {
	s := &Solver{nodes: c.Nodes, lits: make([]z.Lit, len(c.Nodes)), counters: logic.NewC()}
	s.lits[0] = s.counters.T
	for i := 1; i < len(c.Nodes); i++ {
		n, self := &c.Nodes[i], LiteralOf(i, true)
		switch {
		case n.Need < len(n.Args):
			args := make([]z.Lit, len(n.Args))
			for k, arg := range n.Args {
				args[k] = s.lit(arg)
			}
			s.lits[i] = s.counters.CardSort(args).Geq(n.Need)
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
	s.next, s.defined, s.retired = z.Var(s.counters.Len()), 0, 0
	s.gini = gini.NewVc(int(s.next)+len(s.scopes)+1, 8*len(s.nodes))
	s.counters.ToCnf(s.gini)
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
	for ctx.Err() == nil {
		s.gini.Assume(s.assumed...)
		if result := s.gini.Try(timeSlice); result != 0 {
			return result > 0
		}
	}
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
