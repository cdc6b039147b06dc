package onnx

import (
	"math"

	"eqtree/network/internal/tensor"
)

// The operators here make or transform constants: shapes, indices and weights.

func (c *call) literal() *value {
	if len(c.attributes) != 1 {
		c.refuse("it must have exactly one value")
	}
	if a := c.attribute("value", tensorKind); a != nil && a.tensor != nil {
		return c.load(a.tensor)
	}
	for _, form := range []struct {
		name    string
		kind    int
		element tensor.Type
	}{
		{"value_float", floatKind, tensor.Float32}, {"value_floats", floatsKind, tensor.Float32},
		{"value_int", intKind, tensor.Int64}, {"value_ints", intsKind, tensor.Int64},
	} {
		if a := c.attribute(form.name, form.kind); a != nil {
			v := &value{element: form.element, numbers: a.numbers}
			if form.kind == floatsKind || form.kind == intsKind {
				v.shape = []int{len(a.numbers)}
			}
			return v
		}
	}
	c.refuse("its value is sparse or text; export the network with dense weights")
	return nil
}

func (c *call) constantOfShape() *value {
	fill := &value{element: tensor.Float32, numbers: []float64{0}}
	if a := c.attribute("value", tensorKind); a != nil && a.tensor != nil {
		fill = c.reshaped(c.load(a.tensor), nil)
	}
	shape := c.indices(c.input(0), "shape")
	return c.pick(fill, shape, make([]int, c.size(shape)))
}

// measure is Shape and Size.
func (c *call) measure() *value {
	x := c.input(0)
	c.history = &history{}
	if c.node.op == "Size" {
		return integers(nil, x.count())
	}
	start := clampIndex(c.int("start", 0), x.rank(), 0, x.rank())
	end := max(start, clampIndex(c.int("end", x.rank()), x.rank(), 0, x.rank()))
	return integers([]int{end - start}, x.shape[start:end]...)
}

// clampIndex resolves an index that may count from the end, and clamps it.
func clampIndex(index, size, low, high int) int {
	if index < 0 {
		index += size
	}
	return min(max(index, low), high)
}

func (c *call) arange() *value {
	start, end, step := c.single(c.input(0), "start"), c.single(c.input(1), "limit"), c.single(c.input(2), "delta")
	shape := []int{max(saturate(math.Ceil((end-start)/step)), 0)}
	v := &value{shape: shape, element: c.input(0).element, numbers: make([]float64, c.size(shape))}
	for i := range v.numbers {
		v.numbers[i] = c.plus(start, c.times(float64(i), step))
	}
	return v
}

// cast converts constants as the file says. The network is the real-valued
// function, so between floating-point types it leaves everything else alone.
func (c *call) cast() *value {
	c.ignore("saturate", "round_mode") // these speak of 8-bit floats
	x := c.input(0)
	var target tensor.Type
	if c.node.op == "CastLike" {
		target = c.input(1).element
	} else if target = elementType(c.int("to", 0)); target == 0 {
		if !x.isAction() {
			c.refuse("it casts to a type that is quantised, complex or text; export the network in float32")
		}
		return x // a class label that is text
	}
	y := *x
	switch {
	case x.isConstant():
		y = *c.mapped(x, target.Convert)
		c.history.comparison = x.comparison() // 0 and 1 are the same in every type
	case x.isAction():
		y = *c.relabelled(x, target.Convert)
	case x.element == tensor.Bool:
		c.history.comparison = x.comparison()
	case target == tensor.Bool:
		return wrapped(target, x.shape, c.nonzero(c.operands(x)))
	case !target.IsFloat() && target != x.element && (x.element.IsFloat() || target != tensor.Int64):
		c.refuse("a cast of computed values to %v is not supported; round them with Floor or Ceil, and keep them as floats", target)
	case (target == tensor.Float16 || target == tensor.BFloat16) && target != x.element:
		c.history.narrowed = target
	}
	y.element = target
	return &y
}

func (c *call) mapped(x *value, f func(float64) float64) *value {
	y := &value{shape: x.shape, element: x.element, numbers: make([]float64, c.size(x.shape))}
	for i, number := range c.constant(x, "operand") {
		y.numbers[i] = f(number)
	}
	return y
}

// paired applies f to two constants, with broadcasting.
func (c *call) paired(a, b *value, f func(a, b float64) float64) *value {
	a, b = c.broadcastPair(a, b)
	y := &value{shape: a.shape, element: a.element, numbers: make([]float64, a.count())}
	right := c.constant(b, "operand")
	for i, left := range c.constant(a, "operand") {
		y.numbers[i] = f(left, right[i])
	}
	return y
}

func (c *call) root(x float64) float64 {
	root := math.Sqrt(x)
	if c.times(root, root) != x {
		c.history.rounded = true
	}
	return root
}

// transcendental rounds a result of package math to float32, as the framework
// does. Its last float64 digits differ between processors, and a tree must not.
func (c *call) transcendental(result float64) float64 {
	if c.input(0).element == tensor.Float64 {
		c.refuse("it computes a float64 constant that would differ between processors; export with constant folding")
	}
	c.history.rounded = true
	return float64(float32(result))
}

func (c *call) mod() *value {
	if c.hasVariableInput() {
		return c.standIn()
	}
	followsDividend := c.int("fmod", 0) != 0
	return c.paired(c.input(0), c.input(1), func(a, b float64) float64 {
		rest := math.Mod(a, b)
		if !followsDividend && rest != 0 && (rest < 0) != (b < 0) {
			return c.plus(rest, b)
		}
		return rest
	})
}

// maxWholePower is the last exponent that is worked out by multiplying.
const maxWholePower = 64

func (c *call) power(base, exponent float64) float64 {
	switch {
	case exponent < 0:
		return c.over(1, c.power(base, -exponent))
	case exponent == 0.5:
		return c.root(base)
	case exponent != math.Trunc(exponent) || exponent > maxWholePower:
		return c.transcendental(math.Pow(base, exponent))
	}
	result := 1.0
	for range int(exponent) {
		result = c.times(result, base)
	}
	return result
}

// truncated drops the fractions of a constant of integers.
func (c *call) truncated(x *value) *value {
	if x.element.IsFloat() || !x.isConstant() {
		return x
	}
	c.history.rounded = false
	return c.mapped(x, x.element.Convert)
}
