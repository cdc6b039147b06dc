package loop

import (
	"maps"
	"math"
	"slices"

	"eqtree/internal/flow"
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
	claim  plant.Claim
	stride int
	level  int    // the cells halve with every second one
	whole  []bool // the states that have been integers so far

	grid     *grid
	menu     []box
	step     int // of the wave, or if it is timeless, any in the window
	wave     []box
	isStart  bool
	next     map[cell]bool
	known    map[cell]bool // the timeless cells that have been followed or wait for that
	coverers []*coverer
	// records, if set, has one for each worker, in which all pieces are noted.
	records []*record
	last    ending
}

const (
	finestLevel = 28
	mostCells   = 1 << 23
	// A piece that needs more cells than that is too wide for the grid.
	mostPerPiece = 1 << 17
)

func (j *job) newCovering(c plant.Claim, s *survey, stride int) *covering {
	v := &covering{job: j, survey: s, claim: c, stride: stride, level: -1, whole: slices.Clone(s.whole)}
	v.refine()
	return v
}

func (v *covering) isProved() bool { return len(v.wave) == 0 && !v.isHopeless() }

func (v *covering) isHopeless() bool { return v.level > finestLevel }

// isTimeless reports whether a piece at a step has the same future as at any later one.
func (v *covering) isTimeless(step int) bool {
	return !v.claim.Eventually && v.claim.To.Step == plant.Never && !v.Timed && step >= max(v.claim.First(), 1)
}

// refine starts again on the next grid.
func (v *covering) refine() {
	v.level++
	const margin = 16 // how far beyond the sampled runs a cell may lie, in their widths
	fineness := math.Exp2(float64(v.level) / 2)
	v.grid = &grid{whole: v.whole, reach: margin * fineness}
	for i, scale := range v.scales() {
		v.grid.size = append(v.grid.size, scale/fineness)
		v.grid.origin = append(v.grid.origin, v.centre[i]-scale/fineness/2)
	}
	v.coverers = v.coverers[:0]
	for _, s := range v.steppers {
		v.coverers = append(v.coverers, v.grid.newCoverer(s.Space()))
	}
	v.step, v.isStart, v.next, v.known = 0, true, map[cell]bool{}, map[cell]bool{}
	v.wave = divide(v.Start.Box, v.Start.Whole, v.grid.size, 1<<min(v.level, 12))
	if v.menu = []box{v.Choices.Box}; v.stride == 1 { // over more steps, the parts would multiply
		v.menu = slices.DeleteFunc(v.divideChoices(1<<min(v.level/2, 8)), func(b box) bool { return !v.steppers[0].MayChoose(b) })
	}
	for _, r := range v.records {
		r.clear()
	}
}

// divide halves a box until its parts are so many, or no wider than the given sizes.
func divide(whole box, isWhole []bool, sizes []float64, most int) []box {
	parts := []box{whole}
	for 2*len(parts) <= most {
		var halves []box
		for _, b := range parts {
			if i := b.best(func(i int) float64 { return b[i].Width() / sizes[i] }); i >= 0 && b[i].Width() > sizes[i] {
				lower, upper := b.halve(i, isWhole[i])
				halves = append(halves, lower, upper)
			} else {
				halves = append(halves, b)
			}
		}
		if len(halves) == len(parts) {
			break
		}
		parts = halves
	}
	return parts
}

// divideChoices leaves those alone that nothing but their own ranges depends on.
func (v *covering) divideChoices(most int) []box {
	sizes := make([]float64, len(v.Choices.Box))
	for i, side := range v.Choices.Box {
		if sizes[i] = math.Inf(1); v.Matters(v.Choices.First+i, v.claim.Condition) {
			sizes[i] = side.Width() / float64(most)
		}
	}
	return divide(v.Choices.Box, v.Choices.Whole, sizes, most)
}

// A yield is what comes of following one box.
type yield struct {
	ending
	cells []cell
	unfit int
}

