package oblique

import "math"

// Overgrow grows a small tree to several times so many leaves, and cuts it back. Growing alone
// never takes a rule that pays only through those below it.
func (f *Fitter) Overgrow(root *Node, points []*Point, leaves int) {
	const times = 3
	f.Grow(root, points, times*leaves)
	for f.Refine(root, points); root.Leaves() > leaves; f.Refine(root, points) {
		weakest, simpler, _ := f.weakestLink(Cell{Node: root, Points: points})
		*weakest = *simpler
	}
	f.Expand(root, points, leaves)
}

// weakestLink returns the rule that saves the least loss for each leaf that it takes, as in CART's
// pruning, with the side that would replace it.
func (f *Fitter) weakestLink(c Cell) (weakest, simpler *Node, saving float64) {
	if saving = math.Inf(1); c.IsLeaf() {
		return nil, nil, saving
	}
	loss := f.Total(c.Node, c.Points)
	for _, n := range []*Node{c.Then, c.Else} {
		if own := (f.Total(n, c.Points) - loss) / float64(c.Leaves()-n.Leaves()); weakest == nil || own < saving {
			weakest, simpler, saving = c.Node, n, own
		}
	}
	for _, child := range c.Children() {
		if rule, side, own := f.weakestLink(child); own < saving {
			weakest, simpler, saving = rule, side, own
		}
	}
	return weakest, simpler, saving
}
