package bounds

import (
	"math"
	"slices"

	"eqtree/internal/bounds/dualsimplex"
	"eqtree/internal/kernel"
)

// program finds good multipliers for the dual bound by linear programming: it
// maximizes the least value of the soft conditions, subject to the others.
type program struct {
	tableau      dualsimplex.Tableau
	origin, span []float64 // column j is origin[j] + span[j]·variable j
	cuts         []cut     // the first rows of the tableau
	binding      []int     // the conditions that make the other rows, and the objective
	scales       []float64 // by which each row was multiplied
	multipliers  []float64
	solution     []float64
	scaled       []float64
	blame        []float64
	spread       float64 // how much the weighted conditions vary over the node
}

// A cut is the row weight·unit(z) - slope·z ≤ its maximum.
type cut struct {
	unit          int
	weight, slope float64
}

// A Verdict is what Optimize learns of a node.
type Verdict struct {
	Refuted bool    // rigorous: no point of the node meets the assumed sides
	Tie     bool    // the bound is too close to zero for floating point to settle
	Margin  float64 // an estimate of the most room that the soft conditions can have
}

// Optimize bounds the assumed conditions jointly, and stores the most promising
// input in point. If thorough, it finds the best line for every unit too, at a
// cost that is cubic in their number.
func (b *Bounder) Optimize(thorough bool, point []float64) Verdict {
	conditions := b.net.conditions()
	b.weights, b.passed = kernel.Zeros(b.weights, len(conditions.ids)), kernel.Zeros(b.passed, len(b.ranges))
	anySoft := b.collectAssumed()
	if len(b.binding) == 0 {
		for i := range point {
			point[i] = b.node.Box.Lower[i]/2 + b.node.Box.Upper[i]/2
		}
		b.certify(false)
		return Verdict{Margin: math.Inf(1)}
	}
	scale := b.load(thorough, anySoft)
	status := b.tableau.Solve(-1e-7, b.stop)
	b.readMultipliers(status, scale, anySoft)
	b.solution = kernel.Zeros(b.solution, 1+len(point))
	b.tableau.Point(b.solution)
	for i := range point {
		point[i] = b.node.Box.Clamp(i, b.origin[1+i]+b.span[1+i]*b.solution[1+i])
		if b.solution[1+i] >= 1 {
			point[i] = b.node.Box.Upper[i]
		}
	}
	b.certify(thorough)
	b.spread = 0
	for i, w := range b.weights {
		b.spread += w * (b.peaks[2*i] + b.peaks[2*i+1])
	}
	// The simplex may miss a true tie by its tolerances. But with tanh, exact
	// arithmetic can do little that a finer split does not do faster.
	inaccuracy := 1e-9 * b.spread
	if slices.ContainsFunc(b.ranges, func(r Range) bool { return b.circuit.Units[r.Unit].Tanh }) {
		inaccuracy = 1e-13 * b.spread
	}
	return Verdict{Refuted: b.bound < 0, Tie: b.bound <= 16*b.noise+inaccuracy, Margin: b.bound}
}

// collectAssumed lists the assumed conditions, with the soft one that has the
// least room last, and reports whether there is a soft one. If not, all count as
// soft.
func (b *Bounder) collectAssumed() (anySoft bool) {
	b.binding = b.binding[:0]
	tightest, least := 0, math.Inf(1)
	for i, id := range b.net.conditions().ids {
		if side := b.node.Sides[id]; side.Assumed() {
			soft, peak := b.circuit.soft(id), b.peaks[formIndex(i, side)]
			if soft && !anySoft || soft == anySoft && peak < least {
				tightest, least, anySoft = len(b.binding), peak, soft
			}
			b.binding = append(b.binding, i)
		}
	}
	if last := len(b.binding) - 1; last > 0 {
		b.binding[tightest], b.binding[last] = b.binding[last], b.binding[tightest]
	}
	return anySoft
}

// load fills the tableau, and returns the factor on the objective. With g the
// last condition, the objective is g - s for one more variable s ≥ 0, and every
// other soft condition must reach that.
func (b *Bounder) load(thorough, anySoft bool) (scale float64) {
	b.listColumns(thorough)
	columns, last := len(b.origin), len(b.binding)-1
	b.tableau.Reset(len(b.cuts)+last, columns)
	b.tableau.Unbound(columns)
	b.scales = kernel.Zeros(b.scales, len(b.cuts)+last)
	b.loadCuts()
	objective := b.tableau.Objective()
	b.loadCondition(objective, b.binding[last], thorough)
	scale = normalize(objective)
	objective[columns] = -1
	for k, i := range b.binding[:last] {
		r := len(b.cuts) + k
		row := b.tableau.Row(r)
		b.loadCondition(row, i, thorough)
		if !anySoft || b.circuit.soft(b.net.conditions().ids[i]) {
			for j, v := range objective {
				row[j] -= v / scale
			}
		}
		b.scales[r] = normalize(row)
	}
	b.startFromLines()
	return scale
}

