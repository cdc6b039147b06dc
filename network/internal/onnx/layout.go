package onnx

import (
	"iter"
	"slices"
)

// Every shape operator is a list of positions in its source. These helpers make
// such lists.

func strides(shape []int) []int {
	steps, step := make([]int, len(shape)), 1
	for axis, size := range slices.Backward(shape) {
		steps[axis] = step
		step *= size
	}
	return steps
}

// positions yields each element's number and coordinates in row-major order. It
// reuses the slice.
func positions(shape []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		at := make([]int, len(shape))
		for i := range product(shape) {
			if !yield(i, at) {
				return
			}
			for axis := len(at) - 1; axis >= 0; axis-- {
				if at[axis]++; at[axis] < shape[axis] {
					break
				}
				at[axis] = 0
			}
		}
	}
}

func dot(a, b []int) int {
	sum := 0
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// locate returns source(coordinates) for each element of the shape.
func (c *call) locate(shape []int, source func(at []int) int) []int {
	index := make([]int, c.size(shape))
	for i, at := range positions(shape) {
		index[i] = source(at)
	}
	return index
}

// strided returns the tensor whose element at p is element start + steps·p of v.
func (c *call) strided(v *value, shape []int, start int, steps []int) *value {
	return c.pick(v, shape, c.locate(shape, func(at []int) int { return start + dot(at, steps) }))
}

func (c *call) permuted(v *value, order []int) *value {
	return c.strided(v, gather(v.shape, order), 0, gather(strides(v.shape), order))
}

func sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func ones(n int) []int { return slices.Repeat([]int{1}, n) }

// commonShape broadcasts shapes as NumPy does.
func (c *call) commonShape(shapes ...[]int) []int {
	var common []int
	for _, shape := range shapes {
		common = slices.Concat(ones(max(len(shape)-len(common), 0)), common)
		for i, size := range shape {
			if target := &common[len(common)-len(shape)+i]; *target == 1 {
				*target = size
			} else if size != 1 && size != *target {
				c.refuse("the shapes %v do not broadcast", shapes)
			}
		}
	}
	return common
}

// broadcastSteps returns the strides that read a tensor of shape from as one of shape to.
func (c *call) broadcastSteps(from, to []int) []int {
	if !slices.Equal(c.commonShape(from, to), to) {
		c.refuse("the shape %v does not broadcast to %v", from, to)
	}
	steps := make([]int, len(to))
	for axis, step := range strides(from) {
		if from[axis] != 1 {
			steps[len(to)-len(from)+axis] = step
		}
	}
	return steps
}

func (c *call) broadcast(v *value, shape []int) *value {
	steps := c.broadcastSteps(v.shape, shape)
	if c.size(shape) == v.count() {
		return c.reshaped(v, shape)
	}
	return c.strided(v, shape, 0, steps)
}

func (c *call) broadcastPair(a, b *value) (*value, *value) {
	shape := c.commonShape(a.shape, b.shape)
	return c.broadcast(a, shape), c.broadcast(b, shape)
}

// alignedAt gives v trailing dimensions of 1, so that it broadcasts from the
// given axis of a tensor of that rank.
func (c *call) alignedAt(v *value, axis, rank int) *value {
	if axis+v.rank() > rank {
		c.refuse("the shape %v does not fit at axis %d of %d", v.shape, axis, rank)
	}
	return c.reshaped(v, slices.Concat(v.shape, ones(rank-axis-v.rank())))
}

// wrap resolves an axis or index that may count from the end.
func (c *call) wrap(index, size int, role string) int {
	if index < -size || index >= size {
		c.refuse("its %s %d is out of range for a size of %d", role, index, size)
	}
	return (index + size) % size
}

func (c *call) axis(axis, rank int) int { return c.wrap(axis, rank, "axis") }

func (c *call) axes(axes []int, rank int) []int {
	var resolved []int
	for _, axis := range axes {
		if axis = c.axis(axis, rank); slices.Contains(resolved, axis) {
			c.refuse("it names axis %d twice", axis)
		}
		resolved = append(resolved, axis)
	}
	return resolved
}

// lanes groups the elements that differ only along the given axes. It also
// returns the shape with those axes set to 1, which has one element per lane.
func (c *call) lanes(shape, axes []int) (lanes [][]int, reduced []int) {
	if c.size(shape) == 0 {
		c.refuse("its input of shape %v is empty", shape)
	}
	reduced = slices.Clone(shape)
	for _, axis := range axes {
		reduced[axis] = 1
	}
	c.requireNarrow(product(reduced))
	lanes = make([][]int, product(reduced))
	steps := c.broadcastSteps(reduced, shape)
	for i, at := range positions(shape) {
		lane := dot(at, steps)
		lanes[lane] = append(lanes[lane], i)
	}
	return lanes, reduced
}

func without(shape, axes []int) []int {
	var rest []int
	for axis, size := range shape {
		if !slices.Contains(axes, axis) {
			rest = append(rest, size)
		}
	}
	return rest
}
