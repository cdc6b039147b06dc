package onnx

import (
	"slices"

	"eqtree/internal/expr"
)

// The operators here slide a window over the axes after batch and channel.

// A window is one position of the kernel on one channel.
type window struct {
	sources []int // the elements under it, without padding
	taps    []int // the kernel's element on each of those
	padded  int   // how many elements it covers, with the declared padding
}

// A slide is the kernel's movement along one axis.
type slide struct{ size, kernel, stride, dilation, before, after, steps int }

// perAxis reads an attribute that has count entries, each at least least, which
// is also the default.
func (c *call) perAxis(name string, count, least int) []int {
	list := c.ints(name)
	if len(list) == 0 {
		return slices.Repeat([]int{least}, count)
	}
	if len(list) != count || slices.Min(list) < least || slices.Max(list) > maxEntries {
		c.refuse("its %s %v do not fit its input", name, list)
	}
	return list
}

func (c *call) slides(space, kernel []int, roundUp bool) []slide {
	rank := len(space)
	if len(kernel) != rank || c.size(kernel) == 0 {
		c.refuse("the kernel %v does not fit the shape %v", kernel, space)
	}
	jumps, dilations, pads := c.perAxis("strides", rank, 1), c.perAxis("dilations", rank, 1), c.perAxis("pads", 2*rank, 0)
	mode := c.text("auto_pad", "NOTSET")
	if mode != "NOTSET" && slices.Max(pads) > 0 {
		c.refuse("it has both pads and auto_pad")
	}
	slides := make([]slide, rank)
	for axis, size := range space {
		s := slide{size: size, kernel: kernel[axis], stride: jumps[axis], dilation: dilations[axis], before: pads[axis], after: pads[rank+axis]}
		reach := (s.kernel-1)*s.dilation + 1
		switch mode {
		case "NOTSET", "VALID":
		case "SAME_UPPER", "SAME_LOWER":
			total := (size-1)/s.stride*s.stride + reach - size
			// Where the windows need less than the input, some runtimes crop it and others start at its edge.
			if total < -1 {
				c.refuse("runtimes disagree on auto_pad %s where the stride %d is so much larger than the kernel; give explicit pads", mode, s.stride)
			}
			// ONNX Runtime pads a pool as if it had no dilation, and the standard does not.
			if reach > s.kernel && c.node.op != "Conv" {
				c.refuse("runtimes disagree on auto_pad %s with dilations; give explicit pads", mode)
			}
			total = max(total, 0)
			if s.before, s.after = total/2, total-total/2; mode == "SAME_LOWER" {
				s.before, s.after = s.after, s.before
			}
		default:
			c.refuse("auto_pad %q is unknown", mode)
		}
		room := size + s.before + s.after - reach
		if room < 0 {
			c.refuse("the kernel %v is larger than the shape %v", kernel, space)
		}
		s.steps = room/s.stride + 1
		// A last, partial window counts unless it would start in the padding.
		if roundUp && room%s.stride != 0 && s.steps*s.stride < size+s.before {
			if mode != "NOTSET" {
				c.refuse("runtimes disagree on ceil_mode with auto_pad; give explicit pads")
			}
			s.steps++
		}
		slides[axis] = s
	}
	return slides
}

// windows returns each position of the kernel on x, and their shape.
func (c *call) windows(x *value, kernel []int, roundUp bool) (windows []window, shape []int) {
	slides, steps := c.slides(x.shape[2:], kernel, roundUp), strides(x.shape[2:])
	for _, s := range slides {
		shape = append(shape, s.steps)
	}
	c.requireNarrow(c.size(shape))
	c.size(slices.Concat(shape, kernel))
	windows = make([]window, product(shape))
	for i, at := range positions(shape) {
		w := &windows[i]
		for tap, offset := range positions(kernel) {
			source, inside, covered := 0, true, true
			for axis, s := range slides {
				position := at[axis]*s.stride + offset[axis]*s.dilation - s.before
				source += position * steps[axis]
				inside = inside && 0 <= position && position < s.size
				covered = covered && position < s.size+s.after
			}
			if inside {
				w.sources, w.taps = append(w.sources, source), append(w.taps, tap)
			}
			if covered {
				w.padded++
			}
		}
	}
	return windows, shape
}

