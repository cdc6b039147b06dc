package check

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/network"
)

// A model is a network, arranged for deriving its forms over a domain's columns.
type model struct {
	*network.Network
	domain   *cases.Domain
	first    pattern.Numbering
	fanOut   [][]float64     // each layer's weights, transposed
	rowNorms [][]float64     // Σ|weight| of each unit
	masks    []pattern.Signs // for each layer, the units whose signs shape its forms
	whole    func() []wholeLayer
	top      *layer
}

// A layer holds one layer's pre-activations under a pattern of the layers before.
// It is immutable.
type layer struct {
	model    *model
	index    int
	signs    pattern.Signs
	forms    []cell.Affine
	previous *layer
}

func newModel(net *network.Network, d *cases.Domain) *model {
	m := &model{Network: net, first: pattern.Number(net)}
	m.whole = sync.OnceValue(func() []wholeLayer { return wholeLayers(net) })
	mask := pattern.New(m.first.Units())
	for k, l := range net.Layers {
		fanOut, norms := make([]float64, len(l.Weights)), make([]float64, l.Out)
		for i := range l.Out {
			for j, w := range l.Row(i) {
				fanOut[j*l.Out+i] = w
				norms[i] += math.Abs(w)
			}
		}
		m.rowNorms = append(m.rowNorms, norms)
		m.fanOut, m.masks = append(m.fanOut, fanOut), append(m.masks, slices.Clone(mask))
		for i, slope := range l.Slopes {
			mask.Set(m.first[k]+i, slope != 1)
		}
	}
	return m.on(d)
}

// on returns the model over another domain's columns.
func (m model) on(d *cases.Domain) *model {
	m.domain = d
	sums := m.begin(nil, 0)
	for j := 0; j < m.Inputs() && d.Spanning() == nil; j++ {
		m.feed(sums, 0, j, d.Input(j), 1)
	}
	m.top = m.finish(sums, nil, pattern.New(m.first.Units()))
	for i, form := range d.Spanning() {
		rounded := cell.NewAffine(form)
		m.top.forms[i].Approximate, m.top.forms[i].Radius = rounded.Approximate, rounded.Radius
	}
	return &m
}

// The sums of layer k gather its forms while the units before it get their signs.
// They are stored by column: the coefficients, the constants, then the radii.

// begin returns the sums of layer k with only its bias in, reusing buffer.
func (m *model) begin(buffer []float64, k int) []float64 {
	l, n := &m.Layers[k], m.domain.Columns
	sums := append(buffer[:0], make([]float64, (n+2)*l.Out)...)
	rounding := cell.Rounding(l.In + 4)
	for i, b := range l.Bias {
		sums[n*l.Out+i], sums[(n+1)*l.Out+i] = b, rounding*math.Abs(b)
	}
	return sums
}

// feed adds slope·f, the value of the layer's input j, to the sums of layer k.
// Each term is rounded twice and then takes part in at most In additions.
func (m *model) feed(sums []float64, k, j int, f *cell.Affine, slope float64) {
	if slope == 0 {
		return
	}
	l := &m.Layers[k]
	weights := m.fanOut[k][j*l.Out:][:l.Out]
	for c, a := range f.Approximate {
		addScaled(sums[c*l.Out:], slope*a, weights)
	}
	addScaledMagnitudes(sums[len(f.Approximate)*l.Out:], math.Abs(slope)*f.Error(cell.Rounding(l.In+4))+cell.Tiny, weights)
}

// finish turns complete sums into the layer after previous.
func (m *model) finish(sums []float64, previous *layer, signs pattern.Signs) *layer {
	l := &layer{model: m, signs: slices.Clone(signs), previous: previous}
	if previous != nil {
		l.index = previous.index + 1
	}
	l.forms = m.formsOf(sums, l.index)
	for i := range l.forms {
		l.forms[i].Source, l.forms[i].Index = l, i
	}
	return l
}

// formsOf returns the sums of layer k as forms without exact values.
func (m *model) formsOf(sums []float64, k int) []cell.Affine {
	out, size := m.Layers[k].Out, m.domain.Columns+1
	growth := 1 + cell.Rounding(m.Layers[k].In+size+4)
	forms, entries := make([]cell.Affine, out), make([]float64, out*size)
	for i := range forms {
		f := &forms[i]
		f.Approximate = entries[i*size:][:size]
		for c := range f.Approximate {
			f.Approximate[c] = sums[c*out+i]
		}
		f.Radius = sums[size*out+i]*growth + 2*cell.Tiny
	}
	return forms
}

// Derive returns form i exactly.
func (l *layer) Derive(i int) exact.Vector {
	row := make([]big.Int, len(l.forms)+1)
	row[i].SetInt64(1)
	return l.model.pullBack(row, l.index, l.signs)
}

// lead returns form i minus form j, for i ≠ j.
func (l *layer) lead(i, j int) *cell.Affine {
	f := l.forms[i].Minus(&l.forms[j])
	f.Source, f.Index = (*leads)(l), i*len(l.forms)+j
	return f
}

// leads derives the difference of two forms at the cost of one.
type leads layer

func (l *leads) Derive(pair int) exact.Vector {
	row := make([]big.Int, len(l.forms)+1)
	row[pair/len(l.forms)].SetInt64(1)
	row[pair%len(l.forms)].SetInt64(-1)
	return l.model.pullBack(row, l.index, l.signs)
}

func (l *layer) isLast() bool { return l.index == len(l.model.Layers)-1 }

// fits reports whether the layer has the same forms under that pattern.
func (l *layer) fits(signs pattern.Signs) bool {
	for w, mask := range l.model.masks[l.index] {
		if (l.signs[w]^signs[w])&mask != 0 {
			return false
		}
	}
	return true
}

// slope returns the factor that unit i of the layer applies.
func (l *layer) slope(i int, active bool) float64 {
	if active {
		return 1
	}
	return l.model.Layers[l.index].Slopes[i]
}

// under returns layer k under a pattern, reusing what fits of l and its ancestors.
func (l *layer) under(signs pattern.Signs, k int) *layer {
	m := l.model
	for l.index > k || !l.fits(signs) {
		l = l.previous
	}
	for l.index < k {
		sums := m.begin(nil, l.index+1)
		for j := range l.forms {
			m.feed(sums, l.index+1, j, &l.forms[j], l.slope(j, signs.Active(m.first[l.index]+j)))
		}
		l = m.finish(sums, l, signs)
	}
	return l
}

// layerOf returns the index of the layer that a rule speaks of.
func (m *model) layerOf(label treefile.Label) int {
	if label.Kind == treefile.ScoreRule {
		return len(m.Layers) - 1
	}
	k, _ := m.first.Locate(label.Index)
	return k
}

// form returns the form of a rule that speaks of this layer.
func (l *layer) form(label treefile.Label) *cell.Affine {
	if label.Kind == treefile.ScoreRule {
		return l.lead(label.Index, label.Other)
	}
	return &l.forms[label.Index-l.model.first[l.index]]
}

func addScaled(sums []float64, factor float64, weights []float64) {
	sums = sums[:len(weights)]
	for i, w := range weights {
		sums[i] += factor * w
	}
}

func addScaledMagnitudes(sums []float64, factor float64, weights []float64) {
	sums = sums[:len(weights)]
	for i, w := range weights {
		sums[i] += factor * math.Abs(w)
	}
}
