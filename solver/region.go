package solver

import (
	"context"
	"math/big"
	"math/bits"

	"eqtree/internal/linear"
	"eqtree/internal/pieces"
	"eqtree/lp"
)

// A Region is the part of a domain that lies on a path of rules, and is never
// empty. It is not safe for concurrent use, and its answers mean nothing once
// the context has ended.
//
// A question goes first to the hull, the cell of the path and the domain's convex
// part. Only where that leaves both answers open does it go to the hull's parts
// on either side of the few comparisons that cross it, then to the known convex
// pieces of the domain, and last to the search, which finds a new piece or shows
// that there is none.
//
// Some domains have a layout that spares the search. A finite one answers from its
// points. One with discrete inputs or a long union has all its pieces from the start, and
// one with many holes keeps at each depth only the comparisons that cross the hull.
type Region struct {
	// Counters tally the work so far.
	Counters *pieces.Counters
	// Refined counts the forms that had both signs on the hull but not here. Where the
	// hull is skipped, it counts all that lack a sign.
	Refined int64

	ctx    context.Context
	domain *Domain
	kind   lp.Kind
	hull   *lp.Cell
	form   lp.Form

	inner   follower       // nil unless the domain is finite, or has a span
	carver  *pieces.Carver // nil unless it has an outline
	shedder *shedder       // nil unless it has many sides
	direct  bool           // it has points or parts, and a hull without vertices

	// The rest serves other domains that are not convex.
	search   *pieces.Search // nil until it is needed
	oracle   *pieces.Oracle // nil where it cannot serve
	path     []linear.Row
	levels   []level // level k has the first k rows of the path
	skipped  int     // rows pushed since the hull came to lie inside the domain
	stamps   int64
	searches int64
}

// A follower knows exactly which points of the domain are on the path.
type follower interface {
	Push(row linear.Row)
	Pop()
	Admits(row linear.Row) bool
	SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64)
}

// NewRegion returns the whole domain as a region, or nil if it is empty. Until
// Bind, comparisons that mention outputs are free Booleans.
func (d *Domain) NewRegion(ctx context.Context, kind lp.Kind) *Region {
	r := &Region{ctx: ctx, domain: d, kind: kind, Counters: new(pieces.Counters)}
	if r.hull = r.newCell(d.lower, d.upper, d.rows); r.hull == nil {
		return nil
	}
	r.direct = (d.cloud != nil || d.parts != nil) && d.space.Dim() > cheapHullDim
	switch {
	case d.span != nil:
		if cell := d.newSpanCell(ctx, &r.Counters.Counters); cell != nil { // unless ctx has ended
			r.inner = cell
			return r
		}
		return nil
	case d.cloud != nil && d.cloud.grid.Len() == 0:
		return nil
	case d.cloud != nil:
		r.inner = d.cloud.newSieve()
		return r
	}
	if d.outline != nil {
		if r.carver = d.outline.NewCarver(ctx, d.free); hasManySides(d.space) {
			r.shedder = r.newShedder()
		}
	}
	if len(d.space.Rest) == 0 && !d.space.HasGaps() {
		return r
	}
	r.levels = []level{{prepared: true, hasPieces: true}}
	switch {
	case d.parts != nil:
		r.adopt(d.parts)
	case !d.carved:
		if r.oracle = r.searcher().NewOracle(); r.oracle != nil && r.oracle.Thin && d.space.Dim() > maxThinDim {
			r.oracle = nil
		}
		if r.oracle == nil || r.oracle.Thin {
			r.cover(firstCover)
		}
	}
	if r.settle(); !r.meetsDomain() {
		return nil
	}
	return r
}

// NewBoundingBox returns a convex region that is just the domain's bounding box.
func (d *Domain) NewBoundingBox(ctx context.Context) *Region {
	r := &Region{ctx: ctx, domain: d, kind: lp.Simplex, Counters: new(pieces.Counters)}
	r.hull = r.newCell(d.lower, d.upper, nil)
	return r
}

func (r *Region) newCell(lower, upper []*big.Rat, rows []linear.Row) *lp.Cell {
	cell := lp.NewCell(r.ctx, lower, upper, lp.Options{Kind: r.kind, Counters: &r.Counters.Counters})
	if cell.Confine(rows) >= 0 {
		return nil
	}
	return cell
}

// SignsOf tells, for the wanted ones among forms 64·word to 64·word + 63, which
// are strictly positive somewhere and which strictly negative. A form that has
// only one sign on the hull keeps it even if it vanishes on the region.
func (r *Region) SignsOf(forms *linear.Forms, word int, wanted uint64) (positive, negative uint64) {
	open, direct := wanted, r.skipsHull()
	if !direct {
		positive, negative = r.hull.SignsOf(forms, word, wanted)
		if open = positive & negative; open == 0 || r.convex() {
			return positive, negative
		}
	}
	above, below := r.signsWithin(forms, word, open)
	r.countRefined(bits.OnesCount64(open &^ (above & below)))
	if vanishing := open &^ (above | below); direct && vanishing != 0 {
		positive, negative = r.hull.SignsOf(forms, word, vanishing)
		open = positive & negative
	}
	return positive&^open | above, negative&^open | below
}

// skipsHull reports whether the domain's points or parts answer faster than the hull.
func (r *Region) skipsHull() bool {
	return r.direct || r.shedder != nil && r.hull == r.shedder.full && r.domain.parts != nil && !r.convex()
}

// countRefined leaves out what a span decides, since its domain is convex.
func (r *Region) countRefined(forms int) {
	if r.domain.span == nil {
		r.Refined += int64(forms)
	}
}

