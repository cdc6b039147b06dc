package onnx

import (
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/unit"
	"eqtree/network"
	"eqtree/network/internal/tensor"
)

// A curved step has an exact tree only at the end of a network. Its results are kept as
// symbols, which shape operators and scaling carry along, and which a later
// Softmax or ArgMax can often see through. Any other use is a hidden activation.

// Two steps that may lead to a final one, but are not final themselves.
const (
	logSoftmax network.Final = "log-softmax"
	logSumExp  network.Final = "log-sum-exp"
)

// A step is one application of a curved function.
type step struct {
	kind   network.Final
	origin *node
	scores []*expr.Value // all that a softmax or argmax compares
	// An argmax stands for one of these, by the index of the best score.
	labels []float64
	texts  []string
}

// A final is scale·step(raw) + offset. Under argmax, the labels take the scaling.
type final struct {
	*step
	raw           *expr.Value
	scale, offset float64
}

func (f final) isPlain(kind network.Final) bool {
	return f.kind == kind && f.scale == 1 && f.offset == 0
}

func (v *value) allFinals(test func(final) bool) bool {
	return len(v.finals) > 0 && !slices.ContainsFunc(v.finals, func(f final) bool { return !test(f) })
}

func (v *value) isAction() bool {
	return v.allFinals(func(f final) bool { return f.kind == network.Argmax })
}

// refuseAction refuses to compute with the result of an argmax.
func (c *call) refuseAction(v *value) {
	for _, f := range v.finals {
		if f.kind == network.Argmax {
			c.history.requireReal()
			refuse("%s feeds %s, but an action is supported only as the whole output; export the network up to the %s",
				f.origin.label(), c.node.label(), f.origin.op)
		}
	}
}

// squash is Tanh and Sigmoid.
func (c *call) squash() *value {
	x, s := c.input(0), &step{kind: network.Tanh, origin: c.node}
	curve := math.Tanh
	if c.node.op == "Sigmoid" {
		s.kind, curve = network.Sigmoid, func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	}
	if x.isConstant() {
		return c.mapped(x, func(z float64) float64 { return c.transcendental(curve(z)) })
	}
	y := c.newFinals(x, x.shape)
	for i, raw := range c.operands(x) {
		y.finals[i] = final{step: s, raw: raw, scale: 1}
	}
	return y
}

// hidden returns the elements of a value whose steps turn out not to be the last.
func (c *call) hidden(v *value) []*expr.Value {
	c.refuseAction(v)
	count := len(v.finals)
	values, scale, offset := make([]*expr.Value, count), make([]float64, count), make([]float64, count)
	for i, f := range v.finals {
		key := final{step: f.step, raw: f.raw}
		if c.lowered[key] == nil {
			c.lower(key)
		}
		values[i], scale[i], offset[i] = c.lowered[key], f.scale, f.offset
	}
	return c.graph.Affine(values, scale, offset)
}

// lower makes the units of an unscaled final, and of those that share its scores.
func (c *call) lower(f final) {
	g, arguments := c.graph, f.scores
	if arguments == nil || f.kind == logSumExp {
		arguments = []*expr.Value{f.raw}
	}
	var results []*expr.Value
	switch f.kind {
	case network.Tanh:
		results = g.Curve(arguments, unit.Tanh)
	case network.Sigmoid:
		results = g.Curve(arguments, unit.Sigmoid)
	case network.Softmax:
		results = g.Softmax(arguments)
	case logSoftmax:
		results = g.LogSoftmax(arguments)
	default:
		results = []*expr.Value{g.LogSumExp(f.scores)}
	}
	for i, raw := range arguments {
		c.lowered[final{step: f.step, raw: raw}] = results[i]
	}
}

// finalWork is the memory of a final and its share of a step, in numbers.
const finalWork = 16

func (c *call) newFinals(like *value, shape []int) *value {
	count := c.size(shape)
	c.requireNarrow(count)
	c.spend(finalWork * count)
	return &value{shape: shape, element: like.element, finals: make([]final, count)}
}

