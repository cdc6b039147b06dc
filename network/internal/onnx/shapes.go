package onnx

import (
	"slices"

	"eqtree/network/internal/tensor"
)

// The operators here rearrange elements and compute nothing.

func (c *call) identity() *value { return c.input(0) }

const exportInEvalMode = "it is in training mode; call model.eval() before exporting"

func (c *call) dropout() *value {
	c.ignore("ratio", "seed", "is_test")
	if mode := c.optional(2); mode != nil && c.single(mode, "training mode") != 0 {
		if ratio := c.optional(1); ratio == nil || c.single(ratio, "ratio") != 0 {
			c.refuse(exportInEvalMode)
		}
	}
	return c.input(0)
}

func (c *call) reshape() *value {
	x, shape := c.input(0), c.list("shape", 1, 5)
	keepZero := c.int("allowzero", 0) != 0
	for axis, size := range shape {
		if size == 0 && !keepZero && axis < x.rank() {
			shape[axis] = x.shape[axis]
		}
	}
	if free := slices.Index(shape, -1); free >= 0 {
		if known, err := tensor.Count(without(shape, []int{free})); err == nil && known > 0 && x.count()%known == 0 {
			shape[free] = x.count() / known
		}
	}
	return c.reshaped(x, shape)
}

func (c *call) flatten() *value {
	x := c.input(0)
	axis := c.int("axis", 1)
	if axis != x.rank() {
		axis = c.axis(axis, x.rank())
	}
	return c.reshaped(x, []int{product(x.shape[:axis]), product(x.shape[axis:])})
}

func (c *call) squeeze() *value {
	x, axes := c.input(0), c.list("axes", 1, 13)
	if len(axes) == 0 {
		return c.reshaped(x, slices.DeleteFunc(slices.Clone(x.shape), func(size int) bool { return size == 1 }))
	}
	return c.reshaped(x, without(x.shape, c.axes(axes, x.rank())))
}

func (c *call) unsqueeze() *value {
	x, axes := c.input(0), c.list("axes", 1, 13)
	c.size(ones(x.rank() + len(axes)))
	shape := slices.Clone(x.shape)
	for _, axis := range slices.Sorted(slices.Values(c.axes(axes, x.rank()+len(axes)))) {
		shape = slices.Insert(shape, axis, 1)
	}
	return c.reshaped(x, shape)
}

func (c *call) transpose() *value {
	x := c.input(0)
	order := c.axes(c.ints("perm"), x.rank())
	if order == nil {
		order = sequence(x.rank())
		slices.Reverse(order)
	}
	if len(order) != x.rank() {
		c.refuse("the order %v does not fit the shape %v", order, x.shape)
	}
	return c.permuted(x, order)
}

func (c *call) expand() *value {
	x, shape := c.input(0), c.indices(c.input(1), "shape")
	c.size(shape)
	return c.broadcast(x, c.commonShape(x.shape, shape))
}

func (c *call) tile() *value {
	x, shape := c.input(0), c.indices(c.input(1), "repeats")
	if len(shape) != x.rank() {
		c.refuse("the repeats %v do not fit the shape %v", shape, x.shape)
	}
	for axis, size := range x.shape {
		shape[axis] = saturate(float64(shape[axis]) * float64(size))
	}
	steps := strides(x.shape)
	return c.pick(x, shape, c.locate(shape, func(at []int) (source int) {
		for axis, size := range x.shape {
			source += at[axis] % size * steps[axis]
		}
		return source
	}))
}

func (c *call) concat() *value {
	parts := c.all()
	if c.opset >= 4 && c.attributes["axis"] == nil {
		c.refuse("it has no axis")
	}
	axis := c.axis(c.int("axis", 1), parts[0].rank())
	whole := c.joined(parts...)
	shape := slices.Clone(parts[0].shape)
	shape[axis] = 0
	for _, part := range parts {
		if part.rank() != len(shape) || !slices.Equal(without(part.shape, []int{axis}), without(shape, []int{axis})) {
			c.refuse("the shapes %v and %v do not join along axis %d", parts[0].shape, part.shape, axis)
		}
		shape[axis] = saturate(float64(shape[axis] + part.shape[axis]))
	}
	index := make([]int, c.size(shape))
	stride, column, source := product(shape[axis:]), 0, 0
	for _, part := range parts {
		run := product(part.shape[axis:])
		for i := range part.count() {
			index[i/run*stride+column+i%run] = source + i
		}
		column, source = column+run, source+part.count()
	}
	return c.pick(whole, shape, index)
}

