package expr

import (
	"slices"

	"eqtree/internal/unit"
	"eqtree/network"
)

// Apply returns the raw outputs of net at x, which has one value per input. It
// is the way to put steps before or after a finished network.
func (g *Graph) Apply(net *network.Network, x []*Value) []*Value {
	if net.Curved != nil {
		return g.call(Of(net), x)
	}
	for _, l := range net.Layers {
		x = g.Dense(x, l.Weights, l.Bias)
		if l.Slopes != nil {
			x = g.Unit(x, l.Slopes...)
		}
	}
	return x
}

// Network returns the chain of layers that computes the outputs, with no final
// step. Each unit sits in the earliest layer it can, and is passed on by units
// of slope 1 until its last use. A network with curves has no layers, nor has
// one whose layers would be too large.
func (g *Graph) Network(outputs []*Value) (*network.Network, error) {
	if g.inputs == 0 || len(outputs) == 0 {
		g.fail("the network has %d inputs and %d outputs", g.inputs, len(outputs))
	}
	if g.err != nil {
		return nil, g.err
	}
	if g.curved {
		return g.curvedNetwork(outputs)
	}
	members := g.schedule(outputs)
	if members == nil {
		return g.asGraph(outputs)
	}
	net := &network.Network{Final: network.None}
	column := make([]int, len(g.atoms))
	for depth, before := range members {
		for position, id := range before {
			column[id] = position
		}
		rows, slopes := outputs, []float64(nil)
		if depth+1 < len(members) {
			rows, slopes = g.layerRows(members[depth+1], depth+1)
		}
		layer := network.Layer{In: len(before), Out: len(rows), Weights: matrix(rows, before, column), Slopes: slopes}
		layer.Bias = make([]float64, len(rows))
		for i, row := range rows {
			layer.Bias[i] = row.bias
		}
		net.Layers = append(net.Layers, layer)
	}
	return net, net.Validate()
}

// schedule returns the atoms present at each depth, in order of creation, or nil if the
// layers would pass MaxWeights.
func (g *Graph) schedule(outputs []*Value) [][]int {
	if g.spent+g.skipped > MaxWeights {
		return nil
	}
	depth := 0
	for _, v := range outputs {
		depth = max(depth, v.depth)
	}
	until := g.lifetimes(outputs, depth)
	members, total := make([][]int, depth+1), 0
	for id, a := range g.atoms {
		for d := a.depth; d < until[id]; d++ {
			members[d] = append(members[d], id)
		}
		if total += max(until[id]-a.depth, 0); total > MaxWeights/valueCost {
			return nil
		}
	}
	weights := int64(len(members[depth])) * int64(len(outputs))
	for d := range depth {
		weights += int64(len(members[d])) * int64(len(members[d+1]))
	}
	if weights > MaxWeights {
		return nil
	}
	return members
}

// lifetimes returns for each atom the first depth that no longer needs it, or 0
// if none does. A unit that feeds the next layer only through zero weights is
// kept: it is one of the network's units, and so one of the tree's rules.
func (g *Graph) lifetimes(outputs []*Value, depth int) []int {
	until := make([]int, len(g.atoms))
	type span struct{ first, length, reader int }
	var covered span // all of it lives until its reader, which settles the other rows of a dense layer
	use := func(v *Value, reader int) {
		this, complete := span{v.first, v.span(), reader}, true
		if this == covered {
			return
		}
		for id := range v.affine().Summands() {
			until[id] = max(until[id], reader)
		}
		for id := v.first; id < v.first+this.length; id++ {
			if until[id] <= v.depth && g.atoms[id].depth == v.depth {
				until[id] = v.depth + 1
			}
			complete = complete && until[id] >= reader
		}
		if complete {
			covered = this
		}
	}
	for _, v := range outputs {
		use(v, depth+1)
	}
	for id, a := range slices.Backward(g.atoms) {
		if a.argument == nil {
			until[id] = max(until[id], 1)
		} else if until[id] > 0 {
			use(a.argument, a.depth)
		}
	}
	return until
}

// layerRows returns the argument and slope of each atom present at a depth.
func (g *Graph) layerRows(ids []int, depth int) (rows []*Value, slopes []float64) {
	rows, slopes = make([]*Value, len(ids)), make([]float64, len(ids))
	for i, id := range ids {
		if a := g.atoms[id]; a.depth == depth {
			rows[i], slopes[i] = a.argument, float64(a.kind.(unit.Hinge))
		} else {
			rows[i], slopes[i] = &Value{first: id, weights: g.one}, 1
		}
	}
	return rows, slopes
}

// matrix lays out the rows' weights over the atoms of the layer before.
func matrix(rows []*Value, before, column []int) []float64 {
	if whole := inPlace(rows, before); whole != nil {
		return whole
	}
	weights := make([]float64, len(rows)*len(before))
	for i, row := range rows {
		for id, w := range row.affine().Summands() {
			weights[i*len(before)+column[id]] = w
		}
	}
	return weights
}

// inPlace returns the matrix that the rows were cut from, if it is already the
// layer's. Copying it would double the memory touched by reading a plain network.
func inPlace(rows []*Value, before []int) []float64 {
	in := len(before)
	if before[in-1] != before[0]+in-1 || cap(rows[0].weights) < in*len(rows) || in == 1 {
		return nil
	}
	whole := rows[0].weights[: in*len(rows) : in*len(rows)]
	for i, row := range rows {
		if row.first != before[0] || row.index != nil || len(row.weights) != in || &row.weights[0] != &whole[i*in] {
			return nil
		}
	}
	return whole
}
