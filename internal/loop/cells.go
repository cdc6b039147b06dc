package loop

import (
	"container/heap"
	"maps"
	"math"
	"slices"

	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/plant"
)

// A covering follows pieces for a stride of steps, covers what comes of them with the cells of
// a grid, and goes on from those cells. So pieces that meet are merged, and none grows wider
// than a cell, however much is chosen and however often the action switches.
//
// Inside a window without an end, a cell means the same at every step, and is followed only
// once. If no new cell appears, each run from those cells is back among them within a stride,
// and that proves the claim for ever. A cell adds its width to the set at each stride, so the
// loop has to contract by as much. Too coarse a grid fails, and a finer one takes its place.
type covering struct {
	*job
	*survey
	account
	stride int
	// leap, if positive, is the step up to which the start set is only halved, and not covered.
	leap  int
	claim plant.Claim
	level int    // the cells halve with every second one
	whole []bool // the states that have been integers so far
	// records, if set, has one for each worker, in which all pieces are noted.
	records []*record

	grid     *grid
	menu     []box
	coverers []*coverer
	agenda   agenda
	// known has for some steps the extents that have been followed, or wait for that.
	known   map[int]map[cell]extent
	waiting map[place]bool // on the agenda
	latest  int            // the last step that a piece got to
}

// timeless is the key in known for all steps that have the same future.
const timeless = -1

// A place is a cell at a step.
type place struct {
	cell
	step int
}

// A task is a cell to follow from a step, or at step 0 a box of starts.
type task struct {
	place
	starts box
	rank   float64 // the lowest comes first
}

type agenda []task

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, k int) bool { return a[i].rank < a[k].rank }
func (a agenda) Swap(i, k int)      { a[i], a[k] = a[k], a[i] }
func (a *agenda) Push(t any)        { *a = append(*a, t.(task)) }

func (a *agenda) Pop() (t any) {
	*a, t = (*a)[:len(*a)-1], (*a)[len(*a)-1]
	return t
}

const (
	mostCells  = 1 << 23
	mostHalved = 1 << 12
	// A piece that needs more cells than that is too wide for the grid.
	mostPerPiece = 1 << 15
)

func (v *covering) isProved() bool { return len(v.agenda) == 0 && !v.isHopeless() }

// key returns that of a step in known.
func (v *covering) key(step int) int {
	if !v.claim.Eventually && v.claim.To.Step == plant.Never && !v.Timed && step >= max(v.claim.First(), 1) {
		return timeless
	}
	return step
}

// add puts a cell on the agenda, unless it is known. Steps go in order, so that those which are
// past can be forgotten. Else the cell comes first that is farthest from the sampled runs. A grid
// that is too coarse spreads without end, and so it fails long before it has filled all that space.
func (v *covering) add(c cell, e extent, step int) {
	key := v.key(step)
	if v.known[key] == nil {
		v.known[key] = map[cell]extent{}
	}
	if key == timeless {
		step = max(v.claim.First(), 1)
	}
	switch old := v.known[key][c]; {
	case old.holds(e):
		return
	case old == nil:
		v.known[key][c] = e
	default:
		old.add(e)
	}
	if at := (place{c, step}); !v.waiting[at] {
		v.waiting[at] = true
		heap.Push(&v.agenda, task{place: at, rank: float64(key) + 1/(2+v.grid.remoteness(c))})
	}
}

// A finding is a part of a cell that was not known.
type finding struct {
	cell
	extent
}

// A yield is what comes of following one box.
type yield struct {
	ending
	found []finding
	fits  bool // it failed for another reason than the grid
	side  int  // to halve
	unfit int  // the state that did not fit the grid, or -1
}

func (v *covering) work(budget int64) {
	const mostAtOnce = 64 // the cells that one finds spare the next some work
	c := course{mostForks: mostForks, budget: budget, mostError: v.mostError(), lastStep: v.lastStep(&v.claim)}
	for v.credit += budget; v.affordable(len(v.agenda)) > 0 && !v.isHopeless() && v.ctx.Err() == nil; {
		tasks := make([]task, min(v.affordable(len(v.agenda)), mostAtOnce))
		for k := range tasks {
			tasks[k] = heap.Pop(&v.agenda).(task)
			delete(v.waiting, tasks[k].place)
		}
		yields := make([]yield, len(tasks))
		c.menu = v.menu
		v.pay(v.each(v.claim, len(tasks), func(k, worker int, _ *flow.Stepper) {
			b := tasks[k].starts
			if b == nil {
				b = v.grid.box(tasks[k].cell, v.known[v.key(tasks[k].step)][tasks[k].cell])
			}
			v.take(worker, b, tasks[k].step, c, v.halvings(tasks[k].step), &yields[k])
		}), len(tasks))
		v.gather(tasks, yields, c)
	}
}

// halvings returns how often a box that fails may be halved, before the whole grid does.
func (v *covering) halvings(step int) int {
	if v.records != nil || step < v.leap { // what was noted of the failure would stay; the agenda halves those
		return 0
	}
	return min(len(v.States), 4)
}

// landing returns the step at which the pieces from a step are covered.
func (v *covering) landing(step int) int {
	if step < v.leap {
		return v.leap
	}
	return step + v.stride
}

