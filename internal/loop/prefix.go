package loop

import "eqtree/internal/plant"

// A prefix proves an always on ever longer beginnings of its window, so that an unknown can say
// how far it holds. The bisection of the whole window cannot: its boxes are far too wide to get
// to the end, and they fail with early forks still pending.
type prefix struct {
	before int // the step before which the claim is proved not to fail
	stride int // by which the trial is to move that
	trial  *bisection
	// The work on the trial so far, and on the last one that was proved.
	spent, cost int64
}

// extend spends a budget on the claim of a bisection that has not ended.
func (p *prefix) extend(whole *bisection, budget int64, seen *survey) {
	const tooDear = 4 // times the last cost, at which a stride is too long
	if known := whole.provedBefore(); known > p.before || p.stride == 0 {
		p.before, p.stride, p.trial = known, max(p.stride, 1), nil
	}
	for budget > 0 && whole.ctx.Err() == nil && p.begin(whole) {
		b, share, limit := p.trial, budget, tooDear*p.cost+firstBudget
		if p.stride > 1 {
			share = min(share, limit)
		}
		credit := b.credit + share
		b.work(share, seen)
		budget, p.spent = budget-(credit-b.credit), p.spent+credit-b.credit
		switch {
		case b.isProved():
			if p.before = b.claim.To.Step; !b.Continuous {
				p.before++
			}
			if p.spent < 2*p.cost {
				p.stride *= 2
			}
			p.trial, p.cost = nil, p.spent
		case p.stride > 1 && (b.hopeless || p.spent >= limit):
			p.trial, p.stride = nil, p.stride/2
		default:
			return
		}
	}
}

// begin reports whether there is a trial, which it starts if need be. Each ends before the whole window.
func (p *prefix) begin(whole *bisection) bool {
	if p.trial != nil {
		return true
	}
	c, reached := whole.claim, p.before
	if !whole.Continuous {
		reached--
	}
	last := min(max(reached+p.stride, c.First()), c.To.Step-1, longestRun)
	if c.Eventually || last <= reached || last < c.First() {
		return false
	}
	c.To = plant.Moment{Step: last}
	p.trial, p.spent = whole.newBisection(c), 0
	return true
}
