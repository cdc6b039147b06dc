package oblique

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Split returns the best rule with two leaves that it finds for a leaf's points, or nil if
// it finds none that parts them.
func (f *Fitter) Split(leaf *Node, points []*Point) *Node {
	type candidate struct {
		*Node
		loss float64
	}
	var candidates []candidate
	perCoefficient := 40
	if f.HasActions() { // the errors may be a small minority
		perCoefficient = 200
	}
	few := f.some(points, perCoefficient*f.width())
	for _, n := range f.stumps(leaf, few) {
		candidates = append(candidates, candidate{n, f.Total(n, few)})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.loss, b.loss) })
	var best candidate
	for _, c := range candidates[:min(len(candidates), 2)] {
		for range 2 {
			f.Refine(c.Node, few)
		}
		if c.loss = f.Total(c.Node, few); !c.IsLeaf() && (best.Node == nil || c.loss < best.loss) {
			best = c
		}
	}
	return best.Node
}

// Halve is the last resort after Split. It cuts one input about midway between the leaf's
// worst point and the point that is farthest from it, with a rule that is rounded already.
// It returns nil if all points are the same.
func (f *Fitter) Halve(leaf *Node, points []*Point) *Node {
	_, worst := f.Worst(leaf, points)
	axis, reach := 0, 0.0
	for _, p := range points {
		for j := range f.Axes {
			if d := p.X[j] - worst.X[j]; math.Abs(d) > math.Abs(reach) {
				axis, reach = j, d
			}
		}
	}
	if math.Abs(reach) <= 100*tie {
		return nil
	}
	n := f.cutNear(axis, worst.X[axis]+0.45*reach, 0.15*math.Abs(reach), points)
	then, otherwise := n.Divide(points)
	n.Then, n.Else = f.NewLeaf(then), f.NewLeaf(otherwise)
	return n
}

// Prune takes out each rule that saves no more than slack over a leaf, or over one of its sides.
func (f *Fitter) Prune(n *Node, points []*Point, slack float64) {
	if n.IsLeaf() {
		return
	}
	then, otherwise := n.Divide(points)
	f.Prune(n.Then, then, slack)
	f.Prune(n.Else, otherwise, slack)
	allowed := f.Total(n, points) + slack
	for _, simpler := range []*Node{f.NewLeaf(points), n.Then, n.Else} {
		if f.Total(simpler, points) <= allowed {
			*n = *simpler
			return
		}
	}
}

// stumps returns rough splits of some points.
func (f *Fitter) stumps(leaf *Node, points []*Point) (stumps []*Node) {
	if len(points) < 2 || len(f.Axes) == 0 {
		return nil
	}
	if f.HasActions() {
		return f.actionStumps(leaf, points)
	}
	const directions = 8
	for range directions {
		// A regression on random signs gives a direction that suits the shape of the cell.
		m := newMoments(f.width())
		for _, p := range points {
			m.add(p.X, 1, f.Rand.NormFloat64())
		}
		n, values := &Node{Rule: m.solve(nil)}, make([]float64, len(points))
		for i, p := range points {
			values[i] = floats.Dot(n.Rule, p.X)
		}
		slices.Sort(values)
		cut := int((0.2 + 0.6*f.Rand.Float64()) * float64(len(values)-1))
		n.Rule[len(f.Axes)] -= (values[cut] + values[cut+1]) / 2
		if then, otherwise := n.Divide(points); len(then) > 0 && len(otherwise) > 0 {
			n.Then, n.Else = f.roughLeaf(then, 2), f.roughLeaf(otherwise, 2)
			stumps = append(stumps, n)
		}
	}
	return stumps
}

