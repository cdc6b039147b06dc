package slice

import (
	"context"
	"slices"

	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree/internal/gates"
)

// windowMargin makes the window's own edge part of what is searched, where a
// discrete domain has many of its points.
const windowMargin = 1e-7

// Inside returns the parts of the window that the circuit admits. Lines and
// points are among them only where they stand alone.
func Inside(ctx context.Context, circuit *gates.Circuit, net *network.Network, window Window) ([]Shape, error) {
	var shapes []Shape
	lines := make([]Line, len(circuit.Planes))
	search := func(shape Shape, variables []Line) {
		for i, plane := range circuit.Planes {
			lines[i] = combineTerm(plane, variables)
		}
		shapes = append(shapes, admitted(ctx, circuit, lines, shape)...)
	}
	inputs := window.inputs()
	if slices.ContainsFunc(circuit.Planes, func(t invariants.Term) bool { return t.Summands[len(t.Summands)-1].Variable >= len(inputs) }) {
		linearPieces(ctx, net.Layers, inputs, Square(windowMargin), func(shape Shape, outputs []Line) {
			search(shape, slices.Concat(inputs, outputs))
		})
	} else {
		search(Square(windowMargin), inputs)
	}
	return shapes, ctx.Err()
}

// admitted splits the shape, taken without its boundary, until the circuit is
// decided on each part.
func admitted(ctx context.Context, circuit *gates.Circuit, lines []Line, shape Shape) []Shape {
	truth := circuit.Decide(func(plane int) gates.Truth {
		switch positive, negative := shape.Signs(lines[plane].Side); {
		case !positive:
			return gates.False
		case !negative:
			return gates.True
		}
		return gates.Truth(plane)
	})
	if truth == gates.True {
		return []Shape{shape}
	}
	if truth == gates.False || ctx.Err() != nil {
		return nil
	}
	above, on, below := shape.Cut(lines[truth].Side, false)
	// The parts are on known sides of this line, whatever rounding says.
	line := lines[truth]
	defer func() { lines[truth] = line }()
	lines[truth] = Line{C: 1}
	sides := admitted(ctx, circuit, lines, above)
	lines[truth] = Line{}
	sides = append(sides, admitted(ctx, circuit, lines, below)...)
	alone := slices.DeleteFunc(admitted(ctx, circuit, lines, on), func(thin Shape) bool {
		return !slices.ContainsFunc(append(Shape{thin.Center()}, thin...), func(p Vertex) bool {
			return !slices.ContainsFunc(sides, func(s Shape) bool { return len(s) > len(thin) && s.covers(p) })
		})
	})
	return append(sides, alone...)
}

// linearPieces visits the parts of a shape on which the layers are affine.
func linearPieces(ctx context.Context, layers []network.Layer, inputs []Line, shape Shape, visit func(Shape, []Line)) {
	layer := &layers[0]
	units := make([]Line, layer.Out)
	for i := range units {
		units[i] = combine(layer.Row(i), layer.Bias[i], inputs)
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
