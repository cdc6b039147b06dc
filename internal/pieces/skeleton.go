package pieces

import (
	"context"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/space"
	"eqtree/invariants"
)

// A longer cube keeps only the tightest of its parallel comparisons. This affects
// speed only.
const shortCube = 64

// A skeleton is the Boolean structure of a space's formulas, in gini's hands. Atoms
// that state the same bound, or opposite ones, are one variable there.
type skeleton struct {
	space     *space.Space
	nodes     []circuit.Node
	sat       *circuit.Solver
	explainer *circuit.Explainer
	roots     []circuit.Literal
	// meanings holds for each atom the constraint that says it is true, or nil if
	// the space leaves it one truth.
	meanings []*constraint
	// lower holds one constraint of each opposite pair, by direction, the weakest first.
	lower []*constraint
	cubes uint32
}

// skeletonOf returns the skeleton of what is not convex in a space.
func skeletonOf(ctx context.Context, s *space.Space) *skeleton {
	c := circuit.New()
	root := c.Add(invariants.And(s.Rest...), c.Leaf)
	deferred := map[circuit.Literal]space.Bound{}
	roots := []circuit.Literal{root}
	for _, t := range s.Deferred {
		roots = append(roots, c.Leaf(nil))
		deferred[roots[len(roots)-1]] = t.Bound
	}
	return newSkeleton(ctx, s, c, roots, deferred)
}

// newSkeleton requires the roots of a circuit to hold. named gives their bounds to
// the leaves that have no formula.
func newSkeleton(ctx context.Context, s *space.Space, c *circuit.Circuit, roots []circuit.Literal, named map[circuit.Literal]space.Bound) *skeleton {
	k := &skeleton{space: s, nodes: c.Nodes, roots: roots, meanings: make([]*constraint, len(c.Nodes))}
	constants := map[circuit.Literal]circuit.Literal{}
	atoms := make([]space.Threshold, 0, len(c.Nodes))
	for i := 0; i < len(c.Nodes) && ctx.Err() == nil; i++ { // Solve fails once the context has ended
		leaf := circuit.LiteralOf(i, true)
		if b, isNamed := named[leaf]; isNamed {
			atoms = append(atoms, space.NewThreshold(b, leaf))
		} else if n := &c.Nodes[i]; n.IsAtom() {
			if b, constant, truth := s.Compare(n.Formula.Term); constant {
				constants[leaf] = circuit.Constant(truth)
			} else {
				atoms = append(atoms, space.NewThreshold(b, leaf))
			}
		}
	}
	if ctx.Err() == nil {
		k.merge(atoms)
	}
	k.sat = c.NewSolver(ctx, func(leaf circuit.Literal) circuit.Literal {
		if meaning := k.meanings[leaf.Node()]; meaning != nil {
			return meaning.lit
		}
		if constant, is := constants[leaf]; is {
			return constant
		}
		return leaf
	})
	k.explainer = c.NewExplainer(k.sat.Holds)
	for _, root := range roots {
		k.sat.Add(0, root)
	}
	// A bound implies the weaker ones of its direction. Said up front, that spares
	// the theory most conflicts.
	for i := 1; i < len(k.lower); i++ {
		if weaker, c := k.lower[i-1], k.lower[i]; weaker.chain == c.chain {
			k.sat.Add(0, c.lit.Not(), weaker.lit)
		}
	}
	return k
}

// merge gives the atoms their meanings. Of those with one bound, the first stands for all.
func (k *skeleton) merge(atoms []space.Threshold) {
	space.SortThresholds(atoms)
	var chain int32
	for i, a := range atoms {
		if i > 0 && atoms[i-1].Key != a.Key {
			chain += 2
		}
		if i == 0 || !atoms[i-1].Equal(a) {
			c, not := newConstraint(k.space, a.Bound, a.Literal), newConstraint(k.space, a.Not(), a.Literal.Not())
			c.not, c.chain, c.rank = &not, chain, int32(i)
			not.not, not.chain, not.rank = &c, chain+1, -int32(i)
			k.lower = append(k.lower, &c)
		}
		c := k.lower[len(k.lower)-1]
		if a.Literal.Negated() {
			c = c.not
		}
		k.meanings[a.Literal.Node()] = c
	}
}

// cube returns comparisons that, with the model's Booleans, make the formulas and
// the assumed literals true.
func (k *skeleton) cube(assumed ...circuit.Literal) (cube []*constraint) {
	k.cubes++
	k.explainer.Explain(append(slices.Clip(k.roots), assumed...), func(atom circuit.Literal) {
		c := k.meanings[atom.Node()]
		if c != nil && atom.Negated() {
			c = c.not
		}
		if c != nil && c.seen != k.cubes {
			c.seen, cube = k.cubes, append(cube, c)
		}
	})
	if len(cube) <= shortCube {
		return cube
	}
	tightest := map[int32]*constraint{}
	for _, c := range cube {
		if other := tightest[c.chain]; other == nil || c.rank > other.rank {
			tightest[c.chain] = c
		}
	}
	return slices.DeleteFunc(cube, func(c *constraint) bool { return tightest[c.chain] != c })
}

// trueBooleans lists the free Booleans that the model makes true.
func (k *skeleton) trueBooleans() (indices []int) {
	for i := range k.nodes {
		if n := &k.nodes[i]; n.IsBoolean() && k.sat.Holds(circuit.LiteralOf(i, true)) {
			indices = append(indices, n.Formula.N)
		}
	}
	return indices
}
