package domaintable

import (
	"math"
	"math/big"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/invariants"
)

// A comparison is a plane in float64. One without terms needs no test: its truth
// is always, never or unknown.
type comparison struct {
	terms []Term
	test  Test
	truth Literal
}

// positive returns the comparison t > 0.
//
// Taking the shortest decimal keeps the order of floats and commutes with
// negation. So a bound on one input, and a comparison of ±x with ±y, can be
// decided on the floats themselves. Anything else gets a margin.
func (c *compiler) positive(t invariants.Term) comparison {
	if len(t.Summands) == 0 {
		return comparison{truth: circuit.Constant(t.Constant.Sign() > 0)}
	}
	first, last := t.Summands[0], t.Summands[len(t.Summands)-1]
	onInputs := last.Variable < c.spec.Inputs
	if onInputs && len(t.Summands) == 1 {
		edge := new(big.Rat).Abs(first.Coefficient)
		return exceeds(first.Variable, first.Coefficient.Sign(), edge.Neg(edge.Quo(t.Constant, edge)))
	}
	t, whole := normalized(t)
	r, computable := c.round(t)
	if !computable {
		return comparison{truth: unknown}
	}
	test := Test{Sum: Sum{Constant: r.constant}, Margin: r.err, Whole: whole && onInputs}
	if test.Whole && len(r.terms) == 2 && r.constant == 0 && math.Abs(r.terms[0].Weight*r.terms[1].Weight) == 1 {
		test.Margin = 0
	}
	return comparison{terms: r.terms, test: test}
}

// exceeds returns the comparison sign·input > edge.
func exceeds(input, sign int, edge *big.Rat) comparison {
	// last is the largest float whose shortest decimal is at most edge.
	last, _ := edge.Float64()
	if !math.IsInf(last, 0) && exact.Shortest(last).Cmp(edge) > 0 {
		last = math.Nextafter(last, math.Inf(-1))
	}
	switch {
	case last >= math.MaxFloat64:
		return comparison{truth: never}
	case math.IsInf(last, -1):
		return comparison{truth: always}
	}
	return comparison{terms: []Term{{input, float64(sign)}}, test: Test{Sum: Sum{Constant: 0 - last}}}
}

// normalized returns a positive multiple of t: with coprime integer coefficients
// if float64 holds them all, and otherwise with none above 1.
func normalized(t invariants.Term) (multiple invariants.Term, whole bool) {
	entries := []*big.Rat{t.Constant}
	for _, s := range t.Summands {
		entries = append(entries, s.Coefficient)
	}
	form, divisor, largest := exact.NewVector(entries), new(big.Int), new(big.Int)
	for i := range form.Num {
		divisor.GCD(nil, nil, divisor, &form.Num[i])
		if form.Num[i].CmpAbs(largest) > 0 {
			largest.Abs(&form.Num[i])
		}
	}
	if whole = new(big.Int).Quo(largest, divisor).BitLen() <= 53; !whole {
		divisor = largest
	}
	return t.Times(new(big.Rat).SetFrac(form.Den, divisor)), whole
}
