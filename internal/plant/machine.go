package plant

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/fault"
)

// A Machine follows one run in floats. It proves nothing.
//
// At each step, set the choices, call Decide, read the values, and call Advance.
type Machine struct {
	*Plant
	Step   int
	Values []float64 // of each node. A condition is 1 or 0

	all, moving []int
	fed, raw    []float64
	margins     []float64
	solves      int64 // how often this run has asked the exact engine for a choice
	source      rand.PCG
	rng         *rand.Rand
	integrator
}

// NewMachine returns one for one goroutine.
func (p *Plant) NewMachine() *Machine {
	m := &Machine{Plant: p, Values: make([]float64, p.plain), fed: make([]float64, len(p.fed)), margins: make([]float64, p.plain)}
	for id := p.Clock + 1; id < p.plain; id++ {
		if m.all = append(m.all, id); p.Nodes[id].Moving {
			m.moving = append(m.moving, id)
		}
	}
	m.prepare(p)
	m.rng = rand.New(&m.source)
	return m
}

// Begin starts a run, whose states the caller sets next.
func (m *Machine) Begin() {
	m.Step, m.Values[m.Clock], m.stride, m.extraSubsteps, m.solves = 0, 0, 1, 0, 0
}

// The errors of a run that cannot go on wrap these.
var (
	ErrUndefined = errors.New("a term is undefined")
	ErrEscapes   = fault.NoAnswer(errors.New("a run escapes to infinity"))
)

// Decide computes the step's outputs, and all that follows from them.
func (m *Machine) Decide() error {
	m.run(m.all)
	if m.IsUndefined(m.Partial) || slices.ContainsFunc(m.Outputs, func(c Column) bool { return math.IsNaN(m.Values[c.Node]) }) {
		return m.Undefined()
	}
	return nil
}

// IsUndefined reports whether one of the nodes is.
func (m *Machine) IsUndefined(nodes []int) bool {
	return slices.ContainsFunc(nodes, func(id int) bool { return math.IsNaN(m.Values[id]) })
}

// Undefined returns the error for the first term that is.
func (m *Machine) Undefined() error {
	what := "a term"
	for id, v := range slices.Backward(m.Values) {
		if source := m.sources[id]; math.IsNaN(v) && (source != "" || m.Nodes[id].Op == Raw) {
			what = cmp.Or(source, "the network")
		}
	}
	return fmt.Errorf("%w along a run: %s, %s", ErrUndefined, what, m.Where())
}

// Holds returns the truth of a condition.
func (m *Machine) Holds(condition int) bool { return m.Values[condition] == 1 }

// Margin tells by about how much a condition holds, or if negative, fails.
func (m *Machine) Margin(condition int) float64 { return m.margins[condition] }

func (m *Machine) run(nodes []int) {
	v := m.Values
	m.raw = nil
	for _, id := range nodes {
		switch n := &m.Nodes[id]; n.Op {
		case Sum:
			sum := n.Bias.Float
			for k, arg := range n.Args {
				sum += float64(n.Weights[k].Float * v[arg]) // unfused, so that a run is the same on every machine
			}
			v[id] = sum
		case Product:
			v[id] = v[n.Args[0]] * v[n.Args[1]]
		case Apply:
			v[id], _ = n.Kind.Estimate(v[n.Args[0]])
		case Maximum:
			v[id] = max(v[n.Args[0]], v[n.Args[1]])
		case If:
			v[id] = v[n.Args[2-int(v[n.Args[0]])]]
		case Raw:
			v[id] = m.output(n)
		case Positive:
			if v[id], m.margins[id] = 0, v[n.Args[0]]; v[n.Args[0]] > 0 {
				v[id] = 1
			}
		case Count:
			v[id], m.margins[id] = m.count(n)
		}
	}
}

func (m *Machine) output(n *Node) float64 {
	if m.raw == nil {
		for i, node := range n.Args {
			m.fed[i] = m.Values[node]
		}
		m.raw = m.Network.Raw(m.fed)
	}
	if n.Less >= 0 {
		return m.raw[n.N] - m.raw[n.Less]
	}
	return m.raw[n.N]
}

// count's margin is that of the last argument that is needed, or of the first that is too many.
func (m *Machine) count(n *Node) (truth, margin float64) {
	var few [8]float64
	holding, margins := 0, few[:0]
	for _, arg := range n.Args {
		holding, margins = holding+int(m.Values[arg]), append(margins, m.margins[arg])
	}
	if slices.Sort(margins); n.N > len(margins) {
		return 0, math.Inf(-1)
	}
	if margin = math.Inf(1); n.N > 0 {
		margin = margins[len(margins)-n.N]
	}
	if n.Most < len(margins) {
		margin = min(margin, -margins[len(margins)-1-n.Most])
	}
	if n.N <= holding && holding <= n.Most {
		truth = 1
	}
	return truth, margin
}

// Advance moves on to the next step. In continuous time, it passes through the given shares of
// the period, which ascend, and there calls look.
func (m *Machine) Advance(shares []float64, look func()) error {
	const farthest = 1e100
	for i, state := range m.States {
		m.next[i] = m.Values[state.Motion]
	}
	if m.Continuous {
		from := 0.0
		for _, share := range shares {
			if err := m.flow(from, share); err != nil {
				return err
			}
			m.run(m.moving)
			look()
			from = share
		}
		if err := m.flow(from, 1); err != nil {
			return err
		}
	}
	for i, state := range m.States {
		if !state.Flows && !(math.Abs(m.next[i]) < farthest) || !(math.Abs(m.Values[i]) < farthest) {
			return fmt.Errorf("%w: %s does, %s", ErrEscapes, state.Name, m.Where())
		}
	}
	for i, state := range m.States {
		if !state.Flows {
			m.Values[i] = m.next[i]
		}
	}
	m.Step++
	m.Values[m.Clock] = float64(m.Step)
	return nil
}
