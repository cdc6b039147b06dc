package invariants

import (
	"maps"
	"math/big"
	"slices"
	"strconv"

	"eqtree/invariants/internal/syntax"
)

// An assert speaks only of moved points that lie in the domain. A comparison at one
// that does not is neither true nor false, and the assert fails only where it is false
// whatever those are (Kleene's logic). So each case of a forall answers for its own point.

// guarded marks f as a comparison at the points of the trails, if they have any.
func (s *scope) guarded(f *Formula, trails ...*trail) *Formula {
	if !slices.ContainsFunc(trails, (*trail).hasPoints) {
		return f
	}
	mark := And(f)
	s.guards[mark] = joinTrails(slices.Clone(trails))
	return mark
}

// A guarding takes the marks out of the formulas of one statement.
type guarding struct {
	*scope
	expr     *syntax.Expr
	inside   map[*trail]*Formula // of a step's own point
	whole    map[*trail]*Formula // of the earlier ones too
	resolved [2]map[*Formula]*Formula
}

// The two readings of a formula with marks.
const (
	surely   = 0 // it is true
	possibly = 1 // it is not false
)

func (s *scope) newGuarding(e *syntax.Expr) *guarding {
	return &guarding{s, e, map[*trail]*Formula{}, map[*trail]*Formula{}, [2]map[*Formula]*Formula{{}, {}}}
}

func (g *guarding) resolve(f *Formula, reading int) *Formula {
	r := g.resolved[reading][f]
	if r != nil {
		return r
	}
	g.spend(4+len(f.Args), g.expr.At)
	same := func(arg *Formula) *Formula { return g.resolve(arg, reading) }
	opposite := func(arg *Formula) *Formula { return g.resolve(arg, 1-reading) }
	switch trail, isGuarded := g.guards[f]; {
	case isGuarded && reading == surely:
		r = And(g.allInside(trail), same(f.Args[0]))
	case isGuarded:
		r = Or(Not(g.allInside(trail)), same(f.Args[0]))
	case f.Op == OpNot, f.Op == OpAtMost:
		r = withArgs(f, opposite)
	case f.Op == OpIff && withArgs(f, same) != f:
		a, b := f.Args[0], f.Args[1]
		r = Or(And(same(a), same(b)), Not(Or(opposite(a), opposite(b))))
	default:
		r = withArgs(f, same)
	}
	g.resolved[reading][f] = r
	return r
}

// allInside returns the condition that every point of a trail that counts is in the domain.
func (g *guarding) allInside(t *trail) *Formula {
	if known := g.whole[t]; known != nil {
		return known
	}
	g.spend(1+len(t.earlier), g.expr.At) // also bounds this recursion
	var parts []*Formula
	if t.point != nil {
		parts = append(parts, g.isInside(t))
	}
	for _, earlier := range t.earlier {
		if earlier.hasPoints() {
			parts = append(parts, g.allInside(earlier))
		}
	}
	if g.whole[t] = all(parts...); t.when != nil {
		g.whole[t] = Or(Not(t.when), g.whole[t])
	}
	return g.whole[t]
}

// anyInside returns the condition that some point of a trail is in the domain.
func (g *guarding) anyInside(t *trail) *Formula {
	var cases []*Formula
	for _, step := range t.steps() {
		if g.spend(1, g.expr.At); step.point != nil {
			cases = append(cases, g.isInside(step))
		}
	}
	return Or(cases...)
}

func (g *guarding) isInside(step *trail) *Formula {
	if g.inside[step] == nil {
		g.inside[step] = g.contains(step.point)
	}
	return g.inside[step]
}

// partials lists the partial terms of a trail.
func (g *guarding) partials(t *trail) (terms []Partial) {
	for _, step := range t.steps() {
		switch g.work++; {
		case step.partial != 0 && step.moves:
			terms = append(terms, Partial{step.partial, g.allInside(step)})
		case step.partial != 0:
			terms = append(terms, Partial{Variable: step.partial})
		}
	}
	return terms
}