func (c *call) split() *value {
	x, sizes := c.input(0), c.list("split", 1, 13)
	axis := c.axis(c.int("axis", 0), x.rank())
	length, parts := x.shape[axis], len(c.node.outputs)
	if c.int("num_outputs", parts) != parts {
		c.refuse("num_outputs differs from its %d outputs", parts)
	}
	if len(sizes) == 0 { // equal parts, of which the last may be short
		each := (length + parts - 1) / parts
		sizes = slices.Repeat([]int{each}, parts)
		sizes[parts-1] = length - each*(parts-1)
	}
	if len(sizes) != parts || slices.Min(sizes) < 0 || dot(sizes, ones(parts)) != length {
		c.refuse("it cannot split %d elements into %v", length, sizes)
	}
	steps, start := strides(x.shape), 0
	var outputs []*value
	for _, size := range sizes {
		shape := slices.Clone(x.shape)
		shape[axis] = size
		outputs = append(outputs, c.strided(x, shape, start*steps[axis], steps))
		start += size
	}
	c.more = outputs[1:]
	return outputs[0]
}

func (c *call) slice() *value {
	x := c.input(0)
	starts, ends, axes, jumps := c.list("starts", 1, 10), c.list("ends", 2, 10), c.list("axes", 3, 10), c.list("steps", 4, 0)
	if len(axes) == 0 {
		axes = sequence(len(starts))
	}
	if len(jumps) == 0 {
		jumps = ones(len(starts))
	}
	if len(ends) != len(starts) || len(axes) != len(starts) || len(jumps) != len(starts) || slices.Contains(jumps, 0) {
		c.refuse("its starts, ends, axes and steps do not fit together")
	}
	shape, steps, origin := slices.Clone(x.shape), strides(x.shape), 0
	for i, axis := range c.axes(axes, x.rank()) {
		size, jump := shape[axis], jumps[i]
		start, end := clampIndex(starts[i], size, 0, size), clampIndex(ends[i], size, 0, size)
		count := (end - start + jump - 1) / jump
		if jump < 0 {
			if ends[i] > size+maxWork {
				c.refuse("runtimes disagree on a backward slice that ends at the largest integer; end it at the smallest")
			}
			start, end = clampIndex(starts[i], size, 0, size-1), clampIndex(ends[i], size, -1, size-1)
			count = (start - end - jump - 1) / -jump
		}
		origin += start * steps[axis]
		shape[axis], steps[axis] = max(count, 0), steps[axis]*jump
	}
	return c.strided(x, shape, origin, steps)
}

func (c *call) pad() *value {
	x, mode := c.input(0), c.text("mode", "constant")
	pads, axes := c.list("pads", 1, 11), sequence(x.rank())
	fill := c.optional(2)
	if c.opset < 11 {
		fill = scalar(c.float("value", 0))
	} else if fill == nil {
		fill = scalar(0)
	}
	if v := c.optional(3); v != nil {
		axes = c.axes(c.indices(v, "axes"), x.rank())
	}
	if len(pads) != 2*len(axes) || x.count() == 0 {
		c.refuse("the pads %v do not fit the shape %v", pads, x.shape)
	}
	shape, before, steps := slices.Clone(x.shape), make([]int, x.rank()), strides(x.shape)
	if mode != "constant" && slices.ContainsFunc(pads, func(pad int) bool { return pad < 0 }) {
		c.refuse("negative pads are supported only in the mode \"constant\"; use Slice")
	}
	for i, axis := range axes {
		before[axis] = pads[i]
		shape[axis] += pads[i] + pads[len(axes)+i]
	}
	index := c.locate(shape, func(at []int) (source int) {
		for axis, size := range x.shape {
			position := c.padSource(mode, at[axis]-before[axis], size)
			if position < 0 || position >= size {
				return x.count()
			}
			source += position * steps[axis]
		}
		return source
	})
	return c.pick(c.joined(x, c.reshaped(fill, nil)), shape, index)
}

// padSource maps a position to the one it copies, which is outside for the fill.
func (c *call) padSource(mode string, position, size int) int {
	switch mode {
	case "constant":
	case "edge":
		return min(max(position, 0), size-1)
	case "wrap":
		return (position%size + size) % size
	case "reflect":
		period := max(2*size-2, 1)
		position = (position%period + period) % period
		return min(position, period-position)
	default:
		c.refuse("the mode %q is unknown", mode)
	}
	return position
}
