// Package space turns formulas over a spec's variables into geometry: a few
// well-scaled coordinates, a box, convex rows, and what is left for gini.
package space

import (
	"context"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/linear"
	"eqtree/invariants"
)

// A range wider than 2^widestScaled stands in for "unbounded", and the detail in
// it lies near zero, so it keeps its scale.
const widestScaled = 24

// Of more rows than this, those that hold on the whole box are dropped, since each
// step of the simplex pays for every row.
const fewRows = 64

// A Space is a conjunction of formulas, prepared for search. It is read-only.
type Space struct {
	Empty        bool // the plain comparisons already contradict each other
	Lower, Upper []*big.Rat
	Integers     []int // coordinates that take whole values
	Unions       []Union
	Rows         []linear.Row
	// Deferred holds the plain comparisons that mention deferred variables.
	Deferred []*Template
	// Rest holds all that is neither a plain comparison nor in a union, and RestDefers
	// tells whether that mentions deferred variables.
	Rest       []*invariants.Formula
	RestDefers bool

	options     Options
	variables   []invariants.Variable
	definitions map[int]invariants.Term
	users       map[int][]int // the variables in whose definitions each may occur
	directions  []*Direction  // of each variable that is used, on its own
	folded      []bool        // per variable; nil if none is
	slacks      []slack       // in the order of their removal
	axes        map[int]axis
	plain       []Bound               // that Lower, Upper and Rows state
	inUnions    []*invariants.Formula // that Unions state
}

// An axis says that a variable is center + scale·coordinate.
type axis struct {
	coordinate    int
	center, scale *big.Rat
}

// Options say which variables get special treatment.
type Options struct {
	Needed []invariants.Term // terms that Form must be able to express
	// Variables from DeferFrom up to DeferTo get no coordinate. Their forms are
	// supplied later, to Template.Row.
	DeferFrom, DeferTo int
	// Declared applies each variable's declared range. Integers always keep
	// theirs, so that a search over them ends.
	Declared bool
}

// New prepares the conjunction of the formulas. The space is Empty if ctx ends first.
func New(ctx context.Context, variables []invariants.Variable, formulas []*invariants.Formula, options Options) *Space {
	s := &Space{options: options, variables: variables, definitions: map[int]invariants.Term{}, users: map[int][]int{}, axes: map[int]axis{}}
	plain, rest := s.flatten(formulas)
	used := make([]bool, len(variables))
	s.directions = make([]*Direction, len(variables))
	use := func(t invariants.Term) {
		for _, m := range t.Summands {
			if v := m.Variable; !used[v] {
				used[v], s.directions[v] = true, newDirection(invariants.Var(v).Summands, variables[v].Integer)
			}
		}
	}
	for t := range formula.Terms(invariants.And(rest...)) {
		use(t)
		s.RestDefers = s.RestDefers || s.defers(t)
	}
	for _, t := range options.Needed {
		use(t)
	}
	for v, folded := range s.folded {
		for i := 0; folded && i < len(variables[v].Maximum); i++ {
			use(variables[v].Maximum[i])
		}
	}
	needed := slices.Clone(used)
	for _, c := range plain {
		use(c.Term)
	}
	intervals, ok := s.presolve(ctx, append(plain, s.declaredRanges(used)...))
	if ok {
		intervals, ok = s.removeSlacks(ctx, intervals, used, needed)
	}
	if s.Rest, s.Empty = rest, !ok; ok {
		s.placeAxes(used, intervals)
		s.placeBounds(ctx, intervals)
		s.placeUnions(ctx)
	}
	s.Empty = s.Empty || ctx.Err() != nil
	return s
}

func (s *Space) declaredRanges(used []bool) (plain []formula.Comparison) {
	for v, variable := range s.variables {
		if !used[v] || s.isDeferred(v) || !variable.Integer && !s.options.Declared {
			continue
		}
		if variable.Lower != nil {
			plain = append(plain, formula.Comparison{Term: invariants.Constant(variable.Lower).Minus(invariants.Var(v))})
		}
		if variable.Upper != nil {
			plain = append(plain, formula.Comparison{Term: invariants.Var(v).Minus(invariants.Constant(variable.Upper))})
		}
	}
	return plain
}

