package bounds

// A side proved with the help of a cut holds at the node's solutions, but not at
// every point of its box. Elsewhere the reduced net differs from the system, and may
// take a point for a solution that is none. The methods here compare the two.

// holdsAtRoot reports whether the system meets the assumed conditions at point.
func (c *Climber) holdsAtRoot(point []float64) bool {
	conditions := c.system.function.Raw(point)
	for i, id := range c.net.conditions().ids {
		side, k := c.node.Sides[id], int(id)-len(c.system.Units)
		if side.Assumed() && k >= 0 && side.sign()*conditions[k] < -2*c.tolerance(i) {
			return false
		}
	}
	return true
}

// Constrain makes an assumption of each proved side that point contradicts, and
// reports whether there is one. The node must then be bounded from the root.
func (s *System) Constrain(sides []Side, point []float64) (changed bool) {
	for id, z := range s.function.Arguments(point) {
		switch {
		case s.Units[id].Passive():
		case sides[id] == Above && z < 0:
			sides[id], changed = AssumedAbove, true
		case sides[id] == Below && z > 0:
			sides[id], changed = AssumedBelow, true
		}
	}
	return changed
}
