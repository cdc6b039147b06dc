package loop

import (
	"eqtree/internal/flow"
	"eqtree/internal/plant"
)

// A bisection follows the start set to the end of a claim's window, and halves each part on
// which that fails. The error of a form shrinks with the square of its radius, so this wins
// wherever the window is finite and little is chosen on the way.
type bisection struct {
	*job
	claim plant.Claim
	queue []part // breadth first
	// hopeless tells that a single start has failed, as it does at a tie or under wide choices.
	hopeless bool
	last     ending // of the latest failure
	latest   int    // the last step that a piece which did not fail got to
	forked   bool
	counted  bool // some piece got to the window
}

// A part is a box of starts, on which the claim holds before some step.
type part struct {
	box
	step int
}

const (
	mostParts = 1 << 21
	mostForks = 256
	batch     = 64 // of tasks. It must not depend on the workers
)

func (j *job) newBisection(c plant.Claim) *bisection {
	return &bisection{job: j, claim: c, queue: []part{{box: j.Start.Box}}}
}

func (b *bisection) isProved() bool { return len(b.queue) == 0 }

// provedBefore returns the step before which the claim is known not to fail.
func (b *bisection) provedBefore() int {
	step := plant.Never
	for _, p := range b.queue {
		step = min(step, p.step)
	}
	return step
}

// try follows one box of starts, and returns the side to halve if that fails.
func (j *job) try(s *flow.Stepper, starts box, c *course) (end ending, side int) {
	s.Precision = precisionFor(starts, j.Start.Box)
	piece := s.Start(starts)
	clear(s.Space().Blame)
	end = j.follow(s, piece, c)
	return end, blamedSide(s, starts, j.Start.Box)
}

// work returns some of the boxes that failed.
func (b *bisection) work(budget int64, mostError []float64) (failed []box) {
	c := &course{menu: []box{b.Choices.Box}, mostForks: mostForks, budget: budget, mostError: mostError}
	for left := budget; left > 0 && len(b.queue) > 0 && !b.hopeless && b.ctx.Err() == nil; {
		parts := b.queue[:min(batch, len(b.queue))]
		ends, sides := make([]ending, len(parts)), make([]int, len(parts))
		left -= b.each(b.claim, len(parts), func(k, _ int, s *flow.Stepper) { ends[k], sides[k] = b.try(s, parts[k].box, c) })
		b.queue = b.queue[len(parts):]
		for k, end := range ends {
			p := part{parts[k].box, max(parts[k].step, end.step)}
			switch b.forked = b.forked || end.forked; {
			case end.isFine():
				b.latest, b.counted = max(b.latest, end.step), b.counted || end.counted
			case end.paused || end.Outcome == flow.Stopped:
				b.queue = append(b.queue, p)
			case sides[k] < 0 || len(b.queue) > mostParts:
				b.queue, b.last, b.hopeless, failed = append(b.queue, p), end, true, append(failed, p.box)
			default:
				lower, upper := p.halve(sides[k], b.Start.Whole[sides[k]])
				b.queue, b.last, failed = append(b.queue, part{lower, p.step}, part{upper, p.step}), end, append(failed, p.box)
			}
		}
		failed = failed[max(0, len(failed)-batch):]
	}
	if len(failed) > 0 && !b.isProved() && budget > 8*firstBudget {
		b.probe(failed[len(failed)-1], c)
	}
	return failed
}

// probe follows the middle of a box alone. If even that fails in a finite window, halving is no cure.
func (b *bisection) probe(starts box, c *course) {
	middle := emptyBox(len(starts))
	middle.addPoint(b.middleOf(starts))
	b.each(b.claim, 1, func(_, _ int, s *flow.Stepper) {
		if end, _ := b.try(s, middle, c); end.Outcome != flow.Fine && end.Outcome != flow.Stopped && end.step <= 2*b.provedBefore()+1 {
			b.hopeless, b.last = true, end
		}
	})
}

// middleOf returns a start with few digits near the middle of a box.
func (j *job) middleOf(starts box) []float64 {
	x := make([]float64, len(starts))
	for i, side := range starts {
		x[i] = j.Start.Clamp(i, plant.Short(side.Middle(), side.Width()/100))
	}
	return x
}
