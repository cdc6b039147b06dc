package export

import (
	"context"
	"fmt"
	"math"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/network"
	"eqtree/tree"
)

// maxNumbers keeps the tables within memory, and far within 32-bit indices. They
// would make 2 GB of source.
const maxNumbers = 100_000_000

// tables hold a tree in pre-order. A reference to a node is the index of a rule,
// or -1-n for leaf or action n.
type tables struct {
	stride   int       // entries of a form
	rules    []float64 // forms, each scaled so that its magnitudes sum to at most 1
	children [][2]int  // then, else
	leaves   []float64 // one form per output
	root     int
}

func tabulate(ctx context.Context, t *tree.Tree) (*tables, error) {
	net := t.Network()
	tab := &tables{stride: net.Inputs() + 1}
	perLeaf := tab.stride + 2
	if net.Final != network.Argmax {
		perLeaf += tab.stride * net.Outputs()
	}
	if most := int64(maxNumbers / perLeaf); t.Leaves() > most {
		return nil, fault.NoAnswer(fmt.Errorf("the tree has %s, and source code can hold %s of this shape; build it on a smaller domain",
			display.Count(t.Leaves(), "leaf", "leaves"), display.Count(most, "leaf", "leaves")))
	}
	var path []int // references
	for at, err := range t.Walk(ctx) {
		if err != nil {
			return nil, err
		}
		forms, err := at.Forms(ctx)
		if err != nil {
			return nil, err
		}
		reference := tab.add(at.Node, forms)
		path = append(path[:at.Depth], reference)
		if at.Else {
			tab.children[path[at.Depth-1]][1] = reference
		} else if at.Depth > 0 {
			tab.children[path[at.Depth-1]][0] = reference
		}
	}
	tab.root = path[0]
	return tab, nil
}

func (t *tables) add(n tree.Node, forms [][]float64) (reference int) {
	if action := n.Action(); action >= 0 {
		return -1 - action
	}
	if n.IsLeaf() {
		for _, form := range forms {
			t.leaves = append(t.leaves, form...)
		}
		return -len(t.leaves) / (t.stride * len(forms))
	}
	t.rules, t.children = append(t.rules, shrink(forms[0])...), append(t.children, [2]int{})
	return len(t.children) - 1
}

func (t *tables) rule(i int) []float64 { return t.rules[i*t.stride : (i+1)*t.stride] }

// shrink scales a form by a power of two, so that its magnitudes sum to between
// 1/2 and 1. One margin then serves every rule.
func shrink(form []float64) []float64 {
	largest, sum := 0.0, 0.0
	for _, v := range form {
		largest = max(largest, math.Abs(v))
	}
	_, coarse := math.Frexp(largest) // taken out first, so that the sum cannot overflow
	for _, v := range form {
		sum += math.Ldexp(math.Abs(v), -coarse)
	}
	_, fine := math.Frexp(sum)
	for i, v := range form {
		form[i] = math.Ldexp(v, -coarse-fine)
	}
	return form
}

// margin returns m such that a shrunk rule, computed at a point whose magnitudes
// are at most size ≥ 1, is off by less than m·size.
//
// A term meets a relative error of 2^-53 from the input's shortest decimal, from
// its weight, from its product, and from each of the additions, one per input. The
// terms' magnitudes sum to at most size. Doubling that covers the second order,
// and all underflow.
func (t *tables) margin() float64 { return float64(t.stride+2) * 0x1p-52 }
