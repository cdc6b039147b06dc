package ball

import (
	"eqtree/internal/kernel"
	"eqtree/network"
)

const (
	lanes = kernel.Lanes
	// maxCopiedWeights bounds the memory of a layer's copy by columns.
	maxCopiedWeights = 1 << 20
)

// A Layer computes a dense layer's pre-activations. With vector instructions it
// takes Dot's steps for all rows at once, one column at a time, which is quicker
// than Dot for only the rows that are asked for.
type Layer struct {
	dense *network.Layer
	x     []Ball
	live  []int // the inputs that are not 0

	vectors bool
	columns []float64      // each padded to whole groups of rows; made on first use
	sums    []kernel.Balls // unsettled
}

// NewLayer returns a Layer for weights that are moderate.
func NewLayer(dense *network.Layer) *Layer {
	return &Layer{dense: dense, vectors: kernel.Accelerated() && len(dense.Weights) <= maxCopiedWeights}
}

// Feed sets the settled inputs, which must not change while Row is used.
func (l *Layer) Feed(x []Ball) {
	l.x, l.live = x, l.live[:0]
	for j := range x {
		if x[j] != (Ball{}) {
			l.live = append(l.live, j)
		}
	}
	if !l.vectors {
		return
	}
	if l.columns == nil {
		l.columns, l.sums = columnsOf(l.dense), make([]kernel.Balls, kernel.Padded(l.dense.Out)/lanes)
	}
	clear(l.sums)
	for i, bias := range l.dense.Bias {
		l.sums[i/lanes].Hi[i%lanes] = bias
	}
	height := lanes * len(l.sums)
	for _, j := range l.live {
		kernel.AddToBalls(l.sums, l.columns[j*height:][:height], (*kernel.Ball)(&x[j]))
	}
}

// columnsOf returns a layer's weights by columns, and then its bias, each padded to whole groups.
func columnsOf(dense *network.Layer) []float64 {
	height := kernel.Padded(dense.Out)
	columns := make([]float64, (dense.In+1)*height)
	for i := range dense.Out {
		for j, w := range dense.Row(i) {
			columns[j*height+i] = w
		}
	}
	copy(columns[dense.In*height:], dense.Bias)
	return columns
}

// Row returns pre-activation i, settled.
func (l *Layer) Row(i int) Ball {
	if !l.vectors {
		return Dot(l.dense.Row(i), l.x, l.live, l.dense.Bias[i])
	}
	g, lane := &l.sums[i/lanes], i%lanes
	b := Ball{g.Hi[lane], g.Lo[lane], g.Radius[lane]}
	b.Settle()
	return b
}
