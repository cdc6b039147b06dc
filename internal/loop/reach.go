package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"eqtree/internal/fault"
	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/plant"
)

// A Tube holds every run for some steps.
type Tube struct {
	// Steps has the range of each state at each step, up to the last that is proved, or at which
	// a run is left. For an endless tube it has one entry, for all steps.
	Steps [][]interval.Interval
	Ended bool // every run has stopped by the last of the Steps
	Set   *Set // that proves an endless tube
	// Inputs, if asked for, hold between them all that the network reads.
	Inputs   []Polytope
	Warnings []string
}

// A Polytope has a range for each input, and then for its sum along each direction.
type Polytope struct {
	Ranges     []interval.Interval
	Directions [][]float64 // each entry means its shortest decimal
}

// A reaching is the work on one tube.
type reaching struct {
	*job
	*survey
	claim   plant.Claim
	entries int // of the tube
	seen    *record
	atlas   *atlas
	best    *record
	set     *Set
	work    int64
}

const (
	mostTubeNumbers = 1 << 24
	// effort is the work after which a tube that is not tight yet becomes ever more acceptable.
	effort = 1 << 20
)

// Reach encloses the states of all runs for so many steps, or for ever if that is plant.Never. With
// inputs, it encloses those too. If it gets only part of the way, that comes with the error.
func Reach(ctx context.Context, p *plant.Plant, steps int, inputs bool, options Options) (*Tube, error) {
	j := newJob(ctx, p, options)
	r := &reaching{job: j, survey: j.newSurvey(), claim: p.Watch(steps), entries: steps + 1}
	if steps == plant.Never {
		r.claim.From, r.entries = plant.Moment{}, 1
	} else if r.entries*len(p.States) > mostTubeNumbers {
		return nil, fmt.Errorf("a tube may have at most %d ranges; ask for fewer steps, or for inf", mostTubeNumbers)
	}
	trouble := r.sample(inputs)
	if trouble != nil && !fault.IsNoAnswer(trouble) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), trouble)
	}
	r.best = j.newRecord(r.entries, nil)
	if r.best.lose(0); steps != plant.Never {
		r.halve(trouble != nil)
	}
	if trouble == nil && (len(p.Choices.Box) > 0 || steps == plant.Never || !r.isComplete(r.best)) {
		r.cover()
	}
	tube := r.tube()
	if !r.isComplete(r.best) {
		what := fmt.Sprintf("the states could not be enclosed from step %d on", len(tube.Steps))
		if steps == plant.Never {
			what = "no set of states was found that maps into itself"
		}
		return tube, cmp.Or(ctx.Err(), trouble, fault.NoAnswer(errors.New(what)))
	}
	return tube, nil
}

// sample plays some runs, to learn what a tight tube would be. It returns the first error of one.
func (r *reaching) sample(inputs bool) (trouble error) {
	const mostRuns, leastRuns, mostInputs = 512, 8, 1 << 16
	r.seen = r.newRecord(r.entries, nil)
	var points [][]float64
	m := r.machines[0]
	for k, work := 0, int64(0); k < mostRuns && (k < leastRuns || work < effort/8 || inputs && work < effort); k++ {
		p, err := r.drawPlan(m, k)
		if err != nil {
			trouble = cmp.Or(trouble, err)
			break
		}
		s := r.see(p, func(m *plant.Machine) {
			if inputs && len(points) < mostInputs {
				points = append(points, m.Read(r.Inputs))
			}
		})
		trouble, work = cmp.Or(trouble, s.err), work+s.work
	}
	if inputs {
		r.atlas = newAtlas(points, len(r.Inputs))
	}
	return trouble
}

func (r *reaching) see(p *plan, visit func(*plant.Machine)) score {
	horizon := r.claim.To.Step
	if horizon == plant.Never {
		horizon = firstHorizon
	}
	return r.play(r.machines[0], p, &r.claim, horizon, func(m *plant.Machine) {
		r.note(m)
		r.seen.tube[min(m.Step, r.entries-1)].addPoint(m.Given(r.Start))
		visit(m)
	})
}

// excess returns how far a tube reaches beyond the sampled runs, in their widths.
func (r *reaching) excess(tube []box) (most float64) {
	const floor = 0.01 // of a state's scale, for the steps at which the runs are close together
	scales := r.scales()
	negligible := floor / 2 * min(1, slices.Max(scales)) // so that a state that hardly moves gets no effort
	for k, b := range tube {
		for i, side := range b {
			seen := r.seen.tube[k][i]
			if seen.Lower > seen.Upper {
				seen = r.hull[i]
			}
			most = max(most, max(seen.Lower-side.Lower, side.Upper-seen.Upper)/(seen.Width()+floor*scales[i]+negligible))
		}
	}
	return most
}

// tolerance returns the excess that is good enough by now. It rests at 1, where a tube is at most
// three times as wide as the runs.
func (r *reaching) tolerance() float64 {
	spent := float64(r.work) / effort
	return max(0.1, min(spent, 1), spent/8)
}

// isWorth reports whether to go on after so much work. A tube with an end gives up far sooner
// than a proof, as it has a part to show.
func (r *reaching) isWorth(work int64) bool {
	if r.claim.To.Step != plant.Never {
		work *= 32
	}
	return r.mayGoOn(work)
}

