package search

import (
	"maps"
	"slices"

	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"

	"eqtree/invariants"
	"eqtree/solver/internal/sat"
	"eqtree/solver/internal/space"
)

// A node is a formula with the SAT literal that is true exactly when it is.
type node struct {
	op    invariants.Op
	n     int
	lit   z.Lit
	args  []*node
	holds *constraint // of a comparison that is not constant
	atoms int         // a rough count of the comparisons below
	seen  int         // the last cube that visited it
}

// A skeleton is the Boolean structure of the formulas, with each comparison
// replaced by a variable.
type skeleton struct {
	space   *space.Space
	circuit *logic.C
	sat     *sat.Solver
	root    *node
	bools   map[int]z.Lit
	lower   map[string][]*constraint // by direction, the weakest first
	cubes   int
	clause  []z.Lit
}

func newSkeleton(s *space.Space) *skeleton {
	k := &skeleton{space: s, circuit: logic.NewC(), bools: map[int]z.Lit{}, lower: map[string][]*constraint{}}
	all := invariants.And(s.Rest...)
	nodes := map[*invariants.Formula]*node{}
	all.Walk(func(f *invariants.Formula) { nodes[f] = k.compile(f, nodes) })
	k.root = nodes[all]
	var deferred []z.Lit
	for _, b := range s.Deferred {
		deferred = append(deferred, k.constraintFor(b.Bound).lit)
	}
	k.sat = sat.New(z.Var(k.circuit.Len()))
	k.circuit.ToCnf(k)
	for _, lit := range append(deferred, k.root.lit) {
		k.sat.Add(0, lit)
	}
	// A bound implies the weaker ones of its direction. Said up front, that
	// spares the theory most conflicts.
	for _, key := range slices.Sorted(maps.Keys(k.lower)) {
		for i, c := range k.lower[key][1:] {
			k.sat.Add(0, c.lit.Not(), k.lower[key][i].lit)
		}
	}
	return k
}

// Add takes the circuit's clauses, each ended by z.LitNull.
func (k *skeleton) Add(lit z.Lit) {
	if lit != z.LitNull {
		k.clause = append(k.clause, lit)
		return
	}
	k.sat.Add(0, k.clause...)
	k.clause = nil
}

func (k *skeleton) compile(f *invariants.Formula, nodes map[*invariants.Formula]*node) *node {
	n := &node{op: f.Op, n: f.N}
	var lits []z.Lit
	for _, arg := range f.Args {
		n.args, lits = append(n.args, nodes[arg]), append(lits, nodes[arg].lit)
		n.atoms = min(n.atoms+nodes[arg].atoms, 1<<20)
	}
	slices.SortStableFunc(n.args, func(a, b *node) int { return a.atoms - b.atoms })
	switch c := k.circuit; f.Op {
	case invariants.OpPositive:
		b, constant, truth := k.space.Compare(f.Term)
		if n.lit = c.F; truth {
			n.lit = c.T
		} else if !constant {
			n.holds, n.atoms = k.constraintFor(b), 1
			n.lit = n.holds.lit
		}
	case invariants.OpBool:
		if _, ok := k.bools[f.N]; !ok {
			k.bools[f.N] = c.Lit()
		}
		n.lit = k.bools[f.N]
	case invariants.OpNot:
		n.lit = lits[0].Not()
	case invariants.OpAnd:
		n.lit = c.Ands(lits...)
	case invariants.OpOr:
		n.lit = c.Ors(lits...)
	case invariants.OpIff:
		n.lit = c.Xor(lits[0], lits[1]).Not()
	case invariants.OpAtMost:
		n.lit = c.CardSort(append(lits, c.F)).Leq(f.N)
	}
	return n
}

// constraintFor gives equal bounds one SAT variable, which stands for the lower
// bound of the pair.
func (k *skeleton) constraintFor(b space.Bound) *constraint {
	if b.Upper {
		return k.constraintFor(b.Not()).not
	}
	known := k.lower[b.Key]
	i, found := slices.BinarySearchFunc(known, b, func(c *constraint, b space.Bound) int { return c.bound.Compare(b) })
	if found {
		return known[i]
	}
	c := newConstraint(k.space, b, k.circuit.Lit())
	c.not = newConstraint(k.space, b.Not(), c.lit.Not())
	c.not.not = c
	k.lower[b.Key] = slices.Insert(known, i, c)
	return c
}

// cube returns comparisons that, with the model's Booleans, make the formulas
// true whatever the others do. Few comparisons make a large piece.
func (k *skeleton) cube() (cube []*constraint) {
	k.cubes++
	var justify func(n *node)
	justify = func(n *node) {
		if n.seen == k.cubes || n.atoms == 0 {
			return
		}
		n.seen = k.cubes
		truth := k.sat.Value(n.lit)
		if c := n.holds; c != nil {
			if !truth {
				c = c.not
			}
			if c.seen != k.cubes {
				c.seen, cube = k.cubes, append(cube, c)
			}
			return
		}
		count, value, either := n.reasons(truth)
		for _, arg := range n.args {
			if count > 0 && (either || k.sat.Value(arg.lit) == value) {
				justify(arg)
				count--
			}
		}
	}
	justify(k.root)
	return cube
}

// reasons returns how many arguments of which value give a node its truth.
func (n *node) reasons(truth bool) (count int, value, either bool) {
	switch {
	case n.op == invariants.OpAnd && !truth, n.op == invariants.OpOr && truth:
		return 1, truth, false
	case n.op == invariants.OpAtMost && truth:
		return len(n.args) - n.n, false, false
	case n.op == invariants.OpAtMost:
		return n.n + 1, true, false
	}
	return len(n.args), false, true
}