func (s *Space) isDeferred(v int) bool { return s.options.DeferFrom <= v && v < s.options.DeferTo }

func (s *Space) defers(t invariants.Term) bool {
	return slices.ContainsFunc(t.Summands, func(m invariants.Summand) bool { return s.isDeferred(m.Variable) })
}

// Defers reports whether a bound mentions a deferred variable.
func (s *Space) Defers(b Bound) bool { return s.defers(b.Term) }

func (s *Space) placeAxes(used []bool, intervals []*interval) {
	lower, upper := make([]*big.Rat, len(used)), make([]*big.Rat, len(used))
	for _, in := range intervals {
		if in.lower != nil && in.lower.Variable() >= 0 {
			lower[in.lower.Variable()] = in.lower.Value
		}
		if in.upper != nil && in.upper.Variable() >= 0 {
			upper[in.upper.Variable()] = in.upper.Value
		}
	}
	for v := range used {
		if _, eliminated := s.definitions[v]; !used[v] || eliminated || s.isDeferred(v) || s.isFolded(v) {
			continue
		}
		a := axis{len(s.axes), nearestZero(lower[v], upper[v]), big.NewRat(1, 1)}
		if s.variables[v].Integer {
			s.Integers = append(s.Integers, a.coordinate)
		} else if lower[v] != nil && upper[v] != nil {
			a.scale = scaleFor(new(big.Rat).Sub(upper[v], lower[v]))
		}
		s.axes[v] = a
	}
	s.Lower, s.Upper = make([]*big.Rat, len(s.axes)), make([]*big.Rat, len(s.axes))
}

func nearestZero(lower, upper *big.Rat) *big.Rat {
	switch {
	case lower != nil && lower.Sign() > 0:
		return lower
	case upper != nil && upper.Sign() < 0:
		return upper
	}
	return new(big.Rat)
}

// scaleFor returns a power of two near the width.
func scaleFor(width *big.Rat) *big.Rat {
	exponent := width.Num().BitLen() - width.Denom().BitLen()
	if exponent > widestScaled {
		exponent = 0
	}
	scale, _ := new(big.Float).SetMantExp(big.NewFloat(1), exponent).Rat(nil)
	return scale
}

func (s *Space) placeBounds(ctx context.Context, intervals []*interval) {
	var rows []*Bound
	for _, in := range intervals {
		for _, b := range [...]*Bound{in.lower, in.upper} {
			if b == nil || ctx.Err() != nil {
				continue
			}
			if s.Defers(*b) {
				s.Deferred = append(s.Deferred, s.Template(*b))
				continue
			}
			s.plain = append(s.plain, *b)
			coordinate, value := s.Side(*b)
			if coordinate >= 0 && b.Upper {
				s.Upper[coordinate] = value
			} else if coordinate >= 0 {
				s.Lower[coordinate] = value
			}
			if coordinate < 0 || b.Strict {
				rows = append(rows, b)
			}
		}
	}
	box := linear.NewBox(s.Lower, s.Upper)
	for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
		row := s.Template(*rows[i]).Row(nil)
		if low, _ := box.Range(row.Form); len(rows) <= fewRows || !(low > 0) {
			s.Rows = append(s.Rows, row)
		}
	}
}

// Dim returns the number of coordinates.
func (s *Space) Dim() int { return len(s.axes) }

// Coordinate returns the coordinate that a bound limits on its own, or -1.
func (s *Space) Coordinate(b Bound) int {
	if a, ok := s.axes[b.Variable()]; ok {
		return a.coordinate
	}
	return -1
}

// Side returns the Coordinate of a bound, and the limit if there is one.
func (s *Space) Side(b Bound) (coordinate int, value *big.Rat) {
	a, ok := s.axes[b.Variable()]
	if !ok {
		return -1, nil
	}
	value = new(big.Rat).Sub(b.Value, a.center)
	return a.coordinate, value.Quo(value, a.scale)
}

