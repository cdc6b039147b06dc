package onnx

import (
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/network/internal/tensor"
)

// The operators here bend: each is lowered to units.

func (c *call) units(x *value, slopes ...float64) *value {
	return c.result(x, x.shape, c.graph.Unit(c.operands(x), slopes...))
}

func (c *call) rectify() *value {
	switch x := c.input(0); c.node.op {
	case "LeakyRelu":
		slope := scalar(c.float("alpha", 0.01))
		slope.name = "alpha"
		return c.units(x, c.weights(slope, "slope")...)
	case "Abs":
		return c.units(x, -1)
	default:
		return c.units(x, 0)
	}
}

func (c *call) prelu() *value {
	x, slopes := c.input(0), c.input(1)
	if c.opset < 7 && slopes.rank() == 1 && x.rank() > 1 { // one slope per channel
		slopes = c.alignedAt(slopes, 1, x.rank())
	}
	return c.units(x, c.weights(c.broadcast(slopes, x.shape), "slope")...)
}

func (c *call) clip() *value {
	x := c.input(0)
	bound := func(name string, i int, none float64) float64 {
		level := none
		if v := c.optional(i); v != nil {
			level = c.single(v, name)
		} else if c.opset < 11 {
			level = c.float(name, float32(none))
		}
		// Exporters write the type's extreme for no limit.
		if math.Abs(level) == math.MaxFloat64 || math.Abs(level) == math.MaxFloat32 && x.element != tensor.Float64 {
			if (level < 0) == (none < 0) {
				return none
			}
		}
		return level
	}
	if slices.ContainsFunc(c.inputs[1:], func(v *value) bool { return v != nil && !v.isConstant() }) {
		return c.clipBetween(x, c.optional(1), c.optional(2))
	}
	low, high := bound("min", 1, math.Inf(-1)), bound("max", 2, math.Inf(1))
	return c.clipped(x, []float64{min(low, high)}, []float64{high})
}

// clipBetween clips to limits that may depend on the input, or be nil.
func (c *call) clipBetween(x, low, high *value) *value {
	if low != nil {
		x = c.choose(x, c.reshaped(low, nil), true)
	}
	if high != nil {
		x = c.choose(x, c.reshaped(high, nil), false)
	}
	return x
}

// clipped takes limits that each have one number, or one for each element.
func (c *call) clipped(x *value, low, high []float64) *value {
	if x.isConstant() && len(low) == 1 && len(high) == 1 {
		return c.mapped(x, func(number float64) float64 { return min(max(number, low[0]), high[0]) })
	}
	if x.staysWithin(low, high) {
		return x
	}
	return c.result(x, x.shape, c.graph.Clip(c.operands(x), low, high))
}

func (c *call) hardSigmoid() *value {
	x := c.add(c.multiply(c.input(0), scalar(c.float("alpha", 0.2))), scalar(c.float("beta", 0.5)))
	return c.clipped(x, []float64{0}, []float64{1})
}

// extremum is Max and Min.
func (c *call) extremum() *value {
	operands := c.all()
	result := operands[0]
	for _, operand := range operands[1:] {
		result = c.choose(result, operand, c.node.op == "Max")
	}
	return result
}

func chooser(largest bool) func(a, b float64) float64 {
	if largest {
		return math.Max
	}
	return math.Min
}

func (c *call) choose(a, b *value, largest bool) *value {
	if a.isConstant() && b.isConstant() {
		return c.paired(a, b, chooser(largest))
	}
	if a, b = c.broadcastPair(a, b); a.isConstant() {
		a, b = b, a
	}
	switch {
	case !b.isConstant():
		return c.result(a, a.shape, c.chooseEach(c.operands(a), c.operands(b), largest))
	case largest:
		return c.clipped(a, c.constant(b, "operand"), []float64{math.Inf(1)})
	default:
		return c.clipped(a, []float64{math.Inf(-1)}, c.constant(b, "operand"))
	}
}

func (c *call) chooseEach(a, b []*expr.Value, largest bool) []*expr.Value {
	if largest {
		return c.graph.Max(a, b)
	}
	return c.graph.Min(a, b)
}

func (c *call) extrema(x *value, shape []int, lanes [][]int, largest bool) *value {
	if x.isConstant() {
		return c.accumulate(x, shape, lanes, chooser(largest))
	}
	return c.tournament(x, shape, lanes, func(a, b []*expr.Value) []*expr.Value { return c.chooseEach(a, b, largest) })
}

// tournament reduces each lane pair by pair, so that the layers it takes grow
// with the logarithm of its length.
func (c *call) tournament(x *value, shape []int, lanes [][]int, play func(a, b []*expr.Value) []*expr.Value) *value {
	operands, players := c.operands(x), make([][]*expr.Value, len(lanes))
	for i, lane := range lanes {
		players[i] = gather(operands, lane)
	}
	for {
		var left, right []*expr.Value
		for _, lane := range players {
			for k := 1; k < len(lane); k += 2 {
				left, right = append(left, lane[k-1]), append(right, lane[k])
			}
		}
		if len(left) == 0 {
			return c.result(x, shape, slices.Concat(players...))
		}
		c.requireNarrow(len(left))
		winners := play(left, right)
		for i, lane := range players {
			matches := len(lane) / 2
			players[i], winners = slices.Concat(winners[:matches], lane[2*matches:]), winners[matches:]
		}
	}
}
