package unit

import "math"

// SiLU is z·sigmoid z.
var SiLU Kind = &curve{
	name: "SiLU", pace: 1, sample: func(z, e float64) sample { return gated(z, sigmoidAt(z, e)) },
	bends: []float64{-2.399357280515467667833, 2.399357280515467667833},
	image: between(-0.2785, math.Inf(1)), bent: between(-36, 36), exact: onlyAt(0, 0),
}

// gated returns z times a gate.
func gated(z float64, gate sample) sample {
	value, change, size := z*gate.value, z*gate.slope, math.Abs(z)
	return sample{
		value, size*gate.valueDoubt + rounding*math.Abs(value) + underflow,
		gate.value + change, gate.valueDoubt + size*gate.slopeDoubt + rounding*(math.Abs(gate.value)+math.Abs(change)),
	}
}
