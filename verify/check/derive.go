package check

import (
	"math/big"
	"math/bits"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/exact"
	"eqtree/internal/pattern"
	"eqtree/invariants"
	"eqtree/network"
)

// This file derives forms without rounding, apart from the code that the builder
// uses for that. Trees with rules along a decision boundary are full of exact
// ties, so it is the hot loop for them.

// A wholeLayer is a layer in whole numbers, each tensor over one denominator.
type wholeLayer struct {
	// matrix has a column of Out+1 entries for each input, and one for the constant:
	// it maps the inputs and 1 to the outputs and 1.
	matrix exact.Vector
	slopes exact.Vector // so the denominator stands for an active unit's slope
}

func whole(values []float64) exact.Vector {
	dyadics := make([]exact.Dyadic, len(values))
	for i, v := range values {
		dyadics[i].SetFloat(v)
	}
	return exact.DyadicVector(dyadics)
}

func wholeLayers(net *network.Network) []wholeLayer {
	var layers []wholeLayer
	for _, l := range net.Layers {
		matrix := make([]float64, l.In*(l.Out+1))
		for i := range l.Out {
			for j, w := range l.Row(i) {
				matrix[j*(l.Out+1)+i] = w
			}
		}
		layers = append(layers, wholeLayer{whole(slices.Concat(matrix, l.Bias, []float64{1})), whole(l.Slopes)})
	}
	return layers
}

// pullBack rewrites row, a form over the pre-activations of layer k, as a form over
// the domain's columns.
func (m *model) pullBack(row []big.Int, k int, signs pattern.Signs) exact.Vector {
	layers, denominator := m.whole(), big.NewInt(1)
	var products products
	for ; k >= 0; k-- {
		if forms := m.domain.Spanning(); k == 0 && forms != nil {
			return combined(exact.Vector{Num: row, Den: denominator}, forms)
		}
		l, size := &m.Layers[k], len(row)
		matrix, slopes := layers[k].matrix, exact.Vector{Den: big.NewInt(1)}
		if k > 0 {
			slopes = layers[k-1].slopes
		}
		products.use(row)
		row = make([]big.Int, l.In+1)
		for j := range row {
			slope := slopes.Den
			if k > 0 && j < l.In && !signs.Active(m.first[k-1]+j) {
				slope = &slopes.Num[j]
			}
			if slope.Sign() != 0 {
				row[j].Mul(products.with(matrix.Num[j*size:][:size]), slope)
			}
		}
		denominator.Mul(denominator, matrix.Den).Mul(denominator, slopes.Den)
	}
	return m.domain.Rewrite(exact.Vector{Num: row, Den: denominator})
}

// combined rewrites a form over the values of some forms as one over their columns.
func combined(f exact.Vector, forms []exact.Vector) exact.Vector {
	one := exact.Vector{Num: make([]big.Int, len(forms[0].Num)), Den: big.NewInt(1)}
	one.Num[len(one.Num)-1].SetInt64(1)
	return exact.Combine(f.Rats(), append(slices.Clip(forms), one))
}

// newDomain returns the domain of spec, in the span of the network's first layer if that is narrow.
func newDomain(spec *invariants.Spec, net *network.Network) *cases.Domain {
	l := &net.Layers[0]
	return cases.NewSpanned(spec, l.Out, func(i int) exact.Vector { return whole(append(slices.Clone(l.Row(i)), l.Bias[i])) })
}

// products takes inner products with one sparse row.
type products struct {
	row          []big.Int
	nonzero      []int
	sums         [2][]big.Word // of the positive terms, and of the negative ones
	a, b, result big.Int
}

func (p *products) use(row []big.Int) {
	p.row, p.nonzero = row, slices.Grow(p.nonzero[:0], len(row))
	for i := range row {
		if row[i].Sign() != 0 {
			p.nonzero = append(p.nonzero, i)
		}
	}
}

// with returns the inner product with column, which is valid until the next call.
func (p *products) with(column []big.Int) *big.Int {
	clear(p.sums[0])
	clear(p.sums[1])
	for _, i := range p.nonzero {
		sum := &p.sums[0]
		if p.row[i].Sign() != column[i].Sign() {
			sum = &p.sums[1]
		}
		x, y := p.row[i].Bits(), column[i].Bits()
		for len(*sum) <= len(x)+len(y) { // one word holds the carries of all terms
			*sum = append(*sum, 0)
		}
		for at, word := range y {
			addProduct((*sum)[at:], x, uint(word))
		}
	}
	return p.result.Sub(p.a.SetBits(p.sums[0]), p.b.SetBits(p.sums[1]))
}

// addProduct adds x·y to sum, which must have room for the result.
func addProduct(sum, x []big.Word, y uint) {
	var carry uint
	for k, word := range x {
		high, low := bits.Mul(uint(word), y)
		low, first := bits.Add(low, uint(sum[k]), 0)
		low, second := bits.Add(low, carry, 0)
		sum[k], carry = big.Word(low), high+first+second
	}
	for k := len(x); carry != 0; k++ {
		var low uint
		low, carry = bits.Add(uint(sum[k]), carry, 0)
		sum[k] = big.Word(low)
	}
}
