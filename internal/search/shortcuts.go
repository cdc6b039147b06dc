package search

import (
	"context"

	"eqtree/internal/bounds"
)

// Bounds may take far longer than going through all the points of a domain, or all the regions
// of a network, whose cost can be told in advance. So the search turns to one of those once it
// has itself cost as much, and then takes at most a few times as long as the better way.
type shortcuts struct {
	*program
	boxes   []bounds.Box
	confirm confirmer
	next    int64 // the work after which they are weighed again
	points  *listing
	census  *census
}

// try reports whether it took a shortcut, whose result is then the search's.
func (s *shortcuts) try(ctx context.Context, work int64, options Options) (result Result, taken bool, err error) {
	// Whatever earlier searches have cost, the root comes first: it may settle a tie that all points share.
	const rootWork, firstWork = 4, 16
	spent := work + options.earlier
	if work < rootWork || spent < max(s.next, firstWork) {
		return Result{}, false, nil
	}
	s.next = spent + spent/2
	if len(s.boxes) == 1 && !options.sliced {
		if s.points == nil {
			s.points = s.newListing(ctx)
		}
		if s.points.reach(ctx, spent) && s.points.cost() <= float64(spent) {
			if options.Budget > 0 {
				options.Budget -= work
			}
			result, err = s.points.search(ctx, s.boxes[0], s.confirm, options)
			result.Work += work
			return result, true, err
		}
	}
	if s.census == nil {
		if s.census = options.unscaled; s.census == nil {
			s.census = s.newCensus(s.boxes, s.confirm)
		}
	}
	if s.census.isWorth(ctx, spent) {
		result, taken, err = s.census.advance(ctx, spent, options.Workers)
		result.Work = work + s.census.done
	}
	return result, taken, err
}
