package onnx

import "eqtree/internal/expr"

// The operators here divide by a spread that depends on the input.

// standardized divides each lane by the root of its mean square, after centring it if asked.
func (c *call) standardized(x *value, axes []int, centred bool) *value {
	c.ignore("stash_type") // the precision of a runtime's sums
	epsilon, operands := c.parameter("epsilon", 1e-5), c.operands(x)
	lanes, _ := c.lanes(x.shape, axes)
	elements := make([]*expr.Value, len(operands))
	for _, lane := range lanes {
		c.spend(nodeWork + len(lane))
		for k, element := range c.graph.Standardize(gather(operands, lane), epsilon, centred) {
			elements[lane[k]] = element
		}
	}
	return c.result(x, x.shape, elements)
}

// layerNormalization is LayerNormalization and RMSNormalization.
func (c *call) layerNormalization() *value {
	x := c.input(0)
	axes := sequence(x.rank())[c.axis(c.int("axis", -1), x.rank()):]
	y := c.multiply(c.standardized(x, axes, c.node.op == "LayerNormalization"), c.broadcast(c.input(1), x.shape))
	if bias := c.optional(2); bias != nil {
		return c.add(y, c.broadcast(bias, x.shape))
	}
	return y
}

// groupNormalization is GroupNormalization and InstanceNormalization, whose groups are single channels.
func (c *call) groupNormalization() *value {
	x := c.input(0)
	if x.rank() < 2 || x.count() == 0 {
		c.refuse("its input of shape %v has no channels", x.shape)
	}
	samples, channels := x.shape[0], x.shape[1]
	groups, gains := channels, channels
	if c.node.op == "GroupNormalization" {
		if groups = c.int("num_groups", 0); groups < 1 || channels%groups != 0 {
			c.refuse("its %d channels do not make %d groups", channels, groups)
		}
		if c.opset < 21 {
			gains = groups
		}
	}
	split := func(v *value, parts int) *value {
		return c.reshaped(v, []int{samples, parts, x.count() / samples / parts})
	}
	y := split(c.standardized(split(x, groups), []int{2}, true), gains)
	gain, bias := c.reshaped(c.input(1), []int{gains, 1}), c.reshaped(c.input(2), []int{gains, 1})
	return c.reshaped(c.add(c.multiply(y, gain), bias), x.shape)
}
