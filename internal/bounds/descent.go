package bounds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"eqtree/internal/kernel"
)

// This file lowers the dual bound by gradient descent on the slopes of the hinges' lines and
// on the weights of the conditions, as α- and β-CROWN do. It approaches the optimum of the
// linear program, and a step costs only two passes over the net. Each step's bound is
// computed by certify, so nothing here has to be right about rounding.

const (
	// largestProgram is in rows times columns. Below it, the simplex is as fast, and exact.
	largestProgram = 30_000
	// A node takes descentSteps from its parent's parameters, and twice as many from scratch. The
	// rates are shares of a slope's range, and of the weight that would make a condition dominate.
	descentSteps                     = 20
	slopeRate, weightRate, rateDecay = 0.3, 0.03, 0.93
)

// A descent holds the parameters: for each open unit, where its line through the kink lies
// between the hinge's two slopes, and then the weight of each condition.
type descent struct {
	parameters, best []float64
	gradient, rates  []float64
	mean, meanSquare []float64 // of the gradient, as in Adam
	columns          []float64 // their values where the bound is attained
	nonzero          []int
	nonzeroFactors   []float64
}

// PrefersDescent reports whether Descend suits the node better than the thorough program,
// whose every pivot costs as much as a step.
func (o *Optimizer) PrefersDescent() bool {
	return len(o.ranges)*(len(o.ranges)+o.system.Inputs) > largestProgram && len(o.pairs) == 0 &&
		!slices.ContainsFunc(o.ranges, func(r Range) bool { return o.system.Units[r.Unit].Shape != Kink })
}

// Descend improves on the last Optimize, which did not refute a node that prefers descent. It starts
// from the node's Tuning, and leaves a new one there.
func (o *Optimizer) Descend(point []float64) Verdict {
	if len(o.binding) == 0 {
		return Verdict{Margin: math.Inf(1)}
	}
	steps, least, rate := descentSteps, o.bound, 1.0
	if o.startDescent(); o.node.Tuning == nil {
		steps *= 2
	}
	for step := 1; ; step++ {
		o.certifyParameters(o.parameters)
		if o.bound < least {
			least = o.bound
			copy(o.best, o.parameters)
		}
		if least < 0 || step == steps || o.stop() {
			break
		}
		o.differentiate()
		o.step(step, rate)
		rate *= rateDecay
	}
	o.certifyParameters(o.best)
	o.differentiate()
	copy(point, o.columns[1:])
	o.node.Tuning = slices.Repeat([]float32{-1}, len(o.node.Sides))
	for k, parameter := range o.best {
		o.node.Tuning[o.ownerOf(k)] = float32(parameter)
	}
	return o.verdict()
}

// ownerOf returns the unit or the condition that parameter k belongs to.
func (o *Optimizer) ownerOf(k int) int32 {
	if k < len(o.ranges) {
		return o.ranges[k].Unit
	}
	return o.net.conditions().ids[k-len(o.ranges)]
}

func (o *Optimizer) startDescent() {
	units := len(o.ranges)
	o.best, o.rates = o.best[:0], o.rates[:0]
	for _, r := range o.ranges {
		o.best, o.rates = append(o.best, max(0, math.Copysign(1, r.Lower+r.Upper))), append(o.rates, slopeRate)
	}
	// The bound scales with all weights together, so that of the heaviest soft condition stays as it is.
	heaviest := o.binding[len(o.binding)-1]
	spread := func(i int) float64 { return o.peaks[2*i] + o.peaks[2*i+1] + tiny }
	soft := func(i int) bool { return o.system.soft(o.net.conditions().ids[i]) }
	for _, i := range o.binding {
		if soft(i) == soft(heaviest) && o.weights[i]*spread(i) > o.weights[heaviest]*spread(heaviest) {
			heaviest = i
		}
	}
	o.best, o.rates = append(o.best, o.weights...), append(o.rates, make([]float64, len(o.weights))...)
	for _, i := range o.binding {
		if i != heaviest {
			o.rates[units+i] = weightRate * o.weights[heaviest] * spread(heaviest) / spread(i)
		}
	}
	o.parameters = append(o.parameters[:0], o.best...)
	for k := 0; k < len(o.parameters) && o.node.Tuning != nil; k++ {
		if inherited := float64(o.node.Tuning[o.ownerOf(k)]); inherited >= 0 && o.rates[k] > 0 {
			o.parameters[k] = inherited
		}
	}
	n := len(o.parameters)
	o.gradient, o.mean, o.meanSquare = kernel.Zeros(o.gradient, n), kernel.Zeros(o.mean, n), kernel.Zeros(o.meanSquare, n)
}

