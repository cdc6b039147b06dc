package oblique

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/network"
)

// A Loss prices a leaf at a point: the sum of each output's (error/Unit)^Power.
type Loss struct {
	Net          *network.Network // for its final step
	Lower, Upper []float64        // if set, they clip the tree's outputs
	// Power is a power of two. Under argmax it may be 0, which counts wrong actions.
	Power int
	Unit  float64
}

// HasActions reports whether leaves hold actions, and not formulas.
func (l *Loss) HasActions() bool { return l.Net.Final == network.Argmax }

// NewPoint takes the network's raw outputs at an input.
func (f *Fitter) NewPoint(input, raw []float64) *Point {
	p := &Point{Input: input, X: f.Coordinates(input), Y: slices.Clone(raw), Raw: raw, Action: -1}
	if f.Net.Finish(p.Y); f.HasActions() {
		p.Action = floats.MaxIdx(raw)
		for k, score := range raw {
			p.Y[k] = raw[p.Action] - score
		}
	}
	return p
}

// usualOutputs is how many fit on the stack.
const usualOutputs = 8

// outputs appends those of some formulas to an empty slice.
func (l *Loss) outputs(y []float64, formula [][]float64, p *Point) []float64 {
	for _, form := range formula {
		y = append(y, floats.Dot(form, p.X))
	}
	if l.Net.Final != network.None {
		l.Net.Finish(y)
	}
	for k, lower := range l.Lower {
		if y[k] < lower {
			y[k] = lower
		} else if y[k] > l.Upper[k] {
			y[k] = l.Upper[k]
		}
	}
	return y
}

// ErrorAt returns that of a leaf at a point.
func (l *Loss) ErrorAt(leaf *Node, p *Point) (largest float64) {
	if leaf.Formula == nil {
		return p.Y[leaf.Action]
	}
	for k, y := range l.outputs(make([]float64, 0, usualOutputs), leaf.Formula, p) {
		largest = max(largest, math.Abs(y-p.Y[k]))
	}
	return largest
}

// Worst returns the largest error of a subtree at some points, and where it is.
func (l *Loss) Worst(n *Node, points []*Point) (largest float64, at *Point) {
	for _, p := range points {
		if e := l.ErrorAt(n.leafAt(p), p); e > largest || at == nil {
			largest, at = e, p
		}
	}
	return largest, at
}

func (l *Loss) cost(leaf *Node, p *Point) (sum float64) {
	switch {
	case leaf.Formula != nil:
		for k, y := range l.outputs(make([]float64, 0, usualOutputs), leaf.Formula, p) {
			sum += l.price(y - p.Y[k])
		}
	case l.Power > 0:
		sum = l.price(p.Y[leaf.Action])
	case leaf.Action != p.Action:
		sum = 1
	}
	return sum
}

func (l *Loss) price(e float64) float64 {
	const dearest = 1e200 // so that sums stay finite
	e /= l.Unit
	for n := l.Power; n > 1; n /= 2 {
		e *= e
	}
	if !(e < dearest) {
		return dearest
	}
	return e
}

// Total returns the loss of a subtree on some points.
func (f *Fitter) Total(n *Node, points []*Point) (sum float64) {
	for _, p := range points {
		sum += f.cost(n.leafAt(p), p)
	}
	f.charge(len(points), 1+len(n.Formula))
	return sum
}

// charge counts the work of evaluating some forms at some points.
func (f *Fitter) charge(points, forms int) {
	const overhead = 16 // of a form, in coefficients
	f.Work += int64(points * forms * (f.width() + overhead))
}

// slope returns how fast the tree's output k, which is y, moves with its formula, which is z.
// Where it has saturated short of the network's, the chord takes the place of the tangent.
func (l *Loss) slope(k int, z, y float64, p *Point) float64 {
	scale, offset := 1.0, 0.0
	if l.Net.Scale != nil {
		scale, offset = l.Net.Scale[k], l.Net.Offset[k]
	}
	if y == p.Y[k] || scale == 0 {
		return 0
	}
	u, tangent, run := (y-offset)/scale, 1.0, z-p.Raw[k]
	switch l.Net.Final {
	case network.Tanh:
		tangent = 1 - u*u
	case network.Sigmoid:
		tangent = u * (1 - u)
	case network.Softmax:
		logit := func(u float64) float64 { return min(max(math.Log(max(u, 0)/max(1-u, 0)), -40), 40) }
		tangent, run = u*(1-u), logit(u)-logit((p.Y[k]-offset)/scale)
	}
	if l.Lower != nil && (y == l.Lower[k] || y == l.Upper[k]) {
		tangent = 0
	}
	if chord := (y - p.Y[k]) / scale / run; chord > tangent && chord <= 1 {
		tangent = chord
	}
	return scale * tangent
}