// signsWithin returns the signs that forms have on the region itself.
func (r *Region) signsWithin(forms *linear.Forms, word int, open uint64) (positive, negative uint64) {
	if r.inner != nil {
		return r.inner.SignsOf(forms, word, open)
	}
	r.convex()
	consult := func(cell *lp.Cell) (enough bool) {
		above, below := cell.SignsOf(forms, word, open&^(positive&negative))
		positive, negative = positive|above, negative|below
		return open&^(positive&negative) == 0
	}
	promising := func(cell *lp.Cell) bool {
		above, below := cell.SignsOf(forms, word, open&^(positive&negative))
		return above&^positive|below&^negative != 0
	}
	if !r.exploreKnown(promising, consult) {
		for rest := open; rest != 0; rest &= rest - 1 {
			for side, found := range [...]*uint64{&positive, &negative} {
				if bit := rest & -rest; *found&bit == 0 {
					forms.Get(64*word+bits.TrailingZeros64(bit), &r.form)
					if p := r.find(linear.Row{Form: &r.form, Sign: float64(1 - 2*side), Strict: true}); p != nil && r.sync(p) {
						consult(p.cell)
					}
				}
			}
		}
	}
	return positive, negative
}

// exploreKnown shows convex parts of the region to visit until it has seen
// enough. It reports false if parts may remain that only a search can find.
func (r *Region) exploreKnown(promising, visit func(*lp.Cell) bool) bool {
	if r.exploreNearby(promising, visit) {
		return true
	}
	if r.domain.carved && r.domain.parts == nil {
		if _, gaveUp := r.carver.Explore(r.hull, r.top().rest, promising, visit); !gaveUp {
			return true
		}
	}
	complete := true
	for _, m := range r.pieces() {
		if !r.sync(m.piece) {
			continue
		}
		enough, gaveUp := false, false
		if rest := m.rest(); rest == nil {
			enough = visit(m.cell)
		} else {
			enough, gaveUp = r.carver.Explore(m.cell, rest, promising, visit)
		}
		if enough {
			return true
		}
		complete = complete && !gaveUp
	}
	return complete && r.top().complete
}

// Admits reports whether a row holds anywhere on the region.
func (r *Region) Admits(row linear.Row) bool {
	if !r.skipsHull() && !r.hull.Admits(row) {
		return false
	}
	if r.domain.span != nil && !r.hull.Admits(row.Not()) { // it may be a tie, which the span is slow to settle
		return true
	}
	if !r.meetsDomain(row) {
		r.countRefined(1)
		return false
	}
	return true
}

// meetsDomain reports whether the hull holds a point of the domain, on the row if
// there is one, which the hull must admit unless the region skips it.
func (r *Region) meetsDomain(row ...linear.Row) (found bool) {
	if r.inner != nil {
		return len(row) == 0 || r.inner.Admits(row[0])
	}
	if r.convex() {
		return true
	}
	admits := func(cell *lp.Cell) bool { return len(row) == 0 || cell.Admits(row[0]) }
	settled := r.exploreKnown(admits, func(cell *lp.Cell) bool {
		found = admits(cell)
		return found
	})
	return found || !settled && r.find(row...) != nil
}

// Push adds a row, unless that would leave nothing, and reports whether it did.
func (r *Region) Push(row linear.Row) bool {
	if (r.levels != nil || r.inner != nil) && !r.Admits(row) || !r.hull.PushRow(row) {
		return false
	}
	if r.descend(row); r.shedder != nil {
		r.shed(row)
	}
	return true
}

// Split announces the rule f > 0, both of whose sides are known to hold points.
func (r *Region) Split(f *lp.Form) { r.hull.Split(f) }

// Enter pushes one side of f, the rule of the latest Split at this depth.
func (r *Region) Enter(f *lp.Form, then bool) {
	r.descend(linear.Side(f, then))
	if r.hull.Enter(then); r.shedder != nil {
		r.shed(linear.Side(f, then))
	}
}

// Pop undoes the latest Push or Enter.
func (r *Region) Pop() {
	if r.shedder != nil {
		r.unshed()
	}
	r.hull.Pop()
	switch {
	case r.inner != nil:
		r.inner.Pop()
	case r.levels == nil:
	case r.skipped > 0:
		r.skipped--
	default:
		r.path, r.levels = r.path[:len(r.path)-1], r.levels[:len(r.levels)-1]
		if r.search != nil {
			r.search.Forget(len(r.path))
		}
	}
}

// Bind gives the raw outputs their forms on this region, and so applies the
// assumptions about them. It reports whether anything is left, and either way how
// many Pops undo it.
func (r *Region) Bind(outputs []*lp.Form) (pushes int, ok bool) {
	s := r.domain.space
	for _, bound := range r.domain.deferred {
		if !r.Push(bound.Row(outputs)) {
			return pushes, false
		}
		pushes++
	}
	if !s.RestDefers {
		return pushes, true
	}
	// All that was known is of a larger domain, so a level starts afresh.
	r.convex()
	known := r.top().known
	r.hull.Push(r.domain.one, true)
	r.search.Bind(outputs, len(r.path))
	if r.oracle != nil {
		r.oracle.Bind(outputs)
	}
	r.addLevel(linear.Side(r.domain.one, true))
	l := r.top()
	l.prepared, l.hasPieces, l.bound, l.known, l.searches = true, true, true, known, r.searches
	r.settle()
	return pushes + 1, r.meetsDomain()
}

// Extent returns about the least and greatest value of f on the hull. It proves
// nothing.
func (r *Region) Extent(f *lp.Form) (low, high float64) { return r.hull.Extent(f) }
