package search

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"eqtree/internal/bounds"
	"eqtree/internal/linear"
	"eqtree/internal/parallel"
	"eqtree/lp"
)

// A census goes through all the regions of some boxes, a part at a time. It estimates the cost
// of that by random descents (Knuth's method).
type census struct {
	*program
	boxes   []bounds.Box
	confirm confirmer
	barred  bool // it cannot come to an answer

	sampler   *worker
	rng       *rand.Rand
	descents  int
	estimates float64 // their sum

	waiting []branch
	done    int64 // work
}

// A branch is the regions of a box that lie on the given sides of its first splits.
type branch struct {
	box  int
	path []bool
}

func (g *program) newCensus(boxes []bounds.Box, confirm confirmer) *census {
	c := &census{program: g, boxes: boxes, confirm: confirm}
	for i := range slices.Backward(boxes) {
		c.waiting = append(c.waiting, branch{box: i})
	}
	return c
}

// newWalker returns a worker that only enumerates.
func (c *census) newWalker(ctx context.Context, stopped func() bool) *worker {
	w := &worker{program: c.program, ctx: ctx, confirm: c.confirm, task: new(task), stopped: stopped, propagator: c.logic.NewPropagator()}
	w.enumerator = newEnumerator(w)
	return w
}

// cost returns the work that all regions seem to take. Most estimates are too low, and one that
// has been outrun says little.
func (c *census) cost() float64 {
	return max(2*c.estimates/float64(c.descents), 4*float64(c.done))
}

// isWorth reports whether the regions seem to cost less than so much work.
func (c *census) isWorth(ctx context.Context, work int64) bool {
	const leastWork, workPerDescent, enough, most, hopeless = 128, 128, 32, 256, 16
	if work < leastWork {
		return false
	}
	if c.sampler == nil {
		c.barred = c.barred || slices.ContainsFunc(c.boxes, func(b bounds.Box) bool { return !c.canEnumerate(b) })
	}
	if c.barred {
		return false
	}
	// Only an estimate that would start the census needs to be good.
	for c.descents < int(min(work/workPerDescent, most)) || c.descents < enough && c.cost() <= float64(work) {
		if c.descents > 0 && c.cost() > hopeless*float64(work) || ctx.Err() != nil {
			return false
		}
		c.descend(ctx)
	}
	return c.cost() <= float64(work)
}

func (c *census) descend(ctx context.Context) {
	if c.sampler == nil {
		c.sampler, c.rng = c.newWalker(ctx, func() bool { return ctx.Err() != nil }), rand.New(rand.NewPCG(1, 1))
	}
	e, weight := c.sampler.enumerator, float64(len(c.boxes))
	e.route = func(rule *lp.Form) (above, below bool) {
		chance := linear.Share(e.cell.Extent(rule))
		if above = c.rng.Float64() < chance; !above {
			chance = 1 - chance
		}
		weight /= chance
		return above, !above
	}
	e.arrive = func() { c.estimates += weight * e.work() / float64(1+e.steps) }
	c.descents, c.estimates = c.descents+1, c.estimates+weight*workPerEntry
	if n := c.root(c.boxes[c.rng.IntN(len(c.boxes))]); c.sampler.propagate(n) {
		e.decide(n, n.Box, math.Inf(1))
	}
}

// advance goes on until the census has had so much work, and reports whether it has the answer.
// It goes in rounds, as the search does, so the answer does not depend on the workers.
func (c *census) advance(ctx context.Context, until int64, workers int) (result Result, answered bool, err error) {
	const leastWork = 64 // of a task, which must first find its way down
	for len(c.waiting) > 0 && c.done < until {
		count := min(len(c.waiting), tasksPerRound, int(1+(until-c.done)/leastWork))
		rest := len(c.waiting) - count
		branches, work := slices.Clone(c.waiting[rest:]), min(max((until-c.done)/int64(count), leastWork), mostTaskWork)
		tasks, left := make([]task, count), make([][]branch, count)
		slices.Reverse(branches)
		last := parallel.For(max(workers, 1), count, func(turn parallel.Task) (ok bool) {
			w := c.newWalker(ctx, func() bool { return turn.Superseded() || ctx.Err() != nil })
			w.task = &tasks[turn.Index]
			left[turn.Index], ok = c.visit(w, branches[turn.Index], float64(work))
			return ok
		})
		for i := range min(last+1, count) {
			c.done += tasks[i].work
		}
		if last < count {
			c.barred = true
			result.Point, err = tasks[last].found, tasks[last].err
			return result, ctx.Err() == nil && (result.Point != nil || err != nil), err
		}
		c.waiting = slices.Concat(c.waiting[:rest], slices.Concat(left...))
	}
	return result, len(c.waiting) == 0, nil
}

// visit spends about so much work on a branch, and reports whether all solutions there lie in
// the branches that it returns.
func (c *census) visit(w *worker, b branch, work float64) (left []branch, ok bool) {
	const leeway = 1 << 12 // for the formula on one region
	e := w.enumerator
	e.route = func(*lp.Form) (above, below bool) {
		switch depth := len(e.path); {
		case depth < len(b.path):
			return b.path[depth], !b.path[depth]
		case depth > len(b.path) && e.work() > work:
			left = append(left, branch{b.box, slices.Clone(e.path)})
			return false, false
		}
		return true, true
	}
	n := c.root(c.boxes[b.box])
	ok = !w.propagate(n) || e.decide(n, n.Box, work+leeway)
	return left, ok
}
