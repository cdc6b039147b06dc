package unit

import (
	"math"
	"math/big"

	"eqtree/internal/interval"
)

// ELU is z > 0 ? z : exp z - 1.
var ELU Kind = &curve{
	name: "Elu", convex: true, monotonic: true,
	pace: 1,
	sample: func(z, e float64) sample {
		if z > 0 {
			return sample{value: z, slope: 1}
		}
		return sample{e - 1, curveError / 2, e, curveError*e + underflow}
	},
	touch: func(slope float64, _ interval.Interval) float64 {
		if slope >= 1 {
			return math.Inf(1)
		}
		return math.Log(slope)
	},
	image: between(-1, math.Inf(1)), bent: between(-32, 0),
	exact: func(z *big.Rat) *big.Rat {
		if z.Sign() < 0 {
			return nil
		}
		return new(big.Rat).Set(z)
	},
}
