package pieces

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/linear"
	"eqtree/internal/space"
	"eqtree/lp"
)

// These limits affect speed only.
const (
	// MostParts is about the most that a domain is divided into.
	MostParts = 1 << 14
	// More disjunctions than this, such as holes, would multiply into too many parts.
	mostDisjunctions = 3
	mostTightened    = 32
)

// A Part is a convex set, and what a point of it must still satisfy to lie in the domain.
type Part struct {
	Lower, Upper []*big.Rat
	Rows         []linear.Row
	Rest         *circuit.Residue
}

// Parts returns parts that together are the domain: one for each slice of the grid, if
// there is one, and within it for each alternative of a few disjunctions. They may
// overlap. The outline must be that of the grid's Rest, or without a grid of the space's.
func (o *Outline) Parts(ctx context.Context, grid *space.Grid) []Part {
	count, free := 1, o.space.Dim()
	if grid != nil {
		count, free = grid.Len(), free-len(grid.Coordinates)
	}
	d := &divider{Carver: o.NewCarver(ctx, free), parts: []Part{}}
	for i := 0; i < count && ctx.Err() == nil; i++ {
		if d.box = (box{o.space.Lower, o.space.Upper}).clone(); grid != nil {
			grid.Point(i, d.box.lower)
			grid.Point(i, d.box.upper)
		}
		if o.Whole.Root == circuit.True {
			d.parts = append(d.parts, Part{Lower: d.box.lower, Upper: d.box.upper, Rest: o.Whole})
			continue
		}
		d.cell = lp.NewCell(ctx, d.box.lower, d.box.upper, lp.Options{})
		r := new(circuit.Residue)
		d.Narrow(r, o.Whole, d.cell)
		d.divide(r, MostParts/count)
	}
	return d.parts
}

// A divider goes depth first through the alternatives in one box.
type divider struct {
	*Carver
	box    box
	cell   *lp.Cell
	pushed []circuit.Literal // by name
	parts  []Part
}

// divide adds at most about so many parts of the cell, on which r is left. It keeps r.
func (d *divider) divide(r *circuit.Residue, room int) {
	alternatives := d.alternatives(r, room)
	if alternatives == nil {
		defer d.popTo(len(d.pushed))
		if d.pushed = append(d.pushed, d.Tighten(d.cell, r, mostTightened)...); r.Root != circuit.False {
			d.emit(r)
		}
		return
	}
	depth, assumed := len(d.pushed), new(circuit.Residue)
	for i := 0; i < len(alternatives) && d.ctx.Err() == nil; i++ {
		leaves := alternatives[i]
		// Each point has a first alternative that holds. This keeps the half-planes around a hole apart.
		if i > 0 && len(alternatives[i-1]) == 1 {
			leaves = append(slices.Clip(leaves), alternatives[i-1][0].Not())
		}
		if d.enter(r, leaves) {
			rest := new(circuit.Residue)
			d.reducer.Reduce(assumed, r, d.truths)
			d.Narrow(rest, assumed, d.cell)
			d.divide(rest, room/len(alternatives))
		}
		d.popTo(depth)
	}
}

// enter pushes the leaves and assumes them, unless that leaves nothing.
func (d *divider) enter(r *circuit.Residue, leaves []circuit.Literal) bool {
	for _, leaf := range leaves {
		if !d.cell.PushRow(d.row(r, leaf)) {
			return false
		}
		d.pushed = append(d.pushed, nameOf(r, leaf))
	}
	d.open(r)
	for _, leaf := range leaves {
		d.assume(r, leaf)
	}
	return true
}

func (d *divider) popTo(depth int) {
	for ; len(d.pushed) > depth; d.pushed = d.pushed[:len(d.pushed)-1] {
		d.cell.Pop()
	}
}

// alternatives returns the longest disjunction that r needs, among those that have room and
// whose alternatives are convex, as the comparisons of each. It returns nil if there is none.
func (d *divider) alternatives(r *circuit.Residue, room int) (longest [][]circuit.Literal) {
	isGate := func(l circuit.Literal) bool { return l.Node() > len(r.Leaves) }
	gates := slices.DeleteFunc(operands(nil, r, r.Root, true), func(l circuit.Literal) bool { return !isGate(l) })
	if len(gates) > mostDisjunctions {
		return nil
	}
	for _, gate := range gates {
		options := operands(nil, r, gate, false)
		var all [][]circuit.Literal
		for _, option := range options {
			leaves := operands(nil, r, option, true)
			if slices.ContainsFunc(leaves, func(l circuit.Literal) bool { return isGate(l) || d.row(r, l).Form == nil }) {
				break
			}
			all = append(all, leaves)
		}
		if len(all) == len(options) && len(all) > len(longest) && len(all) <= room {
			longest = all
		}
	}
	return longest
}

// emit adds the cell as a part. A bound on one coordinate goes into its box, where a
// pair of them can fix the coordinate without leaving floats no interior.
func (d *divider) emit(r *circuit.Residue) {
	b := d.box.clone()
	part := Part{Lower: b.lower, Upper: b.upper, Rest: r}
	for _, name := range d.pushed {
		row, bound, coordinate := d.names[name.Node()].row, d.names[name.Node()].bound, -1
		if name.Negated() {
			row = row.Not()
		}
		if bound.Direction != nil {
			if name.Negated() {
				bound = bound.Not()
			}
			var limit *big.Rat
			if coordinate, limit = d.space.Side(bound); coordinate >= 0 && !b.narrow(coordinate, limit, bound.Upper) {
				return
			}
		}
		if coordinate < 0 || row.Strict {
			part.Rows = append(part.Rows, row)
		}
	}
	d.parts = append(d.parts, part)
}