func (b *Bounder) listColumns(thorough bool) {
	box := b.node.Box
	b.origin, b.span, b.cuts = append(b.origin[:0], 1), append(b.span[:0], 0), b.cuts[:0]
	for i, lower := range box.Lower {
		b.origin, b.span = append(b.origin, lower), append(b.span, box.Upper[i]-lower)
	}
	if !thorough {
		return
	}
	for u, r := range b.ranges {
		unit := b.circuit.Units[r.Unit]
		lower, upper := unit.values(r)
		b.origin, b.span = append(b.origin, lower), append(b.span, upper-lower)
		below, above := unit.slopes(r)
		b.cuts = append(b.cuts, cut{u, 1, above})
		switch {
		case unit.Tanh:
			_, left := unit.apply(r.Lower)
			_, right := unit.apply(r.Upper)
			b.cuts = append(b.cuts, cut{u, -1, -below}, cut{u, 1, left}, cut{u, -1, -left},
				cut{u, 1, right}, cut{u, -1, -right}, cut{u, 0, 1}, cut{u, 0, -1})
		case unit.Slope == 0: // the variable's lower end is the other line
			b.cuts = append(b.cuts, cut{u, -1, -1})
		case unit.Slope < 1:
			b.cuts = append(b.cuts, cut{u, -1, -below}, cut{u, -1, below - 1 - unit.Slope})
		default:
			b.cuts = append(b.cuts, cut{u, -1, -below}, cut{u, 1, 1 + unit.Slope - above})
		}
	}
}

func (b *Bounder) loadCuts() {
	firstUnit, r := 1+b.circuit.Inputs, 0
	b.scaled = kernel.Zeros(b.scaled, len(b.origin))
	for k := 0; r < len(b.cuts); k++ {
		l := &b.net.layers[k]
		z := b.scaled[:l.width]
		for i, id := range l.ids {
			column := l.width + i
			u := column - firstUnit
			size := b.rescale(z, l.rows.Row(i), 1)
			for ; r < len(b.cuts) && b.cuts[r].unit == u; r++ {
				c, row := b.cuts[r], b.tableau.Row(r)
				scale := 1 / (math.Abs(c.slope)*size + math.Abs(c.weight)*b.span[column] + tiny)
				for j, v := range z {
					row[j] = scale * c.slope * v
				}
				row[0] += scale * (b.circuit.Units[id].excess(c.weight, c.slope, b.ranges[u]) - c.weight*b.origin[column])
				row[column], b.scales[r] = -scale*c.weight*b.span[column], scale
			}
		}
	}
}

func (b *Bounder) loadCondition(row []float64, i int, thorough bool) {
	conditions := b.net.conditions()
	side, row := b.node.Sides[conditions.ids[i]], row[:len(b.origin)]
	if thorough {
		b.rescale(row, conditions.rows.Row(i), side.sign())
		row[0] += b.conditionSlacks[i]
	} else {
		b.rescale(row, b.forms.Row(formIndex(i, side)), 1)
	}
}

// rescale writes sign·row over the program's variables, and returns how much it
// varies.
func (b *Bounder) rescale(to, row []float64, sign float64) (size float64) {
	constant, origin, span := 0.0, b.origin[:len(to)], b.span[:len(to)]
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
// which few steps remain. Each unit's first two cuts lie above and below it.
func (b *Bounder) startFromLines() {
	for r := len(b.cuts) - 1; r >= 0; r-- {
		u := b.cuts[r].unit
		if r > 0 && b.cuts[r-1].unit == u {
			continue
		}
		column := 1 + b.circuit.Inputs + u
		if cost := b.tableau.Objective()[column]; cost > 0 {
			b.tableau.Pivot(r, column, r)
		} else if band := b.bands[u]; cost < 0 && math.Abs(band.slope-band.slopeGap) > rounding {
			b.tableau.Pivot(r+1, column, r)
		}
	}
}

// readMultipliers turns the tableau's multipliers into weights and κ.
func (b *Bounder) readMultipliers(status dualsimplex.Status, scale float64, anySoft bool) {
	b.multipliers = kernel.Zeros(b.multipliers, len(b.scales))
	b.tableau.Multipliers(b.multipliers)
	rest := 1.0
	if status == dualsimplex.Infeasible {
		rest, scale = 0, 1
	}
	for r, y := range b.multipliers {
		y *= b.scales[r] / scale
		if r < len(b.cuts) {
			b.passed[b.cuts[r].unit] += y * b.cuts[r].slope
			continue
		}
		i := b.binding[r-len(b.cuts)]
		b.weights[i] = y
		if !anySoft || b.circuit.soft(b.net.conditions().ids[i]) {
			rest -= y
		}
	}
	b.weights[b.binding[len(b.binding)-1]] = max(rest, 0)
}

// Involved reports whether the last bound makes use of the value of open unit u,
// counted as in Ranges, and whether of its pre-activation.
func (b *Bounder) Involved(u int) (value, argument bool) {
	const negligible = 1e-12
	least := negligible * b.spread / b.ranges[u].magnitude()
	return math.Abs(b.form[1+b.circuit.Inputs+u]) > least, math.Abs(b.passed[u]) > least
}
