package linear

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
)

// A Box is a closed, non-empty range for each coordinate.
type Box struct {
	Lower, Upper []*big.Rat // nil where there is no bound
	// Low and High are the nearest floats, and infinite where there is no bound.
	Low, High []float64
	Fixed     []bool
	// Norm is at least 1 and the magnitude of every coordinate in the box.
	Norm float64

	middles, halves []float64
}

// NewBox returns the box with these bounds, and keeps the slices.
func NewBox(lower, upper []*big.Rat) *Box {
	n := len(lower)
	b := &Box{Lower: lower, Upper: upper, Low: make([]float64, n), High: make([]float64, n), Fixed: make([]bool, n), Norm: 1}
	for i := range n {
		b.Low[i], b.High[i] = math.Inf(-1), math.Inf(1)
		if lower[i] != nil {
			b.Low[i], _ = lower[i].Float64()
		}
		if upper[i] != nil {
			b.High[i], _ = upper[i].Float64()
		}
		b.Fixed[i] = b.Low[i] == b.High[i] && lower[i] != nil && upper[i] != nil && lower[i].Cmp(upper[i]) == 0
		b.middles, b.halves = append(b.middles, b.High[i]/2+b.Low[i]/2), append(b.halves, b.High[i]/2-b.Low[i]/2)
		b.Norm = max(b.Norm, math.Abs(b.Low[i]), math.Abs(b.High[i]))
	}
	b.Norm *= Inflate
	return b
}

// Dim returns the number of coordinates.
func (b *Box) Dim() int { return len(b.Lower) }

// Bounded reports whether floats hold every bound.
func (b *Box) Bounded() bool { return !math.IsInf(b.Norm, 1) }

// Side returns the constraint that a bound of coordinate i, which must exist,
// stands for.
func (b *Box) Side(i int, upper bool) Row {
	bound, sign := b.Lower[i], 1.0
	if upper {
		bound, sign = b.Upper[i], -1
	}
	value := exact.Vector{Num: make([]big.Int, b.Dim()+1), Den: bound.Denom()}
	value.Num[i].Set(bound.Denom())
	value.Num[b.Dim()].Neg(bound.Num())
	return Row{Form: FromExact(value), Sign: sign}
}

// Range returns a lower and an upper bound of f on the box. Either may be NaN.
func (b *Box) Range(f *Form) (low, high float64) {
	middle, reach := f.Floats[b.Dim()], 0.0
	for i, half := range b.halves {
		middle += f.Floats[i] * b.middles[i]
		reach += math.Abs(f.Floats[i]) * half
	}
	reach += 2 * f.Margin(b.Norm, 2*b.Norm*Epsilon) // for two sums, each of rounded halves
	return middle - reach, middle + reach
}
