// Package onnx reads an ONNX model by running the chosen outputs' nodes on
// symbols: every tensor is a constant, a function of the inputs,
// or past a final step. Shapes are always concrete, with a batch of one.
package onnx

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/tensor"
)

// Recognize reports whether data starts as an ONNX model does: with a small IR
// version, then another of the model's first fields.
func Recognize(data []byte) bool {
	return len(data) > 2 && data[0] == 0x08 && data[1] < 0x40 && strings.IndexByte("\x12\x1a\x22\x28\x32\x3a\x42", data[2]) >= 0
}

// Read returns the model in data, which came from the file at path. The caller
// will apply the options' final step next; it can make a LogSoftmax needless.
func Read(ctx context.Context, data []byte, path string, options network.ReadOptions) (*network.Model, error) {
	// Many piecewise-linear policies use a curve only for its shape. So the first try puts
	// stand-ins for the curves, which leave no unit behind in the layers.
	curves := &curvePolicy{}
	result, err := read(ctx, data, path, options, curves)
	if err != nil && curves.putOff {
		curves = &curvePolicy{compute: true}
		result, err = read(ctx, data, path, options, curves)
	}
	// With 1/3 rounded, Floor(3/3) would be 0.
	if err == nil && curves.jumpsRounded {
		return read(ctx, data, path, options, &curvePolicy{compute: true, exactQuotients: true})
	}
	return result, err
}

func read(ctx context.Context, data []byte, path string, options network.ReadOptions, curves *curvePolicy) (result *network.Model, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			result, err = nil, cause.error
		default:
			panic(cause)
		}
	}()
	m, next := (&decoder{ctx: ctx}).model(data), network.Final(options.Final)
	outputs := m.graph.chooseOutputs(options.Outputs)
	fresh := reader{ctx: ctx, model: m, folder: filepath.Dir(path), operators: operators(), curves: curves, allowance: len(data) / 2}
	p := newPass(fresh, outputs, 1)
	if batch := p.fixedBatch(next); batch > 1 {
		p = newPass(fresh, outputs, batch)
	}
	end := p.ending(p.output, 0, p.batch, next)
	net, err := p.graph.Network(end.raw)
	if err != nil {
		return nil, err
	}
	net.Final, net.Scale, net.Offset = end.kind, end.scale, end.offset
	result = &network.Model{Network: net, Format: "ONNX", Files: p.files}
	p.describe(result, end)
	if net.Curved != nil && expr.Of(net).Jumps() {
		if curves.jumpsRounded = p.graph.Rounded(); curves.jumpsRounded || p.output.history.rounded {
			result.Assumed = append(result.Assumed, "no comparison, Sign or Floor in the network turns on the last bit of a constant that had to be rounded")
		}
	}
	result.Outputs = m.graph.outputNames()
	if len(result.Outputs) > 1 && len(options.Outputs) == 0 {
		result.Assumed = slices.Insert(result.Assumed, 0, fmt.Sprintf("the network is the first of the file's %d outputs, %q", len(result.Outputs), outputs[0]))
	}
	return result, nil
}

// A pass is one evaluation of the chosen outputs.
type pass struct {
	*scope
	inputs []declaration // those that become the network's, with every size known
	batch  int           // the samples in each of them, which all get the network's inputs
	parts  []*value      // the chosen outputs
	output *value        // those joined, sample by sample
}

func newPass(r reader, outputs []string, batch int) *pass {
	m := r.model
	r.lowered = map[final]*expr.Value{}
	p := &pass{scope: r.newScope(m.graph, 0), batch: batch}
	total := 0
	for _, input := range m.graph.inputs {
		// Old files list their weights as inputs too.
		if p.initializers[input.name] != nil || !input.hasShape || elementType(input.dataType) == 0 {
			continue
		}
		if strings.HasSuffix(input.name, "/Sub/y:0") {
			refuse("the input %q is the mean of a Keras Normalization layer, whose statistics the exporter left out; "+
				"replace that layer with Rescaling(1/std, -mean/std)", input.name)
		}
		input.shape = p.concrete(input)
		count, err := tensor.Count(input.shape)
		if total += count; err != nil || total > limit.Width {
			refuse("the input %q of shape %v passes the limit of %d inputs", input.name, input.shape, limit.Width)
		}
		p.inputs = append(p.inputs, input)
	}
	var x []*expr.Value
	r.graph, x = expr.New(total / batch)
	for _, input := range p.inputs {
		count := product(input.shape)
		p.requireNew(input.name)
		p.values[input.name] = &value{
			name: input.name, shape: input.shape, element: elementType(input.dataType),
			variables: slices.Repeat(x[:count/batch], batch), history: &history{},
		}
		x = x[count/batch:]
	}
	for _, name := range outputs {
		part := p.lookup(name)
		part.history.requireReal()
		p.parts = append(p.parts, part)
	}
	p.output = p.join(batch)
	return p
}

