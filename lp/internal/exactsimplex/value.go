package exactsimplex

import (
	"math/big"

	"eqtree/internal/exact"
)

// Value returns the supremum of a bounded objective, over a divisor.
func (s *Solution) Value(divisor *big.Int) *big.Rat {
	p, n := s.program, s.program.box.Dim()
	below := new(big.Int).Mul(p.denominator, p.scale)
	above := exact.Dot(p.objective[:n], p.vertex[plain])
	above.Add(above, new(big.Int).Mul(&p.objective[n], below))
	return new(big.Rat).SetFrac(above, below.Mul(below, divisor))
}
