package network

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
)

// Raw returns the last layer's outputs at x in plain floating point. It is an
// estimate: use RawExact wherever the result decides something.
func (n *Network) Raw(x []float64) []float64 {
	if n.Curved != nil {
		return n.Curved.Raw(x)
	}
	for k := range n.Layers {
		l := &n.Layers[k]
		z := make([]float64, l.Out)
		for i := range z {
			sum := l.Bias[i]
			for j, w := range l.Row(i) {
				sum += w * x[j]
			}
			if l.Slopes != nil && sum <= 0 {
				sum *= l.Slopes[i]
			}
			z[i] = sum
		}
		x = z
	}
	return x
}

// RawExact returns the last layer's outputs at x without any rounding, or nil
// for a curved network.
func (n *Network) RawExact(x []*big.Rat) []*big.Rat {
	if n.Curved != nil {
		return nil
	}
	// Scaling by the common denominator keeps every value dyadic.
	point := exact.NewVector(x)
	one := exact.Dyadic{}
	one.SetInt(point.Den)
	values := make([]exact.Dyadic, len(x))
	for i := range values {
		values[i].SetInt(&point.Num[i])
	}
	var scratch big.Int
	for k := range n.Layers {
		l := &n.Layers[k]
		z := make([]exact.Dyadic, l.Out)
		for i := range z {
			z[i].AddProduct(&one, l.Bias[i], &scratch)
			for j, w := range l.Row(i) {
				z[i].AddProduct(&values[j], w, &scratch)
			}
			if l.Slopes != nil && z[i].Sign() <= 0 {
				z[i].Scale(l.Slopes[i], &scratch)
			}
		}
		values = z
	}
	raw := make([]*big.Rat, len(values))
	denominator := new(big.Rat).SetInt(point.Den)
	for i := range raw {
		raw[i] = values[i].Rat()
		raw[i].Quo(raw[i], denominator)
	}
	return raw
}

// Finish applies the final step, scale and offset to raw outputs in place.
// Under argmax it leaves the scores as they are.
func (n *Network) Finish(y []float64) {
	switch n.Final {
	case Tanh:
		for i, v := range y {
			y[i] = math.Tanh(v)
		}
	case Sigmoid:
		for i, v := range y {
			y[i] = 1 / (1 + math.Exp(-v))
		}
	case Softmax:
		largest, sum := slices.Max(y), 0.0
		for i, v := range y {
			y[i] = 1
			if v != largest { // which may be infinite
				y[i] = math.Exp(v - largest)
			}
			sum += y[i]
		}
		for i := range y {
			y[i] /= sum
		}
	}
	for i := range n.Scale {
		y[i] = math.FMA(n.Scale[i], y[i], n.Offset[i])
	}
}
