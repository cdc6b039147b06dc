package onnx

import (
	"context"
	"slices"

	"eqtree/internal/expr"
	"eqtree/network/internal/limit"
)

// A reader is the state of one pass over the model.
type reader struct {
	ctx       context.Context
	model     *model
	operators map[operatorName]operator
	opened    []string // inputs that left a size open besides the batch
	folder    string
	graph     *expr.Graph
	curves    *curvePolicy
	lowered   map[final]*expr.Value // the unscaled finals that turned out to be hidden
	spent     int
	allowance int // of work beyond maxWork, for reading what a large file holds
	depth     int // of nodes that wait for their inputs
	files     []string
}

const (
	// maxWork bounds the elements of all tensors computed, and so time and memory.
	maxWork = 1 << 26
	// nodeWork is the charge for a node or name, which functions can multiply.
	nodeWork = 128
	// maxChain bounds the nodes on one path, and so the stack.
	maxChain = 10_000
)

// requireTime ends the reading once the context has ended.
func requireTime(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		panic(refusal{err})
	}
}

func (r *reader) spend(work int) {
	requireTime(r.ctx)
	if r.spent += work; r.spent > maxWork+r.allowance {
		refuse("the graph computes more than the limit of %d numbers; export the policy network alone, with a batch of 1", maxWork)
	}
}

// A scope evaluates the names of one graph on demand, so nodes that the output
// does not need are never looked at.
type scope struct {
	*reader
	outer        *scope // whose names a branch may use
	nesting      int
	opsets       map[string]int
	arguments    map[string]*attribute // of the enclosing function
	values       map[string]*value
	producers    map[string]*node
	initializers map[string]*stored
	started      map[*node]bool
}

func (r *reader) newScope(g *graph, nesting int) *scope {
	if nesting > limit.Depth {
		refuse("its functions and branches nest deeper than the limit of %d", limit.Depth)
	}
	r.spend(nodeWork * (1 + len(g.initializers) + len(g.inputs) + len(g.outputs) + len(g.defaults)))
	s := &scope{
		reader: r, nesting: nesting, opsets: g.opsets, values: map[string]*value{},
		producers: map[string]*node{}, initializers: map[string]*stored{}, started: map[*node]bool{},
	}
	for _, initializer := range g.initializers {
		s.requireNew(initializer.name)
		s.initializers[initializer.name] = initializer
	}
	for _, n := range g.nodes {
		r.spend(nodeWork * (1 + len(n.inputs) + len(n.outputs) + len(n.attributes)))
		for _, name := range n.outputs {
			if name != "" {
				s.requireNew(name)
				s.producers[name] = n
			}
		}
	}
	return s
}

func (s *scope) requireNew(name string) {
	if s.producers[name] != nil || s.initializers[name] != nil || s.values[name] != nil {
		refuseDamaged("it defines %q twice", name)
	}
}

// lookup returns the named tensor, or nil for an argument that a call left out.
func (s *scope) lookup(name string) *value {
	if v, ok := s.values[name]; ok {
		return v
	}
	switch n := s.producers[name]; {
	case n != nil:
		if !s.started[n] {
			s.run(n)
		}
		if s.values[name] == nil {
			refuse("%s: its output %q is not supported, or depends on itself", n.label(), name)
		}
	case s.initializers[name] != nil:
		s.values[name] = s.load(s.initializers[name])
		s.values[name].history = &history{initializer: s.initializers[name]}
	case s.outer != nil:
		return s.outer.lookup(name)
	default:
		if slices.ContainsFunc(s.model.graph.inputs, func(input declaration) bool { return input.name == name }) {
			refuse("the input %q is not a tensor of numbers with a declared shape; export the network with a float input of fixed size", name)
		}
		refuseDamaged("nothing defines %q", name)
	}
	return s.values[name]
}

func (s *scope) run(n *node) {
	s.started[n] = true
	if s.depth++; s.depth > maxChain {
		refuse("a path through the graph passes the limit of %d nodes", maxChain)
	}
	c := s.newCall(n)
	var outputs []*value
	if body := s.model.functions[n.operatorName]; body != nil && n.domain != "" {
		outputs = c.function(body)
	} else {
		outputs = c.operator()
	}
	if err := s.graph.Err(); err != nil {
		c.refuse("%v", err)
	}
	for i, output := range outputs[:min(len(outputs), len(n.outputs))] {
		c.history.follow(output) // a function or branch computed it in a scope of its own
		named := *output
		named.name, named.history = n.outputs[i], c.history
		s.values[named.name] = &named
	}
	s.depth--
}

func (c *call) evaluateInputs() {
	c.inputs = make([]*value, len(c.node.inputs))
	for i, name := range c.node.inputs {
		if name != "" {
			c.inputs[i] = c.lookup(name)
		}
	}
}

func (c *call) operator() []*value {
	op, known := c.operators[c.node.operatorName]
	if !known {
		panic(refusal{c.unsupported()})
	}
	if c.opset = c.opsets[c.node.domain]; c.opset < 1 {
		refuseDamaged("it names no operator set for %s", c.node.label())
	}
	if len(c.node.inputs) > op.maxInputs {
		c.refuse("it has %d inputs, and at most %d are understood", len(c.node.inputs), op.maxInputs)
	}
	c.evaluateInputs()
	for _, input := range c.inputs {
		c.history.follow(input)
	}
	first := op.run(c)
	c.requireAttributesRead()
	if !first.isConstant() {
		c.history.op = c.node.op
	}
	return append([]*value{first}, c.more...)
}

// function evaluates a function that the model itself defines.
func (c *call) function(body *graph) []*value {
	if len(c.node.inputs) > len(body.inputs) {
		c.refuse("it has %d inputs, but its function takes %d", len(c.node.inputs), len(body.inputs))
	}
	c.evaluateInputs()
	inner := c.newScope(body, c.nesting+1)
	inner.arguments = c.attributes
	for _, fallback := range body.defaults {
		if inner.arguments[fallback.name] == nil {
			inner.arguments[fallback.name] = fallback
		}
	}
	for i, input := range body.inputs {
		inner.requireNew(input.name)
		inner.values[input.name] = c.optional(i)
	}
	return inner.outputs(body)
}

// branch is If, which exporters write for decisions about shapes.
func (c *call) branch() *value {
	chosen, other := c.attribute("then_branch", graphKind), c.attribute("else_branch", graphKind)
	if c.single(c.input(0), "condition") == 0 {
		chosen = other
	}
	if chosen == nil || chosen.graph == nil || len(chosen.graph.outputs) == 0 {
		c.refuse("it lacks a branch")
	}
	inner := c.newScope(chosen.graph, c.nesting+1)
	inner.outer, inner.opsets, inner.arguments = c.scope, c.opsets, c.arguments
	outputs := inner.outputs(chosen.graph)
	c.more = outputs[1:]
	return outputs[0]
}

func (s *scope) outputs(g *graph) []*value {
	outputs := make([]*value, len(g.outputs))
	for i, output := range g.outputs {
		if outputs[i] = s.lookup(output.name); outputs[i] == nil {
			refuseDamaged("a function returns %q, which it was not given", output.name)
		}
	}
	return outputs
}
