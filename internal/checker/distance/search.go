package distance

import (
	"container/heap"
	"context"
	"math"
	"sync"

	"eqtree/internal/checker/cell"
	"eqtree/internal/parallel"
)

const (
	// roundSize is how many parts are halved together. It is fixed, so that the result
	// does not depend on the number of workers.
	roundSize = 16
	// mostKept bounds the weights of the folded graphs that a search keeps.
	mostKept = 1 << 22
)

// A part is the points of the leaf that lie in a box.
type part struct {
	parent *part
	halves [2]*part // nil until it is split
	box    []cell.Span
	bound  float64 // on its error; 0 if it has no point
	axis   int     // to halve, or -1 if that would not help
	folds  bool    // its halves use the graph as it is folded on its box
	step   int     // its instruction in the plan, or -1
	serial int
}

// A queue holds the parts that are not split and may have an error, with the highest
// bound first. Among equals the newest goes first, so a plan is followed depth first.
type queue []*part

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(p any)   { *q = append(*q, p.(*part)) }

func (q queue) Less(i, j int) bool {
	return q[i].bound > q[j].bound || q[i].bound == q[j].bound && q[i].serial > q[j].serial
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// A search is one run of splits in a leaf.
type search struct {
	*Leaf
	ctx context.Context
	// Parts with a bound up to goal are done, and a point matters if its error is above seen.
	goal, seen float64

	mutex sync.Mutex
	kept  map[*part]*graph // only saves time
	size  int
}

// start makes the part that is the whole leaf.
func (l *Leaf) start(ctx context.Context, pivots []pivot) {
	l.root = &part{axis: -1, step: min(len(l.plan)-1, 0)}
	if l.place(ctx, pivots) {
		s := &search{Leaf: l, ctx: ctx, seen: -1}
		l.root.box, l.root.bound = l.region.box, math.Inf(1)
		s.consider(s.examine(l.root))
	}
	l.admit(l.root)
}

func (l *Leaf) admit(p *part) {
	if p.serial, l.parts = l.parts, l.parts+1; p.bound != 0 {
		heap.Push(&l.open, p)
	}
}

// search halves the parts with the highest bounds, until none is above the goal.
func (l *Leaf) search(ctx context.Context, parts int, goal func() float64) {
	s := &search{Leaf: l, ctx: ctx}
	for l.parts < parts && ctx.Err() == nil {
		s.goal, s.seen = goal(), l.seen()
		var round []*part
		for len(round) < roundSize && len(l.open) > 0 && l.open[0].bound > s.goal && l.open[0].axis >= 0 {
			round = append(round, heap.Pop(&l.open).(*part))
		}
		if round == nil {
			return
		}
		s.split(round)
	}
}

func (s *search) split(round []*part) {
	halves, guesses := make([][2]*part, len(round)), make([]guess, 2*len(round))
	parallel.For(s.prover.workers, len(round), func(task parallel.Task) bool {
		p := round[task.Index]
		for side, box := range halve(p.box, p.axis) {
			half := &part{parent: p, box: box, bound: p.bound, axis: -1, step: s.follow(p, side)}
			halves[task.Index][side], guesses[2*task.Index+side] = half, s.examine(half)
		}
		return s.ctx.Err() == nil
	})
	if s.ctx.Err() != nil { // some halves are missing, or worse than a replay would find them
		for _, p := range round {
			heap.Push(&s.open, p)
		}
		return
	}
	for i, p := range round {
		p.halves = halves[i]
		s.admit(p.halves[0])
		s.admit(p.halves[1])
	}
	s.consider(guesses...)
}

// examine lowers the bound of a new part, picks its split, and guesses its worst point.
// It does only what a plan needs, where there is one.
func (s *search) examine(p *part) guess {
	box, c, inhabited := s.prover.carve(s.ctx, s.region.rows, p.box)
	if !inhabited || c != nil && !s.prover.domain.IsHull() && s.prover.domain.NewSearch(s.ctx).Misses(c.Shape()) {
		p.box, p.bound = nil, 0
		return guess{}
	}
	p.box = box
	if p.step >= 0 && canHalve(box, s.plan[p.step].axis) {
		p.axis, p.folds = s.plan[p.step].axis, s.plan[p.step].folds
		return guess{}
	}
	planned := p.step >= 0 && len(s.plan) > 1
	p.step = -1
	b := s.prover.bounders.Get().(*bounder)
	defer s.prover.bounders.Put(b)
	g := s.graphWithin(p.parent, b)
	if b.forward(g, box) >= 0 {
		p.axis = chooseAxis(box, widths(box, s.region.box), 0)
		return guess{}
	}
	top := (&ascent{bounder: b, ctx: s.ctx, box: box, cell: c, enough: s.goal}).highest()
	p.bound, p.folds = min(p.bound, top.bound), b.worthFolding()
	var found guess
	if top.peak != nil && p.bound > s.seen && !(planned && p.bound <= s.goal) {
		found = s.guess(c, &top, b)
	}
	p.axis = chooseAxis(box, top.blame, top.rounding)
	if p.folds && p.bound > s.goal && p.parent != nil {
		s.keep(p, b.fold())
	}
	return found
}

// graphWithin returns the graph for the halves of a part, or for the root if that is nil.
func (s *search) graphWithin(p *part, b *bounder) *graph {
	for p != nil && !p.folds {
		p = p.parent
	}
	if p == nil {
		return s.graph
	}
	s.mutex.Lock()
	g := s.kept[p]
	s.mutex.Unlock()
	if g == nil {
		if g = s.graphWithin(p.parent, b); b.forward(g, p.box) < 0 {
			g = b.fold()
		}
		s.keep(p, g)
	}
	return g
}

func (s *search) keep(p *part, g *graph) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.kept == nil || s.size > mostKept {
		s.kept, s.size = map[*part]*graph{}, 0
	}
	s.kept[p], s.size = g, s.size+g.weights()+16*len(g.units)
}
