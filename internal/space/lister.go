package space

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A grid may take this much work for each entry that it is allowed, in nodes of
// formulas and summands. These limits affect speed only.
const (
	workPerEntry = 512
	leastEntries = 1 << 12
	mostEntries  = 1 << 17
	mostBooleans = 64 // that a lister searches through itself
	stepWork     = 12 // of trying one value
	exactWork    = 32 // of one operation on rationals
)

// A lister goes depth first through the values of one component, and drops a branch
// once its formulas are false. First come the variables whose own formulas leave them
// few values. Any other must then be pinned, as an abs is by its argument: the
// formulas are false between the roots of its comparisons.
type lister struct {
	*Space
	part  *component
	ctx   context.Context
	limit int
	work  *int // that is left

	// These are indexed by a variable's place in the component.
	choices   [][]*number // nil unless its own formulas list them
	chosen    []*number
	low, high []float64 // its range before it has a value
	uses      [][]use

	listed, pinned []int // places
	others         []conjunct
	leaves         []leaf // by name
	booleans       int
	reducer        circuit.Reducer
	residues       []*circuit.Residue // by depth
	saved          []estimate         // to undo the values so far
	truths         []circuit.Truth

	partial bool            // only the listed variables get values
	seen    map[string]bool // the rows since Booleans were chosen, which can repeat them
	found   factor
}

// newLister returns nil if ctx ends.
func (s *Space) newLister(ctx context.Context, c *component, limit int, work *int) *lister {
	n := len(c.variables)
	l := &lister{Space: s, part: c, ctx: ctx, limit: limit, work: work, choices: make([][]*number, n), chosen: make([]*number, n)}
	l.low, l.high = slices.Repeat([]float64{math.Inf(-1)}, n), slices.Repeat([]float64{math.Inf(1)}, n)
	own, discrete := make([][]*invariants.Formula, n), make([]bool, n)
	for _, part := range c.conjuncts {
		if place := l.soleSubject(part); place >= 0 {
			own[place], discrete[place] = append(own[place], part.Formula), discrete[place] || !part.plain
		}
	}
	for place, v := range c.variables {
		if ctx.Err() != nil {
			return nil
		}
		var values []*number
		finite := discrete[place] || s.variables[v].Integer
		if finite {
			values, finite = s.valuesOf(ctx, v, own[place], max(limit, leastEntries))
		}
		if !finite {
			if s.variables[v].Integer {
				return nil
			}
			l.pinned = append(l.pinned, place)
			l.enclose(place)
			continue
		}
		if l.listed, l.choices[place] = append(l.listed, place), append([]*number{}, values...); len(values) > 0 {
			l.low[place], l.high[place] = values[0].rounded, values[len(values)-1].rounded
		}
	}
	l.others = slices.DeleteFunc(slices.Clone(c.conjuncts), func(part conjunct) bool {
		place := l.soleSubject(part)
		return place >= 0 && l.choices[place] != nil
	})
	return l
}

// enclose gives a variable the range of its bounds. Those stay among the comparisons,
// as no range settles its own ends.
func (l *lister) enclose(place int) {
	a := l.axes[l.part.variables[place]]
	at := func(end *big.Rat) float64 {
		value := new(big.Rat).Mul(end, a.scale)
		return rounded(value.Add(value, a.center))
	}
	if end := l.Lower[a.coordinate]; end != nil {
		l.low[place] = at(end)
	}
	if end := l.Upper[a.coordinate]; end != nil {
		l.high[place] = at(end)
	}
}

func (l *lister) placeOf(v int) int {
	place, _ := slices.BinarySearch(l.part.variables, v)
	return place
}

// soleSubject returns the place of the one variable that a conjunct speaks of, or -1.
func (l *lister) soleSubject(c conjunct) int {
	if c.count != 1 || c.first < 0 {
		return -1
	}
	return l.placeOf(c.first)
}

// list returns the values of all variables if it can, or else of the listed ones and
// the conjuncts that those leave open.
func (l *lister) list() (f factor, unsettled []conjunct, ok bool) {
	whole := l.mayPin()
	if !whole && len(l.listed) == 0 {
		return factor{rows: 1}, l.others, true
	}
	root := l.compile()
	if l.booleans > mostBooleans {
		whole = false
	}
	if whole {
		if l.descend(root, 0, 0) {
			return l.factor(slices.Concat(l.listed, l.pinned)), nil, true
		}
		if l.found.rows > l.limit || *l.work < 0 {
			return f, nil, false
		}
	}
	l.partial, l.found, l.seen = true, factor{}, nil
	ok = l.descend(root, 0, 0)
	staysOpen := formula.Summarize(func(leaf *invariants.Formula) bool {
		return leaf.Op == invariants.OpBool ||
			slices.ContainsFunc(l.reduce(leaf.Term).Summands, func(m invariants.Summand) bool { return l.choices[l.placeOf(m.Variable)] == nil })
	}, func(a, b bool) bool { return a || b })
	return l.factor(l.listed), slices.DeleteFunc(l.others, func(c conjunct) bool { return !staysOpen(c.Formula) }), ok
}

