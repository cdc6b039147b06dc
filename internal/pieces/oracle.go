package pieces

import (
	"context"
	"math/bits"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp"
)

// maxRemembered bounds the lists that an oracle scans. It affects speed only.
const maxRemembered = 512

// MostForOracle is the most comparisons that an oracle can hold.
const MostForOracle = 64

// Truths gives some of an oracle's comparisons a value, one bit for each.
type Truths struct{ True, False uint64 }

// With returns the truths with one more.
func (t Truths) With(comparison int, value bool) Truths {
	if value {
		t.True |= 1 << comparison
	} else {
		t.False |= 1 << comparison
	}
	return t
}

// An Oracle tells what the formulas make of some truths, knowing no geometry. It
// remembers each cube and conflict that gini finds, and soon needs gini no more.
type Oracle struct {
	// Forms holds the comparisons' forms, for those that are not Deferred.
	Forms    linear.Forms
	Deferred uint64
	// Thin tells whether two comparisons can together state an equality.
	Thin bool

	ctx              context.Context
	skeleton         *skeleton
	counters         *Counters
	comparisons      []*constraint
	cubes, conflicts []Truths
}

// NewOracle returns nil for a space with gaps, folds or too many comparisons. It
// has a gini of its own, since the search's learns what holds only on a path.
func (s *Search) NewOracle() *Oracle {
	if s.space.HasGaps() || s.space.HasFolds() || len(s.skeleton.lower) > MostForOracle {
		return nil
	}
	o := &Oracle{ctx: s.ctx, skeleton: skeletonOf(s.ctx, s.space), counters: s.counters}
	o.comparisons = o.skeleton.lower
	for i := 1; i < len(o.comparisons); i++ {
		a, b := o.comparisons[i-1].bound, o.comparisons[i].bound
		o.Thin = o.Thin || a.Key == b.Key && a.Value.Cmp(b.Value) == 0
	}
	o.Forms = linear.Forms{Width: s.space.Dim() + 1, Source: o}
	o.Forms.Resize(len(o.comparisons))
	for i, c := range o.comparisons {
		if c.deferred {
			o.Deferred |= 1 << i
		} else {
			o.Forms.Set(i, c.rowGiven(s.space, nil).Form)
		}
	}
	return o
}

// Exact returns a comparison's exact form.
func (o *Oracle) Exact(comparison int) exact.Vector { return o.Row(comparison, true).Form.Exact() }

// Bind supplies the forms of the deferred variables.
func (o *Oracle) Bind(forms []*lp.Form) {
	for rest := o.Deferred; rest != 0; rest &= rest - 1 {
		c := o.comparisons[bits.TrailingZeros64(rest)]
		c.unbind()
		c.rowGiven(o.skeleton.space, forms)
	}
}

// Row returns where a comparison has this value.
func (o *Oracle) Row(comparison int, value bool) linear.Row {
	if value {
		return o.comparisons[comparison].geometry().row
	}
	return o.comparisons[comparison].geometry().row.Not()
}

// Judge returns truths that are still missing for the formulas to hold, none if
// they hold already, or false if they cannot. The free comparisons count as
// Booleans.
func (o *Oracle) Judge(known Truths, free uint64) (missing Truths, possible bool) {
	for _, c := range o.conflicts {
		if c.True&^known.True|c.False&^known.False == 0 {
			return Truths{}, false
		}
	}
	fewest, settled := 65, known.True|known.False|free
	for _, c := range o.cubes {
		if c.True&known.False|c.False&known.True != 0 {
			continue
		}
		if count := bits.OnesCount64((c.True | c.False) &^ settled); count < fewest {
			if fewest, missing = count, (Truths{c.True &^ settled, c.False &^ settled}); count == 0 {
				break
			}
		}
	}
	if fewest <= 64 {
		return missing, true
	}
	if !o.solve(known) {
		o.conflicts = remember(o.conflicts, o.core(known))
		return Truths{}, false
	}
	var cube Truths
	for _, c := range o.skeleton.cube() {
		cube = o.with(cube, c.lit)
	}
	o.cubes = remember(o.cubes, cube)
	return Truths{cube.True &^ settled, cube.False &^ settled}, true
}

func remember(list []Truths, t Truths) []Truths {
	return slices.Insert(list[:min(len(list), maxRemembered-1)], 0, t)
}

// with adds a literal to the truths, if it is a comparison's.
func (o *Oracle) with(t Truths, lit circuit.Literal) Truths {
	if i := slices.IndexFunc(o.comparisons, func(c *constraint) bool { return c.lit.Node() == lit.Node() }); i >= 0 {
		return t.With(i, lit == o.comparisons[i].lit)
	}
	return t
}

func (o *Oracle) literals(known Truths) (assumptions []circuit.Literal) {
	for i, c := range o.comparisons {
		if known.True>>i&1 != 0 {
			assumptions = append(assumptions, c.lit)
		} else if known.False>>i&1 != 0 {
			assumptions = append(assumptions, c.lit.Not())
		}
	}
	return assumptions
}

func (o *Oracle) solve(known Truths) bool {
	o.counters.SATCalls++
	return o.skeleton.sat.Solve(o.ctx, o.literals(known)...)
}

// core returns the part of some impossible truths that gini blames, once gini has
// confirmed that it suffices.
func (o *Oracle) core(known Truths) (core Truths) {
	if o.ctx.Err() != nil {
		return known
	}
	for _, lit := range o.skeleton.sat.Blamed(o.literals(known)) {
		core = o.with(core, lit)
	}
	if o.solve(core) {
		return known
	}
	return core
}
