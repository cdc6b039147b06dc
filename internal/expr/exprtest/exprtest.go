// Package exprtest draws curved networks for tests, each with a reference that shares
// no code with the graph.
package exprtest

import (
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/unit"
	"eqtree/network"
)

// A step maps two vectors of equal length to a third, in the graph and in floats.
type step struct {
	graph func(g *expr.Graph, a, b []*expr.Value) []*expr.Value
	float func(a, b []float64, i int) float64
}

func curve(kind unit.Kind, f func(float64) float64) step {
	return step{
		func(g *expr.Graph, a, _ []*expr.Value) []*expr.Value { return g.Curve(a, kind) },
		func(a, _ []float64, i int) float64 { return f(a[i]) },
	}
}

// overSquare applies a partial kind to a² + 1/4.
func overSquare(kind unit.Kind, f func(float64) float64) step {
	return step{
		func(g *expr.Graph, a, _ []*expr.Value) []*expr.Value {
			return g.Curve(g.Shift(g.Multiply(a, a), 0.25), kind)
		},
		func(a, _ []float64, i int) float64 { return f(a[i]*a[i] + 0.25) },
	}
}

func mean(a []float64, f func(float64) float64) (sum float64) {
	for _, v := range a {
		sum += f(v) / float64(len(a))
	}
	return sum
}

func softplus(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }

var continuous = []step{
	curve(unit.ReLU, func(z float64) float64 { return max(z, 0) }),
	curve(unit.Hinge(-1), math.Abs),
	curve(unit.Tanh, math.Tanh),
	curve(unit.Sigmoid, func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }),
	curve(unit.Softplus, softplus),
	curve(unit.SiLU, func(z float64) float64 { return z / (1 + math.Exp(-z)) }),
	curve(unit.Mish, func(z float64) float64 { return z * math.Tanh(softplus(z)) }),
	curve(unit.GELU, func(z float64) float64 { return z * math.Erfc(-z/math.Sqrt2) / 2 }),
	curve(unit.Erf, math.Erf),
	curve(unit.Sin, math.Sin),
	curve(unit.Cos, math.Cos),
	curve(unit.Power(3), func(z float64) float64 { return z * z * z }),
	overSquare(unit.Log, math.Log),
	overSquare(unit.Sqrt, math.Sqrt),
	overSquare(unit.Power(-1), func(z float64) float64 { return 1 / z }),
	{(*expr.Graph).Multiply, func(a, b []float64, i int) float64 { return a[i] * b[i] }},
	{(*expr.Graph).Max, func(a, b []float64, i int) float64 { return max(a[i], b[i]) }},
	{
		func(g *expr.Graph, a, _ []*expr.Value) []*expr.Value { return g.ELU(a, 0.5) },
		func(a, _ []float64, i int) float64 { return max(a[i], 0) + math.Expm1(min(a[i], 0))/2 },
	},
	{
		func(g *expr.Graph, a, _ []*expr.Value) []*expr.Value { return g.Softmax(a) },
		func(a, _ []float64, i int) float64 {
			return 1 / mean(a, func(z float64) float64 { return math.Exp(z - a[i]) }) / float64(len(a))
		},
	},
	{
		func(g *expr.Graph, a, _ []*expr.Value) []*expr.Value { return g.Standardize(a, 0.1, true) },
		func(a, _ []float64, i int) float64 {
			centre := mean(a, func(z float64) float64 { return z })
			return (a[i] - centre) / math.Sqrt(mean(a, func(z float64) float64 { return (z - centre) * (z - centre) })+0.1)
		},
	},
}

var choice = step{
	func(g *expr.Graph, a, b []*expr.Value) []*expr.Value { return g.Choose(a, b, g.Scale(a, 0.5)) },
	func(a, b []float64, i int) float64 {
		if a[i] > 0 {
			return b[i]
		}
		return a[i] / 2
	},
}

// Network returns a network of the given widths, with a random step after each hidden
// layer. Each layer also reads the inputs. Only with jumps may a step be a choice.
func Network(rng *rand.Rand, jumps bool, widths ...int) (net *network.Network, reference func(x []float64) []float64) {
	g, inputs := expr.New(widths[0])
	values, reference := inputs, func(x []float64) []float64 { return x }
	for k, out := range widths[1:] {
		in, before := len(values)+len(inputs), reference
		dense := func() ([]*expr.Value, func(h, x []float64) []float64) {
			numbers := make([]float64, out*(in+1))
			for i := range numbers {
				numbers[i] = float64(float32(rng.NormFloat64() / math.Sqrt(float64(in))))
			}
			return g.Dense(slices.Concat(values, inputs), numbers[out:], numbers[:out]), func(h, x []float64) []float64 {
				z := slices.Clone(numbers[:out])
				for j, v := range slices.Concat(h, x) {
					for i := range z {
						z[i] += numbers[out+i*in+j] * v
					}
				}
				return z
			}
		}
		a, first := dense()
		b, second := dense()
		s := continuous[rng.IntN(len(continuous))]
		if k == len(widths)-2 {
			s = curve(unit.Identity, func(z float64) float64 { return z })
		} else if jumps && rng.IntN(3) == 0 {
			s = choice
		}
		values, reference = s.graph(g, a, b), func(x []float64) []float64 {
			h := before(x)
			p, q, y := first(h, x), second(h, x), make([]float64, out)
			for i := range y {
				y[i] = s.float(p, q, i)
			}
			return y
		}
	}
	net, err := g.Network(values)
	if err != nil {
		panic(err)
	}
	return net, reference
}
