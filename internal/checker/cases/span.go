package cases

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/exact"
	"eqtree/invariants"
)

// These limits affect speed only.
const (
	leastSpanned      = 48 // columns
	leastPerDirection = 6
	fineInteger       = 16 // values, at which a span may treat it as a real number until it needs a point
	mostEquations     = 6
)

// A span stands between a convex domain of many inputs and a few columns, each of which is a
// linear function of the inputs: its direction. The hull only encloses the directions' values.
// What lies in it but outside the domain is refuted by multipliers that are confirmed on the
// inputs' own box.
type span struct {
	wide       *Domain // prepared, and so without its dense rows
	directions []*cell.Affine
	forms      []exact.Vector
}

// NewSpanned is New for a caller that derives all from so many forms over the inputs. If
// the result has Spanning forms, its Input and Rewrite must not be used.
func NewSpanned(spec *invariants.Spec, count int, form func(i int) exact.Vector) *Domain {
	wide, rest := prepare(spec, nil)
	if wide.Columns < max(leastSpanned, leastPerDirection*(count+len(rest))) || len(wide.box) > wide.Columns || slices.ContainsFunc(wide.integers, wide.isCoarse) ||
		slices.ContainsFunc(wide.box, func(s cell.Span) bool { return !(s.Lower < s.Upper) }) ||
		slices.ContainsFunc(rest, func(c conjunct) bool { return c.formula.Op != invariants.OpPositive }) {
		return wide.finish(rest)
	}
	var all []exact.Vector
	for i := range count {
		all = append(all, wide.Rewrite(form(i)))
	}
	for _, c := range rest {
		all = append(all, wide.form(c.formula.Term).Exact())
	}
	s := &span{wide: wide}
	if all = s.express(all); len(s.directions) == 0 {
		return wide.finish(rest)
	}
	d := &Domain{Columns: len(s.directions), spec: spec, axes: wide.axes, integers: wide.integers, span: s}
	for k := range s.directions {
		d.boundDirection(k)
	}
	d.Hull.Box, d.bounds, d.root, s.forms = d.box, len(d.Hull.Rows), d.constant(true), all[:count]
	for i, c := range rest {
		d.addRow(cell.Row{Form: cell.NewAffine(all[count+i]), Negated: !c.truth, Strict: c.truth})
	}
	return d
}

// isCoarse reports whether an integer has a column and few values.
func (d *Domain) isCoarse(v int) bool {
	a := &d.axes[v]
	return a.column >= 0 && (d.box[a.column].Upper-d.box[a.column].Lower)*exact.Down(a.scale) < fineInteger
}

// Spanning returns the forms that NewSpanned took, over the columns, or nil if the columns are inputs.
func (d *Domain) Spanning() []exact.Vector {
	if d.span == nil {
		return nil
	}
	return d.span.forms
}

// express rewrites each form as a multiple of one direction and a constant. Parallel forms share theirs.
func (s *span) express(forms []exact.Vector) []exact.Vector {
	n := s.wide.Columns
	entries := make([][]*big.Rat, len(forms))
	for i, f := range forms {
		entries[i] = make([]*big.Rat, len(forms))
		lead := slices.IndexFunc(f.Num[:n], func(x big.Int) bool { return x.Sign() != 0 })
		if lead < 0 {
			continue
		}
		k := slices.IndexFunc(s.directions, func(d *cell.Affine) bool { return areParallel(f.Num[:n], d.Exact().Num[:n], lead) })
		if k < 0 {
			k, s.directions = len(s.directions), append(s.directions, cell.NewAffine(directionOf(f)))
		}
		entries[i][k] = new(big.Rat).Quo(f.At(lead), s.directions[k].Exact().At(lead))
	}
	short := make([]exact.Vector, len(forms))
	for i, f := range forms {
		short[i] = exact.NewVector(append(entries[i][:len(s.directions)], f.At(n)))
	}
	return short
}

// areParallel takes a place at which a is not zero, and a b that is not zero everywhere.
func areParallel(a, b []big.Int, lead int) bool {
	var x, y big.Int
	for i := range a {
		if x.Mul(&a[i], &b[lead]).Cmp(y.Mul(&b[i], &a[lead])) != 0 {
			return false
		}
	}
	return true
}

// directionOf returns the slopes of f, scaled to a sum of magnitudes near 1.
func directionOf(f exact.Vector) exact.Vector {
	slopes, size := f.Num[:len(f.Num)-1], new(big.Int)
	for i := range slopes {
		size.Add(size, new(big.Int).Abs(&slopes[i]))
	}
	return exact.Vector{Num: append(slices.Clone(slopes), big.Int{}), Den: new(big.Int).Lsh(big.NewInt(1), uint(size.BitLen()))}
}

