// Package smalltest makes simplified trees for the tests of what consumes them. Their
// bounds are made up.
package smalltest

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"eqtree/internal/exact"
	"eqtree/internal/expr"
	"eqtree/internal/simplified"
	"eqtree/internal/testkit"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree"
)

// A Case is a tree with the network that it stands for.
type Case struct {
	*simplified.Tree
	Source *network.Network
	Domain string
}

// Bytes returns the content of the tree's file.
func (c Case) Bytes(t testing.TB) []byte {
	t.Helper()
	source, err := expr.Store(c.Source)
	var data bytes.Buffer
	if err == nil {
		err = (&treefile.Simplified{Source: source, Domain: c.Domain, Tree: c.Tree}).Write(&data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// Open returns the tree as a reader of its file sees it.
func (c Case) Open(t testing.TB) *tree.Tree {
	t.Helper()
	opened, err := tree.FromBytes(c.Bytes(t))
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// File writes the tree to a temporary folder, and returns its path.
func (c Case) File(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "small.eqt")
	if err := os.WriteFile(path, c.Bytes(t), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Form reads decimals or fractions that are separated by spaces.
func Form(text string) (form simplified.Form) {
	for _, word := range strings.Fields(text) {
		c, _ := new(big.Rat).SetString(word)
		form = append(form, c)
	}
	return form
}

// Rule returns a node that is no leaf.
func Rule(form string, then, otherwise *simplified.Node) *simplified.Node {
	return &simplified.Node{Rule: Form(form), Then: then, Else: otherwise, Action: -1}
}

const square = "input x in [-1, 1]\ninput y in [-1, 1]\n"

// Actions has three leaves. Its rules are x > 0.3, and below that y > 0.1*x - 0.7.
func Actions() Case {
	leaf := func(action int, bound, seen float64, visits int) *simplified.Node {
		return &simplified.Node{Action: action, Bound: bound, Seen: seen, Visits: visits}
	}
	net := testkit.Network(testkit.Rand(1), 2, 3, 3)
	net.Final = network.Argmax
	root := Rule("1 0 -0.3", leaf(2, 0.25, 0.2, 30), Rule("-0.1 1 0.7", leaf(0, 0.5, 0.125, 70), leaf(1, 0.75, 0, 0)))
	return Case{&simplified.Tree{Root: root, Points: 100, Agreeing: 97}, net, square + "action left, stay, right\n"}
}

// Formulas has the rules of Actions. Its one output ends in final, and jumps at each rule.
func Formulas(final network.Final, clipped bool) Case {
	leaf := func(form string, bound, seen float64) *simplified.Node {
		return &simplified.Node{Action: -1, Formula: []simplified.Form{Form(form)}, Bound: bound, Seen: seen}
	}
	c := Case{&simplified.Tree{}, testkit.Network(testkit.Rand(1), 2, 3, 1), square + "output force\n"}
	c.Root = Rule("1 0 -0.3", leaf("0.7 0 0.1", 0.25, 0.2), Rule("-0.1 1 0.7", leaf("0.1 -0.2 0", 0.5, 0.125), leaf("0 0.3 -1.1", 0.75, 0)))
	if c.Source.Final = final; final != network.None {
		c.Source.Scale, c.Source.Offset = []float64{2}, []float64{0}
	}
	if clipped {
		c.Lower, c.Upper = []float64{-1.25}, []float64{0.75}
	}
	return c
}

// Random returns a tree of two inputs and three outputs, with any final step. Its
// coefficients are mostly tenths, so that many Points lie on its rules.
func Random(rng *rand.Rand, leaves int) Case {
	c := Case{&simplified.Tree{}, testkit.Network(rng, 2, 3, 3), square}
	c.Source.Final = []network.Final{network.None, network.Argmax, network.Tanh, network.Sigmoid, network.Softmax}[rng.IntN(5)]
	argmax := c.Source.Final == network.Argmax
	if !argmax && c.Source.Final != network.None && rng.IntN(2) == 0 {
		c.Source.Scale, c.Source.Offset = []float64{2, -1, 0.5}, []float64{0, 1, -0.25}
	}
	if !argmax && rng.IntN(2) == 0 {
		c.Lower, c.Upper = []float64{-0.5, math.Inf(-1), 0.125}, []float64{0.5, 0.375, math.Inf(1)}
	}
	form := func() (f simplified.Form) {
		for range 3 {
			f = append(f, big.NewRat(rng.Int64N(11)-5, 10))
		}
		if rng.IntN(6) == 0 {
			f[rng.IntN(3)] = Form("1e-40 -1e-40 0.30000000000000004")[rng.IntN(3)]
		}
		return f
	}
	var grow func(leaves int) *simplified.Node
	grow = func(leaves int) *simplified.Node {
		switch {
		case leaves > 1:
			left := 1 + rng.IntN(leaves-1)
			return &simplified.Node{Rule: form(), Then: grow(left), Else: grow(leaves - left), Action: -1}
		case argmax:
			return &simplified.Node{Action: rng.IntN(3), Bound: 1}
		}
		return &simplified.Node{Action: -1, Formula: []simplified.Form{form(), form(), form()}, Bound: 1}
	}
	c.Root = grow(leaves)
	return c
}

// Points returns the points of the domain whose inputs are multiples of 0.2.
func Points() (points [][]string) {
	for i := range 11 * 11 {
		points = append(points, []string{exact.String(big.NewRat(int64(i/11-5), 5)), exact.String(big.NewRat(int64(i%11-5), 5))})
	}
	return points
}

// At is the plain meaning of the tree: its action, or else -1 and its outputs.
func (c Case) At(point []string) (action int, outputs []float64) {
	x := Form(strings.Join(append(slices.Clone(point), "1"), " "))
	value := func(f simplified.Form) *big.Rat {
		sum := new(big.Rat)
		for i := range f {
			sum.Add(sum, new(big.Rat).Mul(f[i], x[i]))
		}
		return sum
	}
	n := c.Root
	for !n.IsLeaf() {
		if value(n.Rule).Sign() > 0 {
			n = n.Then
		} else {
			n = n.Else
		}
	}
	for _, f := range n.Formula {
		outputs = append(outputs, exact.Finite(value(f)))
	}
	if n.Action < 0 {
		c.Source.Finish(outputs)
	}
	for i := range c.Lower {
		outputs[i] = min(max(outputs[i], c.Lower[i]), c.Upper[i])
	}
	return n.Action, outputs
}
