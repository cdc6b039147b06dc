// Package flow takes sets of states through the steps of a closed loop, rigorously. A set is
// a zonotope within a box. Where a decision differs across it, it is divided.
package flow

import (
	"math"

	"eqtree/internal/interval"
	"eqtree/internal/plant"
	"eqtree/internal/unit"
	"eqtree/internal/zonotope"
)

// A value is a number over a set of states. The form keeps its correlations, and the interval
// what a form cannot: that a clipped value stays within its limits, or that a counter is exact.
type value struct {
	zonotope.Form
	interval.Interval
}

// newValue narrows the interval by the form.
func newValue(f zonotope.Form, values interval.Interval) value {
	if values.Lower == values.Upper {
		return ball(values)
	}
	both := values.Meet(f.Range())
	if both.Lower > both.Upper { // only an empty set has such a value
		both = values
	}
	if !(2*f.Slack < both.Width()) {
		f = zonotope.Ball(both)
	}
	return value{f, both}
}

func ball(values interval.Interval) value { return value{zonotope.Ball(values), values} }

// An evaluator computes the nodes of a plant at one instant, each when it is first needed.
type evaluator struct {
	*plant.Plant
	space *zonotope.Space
	pass  *zonotope.Pass
	// deciding is set at a step. Errors then get symbols, and a test on the states may fork.
	deciding bool

	values []value
	taken  []int // the argument that a Maximum or an If equals throughout, or -1
	stamps []int // the instant at which each was computed
	now    int
	flags  []int // the instant at which a condition got its indicator for a value
	passed int   // the instant of the last pass through the network

	undefined bool // a term may be
	logic
}

func newEvaluator(p *plant.Plant, space *zonotope.Space) *evaluator {
	n := len(p.Nodes)
	return &evaluator{Plant: p, space: space, values: make([]value, n), taken: make([]int, n), stamps: make([]int, n), flags: make([]int, n), logic: logic{truths: make([]truth, n)}}
}

// begin forgets all values.
func (e *evaluator) begin() {
	e.now++
	e.undefined, e.cuts, e.used = false, e.cuts[:0], 0
}

func (e *evaluator) set(id int, v value) { e.values[id], e.stamps[id] = v, e.now }

func (e *evaluator) value(id int) *value {
	if e.stamps[id] != e.now {
		v := e.compute(id, &e.Nodes[id])
		if e.undefined = e.undefined || !v.IsFinite(); e.deciding && e.Nodes[id].Op != plant.Sum {
			v.Form = e.space.Share(v.Form)
		}
		e.set(id, v)
	}
	return &e.values[id]
}

func (e *evaluator) compute(id int, n *plant.Node) value {
	switch n.Op {
	case plant.Sum:
		return e.sum(n)
	case plant.Product:
		x, y := e.value(n.Args[0]), e.value(n.Args[1])
		return newValue(e.space.Multiply(&x.Form, &y.Form), x.TightTimes(y.Interval))
	case plant.Apply:
		z := e.value(n.Args[0])
		if !z.IsFinite() || !n.Kind.Defined(z.Interval) {
			break
		} else if z.Weights == nil && z.Lower < z.Upper {
			return ball(n.Kind.Enclose(z.Interval))
		}
		return newValue(e.space.Apply(n.Kind, &z.Form, z.Interval), n.Kind.Enclose(z.Interval))
	case plant.Maximum:
		return e.maximum(id, n)
	case plant.If:
		return e.choose(id, n)
	case plant.Raw:
		return e.output(n)
	}
	return ball(interval.Whole())
}

func (e *evaluator) sum(n *plant.Node) value {
	for _, arg := range n.Args { // they may add symbols
		e.value(arg)
	}
	sum, values := e.space.Sum(n.Bias.Float), n.Bias.Range
	for k, arg := range n.Args {
		x := &e.values[arg]
		sum.Add(n.Weights[k].Float, &x.Form)
		values = values.TightPlus(n.Weights[k].Range.TightTimes(x.Interval))
	}
	return newValue(sum.Form(), values)
}

func (e *evaluator) difference(x, y *value) value {
	return newValue(e.space.Combine(1, &x.Form, -1, &y.Form), x.TightPlus(y.Negated()))
}

// maximum is x + relu(y - x).
func (e *evaluator) maximum(id int, n *plant.Node) value {
	x, y := e.value(n.Args[0]), e.value(n.Args[1])
	lead := e.difference(y, x)
	switch e.taken[id] = -1; {
	case lead.Upper <= 0:
		e.taken[id] = n.Args[0]
		return *x
	case lead.Lower >= 0:
		e.taken[id] = n.Args[1]
		return *y
	case !lead.IsFinite():
		return lead
	}
	excess := e.space.Apply(unit.ReLU, &lead.Form, lead.Interval)
	return newValue(e.space.Combine(1, &x.Form, 1, &excess), interval.Interval{Lower: max(x.Lower, y.Lower), Upper: max(x.Upper, y.Upper)})
}

// choose forks where the arms are far apart. Where they may meet, it covers both.
func (e *evaluator) choose(id int, n *plant.Node) value {
	test := n.Args[0]
	if e.truth(test) == maybe && e.deciding && e.Nodes[test].OnStates && !e.mayMeet(n) {
		e.decide(test)
	}
	if t := e.truth(test); t != maybe {
		e.taken[id] = n.Args[2-int(t)]
		return *e.value(e.taken[id])
	}
	x, y := e.value(n.Args[1]), e.value(n.Args[2])
	gap := e.difference(x, y)
	flag := e.indicator(test)
	extra := e.space.Multiply(&flag, &gap.Form)
	e.taken[id] = -1
	return newValue(e.space.Combine(1, &y.Form, 1, &extra), x.Hull(y.Interval))
}

// indicator returns a form that is 1 where an open condition holds, and else 0. At a step, all
// that depends on one condition shares its symbol.
func (e *evaluator) indicator(id int) zonotope.Form {
	half := zonotope.Ball(interval.Interval{Upper: 1})
	if !e.deciding {
		return half
	} else if e.flags[id] != e.now {
		e.flags[id], e.values[id].Form = e.now, e.space.Share(half)
	}
	return e.values[id].Form
}

// mayMeet looks only at arms that can be computed without a decision or a risk.
func (e *evaluator) mayMeet(n *plant.Node) bool {
	if e.Nodes[n.Args[1]].Guarded || e.Nodes[n.Args[2]].Guarded {
		return false
	}
	gap := e.difference(e.value(n.Args[1]), e.value(n.Args[2]))
	return math.Abs(gap.Centre) <= gap.Radius()
}

func (e *evaluator) output(n *plant.Node) value {
	if e.passed != e.now {
		inputs := make([]zonotope.Form, len(n.Args))
		for i, arg := range n.Args {
			inputs[i] = e.value(arg).Form
		}
		if !e.pass.Forward(inputs) {
			return ball(interval.Whole())
		}
		e.passed = e.now
	}
	limits := interval.Whole()
	if n.Less < 0 {
		limits = e.Limits[n.N]
	}
	return newValue(e.pass.Output(n.N, n.Less), limits)
}