func (l *lister) factor(places []int) factor {
	for _, place := range places {
		l.found.coordinates = append(l.found.coordinates, l.axes[l.part.variables[place]].coordinate)
	}
	return l.found
}

// mayPin reports whether each variable that is not listed occurs in two comparisons
// that together can state an equation.
func (l *lister) mayPin() bool {
	if len(l.pinned) == 0 {
		return true
	} else if !slices.ContainsFunc(l.others, func(c conjunct) bool { return !c.plain }) {
		return false
	}
	var thresholds []Threshold
	for t := range formula.Terms(l.conjunction()) {
		if len(t.Summands) > 0 && l.ctx.Err() == nil {
			if b, constant, _ := l.Compare(t); !constant {
				thresholds = append(thresholds, NewThreshold(b, 0))
			}
		}
	}
	SortThresholds(thresholds)
	equated := make([]bool, len(l.variables))
	for i := 1; i < len(thresholds); i++ {
		if a, b := thresholds[i-1], thresholds[i]; a.Key == b.Key && a.Strict != b.Strict && a.Value.Cmp(b.Value) == 0 {
			formula.Mark(equated, a.Term)
		}
	}
	return !slices.ContainsFunc(l.pinned, func(place int) bool { return !equated[l.part.variables[place]] })
}

func (l *lister) conjunction() *invariants.Formula {
	formulas := make([]*invariants.Formula, len(l.others))
	for i, c := range l.others {
		formulas[i] = c.Formula
	}
	return invariants.And(formulas...)
}

func (l *lister) compile() *circuit.Residue {
	c := circuit.New()
	root := c.Add(l.conjunction(), c.Leaf)
	l.leaves, l.uses = make([]leaf, len(c.Nodes)), make([][]use, len(l.chosen))
	return c.Residue(root, func(node int) circuit.Literal {
		if n := &c.Nodes[node]; n.IsBoolean() {
			l.booleans++
		} else if l.ctx.Err() == nil {
			t, a := l.reduce(n.Formula.Term), &l.leaves[node]
			if len(t.Summands) == 0 {
				return circuit.Constant(t.Constant.Sign() > 0)
			}
			a.term.Constant, a.estimate = t.Constant, exactly(rounded(t.Constant))
			for _, m := range t.Summands {
				place, slope := l.placeOf(m.Variable), rounded(m.Coefficient)
				a.term.Summands = append(a.term.Summands, invariants.Summand{Variable: place, Coefficient: m.Coefficient})
				a.estimate, l.uses[place] = a.plus(slope, l.low[place], l.high[place]), append(l.uses[place], use{a, slope})
			}
		}
		return circuit.LiteralOf(node, true)
	})
}

