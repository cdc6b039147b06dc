package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/circuit"
)

const (
	// A linear program over all open units pays at every node up to cheapThorough
	// of them, and fits in time and memory up to mostThorough. Descent has no such limit.
	cheapThorough, mostThorough = 30, 1000
	mostCurvesAtRoot            = 256
	// The gradient steps spent on a task's first node, and on a node whose point
	// is the best that the task has seen.
	firstSteps, recordSteps = 24, 8
	rootClimbs              = 4
	workPerClimb            = 96 // shorter tasks climb only now and then
	warmUp                  = 3  // levels, in which a record means little
	splitsPerTanh           = 8  // before the exact solver has a look
	mostRepairs             = 8  // of one node, likewise
	// exactWork is what a call of the exact solver counts for.
	exactWork = 50
	// mostHeld bounds the numbers that a task keeps for the levels above its node.
	mostHeld = 1 << 22
)

// A worker explores one task at a time.
type worker struct {
	*program
	ctx          context.Context
	confirm      confirmer
	bounder      *bounds.Bounder
	optimizer    *bounds.Optimizer
	climber      *bounds.Climber
	wholeClimber *bounds.Climber // made when a probe needs it
	brancher     *bounds.Brancher
	held         int           // the size of the nets of the current node's ancestors
	nets         []*bounds.Net // one for each level of the task
	source       rand.PCG
	rng          *rand.Rand

	task    *task
	budget  int64
	stopped func() bool

	point, trial []float64
	scores       circuit.Scores
	propagator   *circuit.Propagator
	enumerator   *enumerator
}

func newWorker(ctx context.Context, g *program, confirm confirmer) *worker {
	n := len(g.free)
	w := &worker{program: g, ctx: ctx, confirm: confirm, point: make([]float64, n), trial: make([]float64, n)}
	w.bounder, w.rng = bounds.NewBounder(g.system, func() bool { return w.stopped() }), rand.New(&w.source)
	w.optimizer, w.climber = bounds.NewOptimizer(w.bounder), bounds.NewClimber(w.bounder)
	w.brancher = bounds.NewBrancher(w.optimizer)
	w.propagator = g.logic.NewPropagator()
	return w
}

func (w *worker) do(t *task, budget int64, stopped func() bool) {
	w.task, w.budget, w.stopped = t, budget, stopped
	w.source.Seed(t.seed, 0)
	if t.samples > 0 {
		w.scout(t.node.clone(), t.samples)
	} else {
		w.explore(t.node, nil, 0)
	}
}

// scout samples a large node widely, and climbs from the best points. Where a
// network is flat, bounds and gradients give no hint of a rare solution.
func (w *worker) scout(n *node, batches int) {
	const batchesPerClimb = 128
	if n.crowded {
		w.probe(n, min(max(batches/2, firstSteps), 8*firstSteps))
		return
	}
	if w.bounder.Bound(&n.Node, nil, w.net(0)) != bounds.Bounded || !w.propagate(n) {
		return
	}
	for ; batches > 0 && !w.finished(); batches -= batchesPerClimb {
		copy(w.point, n.Box.Lower)
		for range min(batches, batchesPerClimb) {
			w.climber.Climb(w.point, 0, w.rng)
		}
		if w.climber.Climb(w.point, recordSteps, w.rng) >= 0 {
			w.tryNear(n, true)
			return
		}
	}
}

func (w *worker) net(level int) *bounds.Net {
	if level == len(w.nets) {
		w.nets = append(w.nets, &bounds.Net{})
	}
	return w.nets[level]
}

func (w *worker) finished() bool { return w.task.found != nil || w.task.err != nil || w.stopped() }

