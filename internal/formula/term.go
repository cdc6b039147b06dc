package formula

import (
	"math/big"
	"slices"
	"strconv"

	"eqtree/invariants"
)

// Normalized returns the positive multiple of t whose largest coefficient is ±1.
func Normalized(t invariants.Term) invariants.Term {
	if len(t.Summands) == 0 {
		return t
	}
	largest := new(big.Rat).Abs(t.Summands[0].Coefficient)
	var size big.Rat
	for _, s := range t.Summands[1:] {
		if size.Abs(s.Coefficient).Cmp(largest) > 0 {
			largest.Set(&size)
		}
	}
	if isOne(largest) {
		return t
	}
	return t.Times(largest.Inv(largest))
}

func isOne(r *big.Rat) bool { return r.IsInt() && r.Num().IsInt64() && r.Num().Int64() == 1 }

// Key is the same for two terms just if one is a positive multiple of the other.
func Key(t invariants.Term) string { return key(Normalized(t), 1) }

// key writes sign·t.
func key(t invariants.Term, sign int) string {
	text := appendRat(make([]byte, 0, 64), t.Constant, sign)
	for _, s := range t.Summands {
		text = strconv.AppendInt(append(text, ' '), int64(s.Variable), 36)
		text = appendRat(text, s.Coefficient, sign)
	}
	return string(text)
}

// appendRat writes sign·r as its sign and the words of its two integers.
func appendRat(text []byte, r *big.Rat, sign int) []byte {
	text = append(text, "-=+"[1+sign*r.Sign()])
	words := func(n *big.Int) {
		for _, word := range n.Bits() {
			text = append(strconv.AppendUint(text, uint64(word), 16), ',')
		}
	}
	if words(r.Num()); !r.IsInt() {
		text = append(text, '/')
		words(r.Denom())
	}
	return text
}

// SubstituteTerm returns t with each variable replaced by its meaning.
func SubstituteTerm(t invariants.Term, meaning func(variable int) invariants.Term) invariants.Term {
	if keeps(t, meaning) {
		return t
	}
	terms := make([]invariants.Term, len(t.Summands), len(t.Summands)+1)
	for i, s := range t.Summands {
		terms[i] = meaning(s.Variable).Times(s.Coefficient)
	}
	return sum(append(terms, invariants.Constant(t.Constant)))
}

// sum adds by halves, which keeps a long sum from taking quadratic time.
func sum(terms []invariants.Term) invariants.Term {
	if len(terms) == 1 {
		return terms[0]
	}
	return sum(terms[:len(terms)/2]).Plus(sum(terms[len(terms)/2:]))
}

// Largest returns the first of the terms that is largest at the values.
func Largest(terms []invariants.Term, values []*big.Rat) (largest invariants.Term, value *big.Rat) {
	for _, t := range terms {
		if v := t.Eval(values); value == nil || v.Cmp(value) > 0 {
			largest, value = t, v
		}
	}
	return largest, value
}

// keeps reports whether each variable of t means itself.
func keeps(t invariants.Term, meaning func(variable int) invariants.Term) bool {
	for _, s := range t.Summands {
		m := meaning(s.Variable)
		if len(m.Summands) != 1 || m.Summands[0].Variable != s.Variable || m.Constant.Sign() != 0 || !isOne(m.Summands[0].Coefficient) {
			return false
		}
	}
	return true
}

// Coefficient returns that of a variable in t, which may be zero.
func Coefficient(t invariants.Term, variable int) *big.Rat {
	if i, found := slices.BinarySearchFunc(t.Summands, variable, func(s invariants.Summand, v int) int { return s.Variable - v }); found {
		return t.Summands[i].Coefficient
	}
	return new(big.Rat)
}

// Replace returns t with a value in place of one variable.
func Replace(t invariants.Term, variable int, value invariants.Term) invariants.Term {
	return t.Plus(value.Minus(invariants.Var(variable)).Times(Coefficient(t, variable)))
}

// Root returns the value of a variable of t at which t is zero.
func Root(t invariants.Term, variable int) invariants.Term {
	return invariants.Var(variable).Minus(t.Times(new(big.Rat).Inv(Coefficient(t, variable))))
}
