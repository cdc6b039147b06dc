package cell

import (
	"math"
	"math/big"

	"eqtree/internal/checker/propose"
)

// This file confirms certificates. It accepts any input from the proposer, and
// no claim that a row is excluded leaves the package without passing through it.

// A combination is a weighted sum of rows in floating point. Its entries are off
// by at most err in total, which leaves room for summing over them once more.
type combination struct {
	slopes        []float64
	constant, err float64
	rounding      float64
}

func (sum *combination) add(r Row, weight float64) {
	entries := r.Form.Approximate
	last, factor := len(entries)-1, weight*r.sign()
	for len(sum.slopes) < last {
		sum.slopes = append(sum.slopes, 0)
	}
	for k, a := range entries[:last] {
		sum.slopes[k] += factor * a
	}
	sum.constant += factor * entries[last]
	sum.err += weight * r.Form.Error(sum.rounding)
	if !(weight >= 0) {
		sum.err = math.NaN()
	}
}

// combine returns goal + Σ λ·row. No row is negative on the cell, so there that
// is at least the goal.
func (c *Cell) combine(goal Row, multipliers []propose.Multiplier) *combination {
	sum := &c.sum
	sum.slopes, sum.constant, sum.err, sum.rounding = sum.slopes[:0], 0, Tiny, Rounding(len(multipliers)+c.n+3)
	sum.add(goal, 1)
	for _, m := range multipliers {
		sum.add(c.rows[m.Row], m.Weight)
	}
	return sum
}

// ceiling returns a number that the goal stays at or below on the cell, but for
// its own last rounding: the combination's maximum over the box, plus its error at
// the farthest corner. It is +Inf or NaN where nothing can be said.
func (c *Cell) ceiling(goal Row, multipliers []propose.Multiplier) float64 {
	sum := c.combine(goal, multipliers)
	box := c.box[:len(sum.slopes)]
	_, highest := extremes(sum.slopes, sum.constant, box)
	return highest + sum.err*reach(box)*(1+sum.rounding)
}

// BoxSigns returns a cheaper and weaker Sign, which looks only at the box.
func (c *Cell) BoxSigns() func(*Affine) int { return SignsOn(c.box) }

// SignsOn returns a function that gives 1 if it proves f > 0 on the box, -1 if f < 0, and else 0.
func SignsOn(box []Span) func(*Affine) int {
	rounding := Rounding(len(box) + 2)
	farthest := reach(box) * (1 + rounding)
	return func(f *Affine) int {
		last := len(f.Approximate) - 1
		lowest, highest := extremes(f.Approximate[:last], f.Approximate[last], box)
		switch err := f.Error(rounding) * farthest; {
		case highest < -err:
			return -1
		case lowest > err:
			return 1
		}
		return 0
	}
}

// Separates reports whether the weighted rows of the cell add up to a form that is negative
// wherever each column is the value of its direction on a box.
func (c *Cell) Separates(multipliers []propose.Multiplier, directions []*Affine, box []Span) bool {
	sum := c.combine(Row{Form: NewFloats(make([]float64, c.n+1))}, multipliers)
	lifted := combination{constant: sum.constant, rounding: Rounding(c.n + len(box) + 3)}
	lifted.err = Tiny + lifted.rounding*math.Abs(sum.constant)
	for k, slope := range sum.slopes {
		lifted.add(Row{Form: directions[k], Negated: slope < 0}, math.Abs(slope))
	}
	_, highest := extremes(lifted.slopes, lifted.constant, box)
	if !(highest+(lifted.err*reach(box)+sum.err*reach(c.box))*(1+sum.rounding) < 0) {
		return false
	}
	c.Rounded++
	return true
}

// extremes returns roughly the range of an affine function on a box, or NaNs after
// an overflow, which may have hidden later terms.
func extremes(slopes []float64, constant float64, box []Span) (lowest, highest float64) {
	lowest, highest = constant, constant
	for k, slope := range slopes {
		a, b := slope*box[k].Lower, slope*box[k].Upper
		lowest, highest = lowest+min(a, b), highest+max(a, b)
	}
	if !(math.Abs(highest-lowest) <= math.MaxFloat64) {
		return math.NaN(), math.NaN()
	}
	return lowest, highest
}

// reach returns the largest of 1 and the magnitudes in the box.
func reach(box []Span) float64 {
	largest := 1.0
	for _, span := range box {
		largest = max(largest, -span.Lower, span.Upper)
	}
	return largest
}

// drift bounds how far the exact sum can exceed the constant, in units of
// max(1, |u₁|, |u₂|, ...).
func (sum *combination) drift() float64 {
	drift := sum.err
	for _, slope := range sum.slopes {
		drift += math.Abs(slope)
	}
	return drift * (1 + sum.rounding)
}

// outweighs reports whether the goal is negative on a cell with a gauge G, however
// far that reaches: goal + share·G ≤ constant + drift·G, so it is if the constant
// is negative and the drift is at most the share.
func (c *Cell) outweighs(goal Row, share float64, multipliers []propose.Multiplier) bool {
	sum := c.combine(goal, multipliers)
	sum.add(Row{Form: c.gauge}, share)
	return sum.drift() <= share && share <= math.MaxFloat64 && sum.constant < 0 && sum.constant >= -math.MaxFloat64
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
