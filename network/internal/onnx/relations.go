package onnx

import (
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/unit"
	"eqtree/network/internal/tensor"
)

// The operators here jump. A truth that depends on the input is 0 or 1, made of
// steps z > 0, so that a tie falls on the side that the operator gives it.

func truth(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func (c *call) positive(z []*expr.Value) []*expr.Value { return c.graph.Curve(z, unit.Step{}) }

func (c *call) nonzero(z []*expr.Value) []*expr.Value {
	return c.graph.Add(c.positive(z), c.positive(c.graph.Scale(z, -1)))
}

func (c *call) negated(truths []*expr.Value) []*expr.Value {
	return c.graph.Affine(truths, []float64{-1}, []float64{1})
}

// relation is the comparisons, And, Or and Xor.
func (c *call) relation() *value {
	x, y := c.input(0), c.input(1)
	if !c.hasVariableInput() {
		result := c.paired(x, y, func(a, b float64) float64 { return truth(holds(c.node.op, a, b)) })
		result.element = tensor.Bool
		return result
	}
	c.history.comparison = c.compared(x, y)
	if result := c.putOff(); result != nil {
		return result
	}
	x, y = c.broadcastPair(x, y)
	return wrapped(tensor.Bool, x.shape, c.truths(c.operands(x), c.operands(y)))
}

func holds(relation string, a, b float64) bool {
	switch relation {
	case "Equal":
		return a == b
	case "Less":
		return a < b
	case "LessOrEqual":
		return a <= b
	case "Greater":
		return a > b
	case "GreaterOrEqual":
		return a >= b
	case "And":
		return a != 0 && b != 0
	case "Or":
		return a != 0 || b != 0
	default:
		return (a != 0) != (b != 0)
	}
}

// truths is holds for operands that depend on the input.
func (c *call) truths(a, b []*expr.Value) []*expr.Value {
	switch g := c.graph; c.node.op {
	case "Equal":
		return c.negated(c.nonzero(g.Sub(a, b)))
	case "Less":
		return c.positive(g.Sub(b, a))
	case "LessOrEqual":
		return c.negated(c.positive(g.Sub(a, b)))
	case "Greater":
		return c.positive(g.Sub(a, b))
	case "GreaterOrEqual":
		return c.negated(c.positive(g.Sub(b, a)))
	case "And":
		return g.Unit(g.Shift(g.Add(a, b), -1), 0)
	case "Or":
		return g.Max(a, b)
	default:
		return g.Unit(g.Sub(a, b), -1)
	}
}

func (c *call) not() *value {
	x := c.input(0)
	if x.isConstant() {
		return c.mapped(x, func(z float64) float64 { return truth(z == 0) })
	}
	if y := c.putOff(); y != nil {
		return y
	}
	return wrapped(tensor.Bool, x.shape, c.negated(c.operands(x)))
}

// isNaN is false of a real number. Where its operand is undefined, so is it.
func (c *call) isNaN() *value {
	x := c.input(0)
	if x.isConstant() {
		y := c.mapped(x, func(z float64) float64 { return truth(math.IsNaN(z)) })
		y.element = tensor.Bool
		return y
	}
	if z := c.operands(x); slices.ContainsFunc(z, (*expr.Value).Partial) {
		return wrapped(tensor.Bool, x.shape, c.graph.Scale(z, 0))
	}
	return &value{shape: x.shape, element: tensor.Bool, numbers: make([]float64, x.count())}
}

func (c *call) sign() *value {
	x := c.input(0)
	if x.isConstant() {
		return c.mapped(x, func(z float64) float64 { return truth(z > 0) - truth(z < 0) })
	}
	z := c.operands(x)
	return wrapped(x.element, x.shape, c.graph.Sub(c.positive(z), c.positive(c.graph.Scale(z, -1))))
}

func (c *call) thresholdedRelu() *value {
	x, alpha := c.input(0), c.parameter("alpha", 1)
	if alpha == 0 {
		return c.units(x, 0)
	}
	z := c.operands(x)
	return c.result(x, x.shape, c.graph.Multiply(z, c.positive(c.graph.Shift(z, -alpha))))
}
