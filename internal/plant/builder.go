package plant

import (
	"fmt"
	"math/big"

	"eqtree/internal/display"
	"eqtree/internal/exact"
	"eqtree/internal/formula"
	"eqtree/internal/interval"
	"eqtree/internal/problem"
	"eqtree/internal/unit"
	"eqtree/invariants"
)

// A term is a linear function of nodes.
type term = invariants.Term

// A builder makes the nodes of a plant. Equal nodes are one node.
type builder struct {
	*Plant
	known      map[nodeKey]int
	meanings   map[int]term // of the spec's variables
	conditions map[*invariants.Formula]int
	bools      []int
	outputs    []term // raw, then after the final step
}

type nodeKey struct {
	kind unit.Kind
	text string
}

func newBuilder(p *Plant) *builder {
	b := &builder{Plant: p, known: map[nodeKey]int{}, meanings: map[int]term{}, conditions: map[*invariants.Formula]int{}}
	loop := p.spec.Loop
	given := func(r *Region, name string, variable int, depends Depends) int {
		if p.Nodes = append(p.Nodes, Node{Depends: depends}); r != nil {
			r.Names, r.variables = append(r.Names, name), append(r.variables, variable)
		}
		b.meanings[variable] = invariants.Var(len(p.Nodes) - 1)
		return len(p.Nodes) - 1
	}
	p.Start, p.Choices = &Region{plant: p}, &Region{plant: p, First: len(loop.Motions)}
	for _, m := range loop.Motions {
		name := p.spec.Variables[m.Variable].Name
		flows := m.Derivative && (m.Term.Summands != nil || m.Term.Constant.Sign() != 0 || m.Partial != nil) // a parameter stays exact
		given(p.Start, name, m.Variable, Depends{OnStates: true, Moving: flows})
		p.States, p.Continuous = append(p.States, State{Name: name, Flows: flows}), p.Continuous || m.Derivative
	}
	for _, v := range loop.Chosen {
		name := p.spec.Variables[v].Name
		if node := given(p.Choices, name, v, Depends{OnChoices: true}); v >= p.spec.Inputs {
			p.Vars = append(p.Vars, Column{name, node})
		}
	}
	for n, name := range p.spec.Bools {
		if b.bools = append(b.bools, -1); name[0] != '(' { // the others belong to moved points
			b.bools[n] = given(p.Choices, name, boolVariable(n), Depends{OnChoices: true})
			p.Bools = append(p.Bools, Column{name, b.bools[n]})
		}
	}
	p.Clock, p.Timed = given(nil, "", loop.Clock, Depends{OnStates: true, Moving: p.Continuous}), loop.Clock >= 0
	b.meanings[loop.Clock] = invariants.Var(p.Clock).Times(p.Period)
	return b
}

// boolVariable numbers the Booleans below the variables, and the clock that there is not. It is its own inverse.
func boolVariable(n int) int { return -2 - n }

func numberOf(r *big.Rat) Number { return Number{r, exact.Finite(r), interval.Of(r)} }

func constant(c int64) term { return invariants.Constant(big.NewRat(c, 1)) }

// add returns the node that equals n. A held one keeps its value from step to step.
func (b *builder) add(n Node, held bool) int {
	key := nodeKey{n.Kind, fmt.Sprint(n.Op, n.Args, n.N, n.Less, n.Most, held, n.Bias.Exact)}
	for _, w := range n.Weights {
		key.text += " " + w.Exact.String()
	}
	if id, known := b.known[key]; known {
		return id
	}
	n.Guarded = n.Op == If || n.Op == Apply && unit.Partial(n.Kind)
	for _, arg := range n.Args {
		d := b.Nodes[arg].Depends
		n.Depends = Depends{n.OnStates || d.OnStates, n.OnChoices || d.OnChoices, (n.Moving || d.Moving) && !held, n.Guarded || d.Guarded}
	}
	b.known[key], b.Nodes = len(b.Nodes), append(b.Nodes, n)
	return len(b.Nodes) - 1
}

func (b *builder) sum(t term, held bool) int {
	n := Node{Op: Sum, Bias: numberOf(t.Constant)}
	for _, s := range t.Summands {
		n.Args, n.Weights = append(n.Args, s.Variable), append(n.Weights, numberOf(s.Coefficient))
	}
	return b.add(n, held)
}

// node returns one that equals t.
func (b *builder) node(t term) int {
	if node, plain := problem.AsVariable(t); plain {
		return node
	}
	return b.sum(t, false)
}

func (b *builder) operation(op Op, kind unit.Kind, args ...term) term {
	n := Node{Op: op, Kind: kind}
	for _, t := range args {
		n.Args = append(n.Args, b.node(t))
	}
	return invariants.Var(b.add(n, false))
}

