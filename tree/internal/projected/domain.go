// Package projected restates a spec's assumptions as a circuit over the inputs and
// raw outputs alone, so that a picture, a web page or generated code can tell what
// is inside without a solver.
package projected

import (
	"eqtree/internal/circuit"
	"eqtree/invariants"
)

// A Domain is a condition on a point. Its circuit has the constant, then the leaves,
// then the gates.
type Domain struct {
	*circuit.Circuit
	Root circuit.Literal
	// Planes holds a term for the constant and for each leaf, which is true where
	// that term is positive. A free Boolean that is left has a variable of its own,
	// which no point gives a value.
	Planes []invariants.Term
	// Maxima lists, in ascending order, the auxiliary variables that the planes
	// may mention. Each is a function of the point.
	Maxima []int
	// Partial says that assumptions were left out because they need a solver. A
	// point that the circuit rejects is outside all the same.
	Partial bool
}

// Gates returns the nodes that follow the planes.
func (d *Domain) Gates() []circuit.Gate {
	gates := make([]circuit.Gate, len(d.Nodes)-len(d.Planes))
	for i := range gates {
		gates[i] = d.Nodes[len(d.Planes)+i].Gate
	}
	return gates
}
