package plant

import (
	"context"
	"math/big"
)

// Exactly returns the truth of a condition, given the values of some of the first nodes.
// It is not known if it depends on another of those, or on a number that may be irrational.
func (p *Plant) Exactly(ctx context.Context, condition int, givens []*big.Rat) (holds, known bool) {
	values := make([]*big.Rat, len(p.Nodes))
	copy(values, givens)
	for _, id := range p.Cone(everything, condition) {
		if n := &p.Nodes[id]; n.Op != Given {
			args := make([]*big.Rat, len(n.Args))
			for k, arg := range n.Args {
				args[k] = values[arg]
			}
			values[id] = p.exactly(ctx, n, args)
		}
	}
	return values[condition] != nil && values[condition].Sign() > 0, values[condition] != nil
}

func (p *Plant) exactly(ctx context.Context, n *Node, args []*big.Rat) *big.Rat {
	truth := map[bool]*big.Rat{false: new(big.Rat), true: big.NewRat(1, 1)}
	missing, positive := 0, 0
	for _, arg := range args {
		if arg == nil {
			missing++
		} else if arg.Sign() > 0 {
			positive++
		}
	}
	switch {
	case n.Op == Count && (positive > n.Most || positive+missing < n.N):
		return truth[false]
	case n.Op == Count && positive >= n.N && positive+missing <= n.Most:
		return truth[true]
	case n.Op == If && args[0] != nil:
		return args[2-args[0].Sign()]
	case missing > 0:
		return nil
	case n.Op == Positive:
		return truth[positive > 0]
	case n.Op == Product:
		return new(big.Rat).Mul(args[0], args[1])
	case n.Op == Apply:
		return n.Kind.Exact(args[0])
	case n.Op == Maximum:
		return args[(1-args[0].Cmp(args[1]))/2]
	case n.Op == Raw && p.net.Curved == nil:
		raw, _, err := p.Network.Exact(ctx, args)
		if err != nil {
			return nil
		} else if n.Less >= 0 {
			return raw[n.N].Sub(raw[n.N], raw[n.Less])
		}
		return raw[n.N]
	case n.Op == Sum && n.Bias.Exact != nil:
		sum := new(big.Rat).Set(n.Bias.Exact)
		for k, arg := range args {
			sum.Add(sum, new(big.Rat).Mul(n.Weights[k].Exact, arg))
		}
		return sum
	}
	return nil
}