// boundDirection adds the range of column k, as a span of the box and as rows.
func (d *Domain) boundDirection(k int) {
	span := cell.Span{Lower: math.Inf(-1), Upper: math.Inf(1)}
	for _, upper := range []bool{false, true} {
		end := endOf(d.span.directions[k].Exact(), d.span.wide.box, upper)
		if end == nil {
			continue
		} else if upper {
			span.Upper = exact.Up(end)
		} else {
			span.Lower = exact.Down(end)
		}
		entries := make([]*big.Rat, d.Columns+1)
		entries[k], entries[d.Columns] = big.NewRat(1, 1), end.Neg(end)
		d.addRow(cell.Row{Form: cell.NewAffine(exact.NewVector(entries)), Negated: upper})
	}
	d.box = append(d.box, span)
}

// endOf returns the least or the greatest value of a direction on a box, or nil if there is none.
func endOf(direction exact.Vector, box []cell.Span, upper bool) *big.Rat {
	corner := make([]exact.Dyadic, len(box)+1)
	for i, span := range box {
		x := span.Lower
		if sign := direction.Num[i].Sign(); sign == 0 {
			continue
		} else if (sign > 0) == upper {
			x = span.Upper
		}
		if math.IsInf(x, 0) {
			return nil
		}
		corner[i].SetFloat(x)
	}
	at := exact.DyadicVector(corner)
	return new(big.Rat).SetFrac(exact.Dot(direction.Num, at.Num), new(big.Int).Mul(direction.Den, at.Den))
}

// lift returns a form over the columns as one over the inputs' own.
func (s *span) lift(f exact.Vector) exact.Vector {
	n := s.wide.Columns
	vectors := make([]exact.Vector, len(s.directions), len(s.directions)+1)
	for k, d := range s.directions {
		vectors[k] = d.Exact()
	}
	one := exact.Vector{Num: make([]big.Int, n+1), Den: big.NewInt(1)}
	one.Num[n].SetInt64(1)
	return exact.Combine(f.Rats(), append(vectors, one))
}

// refuteInSpan is refute for a domain with a span.
func (s *Search) refuteInSpan() bool {
	rows := s.Cell.Shape().Rows
	multipliers, blend := s.searchCorners(rows, leastRoom)
	switch {
	case multipliers != nil && s.Cell.Separates(multipliers, s.span.directions, s.span.wide.box):
		return true
	case !s.thorough:
		if blend != nil {
			s.remember(s.corners.Image(blend))
		}
		return false
	}
	if s.witness = s.confirm(rows, s.pointIn(rows, mostEquations)); s.witness != nil {
		return false
	} else if _, empty := s.Cell.Point(); empty || s.ctx.Err() != nil {
		return empty
	}
	// It is a tie with the box, which takes all the inputs.
	whole := New(s.spec)
	shape := cell.Shape{Rows: slices.Clip(whole.Hull.Rows), Box: whole.Hull.Box}
	for _, r := range rows {
		shape.Rows = append(shape.Rows, cell.Row{Form: cell.NewAffine(s.span.lift(r.Form.Exact())), Negated: r.Negated, Strict: r.Strict})
	}
	witness, empty := whole.NewSearch(s.ctx).Find(shape, nil)
	s.witness = witness
	return empty
}

// confirm returns the witness at a point over the inputs' columns, if that meets the rows and
// the assumptions.
func (s *Search) confirm(rows []cell.Row, point []*big.Rat) *Witness {
	if point == nil {
		return nil
	}
	image := s.span.image(point)
	if slices.ContainsFunc(rows, func(r cell.Row) bool { return !r.HoldsAt(r.Form.Exact().Eval(image).Sign()) }) {
		return nil
	}
	w, whole := &Witness{Bools: make([]bool, len(s.spec.Bools))}, exact.NewVector(append(point, big.NewRat(1, 1))).Num
	for v := range s.axes {
		w.Values = append(w.Values, s.value(v, whole))
	}
	if !s.Holds(w.Values, w.Bools) {
		return nil
	}
	return w
}

// image returns the columns at a point over the inputs' own.
func (s *span) image(point []*big.Rat) (columns []*big.Rat) {
	at := exact.NewVector(point)
	for _, d := range s.directions {
		f := d.Exact()
		columns = append(columns, new(big.Rat).SetFrac(exact.Dot(at.Num, f.Num), new(big.Int).Mul(f.Den, at.Den)))
	}
	return columns
}
