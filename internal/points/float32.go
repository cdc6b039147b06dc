package points

import (
	"math/big"
	"strconv"

	"eqtree/internal/exact"
	"eqtree/invariants"
)

// Float32s says which decimal a float32 means for each input. That is its shortest
// one, unless it is the float32 nearest to a bound and that decimal lies beyond the
// bound. It then means the bound itself, so that an observation clipped in float32
// is inside.
type Float32s []map[float32]string

// NewFloat32s finds those exceptions.
func NewFloat32s(inputs []invariants.Variable) Float32s {
	bounds := make(Float32s, len(inputs))
	for i, input := range inputs {
		bounds[i] = map[float32]string{}
		for beyond, bound := range map[int]*big.Rat{-1: input.Lower, 1: input.Upper} {
			if bound == nil {
				continue
			}
			nearest, _ := bound.Float32()
			decimal, err := exact.ParseDecimal(shortest32(nearest))
			if err == nil && decimal.Cmp(bound) == beyond {
				bounds[i][nearest] = exact.String(bound)
			}
		}
	}
	return bounds
}

// Text returns the decimal that v means for an input.
func (f Float32s) Text(input int, v float32) string {
	if bound, ok := f[input][v]; ok {
		return bound
	}
	return shortest32(v)
}

func shortest32(v float32) string { return strconv.FormatFloat(float64(v), 'e', -1, 32) }
