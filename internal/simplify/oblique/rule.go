package oblique

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A stake is a point at which the two sides of a rule differ. Then saves gain over Else.
type stake struct {
	x    []float64
	gain float64
}

func (f *Fitter) stakes(n *Node, points []*Point) []stake {
	stakes := make([]stake, 0, len(points))
	for _, p := range points {
		if gain := f.cost(n.Else.leafAt(p), p) - f.cost(n.Then.leafAt(p), p); gain != 0 {
			stakes = append(stakes, stake{p.X, gain})
		}
	}
	f.charge(len(points), 4)
	return stakes
}

// tie is the margin within which floats cannot tell a point's side.
const tie = 1e-9

// regret is what a rule loses against the better side at each point. A tie loses too, so
// that no rounded rule comes to lie on the values of an integer input.
func (f *Fitter) regret(rule []float64, stakes []stake, margins []float64) (sum float64) {
	near := tie * floats.Norm(rule, 1)
	for i, s := range stakes {
		margin := floats.Dot(rule, s.x)
		if s.gain > 0 && !(margin > near) || s.gain < 0 && !(margin < -near) {
			sum += math.Abs(s.gain)
		}
		if margins != nil {
			margins[i] = margin
		}
	}
	f.charge(len(stakes), 1)
	return sum
}

// band returns the normal equations that regress the better side on the position, over
// about the given share of the points: those nearest to the rule. It returns their reach too.
func (f *Fitter) band(stakes []stake, margins []float64, share float64) (m moments, reach float64) {
	const looks, fewestPerCoefficient = 64, 6
	var distances []float64
	for i := 0; i < len(margins); i += 1 + len(margins)/looks {
		distances = append(distances, math.Abs(margins[i]))
	}
	slices.Sort(distances)
	share = max(share, float64(fewestPerCoefficient*f.width())/float64(len(stakes)))
	reach = 1.01 * distances[min(int(share*float64(len(distances))), len(distances)-1)]
	m, inside := newMoments(f.width()), 0
	for i, s := range stakes {
		if u := margins[i] / reach; u*u < 1 {
			force := s.gain * (1 - u*u) * (1 - u*u)
			m.add(s.x, math.Abs(force), force)
			inside++
		}
	}
	f.charge(inside, f.width()/2)
	return m, reach
}

// refitRule descends on a smoothed regret in ever narrower bands, and returns the best
// rule that it meets. Unlike logistic regression, this ignores points that are far wrong.
func (f *Fitter) refitRule(rule []float64, stakes []stake, fixed []bool) (best []float64, least float64) {
	if len(stakes) == 0 {
		return rule, 0
	}
	margins := make([]float64, len(stakes))
	best, least = rule, f.regret(rule, stakes, margins)
	const widest, narrowest, shrink = 0.6, 0.02, 0.6 // shares of the points
	for share := widest * (0.5 + f.Rand.Float64()); share > narrowest && least > 0; share *= shrink {
		m, reach := f.band(stakes, margins, share)
		rule = floats.AddScaledTo(slices.Clone(rule), rule, reach, m.solve(fixed))
		if fixed == nil {
			floats.Scale(1/floats.Norm(rule, 2), rule)
		}
		if regret := f.regret(rule, stakes, margins); regret < least {
			best, least = rule, regret
		}
	}
	return best, least
}

// Refine makes one pass of alternating optimisation over a subtree. A rule with an empty
// side is taken out.
func (f *Fitter) Refine(n *Node, points []*Point) {
	if f.Stop() {
		return
	}
	if n.IsLeaf() {
		f.refitLeaf(n, points, 2)
		return
	}
	stakes := f.stakes(n, points)
	rule, regret := f.refitRule(n.Rule, stakes, nil)
	for _, crease := range f.creases(n, points) {
		if less := f.regret(crease, stakes, nil); less < regret {
			rule, regret = crease, less
		}
	}
	n.Rule = rule
	n.Decimals = nil
	then, otherwise := n.Divide(points)
	f.Refine(n.Then, then)
	f.Refine(n.Else, otherwise)
	n.dropIdleRule(len(then), len(otherwise))
}

// creases returns the planes in which the formulas of a rule's two leaves meet, or the scores
// of their actions. A network is continuous, so the best rule is often one of those.
func (f *Fitter) creases(n *Node, points []*Point) (rules [][]float64) {
	if !n.Then.IsLeaf() || !n.Else.IsLeaf() {
		return nil
	}
	add := func(rule []float64, sign float64) {
		if size := math.Copysign(floats.Norm(rule, 2), sign); size != 0 {
			floats.Scale(1/size, rule)
			rules = append(rules, rule)
		}
	}
	for k, form := range n.Then.Formula {
		rule := floats.SubTo(slices.Clone(form), form, n.Else.Formula[k])
		add(rule, floats.Dot(rule, n.Rule))
	}
	// A high power leaves all the weight on a few points, too few for refitRule to place a plane.
	if f.HasActions() && f.Power > 1 {
		add(f.lead(n.Then.Action, n.Else.Action, points), 1)
	}
	return rules
}

// lead fits a form to how far one action's score is above another's, best where they are close.
func (f *Fitter) lead(action, rival int, points []*Point) []float64 {
	m := newMoments(f.width())
	for _, p := range points {
		lead := p.Y[rival] - p.Y[action]
		weight := 1 / (f.Unit + math.Abs(lead))
		m.add(p.X, weight, weight*lead)
	}
	f.charge(len(points), f.width()/2)
	return m.solve(nil)
}

// dropIdleRule takes the numbers of points on the two sides.
func (n *Node) dropIdleRule(then, otherwise int) {
	switch sameAction := n.Then.IsLeaf() && n.Else.IsLeaf() && n.Then.Action >= 0 && n.Then.Action == n.Else.Action; {
	case then == 0:
		*n = *n.Else
	case otherwise == 0 || sameAction:
		*n = *n.Then
	}
}
