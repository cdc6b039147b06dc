package onnx

import (
	"slices"

	"eqtree/internal/expr"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/tensor"
)

// A value is a tensor in row-major order. It is a constant, a
// function of the inputs, or past a final step: one of numbers, variables and
// finals holds its elements. Values never change once their node has run.
type value struct {
	name      string
	shape     []int
	element   tensor.Type
	numbers   []float64
	variables []*expr.Value
	finals    []final
	texts     []string // class labels, for which numbers holds zeros
	line      *line    // how the variables follow from another value, if element by element
	history   *history
}

func (v *value) isConstant() bool { return len(v.variables) == 0 && len(v.finals) == 0 }

func (v *value) count() int { return product(v.shape) }

func (v *value) rank() int { return len(v.shape) }

func product(sizes []int) int {
	count := 1
	for _, size := range sizes {
		count *= size
	}
	return count
}

func scalar(number float64) *value {
	return &value{element: tensor.Float64, numbers: []float64{number}}
}

func integers(shape []int, elements ...int) *value {
	v := &value{shape: shape, element: tensor.Int64, numbers: make([]float64, len(elements))}
	for i, element := range elements {
		v.numbers[i] = float64(element)
	}
	return v
}

// size checks and pays for a tensor of the given shape, and returns its count.
func (c *call) size(shape []int) int {
	count, err := tensor.Count(shape)
	if err != nil {
		c.refuse("%v", err)
	}
	c.spend(count)
	return count
}

func (c *call) requireNarrow(count int) {
	if count > limit.Width {
		c.refuse("it works on %d values, and the limit is %d; distil the network into a smaller one", count, limit.Width)
	}
}

// constant returns the elements of v, whose role in the operator is named.
func (c *call) constant(v *value, role string) []float64 {
	if !v.isConstant() {
		c.refuseAction(v)
		c.refuse("its %s depends on the input, and is supported only as a constant", role)
	}
	if v.texts != nil {
		c.refuse("its %s is text", role)
	}
	return v.numbers
}

// weights is constant for elements that must be finite.
func (c *call) weights(v *value, role string) []float64 {
	numbers := c.constant(v, role)
	if err := tensor.RequireFinite(v.name, numbers); err != nil {
		c.refuse("%v", err)
	}
	return numbers
}

// operands returns the elements of v as functions of the inputs.
func (c *call) operands(v *value) []*expr.Value {
	c.requireNarrow(v.count())
	if len(v.finals) > 0 {
		return c.hidden(v)
	}
	if !v.isConstant() {
		return v.variables
	}
	operands := make([]*expr.Value, v.count())
	for i, number := range c.weights(v, "operand") {
		operands[i] = expr.Constant(number)
	}
	return operands
}

// result wraps computed elements in a tensor of like's element type.
func (c *call) result(like *value, shape []int, elements []*expr.Value) *value {
	v := wrapped(like.element, shape, elements)
	if !v.isConstant() && !v.element.IsFloat() {
		c.refuse("it computes with %v, which truncates and wraps around; cast the input to float first", v.element)
	}
	return v
}

// wrapped is result for elements that are known to fit the type.
func wrapped(element tensor.Type, shape []int, elements []*expr.Value) *value {
	v := &value{shape: shape, element: element}
	for _, e := range elements {
		number, ok := e.Constant()
		if !ok {
			v.numbers, v.variables = nil, elements
			break
		}
		v.numbers = append(v.numbers, number)
	}
	return v
}

// reshaped returns v's elements in another shape of the same count.
func (c *call) reshaped(v *value, shape []int) *value {
	if count, err := tensor.Count(shape); err != nil || count != v.count() {
		c.refuse("the shape %v cannot become %v", v.shape, shape)
	}
	w := *v
	w.shape = shape
	return &w
}

// pick returns the tensor whose element i is element index[i] of v.
func (c *call) pick(v *value, shape, index []int) *value {
	if !v.isConstant() {
		c.requireNarrow(len(index))
	}
	return &value{
		name: v.name, shape: shape, element: v.element,
		numbers: gather(v.numbers, index), variables: gather(v.variables, index),
		finals: gather(v.finals, index), texts: gather(v.texts, index),
	}
}

func gather[T any](elements []T, index []int) []T {
	if len(elements) == 0 {
		return nil
	}
	picked := make([]T, len(index))
	for i, source := range index {
		picked[i] = elements[source]
	}
	return picked
}

// joined returns the elements of all parts, one part after another.
func (c *call) joined(parts ...*value) *value {
	total := 0
	for _, part := range parts {
		total += c.size(part.shape)
	}
	v := &value{shape: []int{total}, element: parts[0].element}
	constant := !slices.ContainsFunc(parts, func(part *value) bool { return !part.isConstant() })
	final := !slices.ContainsFunc(parts, func(part *value) bool { return len(part.finals) != part.count() })
	for _, part := range parts {
		switch {
		case constant:
			v.numbers = append(v.numbers, c.constant(part, "operand")...)
		case final:
			v.finals = append(v.finals, part.finals...)
		default:
			v.variables = append(v.variables, c.operands(part)...)
		}
	}
	return v
}

// combine returns one element for each row over the elements of x.
func (c *call) combine(x *value, shape []int, rows []expr.Row) *value {
	if !x.isConstant() {
		return c.result(x, shape, c.graph.Combine(c.operands(x), rows))
	}
	v, numbers := &value{shape: shape, element: x.element, numbers: make([]float64, len(rows))}, c.constant(x, "operand")
	for i, row := range rows {
		v.numbers[i] = row.Bias
		for k, w := range row.Weights {
			source := k
			if row.Index != nil {
				source = row.Index[k]
			}
			v.numbers[i] = c.plus(v.numbers[i], c.times(w, numbers[source]))
		}
	}
	return v
}

// plus, times and over do arithmetic on constants, and record any rounding.
func (c *call) plus(a, b float64) float64 {
	sum, exact := expr.Sum(a, b)
	c.history.rounded = c.history.rounded || !exact
	return sum
}

func (c *call) times(a, b float64) float64 {
	product, exact := expr.Product(a, b)
	c.history.rounded = c.history.rounded || !exact
	return product
}

func (c *call) over(a, b float64) float64 {
	quotient := a / b
	back, exact := expr.Product(quotient, b)
	c.history.rounded = c.history.rounded || !exact || back != a
	return quotient
}
