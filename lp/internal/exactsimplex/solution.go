package exactsimplex

import (
	"math/big"

	"eqtree/internal/exact"
)

func (p *program) optimum() *Solution {
	n := p.box.Dim()
	objective := &constraint{coefficients: p.objective[:n]}
	objective.constant[plain].Mul(&p.objective[n], p.scale)
	s := &Solution{Feasible: true, program: p, Support: p.support(p.gains())}
	if s.Unbounded = p.slack(objective, huge).Sign() > 0; s.Unbounded {
		s.Sign = 1
		return s
	}
	s.Sign, s.Attained = p.slack(objective, plain).Sign(), p.slack(objective, small).Sign() == 0
	return s
}

// Limit returns a point, perhaps outside the rows, at which a bounded objective
// takes its supremum.
func (s *Solution) Limit() []*big.Rat { return s.program.pointAt(new(big.Rat), new(big.Rat)) }

// Point returns a point of a feasible problem. It attains the supremum where
// any point does, and is near it otherwise.
func (s *Solution) Point() []*big.Rat {
	p := s.program
	// Each slack a·M + b + c·ε has a positive leading part, or is zero. With
	// integer parts, ε ≤ b/|c| and M ≥ (|b| + |c|)/a keep it from being negative.
	m, epsilon := big.NewRat(1, 1), big.NewRat(1, 1<<20)
	for id := range p.constraints {
		row := p.constraint(id)
		a, b, c := p.slack(row, huge), p.slack(row, plain), p.slack(row, small)
		switch c.Abs(c); {
		case a.Sign() > 0:
			if least := new(big.Rat).SetFrac(c.Add(c, b.Abs(b)), a); least.Cmp(m) > 0 {
				m.SetInt(exact.Floor(least)).Add(m, big.NewRat(1, 1))
			}
		case b.Sign() > 0 && c.Sign() > 0:
			if most := new(big.Rat).SetFrac(b, c); most.Cmp(epsilon) < 0 {
				epsilon = most
			}
		}
	}
	return p.pointAt(m, epsilon)
}

func (p *program) pointAt(m, epsilon *big.Rat) []*big.Rat {
	weights := exact.NewVector([]*big.Rat{huge: m, plain: big.NewRat(1, 1), small: epsilon})
	denominator := new(big.Int).Mul(p.denominator, p.scale)
	denominator.Mul(denominator, weights.Den)
	point := make([]*big.Rat, p.box.Dim())
	for i := range point {
		coordinate := []big.Int{p.vertex[huge][i], p.vertex[plain][i], p.vertex[small][i]}
		point[i] = new(big.Rat).SetFrac(exact.Dot(coordinate, weights.Num), denominator)
	}
	return point
}
