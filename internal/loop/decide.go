package loop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"eqtree/internal/fault"
	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/plant"
	"eqtree/internal/search"
)

// A Result is the answer for one claim. It is unknown if it neither holds nor has a run.
type Result struct {
	Holds bool
	Run   *Run
	// By is the step by which an eventually that holds is met on every run.
	By int
	// What proves an always beyond any finite window: that its own condition is kept by every
	// step, or a set of cells. With neither, every run ends.
	Inductive bool
	Set       *Set
	Vacuous   bool // no run counts and gets to the window

	Reason error // why it is unknown
	Before int   // the step before which it is then proved not to fail
	Grew   int   // the state whose enclosure grew most, or -1
}

// Findings are the answers for the asserts of a plant, claim by claim.
type Findings struct {
	Results  [][]Result
	Warnings []string
}

// Decide answers each claim, or one that is broken in each assert. A sampled run that is
// undefined, or has no choice left, is an error. An end of the context is none.
func Decide(ctx context.Context, p *plant.Plant, options Options) (*Findings, error) {
	j, found := newJob(ctx, p, options), &Findings{}
	cases := make([][]*inquiry, len(p.Claims))
	for a, claims := range p.Claims {
		found.Results = append(found.Results, make([]Result, len(claims)))
		for k, c := range claims {
			f := j.newFalsifiers(c)
			cases[a] = append(cases[a], &inquiry{job: j, Result: &found.Results[a][k], falsifier: f[0], falsifiers: f, bisection: j.newBisection(c)})
		}
	}
	for budget, open := int64(firstBudget), true; open && j.mayGoOn(budget); budget *= 2 {
		open = false
		for a := range cases {
			for _, q := range cases[a] {
				if q.isOpen() && !slices.ContainsFunc(found.Results[a], func(r Result) bool { return r.Run != nil }) {
					if err := q.turn(budget); err != nil && ctx.Err() == nil {
						return nil, err
					}
					open = open || q.isOpen()
				}
			}
		}
	}
	seen, unsampled := j.newSurvey(), false
	for _, q := range slices.Concat(cases...) {
		if seen.add(q.falsifier.survey); !q.Holds && q.Run == nil {
			q.giveUp()
			unsampled = unsampled || errors.Is(q.falsifier.err, plant.ErrNoStart) && !errors.Is(q.Reason, plant.ErrNoStart)
		}
	}
	if found.Warnings = seen.warnings(p); unsampled {
		found.Warnings = append(found.Warnings, plant.ErrNoStart.Error())
	}
	return found, nil
}

// An inquiry is the work on one claim.
type inquiry struct {
	*job
	*Result
	falsifiers []*falsifier
	falsifier  *falsifier // the first of them
	bisection  *bisection
	prefix     prefix
	coverings  coverings
	hints      []box
	// What the exact engine has said of step 0, and of one step from any state that meets the condition.
	atStart, induction plant.Answer
	endless            *endless
}

func (q *inquiry) isOpen() bool { return !q.Holds && q.Run == nil && q.Reason == nil }

// turn gives each method its share of a budget.
func (q *inquiry) turn(budget int64) (err error) {
	const (
		patience  = 1 << 20 // the budget up to which a run is looked for, where no proof can follow
		generous  = 1 << 19 // and that up to which the search gets as much as the proof
		sparingly = 16
		aside     = 8 // a part of the budget goes to what an unknown will say
	)
	share := max(budget/sparingly, min(budget, generous))
	if q.isStuck() {
		share = budget
	}
	for _, f := range q.falsifiers {
		if q.Run, err = f.work(share/int64(len(q.falsifiers)), q.hints); q.Run != nil || err != nil {
			return err
		}
		q.falsifier.err = cmp.Or(q.falsifier.err, f.err)
	}
	if q.Run = q.proveEndless(budget); q.Run != nil {
		return nil
	}
	if q.isStuck() {
		if q.prefix.extend(q.bisection, budget/aside, q.falsifier.survey); budget < patience && (q.falsifier.err == nil || budget < generous/4) { // a run that cannot go on is news enough
			return nil
		} else if err := q.falsifier.err; err != nil && !fault.IsNoAnswer(err) {
			return err
		}
		q.giveUp()
		return nil
	}
	if q.prove(budget); q.Holds {
		return q.reconsider()
	}
	q.prefix.extend(q.bisection, budget/aside, q.falsifier.survey)
	return nil
}

