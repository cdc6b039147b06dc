package expr

import (
	"math/big"

	"eqtree/internal/exact"
	"eqtree/internal/simplified"
	"eqtree/internal/unit"
	"eqtree/network"
)

// OfTree returns a valid simplified tree of source as a network, so that whatever takes
// one can speak of the tree itself. Nothing is rounded.
//
// Each node has a flag, which is 1 where the rules lead to it and else 0. An action's
// score is the sum of the flags of its leaves. An output is the sum of each leaf's flag
// times its formula. A decimal is no float, so each form is multiplied by a power of
// five. That keeps a rule's sign, and a formula is divided again by a unit.
func OfTree(t *simplified.Tree, source *network.Network) (*network.Network, error) {
	g := treeGraph{Builder: NewBuilder(source.Inputs()), results: make([][]Summand, source.Outputs())}
	g.one = g.Append(unit.Identity, Affine{Bias: 1})
	g.add(t.Root, g.one)
	results := make([]Affine, len(g.results))
	for i, summands := range g.results {
		results[i] = NewAffine(0, summands...)
	}
	net := &network.Network{Final: source.Final, Scale: source.Scale, Offset: source.Offset}
	if t.Lower != nil {
		ending, err := clippedEnding(t, source)
		if err != nil {
			return nil, err
		}
		net, results = &network.Network{Final: network.None}, g.compose(ending, results)
	}
	f, _ := g.Finish(results)
	f.curves, net.Curved = []string{"the rules of a simplified tree"}, f
	return net, nil
}

type treeGraph struct {
	*Builder
	one     int // the column that is 1
	results [][]Summand
}

func single(column int) Affine { return NewAffine(0, Summand{column, 1}) }

// add takes a subtree and the column of its flag.
func (g *treeGraph) add(n *simplified.Node, flag int) {
	if !n.IsLeaf() {
		rule, _ := g.scaled(n.Rule)
		step := g.Append(unit.Step{}, rule)
		g.add(n.Then, g.Append(unit.ReLU, NewAffine(-1, Summand{flag, 1}, Summand{step, 1})))
		g.add(n.Else, g.Append(unit.ReLU, NewAffine(0, Summand{flag, 1}, Summand{step, -1})))
		return
	}
	if n.Action >= 0 {
		g.results[n.Action] = append(g.results[n.Action], Summand{flag, 1})
	}
	for i, form := range n.Formula {
		value, factor := g.scaled(form)
		weight := g.multiply(single(flag), single(g.apply(unit.Power(-1), factor)), 0)
		g.results[i] = append(g.results[i], Summand{g.multiply(single(weight), value, 0), 1})
	}
}

// scaled returns a form times a factor from 1/2 to 1 that leaves only binary fractions.
func (g *treeGraph) scaled(form simplified.Form) (product, factor Affine) {
	whole := exact.NewVector(form)
	shift := whole.Den.BitLen()
	return g.sum(whole.Num, shift), g.sum([]big.Int{*whole.Den}, shift)
}

// sum returns the form whose coefficients and constant are whole·2^-shift. What one
// float cannot hold goes to copies of the column.
func (g *treeGraph) sum(whole []big.Int, shift int) Affine {
	var summands []Summand
	bias := 0.0
	for i := range whole {
		rest := new(big.Float).SetInt(&whole[i])
		rest.SetMantExp(rest, -shift)
		for first := true; rest.Sign() != 0; first = false {
			part, _ := rest.Float64()
			rest.Sub(rest, big.NewFloat(part))
			switch constant := i == len(whole)-1; {
			case first && constant:
				bias = part
			case first:
				summands = append(summands, Summand{i, part})
			case constant:
				summands = append(summands, Summand{g.Append(unit.Identity, Affine{Bias: 1}), part})
			default:
				summands = append(summands, Summand{g.Append(unit.Identity, single(i)), part})
			}
		}
	}
	return NewAffine(bias, summands...)
}

// clippedEnding returns the final step and the clips as a function of the raw outputs.
func clippedEnding(t *simplified.Tree, source *network.Network) (*Function, error) {
	g, y := New(source.Outputs())
	switch source.Final {
	case network.Tanh:
		y = g.Curve(y, unit.Tanh)
	case network.Sigmoid:
		y = g.Curve(y, unit.Sigmoid)
	case network.Softmax:
		y = g.Softmax(y)
	}
	if source.Scale != nil {
		y = g.Affine(y, source.Scale, source.Offset)
	}
	net, err := g.Network(g.Clip(y, t.Lower, t.Upper))
	if err != nil {
		return nil, err
	}
	return Of(net), nil
}

// compose adds the nodes of f at the given arguments, and returns its results.
func (b *Builder) compose(f *Function, arguments []Affine) []Affine {
	var place []int
	for _, argument := range arguments {
		place = append(place, b.Append(unit.Identity, argument))
	}
	for _, n := range f.Nodes {
		place = append(place, b.inputs+len(b.nodes))
		b.nodes = append(b.nodes, n.moved(place))
	}
	return moveAll(f.Results, place)
}
