// Package logic follows a formula's Boolean structure through a search: what the
// comparisons decided so far force, and which alternative to try next. It never
// expands the formula.
package logic

import (
	"math"
	"slices"

	"eqtree/invariants"
)

// A Literal is a node of the circuit or its negation.
type Literal int32

// Node returns the literal's node.
func (l Literal) Node() int { return int(l >> 1) }

// Not returns the opposite literal.
func (l Literal) Not() Literal { return l ^ 1 }

// LiteralOf returns the literal which says that a node has the given truth.
func LiteralOf(node int, holds bool) Literal {
	if holds {
		return Literal(2 * node)
	}
	return Literal(2*node + 1)
}

// A gate is true if at least need of its arguments are.
type gate struct {
	node int
	need int
	args []Literal
}

// An Atom is a node that stands for Term > 0.
type Atom struct {
	Node int
	Term invariants.Term
}

// A Circuit is a formula as threshold gates over atoms and free Booleans.
type Circuit struct {
	Atoms    []Atom
	gates    []gate                // arguments first
	formulas []*invariants.Formula // the meaning of each node
	root     Literal
}

// Compile translates f. Comparisons with the same key become one atom.
func Compile(f *invariants.Formula, key func(invariants.Term) string) *Circuit {
	c := &Circuit{}
	literals, leaves := map[*invariants.Formula]Literal{}, map[any]Literal{}
	f.Walk(func(g *invariants.Formula) {
		args := make([]Literal, len(g.Args))
		for i, arg := range g.Args {
			args[i] = literals[arg]
		}
		switch g.Op {
		case invariants.OpPositive:
			literals[g] = c.leaf(g, key(g.Term), leaves)
		case invariants.OpBool:
			literals[g] = c.leaf(g, g.N, leaves)
		case invariants.OpNot:
			literals[g] = args[0].Not()
		case invariants.OpAnd:
			literals[g] = c.gate(g, len(args), args...)
		case invariants.OpOr:
			literals[g] = c.gate(g, 1, args...)
		case invariants.OpAtMost:
			literals[g] = c.gate(invariants.Not(g), max(-1, min(g.N, len(args)))+1, args...).Not()
		case invariants.OpIff:
			both, either := c.gate(invariants.And(g.Args...), 2, args...), c.gate(invariants.Or(g.Args...), 1, args...)
			literals[g] = c.gate(g, 1, both, either.Not())
		}
	})
	c.root = literals[f]
	return c
}

func (c *Circuit) leaf(f *invariants.Formula, key any, leaves map[any]Literal) Literal {
	if _, known := leaves[key]; !known {
		if f.Op == invariants.OpPositive {
			c.Atoms = append(c.Atoms, Atom{len(c.formulas), f.Term})
		}
		leaves[key], c.formulas = LiteralOf(len(c.formulas), true), append(c.formulas, f)
	}
	return leaves[key]
}

func (c *Circuit) gate(f *invariants.Formula, need int, args ...Literal) Literal {
	if len(args) == 1 && need == 1 {
		return args[0]
	}
	c.gates, c.formulas = append(c.gates, gate{len(c.formulas), need, args}), append(c.formulas, f)
	return LiteralOf(len(c.formulas)-1, true)
}

// Formula returns the meaning of a literal.
func (c *Circuit) Formula(l Literal) *invariants.Formula {
	if l&1 != 0 {
		return invariants.Not(c.formulas[l.Node()])
	}
	return c.formulas[l.Node()]
}

// An Assignment tells for each literal whether it is known to be true.
type Assignment []bool

// Start returns the assignment that knows only that the formula is true.
func (c *Circuit) Start() Assignment {
	a := make(Assignment, 2*len(c.formulas))
	a[c.root] = true
	return a
}

// Known reports whether a has decided the node.
func (a Assignment) Known(node int) bool { return a[2*node] || a[2*node+1] }

// count returns how many of the gate's arguments are true, and how many may be.
func (g *gate) count(a Assignment) (sure, possible int) {
	for _, arg := range g.args {
		if a[arg] {
			sure++
		}
		if !a[arg.Not()] {
			possible++
		}
	}
	return sure, possible
}

// Propagate adds to a what follows gate by gate, and reports false on a conflict.
func (c *Circuit) Propagate(a Assignment) bool {
	for changed := true; changed; {
		changed = false
		for i := range c.gates {
			changed = c.gates[i].propagate(a) || changed
		}
		for i := range slices.Backward(c.gates) {
			changed = c.gates[i].propagate(a) || changed
		}
	}
	for l := 0; l < len(a); l += 2 {
		if a[l] && a[l+1] {
			return false
		}
	}
	return true
}

func (g *gate) propagate(a Assignment) (changed bool) {
	sure, possible := g.count(a)
	holds := LiteralOf(g.node, true)
	var flip Literal
	switch {
	case sure >= g.need:
		changed, a[holds] = !a[holds], true
		return changed
	case possible < g.need:
		changed, a[holds.Not()] = !a[holds.Not()], true
		return changed
	case a[holds] && possible == g.need:
	case a[holds.Not()] && sure == g.need-1:
		flip = 1
	default:
		return false
	}
	for _, arg := range g.args {
		if !a.Known(arg.Node()) {
			a[arg^flip], changed = true, true
		}
	}
	return changed
}

// Scores holds for each literal how nearly it is true at some point: negative if
// it is false there.
type Scores []float64

// NewScores returns scores in which every literal is true that a does not deny.
// The caller then fills in the atoms.
func (a Assignment) NewScores(storage Scores) Scores {
	storage = storage[:0]
	for l := range a {
		score := math.Inf(1)
		if a[l^1] {
			score = -score
		}
		storage = append(storage, score)
	}
	return storage
}

// Choose returns a literal to branch on, for a propagated assignment in which
// some gate is required but not yet met. It takes the gate that the point misses
// by most, and that gate's nearest argument. missed reports whether the point
// misses any.
func (c *Circuit) Choose(a Assignment, scores Scores) (choice Literal, found, missed bool) {
	worst := math.Inf(1)
	for i := range c.gates {
		g := &c.gates[i]
		g.score(scores)
		sure, possible := g.count(a)
		if !a.Known(g.node) || sure >= g.need || possible < g.need {
			continue
		}
		required := LiteralOf(g.node, a[2*g.node])
		if nearest, ok := g.nearest(a, scores, required&1); ok && (!found || scores[required] < worst) {
			choice, found, worst = nearest, true, scores[required]
		}
	}
	return choice, found, worst < 0
}

// score sets the gate's two scores from those of its arguments.
func (g *gate) score(scores Scores) {
	sorted := make([]float64, len(g.args))
	for flip, need := range [2]int{g.need, len(g.args) - g.need + 1} {
		for i, arg := range g.args {
			sorted[i] = scores[arg^Literal(flip)]
		}
		slices.Sort(sorted)
		if need >= 1 && need <= len(sorted) {
			scores[2*g.node+flip] = sorted[len(sorted)-need]
		}
	}
}

func (g *gate) nearest(a Assignment, scores Scores, flip Literal) (best Literal, found bool) {
	for _, arg := range g.args {
		if arg ^= flip; !a.Known(arg.Node()) && (!found || scores[arg] > scores[best]) {
			best, found = arg, true
		}
	}
	return best, found
}