func (v *covering) work(budget int64) {
	for left := budget; left > 0 && len(v.wave) > 0 && !v.isHopeless() && v.ctx.Err() == nil; {
		boxes := v.wave[:min(len(v.wave), batch/4+int(budget>>16), 16*batch)]
		yields := make([]yield, len(boxes))
		left -= v.each(v.claim, len(boxes), func(k, worker int, s *flow.Stepper) {
			yields[k].unfit = -1
			v.take(s, worker, boxes[k], v.halvings(), &yields[k])
		})
		if v.ctx.Err() == nil {
			v.gather(yields)
		}
	}
}

// halvings returns how often a box that fails may be halved, before the whole grid does.
func (v *covering) halvings() int {
	if v.records != nil {
		return 0 // what was noted of the failure would stay
	}
	return len(v.States)
}

func (v *covering) take(s *flow.Stepper, worker int, b box, halvings int, y *yield) {
	coverer, piece, noted := v.coverers[worker], flow.NewPiece(v.step, b), len(y.cells)
	if s.Precision = 1e-6 / math.Exp2(float64(v.level)); v.isStart {
		piece = s.Start(b)
	}
	if v.records != nil {
		s.Inputs = v.records[worker].noteInputs(s.Space())
	}
	fits := true
	clear(s.Space().Blame)
	y.ending = v.follow(s, piece, &course{menu: v.menu, mostForks: mostForks, budget: math.MaxInt32, mostError: v.mostError(), visit: func(p *flow.Piece) bool {
		if v.records != nil {
			v.records[worker].note(p)
		}
		const fewCells = 256
		switch known := map[bool]map[cell]bool{true: v.known, false: v.next}[v.isTimeless(p.Step)]; {
		case !fits:
			return false
		case p.Step == v.step:
			return true
		case p.Step < v.step+v.stride:
			return !v.isTimeless(p.Step) || !coverer.cover(p, known, fewCells, nil)
		default:
			fits = coverer.cover(p, known, mostPerPiece, func(c cell) bool {
				y.cells = append(y.cells, c)
				return len(y.cells) < mostPerPiece
			})
			y.unfit = coverer.unfit
			return false
		}
	}})
	if !fits && y.isFine() {
		y.Outcome, y.widest = flow.Doubt, max(y.unfit, 0)
	}
	if y.isFine() || halvings == 0 || v.ctx.Err() != nil {
		return
	}
	if side := blamedSide(s, b, b); side >= 0 {
		lower, upper := b.halve(side, v.isStart && v.Start.Whole[side])
		y.cells = y.cells[:noted]
		if v.take(s, worker, lower, halvings-1, y); y.isFine() {
			v.take(s, worker, upper, halvings-1, y)
		}
	}
}

func (v *covering) gather(yields []yield) {
	timeless := v.isTimeless(v.step + v.stride)
	for _, y := range yields {
		if !y.isFine() || len(v.known)+len(v.next) > mostCells {
			if v.last = y.ending; y.unfit >= 0 && v.whole[y.unfit] {
				v.whole[y.unfit] = false
				v.level--
			}
			v.refine()
			return
		}
		for _, c := range y.cells {
			if v.next[c] = true; timeless {
				v.known[c] = true
			}
		}
	}
	if v.wave = v.wave[len(yields):]; len(v.wave) > 0 {
		return
	}
	for _, c := range slices.Sorted(maps.Keys(v.next)) {
		v.wave = append(v.wave, v.grid.box(c))
	}
	if len(v.wave) > 0 && !v.isTimeless(v.step) {
		v.step += v.stride
	}
	v.isStart, v.next = false, map[cell]bool{}
}

// A Set is a union of cells to which all runs keep coming back.
type Set struct {
	Cells  int
	Sizes  []float64 // of a cell, along each state; 0 where it is one integer
	Within box
	Steps  int // the most that a run takes to be back
}

// set returns that of a covering that is proved, or nil if it needed none.
func (v *covering) set() *Set {
	if len(v.known) == 0 {
		return nil
	}
	set := &Set{Cells: len(v.known), Sizes: slices.Clone(v.grid.size), Within: emptyBox(len(v.States)), Steps: v.stride}
	for c := range v.known {
		set.Within.add(v.grid.box(c))
	}
	for i, isWhole := range v.whole {
		if isWhole {
			set.Sizes[i] = 0
		}
	}
	return set
}

// strides are tried side by side. A long one loses less to the grid, and a short one less
// to wide choices and to forks.
var strides = []int{16, 4, 1, 64, 256}
