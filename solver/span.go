package solver

import (
	"context"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/internal/span"
)

// A span pays where it has few directions, for many coordinates. These limits affect speed only.
const (
	leastSpanned      = 48
	mostDirections    = 32
	leastPerDirection = 6
)

// Spanned returns a domain in few coordinates, whose inputs are the values that these forms
// over the inputs take together. It returns nil where that would not pay, if d is not a bounded
// convex set with an interior, or if ctx ends.
func (d *Domain) Spanned(ctx context.Context, forms []exact.Vector) *Domain {
	s := d.space
	if count := len(forms) + len(s.Rows) + len(s.Deferred); count > mostDirections || s.Dim() < max(leastSpanned, leastPerDirection*count) ||
		len(s.Rest) > 0 || s.HasGaps() {
		return nil
	}
	var all []exact.Vector
	for _, f := range forms {
		all = append(all, d.Form(f))
	}
	for _, row := range s.Rows {
		all = append(all, row.Form.Exact())
	}
	for _, t := range s.Deferred {
		all = append(all, t.Base().Exact())
	}
	e := *d
	if e.span = span.New(ctx, s.Lower, s.Upper, all, mostDirections); e.span == nil {
		return nil
	}
	shorten := func(f *linear.Form) *linear.Form { return linear.FromExact(e.span.Form(f.Exact())) }
	e.lower, e.upper, e.rows, e.deferred, e.one = e.span.Lower, e.span.Upper, nil, nil, shorten(d.one)
	for _, row := range s.Rows {
		e.rows = append(e.rows, linear.Row{Form: shorten(row.Form), Sign: row.Sign, Strict: row.Strict})
	}
	for _, t := range s.Deferred {
		e.deferred = append(e.deferred, t.WithBase(shorten(t.Base())))
	}
	coordinates := make([]int, e.span.Dim())
	for c := range coordinates {
		coordinates[c] = c
	}
	e.placeInputs(ctx, len(forms), func(i int) ([]int, []*big.Rat) { return coordinates, e.span.Form(all[i]).Rats() })
	if e.newSpanCell(ctx, new(linear.Counters)) == nil || ctx.Err() != nil {
		return nil
	}
	return &e
}

// newSpanCell returns the span's cell within the rows, or nil if that has no interior. On a
// flat domain, a form could have one sign on the span's hull and yet vanish.
func (d *Domain) newSpanCell(ctx context.Context, counters *linear.Counters) *span.Cell {
	cell := d.span.NewCell(ctx, counters)
	for _, row := range d.rows {
		if !cell.Admits(linear.Row{Form: row.Form, Sign: row.Sign, Strict: true}) {
			return nil
		}
		cell.Push(row)
	}
	return cell
}
