package pieces

import (
	"context"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/space"
	"eqtree/invariants"
)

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
	cubes int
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
	constants, known := map[circuit.Literal]circuit.Literal{}, map[space.BoundKey]*constraint{}
	for i := 0; i < len(c.Nodes) && ctx.Err() == nil; i++ { // Solve fails once the context has ended
		leaf := circuit.LiteralOf(i, true)
		if b, isNamed := named[leaf]; isNamed {
			k.meanings[i] = k.constraintFor(b, leaf, known)
		} else if n := &c.Nodes[i]; n.IsAtom() {
			if b, constant, truth := s.Compare(n.Formula.Term); constant {
				constants[leaf] = circuit.Constant(truth)
			} else {
				k.meanings[i] = k.constraintFor(b, leaf, known)
			}
		}
	}
	k.sat = c.NewSolver(func(leaf circuit.Literal) circuit.Literal {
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
	if ctx.Err() == nil {
		k.orderBounds()
	}
	return k
}

// orderBounds says that a bound implies the weaker ones of its direction. Said up
// front, that spares the theory most conflicts.
func (k *skeleton) orderBounds() {
	slices.SortFunc(k.lower, func(a, b *constraint) int { return a.bound.Order(b.bound) })
	for i := 1; i < len(k.lower); i++ {
		if weaker, c := k.lower[i-1], k.lower[i]; weaker.bound.Key == c.bound.Key {
			k.sat.Add(0, c.lit.Not(), weaker.lit)
		}
	}
}

// constraintFor returns the constraint of a bound. If that is new, lit stands for it.
func (k *skeleton) constraintFor(b space.Bound, lit circuit.Literal, known map[space.BoundKey]*constraint) *constraint {
	if b.Upper {
		return k.constraintFor(b.Not(), lit.Not(), known).not
	}
	key := b.Identity()
	if known[key] == nil {
		c := newConstraint(k.space, b, lit)
		c.not = newConstraint(k.space, b.Not(), lit.Not())
		c.not.not = c
		known[key], k.lower = c, append(k.lower, c)
	}
	return known[key]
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
	return cube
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
