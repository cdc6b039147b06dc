package bounds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/bounds/dualsimplex"
	"eqtree/internal/kernel"
)

// An Optimizer finds good multipliers for the dual bound by linear programming: it
// maximizes the least value of the soft conditions, subject to the others.
type Optimizer struct {
	*enclosure
	dual
	descent
	joint        jointBound
	tableau      dualsimplex.Tableau
	origin, span []float64 // column j is origin[j] + span[j]·variable j
	facets       []facet   // the first rows of the tableau
	binding      []int     // the conditions that make the other rows, and the objective
	scales       []float64 // by which each row was multiplied
	multipliers  []float64
	solution     []float64
	scaled       []float64
	spread       float64 // how much the weighted conditions vary over the node
}

// NewOptimizer returns an optimizer of the node that b has last bounded.
func NewOptimizer(b *Bounder) *Optimizer { return &Optimizer{enclosure: &b.enclosure} }

// A Verdict is what Optimize learns of a node.
type Verdict struct {
	Refuted bool    // rigorous: no point of the node meets the assumed sides
	Tie     bool    // the bound is too close to zero for floating point to settle
	Margin  float64 // an estimate of the most room that the soft conditions can have
	// Gaps is what the offsets of the units' lines add to the bound. A line through a kink has none.
	Gaps   float64
	Excess float64 // about how many times too loose a joint bound on pairs is, or 0 without one
}

// Optimize bounds the assumed conditions jointly, and stores the most promising
// input in point. If thorough, it finds the best line for every unit too, at a
// cost that is cubic in their number.
func (o *Optimizer) Optimize(thorough bool, point []float64) Verdict {
	conditions := o.net.conditions()
	o.weights, o.passed = kernel.Zeros(o.weights, len(conditions.ids)), kernel.Zeros(o.passed, len(o.ranges))
	anySoft := o.collectAssumed()
	if len(o.binding) == 0 {
		for i := range point {
			point[i] = o.node.Box.At(i).Middle()
		}
		o.certify(false)
		return Verdict{Margin: math.Inf(1)}
	}
	scale := o.load(thorough, anySoft)
	status := o.tableau.Solve(-1e-7, o.stop)
	o.readMultipliers(status, scale, anySoft)
	o.solution = kernel.Zeros(o.solution, 1+len(point))
	o.tableau.Point(o.solution)
	for i := range point {
		point[i] = o.node.Box.At(i).Clamp(o.origin[1+i] + o.span[1+i]*o.solution[1+i])
		if o.solution[1+i] >= 1 {
			point[i] = o.node.Box.Upper[i]
		}
	}
	o.certify(thorough)
	verdict := o.verdict()
	if !verdict.Refuted && !thorough {
		verdict.Refuted, verdict.Excess = o.refutedJointly()
	}
	return verdict
}

// verdict judges the last bound.
func (o *Optimizer) verdict() Verdict {
	o.spread = 0
	for i, w := range o.weights {
		o.spread += w * (o.peaks[2*i] + o.peaks[2*i+1])
	}
	// The simplex may miss a true tie by its tolerances. But with curves, exact
	// arithmetic can do little that a finer split does not do faster.
	inaccuracy := 1e-9 * o.spread
	if slices.ContainsFunc(o.ranges, func(r Range) bool { return !o.system.Units[r.Unit].HasSides() }) {
		inaccuracy = 1e-13 * o.spread
	}
	return Verdict{Refuted: o.bound < 0, Tie: o.bound <= 16*o.noise+inaccuracy, Margin: o.bound, Gaps: floats.Sum(o.losses)}
}

// collectAssumed lists the assumed conditions, with the soft one that has the
// least room last, and reports whether there is a soft one. If not, all count as
// soft.
func (o *Optimizer) collectAssumed() (anySoft bool) {
	o.binding = o.binding[:0]
	tightest, least := 0, math.Inf(1)
	for i, id := range o.net.conditions().ids {
		if side := o.node.Sides[id]; side.Assumed() {
			soft, peak := o.system.soft(id), o.peaks[formIndex(i, side)]
			if soft && !anySoft || soft == anySoft && peak < least {
				tightest, least, anySoft = len(o.binding), peak, soft
			}
			o.binding = append(o.binding, i)
		}
	}
	if last := len(o.binding) - 1; last > 0 {
		o.binding[tightest], o.binding[last] = o.binding[last], o.binding[tightest]
	}
	return anySoft
}

