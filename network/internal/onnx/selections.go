package onnx

import (
	"math/big"
	"slices"

	"eqtree/internal/expr"
)

// A comparison jumps, but a choice by it need not: where(z > 0, z, 0.1·z) is a
// leaky ReLU, and z·(z > 0) a ReLU. Such a choice is read if its two sides are
// lines in z that provably meet at the threshold, or if it is a maximum or minimum.

// A comparison is larger > smaller. Where the sides meet, ≥ is the same.
type comparison struct{ larger, smaller *value }

// A line is scale·of + offset. Each has one number, or one for each element.
type line struct {
	of            *value
	scale, offset []float64
}

func (c *call) compared(x, y *value) *comparison {
	switch c.node.op {
	case "Greater", "GreaterOrEqual":
		return &comparison{x, y}
	case "Less", "LessOrEqual":
		return &comparison{y, x}
	}
	return nil
}

func (v *value) comparison() *comparison {
	if v.history == nil {
		return nil
	}
	return v.history.comparison
}

// masked returns the product of a value and a comparison, or nil.
func (c *call) masked(a, b *value) *value {
	if a.comparison() != nil {
		a, b = b, a
	}
	return c.selected(b, a, scalar(0))
}

// selected returns where(condition, yes, no) for a comparison, or nil if that may jump.
func (c *call) selected(condition, yes, no *value) *value {
	test := condition.comparison()
	if test == nil || !slices.Equal(condition.shape, c.commonShape(test.larger.shape, test.smaller.shape)) {
		return nil
	}
	shape, like := c.commonShape(condition.shape, yes.shape, no.shape), yes
	if like.isConstant() {
		like = no
	}
	// The result owes nothing to the stand-ins of the condition.
	past := history{}
	operands := []*value{test.larger, test.smaller, yes, no}
	for i, v := range operands {
		past.follow(v)
		operands[i] = c.broadcast(v, shape)
	}
	if past.refusal != nil || slices.ContainsFunc(operands, func(v *value) bool { return len(v.finals) > 0 }) {
		return nil
	}
	elements := c.bent(operands[0], operands[1], operands[2], operands[3])
	if elements == nil {
		return nil
	}
	*c.history = past
	return c.result(like, shape, elements)
}

// bent returns the elements of where(larger > smaller, yes, no), or nil.
func (c *call) bent(larger, smaller, yes, no *value) []*expr.Value {
	same := func(a, b *value) bool { return !a.isConstant() && slices.Equal(a.variables, b.variables) }
	switch {
	case same(larger, yes) && same(smaller, no):
		return c.graph.Max(yes.variables, no.variables)
	case same(larger, no) && same(smaller, yes):
		return c.graph.Min(yes.variables, no.variables)
	case larger.isConstant():
		larger, smaller, yes, no = smaller, larger, no, yes
	case !smaller.isConstant():
		return nil
	}
	z, thresholds := larger.variables, c.weights(smaller, "threshold")
	c.spend(nodeWork * len(z))
	above, below := make([]float64, len(z)), make([]float64, len(z))
	for i := range z {
		var atYes, atNo *big.Rat
		above[i], atYes = c.along(yes, i, z[i], thresholds[i])
		below[i], atNo = c.along(no, i, z[i], thresholds[i])
		if atYes == nil || atNo == nil || atYes.Cmp(atNo) != 0 {
			return nil
		}
	}
	g := c.graph
	excess := g.Unit(g.Sub(z, c.operands(smaller)), 0)
	return g.Add(c.operands(no), g.Sub(g.Scale(excess, above...), g.Scale(excess, below...)))
}

// along returns the slope in z of element i of v, and its exact value where z is
// at. The value is nil unless the element is known to be a line in z.
func (c *call) along(v *value, i int, z *expr.Value, at float64) (float64, *big.Rat) {
	rational := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	switch {
	case v.isConstant():
		return 0, rational(v.numbers[i])
	case v.variables[i] == z:
		return 1, rational(at)
	case v.line == nil:
		return 0, nil
	}
	c.spend(nodeWork)
	inner, level := c.along(v.line.of, i, z, at)
	scale, offset := v.line.scale[min(i, len(v.line.scale)-1)], v.line.offset[min(i, len(v.line.offset)-1)]
	slope, exact := expr.Product(inner, scale)
	if level == nil || !exact {
		return 0, nil
	}
	return slope, level.Add(level.Mul(level, rational(scale)), rational(offset))
}
