package expr

import (
	"slices"

	"eqtree/internal/unit"
)

// WithoutMirrors returns the same results with fewer units, if f has ReLUs of both z and -z.
// Exporters write a value that passes a layer, a minimum and a maximum so. Bounds lose much
// on such a pair, and nothing on relu(-z) = relu(z) - z, in which the ReLU often cancels.
func (f *Function) WithoutMirrors() *Function {
	if !f.hasMirrors() {
		return f
	}
	m := mirrorer{Builder: NewBuilder(f.inputs), meanings: make([][]Summand, f.Columns())}
	for i := range f.inputs {
		m.meanings[i] = []Summand{{i, 1}}
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		z, sign := m.rewritten(&n.Argument), 1.0
		if len(z.Weights) > 0 && z.Weights[0] < 0 && (n.Kind == unit.ReLU || n.Kind == unit.Identity) {
			z, sign = z.negated(), -1
		}
		switch meaning := &m.meanings[f.inputs+i]; {
		case len(z.Weights) == 0 && z.Bias == 0:
		case n.Kind == unit.Identity:
			*meaning = []Summand{{m.apply(n.Kind, z), sign}}
		case sign > 0:
			*meaning = []Summand{{m.apply(n.Kind, z), 1}}
		default:
			*meaning = []Summand{{m.apply(n.Kind, z), 1}, {m.apply(unit.Identity, z), -1}}
		}
	}
	results := make([]Affine, len(f.Results))
	for i := range results {
		results[i] = m.rewritten(&f.Results[i])
	}
	g, _ := m.Finish(results)
	return g
}

// hasMirrors reports whether f has only hinges, and many of them come in mirrored pairs.
func (f *Function) hasMirrors() bool {
	const leastShare = 4
	firstWeights, pairs := map[Summand][]int{}, 0
	for i := range f.Nodes {
		n := &f.Nodes[i]
		if _, isHinge := n.Hinge(); !isHinge {
			return false
		}
		if z := &n.Argument; n.Kind == unit.ReLU && len(z.Weights) > 0 {
			const recent = 8 // mirrors are neighbours, or else their first weights tell them apart
			earlier, own := firstWeights[Summand{z.First, -z.Weights[0]}], Summand{z.First, z.Weights[0]}
			if slices.ContainsFunc(earlier[max(0, len(earlier)-recent):], func(j int) bool { return z.mirrors(&f.Nodes[j].Argument) }) {
				pairs++
			}
			firstWeights[own] = append(firstWeights[own], i)
		}
	}
	return pairs > 0 && leastShare*2*pairs >= len(f.Nodes)
}

func (a *Affine) mirrors(b *Affine) bool {
	return a.Bias == -b.Bias && slices.Equal(a.Index, b.Index) && slices.EqualFunc(a.Weights, b.Weights, func(v, w float64) bool { return v == -w })
}

func (a *Affine) negated() Affine {
	negated := Affine{Bias: 0 - a.Bias, Weights: make([]float64, len(a.Weights)), First: a.First, Index: a.Index}
	for k, w := range a.Weights {
		negated.Weights[k] = 0 - w
	}
	return negated
}

// A mirrorer knows each old column as a sum of new ones, with weights of ±1.
type mirrorer struct {
	*Builder
	meanings [][]Summand
}

func (m *mirrorer) rewritten(a *Affine) Affine {
	var summands []Summand
	for column, w := range a.Summands() {
		for _, s := range m.meanings[column] {
			summands = append(summands, Summand{s.Column, w * s.Weight})
		}
	}
	return m.collected(a.Bias, summands)
}