// Limit is Side for a weak bound on one variable.
func (s *Space) Limit(variable int, end *big.Rat, upper bool) (coordinate int, value *big.Rat) {
	direction := &Direction{Term: invariants.Var(variable), Integer: s.variables[variable].Integer}
	return s.Side(Bound{direction, end, upper, false}.tightened())
}

// Form returns a term as a form over the coordinates, leaving out any deferred
// variables.
func (s *Space) Form(t invariants.Term) exact.Vector {
	coordinates, entries := s.Sparse(t)
	return Dense(coordinates, exact.NewVector(entries), s.Dim())
}

// Sparse returns the entries of a term's Form that need not be zero, the constant last, and
// the coordinates of the others.
func (s *Space) Sparse(t invariants.Term) (coordinates []int, entries []*big.Rat) {
	t = s.reduce(t)
	constant := new(big.Rat).Set(t.Constant)
	for _, summand := range t.Summands {
		if a, ok := s.axes[summand.Variable]; ok {
			coordinates, entries = append(coordinates, a.coordinate), append(entries, new(big.Rat).Mul(summand.Coefficient, a.scale))
			constant.Add(constant, new(big.Rat).Mul(summand.Coefficient, a.center))
		}
	}
	return coordinates, append(entries, constant)
}

// Dense returns the form over so many coordinates that has the entries at some of them.
func Dense(coordinates []int, entries exact.Vector, dim int) exact.Vector {
	f := exact.Vector{Num: make([]big.Int, dim+1), Den: entries.Den}
	for k, c := range coordinates {
		f.Num[c] = entries.Num[k]
	}
	f.Num[dim] = entries.Num[len(coordinates)]
	return f
}

// A Template is a bound that becomes a row once the deferred variables have forms.
type Template struct {
	Bound
	base     *linear.Form
	weights  []*big.Rat // of base, then of the deferred variables
	deferred []int
}

// Template prepares a bound.
func (s *Space) Template(b Bound) *Template {
	slack := b.slack()
	t := &Template{Bound: b, base: linear.FromExact(s.Form(slack)), weights: []*big.Rat{big.NewRat(1, 1)}}
	for _, summand := range slack.Summands {
		if s.isDeferred(summand.Variable) {
			t.weights, t.deferred = append(t.weights, summand.Coefficient), append(t.deferred, summand.Variable-s.options.DeferFrom)
		}
	}
	return t
}

// Base returns the bound's form without the deferred variables.
func (t *Template) Base() *linear.Form { return t.base }

// WithBase returns the template for other coordinates, in which Base is this form.
func (t *Template) WithBase(base *linear.Form) *Template {
	return &Template{t.Bound, base, t.weights, t.deferred}
}

// Row returns the bound as a row, given the forms of all deferred variables.
func (t *Template) Row(deferred []*linear.Form) linear.Row {
	row := linear.Row{Form: t.base, Sign: 1, Strict: t.Strict}
	if len(t.deferred) > 0 {
		forms := []*linear.Form{t.base}
		for _, i := range t.deferred {
			forms = append(forms, deferred[i])
		}
		row.Form = linear.Combine(t.weights, forms)
	}
	return row
}

// Values returns every variable at a point. One that nothing mentions takes the
// value nearest zero in its declared range.
func (s *Space) Values(point []*big.Rat) []*big.Rat {
	values := make([]*big.Rat, len(s.variables))
	for v, variable := range s.variables {
		values[v] = new(big.Rat).Set(nearestZero(variable.Lower, variable.Upper))
		if a, ok := s.axes[v]; ok {
			values[v].Add(values[v].Mul(a.scale, point[a.coordinate]), a.center)
		}
	}
	restore(s.slacks, values)
	for v, definition := range s.definitions {
		values[v] = definition.Eval(values)
	}
	for v, folded := range s.folded {
		if folded {
			_, values[v] = formula.Largest(s.variables[v].Maximum, values)
		}
	}
	return values
}
