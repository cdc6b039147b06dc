package onnx

import (
	"slices"

	"eqtree/internal/expr"
)

// arithmetic is Add, Sub, Mul and Div.
func (c *call) arithmetic() *value {
	a, b := c.input(0), c.input(1)
	if c.opset < 7 { // the second operand was aligned by an attribute
		c.ignore("broadcast")
		if c.attributes["axis"] != nil {
			b = c.alignedAt(b, c.axis(c.int("axis", 0), a.rank()), a.rank())
		}
	}
	switch c.node.op {
	case "Add":
		return c.add(a, b)
	case "Sub":
		return c.subtract(a, b)
	case "Mul":
		if y := c.masked(a, b); y != nil {
			return y
		}
		return c.multiply(a, b)
	default:
		return c.divide(a, b)
	}
}

func (c *call) add(a, b *value) *value {
	if a.isConstant() && b.isConstant() {
		return c.truncated(c.paired(a, b, c.plus))
	}
	if a, b = c.broadcastPair(a, b); a.isConstant() {
		a, b = b, a
	}
	if b.isConstant() {
		return c.affine(a, []float64{1}, c.weights(b, "operand"))
	}
	return c.result(a, a.shape, c.graph.Add(c.operands(a), c.operands(b)))
}

func (c *call) subtract(a, b *value) *value {
	if a.isConstant() && b.isConstant() {
		return c.truncated(c.paired(a, b, func(a, b float64) float64 { return c.plus(a, -b) }))
	}
	a, b = c.broadcastPair(a, b)
	switch {
	case a.isConstant():
		return c.affine(b, []float64{-1}, c.weights(a, "operand"))
	case b.isConstant():
		c.weights(b, "operand")
		return c.affine(a, []float64{1}, c.mapped(b, func(x float64) float64 { return -x }).numbers)
	}
	if y := c.minusLogSumExp(a, b); y != nil {
		return y
	}
	return c.result(a, a.shape, c.graph.Sub(c.operands(a), c.operands(b)))
}

func (c *call) multiply(a, b *value) *value {
	if a.isConstant() && b.isConstant() {
		return c.truncated(c.paired(a, b, c.times))
	}
	if a, b = c.broadcastPair(a, b); a.isConstant() {
		a, b = b, a
	}
	if !b.isConstant() {
		return c.result(a, a.shape, c.graph.Multiply(c.operands(a), c.operands(b)))
	}
	return c.affine(a, c.weights(b, "other factor"), []float64{0})
}

func (c *call) divide(a, b *value) *value {
	if a.isConstant() && b.isConstant() {
		return c.truncated(c.paired(a, b, c.over))
	}
	if !b.isConstant() {
		return c.multiply(a, c.inverse(b))
	}
	if slices.Contains(c.weights(b, "divisor"), 0) {
		c.refuse("it divides by zero; add a small epsilon to the divisor")
	}
	if a.isAction() && b.count() == 1 && b.rank() <= a.rank() {
		return c.relabelled(a, func(label float64) float64 { return a.element.Convert(label / b.numbers[0]) })
	}
	if c.curves.exactQuotients && len(a.finals) == 0 && !a.isAction() {
		return c.multiply(a, c.result(b, b.shape, c.graph.Inverse(c.operands(b))))
	}
	return c.multiply(a, c.mapped(b, c.graph.Reciprocal))
}

func (c *call) negate() *value { return c.multiply(c.input(0), scalar(-1)) }

// sum is Sum and Mean.
func (c *call) sum() *value {
	terms := c.all()
	total := terms[0]
	for _, term := range terms[1:] {
		total = c.add(total, term)
	}
	if c.node.op == "Mean" {
		return c.divide(total, scalar(float64(len(terms))))
	}
	return total
}

// affine returns scale·x + offset for an x that is not constant. Each argument
// has one number, or one for each element.
func (c *call) affine(x *value, scale, offset []float64) *value {
	if len(x.finals) > 0 {
		return c.rescaled(x, scale, offset)
	}
	y := c.result(x, x.shape, c.graph.Affine(x.variables, scale, offset))
	y.line = &line{x, scale, offset}
	return y
}

