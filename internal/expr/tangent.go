package expr

import (
	"eqtree/internal/unit"
)

// slopes writes the derivative of each rising curve as a sum, given its argument and the
// column of its value.
var slopes = map[unit.Kind]func(b *Builder, z Affine, value int) Affine{
	unit.Tanh: func(b *Builder, _ Affine, h int) Affine {
		return NewAffine(1, Summand{b.Append(unit.Power(2), single(h)), -1})
	},
	unit.Sigmoid: func(b *Builder, _ Affine, h int) Affine {
		return NewAffine(0.25, Summand{b.Append(unit.Power(2), NewAffine(-0.5, Summand{h, 1})), -1})
	},
	unit.ELU: func(b *Builder, _ Affine, h int) Affine {
		return NewAffine(1, Summand{b.Append(unit.ReLU, NewAffine(0, Summand{h, -1})), -1})
	},
	unit.Softplus: func(b *Builder, z Affine, _ int) Affine { return single(b.Append(unit.Sigmoid, z)) },
}

// Tangent returns the function that also takes a direction for some of f's inputs, and has
// the derivative of each result along it after those results. At a kink it takes the slope
// on the left, so along any segment it is right almost everywhere. It returns nil if f has
// a unit whose derivative it cannot write.
func (f *Function) Tangent(moved []int) *Function {
	b := NewBuilder(f.inputs + len(moved))
	results, place := b.Include(f, b.inputColumns()[:f.inputs], false)
	tangents := make([]int, f.Columns()) // 0 where there is none
	for k, i := range moved {
		tangents[i] = f.inputs + k
	}
	tangent := func(a *Affine) Affine {
		var summands []Summand
		for column, w := range a.Summands() {
			if tangents[column] != 0 {
				summands = append(summands, Summand{tangents[column], w})
			}
		}
		return NewAffine(0, summands...)
	}
	for i := range f.Nodes {
		n, column := &f.Nodes[i], f.inputs+i
		dz := tangent(&n.Argument)
		slope, isHinge := n.Hinge()
		rise, exact := Sum(1, -slope)
		switch {
		case dz.Weights == nil:
		case slope == 1:
			tangents[column] = b.Append(unit.Identity, dz)
		case isHinge && exact:
			if tangents[column] = b.AppendProduct(single(b.Append(unit.Step{}, n.Argument.Moved(place))), dz); slope != 0 {
				tangents[column] = b.Append(unit.Identity, NewAffine(0, Summand{tangents[column], rise}, Summand{b.Append(unit.Identity, dz), slope}))
			}
		case slopes[n.Kind] != nil:
			tangents[column] = b.AppendProduct(slopes[n.Kind](b, n.Argument.Moved(place), place[column]), dz)
		default:
			return nil
		}
	}
	for i := range f.Results {
		results = append(results, tangent(&f.Results[i]))
	}
	g, _ := b.Finish(results)
	return g
}

// A Trend tells which ways a value may go as the inputs move.
type Trend uint8

// A value with neither stays as it is.
const (
	Rises Trend = 1 << iota
	Falls
)

func (t Trend) times(weight float64) Trend {
	if weight < 0 {
		return t&Rises<<1 | t>>1
	}
	return t
}

// Trends returns those of the results, given those of the inputs, from the signs of the
// weights alone. That decides a network which was built to be monotonic, and no bound
// would, since its slope is 0 wherever its units are off.
func (f *Function) Trends(inputs []Trend) (results []Trend) {
	columns := append(make([]Trend, 0, f.Columns()), inputs...)
	trend := func(a *Affine) (t Trend) {
		if _, _, isClip := f.clip(a); isClip {
			return columns[a.First].times(a.Weights[0])
		}
		for column, w := range a.Summands() {
			t |= columns[column].times(w)
		}
		return t
	}
	for i := range f.Nodes {
		n := &f.Nodes[i]
		t := trend(&n.Argument)
		if n.Op == Multiply {
			t |= trend(&f.Nodes[i+1].Argument)
		}
		if slope, isHinge := n.Hinge(); t != 0 && (slope < 0 || !isHinge && slopes[n.Kind] == nil) {
			t = Rises | Falls
		}
		columns = append(columns, t)
	}
	for i := range f.Results {
		results = append(results, trend(&f.Results[i]))
	}
	return results
}
