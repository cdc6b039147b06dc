package search

import (
	"context"
	"maps"
	"math/bits"
	"slices"

	"github.com/go-air/gini/z"

	"eqtree/internal/exact"
	"eqtree/internal/linear"
	"eqtree/lp"
	"eqtree/solver/internal/space"
)

// maxRemembered bounds the lists that an oracle scans. It affects speed only.
const maxRemembered = 512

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

// NewOracle returns nil for a space with integers or over 64 comparisons.
func NewOracle(ctx context.Context, s *space.Space, counters *Counters) *Oracle {
	if len(s.Integers) > 0 {
		return nil
	}
	o := &Oracle{ctx: ctx, skeleton: newSkeleton(s), counters: counters}
	for _, key := range slices.Sorted(maps.Keys(o.skeleton.lower)) {
		for i, c := range o.skeleton.lower[key] {
			o.Thin = o.Thin || i > 0 && c.bound.Value.Cmp(o.skeleton.lower[key][i-1].bound.Value) == 0
			o.comparisons = append(o.comparisons, c)
		}
	}
	if len(o.comparisons) > 64 {
		return nil
	}
	o.Forms = linear.Forms{Width: s.Dim() + 1, Source: o}
	o.Forms.Resize(len(o.comparisons))
	for i, c := range o.comparisons {
		if c.deferred {
			o.Deferred |= 1 << i
		} else {
			o.Forms.Set(i, c.rowGiven(s, nil).Form)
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
		c.row = linear.Row{}
		c.rowGiven(o.skeleton.space, forms)
	}
}

// Row returns where a comparison has this value.
func (o *Oracle) Row(comparison int, value bool) linear.Row {
	if value {
		return o.comparisons[comparison].row
	}
	return o.comparisons[comparison].row.Not()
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
func (o *Oracle) with(t Truths, lit z.Lit) Truths {
	if i := slices.IndexFunc(o.comparisons, func(c *constraint) bool { return c.lit.Var() == lit.Var() }); i >= 0 {
		return t.With(i, lit == o.comparisons[i].lit)
	}
	return t
}

func (o *Oracle) solve(known Truths) bool {
	var assumptions []z.Lit
	for i, c := range o.comparisons {
		if known.True>>i&1 != 0 {
			assumptions = append(assumptions, c.lit)
		} else if known.False>>i&1 != 0 {
			assumptions = append(assumptions, c.lit.Not())
		}
	}
	o.counters.SATCalls++
	return o.skeleton.sat.Solve(o.ctx, assumptions...)
}

// core returns the part of some impossible truths that gini blames, once gini has
// confirmed that it suffices.
func (o *Oracle) core(known Truths) (core Truths) {
	if o.ctx.Err() != nil {
		return known
	}
	for _, lit := range o.skeleton.sat.Why() {
		core = o.with(core, lit)
	}
	if core = (Truths{core.True & known.True, core.False & known.False}); o.solve(core) {
		return known
	}
	return core
}
