package oblique

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// NewLeaf returns the leaf that suits some points best.
func (f *Fitter) NewLeaf(points []*Point) *Node { return f.roughLeaf(points, 4) }

// roughLeaf takes so many steps from the least-squares fit of the raw outputs.
func (f *Fitter) roughLeaf(points []*Point, steps int) *Node {
	leaf := &Node{}
	if !f.HasActions() {
		leaf.Action = -1
		for k := range f.Net.Outputs() {
			m := newMoments(f.width())
			for _, p := range points {
				m.add(p.X, 1, p.Raw[k])
			}
			leaf.Formula = append(leaf.Formula, m.solve(nil))
		}
	}
	f.refitLeaf(leaf, points, steps)
	return leaf
}

// refitLeaf picks the cheapest action, or takes some Gauss-Newton steps on the formulas.
func (f *Fitter) refitLeaf(leaf *Node, points []*Point, steps int) {
	if leaf.Decimals = nil; f.HasActions() {
		leaf.Action = floats.MinIdx(f.actionCosts(points))
		return
	}
	cost := f.Total(leaf, points)
	for range steps {
		before := cost
		if cost = f.descend(leaf, points, cost); cost >= 0.99*before {
			return
		}
	}
}

func (f *Fitter) actionCosts(points []*Point) []float64 {
	costs := make([]float64, f.Net.Outputs())
	for action := range costs {
		leaf := Node{Action: action}
		for _, p := range points {
			costs[action] += f.cost(&leaf, p)
		}
	}
	f.charge(len(points), 1)
	return costs
}

// linearize returns the normal equations of each formula's step, with each point
// weighted as the loss weighs its present error.
func (f *Fitter) linearize(leaf *Node, points []*Point) []moments {
	equations, y := make([]moments, len(leaf.Formula)), make([]float64, 0, len(leaf.Formula))
	for k := range equations {
		equations[k] = newMoments(f.width())
	}
	for _, p := range points {
		for k, output := range f.outputs(y, leaf.Formula, p) {
			e := (p.Y[k] - output) / f.Unit
			if e*e > 0 {
				weight, slope := f.price(p.Y[k]-output)/(e*e), f.slope(k, floats.Dot(leaf.Formula[k], p.X), output, p)/f.Unit
				equations[k].add(p.X, weight*slope*slope, weight*slope*e)
			}
		}
	}
	f.charge(len(points), len(equations)*(2+f.width()/2))
	return equations
}

// descend takes one step from a leaf of the given cost, and returns the new cost.
func (f *Fitter) descend(leaf *Node, points []*Point, cost float64) float64 {
	var direction [][]float64
	for _, m := range f.linearize(leaf, points) {
		direction = append(direction, m.solve(nil))
	}
	start := leaf.Formula
	try := func(length float64) bool {
		moved := &Node{}
		for k, form := range start {
			moved.Formula = append(moved.Formula, floats.AddScaledTo(slices.Clone(form), form, length, direction[k]))
		}
		total := f.Total(moved, points)
		if total >= cost {
			return false
		}
		leaf.Formula, cost = moved.Formula, total
		return true
	}
	// Newton's length falls far short while a few large errors rule the loss.
	length := 1 / float64(f.Power-1)
	if try(length) {
		for length *= 2; length < 1.5 && try(length); length *= 2 {
		}
		return cost
	}
	for range 4 {
		if length /= 4; try(length) {
			break
		}
	}
	return cost
}

// Minimax refits a leaf for its largest error at some points, which it returns. Ever
// higher powers come within about 1% of the best.
func (f *Fitter) Minimax(leaf *Node, points []*Point) float64 {
	defer func(loss Loss) { f.Loss = loss }(f.Loss)
	least, _ := f.Worst(leaf, points)
	trial, worst := *leaf, least
	for f.Power = 16; f.Power <= 256 && worst > 0 && !math.IsInf(worst, 0); f.Power *= 4 {
		f.Unit = worst
		f.refitLeaf(&trial, points, 8)
		if worst, _ = f.Worst(&trial, points); worst < least {
			*leaf, least = trial, worst
		}
	}
	return least
}
