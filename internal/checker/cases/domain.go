// Package cases turns assumptions into rows and a circuit, and proves by case
// splits that a convex shape holds no point of the domain.
package cases

import (
	"math/big"
	"slices"

	"eqtree/internal/checker/cell"
	"eqtree/internal/exact"
	"eqtree/invariants"
)

// A literal is twice the index of a gate, plus one if it is negated.
type literal int

func (l literal) gate() int     { return int(l >> 1) }
func (l literal) negated() bool { return l&1 != 0 }
func (l literal) not() literal  { return l ^ 1 }

// A gate is true if at least need of its arguments are, which all come before it.
// A leaf is instead the comparison form > 0, or a free Boolean if it has no form.
type gate struct {
	leaf bool
	wide bool // it is an assumption with many alternatives
	form *cell.Affine
	need int
	args []literal
}

// A Domain is the assumptions of a spec. It is immutable.
type Domain struct {
	// Columns counts the inputs that are not fixed. Their columns come first.
	Columns int
	// Hull holds the domain: it is what the assumptions say outright of inputs.
	Hull cell.Shape

	spec      *invariants.Spec
	axes      []axis
	placement exact.Vector // the inputs' centres, 1, and their scales
	box       []cell.Span
	rows      []cell.Row // what the assumptions say outright of other variables
	gates     []gate
	root      literal    // all else that they say
	conjuncts []compiled // of the root, before any narrowing
	bounds    int        // leading rows of the hull that only state the box
	large     bool       // Narrow pays
	span      *span      // nil unless the columns are directions
	literals  map[*invariants.Formula]literal
	bools     map[int]literal
	integers  []int
}

// A conjunct is a formula that must have the given truth.
type conjunct struct {
	formula *invariants.Formula
	truth   bool
}

// A compiled is a conjunct with its literal.
type compiled struct {
	conjunct
	literal literal
}

// New returns the domain of spec.
func New(spec *invariants.Spec) *Domain {
	d, rest := prepare(spec, nil)
	return d.finish(rest)
}

// prepare gives columns to the variables that are not fixed, and returns the assumptions
// that are not bounds. The fixed values must lie within the bounds' closure.
func prepare(spec *invariants.Spec, fixed map[int]*big.Rat) (d *Domain, rest []conjunct) {
	d = &Domain{spec: spec, literals: map[*invariants.Formula]literal{}, bools: map[int]literal{}}
	assumptions := spec.Domain()
	d.declare(assumptions)
	flatten(conjunct{assumptions, true}, map[conjunct]bool{}, func(c conjunct) {
		if v := c.bounded(); v >= 0 {
			d.axes[v].narrow(c)
		} else {
			rest = append(rest, c)
		}
	})
	for v, x := range fixed {
		d.axes[v].lower.narrow(x, false, 1)
		d.axes[v].upper.narrow(x, false, -1)
	}
	d.placeAxes()
	return d, rest
}

// finish adds the rows and the circuit.
func (d *Domain) finish(rest []conjunct) *Domain {
	d.addBounds()
	d.bounds = len(d.Hull.Rows)
	var args []literal
	for _, c := range rest {
		if c.formula.Op == invariants.OpPositive {
			if _, is := d.constantSign(c.formula.Term); !is {
				d.addRow(cell.Row{Form: d.form(c.formula.Term), Negated: !c.truth, Strict: c.truth})
				continue
			}
		}
		l := d.compile(c.formula)
		if !c.truth {
			l = l.not()
		}
		args, d.conjuncts = append(args, l), append(d.conjuncts, compiled{c, l})
	}
	d.root = d.atLeast(len(args), args...)
	d.findWide()
	return d
}

// simplified returns the domain without the parts of its circuit that are constant.
func (d *Domain) simplified() *Domain {
	truths := make([]truth, len(d.gates))
	d.propagate(truths)
	return d.given(truths)
}

// IsHull reports whether the hull is all there is to the domain.
func (d *Domain) IsHull() bool {
	return len(d.gates) == 1 && d.gates[0].need == 0 && len(d.rows) == 0 && len(d.integers) == 0 && d.span == nil
}

// IsOnInputs reports whether the assumptions mention no Boolean, and no other number that can vary.
func (d *Domain) IsOnInputs() bool { return len(d.box) == d.Columns && len(d.bools) == 0 }

// Holds reports whether these values of all variables satisfy the assumptions.
func (d *Domain) Holds(values []*big.Rat, bools []bool) bool {
	return !slices.ContainsFunc(d.integers, func(v int) bool { return !values[v].IsInt() }) && d.spec.Domain().Holds(values, bools)
}

