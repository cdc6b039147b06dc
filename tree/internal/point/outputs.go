package point

import (
	"math"
	"math/big"
	"slices"

	"eqtree/internal/expr"
	"eqtree/internal/pattern"
	"eqtree/network"
	"eqtree/tree/internal/ball"
)

// Raws are the raw outputs at a point, as balls and, when those leave a question
// open, exactly.
type Raws struct {
	Balls []ball.Ball
	Exact func() []*big.Rat
}

// Exactly returns raw outputs that are known as rationals.
func Exactly(values []*big.Rat) Raws {
	return Raws{slices.Repeat([]ball.Ball{ball.Unknown()}, len(values)), func() []*big.Rat { return values }}
}

// Raws returns the network's raw outputs.
func (p *Point) Raws() Raws {
	if p.replacement != nil {
		return p.replacement()
	}
	if p.raw == nil {
		pass := p.Pass()
		if p.raw = p.layers[len(p.layers)-1]; pass != nil {
			pass.Values(p.raw, p.balls, nil)
		}
		if pass == nil || !ball.AreSettled(p.raw) {
			p.raw = p.forward(nil)
		}
	}
	return Raws{p.raw, p.ExactRaws}
}

// ExactRaws returns the network's raw outputs without rounding.
func (p *Point) ExactRaws() []*big.Rat {
	if p.replacement != nil {
		return p.replacement().Exact()
	}
	if p.exactRaw == nil {
		p.exactRaw = p.net.RawExact(p.Rats())
	}
	for _, y := range p.raw[min(len(p.exactRaw), len(p.raw)):] { // the network is curved
		p.exactRaw = append(p.exactRaw, new(big.Rat).SetFloat64(y.Hi))
	}
	return p.exactRaw
}

// runCurved lets close floats stand for the raw outputs of a curved network.
func (p *Point) runCurved() error {
	raw, err := expr.Of(p.net).At(p.floats, p.Rats)
	for _, y := range raw {
		p.raw = append(p.raw, ball.Ball{Hi: y})
	}
	return err
}

// Under returns the raw outputs that the network would have if its units had the
// given signs, which is the value of that pattern's formula.
func (p *Point) Under(signs pattern.Signs) []ball.Ball {
	p.raw = nil // it shares the scratch space
	return p.forward(signs)
}

// ClearSigns returns the sign of each unit's pre-activation, and 0 where that is
// zero or too close to it for the balls to tell.
func (p *Point) ClearSigns() (signs []int) {
	p.raw = p.forward(nil)
	x := p.balls
	for k, z := range p.layers[:len(p.layers)-1] {
		p.dense[k].Feed(x)
		for i := range z {
			sign := 0
			if p.moderate {
				sign = clearSign(p.dense[k].Row(i))
			}
			signs = append(signs, sign)
		}
		x = z
	}
	return signs
}

func clearSign(z ball.Ball) int {
	if positive, certain := z.Positive(); positive && certain {
		return 1
	}
	if negative, certain := (ball.Ball{Hi: -z.Hi, Lo: -z.Lo, Radius: z.Radius}).Positive(); negative && certain {
		return -1
	}
	return 0
}

// forward lets each unit take its own sign where signs is nil.
func (p *Point) forward(signs pattern.Signs) []ball.Ball {
	x, first := p.balls, 0
	for k, z := range p.layers {
		l, dense := &p.net.Layers[k], p.dense[k]
		dense.Feed(x)
		for i := range z {
			switch {
			case !p.moderate:
				z[i] = ball.Unknown()
			case l.Slopes == nil || signs != nil && signs.Active(first+i):
				z[i] = dense.Row(i)
			case signs == nil:
				z[i] = activate(dense.Row(i), l.Slopes[i])
			case l.Slopes[i] == 0:
				z[i] = ball.Ball{}
			default:
				z[i] = dense.Row(i).MultiplyAdd(l.Slopes[i], ball.Ball{})
			}
		}
		x, first = z, first+l.Out
	}
	return x
}

func activate(z ball.Ball, slope float64) ball.Ball {
	switch positive, certain := z.Positive(); {
	case positive && certain || slope == 1:
		return z
	case certain && slope == 0:
		return ball.Ball{}
	case certain:
		return z.MultiplyAdd(slope, ball.Ball{})
	}
	// An uncertain z is within 4 radii of zero.
	either := ball.Ball{Radius: 4 * z.Radius * max(1, math.Abs(slope))}
	either.Settle()
	return either
}

// Nearest returns the float64 nearest to raw output i.
func (r Raws) Nearest(i int) float64 {
	v, certain := r.Balls[i].Nearest()
	if !certain {
		v, _ = r.Exact()[i].Float64()
	}
	return v
}

// Argmax returns the index of the largest raw output, and the lowest of equals.
func (r Raws) Argmax() (best int) {
	for i := 1; i < len(r.Balls); i++ {
		leads, certain := r.lead(i, best).Positive()
		if !certain {
			leads = r.Exact()[i].Cmp(r.Exact()[best]) > 0
		}
		if leads {
			best = i
		}
	}
	return best
}

func (r Raws) lead(i, j int) ball.Ball {
	if i == j {
		return ball.Ball{}
	}
	return r.Balls[j].MultiplyAdd(-1, r.Balls[i])
}

// Finish fills y with the network's outputs. Rounding is monotonic, so a clipped
// output stays within its limits.
func (r Raws) Finish(net *network.Network, y []float64) {
	if net.Final == network.Softmax {
		r = r.relative()
	}
	for i := range y {
		y[i] = r.Nearest(i)
	}
	net.Finish(y)
}

// relative subtracts the largest raw output from all. Softmax depends only on the
// differences, which rounding large outputs first would lose.
func (r Raws) relative() Raws {
	best := r.Argmax()
	leads := make([]ball.Ball, len(r.Balls))
	for i := range leads {
		leads[i] = r.lead(i, best)
	}
	return Raws{leads, func() (exact []*big.Rat) {
		for _, v := range r.Exact() {
			exact = append(exact, new(big.Rat).Sub(v, r.Exact()[best]))
		}
		return exact
	}}
}
