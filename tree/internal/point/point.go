// Package point evaluates forms and networks at one input, which is an exact
// decimal. Signs are exact, and values are correctly rounded. Each answer comes
// from the cheapest arithmetic that settles it: floats, balls, or rationals.
package point

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/network"
	"eqtree/tree/internal/ball"
)

// A Point is an input of one network. It is reused from one input to the next,
// and so are the slices that it returns.
type Point struct {
	net         *network.Network
	moderate    bool        // the network suits ball arithmetic
	replacement func() Raws // for the network, or nil

	texts  []string
	floats []float64
	norm   float64
	balls  []ball.Ball

	// These are filled when first asked for.
	rats        []*big.Rat
	hasRats     bool
	homogeneous []big.Int // the inputs and 1, times their common denominator
	raw         []ball.Ball
	exactRaw    []*big.Rat

	layers [][]ball.Ball // scratch space of the forward pass
	dense  []*ball.Layer
	// Pass returns the quicker way through the network, or nil.
	Pass func() *ball.Pass
}

// New returns a point for net, which must be Set before it is used.
func New(net *network.Network) *Point {
	n := net.Inputs()
	p := &Point{net: net, moderate: ball.Suits(net), floats: make([]float64, n), balls: make([]ball.Ball, n), rats: make([]*big.Rat, n)}
	for k, l := range net.Layers {
		p.layers, p.dense = append(p.layers, make([]ball.Ball, l.Out)), append(p.dense, ball.NewLayer(&net.Layers[k]))
	}
	p.Pass = sync.OnceValue(func() *ball.Pass { return ball.NewPass(net) })
	return p
}

// Replace has raws give the raw outputs in place of the network, and only when asked.
func (p *Point) Replace(raws func() Raws) { p.replacement = raws }

// Set moves the point to the given decimals or fractions, and keeps the slice.
func (p *Point) Set(decimals []string) error {
	if len(decimals) != len(p.floats) {
		return fmt.Errorf("the point has %s, and the network takes %d", display.Count(len(decimals), "value", "values"), len(p.floats))
	}
	p.forget(decimals)
	for i, text := range decimals {
		b, ok := ball.Decimal(text)
		if !ok {
			var err error
			p.hasRats = true
			if p.rats[i], err = exact.ParseFraction(text); err != nil {
				return fmt.Errorf("input %d is %.40q: %w", i, text, err)
			}
			b = ball.Unknown()
		}
		p.balls[i] = b
		if p.floats[i], ok = b.Nearest(); !ok {
			p.floats[i], _ = p.Rat(i).Float64() // an overflow gives infinity, which settles nothing
		}
	}
	if p.norm = max(1, floats.Norm(p.floats, math.Inf(1))); p.norm > largestNorm {
		p.norm = math.Inf(1)
	}
	if p.net.Curved != nil && p.replacement == nil {
		return p.runCurved()
	}
	return nil
}

// forget drops all that was worked out for the point before the given one.
func (p *Point) forget(decimals []string) {
	if p.texts = decimals; p.hasRats {
		clear(p.rats)
	}
	p.hasRats = false
	p.homogeneous, p.raw, p.exactRaw = nil, nil, nil
}

// Floats returns the float64 nearest to each input.
func (p *Point) Floats() []float64 { return p.floats }

// Norm returns the largest of 1 and their magnitudes, or infinity if that is very large.
func (p *Point) Norm() float64 { return p.norm }

// Balls returns one around each input.
func (p *Point) Balls() []ball.Ball { return p.balls }

// Rat returns input i.
func (p *Point) Rat(i int) *big.Rat {
	if p.rats[i] == nil {
		p.hasRats = true
		p.rats[i], _ = new(big.Rat).SetString(p.texts[i]) // Set has accepted it
	}
	return p.rats[i]
}

// Rats returns all inputs.
func (p *Point) Rats() []*big.Rat {
	for i := range p.rats {
		p.Rat(i)
	}
	return p.rats
}

// IsInteger reports whether input i is a whole number.
func (p *Point) IsInteger(i int) bool {
	if b := p.balls[i]; b.Radius == 0 && b.Lo == 0 {
		return b.Hi == math.Trunc(b.Hi)
	}
	return p.Rat(i).IsInt()
}

// Positive reports whether an affine form is above zero at the point, if floats
// can tell. Each entry of form is the float64 nearest to the true one.
func (p *Point) Positive(form []float64) (positive, certain bool) { return Positive(form, p.floats) }

// Positive is Point.Positive at the point whose Floats are given.
func Positive(form, floats []float64) (positive, certain bool) {
	var sum Sum
	for i, x := range floats {
		sum = sum.Add(form[i], x)
	}
	return sum.Add(form[len(floats)], 1).Positive(len(form))
}

// Sign returns the sign of an affine form at the point.
func (p *Point) Sign(form exact.Vector) int {
	if p.homogeneous == nil {
		p.homogeneous = exact.NewVector(append(slices.Clip(p.Rats()), big.NewRat(1, 1))).Num
	}
	return exact.Dot(form.Num, p.homogeneous).Sign()
}

// A Sum is a floating-point sum of products, with what its error bound needs.
type Sum struct{ value, size, factors float64 }

// Add returns s + a·b, where a and b are the float64s nearest to the true factors.
func (s Sum) Add(a, b float64) Sum {
	return Sum{s.value + a*b, s.size + math.Abs(a*b), s.factors + math.Abs(a) + math.Abs(b)}
}

// Positive reports whether the true sum of so many terms is above zero, if the
// estimate can tell.
//
// Each term is rounded in both factors, in the product and in at most terms sums,
// by 2^-53 of itself, fused or not. Underflow adds at most 2^-1074 for the product
// and as much times each factor. Overflow and NaN fail the comparison.
func (s Sum) Positive(terms int) (positive, certain bool) {
	bound := float64(terms+3)*0x1p-52*s.size + 0x1p-1000*(1+s.factors)
	return s.value > 0, math.Abs(s.value) > bound
}