func (d *Domain) declare(assumptions *invariants.Formula) {
	for v, variable := range d.spec.Variables {
		d.axes = append(d.axes, axis{
			lower: bound{value: variable.Lower}, upper: bound{value: variable.Upper},
			mentioned: v < d.spec.Inputs || variable.Integer, column: -1,
		})
		if variable.Integer {
			d.integers = append(d.integers, v)
		}
	}
	assumptions.Walk(func(f *invariants.Formula) {
		for _, s := range f.Term.Summands {
			d.axes[s.Variable].mentioned = true
		}
	})
}

// flatten visits the parts of c that must all hold.
func flatten(c conjunct, seen map[conjunct]bool, visit func(conjunct)) {
	if seen[c] {
		return
	}
	seen[c] = true
	switch f := c.formula; {
	case f.Op == invariants.OpNot:
		flatten(conjunct{f.Args[0], !c.truth}, seen, visit)
	case f.Op == invariants.OpAnd && (c.truth || len(f.Args) == 1), f.Op == invariants.OpOr && (!c.truth || len(f.Args) == 1):
		for _, arg := range f.Args {
			flatten(conjunct{arg, c.truth}, seen, visit)
		}
	default:
		visit(c)
	}
}

// bounded returns the variable that c compares to a number, or -1.
func (c conjunct) bounded() int {
	if t := c.formula.Term; c.formula.Op == invariants.OpPositive && len(t.Summands) == 1 {
		return t.Summands[0].Variable
	}
	return -1
}

// narrow applies a conjunct that bounds the axis.
func (a *axis) narrow(c conjunct) {
	s := c.formula.Term.Summands[0]
	value := new(big.Rat).Quo(c.formula.Term.Constant, s.Coefficient)
	if value.Neg(value); (s.Coefficient.Sign() > 0) == c.truth {
		a.lower.narrow(value, c.truth, 1)
	} else {
		a.upper.narrow(value, c.truth, -1)
	}
}

func (d *Domain) placeAxes() {
	inputs := d.spec.Inputs
	placement := make([]*big.Rat, 2*inputs+1)
	placement[inputs] = big.NewRat(1, 1)
	for v := range d.axes {
		a := &d.axes[v]
		if a.place(); a.mentioned && !a.fixed() {
			a.column, d.box = len(d.box), append(d.box, a.span())
		}
		if v < inputs {
			placement[v], placement[inputs+1+v], d.Columns = a.centre, a.scale, len(d.box)
		}
	}
	d.placement, d.Hull.Box = exact.NewVector(placement), d.box[:d.Columns]
}

func (d *Domain) addBounds() {
	for v, a := range d.axes {
		for side, b := range []bound{a.lower, a.upper} {
			if a.mentioned && b.value != nil && (b.strict || !a.fixed()) {
				d.addRow(cell.Row{Form: d.beyond(v, b.value), Negated: side == 1, Strict: b.strict})
			}
		}
	}
}

// beyond returns the form variable - value.
func (d *Domain) beyond(variable int, value *big.Rat) *cell.Affine {
	return d.form(invariants.Var(variable).Minus(invariants.Constant(value)))
}

func (d *Domain) addRow(r cell.Row) {
	if len(r.Form.Approximate) == d.Columns+1 {
		d.Hull.Rows = append(d.Hull.Rows, r)
	} else {
		d.rows = append(d.rows, r)
	}
}

func (d *Domain) add(g gate) literal {
	d.gates = append(d.gates, g)
	return literal(2 * (len(d.gates) - 1))
}

func (d *Domain) atLeast(need int, args ...literal) literal {
	return d.add(gate{need: need, args: args})
}

func (d *Domain) constant(holds bool) literal {
	if holds {
		return d.atLeast(0)
	}
	return d.atLeast(1)
}

func (d *Domain) compile(f *invariants.Formula) literal {
	l, done := d.literals[f]
	if done {
		return l
	}
	var args []literal
	for _, arg := range f.Args {
		args = append(args, d.compile(arg))
	}
	switch f.Op {
	case invariants.OpPositive:
		if sign, is := d.constantSign(f.Term); is {
			l = d.constant(sign > 0)
		} else {
			l = d.add(gate{leaf: true, form: d.form(f.Term)})
		}
	case invariants.OpBool:
		if l, done = d.bools[f.N]; !done {
			l = d.add(gate{leaf: true})
			d.bools[f.N] = l
		}
	case invariants.OpNot:
		l = args[0].not()
	case invariants.OpAnd:
		l = d.atLeast(len(args), args...)
	case invariants.OpOr:
		l = d.atLeast(1, args...)
	case invariants.OpIff:
		l = d.atLeast(1, d.atLeast(2, args[0], args[1]), d.atLeast(2, args[0].not(), args[1].not()))
	case invariants.OpAtMost:
		l = d.atLeast(min(f.N, len(args))+1, args...).not()
	default:
		panic("unknown kind of formula")
	}
	d.literals[f] = l
	return l
}
