package cell

import (
	"math"
	"math/big"

	"eqtree/verify/check/internal/propose"
)

// This file confirms certificates. It accepts any input from the proposer, and
// no claim that a row is excluded leaves the package without passing through it.

// ceiling returns a number that the goal's form, with its sign, stays at or below
// on the whole cell. It is +Inf or NaN where nothing can be said.
//
// Rows are not negative on the cell, so for weights λ ≥ 0 the goal is at most
// sum = goal + Σ λ·row, and that is at most its maximum over the box. The entries
// of the computed sum are off by at most err in total, and the maximum is computed
// with an error that err includes; neither is multiplied by more than reach.
func (c *Cell) ceiling(goal Row, multipliers []propose.Multiplier) float64 {
	rounding := Rounding(len(multipliers) + c.n + 2)
	clear(c.sum)
	constant, err, width := 0.0, Tiny, 0
	add := func(r Row, weight float64) {
		entries := r.Form.Approximate
		last, factor := len(entries)-1, weight*r.sign()
		for k, a := range entries[:last] {
			c.sum[k] += factor * a
		}
		constant += factor * entries[last]
		err += weight * r.Form.Error(rounding)
		width = max(width, last)
	}
	add(goal, 1)
	for _, m := range multipliers {
		if !(m.Weight >= 0) {
			return math.Inf(1)
		}
		add(c.rows[m.Row], m.Weight)
	}
	reach := 1.0
	for k, span := range c.box[:width] {
		constant += max(c.sum[k]*span.Lower, c.sum[k]*span.Upper)
		reach = max(reach, -span.Lower, span.Upper)
	}
	if math.IsInf(constant, 0) { // an overflow, which may have hidden later terms
		return math.Inf(1)
	}
	return constant + err*reach*(1+rounding)
}

// contradict reports whether the weighted rows add up to a false statement about
// constants: that a negative number is at least 0, or that 0 is above 0.
func contradict(rows []Row, n int, multipliers []propose.ExactMultiplier) bool {
	sum := make([]big.Int, n+1)
	strict := false
	var product big.Int
	for _, m := range multipliers {
		if m.Weight.Sign() <= 0 {
			return false
		}
		entries := rows[m.Row].integers(n)
		for k := range sum {
			sum[k].Add(&sum[k], product.Mul(m.Weight, &entries[k]))
		}
		strict = strict || rows[m.Row].Strict
	}
	for k := range n {
		if sum[k].Sign() != 0 {
			return false
		}
	}
	return sum[n].Sign() < 0 || sum[n].Sign() == 0 && strict
}
