package search

import (
	"math/bits"

	"eqtree/internal/bounds"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// A regionWalk goes through the regions of a node depth first, as the builder of trees
// does, but on any graph of hinges. A unit's term goes to the layers that read it as soon
// as its side is known, once for all the regions below. Every sign is exact.
type regionWalk struct {
	*regionForms
	cell  *lp.Cell
	known []bounds.Side // at the node's solutions
	// arrive is called in each region, with its conditions in region.
	arrive func()
	region *linear.Forms
	// route, if set, chooses which sides of a split to take.
	route func(rule *lp.Form) (above, below bool)
	path  []bool // the sides taken so far

	steps    int
	counters linear.Counters
	allowed  float64 // work
	ended    bool    // early
	stopped  func() bool

	terms  []linear.Terms // that wait for each stratum
	frames []*regionFrame
	height int
}

// A regionFrame is the storage of one step of the recursion.
type regionFrame struct {
	sum, gathered linear.Forms
	open          []int32
	heights       []int // of the terms, before the step
	rule          lp.Form
}

// A stage is the progress through one stratum.
type stage struct {
	stratum int
	forms   *linear.Forms // its arguments
	partial *linear.Forms // those of the next, without the terms from height from up
	from    int
}

// step pays for a split, and reports whether the walk goes on.
func (r *regionWalk) step() bool {
	const stepsPerPoll = 64
	r.steps++
	r.ended = r.ended || r.work() > r.allowed || r.steps%stepsPerPoll == 0 && r.stopped()
	return !r.ended
}

// stepsPerWork tells how many splits cost as much as a node of the search, by the number of coordinates.
var stepsPerWork = [mostCoordinates + 1]float64{64, 64, 64, 64, 40, 24, 8, 4, 3}

// exactPerWork does so for the signs that take integers.
const exactPerWork = 16

// work returns the cost so far.
func (r *regionWalk) work() float64 {
	const zerosPerStep = 8
	return (float64(r.steps)+float64(r.zeros.asked)/zerosPerStep)/stepsPerWork[len(r.coordinates)] + float64(r.counters.Exact)/exactPerWork
}

func (r *regionWalk) walk() {
	if r.terms == nil {
		r.terms = make([]linear.Terms, len(r.strata))
	}
	f := r.push()
	for i := range r.inputs.Len {
		r.pass(r.readers[0], i, &r.inputs, i, 1)
	}
	r.terms[0].AddTo(&f.sum, r.affine[0].Bias(), r.affine[0], 0)
	r.enter(0, &f.sum)
	r.pop()
}

func (r *regionWalk) push() *regionFrame {
	if r.height == len(r.frames) {
		r.frames = append(r.frames, &regionFrame{heights: make([]int, len(r.terms))})
	}
	f := r.frames[r.height]
	r.height++
	for k := range r.terms {
		f.heights[k] = r.terms[k].Len()
	}
	f.open = f.open[:0]
	return f
}

func (r *regionWalk) pop() {
	r.height--
	for k, height := range r.frames[r.height].heights {
		r.terms[k].Truncate(height, r.inputs.Width)
	}
}

// pass hands a column's value, slope times form i, to the strata that read it.
func (r *regionWalk) pass(readers []int, column int, forms *linear.Forms, i int, slope float64) {
	for _, k := range readers {
		if s := &r.strata[k]; s.from <= column && column < s.to {
			r.terms[k].PushAs(r.affine[k], column-s.from, forms, i, slope)
		}
	}
}

func (r *regionWalk) decide(s *stage, i int, above bool) {
	id, slope := r.strata[s.stratum].first+i, 1.0
	if r.sides[id] = proved(above); !above {
		slope = r.system.Units[id].Slope
	}
	if slope != 0 {
		r.pass(r.readers[s.stratum+1], len(r.free)+id, s.forms, i, slope)
	}
}

// enter decides what it can of a stratum whose arguments are known.
func (r *regionWalk) enter(k int, forms *linear.Forms) {
	if r.adopt(k, forms); k == len(r.strata)-1 {
		r.region = forms
		r.arrive()
		return
	}
	f, s := r.push(), stage{stratum: k, forms: forms, partial: r.affine[k+1].Bias()}
	for word, kinked := range r.strata[k].kinked {
		var positive, negative uint64
		if kinked != 0 {
			positive, negative = r.cell.SignsOf(forms, word, kinked)
		}
		open := positive & negative
		for i := range min(64, forms.Len-64*word) {
			if open>>i&1 == 0 {
				r.decide(&s, 64*word+i, (positive|^kinked)>>i&1 != 0)
			}
		}
		for ; open != 0; open &= open - 1 {
			f.open = append(f.open, int32(64*word+bits.TrailingZeros64(open)))
		}
	}
	r.proceed(&s, f)
	r.pop()
}

// descend fixes the side of the first of the units, and decides what it can of the others.
func (r *regionWalk) descend(s *stage, units []int32, above bool) {
	f := r.push()
	r.decide(s, int(units[0]), above)
	for units = units[1:]; len(units) > 0; {
		batch := units[:min(64, len(units))]
		units = units[len(batch):]
		f.gathered.Gather(s.forms, batch)
		positive, negative := r.cell.SignsOf(&f.gathered, 0, 1<<len(batch)-1)
		for i, unit := range batch {
			if (positive&negative)>>i&1 != 0 {
				f.open = append(f.open, unit)
			} else {
				r.decide(s, int(unit), positive>>i&1 != 0)
			}
		}
	}
	r.proceed(s, f)
	r.pop()
}

// proceed splits at the first open unit, or moves on to the next stratum.
func (r *regionWalk) proceed(s *stage, f *regionFrame) {
	below, terms := *s, &r.terms[s.stratum+1]
	if len(f.open) == 0 || terms.Len() > s.from+1 {
		terms.AddTo(&f.sum, s.partial, r.affine[s.stratum+1], s.from)
		below.partial, below.from = &f.sum, terms.Len()
	}
	if len(f.open) == 0 {
		r.enter(s.stratum+1, &f.sum)
		return
	}
	if !r.step() {
		return
	}
	s.forms.Get(int(f.open[0]), &f.rule)
	if side := r.known[r.strata[s.stratum].first+int(f.open[0])]; side != bounds.Open {
		if r.cell.PushRow(closedSide(&f.rule, side.Passes())) {
			r.descend(&below, f.open, side.Passes())
			r.cell.Pop()
		}
		return
	}
	taken := [2]bool{true, true}
	if r.route != nil {
		taken[0], taken[1] = r.route(&f.rule)
	}
	r.cell.Split(&f.rule)
	for k, above := range [2]bool{true, false} {
		if taken[k] && !r.ended {
			r.cell.Enter(above)
			r.path = append(r.path, above)
			r.descend(&below, f.open, above)
			r.path = r.path[:len(r.path)-1]
			r.cell.Pop()
		}
	}
}

// closedSide returns a side with its boundary, as a node holds it.
func closedSide(f *lp.Form, above bool) linear.Row {
	row := linear.Side(f, above)
	row.Strict = false
	return row
}
