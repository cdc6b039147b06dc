package bounds

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// batch points are evaluated at once, for about the price of one.
const batch = kernel.Block

// climber looks for a point that meets the assumed sides. It is plain floating
// point: whatever it finds must be confirmed.
type climber struct {
	values    kernel.Matrix // a row for each column of the net, and each condition; a column for each point
	slopes    kernel.Matrix
	gradients kernel.Matrix // a row for each point
	momentum  kernel.Matrix
	candidate []float64
	scores    [batch]float64
	worst     [batch]int // the condition that sets the score
}

// Climb improves point by projected gradient ascent from it and from random
// starts, and returns its score: the least value of a soft or violated
// condition, which is not negative if the point may be a solution. With no steps
// it only scores the starts.
func (b *Bounder) Climb(point []float64, steps int, rng *rand.Rand) float64 {
	box, conditions := b.node.Box, b.net.conditions()
	b.values.Reset(conditions.width+len(conditions.ids), batch)
	b.slopes.Reset(conditions.width, batch)
	b.momentum.Reset(len(point), batch)
	for p := range batch {
		b.values.Data[p] = 1
	}
	for i, v := range point {
		starts, random := b.values.Row(1+i), rng.Uint64()
		starts[0] = v
		for p := 1; p < batch; p++ {
			// Rare solutions tend to lie on faces, so a third of the draws overshoot.
			share := float64(uint8(random>>(8*p)))/170 - 0.25
			starts[p] = box.Clamp(i, box.Lower[i]+share*(box.Upper[i]-box.Lower[i]))
		}
	}
	best, stride := math.Inf(-1), 0.25
	for step := 0; ; step++ {
		b.forward()
		if p := floats.MaxIdx(b.scores[:]); b.scores[p] > best {
			b.candidate = b.candidate[:0]
			for i := range point {
				b.candidate = append(b.candidate, b.values.Row(1 + i)[p])
			}
			score := b.scores[p]
			if score >= 0 && !b.holdsAtRoot(b.candidate) {
				score = -tiny
			}
			if score > best {
				best = score
				copy(point, b.candidate)
			}
		}
		if step == steps || math.IsInf(best, 1) || b.stop() {
			return best
		}
		b.backward()
		b.advance(stride)
		stride *= 1 - 5/float64(steps+5)
	}
}

// forward evaluates the net at the points, and scores them.
func (b *Bounder) forward() {
	clear(b.values.Data[(1+b.circuit.Inputs)*batch:])
	for k := range b.net.layers {
		l := &b.net.layers[k]
		if len(l.ids) > 0 {
			kernel.MulAdd(b.values.At(l.width, 0), l.rows, b.values, len(l.ids), l.width, batch)
		}
		if k == len(b.net.layers)-1 {
			break
		}
		for i, id := range l.ids {
			unit, z, slopes := b.circuit.Units[id], (*[batch]float64)(b.values.Row(l.width+i)), (*[batch]float64)(b.slopes.Row(l.width+i))
			for p := range z {
				if unit.Tanh {
					z[p], slopes[p] = unit.apply(z[p])
					continue
				}
				slopes[p] = (1+unit.Slope)/2 + math.Copysign(0.5, z[p])*(1-unit.Slope)
				z[p] *= slopes[p]
			}
		}
	}
	conditions := b.net.conditions()
	for p := range batch {
		b.scores[p], b.worst[p] = math.Inf(1), -1
	}
	for i, id := range conditions.ids {
		side := b.node.Sides[id]
		if !side.Assumed() {
			continue
		}
		ceiling := math.Inf(1)
		if !b.circuit.soft(id) {
			ceiling = 0
		}
		sign, tolerance := side.sign(), b.tolerance(i)
		for p, v := range b.values.Row(conditions.width + i) {
			if v = sign*v + tolerance; v < b.scores[p] && v < ceiling {
				b.scores[p], b.worst[p] = v, i
			}
		}
	}
}

// tolerance returns how far the value of the net's condition i may be off at a
// point from Optimize.
func (b *Bounder) tolerance(i int) float64 {
	return 4*b.conditionSlacks[i] + 1e-9*(b.peaks[2*i]+b.peaks[2*i+1])
}

// Roomy reports whether a score from Climb is positive beyond all tolerances.
func (b *Bounder) Roomy(score float64) bool {
	for i, id := range b.net.conditions().ids {
		if b.node.Sides[id].Assumed() && b.circuit.soft(id) && score <= 2*b.tolerance(i) {
			return false
		}
	}
	return true
}

// backward finds the gradient of each point's score.
func (b *Bounder) backward() {
	conditions := b.net.conditions()
	b.gradients.Reset(batch, conditions.rows.Stride)
	for p, i := range b.worst {
		if i >= 0 {
			sign, gradient := b.node.Sides[conditions.ids[i]].sign(), b.gradients.Row(p)
			for j, v := range conditions.rows.Row(i) {
				gradient[j] = sign * v
			}
		}
	}
	for k := len(b.net.layers) - 2; k >= 0; k-- {
		l := &b.net.layers[k]
		b.factors.Reshape(batch, len(l.ids))
		for p := range batch {
			gradient, factors := b.gradients.Row(p)[l.width:], b.factors.Row(p)
			for i := range factors {
				factors[i] = gradient[i] * b.slopes.Data[(l.width+i)*batch+p]
			}
		}
		kernel.MulAdd(b.gradients, b.factors, l.rows, batch, len(l.ids), l.rows.Stride)
	}
}

// advance moves each input by a share of its width. The running mean of the
// gradient's sign lets a point follow a ridge between two conditions.
func (b *Bounder) advance(stride float64) {
	box := b.node.Box
	for i := range box.Lower {
		x, momentum := b.values.Row(1+i), b.momentum.Row(i)
		for p := range x {
			momentum[p] /= 2
			if g := b.gradients.Row(p)[1+i]; g != 0 {
				momentum[p] += math.Copysign(0.5, g)
			}
			x[p] = box.Clamp(i, x[p]+stride*momentum[p]*(box.Upper[i]-box.Lower[i]))
		}
	}
}

// Measure evaluates the net's conditions at point. It calls visit with each one's
// number, its value and the tolerance on that.
func (b *Bounder) Measure(point []float64, visit func(id int, value, tolerance float64)) {
	for i, v := range point {
		b.values.Row(1 + i)[0] = v
	}
	b.forward()
	conditions := b.net.conditions()
	for i, id := range conditions.ids {
		visit(int(id), b.values.Row(conditions.width + i)[0], b.tolerance(i))
	}
}
