package space

import (
	"math/big"
	"strconv"
	"strings"

	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/invariants"
)

// A Direction is a term without a constant, scaled to a canonical multiple, so
// that parallel comparisons share it.
type Direction struct {
	Term    invariants.Term
	Key     string
	Integer bool // it takes whole values only
}

// A Bound is a comparison in normal form: a direction against a number.
type Bound struct {
	*Direction
	Value         *big.Rat
	Upper, Strict bool
}

// normalize returns t > 0, for a t with variables, as a bound.
func (s *Space) normalize(t invariants.Term) Bound {
	if first := t.Summands[0]; len(t.Summands) == 1 {
		value := t.Constant // as it is for -x + value > 0
		if c := first.Coefficient; c.Sign() > 0 || c.Num().BitLen() > 1 || !c.IsInt() {
			value = invariants.Constant(value).Times(new(big.Rat).Inv(new(big.Rat).Neg(c))).Constant
		}
		return Bound{s.directions[first.Variable], value, first.Coefficient.Sign() < 0, true}.tightened()
	}
	integer := true
	coefficients := make([]*big.Rat, len(t.Summands))
	for i, m := range t.Summands {
		integer, coefficients[i] = integer && s.variables[m.Variable].Integer, m.Coefficient
	}
	factor := new(big.Rat).Inv(coefficients[0])
	if integer { // scale to coprime whole numbers
		whole := exact.NewVector(coefficients)
		divisor := new(big.Int)
		for i := range whole.Num {
			divisor.GCD(nil, nil, divisor, &whole.Num[i])
		}
		factor.SetFrac(whole.Den, divisor.Mul(divisor, big.NewInt(int64(factor.Sign()))))
	}
	t = t.Times(factor)
	return Bound{newDirection(t.Summands, integer), new(big.Rat).Neg(t.Constant), factor.Sign() < 0, true}.tightened()
}

var zero = new(big.Rat)

func newDirection(summands []invariants.Summand, integer bool) *Direction {
	var key strings.Builder
	for _, s := range summands {
		key.WriteString(strconv.Itoa(s.Variable) + ":" + s.Coefficient.RatString() + " ")
	}
	return &Direction{invariants.Term{Summands: summands, Constant: zero}, key.String(), integer}
}

// tightened moves the bound of an integer direction to the nearest whole number
// that it allows.
func (b Bound) tightened() Bound {
	if !b.Integer || b.Value.IsInt() && !b.Strict {
		return b
	}
	whole := exact.Floor(b.Value)
	if !b.Upper {
		whole.Add(whole, big.NewInt(1))
	} else if b.Value.IsInt() {
		whole.Sub(whole, big.NewInt(1))
	}
	return Bound{b.Direction, new(big.Rat).SetInt(whole), b.Upper, false}
}

// Not returns the bound that holds exactly where b does not.
func (b Bound) Not() Bound { return Bound{b.Direction, b.Value, !b.Upper, !b.Strict}.tightened() }

// Compare orders two bounds of one direction and side, the weaker first.
func (b Bound) Compare(c Bound) int {
	order := b.Value.Cmp(c.Value)
	switch {
	case order != 0 && b.Upper:
		return -order
	case order != 0 || b.Strict == c.Strict:
		return order
	case b.Strict:
		return 1
	}
	return -1
}

// slack returns the term that the bound requires to be positive, or not negative.
func (b Bound) slack() invariants.Term {
	if b.Upper {
		return invariants.Constant(b.Value).Minus(b.Term)
	}
	return b.Term.Minus(invariants.Constant(b.Value))
}

// Comparison returns the bound as a comparison.
func (b Bound) Comparison() formula.Comparison {
	if b.Strict {
		return formula.Comparison{Term: b.slack(), Holds: true}
	}
	return formula.Comparison{Term: b.slack().Times(big.NewRat(-1, 1))}
}

// Variable returns the variable that a bound limits on its own, or -1.
func (d *Direction) Variable() int {
	if len(d.Term.Summands) > 1 {
		return -1
	}
	return d.Term.Summands[0].Variable
}
