package interval

import (
	"math"
	"math/big"

	"eqtree/internal/exact"
)

// Shortened widens a finite interval by at most a share of its width at each end, to ends with few
// digits. They hold it as floats, and as the shortest decimals that they are printed as.
func (a Interval) Shortened(share float64) Interval {
	unit := math.Floor(math.Log10(max(share*a.Upper-share*a.Lower, 1e-15*a.Magnitude(), 1e-300)))
	up := func(x float64) float64 {
		step := exact.Shortest(math.Pow10(int(unit)))
		steps := new(big.Rat).SetFloat64(-x)
		steps.SetInt(exact.Floor(steps.Quo(steps, step)))
		if short, _ := steps.Mul(steps.Neg(steps), step).Float64(); short >= x && short <= math.MaxFloat64 && exact.Shortest(short).Cmp(new(big.Rat).SetFloat64(x)) >= 0 {
			return short + 0
		}
		return exact.Above(new(big.Rat).SetFloat64(x))
	}
	return Interval{-up(-a.Lower) + 0, up(a.Upper)}
}
