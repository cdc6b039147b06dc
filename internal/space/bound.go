package space

import (
	"math/big"
	"strconv"
	"strings"

	"eqtree/internal/exact"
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
	Direction
	Value         *big.Rat
	Upper, Strict bool
}

// normalize returns t > 0, for a t with variables, as a bound.
func normalize(t invariants.Term, variables []invariants.Variable) Bound {
	integer := true
	coefficients := make([]*big.Rat, len(t.Summands))
	for i, s := range t.Summands {
		integer, coefficients[i] = integer && variables[s.Variable].Integer, s.Coefficient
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
	var key strings.Builder
	for _, s := range t.Summands {
		key.WriteString(strconv.Itoa(s.Variable) + ":" + s.Coefficient.RatString() + " ")
	}
	direction := Direction{invariants.Term{Summands: t.Summands, Constant: new(big.Rat)}, key.String(), integer}
	return Bound{direction, new(big.Rat).Neg(t.Constant), factor.Sign() < 0, true}.tightened()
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

// Order sorts bounds of one side by direction, and then as Compare does.
func (b Bound) Order(c Bound) int {
	if b.Key != c.Key {
		return strings.Compare(b.Key, c.Key)
	}
	return b.Compare(c)
}

// A BoundKey is the same for two bounds just if they are equal.
type BoundKey struct {
	direction, value string
	upper, strict    bool
}

// Identity returns the bound's key.
func (b Bound) Identity() BoundKey { return BoundKey{b.Key, b.Value.RatString(), b.Upper, b.Strict} }

// slack returns the term that the bound requires to be positive, or not negative.
func (b Bound) slack() invariants.Term {
	if b.Upper {
		return invariants.Constant(b.Value).Minus(b.Term)
	}
	return b.Term.Minus(invariants.Constant(b.Value))
}

// Variable returns the variable that a bound limits on its own, or -1.
func (d Direction) Variable() int {
	if len(d.Term.Summands) > 1 {
		return -1
	}
	return d.Term.Summands[0].Variable
}
