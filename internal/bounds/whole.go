package bounds

import (
	"eqtree/internal/expr"
	"eqtree/internal/kernel"
)

// This file lets a Climber run the system's own function. That needs no bounds, and where
// most units are open it has far fewer weights than a reduced net, whose rows are dense.

// NewWholeClimber returns a climber that needs no Bounder. It ignores the sides of units.
func NewWholeClimber(s *System, stop func() bool) *Climber {
	conditions := layer{width: 1 + s.function.Columns()}
	for k := range s.softness {
		conditions.ids = append(conditions.ids, int32(len(s.Units)+k))
	}
	zeros := make([]float64, 2*len(s.softness))
	return &Climber{whole: true, enclosure: &enclosure{system: s, stop: stop, net: &Net{[]layer{conditions}}, conditionSlacks: zeros, peaks: zeros}}
}

// Aim tells a whole climber which node to climb in.
func (c *Climber) Aim(node *Node) { c.node = node }

func (c *Climber) forwardWhole() {
	f, first := c.system.function, 0
	for _, end := range f.Layers {
		for id := first; id < end; id++ {
			c.evaluate(c.column(id), &f.Nodes[id].Argument)
		}
		for id := first; id < end; id++ {
			c.activate(&c.system.Units[id], c.column(id), c.column(id)+1)
		}
		first = end
	}
	for k := range f.Results {
		c.evaluate(c.column(len(f.Nodes)+k), &f.Results[k])
	}
}

// evaluate sets a column to a's value at each point.
func (c *Climber) evaluate(column int, a *expr.Affine) {
	z, columns := c.columns.Row(column), c.columns.At(1, 0)
	for p := range z {
		z[p] = a.Bias
	}
	if a.Index != nil {
		kernel.Gather(z, a.Weights, a.Index, columns)
		return
	}
	kernel.MulAdd(c.columns.At(column, 0), kernel.Matrix{Data: a.Weights}, columns.At(a.First, 0), 1, len(a.Weights), batch)
}

func (c *Climber) backwardWhole() {
	f := c.system.function
	c.factors.Reset(f.Columns(), batch) // the slope of each point's score along each column
	pass := func(slopes [batch]float64, a *expr.Affine) {
		switch {
		case slopes == [batch]float64{}:
		case a.Index != nil:
			kernel.Scatter(c.factors, a.Weights, a.Index, slopes[:])
		default:
			kernel.MulAdd(c.factors.At(a.First, 0), kernel.Matrix{Data: a.Weights, Stride: 1}, kernel.Matrix{Data: slopes[:], Stride: batch}, len(a.Weights), 1, batch)
		}
	}
	for p, k := range c.worst {
		if k >= 0 {
			var slopes [batch]float64
			slopes[p] = c.node.Sides[len(f.Nodes)+k].sign()
			pass(slopes, &f.Results[k])
		}
	}
	for id := len(f.Nodes) - 1; id >= 0; id-- {
		value := f.Inputs() + id
		if c.system.Units[id].Shape == Factor {
			value-- // that of its product
		}
		slopes := [batch]float64(c.factors.Row(value))
		for p, slope := range c.slopes.Row(c.column(id)) {
			slopes[p] *= slope
		}
		pass(slopes, &f.Nodes[id].Argument)
	}
	c.gradients.Reshape(batch, 1+f.Inputs())
	for i := range f.Inputs() {
		for p, slope := range c.factors.Row(i) {
			c.gradients.Row(p)[1+i] = slope
		}
	}
}
