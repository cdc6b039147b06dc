package onnx

import (
	"context"

	"google.golang.org/protobuf/encoding/protowire"

	"eqtree/network/internal/limit"
	"eqtree/network/internal/tensor"
)

// This file decodes the parts of onnx.proto that give a model its meaning. The
// field numbers are that file's.

type model struct {
	producer  string
	graph     *graph
	functions map[operatorName]*graph
}

// A graph is the model's, a branch of an If, or the body of a function.
type graph struct {
	nodes           []*node
	inputs, outputs []declaration
	initializers    []*stored
	opsets          map[string]int // versions by domain; nil in a branch
	defaults        []*attribute   // of a function's attributes
}

type operatorName struct{ domain, op, overload string }

type node struct {
	operatorName
	name            string
	inputs, outputs []string
	attributes      []*attribute
}

// An attribute holds a scalar as a list of one.
type attribute struct {
	name      string
	reference string // the enclosing function's attribute that it stands for
	kind      int
	numbers   []float64
	texts     []string
	tensor    *stored
	graph     *graph
}

// The kinds of attribute.
const (
	floatKind  = 1
	intKind    = 2
	textKind   = 3
	tensorKind = 4
	graphKind  = 5
	floatsKind = 6
	intsKind   = 7
	textsKind  = 8
)

// unknownSize stands for a dimension that the file leaves open.
const unknownSize = -1

type declaration struct {
	name     string
	dataType int
	hasShape bool
	shape    []int
}

// A stored tensor keeps its elements undecoded until the output needs them.
type stored struct {
	name     string
	message  []byte
	dataType int
	shape    []int
	external bool
	entries  map[string]string // where the external data is
}

// maxEntries bounds the nodes, names and attribute values of a file, each of
// which takes far more memory than the two bytes that can declare it.
const maxEntries = 1 << 20

type decoder struct {
	ctx            context.Context
	entries, depth int
}

func (d *decoder) count() {
	requireTime(d.ctx)
	if d.entries++; d.entries > maxEntries {
		refuse("the graph passes the limit of %d nodes, names and attribute values; export the policy network alone", maxEntries)
	}
}

func (d *decoder) model(data []byte) *model {
	m := &model{functions: map[operatorName]*graph{}}
	version, opsets := 0, map[string]int{}
	for f := range fields(data) {
		switch d.count(); f.number {
		case 1:
			version = f.integer()
		case 2:
			m.producer = f.text()
		case 7:
			if m.graph != nil {
				refuseDamaged("it holds two graphs")
			}
			m.graph = d.graph(f.bytes())
		case 8:
			importOpset(opsets, f.bytes())
		case 25:
			d.function(f.bytes(), m)
		}
	}
	// A file cut between two fields still parses. The operator sets come after the graph.
	switch {
	case m.graph == nil:
		refuseDamaged("it holds no graph")
	case len(m.graph.outputs) == 0:
		refuseDamaged("its graph has no output")
	case len(opsets) == 0 && (version == 1 || version == 2): // before there were operator sets
		opsets[""] = 1
	case len(opsets) == 0:
		refuseDamaged("it names no operator set")
	}
	m.graph.opsets = opsets
	return m
}

func importOpset(opsets map[string]int, data []byte) {
	domain, version := "", 0
	for f := range fields(data) {
		switch f.number {
		case 1:
			domain = canonicalDomain(f.text())
		case 2:
			version = f.integer()
		}
	}
	opsets[domain] = max(opsets[domain], version)
}

func canonicalDomain(domain string) string {
	if domain == "ai.onnx" {
		return ""
	}
	return domain
}

func (d *decoder) graph(data []byte) *graph {
	if d.depth++; d.depth > limit.Depth {
		refuse("the graphs nest deeper than the limit of %d", limit.Depth)
	}
	g := &graph{}
	for f := range fields(data) {
		switch d.count(); f.number {
		case 1:
			g.nodes = append(g.nodes, d.node(f.bytes()))
		case 5:
			g.initializers = append(g.initializers, d.stored(f.bytes()))
		case 11:
			g.inputs = append(g.inputs, d.declaration(f.bytes()))
		case 12:
			g.outputs = append(g.outputs, d.declaration(f.bytes()))
		case 15:
			refuse("the graph has sparse initializers; export the network with dense weights")
		}
	}
	d.depth--
	return g
}

