package simplify

import (
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/simplify/oblique"
)

// boundLeaves finds each rounded leaf's largest error, and proves as low a bound as it can.
func (w *worker) boundLeaves(root *oblique.Node, points []*oblique.Point) ([]*claim, error) {
	const spread, attacks = 4000, 4
	w.Progress(-1, "looking for the largest errors")
	looking, cancel := w.until(0.25)
	defer cancel()
	w.Stop = ended(looking)
	far, err := w.askAll(w.sampler.Spread(w.seeds, spread, w.Stop))
	if err != nil {
		return nil, err
	}
	cells := oblique.Cell{Node: root, Points: far}.Cut(1)
	near := oblique.Cell{Node: root, Points: points}.Cut(1)
	if err := w.startProofs(min(len(cells), 2)); err != nil {
		return nil, err
	}
	claims := make([]*claim, len(cells))
	if err := w.each(len(cells), func(w *worker, i int) error {
		c := &cells[i]
		if _, worst := w.Worst(c.Node, near[i].Points); worst != nil {
			c.Points = append(slices.Clip(c.Points), worst)
		}
		for range attacks {
			w.fill(c, w.pointsPerLeaf())
			w.attack(c)
		}
		claims[i] = w.newClaim(*c)
		return nil
	}); err != nil {
		return nil, err
	}
	return claims, w.tighten(claims)
}

// tighten lowers the bounds, the largest above all, until they are close to the errors
// seen. With a deadline it uses the time that is left, and else a fixed amount of work.
func (w *worker) tighten(claims []*claim) error {
	const timeShare = 0.85
	ctx, cancel := w.until(timeShare)
	defer cancel()
	allowed := w.usualWork()
	if _, limited := w.ctx.Deadline(); limited {
		allowed = mostWork
	}
	for ctx.Err() == nil {
		chosen, largest := loosest(claims)
		left := allowed
		for _, c := range claims {
			left -= c.work
		}
		if len(chosen) == 0 || left <= 0 {
			break
		}
		w.Progress(-1, "tightening the bound: "+display.Float(largest))
		if err := w.each(len(chosen), func(_ *worker, i int) error {
			return chosen[i].step(ctx, chosen[i].target(), left/int64(len(chosen)))
		}); err != nil {
			return err
		}
	}
	return w.ctx.Err()
}

// Work is counted in the engine's units. The usual amount takes some seconds, and the most
// bounds the memory of the proofs.
const briefWork, usualWork, mostWork = 5000, 200_000, 20_000_000

// usualWork is less for a large network, where each unit takes longer.
func (j *job) usualWork() int64 { return usualWork / (1 + j.weights()/200_000) }

// workPerPart is about the cost of a part in the checker's prover.
func (j *job) workPerPart() int64 { return 1 + min(j.weights(), 200_000)/40_000 }

func (j *job) weights() (n int64) {
	for i := range j.function.Nodes {
		n += int64(len(j.function.Nodes[i].Argument.Weights))
	}
	return n
}

// target is the bound that would be tight.
func (c *claim) target() float64 {
	const slack, least = 1.01, 1e-9
	return rounded(max(slack*c.seen(), least*c.w.Unit), 1)
}

// loosest returns the claims to work on next, and the largest bound of all. The others
// follow those with the largest bounds at a distance.
func loosest(claims []*claim) (chosen []*claim, largest float64) {
	const near, lag = 0.9, 8
	var open []*claim
	var largestOpen float64
	var mostWork int64
	for _, c := range claims {
		if largest = max(largest, c.bound()); c.bound() > c.target() && !c.stuck {
			open, largestOpen, mostWork = append(open, c), max(largestOpen, c.bound()), max(mostWork, c.work)
		}
	}
	return slices.DeleteFunc(open, func(c *claim) bool { return c.bound() < near*largestOpen && lag*c.work > mostWork }), largest
}