// contains returns the condition that a point is in the domain, given that the present
// one is. Only the assumptions that the move concerns need to be stated again, but the
// vars and bools in those may take other values there.
func (g *guarding) contains(p point) *Formula {
	moved, at := slices.Sorted(maps.Keys(p)), g.expr.At
	var parts []*Formula
	for _, v := range moved {
		if g.spec.Variables[v].Integer && !g.isWhole(p[v]) {
			parts = append(parts, g.equation(Var(g.copyOf(v)), p[v], at))
		}
	}
	restated := func(h *shift, assumptions []int) *Formula {
		var claims []*Formula
		for _, a := range assumptions {
			claims = append(claims, h.formula(g.users.claims[a]))
		}
		return And(claims...)
	}
	same, fresh := g.newShift(g.expr), g.newShift(g.expr)
	same.moved, fresh.moved, fresh.bools = p, maps.Clone(p), map[int]int{}
	concerned, direct, names := g.concerned(moved)
	inside := restated(same.settled(), concerned[:direct])
	for _, name := range names {
		if n := name - len(g.numbers); n < 0 {
			fresh.moved[name] = Var(g.copyOf(name))
		} else {
			fresh.bools[n] = len(g.spec.Bools)
			g.spec.Bools = append(g.spec.Bools, "("+g.spec.Bools[n]+" "+strconv.Itoa(len(g.spec.Bools))+")")
		}
	}
	// The second case includes the first, in which a search finds a point far more easily.
	if names != nil {
		inside = Or(inside, restated(fresh.settled(), concerned))
	}
	return And(append(parts, inside)...)
}

func (s *scope) equation(a, b Term, at syntax.Place) *Formula {
	difference := s.subtracted(a, b, at)
	return And(Not(s.positive(s.scaled(difference, minusOne, at), at)), Not(s.positive(difference, at)))
}

// isWhole reports whether t is plainly an integer.
func (s *scope) isWhole(t Term) bool {
	return t.Constant.IsInt() && !slices.ContainsFunc(t.Summands, func(m Summand) bool {
		return m.Variable >= len(s.numbers) || !s.spec.Variables[m.Variable].Integer || !m.Coefficient.IsInt()
	})
}

// copyOf returns a new variable that is free within the range of v.
func (g *guarding) copyOf(v int) int {
	original, next := g.spec.Variables[v], Var(len(g.spec.Variables))
	g.spend(16, g.expr.At)
	closed := func(r *big.Rat) end { return end{value: r} }
	return g.hide(Variable{
		Name: original.Name, Integer: original.Integer, Lower: original.Lower, Upper: original.Upper,
		Derivation: &Derivation{Op: "copy"}, Definition: span{low: closed(original.Lower), high: closed(original.Upper)}.formula(next),
	}, g.expr.At)
}

// A users links assumptions and the names that they depend on: the declared variables,
// then the Booleans. All outputs count as the first.
type users struct {
	claims        []*Formula // the assumptions; each case of a forall is one of its own
	ofName, names [][]int
}

// addConjuncts adds the parts of f that must all hold.
func (u *users) addConjuncts(f *Formula, seen map[*Formula]bool) {
	if seen[f] {
		return
	} else if seen[f] = true; f.Op != OpAnd {
		u.claims = append(u.claims, f)
		return
	}
	for _, arg := range f.Args {
		u.addConjuncts(arg, seen)
	}
}

func (s *scope) findUsers(at syntax.Place) *users {
	u := &users{ofName: make([][]int, len(s.numbers)+len(s.spec.Bools))}
	seen := map[*Formula]bool{}
	for _, a := range s.spec.Assumptions {
		u.addConjuncts(a.claim, seen)
	}
	for i, claim := range u.claims {
		found := s.supportOf(claim, at)
		names := found.declared
		for k, v := range names {
			if s.isOutput(v) {
				names[k] = s.spec.Raw(0)
			}
		}
		for _, n := range found.bools {
			names = append(names, len(s.numbers)+n)
		}
		slices.Sort(names)
		u.names = append(u.names, slices.Compact(names))
		for _, name := range u.names[i] {
			u.ofName[name] = append(u.ofName[name], i)
		}
	}
	return u
}

// concerned returns the assumptions that depend on the moved variables, of which there
// are direct, then those that vars and bools link to them, and the names of the links.
func (g *guarding) concerned(moved []int) (assumptions []int, direct int, links []int) {
	if g.users == nil {
		g.users = g.findUsers(g.expr.At)
	}
	met, listed := map[int]bool{}, map[int]bool{}
	meet := func(name int) {
		met[name] = true
		for _, a := range g.users.ofName[name] {
			if g.spend(1, g.expr.At); !listed[a] {
				listed[a], assumptions = true, append(assumptions, a)
			}
		}
	}
	for _, v := range moved {
		meet(v)
	}
	if len(moved) > 0 && moved[0] < g.spec.Inputs {
		meet(g.spec.Raw(0))
	}
	direct = len(assumptions)
	for i := 0; i < len(assumptions); i++ {
		for _, name := range g.users.names[assumptions[i]] {
			if name >= g.spec.Output(g.spec.Outputs) && !met[name] {
				links = append(links, name)
				meet(name)
			}
		}
	}
	return assumptions, direct, links
}
