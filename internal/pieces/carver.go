package pieces

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// A carver learns nothing from a dead end, so where there can be exponentially many
// it gives up after some cuts. These limits affect speed only.
const (
	leastCuts   = 256
	cutsPerLeaf = 8
	fewFree     = 4 // coordinates, in which planes make only so many cells
)

// A Carver cuts cells along the comparisons of an outline. It belongs to one goroutine.
type Carver struct {
	*Outline
	ctx     context.Context
	few     bool // coordinates are free
	reducer circuit.Reducer
	truths  []circuit.Truth
	asked   []int32 // the places of the leaves that a cell is asked about
	keys    []int32 // and their names
	batch   linear.Forms
	spare   []*circuit.Residue
}

// NewCarver returns one for cells with so many coordinates that are not fixed.
func (o *Outline) NewCarver(ctx context.Context, free int) *Carver {
	return &Carver{Outline: o, ctx: ctx, few: free <= fewFree}
}

// Narrow makes r what is left of from on a cell.
func (c *Carver) Narrow(r, from *circuit.Residue, cell *lp.Cell) {
	c.open(from)
	c.settle(r, from, cell)
}

func (c *Carver) open(r *circuit.Residue) {
	c.truths = c.truths[:0]
	for range r.Leaves {
		c.truths = append(c.truths, circuit.Open)
	}
}

// assume gives a leaf its truth, and so the parallel ones that this implies. Asked
// of a cell that has the leaf's row, they would be ties.
func (c *Carver) assume(r *circuit.Residue, leaf circuit.Literal) {
	i, step, truth := leaf.Node()-1, -1, circuit.Yes
	if leaf.Negated() {
		step, truth = 1, circuit.No
	}
	c.truths[i] = truth
	chain := c.names[r.Leaves[i]].chain
	for i += step; chain > 0 && 0 <= i && i < len(r.Leaves) && c.names[r.Leaves[i]].chain == chain; i += step {
		c.truths[i] = truth
	}
}

// settle asks the cell about the comparisons that have no truth yet, and reduces from to r.
func (c *Carver) settle(r, from *circuit.Residue, cell *lp.Cell) {
	c.asked, c.keys = c.asked[:0], c.keys[:0]
	for i, name := range from.Leaves {
		if c.truths[i] == circuit.Open && c.names[name].row.Form != nil {
			c.asked, c.keys = append(c.asked, int32(i)), append(c.keys, name)
		}
	}
	for start := 0; start < len(c.keys) && c.ctx.Err() == nil; start += 64 {
		keys := c.keys[start:min(start+64, len(c.keys))]
		c.batch.Gather(&c.forms, keys)
		positive, negative := cell.SignsOf(&c.batch, 0, 1<<uint(len(keys))-1)
		for k, name := range keys {
			row, above, below := c.names[name].row, positive>>k&1 != 0, negative>>k&1 != 0
			switch {
			case !below && (!row.Strict || above && !cell.Admits(row.Not())):
				c.truths[c.asked[start+k]] = circuit.Yes
			case !above && (row.Strict || !cell.Admits(row)):
				c.truths[c.asked[start+k]] = circuit.No
			}
		}
	}
	c.reducer.Reduce(r, from, c.truths)
}

func (c *Carver) borrow() *circuit.Residue {
	if len(c.spare) == 0 {
		return new(circuit.Residue)
	}
	r := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	return r
}

// Explore shows visit the cell, cut down to each of its parts on which r holds, until
// visit has seen enough. It skips what is not promising, and tells whether it gave up.
func (c *Carver) Explore(cell *lp.Cell, r *circuit.Residue, promising, visit func(*lp.Cell) bool) (enough, gaveUp bool) {
	cuts := leastCuts + cutsPerLeaf*len(r.Leaves)
	if c.few && c.isGeometric(r) {
		cuts = math.MaxInt
	}
	var explore func(r *circuit.Residue) bool
	explore = func(r *circuit.Residue) bool {
		if r.Root.Node() == 0 {
			return r.Root == circuit.True && visit(cell)
		}
		if !promising(cell) {
			return false
		}
		leaf, rest := choose(r), c.borrow()
		defer func() { c.spare = append(c.spare, rest) }()
		for _, leaf := range [...]circuit.Literal{leaf, leaf.Not()} {
			if cuts--; cuts < 0 || c.ctx.Err() != nil {
				return false
			}
			c.open(r)
			c.assume(r, leaf)
			if row := c.row(r, leaf); row.Form == nil {
				if c.reducer.Reduce(rest, r, c.truths); explore(rest) {
					return true
				}
			} else if cell.PushRow(row) {
				c.settle(rest, r, cell)
				enough := explore(rest)
				if cell.Pop(); enough {
					return true
				}
			}
		}
		return false
	}
	enough = explore(r)
	return enough, !enough && cuts < 0
}

// choose returns a leaf that would help to make r true. It takes a scattered one of many
// conjuncts, since holes that are listed in order would otherwise be cut off one by one.
func choose(r *circuit.Residue) circuit.Literal {
	l := r.Root
	for args, quorum := r.Gate(l); args != nil; args, quorum = r.Gate(l) {
		l = args[scattered(len(args), quorum+len(r.Leaves))].Under(l)
	}
	return l
}

// scattered returns a number below n that looks random.
func scattered(n, seed int) int {
	const goldenRatio = 0x9e3779b9
	return int(uint64(uint32(seed)*goldenRatio) * uint64(n) >> 32)
}

// Tighten pushes up to so many of the comparisons that r needs outright, and makes r what
// is then left. It returns those that it pushed, by name. r is False if one was refused.
func (c *Carver) Tighten(cell *lp.Cell, r *circuit.Residue, most int) (pushed []circuit.Literal) {
	rest := c.borrow()
	defer func() { c.spare = append(c.spare, rest) }()
	var needed []circuit.Literal
	for len(pushed) < most && r.Root.Node() > 0 && c.ctx.Err() == nil {
		needed = slices.DeleteFunc(operands(needed[:0], r, r.Root, true), func(l circuit.Literal) bool {
			return l.Node() > len(r.Leaves) || c.row(r, l).Form == nil
		})
		if len(needed) == 0 {
			break
		}
		leaf := needed[scattered(len(needed), len(r.Leaves))]
		if !cell.PushRow(c.row(r, leaf)) {
			c.reducer.Reduce(r, &circuit.Residue{Root: circuit.False}, nil)
			break
		}
		pushed = append(pushed, nameOf(r, leaf))
		c.open(r)
		c.assume(r, leaf)
		c.settle(rest, r, cell)
		*r, *rest = *rest, *r
	}
	return pushed
}

// nameOf returns a literal of a residue's leaf as one of the leaf's name.
func nameOf(r *circuit.Residue, leaf circuit.Literal) circuit.Literal {
	return circuit.LiteralOf(int(r.Leaves[leaf.Node()-1]), true).Under(leaf)
}