// concrete returns the input's shape with 1 for each size that it leaves open.
func (p *pass) concrete(input declaration) []int {
	shape := slices.Clone(input.shape)
	for axis, size := range shape {
		isBatch := axis == 0 && len(shape) > 1
		if size == unknownSize || size == 0 && isBatch { // some converters write 0 for any batch
			shape[axis] = 1
			if !isBatch && !slices.Contains(p.opened, input.name) {
				p.opened = append(p.opened, input.name)
			}
		}
	}
	return shape
}

// fixedBatch returns the leading size of the inputs if the graph provably applies
// one function to each slice along it, as a model traced with several samples
// does. Otherwise it returns 1.
func (p *pass) fixedBatch(next network.Final) int {
	batch := p.leadingSize()
	if len(p.inputs) == 0 || batch < 2 || p.output.isConstant() {
		return 1
	}
	output := p.join(batch)
	var places []expr.Place
	position := 0
	for _, input := range p.inputs {
		if len(input.shape) < 2 || input.shape[0] != batch {
			return 1
		}
		each := product(input.shape[1:])
		for i := range batch * each {
			places = append(places, expr.Place{Sample: i / each, Position: position + i%each})
		}
		position += each
	}
	first := p.ending(output, 0, batch, next)
	samples := [][]*expr.Value{first.raw}
	for i := 1; i < batch; i++ {
		end := p.ending(output, i, batch, next)
		if !end.hasStepOf(first) {
			return 1
		}
		samples = append(samples, end.raw)
	}
	if !p.graph.Repeats(places, samples) {
		return 1
	}
	return batch
}

// describe records what was understood, assumed and left unused.
func (p *pass) describe(result *network.Model, end ending) {
	understand := func(format string, args ...any) {
		result.Understood = append(result.Understood, fmt.Sprintf(format, args...))
	}
	assume := func(format string, args ...any) {
		result.Assumed = append(result.Assumed, fmt.Sprintf(format, args...))
	}
	g := p.model.graph
	if understand("operator set %d", max(g.opsets[""], 1)); p.model.producer != "" {
		result.Understood[0] += ", written by " + printable(p.model.producer)
	}
	first := 0
	for _, input := range p.inputs {
		if count := product(input.shape) / p.batch; count == 1 {
			understand("input %q is x%d", input.name, first)
		} else if count > 1 {
			understand("input %q of shape %v is x%d to x%d, row by row", input.name, input.shape, first, first+count-1)
		}
		first += product(input.shape) / p.batch
	}
	first = 0
	for _, part := range p.parts {
		ops, _ := part.history.sources()
		place := ""
		if len(p.parts) > 1 {
			place = fmt.Sprintf(" starts at y%d and", first)
		}
		understand("output %q of shape %v%s is computed by %s", part.name, part.shape, place, strings.Join(ops, ", "))
		first += part.count() / p.batch
	}
	_, used := p.output.history.sources()
	if p.graph.Rounded() {
		understand(expr.RoundingNote)
	}
	if p.output.history.rounded {
		understand("arithmetic among the file's constants was rounded")
	}
	if p.batch > 1 {
		assume("the leading size %d is a batch, since every sample meets the same function", p.batch)
	}
	for _, name := range p.opened {
		assume("the sizes that input %q leaves open are 1", name)
	}
	if narrow := p.output.history.narrowed; narrow != 0 {
		assume("the casts to %v round nothing; the file's own arithmetic is coarser than float32's, and its results can differ by as much", narrow)
	}
	if end.logarithms {
		assume("the outputs are log-probabilities, which are curved; add --final argmax for the action, or --final softmax for the probabilities")
	}
	if end.labels != "" {
		assume("an action is an index from 0, which the file goes on to turn into %s", end.labels)
	}
	for _, initializer := range g.initializers {
		if !used[initializer] {
			result.Unused = append(result.Unused, printable(initializer.name))
		}
	}
}
