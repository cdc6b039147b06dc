package onnx

import (
	"math"

	"eqtree/internal/expr"
	"eqtree/internal/unit"
)

// The operators here are curved, element by element. Each becomes the units that it is
// made of, with the file's own numbers: an exporter's GELU, whose √2 is a float32, stays
// a product with an Erf.

// curved applies a kind of unit to each element.
func (c *call) curved(x *value, kind unit.Kind) *value {
	if x.isConstant() {
		return c.mapped(x, func(z float64) float64 {
			y, _ := kind.Estimate(z)
			return c.transcendental(y)
		})
	}
	return c.result(x, x.shape, c.graph.Curve(c.operands(x), kind))
}

func (c *call) plainCurve() *value {
	kinds := map[string]unit.Kind{"Erf": unit.Erf, "Sin": unit.Sin, "Cos": unit.Cos, "Mish": unit.Mish}
	return c.curved(c.input(0), kinds[c.node.op])
}

func (c *call) softplus() *value {
	if y := c.putOff(); y != nil {
		return y
	}
	return c.curved(c.input(0), unit.Softplus)
}

func (c *call) tangent() *value {
	return c.divide(c.curved(c.input(0), unit.Sin), c.curved(c.input(0), unit.Cos))
}

func (c *call) gelu() *value {
	form := c.text("approximate", "none")
	kind := map[string]unit.Kind{"none": unit.GELU, "tanh": unit.TanhGELU}[form]
	if kind == nil {
		c.refuse("its approximation %q is neither none nor tanh", form)
	}
	return c.curved(c.input(0), kind)
}

// fusedGelu is ONNX Runtime's Gelu, BiasGelu and FastGelu.
func (c *call) fusedGelu() *value {
	x := c.input(0)
	if bias := c.optional(1); bias != nil {
		x = c.add(x, bias)
	}
	if c.node.op == "FastGelu" {
		return c.curved(x, unit.TanhGELU)
	}
	return c.curved(x, unit.GELU)
}

// parameter reads an attribute that must be finite.
func (c *call) parameter(name string, fallback float32) float64 {
	v := scalar(c.float(name, fallback))
	v.name = name
	return c.weights(v, name)[0]
}

// elu is Elu, Selu and Celu.
func (c *call) elu() *value {
	x := c.input(0)
	alpha, gain := 1.0, 1.0
	switch c.node.op {
	case "Elu":
		alpha = c.parameter("alpha", 1)
	case "Selu":
		defaults := [2]float32{1.67326319217681884765625, 1.05070102214813232421875}
		if c.opset < 6 {
			defaults = [2]float32{1.6732, 1.0507}
		}
		alpha, gain = c.parameter("alpha", defaults[0]), c.parameter("gamma", defaults[1])
	default:
		if gain = c.parameter("alpha", 1); gain <= 0 {
			c.refuse("its alpha is %v, and must be positive", gain)
		}
		x = c.divide(x, scalar(gain))
	}
	return c.multiply(c.result(c.input(0), x.shape, c.graph.ELU(c.operands(x), alpha)), scalar(gain))
}

// swish is Swish and ONNX Runtime's QuickGelu: x·sigmoid(alpha·x).
func (c *call) swish() *value {
	x, fallback := c.input(0), float32(1)
	if c.node.op == "QuickGelu" {
		fallback = 1.702
	}
	return c.multiply(x, c.curved(c.multiply(x, scalar(c.parameter("alpha", fallback))), unit.Sigmoid))
}

func (c *call) hardSwish() *value {
	x := c.input(0)
	return c.divide(c.multiply(x, c.clipped(c.add(x, scalar(3)), []float64{0}, []float64{6})), scalar(6))
}

func (c *call) softsign() *value {
	x := c.input(0)
	return c.divide(x, c.add(c.units(x, -1), scalar(1)))
}

// algebraic is Sqrt, Reciprocal, Floor and Ceil.
func (c *call) algebraic() *value {
	x := c.input(0)
	if !x.isConstant() {
		if y := c.putOff(); y != nil {
			return y
		}
	}
	switch c.node.op {
	case "Sqrt":
		return c.squareRoot(x)
	case "Reciprocal":
		return c.inverse(x)
	case "Floor":
		return c.floor(x)
	}
	if x.isConstant() {
		return c.mapped(x, math.Ceil)
	}
	return c.multiply(c.floor(c.multiply(x, scalar(-1))), scalar(-1))
}

func (c *call) floor(x *value) *value {
	if x.isConstant() {
		return c.mapped(x, math.Floor)
	}
	return c.curved(x, unit.Floor{})
}

func (c *call) squareRoot(x *value) *value {
	if x.isConstant() {
		return c.mapped(x, c.root)
	}
	return c.curved(x, unit.Sqrt)
}

func (c *call) inverse(x *value) *value {
	if x.isConstant() {
		return c.mapped(x, func(z float64) float64 { return c.over(1, z) })
	}
	return c.result(x, x.shape, c.graph.Inverse(c.operands(x)))
}

func (c *call) pow() *value {
	x, y := c.input(0), c.input(1)
	if y.isConstant() && y.rank() <= x.rank() && y.count() == 1 && y.numbers[0] == 1 {
		return x
	}
	if !c.hasVariableInput() {
		return c.truncated(c.paired(x, y, c.power))
	}
	if result := c.putOff(); result != nil {
		return result
	}
	x, y = c.broadcastPair(x, y)
	bases, exponents := c.operands(x), c.operands(y)
	powers := make([]*expr.Value, len(bases))
	for i := range powers {
		powers[i] = c.raised(bases[i:i+1], exponents[i:i+1])[0]
	}
	return c.result(x, x.shape, powers)
}

// raised returns one base to the power of one exponent.
func (c *call) raised(base, exponent []*expr.Value) []*expr.Value {
	g := c.graph
	switch n, fixed := exponent[0].Constant(); {
	case !fixed:
	case n == 0:
		return g.Affine(base, []float64{0}, []float64{1})
	case n == math.Trunc(n):
		if math.Abs(n) > unit.LargestPower {
			c.refuse("its exponent %v passes the limit of %d", n, unit.LargestPower)
		}
		return g.Curve(base, unit.Power(int(n)))
	case n == 0.5:
		return g.Curve(base, unit.Sqrt)
	case n == -0.5:
		return g.Curve(base, unit.InverseSqrt)
	case 2*n == math.Trunc(2*n) && math.Abs(2*n) <= unit.LargestPower:
		return g.Curve(g.Curve(base, unit.Sqrt), unit.Power(int(2*n)))
	}
	return g.Curve(g.Multiply(exponent, g.Curve(base, unit.Log)), unit.Exp)
}
