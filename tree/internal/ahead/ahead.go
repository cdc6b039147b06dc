// Package ahead bounds, on one cell, the layers that the builder has not reached. It
// shows when all that lies below a node has one action, or one clipped value.
//
// The method is CROWN's, on the builder's own forms and cells. A forward pass encloses
// each later unit, and a backward pass turns a goal into a sum over the units that are
// open. That sum is concave once its convex terms have a slope each, so on a cell with
// vertices the other terms need no relaxation at all. A question costs about as much as
// a node, where package bounds would first have to reduce a graph on a box.
package ahead

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
	"eqtree/internal/linear"
	"eqtree/lp"
	"eqtree/network"
)

// A Node is the builder's state on a cell.
type Node struct {
	Cell    *lp.Cell
	Layer   int
	Forms   *linear.Forms // the layer's pre-activations
	Open    []int32       // its units that are undecided
	Partial *linear.Forms // the next layer's pre-activations, with all other units added
}

// A Bounder answers questions about one node at a time. It belongs to one goroutine.
type Bounder struct {
	Node
	layers     []layer
	rounding   float64 // of a whole backward pass, relative to the size of its terms
	onVertices bool
	open       linear.Forms // the open units, and one more form for the rest of a goal
	terms      linear.Terms
	rest       lp.Form
	p, q       []float64 // the factors of Floor
	weights    []float64 // of the open units' values in a goal
	gates      gates
}

type layer struct {
	*network.Layer
	affine  *linear.Map
	rowSums []float64 // Σ|weight| for each unit

	// At the node's own layer, these are in the order of its open units.
	forms     linear.Forms
	low, high []float64
	reach     float64   // at least (1 + |slope|)·|pre-activation| of each unit
	factors   []float64 // of the pre-activations in a goal
}

// New returns a bounder for a network whose layers have these maps.
func New(net *network.Network, maps []*linear.Map) *Bounder {
	b := &Bounder{gates: newGates(net)}
	operations, widest := 16, 0
	for k := range net.Layers {
		l := layer{Layer: &net.Layers[k], affine: maps[k]}
		size := kernel.Padded(l.Out + 1)
		l.low, l.high, l.factors = make([]float64, size), make([]float64, size), make([]float64, size)
		for i := range l.Out {
			l.rowSums = append(l.rowSums, floats.Norm(l.Row(i), 1))
		}
		b.layers, operations, widest = append(b.layers, l), operations+2*l.Out, max(widest, size)
	}
	b.rounding = 4 * linear.Rounding(operations)
	b.p, b.q, b.weights = make([]float64, widest), make([]float64, widest), make([]float64, widest)
	return b
}

// enclose makes n the node, and encloses its units up to layer last. It reports false
// if the cell has no bounds.
func (b *Bounder) enclose(n *Node, last int) (ok bool) {
	b.Node = *n
	if ok, b.onVertices = n.Cell.CanBound(); !ok {
		return false
	}
	b.open.Gather(n.Forms, n.Open)
	forms, partial := &b.open, n.Partial
	for k := n.Layer; ; k++ {
		l := &b.layers[k]
		if n.Cell.Ranges(forms, l.low, l.high); k == last {
			return true
		}
		next := &b.layers[k+1]
		b.terms.Truncate(0, forms.Width)
		if k == n.Layer {
			b.relax(l, next, n.Forms, n.Open)
		} else {
			b.relax(l, next, forms, nil)
			partial = next.affine.Bias()
		}
		if !(l.reach <= math.MaxFloat64) || n.Cell.Err() != nil {
			return false
		}
		b.terms.AddTo(&next.forms, partial, next.affine, 0)
		forms = &next.forms
	}
}

// relax pushes each unit's value as the chord's slope times its form, give or take
// the gaps between the two. It takes the given units, or else all.
func (b *Bounder) relax(l, next *layer, forms *linear.Forms, units []int32) {
	count := l.Out
	if units != nil {
		count = len(units)
	}
	l.reach = 0
	for at := range count {
		unit := at
		if units != nil {
			unit = int(units[at])
		}
		low, high, slope := l.low[at], l.high[at], l.Slopes[unit]
		l.reach = max(l.reach, (1+math.Abs(slope))*(math.Abs(low)+math.Abs(high)))
		switch {
		case low >= 0:
			b.terms.Push(next.affine, forms, unit, 1)
		case high > 0:
			chord := (high - slope*low) / (high - low)
			left, right := (slope-chord)*low, (1-chord)*high
			b.terms.Push(next.affine, forms, unit, chord)
			b.terms.Blur(next.affine, forms.Width, min(0, left, right), max(0, left, right))
		case slope != 0:
			b.terms.Push(next.affine, forms, unit, slope)
		}
	}
}

