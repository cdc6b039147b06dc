package bounds

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
	"eqtree/internal/unit"
)

// batch points are evaluated at once, for about the price of one.
const batch = kernel.Block

// A Climber looks for a point that meets the assumed sides. It is plain floating
// point: whatever it finds must be confirmed.
type Climber struct {
	*enclosure
	whole     bool // it runs the system's function, and its net only lists the conditions
	factors   kernel.Matrix
	columns   kernel.Matrix // a row for each column of the net, and each condition; a column for each point
	slopes    kernel.Matrix
	gradients kernel.Matrix // a row for each point
	momentum  kernel.Matrix
	candidate []float64
	scores    [batch]float64
	worst     [batch]int // the condition that sets the score
}

// NewClimber returns a climber on the node that b has last bounded.
func NewClimber(b *Bounder) *Climber { return &Climber{enclosure: &b.enclosure} }

// Climb improves point by projected gradient ascent from it and from random
// starts, and returns its score: the least value of a soft or violated
// condition, which is not negative if the point may be a solution. With no steps
// it only scores the starts.
func (c *Climber) Climb(point []float64, steps int, rng *rand.Rand) float64 {
	box, conditions := c.node.Box, c.net.conditions()
	c.columns.Reset(conditions.width+len(conditions.ids), batch)
	c.slopes.Reset(conditions.width, batch)
	c.momentum.Reset(len(point), batch)
	for p := range batch {
		c.columns.Data[p] = 1
	}
	for i, v := range point {
		starts, random := c.columns.Row(1+i), rng.Uint64()
		starts[0] = v
		for p := 1; p < batch; p++ {
			// Rare solutions tend to lie on faces, so a third of the draws overshoot.
			share := float64(uint8(random>>(8*p)))/170 - 0.25
			starts[p] = box.At(i).Clamp(box.Lower[i] + share*(box.Upper[i]-box.Lower[i]))
		}
	}
	best, stride := math.Inf(-1), 0.25
	for step := 0; ; step++ {
		c.forward()
		if p := floats.MaxIdx(c.scores[:]); c.scores[p] > best {
			c.candidate = c.candidate[:0]
			for i := range point {
				c.candidate = append(c.candidate, c.columns.Row(1 + i)[p])
			}
			score := c.scores[p]
			if score >= 0 && !c.whole && !c.holdsAtRoot(c.candidate) {
				score = -tiny
			}
			if score > best {
				best = score
				copy(point, c.candidate)
			}
		}
		if step == steps || math.IsInf(best, 1) || c.stop() {
			return best
		}
		c.backward()
		c.advance(stride)
		stride *= 1 - 5/float64(steps+5)
	}
}

func (c *Climber) forwardReduced() {
	clear(c.columns.Data[(1+c.system.Inputs)*batch:])
	for k := range c.net.layers {
		l := &c.net.layers[k]
		if len(l.ids) > 0 {
			kernel.MulAdd(c.columns.At(l.width, 0), l.rows, c.columns, len(l.ids), l.width, batch)
		}
		if k == len(c.net.layers)-1 {
			break
		}
		for i, next := 0, 0; i < len(l.ids); i = next {
			u := &c.system.Units[l.ids[i]]
			for next = i + 1; u.Shape == Curve && next < len(l.ids) && c.system.Units[l.ids[next]].Kind == u.Kind; {
				next++
			}
			c.activate(u, l.width+i, l.width+next)
		}
	}
}

// forward evaluates the net at the points, and scores them.
func (c *Climber) forward() {
	if c.whole {
		c.forwardWhole()
	} else {
		c.forwardReduced()
	}
	conditions := c.net.conditions()
	for p := range batch {
		c.scores[p], c.worst[p] = math.Inf(1), -1
	}
	for i, id := range conditions.ids {
		side := c.node.Sides[id]
		if !side.Assumed() {
			continue
		}
		ceiling := math.Inf(1)
		if !c.system.soft(id) {
			ceiling = 0
		}
		sign, tolerance := side.sign(), c.tolerance(i)
		for p, v := range c.columns.Row(conditions.width + i) {
			if v = sign*v + tolerance; v < c.scores[p] && v < ceiling {
				c.scores[p], c.worst[p] = v, i
			}
		}
	}
}

