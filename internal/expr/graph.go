// Package expr is the expression graph: affine maps, units of one argument, products
// and choices. No step here rounds, so a graph is exactly the real function meant.
//
// Readers record their steps in a [Graph], which gives a chain of dense layers if it
// has only hinges. Proofs work on a [Function], in which equal nodes are one node.
//
// In a Graph, an atom is an input, a unit or a product, and a Value is an affine form over atoms.
// Affine steps are folded into the form while every product and sum is exact in
// float64. Where one would round, the operands are first held in units of
// slope 1, which costs a layer but no rule. A plain chain of Dense and Unit
// keeps its layers, its units and their order.
//
// Arguments that hold one number per value may instead hold a single number for
// all. Slices passed in are kept and must not change afterwards.
package expr

import (
	"fmt"

	"eqtree/internal/unit"
)

// A Value is one number as a function of the inputs.
type Value struct {
	first   int       // weights[i] belongs to atom first+i
	index   []int     // or if this is set, to atom index[i]; it has both ends of the span, even if their weights are 0
	weights []float64 // shared, so never written
	bias    float64
	depth   int    // the layer of its deepest atom
	held    *Value // the atom that carries this value, once one was needed
	needs   *needs // what must be defined for it to be
}

// Constant returns the value that is c everywhere.
func Constant(c float64) *Value { return &Value{bias: c} }

// Constant returns v's number, if it is plainly the same everywhere.
func (v *Value) Constant() (float64, bool) { return v.bias, v.isConstant() }

func (v *Value) isConstant() bool { return len(v.weights) == 0 }

func (v *Value) isAtom() bool { return len(v.weights) == 1 && v.weights[0] == 1 && v.bias == 0 }

// affine returns v as a sum over atoms.
func (v *Value) affine() *Affine {
	return &Affine{Bias: v.bias, Weights: v.weights, First: v.first, Index: v.index}
}

// span returns the number of atoms from v's first to its last.
func (v *Value) span() int { return v.affine().End() - v.first }

// An atom is a unit of its argument, or that times a factor, or else an input.
type atom struct {
	argument *Value
	kind     unit.Kind
	factor   *Value
	depth    int
	limit    float64  // as a Node's Cap
	partOf   []string // the curves that the user knows it by, if not its own kind
}

// A Graph collects the units of one network. Its first failure sticks: later
// steps return zeros of the right length, and Network returns the error.
type Graph struct {
	atoms   []atom
	inputs  int
	one     []float64 // the weights of every atom as a Value
	spent   int
	skipped int       // the zeros that sparse values do not store
	sums    []float64 // scratch space for sparse values: a zero for each atom
	rounded bool
	curved  bool     // some atom is not a hinge
	within  []string // the partOf of new curves
	err     error
}

// New returns a graph and its inputs.
func New(inputs int) (*Graph, []*Value) {
	g := &Graph{inputs: inputs, one: []float64{1}}
	x := make([]*Value, inputs)
	for i := range x {
		x[i] = g.newAtom(atom{})
	}
	return g, x
}

// Err returns the graph's first failure.
func (g *Graph) Err() error { return g.err }

// Rounded reports whether a division or square root had to be rounded, in which
// case RoundingNote belongs in what the model says about itself.
func (g *Graph) Rounded() bool { return g.rounded }

// RoundingNote tells the user what Rounded means.
const RoundingNote = "a division or square root (a normalisation or a mean) became a factor, rounded once to float64"

func (g *Graph) fail(format string, args ...any) {
	if g.err == nil {
		g.err = fmt.Errorf(format, args...)
	}
}

// valueCost is the memory of one Value and its atom, counted in weights.
const valueCost = 12

// spend charges memory for so many weights, and reports whether to go on.
func (g *Graph) spend(weights int) bool {
	if g.err == nil {
		g.spent += weights
	}
	if g.spent > MaxWeights {
		g.fail("the network passes the limit of %d weights; distil it into a smaller one", MaxWeights)
	}
	return g.err == nil
}

func (g *Graph) newAtom(a atom) *Value {
	g.atoms = append(g.atoms, a)
	v := &Value{first: len(g.atoms) - 1, weights: g.one, depth: a.depth}
	if g.curved {
		v.needs = a.needs(v.first)
	}
	return v
}

func (g *Graph) unit(z *Value, slope float64) *Value {
	if !g.spend(valueCost) {
		return Constant(0)
	}
	return g.newAtom(atom{argument: z, kind: unit.Hinge(slope), depth: z.depth + 1})
}

// hold returns v as a single atom.
func (g *Graph) hold(v *Value) *Value {
	if v.isAtom() {
		return v
	}
	if v.held == nil {
		v.held = g.unit(v, 1)
	}
	return v.held
}

// fits reports whether each argument has one number, or one for each of n values.
func (g *Graph) fits(n int, arguments ...[]float64) bool {
	for _, argument := range arguments {
		if len(argument) != 1 && len(argument) != n {
			g.fail("a tensor of %d numbers does not fit the shape of %d values", len(argument), n)
		}
	}
	return g.err == nil
}

// at returns the number for value i from an argument that fits.
func at(argument []float64, i int) float64 { return argument[min(i, len(argument)-1)] }

func repeat(v *Value, n int) []*Value {
	values := make([]*Value, n)
	for i := range values {
		values[i] = v
	}
	return values
}

func zeros(n int) []*Value { return repeat(Constant(0), n) }

// MaxWeights bounds the weights of a graph, so that a damaged file cannot take the
// machine's memory. A graph whose dense layers would pass it stays a graph.
const MaxWeights = 1 << 25
