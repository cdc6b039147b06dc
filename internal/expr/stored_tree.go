package expr

import (
	"iter"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/exact"
	"eqtree/internal/simplified"
	"eqtree/internal/unit"
	"eqtree/network"
)

// A storedTree is what a function was made from by OfTree.
type storedTree struct {
	*simplified.Tree
	inputs, outputs int
	ending          *Function // the final step and the clips, if there are clips
	curvedEnding    bool
}

// OfTree returns a valid simplified tree of source as a network, so that whatever takes
// one can speak of the tree itself. Nothing is rounded.
//
// Each node has a flag, which is 1 where the rules lead to it and else 0. An action's
// score is the sum of the flags of its leaves. An output is the sum of each leaf's flag
// times its formula. A decimal is no float, so each form is scaled until its numbers are
// binary fractions. That keeps a rule's sign, and a formula is divided again by a unit.
//
// Bounds on such a graph are loose, so a search should go through its Leaves.
func OfTree(t *simplified.Tree, source *network.Network) (*network.Network, error) {
	stored := &storedTree{Tree: t, inputs: source.Inputs(), outputs: source.Outputs()}
	net := &network.Network{Final: source.Final, Scale: source.Scale, Offset: source.Offset}
	if t.Lower != nil {
		var err error
		if stored.ending, err = clippedEnding(t, source); err != nil {
			return nil, err
		}
		net, stored.curvedEnding = &network.Network{Final: network.None}, source.Final != network.None
	}
	f := stored.function(t.Root)
	f.tree, f.curves, net.Curved = stored, []string{"the rules of a simplified tree"}, f
	return net, nil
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

// function returns the graph of a subtree.
func (t *storedTree) function(root *simplified.Node) *Function {
	b, summands := NewBuilder(t.inputs), make([][]Summand, t.outputs)
	var add func(n *simplified.Node, flag int)
	add = func(n *simplified.Node, flag int) {
		if !n.IsLeaf() {
			step := b.Append(unit.Step{}, b.scaled(n.Rule, factorOf(n.Rule)))
			add(n.Then, b.Append(unit.ReLU, NewAffine(-1, Summand{flag, 1}, Summand{step, 1})))
			add(n.Else, b.Append(unit.ReLU, NewAffine(0, Summand{flag, 1}, Summand{step, -1})))
		} else if n.Action >= 0 {
			summands[n.Action] = append(summands[n.Action], Summand{flag, 1})
		}
		for i, form := range n.Formula {
			factor := factorOf(form)
			inverse := b.apply(unit.Power(-1), b.scaled(simplified.Form{big.NewRat(1, 1)}, factor))
			weight := b.multiply(single(flag), single(inverse), 0)
			summands[i] = append(summands[i], Summand{b.multiply(single(weight), b.scaled(form, factor), 0), 1})
		}
	}
	add(root, b.Append(unit.Identity, Affine{Bias: 1}))
	results := make([]Affine, t.outputs)
	for i := range results {
		results[i] = NewAffine(0, summands[i]...)
	}
	if t.ending != nil {
		results = b.compose(t.ending, results)
	}
	f, _ := b.Finish(results)
	return f
}

func single(column int) Affine { return NewAffine(0, Summand{column, 1}) }

// compose adds the nodes of f at the given arguments, and returns its results.
func (b *Builder) compose(f *Function, arguments []Affine) []Affine {
	var place []int
	for _, argument := range arguments {
		place = append(place, b.Append(unit.Identity, argument))
	}
	results, _ := b.Include(f, place, false)
	return results
}

// factorOf returns a number from 1/2 to 1 that makes binary fractions of a form's decimals.
func factorOf(form simplified.Form) *big.Rat {
	denominator := exact.NewVector(form).Den
	return new(big.Rat).SetFrac(denominator, new(big.Int).Lsh(big.NewInt(1), uint(denominator.BitLen())))
}

// scaled returns a form times its factor. What one float cannot hold of a number goes
// to copies of its column.
func (b *Builder) scaled(form simplified.Form, factor *big.Rat) Affine {
	var summands []Summand
	bias := 0.0
	for i, c := range form {
		rest := new(big.Rat).Mul(c, factor)
		for first := true; rest.Sign() != 0; first = false {
			part, _ := rest.Float64()
			rest.Sub(rest, new(big.Rat).SetFloat64(part))
			switch constant := i == len(form)-1; {
			case first && constant:
				bias = part
			case first:
				summands = append(summands, Summand{i, part})
			case constant:
				summands = append(summands, Summand{b.Append(unit.Identity, Affine{Bias: 1}), part})
			default:
				summands = append(summands, Summand{b.Append(unit.Identity, single(i)), part})
			}
		}
	}
	return NewAffine(bias, summands...)
}

// A Leaf is the graph of a simplified tree where its rules lead to one leaf.
type Leaf struct {
	Path []Side // valid until the next leaf
	// Function's results are those of the tree times the Factors, which are positive.
	// It has only hinges, unless a curved final step comes before a clip.
	Function *Function
	Factors  []*big.Rat
}

// A Side says that a rule is positive, or else that it is not.
type Side struct {
	Rule     simplified.Form
	Positive bool
}

// IsTree reports whether f is a result of OfTree. No function that is made from it is.
func (f *Function) IsTree() bool { return f.tree != nil }

// Leaves yields the leaves of a tree, in pre-order.
func (f *Function) Leaves() iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) {
		var walk func(n *simplified.Node, path []Side) bool
		walk = func(n *simplified.Node, path []Side) bool {
			if n.IsLeaf() {
				function, factors := f.tree.leaf(n)
				return yield(Leaf{path, function, factors})
			}
			return walk(n.Then, append(path, Side{n.Rule, true})) && walk(n.Else, append(path, Side{n.Rule, false}))
		}
		walk(f.tree.Root, nil)
	}
}

func (t *storedTree) leaf(n *simplified.Node) (*Function, []*big.Rat) {
	factors := slices.Repeat([]*big.Rat{big.NewRat(1, 1)}, t.outputs)
	if n.Action >= 0 || t.curvedEnding {
		return t.function(n), factors
	}
	b, results := NewBuilder(t.inputs), make([]Affine, t.outputs)
	for i, form := range n.Formula {
		factors[i] = factorOf(form)
		summands := []Summand{{b.Append(unit.Identity, b.scaled(form, factors[i])), 1}}
		if t.Lower != nil { // y - min(y - lower, 0) - max(y - upper, 0)
			for k, limit := range [2]float64{t.Lower[i], t.Upper[i]} {
				if sign := int64(2*k - 1); !math.IsInf(limit, 0) {
					beyond := slices.Clone(form)
					beyond[t.inputs] = new(big.Rat).Sub(form[t.inputs], new(big.Rat).SetFloat64(limit))
					excess := b.scaled(beyond, new(big.Rat).Mul(factors[i], big.NewRat(sign, 1)))
					summands = append(summands, Summand{b.Append(unit.ReLU, excess), float64(-sign)})
				}
			}
		}
		results[i] = NewAffine(0, summands...)
	}
	f, _ := b.Finish(results)
	return f, factors
}
