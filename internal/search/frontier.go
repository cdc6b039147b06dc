package search

import "container/heap"

// An order tells which of the waiting nodes go first.
type order int

const (
	mostPromising order = iota // to find a solution soon
	deepest                    // to bound the memory
	loosest                    // to lower the bound that an undecided search has proved
)

// A frontier is a heap of the waiting nodes.
type frontier struct {
	nodes []*node
	order order
}

// reorder puts the wanted nodes first, unless too many are waiting.
func (f *frontier) reorder(wanted order) {
	const mostWaiting = 1 << 17
	if len(f.nodes) > mostWaiting || f.order == deepest && len(f.nodes) > mostWaiting/2 {
		wanted = deepest
	}
	if wanted != f.order {
		f.order = wanted
		heap.Init(f)
	}
}

func (f *frontier) Len() int      { return len(f.nodes) }
func (f *frontier) Swap(i, j int) { f.nodes[i], f.nodes[j] = f.nodes[j], f.nodes[i] }
func (f *frontier) Push(n any)    { f.nodes = append(f.nodes, n.(*node)) }

func (f *frontier) Less(i, j int) bool {
	a, b := f.nodes[i], f.nodes[j]
	switch f.order {
	case deepest:
		return a.depth > b.depth
	case loosest:
		return a.margin > b.margin
	default:
		return a.promise > b.promise
	}
}

func (f *frontier) Pop() any {
	last := len(f.nodes) - 1
	n := f.nodes[last]
	f.nodes[last], f.nodes = nil, f.nodes[:last]
	return n
}