// load fills the tableau, and returns the factor on the objective. With g the
// last condition, the objective is g - s for one more variable s ≥ 0, and every
// other soft condition must reach that.
func (o *Optimizer) load(thorough, anySoft bool) (scale float64) {
	o.listColumns(thorough)
	columns, last := len(o.origin), len(o.binding)-1
	o.tableau.Reset(len(o.facets)+last, columns)
	o.tableau.Unbound(columns)
	o.scales = kernel.Zeros(o.scales, len(o.facets)+last)
	o.loadFacets()
	objective := o.tableau.Objective()
	o.loadCondition(objective, o.binding[last], thorough)
	scale = normalize(objective)
	objective[columns] = -1
	for k, i := range o.binding[:last] {
		r := len(o.facets) + k
		row := o.tableau.Row(r)
		o.loadCondition(row, i, thorough)
		if !anySoft || o.system.soft(o.net.conditions().ids[i]) {
			for j, v := range objective {
				row[j] -= v / scale
			}
		}
		o.scales[r] = normalize(row)
	}
	o.startFromLines()
	return scale
}

func (o *Optimizer) listColumns(thorough bool) {
	columns := o.values[:1+o.system.Inputs]
	if o.origin, o.span, o.facets = o.origin[:0], o.span[:0], o.facets[:0]; thorough {
		columns = o.values
		for u := range o.ranges {
			o.listFacets(u)
		}
	}
	for _, values := range columns {
		o.origin, o.span = append(o.origin, values.Lower), append(o.span, values.Upper-values.Lower)
	}
}

func (o *Optimizer) loadCondition(row []float64, i int, thorough bool) {
	conditions := o.net.conditions()
	side, row := o.node.Sides[conditions.ids[i]], row[:len(o.origin)]
	if thorough {
		o.rescale(row, conditions.rows.Row(i), side.sign())
		row[0] += o.conditionSlacks[i]
	} else {
		o.rescale(row, o.forms.Row(formIndex(i, side)), 1)
	}
}

// rescale writes sign·row over the program's variables, and returns how much it
// varies.
func (o *Optimizer) rescale(to, row []float64, sign float64) (size float64) {
	constant, origin, span := 0.0, o.origin[:len(to)], o.span[:len(to)]
	for j, v := range row[:len(to)] {
		to[j] = sign * v * span[j]
		constant += v * origin[j]
		size += math.Abs(to[j])
	}
	to[0] = sign * constant
	return size
}

func normalize(row []float64) (scale float64) {
	size := tiny
	for _, v := range row {
		size += math.Abs(v)
	}
	scale = 1 / size
	for j := range row {
		row[j] *= scale
	}
	return scale
}

// startFromLines pivots to the basis that back-substitution would choose, from
// which few steps remain. Each unit's first two facets lie above and below it.
func (o *Optimizer) startFromLines() {
	for r := len(o.facets) - 1; r >= 0; r-- {
		u := o.facets[r].unit
		if r > 0 && o.facets[r-1].unit == u {
			continue
		}
		column := o.column(u)
		if cost := o.tableau.Objective()[column]; cost > 0 {
			o.tableau.Pivot(r, column, r)
		} else if band := o.bands[u]; cost < 0 && math.Abs(band.slope-band.slopeGap) > rounding {
			o.tableau.Pivot(r+1, column, r)
		}
	}
}

// readMultipliers turns the tableau's multipliers into weights and κ.
func (o *Optimizer) readMultipliers(status dualsimplex.Status, scale float64, anySoft bool) {
	o.multipliers = kernel.Zeros(o.multipliers, len(o.scales))
	o.tableau.Multipliers(o.multipliers)
	rest := 1.0
	if status == dualsimplex.Infeasible {
		rest, scale = 0, 1
	}
	for r, y := range o.multipliers {
		y *= o.scales[r] / scale
		if r < len(o.facets) {
			f := &o.facets[r]
			if o.passed[f.unit] += y * f.slope; f.partner != 0 {
				o.passed[f.unit+1] += y * f.partner
			}
			continue
		}
		i := o.binding[r-len(o.facets)]
		o.weights[i] = y
		if !anySoft || o.system.soft(o.net.conditions().ids[i]) {
			rest -= y
		}
	}
	o.weights[o.binding[len(o.binding)-1]] = max(rest, 0)
}

// Involved reports whether the last bound makes use of the value of open unit u,
// counted as in Ranges, and whether of its pre-activation.
func (o *Optimizer) Involved(u int) (value, argument bool) {
	const negligible = 1e-12
	least := negligible * o.spread / o.ranges[u].Magnitude()
	return math.Abs(o.form[o.column(u)]) > least, math.Abs(o.passed[u]) > least
}
