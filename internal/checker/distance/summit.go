package distance

import (
	"context"
	"math"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
)

// mostCases is how many hinges, one within the other, have their sides bounded apart.
// A clip needs two: the network's and the tree's.
const mostCases = 2

// A summit bounds the error on a part, or on one case of it.
type summit struct {
	bound float64 // never NaN
	// The rest only guides the search. It describes the linear bound that gave it, and
	// is empty if the bound is 0 or lower than another.
	form, peak, blame []float64
	rounding          float64
}

// An ascent finds the summit of a part, after a forward pass over its box.
type ascent struct {
	*bounder
	ctx  context.Context
	box  []cell.Span
	cell *cell.Cell // nil while the box will do
	// enough is a bound that is not worth improving, and floor the highest one so far.
	enough, floor float64
}

func (a *ascent) highest() (top summit) {
	for i := range a.graph.goals {
		goal := a.goal(i)
		for _, negated := range []bool{false, true} {
			if negated && !a.graph.signless {
				break
			}
			if s := a.climb(i, &goal, negated, mostCases); s.bound > top.bound {
				top, a.floor = s, s.bound
			}
		}
	}
	if top.bound > 0 { // any decimal that rounds to the next float is above this one
		top.bound = math.Nextafter(top.bound, math.Inf(1))
	}
	return top
}

// climb bounds a goal or its negation from above.
//
// The doubt of a hinge shrinks only as fast as the box, and the largest error often
// lies on one, such as that of a clip. So where one hinge causes much of the doubt,
// each of its sides is bounded apart: there the hinge is linear, and the linear bound
// of its argument is one more row.
func (a *ascent) climb(i int, goal *linear, negated bool, cases int) summit {
	whole := a.ceiling(goal, negated)
	if whole.bound <= max(a.enough, a.floor) || cases == 0 || goal.hinge < 0 || len(a.box) > mostColumns {
		return whole
	}
	u := &a.graph.units[goal.hinge-len(a.box)]
	z := a.linearize(&u.arguments[0])
	if !(z.doubt <= largest) || slices.ContainsFunc(z.form, func(v float64) bool { return !(math.Abs(v) <= largest) }) {
		return whole
	}
	if a.cell == nil {
		a.cell = boxCell(a.ctx, a.box)
	}
	band := a.bands[goal.hinge]
	worst := summit{bound: math.Inf(-1)}
	for side, slope := range []float64{1, float64(u.function.(enclose.Hinge))} {
		row := z.mayHaveSign(side == 1)
		if a.cell.Excludes(row) {
			continue
		}
		a.cell.Push(row)
		a.bands[goal.hinge] = enclose.Band{Slopes: [2]float64{slope}}
		narrower := a.goal(i)
		if s := a.climb(i, &narrower, negated, cases-1); s.bound > worst.bound {
			worst = s
		}
		a.bands[goal.hinge] = band
		a.cell.Pop()
	}
	if worst.bound >= whole.bound {
		return whole
	}
	for k := range worst.blame {
		worst.blame[k] += goal.hingeFactor * z.blame[k]
	}
	return worst
}

// mayHaveSign returns a row that holds wherever the sum is at least 0, or at most 0.
func (z *linear) mayHaveSign(negative bool) cell.Row {
	entries, last := slices.Clone(z.form), len(z.form)-1
	constant := enclose.Around(entries[last], z.doubt)
	if entries[last] = constant.Upper; negative {
		entries[last] = constant.Lower
	}
	return cell.Row{Form: cell.NewFloats(entries), Negated: negative}
}

// ceiling returns the maximum of a linear bound, or of its negation.
func (a *ascent) ceiling(goal *linear, negated bool) summit {
	s := summit{bound: goal.image.Upper}
	if negated {
		s.bound = -goal.image.Lower
	}
	switch {
	case s.bound <= a.floor:
		return s
	case math.IsNaN(s.bound):
		s.bound = math.Inf(1)
	}
	s.form, s.blame, s.rounding = goal.form, slices.Clone(goal.blame), goal.rounding
	if a.cell == nil {
		for k, side := range a.box {
			if s.peak = append(s.peak, side.Upper); (goal.form[k] < 0) != negated {
				s.peak[k] = side.Lower
			}
		}
		return s
	}
	var highest float64
	highest, s.peak = a.cell.Ceiling(cell.Row{Form: cell.NewFloats(goal.form), Negated: negated})
	if highest = math.Nextafter(highest+goal.doubt, math.Inf(1)); highest < s.bound {
		s.bound = highest
	}
	return s
}

// A linear bounds a sum: that is within doubt of form, and in image.
type linear struct {
	form            []float64
	doubt, rounding float64
	image           enclose.Interval
	diagnosis
}

func (b *bounder) goal(i int) linear { return b.linearize(&b.graph.goals[i]) }

func (b *bounder) linearize(s *sum) (l linear) {
	v, image := b.add(s)
	var bias float64
	bias, l.doubt, l.rounding = b.backward(s, v.size, true)
	l.form, l.diagnosis = append(slices.Clone(b.factors[:len(b.radii)]), bias), b.diagnose(l.doubt)
	values := enclose.Around(bias, l.doubt)
	for k := range b.radii {
		values = values.Plus(b.images[k].Scaled(l.form[k]))
	}
	l.image = image.Within(values)
	return l
}
