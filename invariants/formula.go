package invariants

import (
	"math/big"
	"slices"
)

// A Summand is a non-zero multiple of the variable with that index in
// Spec.Variables.
type Summand struct {
	Variable    int
	Coefficient *big.Rat
}

// A Term is a linear expression. Its summands ascend by variable, and its
// constant is never nil. Terms and their numbers are immutable.
type Term struct {
	Summands []Summand
	Constant *big.Rat
}

// Constant returns the term with the value r.
func Constant(r *big.Rat) Term { return Term{Constant: r} }

// Var returns the term that is one variable.
func Var(variable int) Term {
	return Term{Summands: []Summand{{variable, big.NewRat(1, 1)}}, Constant: new(big.Rat)}
}

// Affine returns the term whose coefficients, from variable 0 on, are all
// entries but the last, which is its constant.
func Affine(entries []*big.Rat) Term {
	t := Term{Constant: entries[len(entries)-1]}
	for v, c := range entries[:len(entries)-1] {
		if c.Sign() != 0 {
			t.Summands = append(t.Summands, Summand{v, c})
		}
	}
	return t
}

// Plus returns t + u.
func (t Term) Plus(u Term) Term {
	sum := Term{Constant: plus(t.Constant, u.Constant)}
	a, b := t.Summands, u.Summands
	if len(a)+len(b) > 0 {
		sum.Summands = make([]Summand, 0, len(a)+len(b))
	}
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Variable < b[0].Variable:
			sum.Summands, a = append(sum.Summands, a[0]), a[1:]
		case a[0].Variable > b[0].Variable:
			sum.Summands, b = append(sum.Summands, b[0]), b[1:]
		default:
			if c := new(big.Rat).Add(a[0].Coefficient, b[0].Coefficient); c.Sign() != 0 {
				sum.Summands = append(sum.Summands, Summand{a[0].Variable, c})
			}
			a, b = a[1:], b[1:]
		}
	}
	if sum.Summands = append(append(sum.Summands, a...), b...); len(sum.Summands) == 0 {
		sum.Summands = nil
	}
	return sum
}

// Minus returns t - u.
func (t Term) Minus(u Term) Term { return t.Plus(u.Times(minusOne)) }

// Times returns r·t.
func (t Term) Times(r *big.Rat) Term {
	product := Term{Constant: times(t.Constant, r)}
	if r.Sign() != 0 && len(t.Summands) > 0 {
		product.Summands = make([]Summand, len(t.Summands))
		for i, s := range t.Summands {
			product.Summands[i] = Summand{s.Variable, times(s.Coefficient, r)}
		}
	}
	return product
}

// The parser's terms share these, which are most coefficients of a large spec.
var one, minusOne = big.NewRat(1, 1), big.NewRat(-1, 1)

// plus and times skip the reduction to lowest terms where nothing can cancel. It
// is most of their cost.
func plus(a, b *big.Rat) *big.Rat {
	switch {
	case b.Sign() == 0:
		return new(big.Rat).Set(a)
	case a.Sign() == 0:
		return new(big.Rat).Set(b)
	}
	return new(big.Rat).Add(a, b)
}

func times(a, b *big.Rat) *big.Rat {
	if isUnit(a) {
		a, b = b, a
	}
	switch {
	case a.Sign() == 0:
		return new(big.Rat)
	case !isUnit(b):
		return new(big.Rat).Mul(a, b)
	case b.Sign() < 0:
		return new(big.Rat).Neg(a)
	}
	return new(big.Rat).Set(a)
}

func isUnit(r *big.Rat) bool { return r.IsInt() && r.Num().BitLen() == 1 }

// Eval returns t's value, given the value of each variable that it mentions.
func (t Term) Eval(values []*big.Rat) *big.Rat {
	sum := new(big.Rat).Set(t.Constant)
	var product big.Rat
	for _, s := range t.Summands {
		sum.Add(sum, product.Mul(s.Coefficient, values[s.Variable]))
	}
	return sum
}

// Op is the kind of a Formula.
type Op int

// The kinds of formula. True is an empty OpAnd, and false an empty OpOr.
const (
	OpPositive Op = iota // Term > 0, the only comparison
	OpBool               // the free Boolean Spec.Bools[N]
	OpNot                // of Args[0]
	OpAnd                // of Args
	OpOr                 // of Args
	OpIff                // of Args[0] and Args[1]
	OpAtMost             // at most N of Args
)

// A Formula is a condition over terms and free Booleans. Formulas are immutable
// and may share parts, so a walk must remember the nodes that it has seen.
type Formula struct {
	Op   Op
	Term Term
	N    int
	Args []*Formula
}

// Greater returns a > b.
func Greater(a, b Term) *Formula {
	t := a.Minus(b)
	switch {
	case len(t.Summands) > 0:
		return &Formula{Op: OpPositive, Term: t}
	case t.Constant.Sign() > 0:
		return And()
	}
	return Or()
}

// AtLeast returns a ≥ b.
func AtLeast(a, b Term) *Formula { return Not(Greater(b, a)) }

// Equal returns a = b.
func Equal(a, b Term) *Formula { return And(AtLeast(a, b), AtLeast(b, a)) }

// Not returns the negation of f.
func Not(f *Formula) *Formula {
	if f.Op == OpNot {
		return f.Args[0]
	}
	return &Formula{Op: OpNot, Args: []*Formula{f}}
}

// And returns the conjunction of its arguments.
func And(args ...*Formula) *Formula { return &Formula{Op: OpAnd, Args: slices.Clone(args)} }

// Or returns the disjunction of its arguments.
func Or(args ...*Formula) *Formula { return &Formula{Op: OpOr, Args: slices.Clone(args)} }

// Holds returns f's truth, given the variables and Booleans that it mentions.
func (f *Formula) Holds(values []*big.Rat, bools []bool) bool {
	truth := map[*Formula]bool{}
	f.Walk(func(g *Formula) {
		count := 0
		for _, arg := range g.Args {
			if truth[arg] {
				count++
			}
		}
		switch g.Op {
		case OpPositive:
			truth[g] = g.Term.Eval(values).Sign() > 0
		case OpBool:
			truth[g] = bools[g.N]
		case OpNot:
			truth[g] = count == 0
		case OpAnd:
			truth[g] = count == len(g.Args)
		case OpOr:
			truth[g] = count > 0
		case OpIff:
			truth[g] = count != 1
		case OpAtMost:
			truth[g] = count <= g.N
		}
	})
	return truth[f]
}

// Walk visits each node of f once, after its arguments.
func (f *Formula) Walk(visit func(*Formula)) {
	seen := map[*Formula]bool{}
	var walk func(*Formula)
	walk = func(g *Formula) {
		if seen[g] {
			return
		}
		seen[g] = true
		for _, arg := range g.Args {
			walk(arg)
		}
		visit(g)
	}
	walk(f)
}