// middle returns about twice the typical value of a unit that has been enclosed.
func (l *layer) middle(unit int) float64 { return l.low[unit] + l.high[unit] }

// exceeds reports whether it is proved that, on the whole cell, pre-activation i of an
// enclosed layer is greater than pre-activation j. An index of -1 stands for zero.
//
// Whatever factors the pass arrives at are as good as any others, so only the sums
// between the layers round. Their error is a share of the size of their terms.
func (b *Bounder) exceeds(k, i, j int) bool {
	l := &b.layers[k]
	clear(l.factors)
	least := 0.0
	if i >= 0 {
		l.factors[i], least = 1, l.low[i]
	}
	if j >= 0 {
		l.factors[j], least = -1, least-l.high[j]
	}
	if least > 0 {
		return true
	}
	var offset, size float64
	for ; k > b.Layer+1; k-- {
		l, before := &b.layers[k], &b.layers[k-1]
		offset, size = offset+floats.Dot(l.factors[:l.Out], l.Bias), size+l.size(before.reach)
		weights := b.weights[:l.In]
		clear(weights)
		for unit, factor := range l.factors[:l.Out] {
			if factor != 0 {
				floats.AddScaled(weights, factor, l.Row(unit))
			}
		}
		for unit, w := range weights {
			factor, gap := lineBelow(w, w*before.Slopes[unit], before.low[unit], before.high[unit])
			before.factors[unit], offset = factor, offset+gap
		}
	}
	size += b.layers[k].size(b.layers[b.Layer].reach)
	return b.staysAbove(size*b.rounding + linear.Tiny - offset)
}

// size bounds the terms of Σ factor·pre-activation, where the inputs have this reach.
// Its last term outweighs any product that has underflowed.
func (l *layer) size(reach float64) (size float64) {
	for unit, factor := range l.factors[:l.Out] {
		size += math.Abs(factor) * (l.rowSums[unit]*reach + math.Abs(l.Bias[unit]))
	}
	return size + linear.Tiny*reach
}

// lineBelow returns a line below z > 0 ? right·z : left·z, from low to high.
func lineBelow(right, left, low, high float64) (slope, intercept float64) {
	switch {
	case low >= 0:
		return right, 0
	case high <= 0:
		return left, 0
	case right >= left && high > -low: // convex, so it lies above both its lines
		return right, 0
	case right >= left:
		return left, 0
	}
	slope = (right*high - left*low) / (high - low)
	return slope, min(0, (left-slope)*low, (right-slope)*high)
}

// attempts is how often the slopes of the convex terms are chosen.
const attempts = 3

// staysAbove reports whether the sum with the next layer's factors is proved to be
// greater than the level.
func (b *Bounder) staysAbove(level float64) bool {
	l, next, count := &b.layers[b.Layer], &b.layers[b.Layer+1], len(b.Open)
	b.Partial.Combine(next.factors, &b.rest)
	b.open.Len = count
	b.open.Append(&b.rest)
	p, q, weights := b.p[:kernel.Padded(count+1)], b.q[:kernel.Padded(count+1)], b.weights[:count]
	clear(p[count:])
	clear(q[count:])
	p[count], q[count] = 1, 1
	for at, unit := range b.Open {
		w := floats.Dot(next.affine.Weights(int(unit))[:next.Out], next.factors[:next.Out])
		right, left, low, high := w, w*l.Slopes[unit], l.low[at], l.high[at]
		switch weights[at] = w; {
		case right > left && low < 0 && high > 0:
			right = between(left, right, high/(high-low))
			left = right
		case right > left || !b.onVertices:
			slope, intercept := lineBelow(right, left, low, high)
			right, left, level = slope, slope, level-intercept
		}
		p[at], q[at] = right, left
	}
	for attempt := range attempts {
		floor, point := b.Cell.Floor(&b.open, p, q)
		if floor > level {
			return true
		}
		// At that point, what would the best slopes gain?
		step := 1 / float64(attempt+1)
		for at, unit := range b.Open {
			if right, left := weights[at], weights[at]*l.Slopes[unit]; right > left {
				z, best := b.open.Value(at, point), left
				if z > 0 {
					best = right
				}
				floor += (best - p[at]) * z
				if l.low[at] < 0 && l.high[at] > 0 {
					p[at] = min(max(p[at]+step*(best-p[at]), left), right)
					q[at] = p[at]
				}
			}
		}
		if !(floor > level) {
			break
		}
	}
	return false
}

// between returns the number that lies this share of the way from low to high.
func between(low, high, share float64) float64 { return min(max(low+share*(high-low), low), high) }
