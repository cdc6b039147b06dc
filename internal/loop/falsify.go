package loop

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"eqtree/internal/parallel"
	"eqtree/internal/plant"
)

// A falsifier looks for a run that breaks a claim: among corners and random plans, and then by
// varying the best one. Most claims that are false fall to it in milliseconds.
type falsifier struct {
	*job
	*survey
	claim             plant.Claim
	horizon, farthest int // the last step of a run, and how far that may grow
	drawn             int
	varied            int
	best              *plan
	score             score
	tried             bool  // the best has failed to be confirmed
	err               error // of the first run that could not go on
}

const (
	firstPlans = 4
	generation = 8
	// In a long window, the search is divided between the first steps and ever more of them.
	shortHorizon, firstHorizon = 48, 512
	// A counterexample's trace is held in memory.
	longestRun = 1 << 20
)

// newFalsifiers returns one for the whole window, and then one for its beginning if it is long.
func (j *job) newFalsifiers(c plant.Claim) []*falsifier {
	after := func(steps int) int { return min(min(c.First(), longestRun)+steps, c.To.Step, longestRun) + 1 }
	whole := &falsifier{job: j, survey: j.newSurvey(), claim: c, horizon: after(firstHorizon), farthest: after(longestRun)}
	if c.Eventually || after(2*shortHorizon) == whole.farthest {
		return []*falsifier{whole}
	}
	return []*falsifier{whole, {job: j, survey: whole.survey, claim: c, horizon: after(shortHorizon)}}
}

// work takes the starts of some boxes as hints, and returns a run that it has confirmed, or nil.
func (f *falsifier) work(budget int64, hints []box) (*Run, error) {
	if f.drawn == 0 {
		f.drawn = firstPlans
		budget -= f.try(firstPlans, f.drawPlan)
		if run := f.confirmBest(false); run != nil {
			return run, nil
		}
	}
	const runsPerTurn = 32 // that a turn must pay for, before the horizon grows
	if horizon := int(min(int64(f.farthest), budget/runsPerTurn/f.StepWork())); horizon > f.horizon {
		f.horizon = horizon
		budget -= f.try(1, func(*plant.Machine, int) (*plan, error) { return f.forget(), nil })
	}
	if f.best != nil && len(hints) > 0 {
		hints = hints[max(0, len(hints)-int(1+budget/2/max(f.score.work, 1))):]
		budget -= f.try(len(hints), func(m *plant.Machine, k int) (*plan, error) {
			p := *f.best
			p.start = f.middleOf(hints[k])
			if p.begin(m); !m.Allows(f.Start) {
				return nil, nil
			}
			return &p, nil
		})
	}
	for f.ctx.Err() == nil {
		if run := f.confirmBest(budget <= 0); run != nil || budget <= 0 {
			return run, nil
		}
		if (f.drawn+f.varied)/generation%4 == 0 || f.best == nil {
			budget -= f.try(generation, func(m *plant.Machine, k int) (*plan, error) { return f.drawPlan(m, f.drawn+k) })
			f.drawn += generation
			continue
		}
		budget -= f.try(generation, func(m *plant.Machine, k int) (*plan, error) {
			return f.vary(m, f.best, rand.New(rand.NewPCG(uint64(f.varied+k), 2)), f.score.step), nil
		})
		f.varied += generation
	}
	return nil, f.ctx.Err()
}

// forget returns the best plan, whose score is out of date.
func (f *falsifier) forget() (best *plan) {
	best, f.best = f.best, nil
	return best
}

// try plays n plans, and returns the work that they took.
func (f *falsifier) try(n int, propose func(m *plant.Machine, k int) (*plan, error)) (work int64) {
	plans, scores, surveys := make([]*plan, n), make([]score, n), make([]*survey, n)
	parallel.For(f.Workers, n, func(t parallel.Task) bool {
		k, m := t.Index, f.machines[t.Worker]
		if plans[k], scores[k].err = propose(m, k); plans[k] != nil {
			surveys[k] = f.newSurvey()
			surveys[k].from = f.claim.First()
			scores[k] = f.play(m, plans[k], &f.claim, f.horizon, surveys[k].note)
		}
		return true
	})
	for k, s := range scores {
		if work += s.work + 8; !s.broken {
			f.err = cmp.Or(f.err, s.err)
		}
		if plans[k] == nil {
			continue
		}
		if f.add(surveys[k]); f.centre == nil {
			f.centre = slices.Clone(surveys[k].centre)
		}
		if f.best == nil || s.beats(&f.score) {
			f.best, f.score, f.tried = plans[k], s, false
		}
	}
	return work
}

// confirmBest tries the best run once, if it is broken. As a last resort it tries one that is
// not, since floats look at only a few times between two steps, and may misjudge a tie.
func (f *falsifier) confirmBest(lastResort bool) *Run {
	mayBeBroken := f.score.broken || lastResort && (f.Continuous && !f.claim.Eventually || f.score.margin < 1e-12)
	if f.best == nil || f.tried || !mayBeBroken {
		return nil
	}
	f.tried = true
	return f.confirm(f.best, f.claim, f.horizon)
}