func (b *builder) apply(kind unit.Kind, z term) term {
	if kind == unit.Identity {
		return z
	}
	return b.operation(Apply, kind, z)
}

func (b *builder) multiply(x, y term) term {
	if len(x.Summands) == 0 {
		return y.Times(x.Constant)
	} else if len(y.Summands) == 0 {
		return x.Times(y.Constant)
	}
	return b.operation(Product, nil, x, y)
}

func (b *builder) choose(test int, yes, no term) term {
	return invariants.Var(b.add(Node{Op: If, Args: []int{test, b.node(yes), b.node(no)}}, false))
}

func (b *builder) count(least, most int, args ...int) int {
	if least == 1 && most == 1 && len(args) == 1 {
		return args[0]
	}
	return b.add(Node{Op: Count, Args: args, N: least, Most: most}, false)
}

func (b *builder) not(condition int) int { return b.count(0, 0, condition) }

// positive returns t > 0. A comparison of one node gets the weight ±1, so that it is exact
// where that node is, as the clock is.
func (b *builder) positive(t term) int {
	s := t.Summands
	if len(s) > 0 {
		t = t.Times(new(big.Rat).Inv(new(big.Rat).Abs(s[0].Coefficient)))
	}
	z := b.node(t)
	// The errors of two scores largely cancel, if their difference is bounded as one output.
	if len(s) == 2 && t.Constant.Sign() == 0 && b.Nodes[s[0].Variable].Op == Raw && b.Nodes[s[1].Variable].Op == Raw &&
		new(big.Rat).Add(s[0].Coefficient, s[1].Coefficient).Sign() == 0 {
		lead := b.add(Node{Op: Raw, Args: b.fed, N: b.Nodes[s[0].Variable].N, Less: b.Nodes[s[1].Variable].N}, true)
		z = b.node(invariants.Var(lead).Times(t.Summands[0].Coefficient))
	}
	return b.add(Node{Op: Positive, Args: []int{z}}, false)
}

// term translates one of the spec.
func (b *builder) term(t invariants.Term) term { return formula.SubstituteTerm(t, b.meaning) }

func (b *builder) meaning(v int) term {
	t, known := b.meanings[v]
	if !known {
		t = b.derive(v)
		b.meanings[v] = t
	}
	return t
}

func (b *builder) derive(v int) term {
	variable := &b.spec.Variables[v]
	switch {
	case v < b.spec.Inputs:
		return b.term(b.spec.Loop.Defined[v])
	case v < b.spec.Output(b.spec.Outputs):
		return b.controller()[v-b.spec.Inputs]
	case variable.Auxiliary:
		largest := b.term(variable.Maximum[0])
		for _, t := range variable.Maximum[1:] {
			largest = b.operation(Maximum, nil, largest, b.term(t))
		}
		return largest
	}
	switch d := variable.Derivation; d.Op {
	case "if":
		return b.choose(b.condition(d.If), b.term(d.Args[0]), b.term(d.Args[1]))
	case "*":
		return b.multiply(b.term(d.Args[0]), b.term(d.Args[1]))
	case "^":
		base := b.term(d.Args[0])
		if d.N < 0 {
			base = b.apply(unit.Power(-1), base)
		}
		return b.apply(unit.Power(max(d.N, -d.N)), base)
	case "pi":
		return invariants.Var(b.add(Node{Op: Sum, Bias: Number{Float: interval.Pi.Lower, Range: interval.Pi}}, false))
	default:
		return b.apply(unit.Named[d.Op], b.term(d.Args[0]))
	}
}

func (b *builder) condition(f *invariants.Formula) int {
	id, known := b.conditions[f]
	if known {
		return id
	}
	args := make([]int, len(f.Args))
	for i, arg := range f.Args {
		args[i] = b.condition(arg)
	}
	switch f.Op {
	case invariants.OpPositive:
		id = b.positive(b.term(f.Term))
	case invariants.OpBool:
		id = b.positive(invariants.Var(b.bools[f.N]))
	case invariants.OpNot:
		id = b.not(args[0])
	case invariants.OpAnd:
		id = b.count(len(args), len(args), args...)
	case invariants.OpOr:
		id = b.count(1, len(args), args...)
	case invariants.OpIff:
		id = b.not(b.count(1, 1, args...))
	case invariants.OpAtMost:
		id = b.count(0, f.N, args...)
	}
	b.conditions[f] = id
	return id
}

func (b *builder) partials(terms []invariants.Partial) (nodes []int) {
	for _, p := range terms {
		d := b.spec.Variables[p.Variable].Derivation
		nodes = append(nodes, b.node(b.meaning(p.Variable)))
		b.sources[nodes[len(nodes)-1]] = fmt.Sprintf("%s at %s", display.Quote(d.Text.String()), d.Position)
	}
	return nodes
}
