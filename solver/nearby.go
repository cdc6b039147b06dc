package solver

import (
	"math/bits"

	"eqtree/internal/pieces"
	"eqtree/lp"
)

// Deep in a tree, few of the domain's comparisons still cross the hull. Cutting
// the hull along those few is then far cheaper than a search, but it learns
// nothing, so it gives up after maxCuts. These limits affect speed only.
const (
	maxCuts = 256
	// Flat cells need exact arithmetic, which is cheap only in few dimensions.
	maxThinDim = 6
)

// updateTruths records the comparisons that have one value on the whole hull.
func (r *Region) updateTruths(l *level) {
	o := r.oracle
	open := (1<<uint(o.Forms.Len) - 1) &^ (l.known.True | l.known.False | o.Deferred)
	if open != 0 {
		positive, negative := r.hull.SignsOf(&o.Forms, 0, open)
		open &^= positive & negative
		for ; open != 0; open &= open - 1 {
			i, value := bits.TrailingZeros64(open), positive&open&-open != 0
			if !r.hull.Admits(o.Row(i, !value)) {
				l.known = l.known.With(i, value)
			}
		}
	}
	missing, possible := o.Judge(l.known, r.free())
	l.convex = possible && missing == pieces.Truths{}
}

// free returns the comparisons that count as Booleans here.
func (r *Region) free() uint64 {
	if r.top().bound {
		return 0
	}
	return r.oracle.Deferred
}

// exploreNearby shows visit the hull, cut down to each of its parts that lie in
// the domain, until it has seen enough, and skips what is not promising. It
// reports false if it gave up, or did not try.
func (r *Region) exploreNearby(promising, visit func(*lp.Cell) bool) bool {
	if r.oracle == nil || r.oracle.Thin && r.top().complete {
		return false
	}
	cuts, enough := 0, false
	var explore func(known pieces.Truths)
	explore = func(known pieces.Truths) {
		missing, possible := r.oracle.Judge(known, r.free())
		if !possible || missing == (pieces.Truths{}) {
			enough = possible && visit(r.hull)
			return
		}
		if cuts > 0 && !promising(r.hull) {
			return
		}
		i := bits.TrailingZeros64(missing.True | missing.False)
		wanted := missing.True>>i&1 != 0
		for _, value := range [...]bool{wanted, !wanted} {
			if cuts++; !enough && cuts <= maxCuts && r.hull.PushRow(r.oracle.Row(i, value)) {
				explore(known.With(i, value))
				r.hull.Pop()
			}
		}
	}
	explore(r.top().known)
	return enough || cuts <= maxCuts
}