func rounded(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

// descend lists the rows that agree with the values so far, of which there are so
// many, and reports whether it got through.
func (l *lister) descend(r *circuit.Residue, depth, given int) bool {
	switch {
	case *l.work < 0 || l.ctx.Err() != nil:
		return false
	case r.Root == circuit.False:
		return true
	case given < len(l.listed):
		return l.try(l.listed[given], l.choices[l.listed[given]], r, depth, given)
	case l.partial:
		return l.record(l.listed)
	case given == len(l.chosen):
		return (!l.satisfiable(r, depth) || l.record(l.listed, l.pinned)) && *l.work >= 0
	}
	for _, place := range l.pinned {
		if l.chosen[place] == nil && *l.work >= 0 {
			if values, finite := l.roots(r, place); finite {
				return l.try(place, values, r, depth, given)
			}
		}
	}
	i := slices.IndexFunc(r.Leaves, func(name int32) bool { return l.leaves[name].isBoolean() })
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	return i >= 0 && l.descend(l.assume(r, depth, i, true), depth+1, given) && l.descend(l.assume(r, depth, i, false), depth+1, given)
}

// try gives a variable each of the values.
func (l *lister) try(place int, values []*number, r *circuit.Residue, depth, given int) bool {
	base := len(l.saved)
	for _, u := range l.uses[place] {
		l.saved = append(l.saved, u.leaf.estimate)
	}
	defer func() {
		for i, u := range l.uses[place] {
			u.leaf.estimate = l.saved[base+i]
		}
		l.chosen[place], l.saved = nil, l.saved[:base]
	}()
	for _, n := range values {
		l.chosen[place], l.truths = n, l.truths[:0]
		for i, u := range l.uses[place] {
			u.leaf.estimate = l.saved[base+i].given(u.slope, l.low[place], l.high[place], n.rounded)
		}
		for _, name := range r.Leaves {
			l.truths = append(l.truths, l.truthOf(&l.leaves[name]))
		}
		if *l.work -= stepWork + len(l.uses[place]); !l.descend(l.reduced(r, depth), depth+1, given+1) {
			return false
		}
	}
	return true
}

// reduced returns what the truths leave of the residue at this depth.
func (l *lister) reduced(r *circuit.Residue, depth int) *circuit.Residue {
	if depth == len(l.residues) {
		l.residues = append(l.residues, new(circuit.Residue))
	}
	*l.work -= r.Size()
	l.reducer.Reduce(l.residues[depth], r, l.truths)
	return l.residues[depth]
}

func (l *lister) openAll(r *circuit.Residue) {
	l.truths = l.truths[:0]
	for range r.Leaves {
		l.truths = append(l.truths, circuit.Open)
	}
}

func (l *lister) assume(r *circuit.Residue, depth, i int, holds bool) *circuit.Residue {
	l.openAll(r)
	l.truths[i] = circuit.TruthOf(holds)
	return l.reduced(r, depth)
}

// satisfiable decides a residue of Booleans, unless the work runs out.
func (l *lister) satisfiable(r *circuit.Residue, depth int) bool {
	if len(r.Leaves) == 0 || *l.work < 0 {
		return r.Root == circuit.True
	}
	return l.satisfiable(l.assume(r, depth, 0, true), depth+1) || l.satisfiable(l.assume(r, depth, 0, false), depth+1)
}

// truthOf is exact once all of a comparison's variables have values.
func (l *lister) truthOf(a *leaf) circuit.Truth {
	if a.isBoolean() {
		return circuit.Open
	} else if truth := a.truth(len(a.term.Summands)); truth != circuit.Open || a.open > 0 {
		return truth
	}
	return circuit.TruthOf(l.known(a).Sign() > 0)
}

// known returns a comparison's term without the variables that have no value.
func (l *lister) known(a *leaf) *big.Rat {
	sum, product := new(big.Rat).Set(a.term.Constant), new(big.Rat)
	*l.work -= len(a.term.Summands)
	for _, m := range a.term.Summands {
		if n := l.chosen[m.Variable]; n != nil && n.value.Sign() != 0 {
			sum.Add(sum, product.Mul(m.Coefficient, n.value))
			*l.work -= exactWork
		}
	}
	return sum
}

// roots returns values of a variable, away from which the residue is false.
func (l *lister) roots(r *circuit.Residue, place int) (values []*number, finite bool) {
	type crossing struct {
		leaf int
		root *big.Rat
	}
	var crossings []crossing
	l.openAll(r)
	for i, name := range r.Leaves {
		a := &l.leaves[name]
		slope := formula.Coefficient(a.term, place)
		if slope.Sign() != 0 && !slices.ContainsFunc(a.term.Summands, func(m invariants.Summand) bool { return m.Variable != place && l.chosen[m.Variable] == nil }) {
			root := l.known(a)
			crossings, l.truths[i] = append(crossings, crossing{i, root.Neg(root.Quo(root, slope))}), circuit.TruthOf(slope.Sign() < 0)
		}
	}
	slices.SortFunc(crossings, func(a, b crossing) int { return a.root.Cmp(b.root) })
	refuted := func() bool {
		*l.work -= r.Size() + exactWork
		return *l.work >= 0 && l.reducer.Refutes(r, l.truths)
	}
	for i, c := range crossings {
		if i == 0 || c.root.Cmp(crossings[i-1].root) != 0 {
			if !refuted() {
				return nil, false
			}
			values = append(values, l.newNumber(l.part.variables[place], c.root))
		}
		l.truths[c.leaf] = circuit.TruthOf(l.truths[c.leaf] == circuit.No)
	}
	return values, refuted()
}

// record adds a row with the values at these places, and reports whether there is room.
func (l *lister) record(places ...[]int) bool {
	start := len(l.found.values)
	for _, group := range places {
		for _, place := range group {
			l.found.values = append(l.found.values, l.chosen[place])
		}
	}
	if l.seen != nil {
		var key []byte
		for _, n := range l.found.values[start:] {
			key = append(append(key, n.value.RatString()...), ' ')
		}
		if *l.work -= exactWork * len(l.chosen); l.seen[string(key)] {
			l.found.values = l.found.values[:start]
			return true
		}
		l.seen[string(key)] = true
	}
	l.found.rows++
	return l.found.rows <= l.limit
}
