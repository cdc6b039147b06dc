package weights

import (
	"fmt"
	"slices"
	"strings"

	"eqtree/internal/expr"
)

// A rescaling is a way in which PyTorch keeps a Linear layer's weight as a matrix and
// what scales it. Each has an older and a newer set of names.
type rescaling struct {
	name   string
	matrix string
	// gain is weight_norm's: each row of the matrix is scaled to this length.
	gain string
	// left and right are spectral_norm's: the matrix is divided by left·matrix·right.
	left, right string
}

const parametrized = "parametrizations.weight."

var rescalings = []rescaling{
	{name: "weight_norm", matrix: "weight_v", gain: "weight_g"},
	{name: "weight_norm", matrix: parametrized + "original1", gain: parametrized + "original0"},
	{name: "spectral_norm", matrix: "weight_orig", left: "weight_u", right: "weight_v"},
	{name: "spectral_norm", matrix: parametrized + "original", left: parametrized + "0._u", right: parametrized + "0._v"},
}

// rescalingOf returns the rescaling whose tensors, with a bias or without, are all that a
// layer holds, and the shape of its matrix. Otherwise the shape is nil.
func rescalingOf(layer *Node) (rescaling, []int) {
	shapeOf := func(name string) []int {
		if node := layer.tensor(name); node != nil {
			return node.Tensor.Shape
		}
		return nil
	}
	for _, s := range rescalings {
		shape := shapeOf(s.matrix)
		if len(shape) != 2 || layer.Module != nil || layer.At(parametrized+"1") != nil { // a second parametrization may have no tensors
			continue
		}
		fits := slices.Equal(shapeOf(s.gain), []int{shape[0], 1}) || slices.Equal(shapeOf(s.left), shape[:1]) && slices.Equal(shapeOf(s.right), shape[1:])
		isOther := func(n *Node) bool {
			return n.Tensor != nil && !slices.Contains([]string{"bias", s.matrix, s.gain, s.left, s.right}, strings.TrimPrefix(n.Path[len(layer.Path):], "."))
		}
		if fits && layer.Below(isOther) == nil {
			return s, shape
		}
	}
	return rescaling{}, nil
}

// rescaled applies such a layer in evaluation mode.
func (c *Chain) rescaled(layer *Node, s rescaling, in, out int) {
	matrix, bias := c.load(layer, s.matrix), c.vector(layer, "bias", out)
	gain, left, right := c.load(layer, s.gain), c.load(layer, s.left), c.load(layer, s.right)
	c.Apply(strings.TrimSpace(fmt.Sprintf("%s (%d→%d, %s)", layer.Path, in, out, s.name)), func(g *expr.Graph, x []*expr.Value) []*expr.Value {
		x = g.Dense(x, matrix, nil)
		rows := make([]float64, 0, out)
		for row := range slices.Chunk(matrix, in) {
			if gain != nil {
				right = row
			}
			rows = append(rows, dot(row, right))
		}
		if gain != nil {
			return g.Normalize(x, []float64{0}, rows, 0, gain, bias)
		}
		if x = g.Divide(x, dot(left, rows)); bias != nil {
			x = g.Shift(x, bias...)
		}
		return x
	})
}

// dot returns a·b, the same on every platform: the conversion keeps Go from fusing.
func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}
