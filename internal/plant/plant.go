// Package plant puts a closed loop in the form that its engines work on: one straight-line
// program for a control step, over the states, what is chosen, and the network's outputs.
// It also runs that program, in floats and at exact points.
package plant

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"eqtree/internal/display"
	"eqtree/internal/expr"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/invariants"
	"eqtree/network"
)

// An Op tells how a node gets its value.
type Op uint8

// The last two are conditions, and the others numbers.
const (
	Given    Op = iota // a state, a choice or the clock
	Sum                // Bias plus each argument times its weight
	Product            // of two arguments
	Apply              // Kind, to one argument
	Maximum            // of two arguments
	If                 // the second argument if the first holds, and else the third
	Raw                // the network's result N, less its result Less unless that is negative
	Positive           // its argument is
	Count              // from N to Most of its arguments hold
)

// A Node is one value. Its arguments are earlier nodes.
type Node struct {
	Op            Op
	Args          []int
	Weights       []Number
	Bias          Number
	Kind          unit.Kind
	N, Less, Most int
	// Slope is the node of a unit's derivative, which may come later. Only those have one
	// that a rate depends on.
	Slope int
	Depends
}

// IsCondition reports whether n is true or false, and no number.
func (n *Node) IsCondition() bool { return n.Op >= Positive }

// Depends tells what a node's value follows from.
type Depends struct {
	OnStates, OnChoices bool // the clock counts as a state
	Moving              bool // it changes between two steps
	Guarded             bool // it is computed with an if, or with a term that may be undefined
}

// A Number is a rational, with the float nearest to it and an enclosure.
type Number struct {
	Exact *big.Rat
	Float float64
	Range interval.Interval
}

// A State is node i for its index i. Motion is the node of its next value, or of its derivative
// with the period as the unit of time.
type State struct {
	Name   string
	Motion int
	Flows  bool
}

// A Column is a number or a condition that the user has named.
type Column struct {
	Name string
	Node int
}

// A Plant is a closed loop. Its nodes begin with the states, the choices and the clock, which
// counts periods. It is immutable.
type Plant struct {
	Nodes   []Node
	Network *expr.Function
	Limits  []interval.Interval // of each of its results, which may be clipped
	Period  *big.Rat

	States                       []State
	Inputs, Vars, Bools, Outputs []Column // Vars has no state, and Outputs are the scores under argmax
	Action                       int      // the node of its index, or -1
	Clock                        int
	Continuous, Timed            bool // some state flows; something depends on the clock

	Start, Choices *Region
	Stop           int
	Partial        []int   // the nodes that must be defined at each step
	Flowing        []int   // and those between steps
	Ranges         []Range // what narrows the start, and is not imposed afterwards
	Claims         [][]Claim

	net            *network.Network
	spec           *invariants.Spec
	fed            []int // the network's inputs
	plain          int   // the nodes from here on are only slopes
	truth, falsity int
	stepWork       int64
	sources        map[int]string // where the partial terms were written
}

// A Range is an assumption over the states alone.
type Range struct {
	Node      int
	Statement *invariants.Statement
}

// Warning tells that a run was seen outside the range.
func (r Range) Warning(where string) string {
	place := r.Statement.Position.String()
	if r.Statement.Origin == invariants.FromBase || r.Statement.Origin == invariants.FromModel { // which have no lines to look at
		place = r.Statement.Position.File
	}
	return fmt.Sprintf("%s: a run leaves %s %s; this limits only where runs start, so add an assert if they must keep to it", place, display.Quote(r.Statement.Text), where)
}

// Fed returns the nodes that the network reads.
func (p *Plant) Fed() []int { return p.fed }

