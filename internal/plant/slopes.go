package plant

import (
	"math/big"

	"eqtree/internal/unit"
	"eqtree/invariants"
)

// addSlopes gives each unit that a rate depends on its derivative, which brings further units.
func (b *builder) addSlopes() {
	var rates []int
	for _, state := range b.States {
		if state.Flows {
			rates = append(rates, state.Motion)
		}
	}
	for len(rates) > 0 {
		cone := b.Cone(func(n *Node) bool { return n.Moving }, rates...)
		rates = nil
		for _, id := range cone {
			if n := b.Nodes[id]; n.Op == Apply && n.Moving && n.Slope == 0 {
				slope := b.sum(b.slope(n.Kind, invariants.Var(n.Args[0]), invariants.Var(id)), false)
				b.Nodes[id].Slope, rates = slope, append(rates, slope)
			}
		}
	}
}

// slope returns the derivative of y = kind(z).
func (b *builder) slope(kind unit.Kind, z, y term) term {
	square := func() term { return b.apply(unit.Power(2), y) }
	switch kind {
	case unit.Sin:
		return b.apply(unit.Cos, z)
	case unit.Cos:
		return constant(0).Minus(b.apply(unit.Sin, z))
	case unit.Exp:
		return y
	case unit.Log:
		return b.apply(unit.Power(-1), z)
	case unit.Sqrt:
		return b.apply(unit.Power(-1), y).Times(big.NewRat(1, 2))
	case unit.Tanh:
		return constant(1).Minus(square())
	case unit.Sigmoid:
		return y.Minus(square())
	case unit.Power(-1):
		return constant(0).Minus(square())
	}
	n := 2
	for unit.Power(n) != kind {
		n++
	}
	return b.apply(unit.Power(n-1), z).Times(big.NewRat(int64(n), 1))
}