func (c *call) batchNormalization() *value {
	c.ignore("momentum", "is_test", "spatial") // the statistics' shape shows what spatial says
	extraOutput := slices.ContainsFunc(c.node.outputs[1:], func(name string) bool { return name != "" })
	if c.int("training_mode", 0) != 0 || extraOutput {
		c.refuse(exportInEvalMode)
	}
	x := c.input(0)
	operands := c.operands(x)
	perElement := func(i int, role string) []float64 {
		return c.weights(c.broadcast(c.alignedAt(c.input(i), min(1, x.rank()-1), x.rank()), x.shape), role)
	}
	c.spend(nodeWork * len(operands)) // each square root is taken in high precision
	gain, offset, mean, variance := perElement(1, "scale"), perElement(2, "bias"), perElement(3, "mean"), perElement(4, "variance")
	return c.result(x, x.shape, c.graph.Normalize(operands, mean, variance, c.float("epsilon", 1e-5), gain, offset))
}

func (c *call) reduce() *value {
	x, since := c.input(0), 18
	if c.node.op == "ReduceSum" {
		since = 13
	}
	axes := c.axes(c.list("axes", 1, since), x.rank())
	if noop := c.int("noop_with_empty_axes", 0) != 0; len(axes) == 0 && !noop {
		axes = sequence(x.rank())
	}
	lanes, shape := c.lanes(x.shape, axes)
	if c.int("keepdims", 1) == 0 {
		shape = without(shape, axes)
	}
	switch c.node.op {
	case "ReduceSum":
		return c.sums(x, shape, lanes, nil)
	case "ReduceMean":
		return c.truncated(c.means(x, shape, lanes))
	case "ReduceL1":
		return c.sums(c.units(x, -1), shape, lanes, nil)
	case "ReduceMax", "ReduceMin":
		return c.extrema(x, shape, lanes, c.node.op == "ReduceMax")
	case "ReduceLogSumExp":
		return c.logSumExp(x, shape, lanes)
	case "ReduceSumSquare":
		return c.sums(c.multiply(x, x), shape, lanes, nil)
	case "ReduceL2":
		return c.truncated(c.squareRoot(c.sums(c.multiply(x, x), shape, lanes, nil)))
	}
	if x.isConstant() {
		return c.accumulate(x, shape, lanes, c.times)
	}
	return c.tournament(x, shape, lanes, c.graph.Multiply)
}

// accumulate reduces each lane of a constant with f.
func (c *call) accumulate(x *value, shape []int, lanes [][]int, f func(a, b float64) float64) *value {
	y, numbers := &value{shape: shape, element: x.element}, c.constant(x, "operand")
	for _, lane := range lanes {
		total := numbers[lane[0]]
		for _, i := range lane[1:] {
			total = f(total, numbers[i])
		}
		y.numbers = append(y.numbers, total)
	}
	return y
}

// sums adds up each lane, and divides by its divisor if there are any.
func (c *call) sums(x *value, shape []int, lanes [][]int, divisors []float64) *value {
	rows := make([]expr.Row, len(lanes))
	for i, lane := range lanes {
		c.spend(len(lane))
		rows[i] = expr.Row{Index: lane, Weights: slices.Repeat([]float64{1}, len(lane))}
	}
	total := c.combine(x, shape, rows)
	if divisors == nil {
		return total
	}
	return c.divide(total, &value{shape: shape, element: x.element, numbers: divisors})
}

func (c *call) means(x *value, shape []int, lanes [][]int) *value {
	return c.sums(x, shape, lanes, slices.Repeat([]float64{float64(len(lanes[0]))}, len(lanes)))
}

func (c *call) cumulativeSum() *value {
	x := c.input(0)
	c.requireNarrow(x.count())
	lanes, _ := c.lanes(x.shape, []int{c.axis(saturate(c.single(c.input(1), "axis")), x.rank())})
	exclusive, reverse := c.int("exclusive", 0) != 0, c.int("reverse", 0) != 0
	terms := make([][]int, x.count())
	for _, lane := range lanes {
		if reverse {
			slices.Reverse(lane)
		}
		for k, i := range lane {
			if terms[i] = lane[:k+1]; exclusive {
				terms[i] = lane[:k]
			}
		}
	}
	return c.sums(x, x.shape, terms, nil)
}