// actionStumps sets the leaf's action against each of its closest rivals, along the
// direction that discriminates between them, and along one input.
func (f *Fitter) actionStumps(leaf *Node, points []*Point) (stumps []*Node) {
	const mostRivals = 4
	savings, rivals := make([]float64, f.Net.Outputs()), make([]int, f.Net.Outputs())
	for _, p := range points {
		savings[p.Action] -= f.cost(leaf, p)
	}
	floats.ArgsortStable(savings, rivals)
	for i, rival := range rivals[:min(len(rivals), mostRivals)] {
		if savings[i] == 0 {
			break
		}
		pair := Node{Then: &Node{Action: rival}, Else: &Node{Action: leaf.Action}}
		stakes, m := f.stakes(&pair, points), newMoments(f.width())
		for _, s := range stakes {
			m.add(s.x, max(s.gain, -s.gain), s.gain)
		}
		axis := make([]float64, f.width())
		axis[f.Rand.IntN(len(f.Axes))] = float64(2*f.Rand.IntN(2) - 1)
		for _, direction := range [][]float64{m.solve(nil), axis} {
			n := pair.Clone()
			n.Rule, _ = f.refitRule(placed(direction, stakes), stakes, nil)
			stumps = append(stumps, n)
		}
	}
	return stumps
}

// placed gives a rule the best constant that leaves points on both sides.
func placed(rule []float64, stakes []stake) []float64 {
	values, order := make([]float64, len(stakes)), make([]int, len(stakes))
	for i, s := range stakes {
		values[i] = -floats.Dot(rule, s.x)
	}
	floats.Argsort(values, order)
	var gain, most, shift float64
	for i, found := 0, false; i+1 < len(order); i++ {
		if gain += stakes[order[i]].gain; values[i] < values[i+1] && (!found || gain > most) {
			most, shift, found = gain, (values[i]+values[i+1])/2, true
		}
	}
	rule[len(rule)-1] += shift
	return rule
}

// Grow splits the leaf that gains most, again and again, until a subtree has so many leaves.
func (f *Fitter) Grow(root *Node, points []*Point, leaves int) {
	type bud struct {
		Cell
		split *Node
		gain  float64
	}
	var buds []bud
	consider := func(c Cell) {
		if loss := f.Total(c.Node, c.Points); loss > 0 && !f.Stop() {
			if split := f.Split(c.Node, c.Points); split != nil {
				buds = append(buds, bud{c, split, loss - f.Total(split, c.Points)})
			}
		}
	}
	count := root.Leaves()
	if count >= leaves {
		return
	}
	for _, c := range (Cell{Node: root, Points: points}).Cut(1) {
		consider(c)
	}
	for len(buds) > 0 {
		slices.SortStableFunc(buds, func(a, b bud) int { return cmp.Compare(a.gain, b.gain) })
		best := buds[len(buds)-1]
		buds, *best.Node = buds[:len(buds)-1], *best.split
		if count++; count == leaves {
			return
		}
		for _, c := range best.Children() {
			consider(c)
		}
	}
}

// Vary returns a changed copy of a subtree with at most so many leaves: a random rule
// gives way to one of its sides or to a leaf, and the tree grows back and is refined.
func (f *Fitter) Vary(root *Node, points []*Point, leaves int) *Node {
	root = root.Clone()
	for cuts := 1 + f.Rand.IntN(2); !root.IsLeaf() && (cuts > 0 || root.Leaves() > leaves); cuts-- {
		c := Cell{Node: root, Points: points}
		for rule := f.Rand.IntN(root.Leaves() - 1); rule > 0; { // counted in preorder
			if inThen := c.Then.Leaves() - 1; rule <= inThen {
				c, rule = c.Children()[0], rule-1
			} else {
				c, rule = c.Children()[1], rule-1-inThen
			}
		}
		switch f.Rand.IntN(3) {
		case 0:
			*c.Node = *c.Then
		case 1:
			*c.Node = *c.Else
		default:
			*c.Node = *f.NewLeaf(c.Points)
		}
		f.Refine(c.Node, c.Points)
	}
	f.Expand(root, points, leaves)
	return root
}

// Expand grows a subtree in stages, and refines it after each.
func (f *Fitter) Expand(root *Node, points []*Point, leaves int) {
	for goal := root.Leaves(); ; {
		goal = min(goal+1+goal/3, leaves)
		f.Grow(root, points, goal)
		if f.Refine(root, points); goal == leaves {
			break
		}
	}
	for range 2 {
		f.Refine(root, points)
	}
}