// activate turns the arguments in some columns into values and slopes. Only curves of one
// kind come several at a time.
func (c *Climber) activate(u *Unit, column, end int) {
	z, slopes := (*[batch]float64)(c.columns.Row(column)), (*[batch]float64)(c.slopes.Row(column))
	switch u.Shape {
	case Kink:
		sides := [2]float64{1, u.Slope}
		for p := range z {
			slopes[p] = sides[math.Float64bits(z[p])>>63]
			z[p] *= slopes[p]
		}
	case Jump, Curve:
		unit.EstimateAll(u.Kind, c.columns.Data[column*batch:end*batch], c.slopes.Data[column*batch:end*batch])
	case Product:
		y, factorSlopes := c.columns.Row(column+1), c.slopes.Row(column+1)
		for p, x := range z {
			z[p], y[p], slopes[p], factorSlopes[p] = x*y[p], 0, y[p], x
		}
	case Factor:
	}
}

// tolerance returns how far the value of the net's condition i may be off at a
// point from Optimize.
func (c *Climber) tolerance(i int) float64 {
	return 4*c.conditionSlacks[i] + 1e-9*(c.peaks[2*i]+c.peaks[2*i+1])
}

// Roomy reports whether a score from Climb is positive beyond all tolerances.
func (c *Climber) Roomy(score float64) bool {
	for i, id := range c.net.conditions().ids {
		if c.node.Sides[id].Assumed() && c.system.soft(id) && score <= 2*c.tolerance(i) {
			return false
		}
	}
	return true
}

// backward finds the gradient of each point's score.
func (c *Climber) backward() {
	if c.whole {
		c.backwardWhole()
		return
	}
	conditions := c.net.conditions()
	c.gradients.Reset(batch, conditions.rows.Stride)
	for p, i := range c.worst {
		if i >= 0 {
			sign, gradient := c.node.Sides[conditions.ids[i]].sign(), c.gradients.Row(p)
			for j, v := range conditions.rows.Row(i) {
				gradient[j] = sign * v
			}
		}
	}
	for k := len(c.net.layers) - 2; k >= 0; k-- {
		l := &c.net.layers[k]
		c.factors.Reshape(batch, len(l.ids))
		for p := range batch {
			gradient, factors := c.gradients.Row(p)[l.width:], c.factors.Row(p)
			for i := range factors {
				factors[i] = gradient[i] * c.slopes.Data[(l.width+i)*batch+p]
			}
		}
		kernel.MulAdd(c.gradients, c.factors, l.rows, batch, len(l.ids), l.rows.Stride)
	}
}

// advance moves each input by a share of its width. The running mean of the
// gradient's sign lets a point follow a ridge between two conditions.
func (c *Climber) advance(stride float64) {
	box := c.node.Box
	for i := range box.Lower {
		x, momentum := c.columns.Row(1+i), c.momentum.Row(i)
		for p := range x {
			momentum[p] /= 2
			if g := c.gradients.Row(p)[1+i]; g != 0 {
				momentum[p] += math.Copysign(0.5, g)
			}
			x[p] = box.At(i).Clamp(x[p] + stride*momentum[p]*(box.Upper[i]-box.Lower[i]))
		}
	}
}

// Measure evaluates the net's conditions at point. It calls visit with each one's
// number, its value and the tolerance on that.
func (c *Climber) Measure(point []float64, visit func(id int, value, tolerance float64)) {
	for i, v := range point {
		c.columns.Row(1 + i)[0] = v
	}
	c.forward()
	conditions := c.net.conditions()
	for i, id := range conditions.ids {
		visit(int(id), c.columns.Row(conditions.width + i)[0], c.tolerance(i))
	}
}
