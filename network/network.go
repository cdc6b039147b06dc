// Package network is the model that every other package speaks of: a chain of
// dense layers with one kind of unit, or a graph with curves, and a final step.
//
// The network is the real-valued function of its weights; no rounding is part
// of its meaning. Package modelfile reads one from a file.
package network

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// A Layer computes z = Weights·x + Bias, then z > 0 ? z : slope·z for each
// unit. Slope 0 is ReLU, -1 is abs, and 1 passes z on and never becomes a rule.
type Layer struct {
	In, Out int
	Weights []float64 // Out rows of In columns
	Bias    []float64
	Slopes  []float64 // one per unit; nil in the last layer, which is affine
}

// Row returns the weights into unit i.
func (l *Layer) Row(i int) []float64 { return l.Weights[i*l.In : (i+1)*l.In] }

// Final is the step that follows the last layer.
type Final string

// The final steps. A final clip is not among them: it is lowered to units.
const (
	None    Final = "none"
	Tanh    Final = "tanh"
	Sigmoid Final = "sigmoid"
	Softmax Final = "softmax"
	Argmax  Final = "argmax" // ties go to the lowest index
)

// A Network maps inputs to Scale·Final(raw) + Offset, where raw is the last
// layer's output.
type Network struct {
	Layers []Layer
	Final  Final
	// Scale and Offset hold one entry per output or are both nil. Only tanh,
	// sigmoid and softmax carry them; other scaling is a layer.
	Scale, Offset []float64
	// Curved takes the place of Layers in a network with a hidden tanh, a product or
	// another curve, and in a sparse one that is too large for dense layers.
	Curved Curved
}

// A Curved is the graph of a network that is not piecewise linear, or has no Curves
// but is too large for dense layers. Only package modelfile makes one.
type Curved interface {
	Inputs() int
	Outputs() int
	// Raw estimates the raw outputs at x.
	Raw(x []float64) []float64
	// Curves names what is not piecewise linear in it, each kind once.
	Curves() []string
}

// ErrCurved is wrapped by the error of Validate for a curved network.
var ErrCurved = errors.New("a curved network has no exact tree")

// tooLargeError stands for ErrCurved where a graph has no curves.
type tooLargeError struct{}

func (tooLargeError) Unwrap() error { return ErrCurved }

func (tooLargeError) Error() string {
	return "as dense layers the network passes the limit of an exact tree; distil it into a smaller one. verify, reach, eval and plot need no tree"
}

// Inputs returns the number of inputs.
func (n *Network) Inputs() int {
	if n.Curved != nil {
		return n.Curved.Inputs()
	}
	return n.Layers[0].In
}

// Outputs returns the number of raw outputs: under argmax, of scores.
func (n *Network) Outputs() int {
	if n.Curved != nil {
		return n.Curved.Outputs()
	}
	return n.Layers[len(n.Layers)-1].Out
}

// Validate reports why n is not a well-formed chain of layers with finite weights.
// So code that reads Layers refuses a curved network, even if it knows of none.
func (n *Network) Validate() error {
	if len(n.Layers) == 0 && n.Curved == nil {
		return errors.New("the network has no layers")
	}
	for i := range n.Layers {
		if err := n.validateLayer(i); err != nil {
			return fmt.Errorf("layer %d: %w", i+1, err)
		}
	}
	switch n.Final {
	case Tanh, Sigmoid, Softmax:
	case None, Argmax:
		if n.Scale != nil {
			return fmt.Errorf("the final step %s takes no scale", n.Final)
		}
	default:
		return fmt.Errorf("unknown final step %q", n.Final)
	}
	if len(n.Scale) != len(n.Offset) || n.Scale != nil && len(n.Scale) != n.Outputs() {
		return fmt.Errorf("%d scales and %d offsets for %d outputs", len(n.Scale), len(n.Offset), n.Outputs())
	}
	if err := requireFinite(n.Scale, n.Offset); err != nil || n.Curved == nil {
		return err
	}
	if len(n.Curved.Curves()) == 0 {
		return tooLargeError{}
	}
	return fmt.Errorf("the network has %s inside, and %w. verify, reach, eval and plot need none; "+
		"`eqtree simplify` fits a small tree, and proves how far it is from the network", strings.Join(n.Curved.Curves(), ", "), ErrCurved)
}

func (n *Network) validateLayer(i int) error {
	l := &n.Layers[i]
	slopes := l.Out
	if i == len(n.Layers)-1 {
		slopes = 0
	}
	if l.In < 1 || l.Out < 1 || len(l.Weights) != l.In*l.Out || len(l.Bias) != l.Out || len(l.Slopes) != slopes {
		return fmt.Errorf("its tensors do not have the shape %d×%d", l.Out, l.In)
	}
	if i > 0 && n.Layers[i-1].Out != l.In {
		return fmt.Errorf("its shape takes %d inputs, but the layer before gives %d", l.In, n.Layers[i-1].Out)
	}
	return requireFinite(l.Weights, l.Bias, l.Slopes)
}

func requireFinite(tensors ...[]float64) error {
	for _, tensor := range tensors {
		for _, v := range tensor {
			if !(math.Abs(v) <= math.MaxFloat64) {
				return fmt.Errorf("a weight is %v", v)
			}
		}
	}
	return nil
}
