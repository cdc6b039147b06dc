package zonotope

import (
	"math"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/kernel"
	"eqtree/internal/unit"
)

// A Network is an expression graph as dense layers, for a Pass. It is immutable.
type Network struct {
	function *expr.Function
	layers   []layer
	stride   int     // of a row with an entry for each column
	gamma    float64 // the share of a sum's size that all its roundings come to
}

// A layer's arguments mention the span columns from source on.
type layer struct {
	nodes               []expr.Node
	first, source, span int
	rows                kernel.Matrix // one for each node
	columns, sizes      kernel.Matrix // the same transposed, and the magnitudes of that
	bias                []float64
	mirrors             [][2]int // pairs of ReLUs of opposite arguments, which is how a network passes a number on
}

// NewNetwork prepares f.
func NewNetwork(f *expr.Function) *Network {
	n := &Network{function: f, stride: kernel.Stride(f.Columns()) + kernel.Block, gamma: float64(f.Columns()+16) * 2 * epsilon}
	first := 0
	for _, end := range f.Layers {
		n.layers, first = append(n.layers, newLayer(f.Nodes[first:end], f.Inputs()+first)), end
	}
	return n
}

func newLayer(nodes []expr.Node, first int) layer {
	l, end := layer{nodes: nodes, first: first, source: first}, 0
	for i := range nodes {
		if a := &nodes[i].Argument; len(a.Weights) > 0 {
			l.source, end = min(l.source, a.First), max(end, a.End())
		}
	}
	l.span = max(end-l.source, 0)
	l.rows.Reset(len(nodes), kernel.Stride(l.span))
	l.columns.Reset(l.span, kernel.Stride(len(nodes)))
	for i := range nodes {
		for column, w := range nodes[i].Argument.Summands() {
			l.rows.Row(i)[column-l.source], l.columns.Row(column - l.source)[i] = w, w
		}
		l.bias = append(l.bias, nodes[i].Argument.Bias)
	}
	l.findMirrors()
	l.sizes = kernel.Matrix{Data: slices.Clone(l.columns.Data), Stride: l.columns.Stride}
	for i, w := range l.sizes.Data {
		l.sizes.Data[i] = math.Abs(w)
	}
	return l
}

func (l *layer) findMirrors() {
	first := map[float64]int{} // by a sum of the weights, whose sign they decide
	for i := range l.nodes {
		row, sum := l.rows.Row(i), l.bias[i]
		for k, w := range row {
			sum += w / float64(k+2)
		}
		if l.nodes[i].Kind != unit.ReLU {
			continue
		}
		if k, found := first[-sum]; found && l.bias[k] == -l.bias[i] && slices.EqualFunc(row, l.rows.Row(k), func(a, b float64) bool { return a == -b }) {
			l.mirrors = append(l.mirrors, [2]int{k, i})
		} else {
			first[sum] = i
		}
	}
}

// Cost returns about how many multiplications a pass takes.
func (n *Network) Cost() (cost int) {
	const perUnit = 1000
	for _, l := range n.layers {
		cost += len(l.nodes) * (l.span*(n.function.Inputs()+8) + perUnit)
	}
	return cost
}
