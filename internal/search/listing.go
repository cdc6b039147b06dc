package search

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/space"
	"eqtree/invariants"
)

// A listing holds the values that the discrete free variables take together. Each entry is a
// slice of the domain, or a point if they are all discrete.
type listing struct {
	*program
	space    *space.Space // nil if nothing is discrete
	grid     *space.Grid
	limit    int              // of the last attempt at a grid
	forms    []exact.Vector   // of each free variable that an entry fixes, over the space's coordinates
	summands [][]expr.Summand // the same, rounded; the last column is 1
	values   map[listedValue]interval.Interval
	// screens tells that the entries are points, and may be evaluated in bulk.
	screens bool
}

// A listedValue names the value of a free variable that depends on one coordinate. The entries of
// a grid share their numbers.
type listedValue struct {
	input      int
	coordinate *big.Rat
}

const (
	// A node of the search costs about as much as so many weights at a point.
	weightsPerWork = 1 << 21
	// slicesPerWork is generous, as the search's own nodes gain little where inputs are discrete.
	slicesPerWork          = 4
	mostSlices, mostPoints = 1 << 14, 1 << 26
)

func (g *program) newListing(ctx context.Context) *listing {
	l := &listing{program: g}
	if !slices.ContainsFunc(g.free, func(v int) bool { return g.Variables[v].Integer }) && len(formula.Equalities(g.Formula)) == 0 {
		return l
	}
	var needed []invariants.Term
	for _, v := range g.free {
		if !g.Variables[v].Threshold {
			needed = append(needed, invariants.Var(v))
		}
	}
	domain := formula.Without(g.Formula, g.Dependence(func(v problem.Variable) bool { return v.Kind != problem.Free || v.Threshold || v.Curved }))
	if s := space.New(ctx, g.Spec(0).Variables, []*invariants.Formula{domain}, space.Options{Needed: needed}); !s.Empty {
		l.space = s
	}
	return l
}

// reach tries to list as many entries as so much work could pay for, and reports whether they are listed.
func (l *listing) reach(ctx context.Context, work int64) bool {
	const entriesPerWork, growth = 1024, 8
	limit := int(min(work*entriesPerWork, mostPoints))
	if l.space == nil || l.grid != nil || limit < growth*l.limit {
		return l.grid != nil
	}
	if l.grid, l.limit = l.space.Grid(ctx, limit), limit; l.grid == nil {
		return false
	}
	listed := make([]bool, l.space.Dim())
	for _, c := range l.grid.Coordinates {
		listed[c] = true
	}
	l.forms, l.screens = make([]exact.Vector, len(l.free)), l.layout() != nil
	l.summands, l.values = make([][]expr.Summand, len(l.free)), map[listedValue]interval.Interval{}
	for i, v := range l.free {
		if l.Variables[v].Threshold {
			continue
		}
		form := l.space.Form(invariants.Var(v))
		for c := range form.Num {
			if form.Num[c].Sign() != 0 {
				l.summands[i] = append(l.summands[i], expr.Summand{Column: c, Weight: form.Float(c)})
			}
		}
		if slices.ContainsFunc(l.summands[i], func(s expr.Summand) bool { return s.Column < len(listed) && !listed[s.Column] }) {
			l.screens = false
		} else {
			l.forms[i] = form
		}
	}
	if !l.screens && l.grid.Len() > mostSlices {
		l.space, l.grid = nil, nil
	}
	return l.grid != nil
}

func (l *listing) cost() float64 {
	const weightsPerUnit = 16 // what else a point costs
	if l.screens {
		return float64(l.grid.Len()) * float64(l.layout().weights+weightsPerUnit*l.function.Columns()) / weightsPerWork
	}
	return float64(l.grid.Len()) / slicesPerWork
}

// search makes each entry that may hold a solution the root of a search, in ever larger groups.
func (l *listing) search(ctx context.Context, box bounds.Box, confirm confirmer, options Options) (all Result, err error) {
	var entries []int
	size := mostSlices
	if options.sliced, options.earlier, options.unscaled = true, 0, nil; l.screens {
		entries, size = l.sift(ctx, box, options.Workers), 1
		all.Work = int64(l.cost())
	} else {
		for i := range l.grid.Len() {
			entries = append(entries, i)
		}
	}
	for ; len(entries) > 0; size = min(16*size, mostSlices) {
		if options.Budget > 0 && all.Work >= options.Budget {
			return Result{Undecided: errBudget, Work: all.Work}, nil
		}
		group := entries[:min(size, len(entries))]
		entries = entries[len(group):]
		result, err := l.run(ctx, l.boxesOf(ctx, group, box), confirm, options)
		if result.Work += all.Work; len(entries) > 0 || l.screens {
			result.Standing = nil // it speaks of this group alone
		}
		if result.Point != nil || err != nil {
			return result, err
		}
		all = Result{Undecided: cmp.Or(all.Undecided, result.Undecided), Standing: result.Standing, Work: result.Work}
	}
	return all, ctx.Err()
}

// boxesOf returns the part of box that each of some entries leaves, if it leaves any.
func (l *listing) boxesOf(ctx context.Context, entries []int, box bounds.Box) (boxes []bounds.Box) {
	point := slices.Repeat([]*big.Rat{new(big.Rat)}, l.space.Dim())
	for k := 0; k < len(entries) && ctx.Err() == nil; k++ {
		l.grid.Point(entries[k], point)
		part, empty := box.Clone(), false
		for i, form := range l.forms {
			if form.Den != nil {
				value := l.valueAt(i, point)
				part.Lower[i], part.Upper[i] = max(box.Lower[i], value.Lower), min(box.Upper[i], value.Upper)
				empty = empty || part.Lower[i] > part.Upper[i]
			}
		}
		if !empty {
			boxes = append(boxes, part)
		}
	}
	return boxes
}

// valueAt encloses a free variable that the entries fix.
func (l *listing) valueAt(i int, point []*big.Rat) interval.Interval {
	key := listedValue{input: i}
	if summands := l.summands[i]; len(summands) == 1 || len(summands) == 2 && summands[1].Column == len(point) {
		key.coordinate = point[min(summands[0].Column, len(point)-1)]
	}
	ends, known := l.values[key]
	if !known || key.coordinate == nil {
		value := l.forms[i].Eval(point)
		ends = interval.Interval{Lower: exact.Down(value), Upper: exact.Up(value)}
		l.values[key] = ends
	}
	return ends
}
