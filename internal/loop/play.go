package loop

import (
	"math"
	"slices"

	"eqtree/internal/plant"
)

// A score tells how close a run in floats came to breaking a claim.
type score struct {
	margin float64 // lower is closer
	broken bool
	step   int // at which it came closest
	err    error
	work   int64
}

func (s *score) beats(other *score) bool {
	return s.broken && !other.broken || s.broken == other.broken && s.margin < other.margin
}

// A play is one run under a claim.
type play struct {
	*plant.Machine
	claim *plant.Claim
	score
	over bool // the claim asks no more
}

// play runs a plan until its claim is settled, or up to a horizon. It calls visit at each step.
func (j *job) play(m *plant.Machine, p *plan, c *plant.Claim, horizon int, visit func(*plant.Machine)) score {
	r := play{Machine: m, claim: c, score: score{margin: math.Inf(1)}}
	if c.Eventually {
		r.margin = math.Inf(-1)
	}
	m.Tolerance = 1e-9
	for p.begin(m); r.err == nil && !r.over; {
		r.work += j.StepWork()
		if r.err = j.ctx.Err(); r.err == nil {
			r.err = p.choose(j.ctx, m)
		}
		if r.err == nil {
			r.err = m.Decide()
		}
		if r.err != nil {
			break
		} else if m.Step == 0 && !m.Holds(c.Premise) {
			return score{margin: 1e100 * (1 - m.Margin(c.Premise)), work: r.work}
		}
		if visit != nil {
			visit(m)
		}
		if c.Covers(m.Step) {
			r.look()
		}
		if r.over || c.EndsAt(m.Step) || m.Holds(j.Stop) || m.Step >= horizon {
			break
		}
		if err := m.Advance(lookouts(c, m), r.look); !r.over && r.err == nil {
			r.err = err
		}
	}
	switch r.work += m.ExtraWork(); {
	case c.Eventually && r.over: // a late arrival is close to none
		r.margin = float64(min(horizon, c.To.Step)-r.step) + 1/(1+1/(1e-300+r.margin))
	case c.Eventually && r.err == nil:
		r.broken, r.step = true, m.Step
	case c.Eventually:
		r.margin = math.Inf(1)
	}
	return r.score
}

func (r *play) look() {
	const clearly = 1e-6 // a run that is broken by less may not be confirmed, so the rest counts too
	c := r.claim
	switch margin := r.Margin(c.Condition); {
	case r.over || r.err != nil:
	case r.IsUndefined(c.Partial):
		r.err = r.Undefined()
	case c.Eventually:
		r.margin, r.step, r.over = max(r.margin, margin), r.Step, r.Holds(c.Condition)
	case margin < r.margin || !r.broken && !r.Holds(c.Condition):
		r.margin, r.step, r.broken, r.over = margin, r.Step, r.broken || !r.Holds(c.Condition), margin < -clearly
	}
}

// lookouts returns the shares of the machine's period at which to look at the claim.
func lookouts(c *plant.Claim, m *plant.Machine) (shares []float64) {
	from, to, meets := c.Span(m.Step)
	if !meets || !m.Continuous {
		return nil
	}
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
		if share = min(max(share, from.Upper), to.Upper); share > 0 && share < 1 {
			shares = append(shares, share)
		}
	}
	return slices.Compact(shares)
}
