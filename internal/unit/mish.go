package unit

import "math"

// Mish is z·tanh(softplus z).
var Mish Kind = &curve{
	name: "Mish", pace: 1, sample: mishAt, bends: []float64{-2.256376396360793120006, 1.490571179485428459294},
	image: between(-0.3089, math.Inf(1)), bent: between(-36, 20), exact: onlyAt(0, 0),
}

// The gate is open/(open + shut), where open : shut = exp z·(exp z + 2) : 2. Its
// derivative is (1 - gate²)·sigmoid z. All terms are positive, so no error grows.
func mishAt(z, e float64) sample {
	open, shut, sigmoid := 1+2*e, 2*e*e, 1/(1+e)
	if z < 0 {
		open, shut, sigmoid = e*(e+2), 2, e*sigmoid
	}
	gate := open / (open + shut)
	slope := shut / (open + shut) * (1 + gate) * sigmoid
	return gated(z, sample{gate, curveError*gate + underflow, slope, 4*curveError*slope + underflow})
}