func (w *worker) explore(n *node, from *bounds.Net, level int) {
	if w.finished() {
		return
	}
	if w.task.work >= w.budget || w.held > mostHeld {
		w.task.left = append(w.task.left, n)
		return
	}
	if len(n.ahead) > 0 {
		i := n.ahead[0]
		n.ahead = n.ahead[1:]
		first, second := w.splitInput(n, i, n.Box.At(i).Middle())
		w.explore(first, from, level)
		w.explore(second, from, level)
		return
	}
	w.task.work++
	if !w.propagate(n) {
		return
	}
	if n.fromRoot {
		from, n.fromRoot = nil, false
	}
	var first, second *node
	switch w.bound(n, from, w.net(level)) {
	case bounds.Bounded:
		first, second = w.examine(n, level)
		from, n.blindSplits = w.nets[level], 0
	case bounds.Overflow:
		first, second = w.examineUnbounded(n)
	}
	size := w.nets[level].Size()
	w.held += size
	defer func() { w.held -= size }()
	for _, child := range [2]*node{first, second} {
		if child != nil {
			w.explore(child, from, level+1)
		}
	}
}

// giveUp leaves a node undecided.
func (w *worker) giveUp(n *node, reason error) {
	w.task.undecided = reason
	w.task.record.leave(n.ceilings)
}

// examine closes a bounded node, finds a solution in it, or splits it. The cheap
// steps come first.
func (w *worker) examine(n *node, level int) (first, second *node) {
	open := len(w.bounder.Ranges())
	w.task.work += int64(open * open / 4096)
	if !w.propagate(n) {
		return nil, nil
	}
	box := n.Box.Clone()
	verdict, choice := w.optimize(n, box)
	if verdict.Refuted {
		return nil, nil
	}
	n.Ranges, n.promise, n.margin = slices.Clone(w.bounder.Ranges()), 1, verdict.Margin
	if verdict.Tie && 0 < open && open < n.tiedAt {
		// The clipped box and the cut now leave next to nothing, so bounding once more
		// closes most units, and spares the exact solver their variables.
		n.Box, n.tiedAt = box, open
		return n, nil
	}
	// Curves never close, so a missed side shows only as room that their lines do not explain.
	unexplained := w.system.Curved && !verdict.Tie && verdict.Margin > choice.Looseness
	if unexplained && w.repair(n) {
		return n, nil
	}
	// A tie on the whole domain, as of a clipped output, would come again at each of its alternatives and integers.
	rootTie := verdict.Tie && n.depth == 0
	if rootTie && w.settle(n) {
		return nil, nil
	}
	if w.attack(n, level, verdict.Margin) {
		// No finer bound can close a node that has such a point.
		if first, second, done := w.pursue(n, verdict.Tie); done {
			return first, second
		}
	}
	if w.enumerates(n, box, verdict.Tie) {
		return nil, nil
	}
	if n.Coarse && (verdict.Tie || choice.Unit < 0) {
		n.Coarse, n.Fine, n.fromRoot = false, true, true
		return n, nil
	}
	if choice.Unit < 0 && !verdict.Tie && w.repair(n) {
		return n, nil
	}
	// Refining tanh for ever is no cure for a tie that its order or sign decides.
	longRefined := n.tanhSplits > 0 && choice.Unit >= 0 && w.system.Units[n.Ranges[choice.Unit].Unit].Final && n.tanhSplits%(splitsPerTanh*w.tanhs) == 0
	if (verdict.Tie || choice.Unit < 0 || longRefined) && !rootTie && w.settle(n) {
		return nil, nil
	}
	if n.Box = box; n.depth == n.decisions.length() {
		w.task.arenas = append(w.task.arenas, n.clone())
	}
	if w.system.Curved {
		n.repairs = 0
	}
	if verdict.Excess > 0 && choice.Input >= 0 {
		n.Cut, n.ahead = nil, w.halvingsAhead(n, choice.Input, verdict.Excess) // the cut is far looser than that bound
	}
	return w.split(n, choice)
}

// repair makes constraints of the proved sides that w.point contradicts, if there are any.
func (w *worker) repair(n *node) bool {
	if n.repairs >= mostRepairs || !w.system.Constrain(n.Sides, w.point) {
		return false
	}
	n.repairs++
	n.fromRoot = true
	return true
}

