package pieces

import (
	"context"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/space"
	"eqtree/invariants"
)

// mostOutlined bounds the coefficients of an outline's comparisons, which are dense.
const mostOutlined = 1 << 22

// An Outline is the comparisons of a space, named by number, and its formulas over
// them. Unlike gini it can drop what does not matter in a cell, so it suits domains
// with many sides or holes. Goroutines may share it.
type Outline struct {
	// Rest is what is not convex, Sides is the space's rows, and Whole is both.
	Rest, Sides, Whole *circuit.Residue
	// Comparisons counts those of Rest.
	Comparisons int
	// Thin tells whether two of them can together state an equality.
	Thin bool

	space *space.Space
	names []named
	forms linear.Forms
}

// A named is a comparison, or a free Boolean if its row has no form. Those of one
// direction stand together, the weakest first.
type named struct {
	row   linear.Row
	bound space.Bound // without a direction for one of the space's rows
	chain int
}

// NewOutline returns that of some of a space's formulas, which must mention no deferred or
// folded variable. It returns nil if they are too large, or ctx ends.
func NewOutline(ctx context.Context, s *space.Space, formulas []*invariants.Formula) *Outline {
	c := circuit.New()
	rest := c.Add(invariants.And(formulas...), c.Leaf)
	if (len(c.Nodes)+len(s.Rows))*s.Dim() > mostOutlined {
		return nil
	}
	o, meanings := &Outline{space: s, names: make([]named, 1)}, make([]circuit.Literal, len(c.Nodes))
	var atoms []space.Threshold
	for i := 1; i < len(c.Nodes) && ctx.Err() == nil; i++ {
		if n := &c.Nodes[i]; n.IsBoolean() {
			meanings[i] = o.name(named{})
		} else if !n.IsAtom() {
			continue
		} else if b, constant, truth := s.Compare(n.Formula.Term); constant {
			meanings[i] = circuit.Constant(truth)
		} else {
			atoms = append(atoms, space.NewThreshold(b, circuit.LiteralOf(i, true)))
		}
	}
	o.nameAtoms(ctx, atoms, meanings)
	if ctx.Err() != nil {
		return nil
	}
	var sides []circuit.Literal
	for _, row := range s.Rows {
		sides, meanings = append(sides, c.Leaf(nil)), append(meanings, o.name(named{row: row}))
	}
	convex := c.And(sides...)
	whole := c.And(rest, convex)
	meaning := func(node int) circuit.Literal { return meanings[node] }
	o.Rest, o.Sides, o.Whole = c.Residue(rest, meaning), c.Residue(convex, meaning), c.Residue(whole, meaning)
	o.forms = linear.Forms{Width: s.Dim() + 1, Source: o}
	o.forms.Resize(len(o.names))
	for i, n := range o.names {
		if n.row.Form != nil {
			o.forms.Set(i, n.row.Form)
		}
	}
	return o
}

func (o *Outline) name(n named) circuit.Literal {
	o.names = append(o.names, n)
	return circuit.LiteralOf(len(o.names)-1, true)
}

// nameAtoms gives one name to the atoms that state one bound, or opposite ones.
func (o *Outline) nameAtoms(ctx context.Context, atoms []space.Threshold, meanings []circuit.Literal) {
	space.SortThresholds(atoms)
	var name circuit.Literal
	chain := 0
	for i := 0; i < len(atoms) && ctx.Err() == nil; i++ {
		a := atoms[i]
		if i == 0 || atoms[i-1].Key != a.Key {
			chain++
		} else if atoms[i-1].Strict != a.Strict && atoms[i-1].Value.Cmp(a.Value) == 0 {
			o.Thin = true
		}
		if i == 0 || !atoms[i-1].Equal(a) {
			name = o.name(named{o.space.Template(a.Bound).Row(nil), a.Bound, chain})
			o.Comparisons++
		}
		meanings[a.Literal.Node()] = name.Under(a.Literal)
	}
}

// Exact returns the exact form of the comparison with this name.
func (o *Outline) Exact(name int) exact.Vector { return o.names[name].row.Form.Exact() }

// row returns where a literal of a residue's leaf holds.
func (o *Outline) row(r *circuit.Residue, leaf circuit.Literal) linear.Row {
	row := o.names[r.Leaves[leaf.Node()-1]].row
	if leaf.Negated() {
		return row.Not()
	}
	return row
}

// isGeometric reports whether r has no Booleans, whose names come first.
func (o *Outline) isGeometric(r *circuit.Residue) bool {
	return len(r.Leaves) == 0 || o.names[r.Leaves[0]].row.Form != nil
}

// operands appends what l is the conjunction of, or the disjunction, however deeply
// those are nested. It gives up on parts that are shared too often.
func operands(all []circuit.Literal, r *circuit.Residue, l circuit.Literal, conjunction bool) []circuit.Literal {
	start := len(all)
	all = append(all, l)
	for i, room := start, r.Size(); i < len(all); {
		args, quorum := r.Gate(all[i])
		if room -= len(args); args == nil || room < 0 || conjunction && quorum < len(args) || !conjunction && quorum > 1 {
			i++
			continue
		}
		outer := all[i]
		all = slices.Grow(all, len(args))
		all[i] = args[0].Under(outer)
		for _, arg := range args[1:] {
			all = append(all, arg.Under(outer))
		}
	}
	return all
}
