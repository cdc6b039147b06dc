package plant

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/invariants"
)

// Never is a step that no run gets to.
const Never = math.MaxInt32

// A Claim says that a condition holds always in a window, or eventually.
type Claim struct {
	Eventually          bool
	Condition, Opposite int
	Premise             int // which is true at step 0, on the runs that count
	Partial             []int
	From, To            Moment
	Source              *invariants.Claim
}

// A Moment is a time: a step, and a share of the period after it.
type Moment struct {
	Step  int
	Share interval.Interval
}

// IsStep reports whether m is exactly at its step.
func (m Moment) IsStep() bool { return m.Share.Upper == 0 }

func (b *builder) claims(temporal *invariants.Temporal) (claims []Claim) {
	for i := 0; temporal != nil && i < len(temporal.Claims); i++ {
		source := &temporal.Claims[i]
		c := Claim{
			Eventually: source.Eventually, Condition: b.condition(source.Condition), Premise: b.truth,
			Partial: b.partials(source.Partial), From: b.moment(source.From), To: b.moment(source.To), Source: source,
		}
		if c.Opposite = b.not(c.Condition); source.Premise != nil {
			c.Premise = b.condition(source.Premise)
		}
		if !b.Continuous {
			c.From, c.To = Moment{Step: c.First()}, Moment{Step: c.To.Step}
		}
		claims = append(claims, c)
	}
	return claims
}

func (p *Plant) moment(time *big.Rat) Moment {
	if time == nil {
		return Moment{Step: Never}
	}
	periods := new(big.Rat).Quo(time, p.Period)
	step := exact.Floor(periods)
	if step.Cmp(big.NewInt(Never)) >= 0 {
		return Moment{Step: Never}
	}
	return Moment{int(step.Int64()), interval.Of(periods.Sub(periods, new(big.Rat).SetInt(step)))}
}

// Watch returns the claim that always holds for so many steps, which only follows the runs.
func (p *Plant) Watch(steps int) Claim {
	return Claim{Condition: p.truth, Opposite: p.falsity, Premise: p.truth, From: Moment{Step: steps}, To: Moment{Step: steps}}
}

// Dual returns the claim that a run meets just if it breaks c.
func (c Claim) Dual() Claim {
	c.Eventually, c.Condition, c.Opposite = !c.Eventually, c.Opposite, c.Condition
	return c
}

// First returns the first step that is in the window, or after it.
func (c *Claim) First() int {
	if c.From.IsStep() {
		return c.From.Step
	}
	return c.From.Step + 1
}

// Covers reports whether a step is in the window.
func (c *Claim) Covers(step int) bool { return c.First() <= step && step <= c.To.Step }

// EndsAt reports whether nothing of the window comes after a step.
func (c *Claim) EndsAt(step int) bool { return step > c.To.Step || step == c.To.Step && c.To.IsStep() }

// Span returns the ends of the window's part of the period after a step, as shares of it.
func (c *Claim) Span(step int) (from, to interval.Interval, meets bool) {
	if to = interval.Point(1); step == c.To.Step {
		to = c.To.Share
	}
	if step == c.From.Step {
		from = c.From.Share
	}
	return from, to, step >= c.From.Step && !c.EndsAt(step)
}

// MetBy returns a time by which an eventually is met, if no run goes on past a step without that.
func (p *Plant) MetBy(c *Claim, step int) float64 {
	if p.Continuous {
		step++
	}
	if to := c.Source.To; to != nil {
		return min(p.Time(step), exact.Finite(to))
	}
	return p.Time(step)
}
