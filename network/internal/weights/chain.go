package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"eqtree/internal/expr"
	"eqtree/network"
	"eqtree/network/internal/limit"
	"eqtree/network/internal/tensor"
)

// ExportAdvice is the cure for a model whose code cannot be guessed.
const ExportAdvice = `export it to ONNX: torch.onnx.export(model.eval(), example_input, "model.onnx")`

// A Chain applies PyTorch's layers one after another. Its first failure sticks,
// and Model returns it.
type Chain struct {
	ctx    context.Context
	graph  *expr.Graph
	x      []*expr.Value
	steps  []string
	loaded int
	err    error
}

// NewChain returns a chain that starts at so many inputs.
func NewChain(ctx context.Context, inputs int) *Chain {
	c := &Chain{ctx: ctx}
	if inputs < 1 || inputs > limit.Width {
		c.fail("the first layer's shape has %d inputs; it needs 1 to %d", inputs, limit.Width)
		inputs = 1
	}
	c.graph, c.x = expr.New(inputs)
	return c
}

// Width returns the number of values that the last step gave.
func (c *Chain) Width() int { return len(c.x) }

// Err returns the chain's first failure.
func (c *Chain) Err() error { return cmp.Or(c.ctx.Err(), c.err, c.graph.Err()) }

func (c *Chain) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

// Apply adds a step, and describes it unless the description is empty.
func (c *Chain) Apply(description string, step func(*expr.Graph, []*expr.Value) []*expr.Value) {
	if c.Err() == nil {
		c.x = step(c.graph, c.x)
	}
	if description != "" {
		c.steps = append(c.steps, description)
	}
}

// load returns the values of a layer's tensor, or nil if it has none of that name.
func (c *Chain) load(layer *Node, name string) []float64 {
	node := layer.tensor(name)
	if node == nil || c.Err() != nil {
		return nil
	}
	node.used = true
	values, err := node.Tensor.Values()
	if c.loaded += len(values); c.loaded > expr.MaxWeights {
		err = fmt.Errorf("the network passes the limit of %d weights; distil it into a smaller one", expr.MaxWeights)
	}
	if !node.Tensor.Type.IsFloat() && slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) >= 1<<53 }) {
		err = errors.New("its integers are too large to read exactly; save it as float64")
	}
	if err != nil {
		c.fail("the tensor %q: %w", node.Path, err)
	} else if err := tensor.RequireFinite(node.Path, values); err != nil {
		c.fail("%w", err)
	}
	return values
}

// vector loads a tensor that has one number for each of so many values.
func (c *Chain) vector(layer *Node, name string, width int) []float64 {
	values := c.load(layer, name)
	if node := layer.tensor(name); node != nil && (len(values) != width || !slices.Contains(node.Tensor.Shape, width)) {
		c.fail("the tensor %q has the shape %v, where %d numbers are needed", node.Path, node.Tensor.Shape, width)
	}
	return values
}

// Dense applies an nn.Linear.
func (c *Chain) Dense(layer *Node) {
	it, err := classify(layer)
	switch {
	case err != nil:
		c.fail("%w", err)
	case it.kind != dense:
		c.fail("%s is not a Linear layer; %s", layer.label(), ExportAdvice)
	case it.in != c.Width():
		c.fail("the shapes do not fit: %s takes %d inputs, but %d arrive; check that the weights belong to one network", layer.label(), it.in, c.Width())
	}
	if s, shape := rescalingOf(layer); shape != nil {
		c.rescaled(layer, s, it.in, it.out)
		return
	}
	weights, bias := c.load(layer, matrixName(layer)), c.vector(layer, "bias", it.out)
	if mask := c.load(layer, "weight_mask"); mask != nil {
		c.prune(layer, weights, mask)
	}
	c.Apply(strings.TrimSpace(fmt.Sprintf("%s (%d→%d)", layer.Path, it.in, it.out)), func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		return g.Dense(x, weights, bias)
	})
}

// prune applies the mask that torch.nn.utils.prune keeps beside a weight.
func (c *Chain) prune(layer *Node, weights, mask []float64) {
	if len(mask) != len(weights) || slices.ContainsFunc(mask, func(v float64) bool { return v != 0 && v != 1 }) {
		c.fail("%s has a mask that is not one 0 or 1 for each weight; %s", layer.label(), ExportAdvice)
		return
	}
	for i, keep := range mask {
		weights[i] *= keep
	}
}

// batchNorm applies a BatchNorm in evaluation mode.
func (c *Chain) batchNorm(layer *Node, epsilon float64) {
	vector := func(name string) []float64 { return c.vector(layer, name, c.Width()) }
	mean, variance, gain, offset := vector("running_mean"), vector("running_var"), vector("weight"), vector("bias")
	c.Apply(layer.Path+" (BatchNorm)", func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		return g.Normalize(x, mean, variance, epsilon, gain, offset)
	})
}

// BatchRenorm applies sb3-contrib's batch renormalisation in evaluation mode.
func (c *Chain) BatchRenorm(layer *Node, epsilon float64) {
	vector := func(name string) []float64 {
		if layer.tensor(name) == nil {
			c.fail("%s lacks the tensor %q; %s", layer.label(), name, ExportAdvice)
		}
		return c.vector(layer, name, c.Width())
	}
	c.load(layer, "steps") // only training reads it
	mean, variance, gain, offset := vector("ra_mean"), vector("ra_var"), vector("scale"), vector("bias")
	c.Apply(layer.Path+" (BatchRenorm)", func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		return g.Normalize(x, mean, variance, epsilon, gain, offset)
	})
}

// Clip limits each value to its interval.
func (c *Chain) Clip(description string, low, high []float64) {
	c.Apply(description, func(g *expr.Graph, x []*expr.Value) []*expr.Value { return g.Clip(x, low, high) })
}

// Model returns the network, which ends in the given step.
func (c *Chain) Model(format string, final network.Final) (*network.Model, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	net, err := c.graph.Network(c.x)
	if err != nil {
		return nil, err
	}
	steps := c.steps
	if net.Final = final; final != network.None {
		steps = append(steps, string(final))
	}
	model := &network.Model{Network: net, Format: format, Understood: []string{"layers: " + strings.Join(steps, ", ")}}
	if c.graph.Rounded() {
		model.Understood = append(model.Understood, expr.RoundingNote)
	}
	return model, nil
}

// Number returns a pickled int or float.
func Number(value any) (float64, bool) {
	if integer, ok := value.(int); ok {
		return float64(integer), true
	}
	number, ok := value.(float64)
	return number, ok
}