func (c *call) image() *value {
	x := c.input(0)
	if x.rank() < 3 || x.count() == 0 {
		c.refuse("its input has the shape %v, but needs a batch, channels and at least one more axis", x.shape)
	}
	return x
}

func (c *call) conv() *value {
	x, kernels, groups := c.image(), c.input(1), c.int("group", 1)
	weights, declared := c.weights(kernels, "kernel"), c.ints("kernel_shape")
	if kernels.rank() != x.rank() || len(weights) == 0 || groups < 1 || kernels.shape[1]*groups != x.shape[1] ||
		kernels.shape[0]%groups != 0 || len(declared) > 0 && !slices.Equal(declared, kernels.shape[2:]) {
		c.refuse("kernels of shape %v in %d groups do not fit the shape %v", kernels.shape, groups, x.shape)
	}
	filters, depth := kernels.shape[0], kernels.shape[1]
	bias := make([]float64, filters)
	if v := c.optional(2); v != nil {
		bias = c.weights(c.reshaped(v, []int{filters}), "bias")
	}
	windows, space := c.windows(x, kernels.shape[2:], false)
	shape := slices.Concat([]int{x.shape[0], filters}, space)
	c.requireNarrow(c.size(shape))
	area, taps := product(x.shape[2:]), product(kernels.shape[2:])
	rows := make([]expr.Row, product(shape))
	for i, at := range positions([]int{x.shape[0], filters, len(windows)}) {
		sample, filter, w := at[0], at[1], windows[at[2]]
		c.spend(depth * (1 + 2*len(w.sources)))
		firstChannel := sample*x.shape[1] + filter/(filters/groups)*depth
		size := depth * len(w.sources)
		rows[i] = expr.Row{Bias: bias[filter], Index: make([]int, 0, size), Weights: make([]float64, 0, size)}
		for channel := range depth {
			for k, source := range w.sources {
				rows[i].Index = append(rows[i].Index, (firstChannel+channel)*area+source)
				rows[i].Weights = append(rows[i].Weights, weights[(filter*depth+channel)*taps+w.taps[k]])
			}
		}
	}
	return c.combine(x, shape, rows)
}

// pool is MaxPool and AveragePool.
func (c *call) pool() *value {
	c.ignore("storage_order") // of the second output
	x := c.image()
	windows, space := c.windows(x, c.ints("kernel_shape"), c.int("ceil_mode", 0) != 0)
	countPadding := c.int("count_include_pad", 0) != 0
	shape := slices.Concat(x.shape[:2], space)
	c.requireNarrow(c.size(shape))
	area := product(x.shape[2:])
	lanes, divisors := make([][]int, product(shape)), make([]float64, product(shape))
	for i := range lanes {
		channel, w := i/len(windows), windows[i%len(windows)]
		if len(w.sources) == 0 {
			c.refuse("one of its windows holds only padding; use smaller pads")
		}
		c.spend(len(w.sources))
		for _, source := range w.sources {
			lanes[i] = append(lanes[i], channel*area+source)
		}
		if divisors[i] = float64(len(w.sources)); countPadding {
			divisors[i] = float64(w.padded)
		}
	}
	if c.node.op == "MaxPool" {
		return c.extrema(x, shape, lanes, true)
	}
	return c.sums(x, shape, lanes, divisors)
}

func (c *call) globalPool() *value {
	x := c.image()
	lanes, shape := c.lanes(x.shape, sequence(x.rank())[2:])
	if c.node.op == "GlobalMaxPool" {
		return c.extrema(x, shape, lanes, true)
	}
	return c.means(x, shape, lanes)
}
