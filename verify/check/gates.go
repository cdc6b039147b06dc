package check

// A clip of the outputs is a few narrow layers at the end. Under some signs of those
// gates the outputs are constant, so a formula leaf with such signs is right wherever
// the gates have them, whatever the units before do.

import (
	"math/big"
	"slices"

	"eqtree/internal/treefile"
)

// A clip takes at most two units of a layer.
const unitsPerClip = 2

// gates remembers the answer of firstGate for one leaf.
type gates struct {
	leaf  int64
	first int
	known bool
}

// firstGate returns a layer whose inputs do not affect the leaf's formula at all, or 0.
func (w *walker) firstGate(p place) int {
	if !w.gates.known || w.gates.leaf != p.Start {
		w.gates = gates{p.Start, w.model.firstGate(p.Ref), true}
	}
	return w.gates.first
}

func (m *model) firstGate(leaf treefile.Ref) int {
	last := len(m.Layers) - 1
	if last < 2 || m.Layers[last-1].Out > unitsPerClip*m.Outputs() {
		return 0
	}
	rows := make([][]*big.Rat, m.Outputs())
	for i := range rows {
		for _, w := range m.Layers[last].Row(i) {
			rows[i] = append(rows[i], new(big.Rat).SetFloat64(w))
		}
	}
	for k := last - 1; k > 0 && m.Layers[k].Out <= unitsPerClip*m.Outputs(); k-- {
		l, constant := &m.Layers[k], true
		for i, row := range rows {
			rows[i] = make([]*big.Rat, l.In)
			for j := range rows[i] {
				rows[i][j] = new(big.Rat)
			}
			for unit, factor := range row {
				if !leaf.Signs.Active(m.first[k] + unit) {
					factor.Mul(factor, new(big.Rat).SetFloat64(l.Slopes[unit]))
				}
				for j := 0; j < l.In && factor.Sign() != 0; j++ {
					term := new(big.Rat).SetFloat64(l.Row(unit)[j])
					rows[i][j].Add(rows[i][j], term.Mul(term, factor))
				}
			}
			constant = constant && !slices.ContainsFunc(rows[i], func(v *big.Rat) bool { return v.Sign() != 0 })
		}
		if constant {
			return k
		}
	}
	return 0
}

// provesGates reports whether every unit from layer first on is proved to have the
// sign that the leaf gives it.
func (b *bounder) provesGates(p place, first int) bool {
	m := b.model
	for k := first; k < len(m.Layers)-1; k++ {
		for i, slope := range m.Layers[k].Slopes {
			wrongWay := make([]float64, m.Layers[k].Out)
			if wrongWay[i] = 1; p.Signs.Active(m.first[k] + i) {
				wrongWay[i] = -1
			}
			if slope != 1 && !b.negative(k, wrongWay) {
				return false
			}
		}
	}
	return true
}
