package loop

import (
	"slices"

	"eqtree/internal/plant"
)

// No finite run breaks an eventually whose window has no end. So once a sampled run has not met
// it, that run's start is taken alone, and the opposite is proved to hold for ever from there.
type endless struct {
	plan      *plan
	coverings coverings
}

// proveEndless returns the first steps of such a run, once it has that proof.
func (q *inquiry) proveEndless(budget int64) *Run {
	f, c := q.falsifier, q.falsifier.claim
	if !c.Eventually || c.To.Step != plant.Never || !f.score.broken || q.Timed || q.Choices.OnStates() {
		return nil // there a run might end for want of a choice
	}
	if q.endless == nil {
		q.endless = q.newEndless(f.best, c, f.horizon)
	}
	if q.endless.coverings.work(budget) == nil {
		return nil
	}
	const shown = 100
	c.To = plant.Moment{Step: c.First() + shown}
	run := q.confirm(q.endless.plan, c, c.To.Step)
	if q.endless.coverings = nil; run != nil {
		run.Endless = true
	}
	return run
}

func (j *job) newEndless(p *plan, c plant.Claim, horizon int) *endless {
	// The same choice at every step is a run too, and far easier to enclose than all of them.
	m, steady := j.machines[0], *p
	if p.begin(m); p.choose(j.ctx, m) != nil {
		return &endless{}
	}
	steady.edits = []edit{{0, plant.Never, slices.Clone(m.Given(j.Choices))}}
	alone, start, choices := *j.Plant, *j.Start, *j.Choices
	start.Box, choices.Box = enclose(exactly(p.start)), enclose(exactly(steady.edits[0].values))
	alone.Start, alone.Choices = &start, &choices
	single, seen := *j, j.newSurvey()
	single.Plant = &alone
	e := &endless{plan: &steady}
	if j.play(m, &steady, &c, horizon, seen.note).broken {
		e.coverings = single.newCoverings(c.Dual(), seen)
	}
	return e
}
