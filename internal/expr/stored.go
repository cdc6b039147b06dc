package expr

import (
	"fmt"
	"slices"

	"eqtree/internal/simplified"
	"eqtree/internal/unit"
	"eqtree/network"
)

// storedKinds are the units without a parameter, by their names in a tree file.
var storedKinds = map[simplified.Kind]unit.Kind{
	simplified.Step: unit.Step{}, simplified.Floor: unit.Floor{}, simplified.Tanh: unit.Tanh, simplified.Sigmoid: unit.Sigmoid,
	simplified.Softplus: unit.Softplus, simplified.ELU: unit.ELU, simplified.GELU: unit.GELU, simplified.TanhGELU: unit.TanhGELU,
	simplified.SiLU: unit.SiLU, simplified.Mish: unit.Mish, simplified.Erf: unit.Erf, simplified.Exp: unit.Exp, simplified.Log: unit.Log,
	simplified.Sqrt: unit.Sqrt, simplified.InverseSqrt: unit.InverseSqrt, simplified.Sin: unit.Sin, simplified.Cos: unit.Cos,
}

// Store returns a network as plain data. A chain's units keep their order, and none is
// shared or dropped. A graph's nodes keep theirs, but a product is one unit.
func Store(net *network.Network) (*simplified.Source, error) {
	if err := Validate(net); err != nil {
		return nil, err
	}
	s := &simplified.Source{Inputs: net.Inputs(), Final: net.Final, Scale: net.Scale, Offset: net.Offset}
	if net.Curved != nil {
		return s, Of(net).store(s)
	}
	first := 0
	for _, l := range net.Layers {
		for i := range l.Out {
			sum := storeSum(&Affine{Bias: l.Bias[i], Weights: l.Row(i), First: first}, func(column int) int { return column })
			if l.Slopes == nil {
				s.Outputs = append(s.Outputs, sum)
			} else {
				s.Units = append(s.Units, simplified.Unit{Kind: simplified.Hinge, Parameter: l.Slopes[i], Of: sum})
			}
		}
		first += l.In
	}
	return s, nil
}

func storeSum(a *Affine, place func(column int) int) simplified.Sum {
	sum := simplified.Sum{Bias: a.Bias}
	for column, w := range a.Summands() {
		sum.Columns, sum.Weights = append(sum.Columns, place(column)), append(sum.Weights, w)
	}
	return sum
}

func (f *Function) store(s *simplified.Source) error {
	places := NewBuilder(f.inputs).inputColumns()
	sum := func(a *Affine) simplified.Sum { return storeSum(a, func(column int) int { return places[column] }) }
	for _, n := range f.Nodes {
		places = append(places, f.inputs+len(s.Units))
		if n.Op == Factor {
			s.Units[len(s.Units)-1].Times = sum(&n.Argument)
			continue
		}
		kind, parameter := storeKind(&n)
		if kind == "" {
			return fmt.Errorf("a tree file cannot hold %s", n.Name())
		}
		s.Units = append(s.Units, simplified.Unit{Kind: kind, Parameter: parameter, Of: sum(&n.Argument)})
	}
	for i := range f.Results {
		s.Outputs = append(s.Outputs, sum(&f.Results[i]))
	}
	s.Curves = f.Curves()
	return nil
}

func storeKind(n *Node) (kind simplified.Kind, parameter float64) {
	if slope, isHinge := n.Hinge(); isHinge {
		return simplified.Hinge, slope
	} else if n.Op == Multiply {
		return simplified.Product, 0
	}
	for name, kind := range storedKinds {
		if kind == n.Kind {
			return name, 0
		}
	}
	for size := 1; size <= unit.LargestPower; size++ {
		for _, exponent := range [2]int{size, -size} {
			if unit.Power(exponent) == n.Kind {
				return simplified.Power, float64(exponent)
			}
		}
	}
	return "", 0
}

// Restore returns the network of a source that has passed Validate. Its products have
// no Cap, since a file could lie about that.
func Restore(s *simplified.Source) (*network.Network, error) {
	b := NewBuilder(s.Inputs)
	place, curved := b.inputColumns(), false
	sum := func(stored simplified.Sum) Affine {
		return NewAffine(stored.Bias, (&Affine{Weights: stored.Weights, Index: stored.Columns}).placed(place)...)
	}
	for _, u := range s.Units {
		kind := storedKinds[u.Kind]
		switch u.Kind {
		case simplified.Hinge:
			kind = unit.Hinge(u.Parameter)
		case simplified.Power:
			kind = unit.Power(int(u.Parameter))
		}
		column := b.Append(kind, sum(u.Of))
		if u.Kind == simplified.Product {
			b.nodes[len(b.nodes)-1].Op = Multiply
			b.nodes = append(b.nodes, Node{Op: Factor, Argument: sum(u.Times)})
		}
		place, curved = append(place, column), curved || u.Kind != simplified.Hinge
	}
	var results []Affine
	for _, y := range s.Outputs {
		results = append(results, sum(y))
	}
	f, _ := b.Finish(results, place...) // an unused unit may still be undefined
	f.curves = slices.Clone(s.Curves)
	net := &network.Network{Curved: f}
	if !curved {
		var err error
		g, x := New(s.Inputs)
		if net, err = g.Network(g.call(f, x)); err != nil {
			return nil, err
		}
	}
	net.Final, net.Scale, net.Offset = s.Final, s.Scale, s.Offset
	return net, nil
}
