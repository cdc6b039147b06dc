package plant

import (
	"fmt"
	"math"
)

// The Runge-Kutta pair of Dormand and Prince, of orders 5 and 4. The last stage is at the result.
var (
	stageTimes   = [7]float64{0, 1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1}
	stageWeights = [7][]float64{
		{},
		{1.0 / 5},
		{3.0 / 40, 9.0 / 40},
		{44.0 / 45, -56.0 / 15, 32.0 / 9},
		{19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
		{9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
		{35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84},
	}
	errorWeights = [7]float64{71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40}
)

// integrator is the scratch space for the flow between two steps.
type integrator struct {
	// Tolerance is the error of a substep, relative to the state.
	Tolerance float64

	extraSubsteps  int64 // of this run, beyond those that StepWork allows for
	flowing, rates []int // the states, and the nodes that their rates need
	next, origin   []float64
	stages         [7][]float64
	stride         float64
}

func (g *integrator) prepare(p *Plant) {
	roots := append([]int{}, p.Flowing...)
	for i, state := range p.States {
		if state.Flows {
			g.flowing, roots = append(g.flowing, i), append(roots, state.Motion)
		}
	}
	for _, id := range p.Cone(func(n *Node) bool { return n.Moving }, roots...) {
		if p.Nodes[id].Moving {
			g.rates = append(g.rates, id)
		}
	}
	g.Tolerance, g.next, g.origin = 1e-11, make([]float64, len(p.States)), make([]float64, len(g.flowing))
	for k := range g.stages {
		g.stages[k] = make([]float64, len(g.flowing))
	}
}

// ExtraWork returns about how many microseconds more than StepWork says the run has taken. Near a
// jump or a blow-up, or where few choices are left, that is nearly all.
func (m *Machine) ExtraWork() int64 {
	const perSolve = 500 // with the draws that have failed before it
	return m.extraSubsteps*int64(4+len(m.rates))/10 + perSolve*m.solves
}

// flow integrates between two shares of the period.
func (m *Machine) flow(from, to float64) error {
	// A rate that jumps back and forth, as friction does at rest, allows no small error. So after
	// many substeps, or fewer that get nowhere, they keep a least length and may err by more.
	const (
		finest, exacting   = 0x1p-40, 4000
		coarsest, mostlyOK = 0x1p-14, 1e-3
		crawl, sliding     = 0x1p-20, 200
		chatter            = 0.1
		usual              = 8
	)
	least, allowed := finest, mostlyOK
	for substeps, crawls := 0, 0; from < to; substeps++ {
		if substeps >= usual {
			m.extraSubsteps++
		}
		if crawls++; m.stride > crawl {
			crawls = 0
		}
		if crawls == sliding && least == finest { // a search, with its looser tolerance, takes longer ones
			least, allowed = max(coarsest, min(4e6*m.Tolerance, 0x1p-8)), chatter
		} else if substeps > exacting {
			least = max(least, coarsest)
		}
		h := min(max(m.stride, least), to-from)
		err := m.substep(from, h)
		switch {
		case err <= m.Tolerance || h <= least && err <= allowed:
			from = min(from+h, to)
		case h <= min(least, coarsest) && m.IsUndefined(m.Flowing):
			return m.Undefined()
		default:
			for k, i := range m.flowing {
				m.Values[i] = m.origin[k]
			}
			if h <= least && least > coarsest {
				least = max(least/4, coarsest)
			} else if h <= least {
				return fmt.Errorf("%w, or is too stiff to follow, %s", ErrEscapes, m.Where())
			}
		}
		if factor := 0.9 * math.Pow(m.Tolerance/err, 0.2); !(factor >= 1) {
			m.stride = h * max(math.Min(factor, 0.9), 0.2)
		} else {
			m.stride = min(max(m.stride, h*min(factor, 5)), 1)
		}
		if math.IsNaN(m.stride) {
			m.stride = h / 4
		}
	}
	m.Values[m.Clock] = float64(m.Step) + to
	return nil
}

// substep moves the states on, and estimates the relative error of that.
func (m *Machine) substep(at, h float64) (worst float64) {
	for k, i := range m.flowing {
		m.origin[k] = m.Values[i]
	}
	for s, weights := range stageWeights {
		for k, i := range m.flowing {
			rate := 0.0
			for r, w := range weights {
				rate += w * m.stages[r][k]
			}
			m.Values[i] = m.origin[k] + h*rate
		}
		m.Values[m.Clock] = float64(m.Step) + at + h*stageTimes[s]
		if m.run(m.rates); m.IsUndefined(m.Flowing) {
			return math.Inf(1)
		}
		for k, i := range m.flowing {
			m.stages[s][k] = m.Values[m.States[i].Motion]
		}
	}
	for k, i := range m.flowing {
		err := 0.0
		for s, w := range errorWeights {
			err += w * m.stages[s][k]
		}
		const smallest = 1e-2 // a state near 0 has an absolute error
		worst = max(worst, math.Abs(h*err)/(smallest+min(math.Abs(m.origin[k]), math.Abs(m.Values[i]))))
	}
	return worst
}
