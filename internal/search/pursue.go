package search

import (
	"math"
	"math/big"

	"eqtree/internal/circuit"
	"eqtree/internal/exact"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/invariants"
	"eqtree/solver"
)

const decisionsPerSolve = 4

// pursue follows up a point that seems to meet the node's assumed sides. It
// confirms a solution, or splits on what the point overlooks: an alternative of
// the formula, or an integer. It is not done if the point is a near miss.
func (w *worker) pursue(n *node, tie bool) (first, second *node, done bool) {
	literal, open, missed := w.chooseLiteral(n)
	// A point with no room to spare is rarely a solution, and if it is, it will be met
	// again at a tie.
	roomy := !missed && w.climber.Roomy(w.climber.Climb(w.point, firstSteps, w.rng))
	if roomy || !missed && (tie || n.depth == 0) {
		if w.tryNear(n, roomy); w.finished() {
			return nil, nil, true
		}
	}
	if open {
		// The solver learns from conflicts, which this search does not.
		if n.decisions.length()%decisionsPerSolve == decisionsPerSolve-1 && w.refuted(n) {
			return nil, nil, true
		}
		second = n.fork()
		n.decide(literal)
		second.decide(literal.Not())
		return n, second, true
	}
	for i, x := range w.point {
		if w.Variables[w.free[i]].Integer && math.Abs(x-math.Round(x)) > 1e-9 {
			first, second = w.splitInput(n, i, x)
			return first, second, true
		}
	}
	if !roomy {
		return nil, nil, false
	}
	// Either no float meets the invariants, or nothing at all does.
	w.snap(n)
	return nil, nil, w.finished() || w.impossible(n)
}

func (w *worker) chooseLiteral(n *node) (literal circuit.Literal, open, missed bool) {
	w.scores = n.truth.NewScores(w.scores)
	score := func(atom int, value, tolerance float64) {
		if !n.truth.Known(atom) {
			w.scores[circuit.LiteralOf(atom, true)], w.scores[circuit.LiteralOf(atom, false)] = value+tolerance, tolerance-value
		}
	}
	w.climber.Measure(w.point, func(id int, value, tolerance float64) {
		if k := id - len(w.system.Units); k >= 0 {
			score(w.conditions[k], value, tolerance)
		}
	})
	for _, l := range w.limits {
		score(l.node, l.sign*w.point[l.input]-l.threshold, 0)
	}
	return w.propagator.Choose(n.truth, w.scores)
}

// tryNear tries w.point, and if that is roomy, first short decimals that lie well
// inside the box.
func (w *worker) tryNear(n *node, roomy bool) {
	shares := []float64{0x1p-7, 0x1p-15, 0}
	if !roomy {
		shares = shares[2:]
	}
	for _, share := range shares {
		for i, x := range w.point {
			lower, upper := n.Box.Lower[i], n.Box.Upper[i]
			step := share * (upper - lower)
			x = min(max(x, lower+step), upper-step)
			switch {
			case w.Variables[w.free[i]].Integer:
				x = math.Round(w.point[i])
			case math.Nextafter(lower, upper) == upper: // one exact value, rounded both ways
				x = shortestIn(lower, upper)
			case share > 0:
				x = shortestIn(x-step/2, x+step/2)
			}
			w.trial[i] = x
		}
		if w.try(w.valuesAt(w.trial)); w.finished() {
			return
		}
	}
}

// shortestIn returns a float in the interval that has a short decimal.
func shortestIn(lower, upper float64) float64 {
	if lower <= 0 && 0 <= upper {
		return 0
	}
	for digits := range 16 {
		x := exact.Significant(lower/2+upper/2, digits+1)
		if lower <= x && x <= upper {
			return x
		}
	}
	return lower
}

// valuesAt returns values for all variables, of which the free ones matter.
func (g *program) valuesAt(point []float64) []*big.Rat {
	values := make([]*big.Rat, len(g.Variables))
	for v := range values {
		values[v] = new(big.Rat)
	}
	for i, v := range g.free {
		// The box is rounded outward, so its ends lie just outside the variable's.
		switch variable := g.Variables[v]; {
		case variable.Lower != nil && (variable.Threshold || problem.Rat(point[i]).Cmp(variable.Lower) < 0):
			values[v] = variable.Lower
		case variable.Upper != nil && problem.Rat(point[i]).Cmp(variable.Upper) > 0:
			values[v] = variable.Upper
		default:
			values[v] = exact.Shortest(point[i])
		}
	}
	g.Pin(values)
	return values
}

func (w *worker) try(values []*big.Rat) {
	w.task.work++
	w.Pin(values)
	w.task.found, w.task.err = w.confirm(w.ctx, values[:len(w.Variables)])
}

// impossible reports whether the formula cannot be met in the node's box, whatever
// the network does, or else whether the solver's point ended the task.
func (w *worker) impossible(n *node) bool {
	return w.solve(w.Spec(0), w.assumptions(n)) == nil || w.finished()
}

// snap looks for an exact solution very close to w.point, for when equations
// leave no float that is one.
func (w *worker) snap(n *node) {
	const reach = 1e-7
	values := w.valuesAt(w.point)
	e := encodeAround(w.ctx, w.program, values)
	formulas := []*invariants.Formula{w.Formula, e.outputs()}
	for i, v := range w.free {
		x := w.point[i]
		step := reach * (math.Abs(x) + n.Box.Upper[i] - n.Box.Lower[i])
		formulas = append(formulas, problem.Within(invariants.Var(v), problem.Rat(x-step), problem.Rat(x+step)))
	}
	for id, v := range w.variables {
		if !w.system.Units[id].Final || w.system.Curved && w.Dependence(problem.Variable.IsCurved)(invariants.Var(v)) {
			continue
		}
		z, _ := e.argument(id).Eval(e.values).Float64()
		z = min(max(z, -farthest), farthest)
		step := 100 * reach * (1 + math.Abs(z))
		formulas = append(formulas, e.curveWithin(id, interval.Interval{Lower: z - step, Upper: z + step}))
	}
	w.solve(e.spec(), formulas)
}

// solve returns a model of the formulas, after trying it as a solution, or nil.
func (w *worker) solve(spec *invariants.Spec, formulas []*invariants.Formula) *solver.Model {
	w.task.work += exactWork
	model, err := solver.Solve(w.ctx, spec, formulas...)
	if w.task.err = err; model == nil || err != nil {
		return nil
	}
	w.try(model.Values)
	return model
}