func (d *decoder) function(data []byte, m *model) {
	var name operatorName
	body := &graph{opsets: map[string]int{}}
	for f := range fields(data) {
		switch d.count(); f.number {
		case 1:
			name.op = f.text()
		case 4:
			body.inputs = append(body.inputs, declaration{name: f.text()})
		case 5:
			body.outputs = append(body.outputs, declaration{name: f.text()})
		case 7:
			body.nodes = append(body.nodes, d.node(f.bytes()))
		case 9:
			importOpset(body.opsets, f.bytes())
		case 10:
			name.domain = canonicalDomain(f.text())
		case 11:
			body.defaults = append(body.defaults, d.attribute(f.bytes()))
		case 13:
			name.overload = f.text()
		}
	}
	m.functions[name] = body
}

func (d *decoder) node(data []byte) *node {
	n := &node{}
	for f := range fields(data) {
		switch d.count(); f.number {
		case 1:
			n.inputs = append(n.inputs, f.text())
		case 2:
			n.outputs = append(n.outputs, f.text())
		case 3:
			n.name = f.text()
		case 4:
			n.op = f.text()
		case 5:
			n.attributes = append(n.attributes, d.attribute(f.bytes()))
		case 7:
			n.domain = canonicalDomain(f.text())
		case 8:
			n.overload = f.text()
		}
	}
	return n
}

func (d *decoder) attribute(data []byte) *attribute {
	a := &attribute{}
	for f := range fields(data) {
		switch d.count(); f.number {
		case 1:
			a.name = f.text()
		case 2, 7:
			for bits := range f.scalars(protowire.Fixed32Type) {
				d.count()
				a.numbers = append(a.numbers, tensor.Float32.FromBits(bits))
			}
		case 3, 8:
			for bits := range f.scalars(protowire.VarintType) {
				d.count()
				a.numbers = append(a.numbers, tensor.Int64.FromBits(bits))
			}
		case 4, 9:
			a.texts = append(a.texts, f.text())
		case 5:
			a.tensor = d.stored(f.bytes())
		case 6:
			a.graph = d.graph(f.bytes())
		case 20:
			a.kind = f.integer()
		case 21:
			a.reference = f.text()
		}
	}
	// Writers built on proto3 leave out a scalar that is zero.
	if (a.kind == floatKind || a.kind == intKind) && a.numbers == nil {
		a.numbers = []float64{0}
	}
	return a
}

func (d *decoder) stored(data []byte) *stored {
	s := &stored{message: data}
	for f := range fields(data) {
		switch f.number {
		case 1:
			for size := range f.scalars(protowire.VarintType) {
				d.count()
				s.shape = append(s.shape, saturate(float64(int64(size))))
			}
		case 2:
			s.dataType = f.integer()
		case 8:
			s.name = f.text()
		case 13:
			d.count()
			if s.entries == nil {
				s.entries = map[string]string{}
			}
			s.entries[string(child(f.bytes(), 1))] = string(child(f.bytes(), 2))
		case 14:
			s.external = f.integer() == 1
		}
	}
	return s
}

func (d *decoder) declaration(data []byte) declaration {
	v := declaration{name: string(child(data, 1))}
	for f := range fields(child(child(data, 2), 1)) { // type.tensor_type
		switch f.number {
		case 1:
			v.dataType = f.integer()
		case 2:
			v.hasShape = true
			for dimension := range fields(f.bytes()) {
				d.count()
				v.shape = append(v.shape, dimensionSize(dimension.bytes()))
			}
		}
	}
	return v
}

func dimensionSize(data []byte) int {
	size := unknownSize
	for f := range fields(data) {
		if f.number == 1 {
			size = max(f.integer(), unknownSize)
		}
	}
	return size
}

// child returns the content of a message's field, or nil if it has none.
func child(message []byte, number protowire.Number) (content []byte) {
	for f := range fields(message) {
		if f.number == number {
			content = f.bytes()
		}
	}
	return content
}
