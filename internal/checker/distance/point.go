package distance

import (
	"context"
	"math"
	"math/big"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/checker/enclose"
	"eqtree/internal/exact"
)

// A Point is confirmed to lie in the domain and to reach the leaf.
type Point struct {
	Exact []*big.Rat
	Input []float64 // the nearest floats
	// Error is at most the error there, whether it is read as a float or as its shortest decimal.
	Error float64
	// Network and Tree estimate the outputs, or the network's scores.
	Network, Tree []float64
}

// A guess is a point that may be the worst so far. Nothing about it is confirmed.
type guess struct {
	input []float64
	error float64
}

// guess returns the point where a part's bound peaks. If that is not in the domain,
// it returns another, and blames the bound's slopes.
func (s *search) guess(c *cell.Cell, top *summit, b *bounder) guess {
	const inward = 1e-9 // strict rules exclude the peak itself
	p, at, inner := s.prover, top.peak, b.middles
	if c != nil {
		inner = c.Sample()
	}
	for k := range at {
		at[k] += inward * (inner[k] - at[k])
	}
	if c != nil && !p.domain.IsHull() && p.find(s.ctx, near(c.Shape(), at, 1e-7)) == nil {
		for k, radius := range b.radii {
			top.blame[k] += math.Abs(top.form[k]) * radius
		}
		witness := p.find(s.ctx, c.Shape())
		if witness == nil {
			return guess{}
		}
		at = p.coordinates(floats(witness.Values[:len(p.inputs)]))
	}
	found := guess{make([]float64, len(p.inputs)), b.graph.estimate(at, b.factors)}
	for i := range found.input {
		found.input[i] = s.graph.units[i].arguments[0].estimate(at)
	}
	return found
}

// find returns a point of the domain in a shape, or nil. Each search starts afresh, so
// that its answer does not depend on which worker asks.
func (p *Prover) find(ctx context.Context, shape cell.Shape) *cases.Witness {
	witness, _ := p.domain.NewSearch(ctx).Find(shape, nil)
	return witness
}

// coordinates returns roughly the domain's columns at an input.
func (p *Prover) coordinates(input []float64) (at []float64) {
	for i, x := range p.inputs {
		if k := len(at); k < len(p.box) && x.Approximate[k] != 0 {
			at = append(at, (input[i]-x.Approximate[len(p.box)])/x.Approximate[k])
		}
	}
	return append(at, make([]float64, len(p.box)-len(at))...)
}

// near returns the part of a shape that is within radius of a point.
func near(shape cell.Shape, at []float64, radius float64) cell.Shape {
	box := make([]cell.Span, len(shape.Box))
	for k := range box {
		box[k] = cell.Span(enclose.Around(at[k], radius))
	}
	return cell.Shape{Rows: slices.Concat(cell.Sides(box), shape.Rows), Box: shape.Box}
}

func floats(values []*big.Rat) (nearest []float64) {
	for _, x := range values {
		nearest = append(nearest, exact.Finite(x))
	}
	return nearest
}

// consider tries the most promising of some guesses.
func (s *search) consider(guesses ...guess) {
	best := guess{error: s.seen * (1 + 1e-6)}
	for _, g := range guesses {
		if g.input != nil && g.error > best.error {
			best = g
		}
	}
	s.Try(s.ctx, best.input)
}

// Try makes an input the worst point if that is confirmed. Where it narrowly misses
// the leaf or the domain, a point beside it is tried.
func (l *Leaf) Try(ctx context.Context, input []float64) {
	if point := l.confirm(ctx, input); point != nil && (l.worst == nil || point.Error > l.worst.Error) {
		l.worst = point
	}
}

// Shorten returns the worst point with as few digits as keep its error above least.
func (l *Leaf) Shorten(ctx context.Context, least float64) *Point {
	for digits := 1; digits < 16 && ctx.Err() == nil; digits++ {
		var input []float64
		for _, x := range l.worst.Input {
			input = append(input, exact.Significant(x, digits))
		}
		if point := l.confirm(ctx, input); point != nil && point.Error > least && slices.Equal(point.Input, input) {
			return point
		}
	}
	return l.worst
}

// confirm returns the point that is an input's shortest decimals, or one beside it,
// or else nil.
func (l *Leaf) confirm(ctx context.Context, input []float64) *Point {
	p := l.prover
	if len(input) != len(p.inputs) || slices.ContainsFunc(input, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }) {
		return nil
	}
	values := slices.Repeat([]*big.Rat{new(big.Rat)}, len(p.spec.Variables))
	if decimals := withInput(values, input); l.admits(decimals, make([]bool, len(p.spec.Bools))) {
		return l.measure(decimals[:len(input)])
	}
	if len(p.box) > mostColumns {
		return nil
	}
	for _, radius := range []float64{1e-9, 1e-6} {
		witness := p.find(ctx, near(l.shape, p.coordinates(input), radius))
		if witness == nil {
			continue
		}
		own := witness.Values
		for _, values := range [][]*big.Rat{withInput(own, input), withInput(own, floats(own[:len(input)])), own} {
			if l.admits(values, witness.Bools) {
				return l.measure(values[:len(input)])
			}
		}
	}
	return nil
}

// withInput returns the values of all variables, with decimals for the inputs.
func withInput(values []*big.Rat, input []float64) []*big.Rat {
	values = slices.Clone(values)
	for i, x := range input {
		values[i] = exact.Shortest(x)
	}
	return values
}

// admits evaluates the path and the assumptions exactly.
func (l *Leaf) admits(values []*big.Rat, bools []bool) bool {
	for _, step := range l.path {
		if (exact.NewVector(step.Rule).Eval(values[:len(step.Rule)-1]).Sign() > 0) != step.Then {
			return false
		}
	}
	return l.prover.domain.Holds(values, bools)
}

// measure encloses the error at a point. It uses nothing that found the point: no
// region, and no folded graph.
func (l *Leaf) measure(x []*big.Rat) *Point {
	p := l.prover
	constant := func(r *big.Rat) (s sum) {
		s.bias, s.doubt = enclose.Interval{Lower: exact.Down(r), Upper: exact.Up(r)}.Ball()
		if exact.Down(r) == exact.Up(r) && s.bias == exact.Up(r) {
			s.doubt = 0
		}
		return s
	}
	inputs := make([]sum, len(x))
	for i := range x {
		inputs[i] = constant(x[i])
	}
	g, outputs := l.errorGraph(inputs, func(f exact.Vector) sum { return constant(f.Eval(x)) })
	b := p.bounders.Get().(*bounder)
	defer p.bounders.Put(b)
	if b.forward(g, make([]cell.Span, g.coordinates)) >= 0 {
		return nil
	}
	point := &Point{Exact: x, Input: floats(x)}
	for i := range g.goals {
		gap := b.goal(i).image
		if gap.Lower > point.Error {
			point.Error = gap.Lower
		}
		if g.signless && -gap.Upper > point.Error {
			point.Error = -gap.Upper
		}
	}
	point.Error = math.Nextafter(point.Error, 0)
	for _, column := range p.answers {
		point.Network = append(point.Network, b.images[column].Middle())
	}
	for _, column := range outputs {
		point.Tree = append(point.Tree, b.images[column].Middle())
	}
	return point
}
