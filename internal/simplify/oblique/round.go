package oblique

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/exact"
	"eqtree/internal/simplified"
)

// mostDigits are kept even where more would be better.
const mostDigits = 12

// A rounding fixes the coefficients of a form one by one, each at the shortest decimal
// that is good enough. Those that are still free make up for it, by least squares.
type rounding struct {
	*Frame
	form     []float64
	fixed    []bool
	decimals []float64 // over the inputs, for the fixed coefficients
	moments  moments   // of the points that matter
	// accept returns a form that is good enough, or nil. It may improve the free coefficients.
	accept func(form []float64, fixed []bool) []float64
}

func (f *Fitter) newRounding(form []float64, m moments, accept func([]float64, []bool) []float64) *rounding {
	return &rounding{f.Frame, form, make([]bool, f.width()), make([]float64, f.Inputs+1), m, accept}
}

// try fixes coefficient j at a value in the user's units, if that is accepted or forced.
// The constant must come last.
func (r *rounding) try(j int, value float64, force bool) bool {
	n, form := r.width(), slices.Clone(r.form)
	column := r.Inputs
	if j < len(r.Axes) {
		column, form[j] = r.Axes[j].Input, value*r.Axes[j].Spread
	} else {
		form[j] += value - r.constant()
	}
	for i := range n {
		r.moments.pull[i] = (r.form[j] - form[j]) * r.moments.square[min(i, j)*n+max(i, j)]
	}
	r.fixed[j] = true
	floats.Add(form, r.moments.solve(r.fixed))
	if better := r.accept(form, r.fixed); better != nil {
		form = better
	} else if !force {
		r.fixed[j] = false
		return false
	}
	r.form, r.decimals[column] = form, value
	return true
}

// constant returns that of the form over the inputs.
func (r *rounding) constant() float64 {
	c := r.form[len(r.Axes)]
	for j, a := range r.Axes {
		c -= r.form[j] / a.Spread * a.Centre
	}
	return c
}

// open lists the free coefficients of inputs, the smallest first.
func (r *rounding) open() (order []int) {
	for j := range r.Axes {
		if !r.fixed[j] {
			order = append(order, j)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(math.Abs(r.form[i]), math.Abs(r.form[j])) })
	return order
}

func (r *rounding) dropTerms() {
	for _, j := range r.open() {
		r.try(j, 0, false)
	}
}

func (r *rounding) shorten(j int, value float64) {
	for digits := 1; !r.try(j, finite(exact.Significant(finite(value), digits)), digits == mostDigits); digits++ {
	}
}

func finite(v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	return v
}

func (r *rounding) finish() simplified.Form {
	for _, j := range slices.Backward(r.open()) {
		r.shorten(j, r.form[j]/r.Axes[j].Spread)
	}
	if last := len(r.Axes); !r.try(last, 0, false) {
		r.shorten(last, r.constant())
	}
	return Decimals(r.decimals)
}

// Decimals returns the shortest decimal of each float.
func Decimals(values []float64) []*big.Rat {
	decimals := make([]*big.Rat, len(values))
	for i, v := range values {
		decimals[i] = exact.Shortest(v)
	}
	return decimals
}

// cutNear returns a rule on one axis, at a short decimal within some play of a coordinate,
// and on none of the points.
func (f *Fitter) cutNear(axis int, coordinate, play float64, points []*Point) *Node {
	a := f.Axes[axis]
	rule, decimals := make([]float64, f.width()), make([]float64, f.Inputs+1)
	rule[axis], decimals[a.Input] = 1, 1
	for digits := 1; digits <= 17; digits++ {
		cut := exact.Significant(a.Centre+coordinate*a.Spread, digits)
		at := (cut - a.Centre) / a.Spread
		rule[len(f.Axes)], decimals[f.Inputs] = -at, -cut
		if math.Abs(at-coordinate) <= play && !slices.ContainsFunc(points, func(p *Point) bool { return math.Abs(p.X[axis]-at) <= tie }) {
			break
		}
	}
	return &Node{Rule: rule, Decimals: []simplified.Form{Decimals(decimals)}}
}

// RoundRule drops terms of a rule and shortens the rest, while that adds at most slack to
// the loss. The input that sways it most gets the coefficient ±1.
func (f *Fitter) RoundRule(n *Node, points []*Point, slack float64) {
	stakes, m := f.stakes(n, points), newMoments(f.width())
	margins := make([]float64, len(stakes))
	allowed := f.regret(n.Rule, stakes, margins) + slack
	if len(stakes) > 0 {
		m, _ = f.band(stakes, margins, 0.1)
	}
	refit := true
	r := f.newRounding(n.Rule, m, func(rule []float64, fixed []bool) []float64 {
		regret := f.regret(rule, stakes, nil)
		if refit && regret > allowed && !f.Stop() {
			rule, regret = f.refitRule(rule, stakes, fixed)
		}
		if regret > allowed {
			return nil
		}
		return rule
	})
	r.dropTerms()
	refit = false
	if open := r.open(); len(open) > 0 {
		j := slices.MaxFunc(open, func(i, j int) int {
			return cmp.Compare(math.Abs(r.form[i])*f.Axes[i].Sway, math.Abs(r.form[j])*f.Axes[j].Sway)
		})
		if size := math.Abs(r.form[j]); size > 0 {
			r.form = floats.ScaleTo(slices.Clone(r.form), f.Axes[j].Spread/size, r.form)
			r.try(j, math.Copysign(1, r.form[j]), true)
		}
	}
	n.Decimals = []simplified.Form{r.finish()}
	n.Rule = r.form
}

// RoundLeaf drops terms of a leaf's formulas and shortens the rest, while the leaf stays good enough.
func (f *Fitter) RoundLeaf(leaf *Node, points []*Point, good func(*Node) bool) {
	if leaf.Decimals = nil; f.HasActions() {
		return
	}
	m := newMoments(f.width())
	for _, p := range points {
		m.add(p.X, 1, 0)
	}
	for k := range leaf.Formula {
		with := func(form []float64) [][]float64 { return slices.Replace(slices.Clone(leaf.Formula), k, k+1, form) }
		r := f.newRounding(leaf.Formula[k], m, func(form []float64, _ []bool) []float64 {
			if !f.Stop() && !good(&Node{Formula: with(form)}) {
				return nil
			}
			return form
		})
		r.dropTerms()
		leaf.Decimals = append(leaf.Decimals, r.finish())
		leaf.Formula = with(r.form)
	}
}