// optimize bounds the node's conditions jointly, clips box, and sets the node's cut.
func (w *worker) optimize(n *node, box bounds.Box) (verdict bounds.Verdict, c bounds.Split) {
	for _, thorough := range [2]bool{false, true} {
		switch descends := thorough && !verdict.Tie && w.optimizer.PrefersDescent(); {
		case thorough && !w.deservesThorough(n, verdict, c, descends):
			return verdict, c
		case descends:
			verdict = w.descend(n, verdict)
		default:
			verdict = w.optimizer.Optimize(thorough, w.point)
		}
		if verdict.Refuted {
			break
		}
		w.optimizer.Clip(box)
		w.lowerCeilings(n)
		// A bound that rests on the end of one unit's range hides the units before it,
		// and then the plainer bound is the better guide.
		const telling = 0.1
		if finer := w.chooseSplit(n, box, verdict.Tie); !thorough || verdict.Tie || finer.Looseness >= telling*min(verdict.Margin, c.Looseness) {
			c, n.Cut = finer, w.optimizer.Cut()
		}
		if n.depth == n.decisions.length() && w.task.record.gains == nil {
			w.task.record.gains = slices.Clone(w.brancher.InputGains())
		}
	}
	return verdict, c
}

// descend improves on a plain bound. Descent only comes close to the best one, so the program
// follows where the rest may matter: if no split could close the node, and now and then if little is missing.
func (w *worker) descend(n *node, plain bounds.Verdict) bounds.Verdict {
	const little, every = 0.02, 4
	verdict := w.optimizer.Descend(w.point)
	if verdict.Refuted || len(w.bounder.Ranges()) > mostThorough {
		return verdict
	}
	if verdict.Tie || verdict.Margin > 2*verdict.Gaps || verdict.Margin < little*(plain.Margin-verdict.Margin) && n.depth%every == 0 {
		return w.optimizer.Optimize(true, w.point)
	}
	return verdict
}

// deservesThorough reports whether to pay for the best line of every unit. A split
// at a unit needs that to take effect. It also finds the lines that cancel at the
// two units of a clip, which no halving of inputs could make up for.
func (w *worker) deservesThorough(n *node, verdict bounds.Verdict, c bounds.Split, descends bool) bool {
	ranges := w.bounder.Ranges()
	if len(ranges) == 0 || len(ranges) > mostThorough && !descends {
		return false
	}
	if w.optimizer.UsesPairs() && !verdict.Tie { // the program knows nothing of them
		return c.Input < 0
	}
	if w.system.Curved && !verdict.Tie {
		// Curves never close, so the program stays large. At the root it is worth one try,
		// as chords are poor lines for saturated curves.
		return c.Input < 0 || n.depth == 0 && len(ranges) <= mostCurvesAtRoot && verdict.Margin < c.Looseness/2
	}
	narrow := !n.halved && slices.ContainsFunc(ranges, func(r bounds.Range) bool { return int(r.Unit) >= w.firstNarrow || w.isDerived(int(r.Unit)) })
	if verdict.Tie {
		return len(ranges) >= n.tiedAt
	}
	// Where the gaps explain little of the room, better slopes may settle a root at once.
	return len(ranges) <= cheapThorough || c.Input < 0 || narrow || n.depth == 0 && verdict.Margin > 4*verdict.Gaps && !math.IsInf(verdict.Margin, 1)
}

// attack looks for a point that meets the node's assumed sides, from w.point and
// into it.
func (w *worker) attack(n *node, level int, margin float64) (plausible bool) {
	steps := 0
	if level == 0 && (n.depth == 0 || w.rng.Int64N(workPerClimb) < w.budget) {
		steps = firstSteps
	}
	score := w.climber.Climb(w.point, steps, w.rng)
	for i := 0; n.depth == 0 && i < rootClimbs && score < 0; i++ {
		score = w.climber.Climb(w.point, firstSteps, w.rng)
	}
	if r := &w.task.record; (r.closest == nil || score > r.score) && score < 0 && level > warmUp {
		score = w.climber.Climb(w.point, recordSteps, w.rng)
	}
	if score < 0 {
		w.task.record.meet(w.point, score)
		// The share of the span from the best point to the bound that lies above 0.
		n.promise = 1 / (1 - score/margin)
	}
	return score >= 0
}