func (r *reaching) isComplete(record *record) bool {
	last := record.tube[r.entries-1]
	return last[0].Lower > last[0].Upper || !slices.ContainsFunc(last, func(side interval.Interval) bool { return !side.IsFinite() })
}

// adopt narrows the best record by another. Polytopes cannot be intersected, so it takes the new ones.
func (r *reaching) adopt(parts ...*record) {
	all := r.newRecord(r.entries, r.atlas)
	for _, part := range parts {
		all.add(part)
	}
	if r.isComplete(all) && (!r.isComplete(r.best) || r.excess(all.tube) <= r.excess(r.best.tube)+r.tolerance()) {
		r.best.polygons = all.polygons
	}
	for k, b := range r.best.tube {
		for i := range b {
			b[i] = b[i].Meet(all.tube[k][i])
		}
	}
}

func (r *reaching) newRecords() (records []*record) {
	for range r.Workers {
		records = append(records, r.newRecord(r.entries, r.atlas))
	}
	return records
}

// halve goes through generations of boxes of starts, each of which gives a whole tube.
func (r *reaching) halve(briefly bool) {
	own, kept, open := r.newRecords(), r.newRecords(), r.newRecords()
	for boxes, idle := []box{r.Start.Box}, 0; len(boxes) > 0 && len(boxes) < mostParts && r.isWorth(r.work); {
		sides, before := make([]int, len(boxes)), r.looseness()
		work := r.each(r.claim, len(boxes), func(k, worker int, s *flow.Stepper) {
			to := kept[worker]
			if sides[k] = r.trace(s, boxes[k], own[worker]); sides[k] >= 0 {
				to = open[worker]
			}
			to.add(own[worker])
		})
		r.adopt(slices.Concat(kept, open)...)
		var halves []box
		for k, b := range boxes {
			if sides[k] >= 0 {
				lower, upper := b.halve(sides[k], r.Start.Whole[sides[k]])
				halves = append(halves, lower, upper)
			}
		}
		for _, record := range open {
			record.clear()
		}
		if idle++; r.looseness() < 0.98*before {
			idle = 0
		}
		if boxes, r.work = halves, r.work+work; r.work > effort && (briefly || r.work > 16*effort && r.atlas == nil && r.isComplete(r.best) || idle > len(r.States) && (r.atlas == nil || r.work > 8*effort)) {
			return
		}
	}
}

// looseness falls as the best tube gets longer or tighter.
func (r *reaching) looseness() float64 {
	proved := slices.IndexFunc(r.best.tube, func(b box) bool { return math.IsInf(b[0].Upper, 1) })
	if proved >= 0 {
		return 1e100 * math.Pow(0.9, float64(min(proved, 1000)))
	}
	return min(r.excess(r.best.tube), 1e40)
}

// trace records the pieces from a box, and returns the side to halve if they are not good enough, or -1.
func (r *reaching) trace(s *flow.Stepper, starts box, own *record) int {
	const piecesAcross = 64 // of the sampled hull, if polytopes are wanted
	own.clear()
	s.Inputs = own.noteInputs(s.Space())
	scales, coarseness := r.scales(), 0.0
	end, side := r.try(s, starts, &course{menu: []box{r.Choices.Box}, mostForks: mostForks, budget: math.MaxInt64 / 2, mostError: r.mostError(), visit: func(p *flow.Piece) bool {
		own.note(p)
		for i := 0; i < len(scales) && r.atlas != nil; i++ {
			coarseness = max(coarseness, p.Ranges[i].Width()/scales[i]*piecesAcross)
		}
		return true
	}})
	if !end.isFine() {
		if !end.forked { // the one piece of that step has been noted
			end.step++
		}
		own.lose(end.step)
	} else if r.excess(own.tube) <= r.tolerance() && coarseness <= max(1, float64(r.work)/(16*effort)) {
		return -1
	}
	return side
}

// cover tries ever finer grids, while the tube is not tight.
func (r *reaching) cover() {
	coverings := r.newCoverings(r.claim, r.survey)
	for _, v := range coverings {
		v.records = r.newRecords()
	}
	least := math.Inf(1)
	for budget := int64(firstBudget); len(coverings) > 0 && r.isWorth(budget); budget *= 2 {
		if r.work = budget; r.isComplete(r.best) && (r.excess(r.best.tube) <= r.tolerance() || budget > 4*effort) {
			return
		}
		if v := coverings.work(budget); v != nil {
			if r.adopt(v.records...); r.excess(r.best.tube) < least {
				least, r.set = r.excess(r.best.tube), v.set()
			}
			v.begin(v.level + 1)
			budget /= 2
		}
	}
}

func (r *reaching) tube() *Tube {
	t := &Tube{Set: r.set, Warnings: r.warnings(r.Plant)}
	for _, b := range r.best.tube {
		if t.Ended = slices.ContainsFunc(b, func(side interval.Interval) bool { return side.Lower > side.Upper }); t.Ended ||
			slices.ContainsFunc(b, func(side interval.Interval) bool { return !side.IsFinite() }) {
			break
		}
		t.Steps = append(t.Steps, b)
	}
	for _, chart := range slices.Sorted(maps.Keys(r.best.polygons)) {
		t.Inputs = append(t.Inputs, Polytope{r.best.polygons[chart], r.atlas.directions[chart]})
	}
	return t
}
