package expr

import (
	"cmp"
	"slices"

	"eqtree/internal/unit"
)

// A Builder puts a Function together. A node may mention any column made before it.
type Builder struct {
	inputs  int
	nodes   []Node
	known   map[uint64][]int // the shared nodes, by the hash of their arguments
	aligned [][2]int
}

// NewBuilder starts a function of so many inputs.
func NewBuilder(inputs int) *Builder { return &Builder{inputs: inputs, known: map[uint64][]int{}} }

func (b *Builder) inputColumns() []int {
	columns := make([]int, b.inputs)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

// Append adds a unit that is shared with no other, and returns its column.
func (b *Builder) Append(kind unit.Kind, argument Affine) int {
	b.nodes = append(b.nodes, Node{Kind: kind, Argument: argument})
	return b.inputs + len(b.nodes) - 1
}

// AppendProduct adds a product that is shared with no other, and returns its column.
func (b *Builder) AppendProduct(x, y Affine) int {
	b.nodes = append(b.nodes, Node{Op: Multiply, Argument: x}, Node{Op: Factor, Argument: y})
	return b.inputs + len(b.nodes) - 2
}

// Include adds the nodes of f, over the given columns. It returns f's results, and the
// column of each of f's. With share, which costs time, a node that it has added so before
// is used again.
func (b *Builder) Include(f *Function, inputs []int, share bool) (results []Affine, place []int) {
	place = slices.Clone(inputs)
	if !share && len(slices.Compact(slices.Sorted(slices.Values(inputs)))) == len(inputs) {
		for _, n := range f.Nodes {
			place = append(place, b.inputs+len(b.nodes))
			b.nodes = append(b.nodes, n.moved(place))
		}
		return moveAll(f.Results, place), place
	}
	for i, n := range f.Nodes {
		switch n.Op {
		case Apply:
			place = append(place, b.share(Node{Kind: n.Kind, Argument: b.merged(&n.Argument, place)}))
		case Multiply:
			x, y := b.merged(&n.Argument, place), b.merged(&f.Nodes[i+1].Argument, place)
			place = append(place, b.share(Node{Op: Multiply, Argument: x, Cap: n.Cap}, Node{Op: Factor, Argument: y}))
		case Factor:
			place = append(place, place[len(place)-1]+1)
		}
	}
	for i := range f.Results {
		results = append(results, b.merged(&f.Results[i], place))
	}
	return results, place
}

// Align asks for the nodes of two columns to be in one layer. That may fail where one
// depends on the other.
func (b *Builder) Align(first, second int) { b.aligned = append(b.aligned, [2]int{first, second}) }

func moveAll(sums []Affine, place []int) []Affine {
	moved := make([]Affine, len(sums))
	for i := range sums {
		moved[i] = sums[i].Moved(place)
	}
	return moved
}

// apply returns the column of a unit. One that only passes a column on is that column.
func (b *Builder) apply(kind unit.Kind, argument Affine) int {
	if kind == unit.Identity && argument.Bias == 0 && slices.Equal(argument.Weights, []float64{1}) {
		return argument.First
	}
	return b.share(Node{Kind: kind, Argument: argument})
}

func (b *Builder) multiply(x, y Affine, limit float64) int {
	if x.hash() > y.hash() {
		x, y = y, x
	}
	return b.share(Node{Op: Multiply, Argument: x, Cap: limit}, Node{Op: Factor, Argument: y})
}

// share returns the column of the first of some nodes, and adds them if they are new.
func (b *Builder) share(nodes ...Node) int {
	hash := nodes[0].Argument.hash() + nodes[len(nodes)-1].Argument.hash()>>1
	same := func(m, n Node) bool { return m.Op == n.Op && m.Kind == n.Kind && m.Argument.Equal(&n.Argument) }
	for _, i := range b.known[hash] {
		if slices.EqualFunc(b.nodes[i:min(i+len(nodes), len(b.nodes))], nodes, same) {
			return b.inputs + i
		}
	}
	first := len(b.nodes)
	b.known[hash], b.nodes = append(b.known[hash], first), append(b.nodes, nodes...)
	return b.inputs + first
}

// merged is Moved for places that sharing may have joined. Weights that meet are
// added if that is exact, and else one of them gets a copy of the column.
func (b *Builder) merged(a *Affine, place []int) Affine {
	if moved, ok := a.shifted(place); ok {
		return moved
	}
	return b.collected(a.Bias, a.placed(place))
}

// collected is NewAffine for summands whose columns may repeat.
func (b *Builder) collected(bias float64, summands []Summand) Affine {
	slices.SortStableFunc(summands, byColumn)
	var distinct, copies []Summand
	for _, s := range summands {
		last := len(distinct) - 1
		if last < 0 || distinct[last].Column != s.Column {
			distinct = append(distinct, s)
		} else if total, exact := Sum(distinct[last].Weight, s.Weight); !exact {
			copies = append(copies, Summand{b.Append(unit.Identity, NewAffine(0, Summand{s.Column, 1})), s.Weight})
		} else if distinct[last].Weight = total; total == 0 {
			distinct = distinct[:last]
		}
	}
	return NewAffine(bias, append(distinct, copies...)...)
}

// Finish returns the function with those results. It has only the nodes that they or
// the kept columns need, each in the earliest layer that it can be in. place gives the
// new number of each column, or -1.
func (b *Builder) Finish(results []Affine, kept ...int) (f *Function, place []int) {
	live, depths := b.live(results, kept), b.depths()
	var order []int
	for i := range b.nodes {
		if live[b.inputs+i] {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(depths[i], depths[j]) })
	place = append(b.inputColumns(), slices.Repeat([]int{-1}, len(b.nodes))...)
	f = &Function{inputs: b.inputs, Nodes: make([]Node, len(order))}
	for k, i := range order {
		n := &b.nodes[i]
		place[b.inputs+i], f.Nodes[k] = b.inputs+k, n.moved(place)
		if k+1 == len(order) || depths[order[k+1]] > depths[i] {
			f.Layers = append(f.Layers, k+1)
		}
	}
	f.Results = moveAll(results, place)
	return f, place
}

func (b *Builder) live(results []Affine, kept []int) []bool {
	live := make([]bool, b.inputs+len(b.nodes))
	mark := func(a *Affine) {
		for column := range a.Summands() {
			live[column] = true
		}
	}
	for i := range results {
		mark(&results[i])
	}
	for _, column := range kept {
		live[column] = true
	}
	for i := len(b.nodes) - 1; i >= 0; i-- {
		column := b.inputs + i
		if b.nodes[i].Op == Factor {
			live[column] = live[column-1]
		}
		if live[column] {
			mark(&b.nodes[i].Argument)
		}
	}
	return live
}

// depths returns the earliest layer of each node. Both halves of a product share one.
func (b *Builder) depths() []int {
	depths := make([]int, b.inputs+len(b.nodes))
	if b.deepen(depths); b.aligned != nil {
		for _, pair := range b.aligned {
			deeper := max(depths[pair[0]], depths[pair[1]])
			depths[pair[0]], depths[pair[1]] = deeper, deeper
		}
		b.deepen(depths)
	}
	return depths[b.inputs:]
}

// deepen puts each node after those that it mentions.
func (b *Builder) deepen(depths []int) {
	for i := range b.nodes {
		deepest, column := 0, b.inputs+i
		for source := range b.nodes[i].Argument.Summands() {
			deepest = max(deepest, depths[source])
		}
		if depths[column] = max(depths[column], deepest+1); b.nodes[i].Op == Factor {
			depths[column] = max(depths[column], depths[column-1])
			depths[column-1] = depths[column]
		}
	}
}
