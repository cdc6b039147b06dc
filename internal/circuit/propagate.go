package circuit

import (
	"math"
	"slices"
)

// This file serves a search that branches on the formula among other things, and
// hands its nodes from worker to worker. Each node carries an Assignment, and a
// Propagator completes it. That is unit propagation, which gini can do as well, but
// gini must replay the whole assignment for each node, through the sorting networks
// of any counts. In BenchmarkPropagate it is about as fast without counts, and ten
// times slower with them. Conflicts that need more than propagation are left to gini.

// An Assignment tells for each literal whether it is known to be true.
type Assignment []bool

// Start returns the assignment that knows only that root is true.
func (c *Circuit) Start(root Literal) Assignment {
	a := make(Assignment, 2*len(c.Nodes))
	a[True], a[root] = true, true
	return a
}

// Known reports whether a has decided the node.
func (a Assignment) Known(node int) bool { return a[2*node] || a[2*node+1] }

// A Propagator works on the assignments of a finished circuit. It is not safe for
// concurrent use.
type Propagator struct {
	nodes []Node
	uses

	quorums []int32 // per literal of a gate
	lacking []int32 // how far each is from its quorum
	pending []Literal
	sorted  []float64
}

// NewPropagator returns a propagator for the circuit as it is now.
func (c *Circuit) NewPropagator() *Propagator {
	p := &Propagator{nodes: c.Nodes, uses: c.uses(), quorums: make([]int32, 2*len(c.Nodes))}
	for i := range c.Nodes {
		n, gate := &c.Nodes[i], LiteralOf(i, true)
		p.quorums[gate], p.quorums[gate.Not()] = int32(n.quorum(gate)), int32(n.quorum(gate.Not()))
	}
	return p
}

// Propagate adds to a what follows gate by gate, and reports false on a conflict.
// It takes time in proportion to the circuit.
func (p *Propagator) Propagate(a Assignment) bool {
	p.lacking, p.pending = append(p.lacking[:0], p.quorums...), p.pending[:0]
	for l, known := range a {
		if known {
			p.pending = append(p.pending, Literal(l))
		}
	}
	for i := 0; i < len(p.pending); i++ {
		l := p.pending[i]
		if a[l.Not()] {
			return false
		}
		p.force(a, l)
		for _, user := range p.usersOf(l.Node()) {
			gate := user.Under(l)
			if p.lacking[gate]--; p.lacking[gate] == 0 {
				p.learn(a, gate)
			} else if a[gate.Not()] {
				p.force(a, gate.Not())
			}
		}
	}
	return true
}

func (p *Propagator) learn(a Assignment, l Literal) {
	if !a[l] {
		a[l], p.pending = true, append(p.pending, l)
	}
}

// force gives a true literal all its open arguments if it can spare none of them.
// An argument that is false, but not yet counted, leads to a conflict later.
func (p *Propagator) force(a Assignment, l Literal) {
	if p.lacking[l.Not()] != 1 {
		return
	}
	for _, arg := range p.nodes[l.Node()].Args {
		if !a.Known(arg.Node()) {
			p.learn(a, arg.Under(l))
		}
	}
}

// Scores holds for each literal how nearly it is true at some point: negative if
// it is false there.
type Scores []float64

// NewScores returns scores in which every literal is true that a does not deny.
// The caller then fills in the atoms.
func (a Assignment) NewScores(storage Scores) Scores {
	storage = slices.Grow(storage[:0], len(a))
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
func (p *Propagator) Choose(a Assignment, scores Scores) (choice Literal, found, missed bool) {
	worst := math.Inf(1)
	for i := range p.nodes {
		if p.nodes[i].Args == nil {
			continue
		}
		required := LiteralOf(i, a[2*i])
		scores[required], scores[required.Not()] = p.score(required, scores), p.score(required.Not(), scores)
		if !a[required] || found && !(scores[required] < worst) {
			continue
		}
		if nearest, open := p.nearest(a, required, scores); open {
			choice, found, worst = nearest, true, scores[required]
		}
	}
	return choice, found, worst < 0
}

// score returns that of the worst argument in the best quorum for l.
func (p *Propagator) score(l Literal, scores Scores) float64 {
	p.sorted = p.sorted[:0]
	for _, arg := range p.nodes[l.Node()].Args {
		p.sorted = append(p.sorted, scores[arg.Under(l)])
	}
	slices.Sort(p.sorted)
	return p.sorted[len(p.sorted)-int(p.quorums[l])]
}

// nearest returns the best open argument of l, unless l has its quorum.
func (p *Propagator) nearest(a Assignment, l Literal, scores Scores) (best Literal, open bool) {
	lacking := p.quorums[l]
	for _, arg := range p.nodes[l.Node()].Args {
		if arg = arg.Under(l); a[arg] {
			lacking--
		} else if !a[arg.Not()] && (!open || scores[arg] > scores[best]) {
			best, open = arg, true
		}
	}
	return best, open && lacking > 0
}
