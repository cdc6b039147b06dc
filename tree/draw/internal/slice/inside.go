package slice

import (
	"context"
	"slices"

	"eqtree/internal/circuit"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/projected"
)

// windowMargin makes the window's own edge part of what is searched, where a
// discrete domain has many of its points.
const windowMargin = 1e-7

// Inside returns the parts of the window that the circuit admits. Lines and
// points are among them only where they stand alone.
func Inside(ctx context.Context, domain *projected.Domain, net *network.Network, window Window) ([]Shape, error) {
	var shapes []Shape
	inputs := window.inputs()
	readsOutputs := func(t invariants.Term) bool {
		return len(t.Summands) > 0 && t.Summands[len(t.Summands)-1].Variable >= len(inputs)
	}
	search := searcher(ctx, domain, inputs, &shapes)
	switch whole := Square(windowMargin); {
	case !slices.ContainsFunc(domain.Planes, readsOutputs):
		search(whole, nil)
	case net.Curved != nil:
		sampledPieces(ctx, net, window, whole, search)
	default:
		linearPieces(ctx, net.Layers, inputs, whole, search)
	}
	return shapes, ctx.Err()
}

// searcher returns a function that adds to found what the circuit admits of a shape, given the outputs there.
func searcher(ctx context.Context, domain *projected.Domain, inputs []Line, found *[]Shape) func(Shape, []Line) {
	lines := make([]Line, len(domain.Planes))
	return func(shape Shape, outputs []Line) {
		variables := slices.Concat(inputs, outputs)
		for i, plane := range domain.Planes {
			lines[i] = combineTerm(plane, variables)
		}
		*found = append(*found, admitted(ctx, domain, lines, shape)...)
	}
}

// admitted splits the shape, taken without its boundary, until the circuit is
// decided on each part.
func admitted(ctx context.Context, domain *projected.Domain, lines []Line, shape Shape) []Shape {
	e := domain.NewEvaluator(func(plane int) circuit.Truth {
		positive, negative := shape.Signs(lines[plane].Side)
		if positive && negative {
			return circuit.Open
		}
		return circuit.TruthOf(positive)
	})
	if e.Holds(domain.Root) {
		return []Shape{shape}
	}
	if e.Truth(domain.Root) == circuit.No || ctx.Err() != nil {
		return nil
	}
	open := e.OpenLeaf(domain.Root)
	above, on, below := shape.Cut(lines[open].Side, false)
	// The parts are on known sides of this line, whatever rounding says.
	line := lines[open]
	defer func() { lines[open] = line }()
	lines[open] = Line{C: 1}
	sides := admitted(ctx, domain, lines, above)
	lines[open] = Line{}
	sides = append(sides, admitted(ctx, domain, lines, below)...)
	alone := slices.DeleteFunc(admitted(ctx, domain, lines, on), func(thin Shape) bool {
		return !slices.ContainsFunc(append(Shape{thin.Center()}, thin...), func(p Vertex) bool {
			return !slices.ContainsFunc(sides, func(s Shape) bool { return len(s) > len(thin) && s.Covers(p) })
		})
	})
	return append(sides, alone...)
}

// linearPieces visits the parts of a shape on which the layers are affine.
func linearPieces(ctx context.Context, layers []network.Layer, inputs []Line, shape Shape, visit func(Shape, []Line)) {
	layer := &layers[0]
	units := make([]Line, layer.Out)
	for i := range units {
		units[i].add(layer.Bias[i], Line{C: 1})
	}
	for k, input := range inputs {
		if input.A != 0 || input.B != 0 || input.C != 0 { // most units of a trained network are off
			for i := range units {
				units[i].add(layer.Weights[i*layer.In+k], input)
			}
		}
	}
	if len(layers) == 1 {
		visit(shape, units)
		return
	}
	activated := make([]Line, len(units))
	var split func(shape Shape, unit int)
	split = func(shape Shape, unit int) {
		if shape == nil || ctx.Err() != nil {
			return
		}
		if unit == len(units) {
			linearPieces(ctx, layers[1:], activated, shape, visit)
			return
		}
		above, _, below := shape.Cut(units[unit].Side, false)
		activated[unit] = units[unit]
		split(above, unit+1)
		activated[unit] = combine(layer.Slopes[unit:unit+1], 0, units[unit:])
		split(below, unit+1)
	}
	split(shape, 0)
}
