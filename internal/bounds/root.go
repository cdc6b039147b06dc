package bounds

import "gonum.org/v1/gonum/floats"

// A side proved with the help of a cut holds at the node's solutions, but not at
// every point of its box. Elsewhere the reduced net differs from the circuit, and
// can flatter a point. The methods here compare the two.

// evaluate estimates the pre-activation of every unit, and every condition.
func (c *Circuit) evaluate(point []float64) []float64 {
	columns := append(append(make([]float64, 0, 1+len(point)+len(c.Units)), 1), point...)
	rows := make([]float64, 0, len(c.Units)+len(c.Soft))
	for _, l := range c.Root.layers {
		for i, id := range l.ids {
			row := l.rows.Row(i)
			z := row[0] + floats.Dot(row[l.first:l.width], columns[l.first:l.width])
			if rows = append(rows, z); int(id) < len(c.Units) {
				value, _ := c.Units[id].apply(z)
				columns = append(columns, value)
			}
		}
	}
	return rows
}

// holdsAtRoot reports whether the circuit meets the assumed conditions at point.
func (b *Bounder) holdsAtRoot(point []float64) bool {
	rows := b.circuit.evaluate(point)
	for i, id := range b.net.conditions().ids {
		if side := b.node.Sides[id]; side.Assumed() && int(id) >= len(b.circuit.Units) && side.sign()*rows[id] < -2*b.tolerance(i) {
			return false
		}
	}
	return true
}

// Constrain makes an assumption of each proved side that point contradicts, and
// reports whether there is one. The node must then be bounded from the root.
func (c *Circuit) Constrain(sides []Side, point []float64) (changed bool) {
	for id, z := range c.evaluate(point)[:len(c.Units)] {
		switch {
		case c.Units[id].Slope == 1:
		case sides[id] == Above && z < 0:
			sides[id], changed = AssumedAbove, true
		case sides[id] == Below && z > 0:
			sides[id], changed = AssumedBelow, true
		}
	}
	return changed
}