// softmax is Softmax and LogSoftmax.
func (c *call) softmax() *value {
	x := c.input(0)
	var axes []int
	if c.opset < 13 { // the tensor was flattened from the axis on
		axes = sequence(x.rank())[c.axis(c.int("axis", 1), x.rank()):]
	} else {
		axes = []int{c.axis(c.int("axis", -1), x.rank())}
	}
	lanes, _ := c.lanes(x.shape, axes)
	kind := network.Softmax
	if c.node.op == "LogSoftmax" {
		kind = logSoftmax
	}
	y := c.newFinals(x, x.shape)
	for _, lane := range lanes {
		s := &step{kind: kind, origin: c.node, scores: c.logits(c.pick(x, []int{len(lane)}, lane))}
		for k, i := range lane {
			y.finals[i] = final{step: s, raw: s.scores[k], scale: 1}
		}
	}
	return y
}

// logits returns the lane up to a term that all its elements share.
func (c *call) logits(lane *value) []*expr.Value {
	if !lane.allFinals(func(f final) bool { return f.isPlain(logSoftmax) && f.step == lane.finals[0].step }) {
		return c.operands(lane)
	}
	return raws(lane.finals)
}

func raws(finals []final) []*expr.Value {
	values := make([]*expr.Value, len(finals))
	for i, f := range finals {
		values[i] = f.raw
	}
	return values
}

func (c *call) logSumExp(x *value, shape []int, lanes [][]int) *value {
	if !slices.ContainsFunc(lanes, func(lane []int) bool { return !isDistribution(gather(x.finals, lane)) }) &&
		!slices.ContainsFunc(raws(x.finals), (*expr.Value).Partial) {
		return &value{shape: shape, element: x.element, numbers: make([]float64, len(lanes))}
	}
	y, operands := c.newFinals(x, shape), c.operands(x)
	for i, lane := range lanes {
		y.finals[i] = final{step: &step{kind: logSumExp, origin: c.node, scores: gather(operands, lane)}, scale: 1}
	}
	return y
}

// isDistribution reports whether a lane is the whole of one LogSoftmax, so that
// normalising it again, as MaskablePPO does, subtracts 0.
func isDistribution(lane []final) bool {
	return (&value{finals: lane}).allFinals(func(f final) bool { return f.isPlain(logSoftmax) && f.step == lane[0].step }) &&
		sameMembers(raws(lane), lane[0].scores)
}

// minusLogSumExp recognises z − ReduceLogSumExp(z), and returns nil for all else.
func (c *call) minusLogSumExp(z, total *value) *value {
	if len(z.variables) == 0 || !total.allFinals(func(f final) bool { return f.isPlain(logSumExp) }) {
		return nil
	}
	y := c.changeKind(total, logSoftmax)
	for i, raw := range z.variables {
		c.spend(len(y.finals[i].scores) / finalWork)
		if !slices.Contains(y.finals[i].scores, raw) {
			return nil
		}
		y.finals[i].raw = raw
	}
	return y
}

// changeSteps returns x with a changed copy of each of its steps.
func (c *call) changeSteps(x *value, change func(*step)) *value {
	y, changed := c.newFinals(x, x.shape), map[*step]*step{}
	for i, f := range x.finals {
		if changed[f.step] == nil {
			s := *f.step
			change(&s)
			changed[f.step] = &s
		}
		f.step = changed[f.step]
		y.finals[i] = f
	}
	return y
}

func (c *call) changeKind(x *value, kind network.Final) *value {
	return c.changeSteps(x, func(s *step) { s.kind = kind })
}

func (c *call) expOrLog() *value {
	from, to, curve, kind := logSoftmax, network.Softmax, math.Exp, unit.Exp
	if c.node.op == "Log" {
		from, to, curve, kind = to, from, math.Log, unit.Log
	}
	x := c.input(0)
	if x.allFinals(func(f final) bool { return f.isPlain(from) }) {
		return c.changeKind(x, to)
	}
	if x.isConstant() {
		return c.mapped(x, func(z float64) float64 { return c.transcendental(curve(z)) })
	}
	if y := c.putOff(); y != nil {
		return y
	}
	return c.curved(x, kind)
}