// reconsider looks for two things that a proof passes over: a premise that no start meets, and a
// run that is left without a choice.
func (q *inquiry) reconsider() error {
	const nodes, work = 1000, 1 << 18
	f := q.falsifier
	q.Vacuous = q.Vacuous || q.HasNoStart(q.ctx, &f.claim, search.Options{Workers: q.Workers, Budget: nodes}) == plant.Proved
	if q.Choices.OnStates() && !q.Vacuous {
		if _, err := f.work(work, nil); err != nil || errors.Is(f.err, plant.ErrNoChoice) {
			q.Holds = false
			return cmp.Or(err, f.err)
		}
	}
	q.Holds = q.Vacuous || f.claim.Source.Premise == nil || q.ctx.Err() == nil // an interrupt must not hide vacuity
	return nil
}

func (q *inquiry) isStuck() bool {
	if q.falsifier.err != nil && q.falsifier.best != nil { // a start set in which no point was found may still be proved
		return true
	}
	return q.bisection.hopeless && q.induction != plant.Open && q.coverings != nil && len(q.coverings) == 0
}

func (q *inquiry) prove(budget int64) {
	const minor = 16
	q.askExactly(budget)
	b, c := q.bisection, q.bisection.claim
	isLong := c.To.Step-c.First() > firstHorizon*4 && !c.Eventually
	if q.Holds {
		return
	}
	share := func(isMinor bool) int64 {
		if isMinor {
			return budget / minor
		}
		return budget
	}
	if q.hints = b.work(share(isLong), q.falsifier.survey); b.isProved() {
		q.Holds, q.By, q.Vacuous = true, b.latest, !b.counted && q.atStart != plant.Proved
		return
	}
	if q.coverings == nil {
		if isLong && !q.Timed {
			c.To = plant.Moment{Step: plant.Never}
		}
		q.coverings = q.newCoverings(c, q.falsifier.survey)
	}
	// Where one start leads to one run, halving the starts needs no help.
	isMinor := !isLong && !b.hopeless && !b.forked && !slices.ContainsFunc(q.Choices.Box, func(side interval.Interval) bool { return side.Width() > 0 })
	if v := q.coverings.work(share(isMinor)); v != nil {
		q.Holds, q.Set, q.By = true, v.set(), v.latest
	}
}

// askExactly shortens the window of an always in discrete time by what the exact engine proves.
func (q *inquiry) askExactly(budget int64) {
	const workPerNode = 1000
	c, options := q.bisection.claim, search.Options{Workers: q.Workers, Budget: 1 + budget/workPerNode}
	if c.Eventually || q.Continuous {
		q.atStart, q.induction = plant.Refuted, plant.Refuted
	}
	if budget == firstBudget && c.To.Step != plant.Never {
		return
	}
	if q.induction == plant.Open {
		if q.induction = q.IsInductive(q.ctx, &c, options); q.induction == plant.Proved {
			c.To, q.Inductive, q.Holds = c.From, true, q.atStart == plant.Proved
		}
	}
	if q.atStart == plant.Open && c.From.Step == 0 && q.bisection.provedBefore() == 0 {
		if q.atStart = q.HoldsAtStart(q.ctx, &c, options); q.atStart == plant.Proved {
			c.From.Step, q.Holds = 1, c.To.Step == 0
		}
	}
	if old := q.bisection.claim; c.From != old.From || c.To != old.To {
		q.bisection, q.coverings = q.newBisection(c), nil
	}
}

func (q *inquiry) giveUp() {
	b := q.bisection
	q.Before, q.Grew, q.Inductive = max(b.provedBefore(), q.prefix.before), -1, false
	if b.last.Outcome != flow.Fine {
		q.Grew = b.last.widest
	}
	why := map[flow.Outcome]string{
		flow.Fine:      "no set of states was found that maps into itself",
		flow.Doubt:     "the enclosure of the states is too wide to decide it, or it is too close to call",
		flow.Undefined: "a term may be undefined along a run, or a run may escape to infinity",
		flow.Stiff:     "the dynamics are too stiff to enclose, or a run may escape to infinity",
		flow.Forked:    "the runs fork too often",
	}[b.last.Outcome]
	q.Reason = cmp.Or(q.Reason, q.ctx.Err(), q.falsifier.err, fault.NoAnswer(errors.New(why)))
}
