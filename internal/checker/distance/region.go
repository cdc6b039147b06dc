package distance

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
	"eqtree/internal/exact"
)

const (
	// With more than mostColumns, linear programs cost too much. A part is then its
	// box, less only what one row excludes outright.
	mostColumns = 32
	mostPivots  = mostColumns
)

// A region holds the inputs that reach a leaf, in coordinates of its own.
type region struct {
	box    []cell.Span
	rows   []cell.Row
	inputs []*cell.Affine
	pivots []pivot
	forms  []exact.Vector // of each pivot, over the coordinates before it
}

// A pivot makes the form of a row a coordinate, in place of one that it depends on.
type pivot struct{ row, column int }

// row returns a step over the domain's columns, scaled so that no slope exceeds 1.
func (p *Prover) row(step Step) cell.Row {
	form := p.domain.Rewrite(exact.NewVector(step.Rule))
	steepest := new(big.Int)
	for k := range p.box {
		if form.Num[k].CmpAbs(steepest) > 0 {
			steepest.Abs(&form.Num[k])
		}
	}
	if steepest.Sign() > 0 {
		form.Den = steepest
	}
	row := cell.Positive(cell.NewAffine(form))
	if !step.Then {
		return row.Not()
	}
	return row
}

// place fills in the leaf's region and graph, and reports whether it may hold a point.
// It skips pivots that make no sense, and chooses its own if it is given nil.
func (l *Leaf) place(ctx context.Context, pivots []pivot) bool {
	p, r := l.prover, &l.region
	box, c, inhabited := p.carve(ctx, l.shape.Rows, l.shape.Box)
	if !inhabited {
		return false
	}
	*r = region{box: slices.Clone(box), rows: slices.Clone(l.shape.Rows), inputs: slices.Clone(p.inputs)}
	// The cases of a domain are over its own columns.
	if c != nil && p.domain.IsHull() {
		if pivots == nil {
			pivots = choosePivots(ctx, c, r.rows)
		}
		for _, v := range pivots {
			if v.row < len(r.rows) && v.column < len(box) {
				r.pivot(v, extent(c, l.shape.Rows[v.row].Form))
			}
		}
	}
	inputs := make([]sum, len(r.inputs))
	for i, x := range r.inputs {
		inputs[i] = sumOf(x, r.box)
	}
	l.graph, _ = l.errorGraph(inputs, func(f exact.Vector) sum {
		f = p.domain.Rewrite(f)
		for i, v := range r.pivots {
			f = substitute(f, r.forms[i], v.column)
		}
		return sumOf(cell.NewAffine(f), r.box)
	})
	return true
}

// extent encloses a form on a cell.
func extent(c *cell.Cell, f *cell.Affine) cell.Span {
	lowest, _ := c.Ceiling(cell.Row{Form: f, Negated: true})
	highest, _ := c.Ceiling(cell.Row{Form: f})
	return cell.Span{Lower: -lowest, Upper: highest}
}

// pivot changes one coordinate, given the extent of the new one.
func (r *region) pivot(v pivot, span cell.Span) {
	form := r.rows[v.row].Form.Exact()
	if form.Num[v.column].Sign() == 0 || !(-largest < span.Lower && span.Lower <= span.Upper && span.Upper < largest) {
		return
	}
	r.box[v.column], r.pivots, r.forms = span, append(r.pivots, v), append(r.forms, form)
	for i, row := range r.rows {
		r.rows[i].Form = cell.NewAffine(substitute(row.Form.Exact(), form, v.column))
	}
	for i, x := range r.inputs {
		r.inputs[i] = cell.NewAffine(substitute(x.Exact(), form, v.column))
	}
}

// substitute rewrites g for coordinates in which f takes the place of column k:
// g = (g - ratio·f) + ratio·f, where the ratio leaves the bracket without column k.
func substitute(g, f exact.Vector, k int) exact.Vector {
	if g.Num[k].Sign() == 0 {
		return g
	}
	entries, ratio := g.Rats(), new(big.Rat).Quo(g.At(k), f.At(k))
	for j, entry := range entries {
		entry.Sub(entry, new(big.Rat).Mul(ratio, f.At(j)))
	}
	entries[k] = ratio
	return exact.NewVector(entries)
}

// carve shrinks a finite box around the points in it that satisfy the rows, and reports
// whether there may be any. It returns their cell too, unless the box will do.
func (p *Prover) carve(ctx context.Context, rows []cell.Row, box []cell.Span) (_ []cell.Span, _ *cell.Cell, inhabited bool) {
	if box = slices.Clone(box); !p.domain.Round(box) {
		return nil, nil, false
	}
	var cutting []cell.Row
	for _, r := range rows {
		// Leaving out a row is always sound. One that cuts off next to nothing is not worth
		// a program, unless that may be a whole value of an integer.
		values := rangeOf(r, box)
		if values.Upper < 0 {
			return nil, nil, false
		} else if values.Lower < -1e-9*values.Upper || values.Lower <= 0 && r.Strict && !p.domain.IsHull() {
			cutting = append(cutting, r)
		}
	}
	if len(box) > mostColumns || cutting == nil && p.domain.IsHull() {
		return box, nil, true
	}
	c := boxCell(ctx, box)
	for _, r := range cutting {
		if c.Excludes(r) {
			return nil, nil, false
		}
		c.Push(r)
	}
	if cutting != nil {
		c.Tighten()
	}
	box = c.Shape().Box
	return box, c, !slices.ContainsFunc(box, isEmpty)
}

func isEmpty(span cell.Span) bool { return span.Lower > span.Upper }

func boxCell(ctx context.Context, box []cell.Span) *cell.Cell {
	c := cell.New(ctx, len(box))
	c.Load(cell.Shape{Rows: cell.Sides(box), Box: box})
	return c
}

// rangeOf encloses a row's form on a box, with the row's sign.
func rangeOf(r cell.Row, box []cell.Span) enclose.Interval {
	values, reach := enclose.Exactly(r.Form.Approximate[len(box)]), 1.0
	for k, span := range box {
		values, reach = values.Plus(enclose.Interval(span).Scaled(r.Form.Approximate[k])), max(reach, -span.Lower, span.Upper)
	}
	if values = values.Plus(enclose.Around(0, r.Form.Radius).Scaled(reach)); r.Negated {
		return values.Negated()
	}
	return values
}

func canHalve(box []cell.Span, axis int) bool {
	if axis < 0 || axis >= len(box) {
		return false
	}
	middle := enclose.Interval(box[axis]).Middle()
	return box[axis].Lower < middle && middle < box[axis].Upper
}

// halve returns two boxes that cover one.
func halve(box []cell.Span, axis int) [2][]cell.Span {
	low, high := slices.Clone(box), slices.Clone(box)
	middle := enclose.Interval(box[axis]).Middle()
	low[axis].Upper, high[axis].Lower = middle, middle
	return [2][]cell.Span{low, high}
}
