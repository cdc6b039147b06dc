package cell

import "math"

// Sum returns Σ weights[i]·forms[i] plus the others, all of one width. It has no exact
// value, so it serves only Ceiling and BoxRange.
func Sum(weights []float64, forms []Affine, others ...*Affine) *Affine {
	sum := combination{rounding: Rounding(len(forms) + len(others) + len(forms[0].Approximate))}
	sum.slopes = make([]float64, len(forms[0].Approximate)-1, len(forms[0].Approximate))
	for i, weight := range weights {
		if weight != 0 {
			sum.add(Row{Form: &forms[i], Negated: weight < 0}, math.Abs(weight))
		}
	}
	for _, f := range others {
		sum.add(Row{Form: f}, 1)
	}
	return &Affine{Approximate: append(sum.slopes, sum.constant), Radius: sum.err*(1+sum.rounding) + Tiny}
}

// BoxRange returns numbers that f stays between on the cell's box, or NaNs.
func (c *Cell) BoxRange(f *Affine) (low, high float64) {
	last, rounding := len(f.Approximate)-1, Rounding(c.n+3)
	low, high = extremes(f.Approximate[:last], f.Approximate[last], c.box)
	err := f.Error(rounding) * reach(c.box) * (1 + rounding)
	return low - err, high + err
}