// New returns the spec's loop around the network, with the claims of each of its asserts. Unless
// it needsStart, the start set may be unbounded.
func New(ctx context.Context, net *network.Network, spec *invariants.Spec, needsStart bool) (*Plant, error) {
	loop := spec.Loop
	switch {
	case loop != nil && loop.Idle != nil:
		idle := loop.Idle[0]
		return nil, fmt.Errorf("%s: the state %s has no dynamics; give it next %[2]s = ... or %[2]s' = ..., or make it a var", idle.Position, idle.Text)
	case loop == nil || loop.Motions == nil:
		return nil, fmt.Errorf("there is no closed loop; give each state its dynamics, as in: next %s = 0.9*%[1]s", spec.Variables[0].Name)
	}
	p := &Plant{Network: expr.Of(net), Period: loop.Period, net: net, spec: spec, Action: -1, sources: map[int]string{}}
	b := newBuilder(p)
	for i, m := range loop.Motions {
		if term := b.term(m.Term); m.Derivative && !p.States[i].Flows {
			p.States[i].Motion = i
		} else if m.Derivative {
			p.States[i].Motion, p.Flowing = b.node(term.Times(loop.Period)), append(p.Flowing, b.partials(m.Partial)...)
		} else {
			p.States[i].Motion = b.node(term)
		}
		p.Partial = append(p.Partial, b.partials(m.Partial)...)
	}
	p.Stop, p.Partial = b.condition(loop.Stop), append(p.Partial, b.partials(loop.Partial)...)
	p.truth, p.falsity = b.count(0, 0), b.count(1, 0)
	b.addColumns()
	b.addAssumptions()
	for _, assert := range spec.Asserts {
		p.Claims = append(p.Claims, b.claims(assert.Temporal))
	}
	p.plain = len(p.Nodes)
	b.addSlopes()
	p.stepWork = estimateWork(p)
	return p, p.settleRegions(ctx, needsStart)
}

// addAssumptions sorts each conjunct by whether it mentions something chosen.
func (b *builder) addAssumptions() {
	for i := range b.spec.Loop.Assumptions {
		a := &b.spec.Loop.Assumptions[i]
		for _, conjunct := range formula.Conjuncts(a.Formula) {
			switch node := b.condition(conjunct); {
			case !b.Nodes[node].OnChoices:
				b.Start.add(a, conjunct, node)
				// A tree's domain comes first, and a file often says the same.
				b.Ranges = append(slices.DeleteFunc(b.Ranges, func(r Range) bool { return r.Node == node }), Range{node, a})
			case a.Origin == invariants.FromSource || !b.Nodes[node].OnStates: // the domain of a model or a tree must not cut a run short
				b.Choices.add(a, conjunct, node)
				b.Partial = append(b.Partial, b.partials(a.Partial())...)
			}
		}
	}
	for i := range b.spec.Loop.Init {
		init := &b.spec.Loop.Init[i]
		for _, conjunct := range formula.Conjuncts(init.Formula) {
			b.Start.add(init, conjunct, b.condition(conjunct))
		}
	}
	for _, r := range []*Region{b.Start, b.Choices} {
		r.Condition = b.count(len(r.Conjuncts), len(r.Conjuncts), r.Conjuncts...)
	}
}

// Cone returns in ascending order the nodes that the roots depend on, as far as follow allows.
// It includes the roots, and the nodes at which it stopped.
func (p *Plant) Cone(follow func(*Node) bool, roots ...int) []int {
	seen := make([]bool, len(p.Nodes))
	var cone []int
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		id := pending[0]
		if n := &p.Nodes[id]; !seen[id] {
			if seen[id], cone = true, append(cone, id); follow(n) {
				pending = append(pending, n.Args...)
			}
		}
	}
	slices.Sort(cone)
	return cone
}

// Matters reports whether the states' motions, the stop or a condition depend on a node.
func (p *Plant) Matters(node, condition int) bool {
	roots := []int{p.Stop, condition}
	for _, state := range p.States {
		roots = append(roots, state.Motion)
	}
	return slices.Contains(p.Cone(everything, roots...), node)
}

// StepWork returns about how many microseconds a Machine takes for a step.
func (p *Plant) StepWork() int64 { return p.stepWork }

func everything(*Node) bool { return true }

// Time returns that of a step.
func (p *Plant) Time(step int) float64 {
	t, _ := new(big.Rat).Mul(p.Period, big.NewRat(int64(step), 1)).Float64()
	return t
}

func estimateWork(p *Plant) int64 {
	const weightsPerWork, nodesPerWork, stages = 3000, 40, 20
	weights, nodes := 0, p.plain+len(p.Network.Nodes)
	for i := range p.Network.Nodes {
		weights += len(p.Network.Nodes[i].Argument.Weights)
	}
	if p.Continuous {
		nodes += stages * p.plain
	}
	return int64(1 + len(p.Choices.Names)/4 + weights/weightsPerWork + nodes/nodesPerWork)
}