func (v *covering) take(worker int, b box, step int, c course, halvings int, y *yield) {
	s, coverer, noted := v.steppers[worker], v.coverers[worker], len(y.found)
	var piece *flow.Piece
	if s.Precision = 1e-6 / math.Exp2(float64(v.level)); step == 0 {
		piece = s.Start(b)
	} else {
		piece = v.grid.states(s.Space(), step, b)
	}
	if v.records != nil {
		s.Inputs = v.records[worker].noteInputs(s.Space())
	}
	y.fits, y.unfit, c.visit = true, -1, func(p *flow.Piece) bool {
		const fewCells = 256
		// A cell's first piece is looser than those that landed in it, which have been noted at this step.
		if v.records != nil && (p.Step > step || step == 0 || v.key(step) == timeless) {
			v.records[worker].note(p)
		}
		switch key := v.key(p.Step); {
		case !y.fits || p.Step == step:
			return y.fits
		case p.Step < v.landing(step):
			return key != timeless || !coverer.cover(p, v.known[key], fewCells, nil)
		default:
			y.fits = coverer.cover(p, v.known[key], mostPerPiece, func(c cell, e extent) bool {
				y.found = append(y.found, finding{c, e})
				return len(y.found) < mostPerPiece
			})
			y.unfit = coverer.unfit
			return false
		}
	}
	clear(s.Space().Blame)
	if y.ending = v.follow(s, piece, &c); !y.fits && y.isFine() {
		y.Outcome = flow.Doubt
	}
	s.Work, coverer.visited = s.Work+taskWork+coverer.visited/4, 0
	if !y.isFailure() {
		return
	}
	if y.side = blamedSide(s, b, b); y.side >= 0 && halvings > 0 && y.Outcome != flow.Forked {
		lower, upper := b.halve(y.side, step == 0 && v.Start.Whole[y.side])
		y.found = y.found[:noted]
		if v.take(worker, lower, step, c, halvings-1, y); y.isFine() {
			latest := y.step
			v.take(worker, upper, step, c, halvings-1, y)
			y.step = max(y.step, latest)
		}
	}
}

func (v *covering) gather(tasks []task, yields []yield, c course) {
	for k, y := range yields {
		switch t := tasks[k]; {
		case y.isFine() && len(v.agenda)+len(v.known[timeless]) < mostCells:
			v.latest = max(v.latest, y.step)
			for _, f := range y.found {
				v.add(f.cell, f.extent, v.landing(t.step))
			}
		case !y.isFine() && !y.isFailure():
			v.waiting[t.place] = true
			heap.Push(&v.agenda, t)
		case y.unfit >= 0 && v.whole[y.unfit]:
			v.whole[y.unfit] = false
			v.begin(v.level)
			return
		case t.step < v.leap && y.side >= 0 && len(v.agenda) < mostHalved:
			lower, upper := t.starts.halve(y.side, v.Start.Whole[y.side])
			rank := t.rank * 0.99 // depth first, so that the grid is soon put to the test
			heap.Push(&v.agenda, task{starts: lower, rank: rank})
			heap.Push(&v.agenda, task{starts: upper, rank: rank})
		case t.step < v.leap || v.stride > 1 && y.fits && v.failsAlone(t, c):
			v.shorten()
			return
		case y.Outcome == flow.Forked: // which takes far smaller cells to cure
			v.begin(v.level + 3)
			return
		default:
			v.begin(v.level + 1)
			return
		}
	}
	if len(v.agenda) > 0 {
		maps.DeleteFunc(v.known, func(step int, _ map[cell]extent) bool { return step != timeless && float64(step) <= v.agenda[0].rank-1 })
	}
}

// failsAlone reports whether even one state, of a kind that runs do meet, does not get through a
// stride. No grid helps then.
func (v *covering) failsAlone(t task, c course) bool {
	const fine = 10 // from this level on, the middle of a cell stands for all of it
	c.visit = func(p *flow.Piece) bool { return p.Step < v.landing(t.step) }
	var end ending
	if t.step == 0 {
		end = v.probe(v.claim, t.starts, &c)
	} else if v.level >= fine {
		middle := v.grid.states(v.steppers[0].Space(), t.step, v.grid.box(t.cell, v.known[v.key(t.step)][t.cell])).Ranges
		for i, side := range middle {
			if middle[i] = interval.Point(side.Middle()); v.hull[i].Clamp(side.Middle()) != side.Middle() {
				return false
			}
		}
		v.each(v.claim, 1, func(_, _ int, s *flow.Stepper) { end = v.follow(s, flow.NewPiece(t.step, middle), &c) })
	}
	return end.isFailure()
}

// A Set is a union of cells to which all runs keep coming back.
type Set struct {
	Cells  int
	Along  [][]float64 // the coordinates of the grid, as sums of the states
	Sizes  []float64   // of a cell in those; 0 where it is one integer
	Within box
	Steps  int // the most that a run takes to be back
}

// set returns that of a covering that is proved, or nil if it needed none.
func (v *covering) set() *Set {
	if len(v.known[timeless]) == 0 {
		return nil
	}
	set := &Set{Cells: len(v.known[timeless]), Sizes: slices.Clone(v.grid.size), Within: emptyBox(len(v.States)), Steps: v.stride}
	for c, e := range v.known[timeless] {
		set.Within.add(v.grid.states(v.steppers[0].Space(), 0, v.grid.box(c, e)).Ranges)
	}
	for i, isWhole := range v.whole {
		if set.Along = append(set.Along, v.grid.direction(i)); isWhole {
			set.Sizes[i] = 0
		}
	}
	return set
}
