package solver

import (
	"context"
	"math/big"
	"math/bits"

	"eqtree/internal/linear"
	"eqtree/lp"
	"eqtree/solver/internal/search"
)

// A Region is the part of a domain that lies on a path of rules, and is never
// empty. It is not safe for concurrent use, and its answers mean nothing once
// the context has ended.
//
// A question goes first to the hull, the cell of the path and the domain's convex
// part. Only where that leaves both answers open does it go to the known convex
// pieces of the domain, and last to the search, which finds a new piece or shows
// that there is none.
type Region struct {
	// Counters tally the work so far.
	Counters *search.Counters
	// Refined counts the forms that had both signs on the hull but not here.
	Refined int64

	ctx    context.Context
	domain *Domain
	kind   lp.Kind
	hull   *lp.Cell
	form   lp.Form

	// The rest serves domains that are not convex.
	search   *search.Search
	path     []linear.Row
	levels   []level // level k has the first k rows of the path
	skipped  int     // rows pushed since the hull came to lie inside the domain
	stamps   int64
	searches int64
}

// NewRegion returns the whole domain as a region, or nil if it is empty. Until
// Bind, comparisons that mention outputs are free Booleans.
func (d *Domain) NewRegion(ctx context.Context, kind lp.Kind) *Region {
	r := &Region{ctx: ctx, domain: d, kind: kind, Counters: new(search.Counters)}
	if r.hull = r.newCell(d.space.Lower, d.space.Upper, d.space.Rows); r.hull == nil {
		return nil
	}
	if len(d.space.Rest) == 0 && len(d.space.Integers) == 0 {
		return r
	}
	r.search = search.New(ctx, d.space, r.Counters)
	r.levels = []level{{prepared: true}}
	if !r.cover(firstCover) && len(r.top().pieces) == 0 {
		r.find()
	}
	if len(r.top().pieces) == 0 {
		return nil
	}
	r.settle()
	return r
}

// NewBoundingBox returns a convex region that is just the domain's bounding box.
func (d *Domain) NewBoundingBox(ctx context.Context) *Region {
	r := &Region{ctx: ctx, domain: d, kind: lp.Simplex, Counters: new(search.Counters)}
	r.hull = r.newCell(d.space.Lower, d.space.Upper, nil)
	return r
}

func (r *Region) newCell(lower, upper []*big.Rat, rows []linear.Row) *lp.Cell {
	cell := lp.NewCell(r.ctx, lower, upper, lp.Options{Kind: r.kind, Counters: &r.Counters.Counters})
	for _, row := range rows {
		if !cell.PushRow(row) {
			return nil
		}
	}
	return cell
}

// SignsOf tells, for the wanted ones among forms 64·word to 64·word + 63, which
// are strictly positive somewhere and which strictly negative. A form that has
// only one sign on the hull keeps it even if it vanishes on the region.
func (r *Region) SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	positive, negative = r.hull.SignsOf(forms, word, wanted)
	open := positive & negative
	if open == 0 || r.convex() {
		return positive, negative
	}
	positive, negative = positive&^open, negative&^open
	consult := func(p *piece) {
		if unsure := open &^ (positive & negative); unsure != 0 && r.sync(p) {
			above, below := p.cell.SignsOf(forms, word, unsure)
			positive, negative = positive|above, negative|below
		}
	}
	for _, m := range r.top().pieces {
		consult(m.piece)
	}
	for rest := open; rest != 0 && !r.top().complete; rest &= rest - 1 {
		bit := rest & -rest
		for side, found := range [...]*uint64{&positive, &negative} {
			if *found&bit == 0 {
				forms.Get(64*word+bits.TrailingZeros64(bit), &r.form)
				if p := r.find(linear.Row{Form: &r.form, Sign: float64(1 - 2*side), Strict: true}); p != nil {
					*found |= bit
					consult(p)
				}
			}
		}
	}
	r.Refined += int64(bits.OnesCount64(open &^ (positive & negative)))
	return positive, negative
}

// Admits reports whether a row holds anywhere on the region.
func (r *Region) Admits(row linear.Row) bool {
	if !r.hull.Admits(row) {
		return false
	}
	if r.convex() {
		return true
	}
	for _, m := range r.top().pieces {
		if r.sync(m.piece) && m.cell.Admits(row) {
			return true
		}
	}
	if !r.top().complete && r.find(row) != nil {
		return true
	}
	r.Refined++
	return false
}

// Push adds a row, unless that would leave nothing, and reports whether it did.
func (r *Region) Push(row linear.Row) bool {
	if r.search != nil && !r.Admits(row) || !r.hull.PushRow(row) {
		return false
	}
	r.descend(row)
	return true
}

// Split announces the rule f > 0, both of whose sides are known to hold points.
func (r *Region) Split(f *lp.Form) { r.hull.Split(f) }

// Enter pushes one side of f, the rule of the latest Split at this depth.
func (r *Region) Enter(f *lp.Form, then bool) {
	r.descend(linear.Side(f, then))
	r.hull.Enter(then)
}

// Pop undoes the latest Push or Enter.
func (r *Region) Pop() {
	r.hull.Pop()
	switch {
	case r.search == nil:
	case r.skipped > 0:
		r.skipped--
	default:
		r.path, r.levels = r.path[:len(r.path)-1], r.levels[:len(r.levels)-1]
		r.search.Forget(len(r.path))
	}
}

// Bind gives the raw outputs their forms on this region, and so applies the
// assumptions about them. It reports whether anything is left, and either way how
// many Pops undo it.
func (r *Region) Bind(outputs []*lp.Form) (pushes int, ok bool) {
	s := r.domain.space
	for _, bound := range s.Deferred {
		if !r.Push(s.Row(bound, outputs)) {
			return pushes, false
		}
		pushes++
	}
	if !s.RestDefers {
		return pushes, true
	}
	// All that was known is of a larger domain, so a level starts afresh.
	always := linear.Row{Form: lp.NewForm(make([]*big.Rat, r.domain.Width())), Sign: 1}
	r.hull.PushRow(always)
	r.search.Bind(outputs, len(r.path))
	r.addLevel(always)
	l := r.top()
	l.prepared, l.bound, l.searches = true, true, r.searches
	return pushes + 1, r.find() != nil
}

// Extent returns about the least and greatest value of f on the hull. It proves
// nothing.
func (r *Region) Extent(f *lp.Form) (low, high float64) { return r.hull.Extent(f) }
