package search

import (
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
	"eqtree/internal/expr"
)

// withoutApex returns boxes that hold a solution if box does. Without biases every plane
// passes through the origin, and a box around it looks the same however often it is halved.
// But if the comparisons have no constants either, each multiple of a solution is one too.
// Then it is enough to search the origin, and the faces of a box around it.
func (g *program) withoutApex(box bounds.Box) []bounds.Box {
	const mostInputs = 16
	if len(g.free) > mostInputs || !g.commutesWithScaling() {
		return []bounds.Box{box}
	}
	// Half the box lies clear of its ends, which may be open.
	half, origin := box.Clone(), box.Clone()
	for i := range box.Lower {
		half.Lower[i], half.Upper[i], origin.Lower[i], origin.Upper[i] = box.Lower[i]/2, box.Upper[i]/2, 0, 0
		if box.Lower[i] > 0 || box.Upper[i] < 0 || 2*half.Lower[i] != box.Lower[i] || 2*half.Upper[i] != box.Upper[i] {
			return []bounds.Box{box}
		}
	}
	if !g.meetsLimits(half) {
		return []bounds.Box{box}
	}
	g.watched = nil // its ceilings would hold only for some of the solutions
	var boxes []bounds.Box
	for i := range half.Lower {
		for _, end := range [2]float64{half.Upper[i], half.Lower[i]} {
			if end != 0 {
				face := half.Clone()
				face.Lower[i], face.Upper[i] = end, end
				boxes = append(boxes, face)
			}
		}
	}
	return append(boxes, origin)
}

// commutesWithScaling reports whether each condition keeps its sign when all free variables
// are multiplied by one positive number.
func (g *program) commutesWithScaling() bool {
	return len(g.conditions) > 0 &&
		!slices.ContainsFunc(g.function.Nodes, func(n expr.Node) bool { _, isHinge := n.Hinge(); return !isHinge || n.Argument.Bias != 0 }) &&
		!slices.ContainsFunc(g.free, func(v int) bool { return g.Variables[v].Integer || g.Variables[v].Threshold || g.Variables[v].Curved }) &&
		// A constant of the spec may have been rounded to 0.
		!slices.ContainsFunc(g.variables, func(v int) bool { return v >= 0 && !g.Variables[v].IsRaw() && g.Variables[v].Of.Constant.Sign() != 0 }) &&
		!slices.ContainsFunc(g.conditions, g.hasConstant)
}

func (g *program) hasConstant(atom int) bool {
	return g.logic.Nodes[atom].Formula.Term.Constant.Sign() != 0
}

// meetsLimits reports whether each limit with a constant is the same throughout box as at
// every solution.
func (g *program) meetsLimits(box bounds.Box) bool {
	truth := g.logic.Start(g.goal)
	return g.logic.NewPropagator().Propagate(truth) && !slices.ContainsFunc(g.limits, func(l limit) bool {
		a, b := l.sign*box.Lower[l.input] > l.threshold, l.sign*box.Upper[l.input] > l.threshold
		return g.hasConstant(l.node) && (a != b || !truth[circuit.LiteralOf(l.node, a)])
	})
}
