package loop

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/plant"
)

// This file chooses the grids and the strides, and shares the work out among them.

// A long stride loses less to the grid, and a short one less to wide choices and to forks. Each
// gets half as much work as the one before.
var strides = []int{8, 1, 32, 256}

const finestLevel = 28

type coverings []*covering

func (j *job) newCoverings(c plant.Claim, s *survey) (all coverings) {
	for _, stride := range strides {
		if stride == 1 || stride < c.To.Step {
			all = append(all, &covering{job: j, survey: s, stride: stride, claim: c, whole: slices.Clone(s.whole)})
			all[len(all)-1].begin(0)
		}
	}
	// Runs may have come far closer together by the time that a late window opens. A grid for
	// that part alone is then much finer, and the start set is best halved up to there.
	const late, lateStride = 16, 64
	if !c.Eventually && c.To.Step == plant.Never && c.First() >= late && s.late[0].IsFinite() {
		v := &covering{job: j, survey: &survey{hull: slices.Clone(s.late), centre: s.centre}, stride: lateStride, leap: c.First(), claim: c, whole: slices.Clone(s.whole)}
		v.begin(0)
		all = slices.Insert(all, 0, v)
	}
	return all
}

// shorten halves the first stride, once that has proved too long, and gives up any other.
func (v *covering) shorten() {
	if v.stride > 2 && v.stride <= strides[0] {
		v.stride /= 2
		v.begin(v.level / 2)
	} else {
		v.level = finestLevel + 1
	}
}

// work returns a covering that is proved, or nil. It drops those that are hopeless.
func (all *coverings) work(budget int64) *covering {
	for k, v := range *all {
		if v.work(budget >> min(k+1, len(*all)-1)); v.isProved() {
			return v
		}
	}
	*all = slices.DeleteFunc(*all, (*covering).isHopeless)
	return nil
}

func (v *covering) isHopeless() bool { return v.level > finestLevel }

// begin starts again, on the grid of a level.
func (v *covering) begin(level int) {
	fineness, margin := math.Exp2(float64(level)/2), 3+float64(level)/8 // in widths of the sampled runs
	v.level, v.grid = level, &grid{shear: newShear(v.moments, v.whole), whole: v.whole, reach: 1 + margin*fineness}
	centre := v.centre // a point of rest then needs one cell
	if centre == nil {
		centre = v.middleOf(v.hull)
	}
	v.grid.origin, v.grid.size = v.grid.point(centre), v.grid.scales(v.points, v.scales())
	floats.Scale(1/fineness, v.grid.size)
	floats.AddScaled(v.grid.origin, -0.5, v.grid.size)
	v.coverers = v.coverers[:0]
	for _, s := range v.steppers {
		v.coverers = append(v.coverers, v.grid.newCoverer(s.Space()))
	}
	v.agenda, v.known, v.waiting, v.latest = nil, map[int]map[cell]extent{}, map[place]bool{}, 0
	parts := 1 << min(level, 12)
	if v.leap > 0 {
		parts = 1
	}
	for _, starts := range divide(v.Start.Box, v.Start.Whole, v.grid.size, parts) {
		v.agenda = append(v.agenda, task{starts: starts, rank: 0.5})
	}
	if v.menu = []box{v.Choices.Box}; v.stride == 1 && !v.Choices.OnStates() { // over more steps, the parts would multiply
		v.menu = slices.DeleteFunc(v.divideChoices(1<<min(level/2, 8)), func(b box) bool { return !v.steppers[0].MayChoose(b) })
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
