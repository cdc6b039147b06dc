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
	account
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
	taskWork  = 4
	mostHints = 64
)

// forksOfBox returns how many a box may have before it is halved. The more sides it has, the fewer
// forks does one halving spare.
func (j *job) forksOfBox() int {
	sides := 0
	for i := range j.Start.Box {
		if box(j.Start.Box).canHalve(i) {
			sides++
		}
	}
	return 16 << (3 * min(max(sides-1, 0), 3))
}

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
	s.Work += taskWork
	s.Precision = precisionFor(starts, j.Start.Box)
	piece := s.Start(starts)
	clear(s.Space().Blame)
	end = j.follow(s, piece, c)
	return end, blamedSide(s, starts, j.Start.Box)
}

// work returns some of the boxes that failed.
func (b *bisection) work(budget int64, seen *survey) (failed []box) {
	c := &course{menu: []box{b.Choices.Box}, mostForks: b.forksOfBox(), budget: budget, mostError: seen.mostError(), lastStep: seen.lastStep(&b.claim)}
	for b.credit += budget; b.affordable(len(b.queue)) > 0 && !b.hopeless && b.ctx.Err() == nil; {
		parts := b.queue[:b.affordable(len(b.queue))]
		ends, sides := make([]ending, len(parts)), make([]int, len(parts))
		work := b.each(b.claim, len(parts), func(k, _ int, s *flow.Stepper) { ends[k], sides[k] = b.try(s, parts[k].box, c) })
		b.pay(work, len(parts))
		b.queue = b.queue[len(parts):]
		for k, end := range ends {
			p := part{parts[k].box, max(parts[k].step, end.step)}
			switch b.forked = b.forked || end.forked; {
			case end.isFine():
				b.latest, b.counted = max(b.latest, end.step), b.counted || end.counted
			case !end.isFailure():
				b.queue = append(b.queue, p)
			case sides[k] < 0 || len(b.queue) > mostParts:
				b.queue, b.last, b.hopeless, failed = append(b.queue, p), end, true, append(failed, p.box)
			default:
				lower, upper := p.halve(sides[k], b.Start.Whole[sides[k]])
				b.queue, b.last, failed = append(b.queue, part{lower, p.step}, part{upper, p.step}), end, append(failed, p.box)
			}
		}
		failed = failed[max(0, len(failed)-mostHints):]
	}
	if len(failed) > 0 && len(b.queue) > mostHints {
		c.lastStep = 0
		if end := b.probe(b.claim, failed[len(failed)-1], c); end.isFailure() {
			b.hopeless, b.last = true, end
		}
	}
	return failed
}

// probe follows the middle of a box of starts alone.
func (j *job) probe(claim plant.Claim, starts box, c *course) (end ending) {
	middle := emptyBox(len(starts))
	middle.addPoint(j.middleOf(starts))
	j.each(claim, 1, func(_, _ int, s *flow.Stepper) { end, _ = j.try(s, middle, c) })
	return end
}

// middleOf returns a start with few digits near the middle of a box.
func (j *job) middleOf(starts box) []float64 {
	x := make([]float64, len(starts))
	for i, side := range starts {
		x[i] = j.Start.Clamp(i, plant.Short(side.Middle(), side.Width()/100))
	}
	return x
}