// argMax is ArgMax and ArgMin.
func (c *call) argMax() *value {
	x := c.input(0)
	axes := []int{c.axis(c.int("axis", 0), x.rank())}
	if c.int("select_last_index", 0) != 0 {
		c.refuse("it gives ties to the last index, and a tree gives them to the first; export it with select_last_index=0")
	}
	lanes, shape := c.lanes(x.shape, axes)
	if c.int("keepdims", 1) == 0 {
		shape = without(shape, axes)
	}
	return c.best(x, shape, lanes, c.node.op == "ArgMin")
}

// best returns the index of the largest or the smallest element of each lane.
func (c *call) best(x *value, shape []int, lanes [][]int, smallest bool) *value {
	y := c.newFinals(x, shape)
	y.element = tensor.Int64
	for i, lane := range lanes {
		scores, reversed := c.ranking(c.pick(x, []int{len(lane)}, lane))
		if reversed != smallest {
			scores = c.graph.Scale(scores, -1)
		}
		labels := integers(nil, sequence(len(lane))...).numbers
		y.finals[i] = final{step: &step{kind: network.Argmax, origin: c.node, scores: scores, labels: labels}, scale: 1}
	}
	return y
}

// ranking returns scores that are in the lane's order or its reverse, ties included.
func (c *call) ranking(lane *value) (scores []*expr.Value, reversed bool) {
	if len(lane.finals) == 0 {
		return c.operands(lane), false
	}
	first, last := lane.finals[0], lane.finals[len(lane.finals)-1]
	// A binary classifier compares 1 − sigmoid(z) with sigmoid(z).
	if len(lane.finals) == 2 && last.isPlain(network.Sigmoid) && first == (final{last.step, last.raw, -1, 1}) {
		return []*expr.Value{expr.Constant(0), last.raw}, false
	}
	increasing := first.kind != network.Argmax && first.kind != logSumExp
	alike := lane.allFinals(func(f final) bool {
		sameCurve := f.step == first.step || f.kind == first.kind && f.scores == nil
		return sameCurve && f.scale == first.scale && f.offset == first.offset
	})
	if !increasing || !alike || first.scale == 0 {
		return c.operands(lane), false
	}
	return raws(lane.finals), first.scale < 0
}

// rescaled is affine for a value that is past a final step.
func (c *call) rescaled(x *value, scale, offset []float64) *value {
	y := c.newFinals(x, x.shape)
	for i, f := range x.finals {
		factor, shift := scale[min(i, len(scale)-1)], offset[min(i, len(offset)-1)]
		if f.kind == network.Argmax {
			f = c.relabelled(x.block(i), func(label float64) float64 {
				return x.element.Convert(float64(factor*label) + shift)
			}).finals[0]
		} else {
			f.scale, f.offset = c.times(factor, f.scale), c.plus(c.times(factor, f.offset), shift)
		}
		y.finals[i] = f
	}
	return y
}

// relabelled changes the numbers that an action stands for.
func (c *call) relabelled(action *value, f func(float64) float64) *value {
	return c.changeSteps(action, func(s *step) {
		s.labels = c.mapped(&value{shape: []int{len(s.labels)}, numbers: s.labels}, f).numbers
	})
}

// labelled looks an action up in a constant list.
func (c *call) labelled(action, list *value) *value {
	y := c.changeSteps(action, func(s *step) {
		c.spend(len(s.labels))
		index := saturateAll(s.labels)
		for i := range index {
			index[i] = c.wrap(index[i], list.count(), "index")
		}
		s.labels, s.texts = gather(list.numbers, index), gather(list.texts, index)
	})
	y.element = list.element
	return y
}

// staysWithin reports whether v is past a final step that keeps it between the
// limits anyway, like an action that is squashed and then clipped to its space.
func (v *value) staysWithin(low, high []float64) bool {
	for i, f := range v.finals {
		least := 0.0
		if f.kind == network.Tanh {
			least = -1
		} else if f.kind != network.Sigmoid && f.kind != network.Softmax {
			return false
		}
		for _, end := range []float64{least, 1} {
			level, exact := expr.Sum(float64(end*f.scale), f.offset)
			if !exact || !(low[min(i, len(low)-1)] <= level && level <= high[min(i, len(high)-1)]) {
				return false
			}
		}
	}
	return len(v.finals) > 0
}
