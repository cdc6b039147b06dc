package expr

import (
	"errors"
	"slices"

	"eqtree/internal/interval"
	"eqtree/internal/unit"
	"eqtree/network"
)

// A Function is a finished graph. Its columns are the inputs and then the values of
// the nodes. It is immutable.
type Function struct {
	inputs  int
	Nodes   []Node
	Results []Affine
	// Layers holds the end in Nodes of each layer, whose arguments mention only the
	// inputs and earlier layers.
	Layers []int
	curves []string // as the network's reader knows them; nil in a derived function
	tree   *storedTree
}

// An Op tells what a node does with its argument.
type Op uint8

// A product takes two nodes, so that every node has one argument.
const (
	Apply    Op = iota // its Kind
	Multiply           // by the argument of the next node
	Factor             // nothing: its value is 0, and no sum mentions it
)

// A Node is a unit, or half of a product.
type Node struct {
	Op       Op
	Kind     unit.Kind
	Argument Affine
	// Cap, if positive, bounds a product's magnitude wherever it is defined. The ranges
	// of its factors need not show that.
	Cap float64
}

// moved returns n with its argument's columns in new places.
func (n *Node) moved(place []int) Node {
	return Node{n.Op, n.Kind, n.Argument.Moved(place), n.Cap}
}

// Capped narrows an enclosure of a product.
func (n *Node) Capped(values interval.Interval) interval.Interval {
	if n.Cap == 0 {
		return values
	}
	limits := interval.Interval{Lower: -n.Cap, Upper: n.Cap}
	return interval.Interval{Lower: limits.Clamp(values.Lower), Upper: limits.Clamp(values.Upper)}
}

// Hinge returns the slope of a node that is z > 0 ? z : slope·z. Code that knows
// only those must treat every other node as unknown.
func (n *Node) Hinge() (slope float64, ok bool) {
	h, ok := n.Kind.(unit.Hinge)
	return float64(h), ok
}

func (n *Node) jumps() bool { return n.Kind == (unit.Step{}) || n.Kind == (unit.Floor{}) }

// Jumps reports whether some node is not continuous.
func (f *Function) Jumps() bool {
	return slices.ContainsFunc(f.Nodes, func(n Node) bool { return n.jumps() })
}

// Name names what the node computes.
func (n *Node) Name() string {
	if n.Op != Apply {
		return "a product"
	}
	return n.Kind.Name()
}

// Inputs returns the number of inputs.
func (f *Function) Inputs() int { return f.inputs }

// Outputs returns the number of results.
func (f *Function) Outputs() int { return len(f.Results) }

// Columns returns the number of inputs and nodes.
func (f *Function) Columns() int { return f.inputs + len(f.Nodes) }

// Widths returns the number of inputs, of nodes in each layer, and of results.
func (f *Function) Widths() []int {
	widths, first := []int{f.inputs}, 0
	for _, end := range f.Layers {
		widths, first = append(widths, end-first), end
	}
	return append(widths, len(f.Results))
}

// Curves names the nodes of a network's function that are not hinges, each kind once.
func (f *Function) Curves() []string { return slices.Clone(f.curves) }

// CurvedColumns reports for each column whether it depends on a node that is no hinge.
func (f *Function) CurvedColumns() []bool {
	curved, met := make([]bool, f.Columns()), false
	for i := range f.Nodes {
		_, straight := f.Nodes[i].Hinge()
		met = met || !straight
		curved[f.inputs+i] = !straight || met && f.Nodes[i].Argument.Mentions(curved)
	}
	return curved
}

// Twins returns for each result the first that is the same sum.
func (f *Function) Twins() []int {
	twins, first := make([]int, len(f.Results)), map[uint64]int{}
	for i := range f.Results {
		hash := f.Results[i].hash()
		if j, known := first[hash]; known && f.Results[j].Equal(&f.Results[i]) {
			twins[i] = j
		} else {
			twins[i], first[hash] = i, i
		}
	}
	return twins
}

// Enclose holds every column's value for inputs in the given intervals.
func (f *Function) Enclose(inputs []interval.Interval) []interval.Interval {
	columns := append(slices.Clone(inputs), make([]interval.Interval, len(f.Nodes))...)
	for i := range f.Nodes {
		switch n := &f.Nodes[i]; n.Op {
		case Apply:
			columns[f.inputs+i] = n.Kind.Enclose(n.Argument.Enclose(columns))
		case Multiply:
			columns[f.inputs+i] = n.Capped(n.Argument.Enclose(columns).Times(f.Nodes[i+1].Argument.Enclose(columns)))
		}
	}
	return columns
}

// Validate is net.Validate for code that takes curves too.
func Validate(net *network.Network) error {
	err := net.Validate()
	if _, ours := net.Curved.(*Function); ours && errors.Is(err, network.ErrCurved) {
		return nil
	}
	return err
}

// Of returns the raw outputs of a network that has passed Validate.
func Of(net *network.Network) *Function {
	if net.Curved != nil {
		return net.Curved.(*Function)
	}
	b := NewBuilder(net.Inputs())
	place, last := b.inputColumns(), len(net.Layers)-1
	row := func(l *network.Layer, i int) Affine {
		return b.merged(&Affine{Bias: l.Bias[i], Weights: l.Row(i)}, place)
	}
	for _, l := range net.Layers[:last] {
		next := make([]int, l.Out)
		for i := range next {
			next[i] = b.apply(unit.Hinge(l.Slopes[i]), row(&l, i))
		}
		place = next
	}
	results := make([]Affine, net.Outputs())
	for i := range results {
		results[i] = row(&net.Layers[last], i)
	}
	f, _ := b.Finish(results)
	return f
}

// WithResults returns the function of other sums of f's columns.
func (f *Function) WithResults(results []Affine) *Function {
	g, _ := (&Builder{inputs: f.inputs, nodes: f.Nodes}).Finish(results)
	return g
}

// Homogeneous returns the function of hinges that takes one more input t first, in
// place of the constant 1. It commutes with scaling all inputs by a positive number.
func (f *Function) Homogeneous() *Function {
	place := make([]int, f.Columns())
	for column := range place {
		place[column] = column + 1
	}
	scaled := func(a *Affine) Affine {
		summands := a.placed(place)
		if a.Bias != 0 {
			summands = append(summands, Summand{0, a.Bias})
		}
		return NewAffine(0, summands...)
	}
	h := &Function{inputs: f.inputs + 1, Layers: f.Layers}
	for _, n := range f.Nodes {
		h.Nodes = append(h.Nodes, Node{Op: n.Op, Kind: n.Kind, Argument: scaled(&n.Argument)})
	}
	for _, result := range f.Results {
		h.Results = append(h.Results, scaled(&result))
	}
	return h
}

// Straightened returns the function of hinges that takes the value of each other node
// as one more input, and the columns of those nodes.
func (f *Function) Straightened() (straight *Function, curves []int) {
	for i := range f.Nodes {
		if _, isHinge := f.Nodes[i].Hinge(); !isHinge {
			curves = append(curves, f.inputs+i)
		}
	}
	b := NewBuilder(f.inputs + len(curves))
	place := b.inputColumns()[:f.inputs]
	for i := range f.Nodes {
		if k, isCurve := slices.BinarySearch(curves, f.inputs+i); isCurve {
			place = append(place, f.inputs+k)
		} else {
			place = append(place, b.Append(f.Nodes[i].Kind, f.Nodes[i].Argument.Moved(place)))
		}
	}
	straight, _ = b.Finish(moveAll(f.Results, place))
	return straight, curves
}
