package projected

import (
	"cmp"
	"math"
	"slices"

	"eqtree/internal/circuit"
)

// This file removes all the free Booleans at once. The conditions that mention them
// become one ordered binary decision diagram, in which "for some value of b" is the
// disjunction of b's two branches. A diagram can grow exponentially, so it has a budget.

const maxDiagramSteps = 500_000 // a fraction of a second

// A branch is a node of the diagram. Nodes 0 and 1 are false and true.
type branch struct{ level, then, otherwise int }

type diagram struct {
	*graph
	branches  []branch
	unique    map[branch]int
	chosen    map[[3]int]int
	variables []circuit.Literal // by level
	built     map[circuit.Literal]int
	steps     int
}

func (g *graph) hasBooleans(l circuit.Literal) bool {
	return g.lastVariable(l) >= len(g.spec.Variables)
}

// withoutBooleans returns the condition that some values of the free Booleans
// satisfy root, or root itself if that needs more than limit nodes.
func (g *graph) withoutBooleans(root circuit.Literal, limit int) circuit.Literal {
	var plain, quantified []circuit.Literal
	for _, l := range g.Conjuncts(root) {
		if g.hasBooleans(l) {
			quantified = append(quantified, l)
		} else {
			plain = append(plain, l)
		}
	}
	// Levels go by first use. Narrow conditions come first, since they put a
	// Boolean next to the comparisons that it is tied to.
	slices.SortStableFunc(quantified, func(a, b circuit.Literal) int {
		return cmp.Compare(len(g.Nodes[a.Node()].Args), len(g.Nodes[b.Node()].Args))
	})
	d := &diagram{
		graph: g, branches: []branch{{level: math.MaxInt}, {level: math.MaxInt}},
		unique: map[branch]int{}, chosen: map[[3]int]int{}, built: map[circuit.Literal]int{},
	}
	parts := make([]int, len(quantified))
	for i, l := range quantified {
		parts[i] = d.build(l)
	}
	all := 1
	for _, part := range parts {
		all = d.ite(part, all, 0)
	}
	all = d.exists(all, map[int]int{0: 0, 1: 1})
	if d.spent() {
		return root
	}
	done := map[int]circuit.Literal{0: circuit.False, 1: circuit.True}
	if result := g.and(append(plain, d.literal(all, done, limit))...); len(done) <= limit && g.size(result) <= limit {
		return result
	}
	return root
}

// spent reports that the budget has run out, after which results mean nothing.
func (d *diagram) spent() bool { return d.steps > maxDiagramSteps }

// build returns the diagram of l. A part without Booleans is a single variable.
func (d *diagram) build(l circuit.Literal) int {
	if l.Negated() {
		return d.ite(d.build(l.Not()), 0, 1)
	}
	result, found := d.built[l]
	if found {
		return result
	}
	if n := d.Nodes[l.Node()]; n.Args != nil && d.hasBooleans(l) {
		result = d.count(n.Need, n.Args)
	} else {
		result = d.branch(branch{len(d.variables), 1, 0})
		d.variables = append(d.variables, l)
	}
	d.built[l] = result
	return result
}

// count returns the diagram of "at least need of args".
func (d *diagram) count(need int, args []circuit.Literal) int {
	parts := make([]int, len(args))
	for i, arg := range args {
		parts[i] = d.build(arg)
	}
	// reached[k] is "at least k of parts[i:]", for each k that can still matter.
	reached := make([]int, need+1)
	reached[0] = 1
	for i, part := range slices.Backward(parts) {
		for k := min(need, len(parts)-i); k >= max(1, need-i) && !d.spent(); k-- {
			reached[k] = d.ite(part, reached[k-1], reached[k])
		}
	}
	return reached[need]
}

func (d *diagram) branch(b branch) int {
	if b.then == b.otherwise {
		return b.then
	}
	id, found := d.unique[b]
	if !found {
		id = len(d.branches)
		d.branches, d.unique[b] = append(d.branches, b), id
	}
	return id
}

// ite returns "if f then g else h".
func (d *diagram) ite(f, g, h int) int {
	d.steps++
	switch {
	case f == 1 || g == h || d.spent():
		return g
	case f == 0:
		return h
	}
	key := [3]int{f, g, h}
	result, found := d.chosen[key]
	if found {
		return result
	}
	level := min(d.branches[f].level, d.branches[g].level, d.branches[h].level)
	then, otherwise := key, key
	for i, id := range key {
		if b := d.branches[id]; b.level == level {
			then[i], otherwise[i] = b.then, b.otherwise
		}
	}
	result = d.branch(branch{level, d.ite(then[0], then[1], then[2]), d.ite(otherwise[0], otherwise[1], otherwise[2])})
	d.chosen[key] = result
	return result
}

func (d *diagram) exists(id int, done map[int]int) int {
	result, found := done[id]
	if found {
		return result
	}
	b := d.branches[id]
	b.then, b.otherwise = d.exists(b.then, done), d.exists(b.otherwise, done)
	if d.Nodes[d.variables[b.level].Node()].IsBoolean() {
		result = d.ite(b.then, 1, b.otherwise)
	} else {
		result = d.branch(b)
	}
	done[id] = result
	return result
}

// literal turns a diagram back into gates. Its result means nothing once it has
// done more than limit branches.
func (d *diagram) literal(id int, done map[int]circuit.Literal, limit int) circuit.Literal {
	result, found := done[id]
	if !found && len(done) <= limit {
		b := d.branches[id]
		result = d.choose(d.variables[b.level], d.literal(b.then, done, limit), d.literal(b.otherwise, done, limit))
		done[id] = result
	}
	return result
}

func (g *graph) choose(condition, then, otherwise circuit.Literal) circuit.Literal {
	switch {
	case then == circuit.True:
		return g.or(condition, otherwise)
	case otherwise == circuit.True:
		return g.or(condition.Not(), then)
	}
	return g.or(g.and(condition, then), g.and(condition.Not(), otherwise))
}