func (o *Optimizer) certifyParameters(parameters []float64) {
	copy(o.weights, parameters[len(o.ranges):])
	o.shares = parameters[:len(o.ranges)]
	o.certify(true)
	o.shares = nil
}

// lineOf returns the slope and the intercept of the line that replaces open hinge u, given its
// coefficient, and whether that is a line through the kink.
func (o *Optimizer) lineOf(u int, weight, share float64) (slope, intercept float64, free bool) {
	left, z := o.unit(u).Slope, &o.ranges[u]
	if weight*(1-left) <= 0 {
		return left + share*(1-left), 0, true
	}
	slope = (z.Upper - left*z.Lower) / (z.Upper - z.Lower)
	return slope, (1 - slope) * z.Upper, false
}

// differentiate runs the lines forward from the corner at which the last bound is attained.
// A parameter's effect on the bound is its effect on the sum there.
func (o *Optimizer) differentiate() {
	conditions, box := o.net.conditions(), o.node.Box
	o.columns = kernel.Zeros(o.columns, conditions.width)
	o.columns[0] = 1
	for i, lower := range box.Lower {
		if o.columns[1+i] = lower; o.form[1+i] > 0 {
			o.columns[1+i] = box.Upper[i]
		}
	}
	for _, l := range o.net.hidden() {
		for i := range l.ids {
			column := l.width + i
			u, weight, z := column-o.column(0), o.form[column], floats.Dot(l.rows.Row(i)[:l.width], o.columns[:l.width])
			slope, intercept, free := o.lineOf(u, weight, o.parameters[u])
			if o.columns[column], o.gradient[u] = slope*z+intercept, 0; free {
				o.gradient[u] = weight * (1 - o.unit(u).Slope) * z
			}
		}
	}
	for _, i := range o.binding {
		o.gradient[len(o.ranges)+i] = o.node.Sides[conditions.ids[i]].sign() * floats.Dot(conditions.rows.Row(i)[:conditions.width], o.columns)
	}
}

// step is that of Adam, with a short memory.
func (o *Optimizer) step(count int, rate float64) {
	const memory, squareMemory = 0.7, 0.95
	rate *= math.Sqrt(1-math.Pow(squareMemory, float64(count))) / (1 - math.Pow(memory, float64(count)))
	for k, g := range o.gradient {
		o.mean[k] += (1 - memory) * (g - o.mean[k])
		o.meanSquare[k] += (1 - squareMemory) * (g*g - o.meanSquare[k])
		moved := o.parameters[k] - rate*o.rates[k]*o.mean[k]/(math.Sqrt(o.meanSquare[k])+tiny)
		if k < len(o.ranges) {
			moved = min(moved, 1)
		}
		if o.parameters[k] = 0; moved > 0 {
			o.parameters[k] = moved
		}
	}
}

// addRows adds the multiples of a layer's rows to the sum. Many are zero.
func (o *Optimizer) addRows(l *layer, factors []float64) {
	o.nonzero, o.nonzeroFactors = o.nonzero[:0], o.nonzeroFactors[:0]
	for i, factor := range factors[:len(l.ids)] {
		if factor != 0 {
			o.nonzero, o.nonzeroFactors = append(o.nonzero, i), append(o.nonzeroFactors, factor)
		}
	}
	kernel.Gather(o.form[:l.rows.Stride], o.nonzeroFactors, o.nonzero, l.rows)
}
