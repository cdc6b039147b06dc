package search

import (
	"cmp"
	"container/heap"
	"context"
	"math/big"

	"eqtree/internal/bounds"
	"eqtree/internal/parallel"
	"eqtree/internal/problem"
)

// The search goes in rounds, so that its result does not depend on the number of
// workers or on their timing. A round takes the most promising nodes, explores
// each depth first for a fixed amount of work, and collects what is left. Of the
// tasks that find a solution, the first in that order wins.
const (
	tasksPerRound = 128
	// Tasks start short, to give every worker one, and grow until they hide the cost
	// of reducing the whole network anew.
	mostTaskWork                       = 512
	firstScout, mostScouts, mostArenas = 1000, 8, 256
	mostScouting                       = 1 << 16 // the work past which sampling gets a far smaller share
	// One part in sweepShare of the work goes to the loosest nodes, a step at a time.
	// Where reducing a node anew costs much more than a step, that starts late.
	sweepShare, firstSweep, firstCostlySweep = 8, 1 << 10, 1 << 18
	// After a node is left undecided only a solution can still give an answer, and
	// the search for one gets this much more work.
	workAfterUndecided = 20_000
)

// A confirmer returns a solution with the given values of the free variables, or
// nil. It is called from many goroutines.
type confirmer func(ctx context.Context, values []*big.Rat) (*problem.Point, error)

// A task is a node, and then what came of exploring it.
type task struct {
	node     *node
	seed     uint64
	memory   *memory
	ceilings ceilings // of the node, before it was explored
	samples  int      // if positive, the task only samples the node, this many batches

	left      []*node
	arenas    []*node // the nodes met that only alternatives of the formula have narrowed
	work      int64
	found     *problem.Point
	undecided error
	record    record
	err       error
}

// A schedule hands out the tasks of each round.
type schedule struct {
	waiting   frontier
	arenas    []*node
	seed      uint64
	memories  [tasksPerRound]memory
	record    record
	nextScout int64 // the work after which the arenas are sampled again
	nextSweep int64 // and after which the loosest nodes get a round
}

// plan orders the waiting nodes for a round, and returns the work of each task.
func (s *schedule) plan(work int64) int64 {
	if work < s.nextSweep {
		s.waiting.reorder(mostPromising)
	} else if s.waiting.reorder(loosest); s.waiting.order == loosest {
		s.nextSweep += sweepShare * tasksPerRound
		return 1
	}
	return min(1+work/tasksPerRound, mostTaskWork)
}

// next returns a round's tasks, given the work so far. Each time that has quadrupled,
// a share of it goes into sampling.
func (s *schedule) next(work int64) (tasks []task) {
	if work >= s.nextScout {
		s.nextScout = 4 * work
		for i := 0; i < mostScouts && len(s.arenas) > 0; i++ {
			s.arenas = append(s.arenas[1:], s.arenas[0])
			tasks = append(tasks, task{node: s.arenas[0], samples: int(min(work, mostScouting+work/16) / (4 * mostScouts))})
		}
	}
	for len(tasks) < tasksPerRound && s.waiting.Len() > 0 {
		n := heap.Pop(&s.waiting).(*node)
		tasks = append(tasks, task{node: n, ceilings: n.ceilings})
	}
	for i := range tasks {
		s.seed++
		tasks[i].seed, tasks[i].memory = s.seed, &s.memories[i]
	}
	return tasks
}

func (s *schedule) collect(t *task) {
	for _, n := range t.left {
		heap.Push(&s.waiting, n)
	}
	if len(s.arenas) < mostArenas {
		s.arenas = append(s.arenas, t.arenas...)
	}
	s.record.add(&t.record)
}

// abandon counts the waiting nodes as not closed, and those of some unfinished tasks.
func (s *schedule) abandon(tasks []task) *record {
	for i := range tasks {
		if t := &tasks[i]; t.samples == 0 {
			s.record.add(&t.record)
			s.record.leave(t.ceilings)
		}
	}
	for _, n := range s.waiting.nodes {
		s.record.leave(n.ceilings)
	}
	return &s.record
}

// run searches the boxes.
func (g *program) run(ctx context.Context, boxes []bounds.Box, confirm confirmer, options Options) (result Result, err error) {
	s := schedule{nextScout: firstScout, nextSweep: firstCostlySweep}
	if g.system.Curved {
		s.nextSweep = firstSweep
	}
	for _, box := range boxes {
		heap.Push(&s.waiting, g.root(box))
	}
	workers := make([]*worker, max(1, min(options.Workers, tasksPerRound)))
	shortcuts := shortcuts{program: g, boxes: boxes, confirm: confirm}
	for s.waiting.Len() > 0 {
		if options.Budget > 0 && result.Work >= options.Budget {
			return Result{Undecided: cmp.Or(result.Undecided, errBudget), Standing: g.standing(s.abandon(nil)), Work: result.Work}, nil
		}
		if short, taken, err := shortcuts.try(ctx, result.Work, options); taken {
			return short, err
		}
		before, work := result.Work, s.plan(result.Work)
		tasks := s.next(before)
		g.round(ctx, tasks, workers, confirm, work)
		for i := range tasks {
			t := &tasks[i]
			if result.Work += t.work; t.found != nil || t.err != nil && ctx.Err() == nil {
				return Result{Point: t.found, Work: result.Work}, t.err
			}
			result.Undecided = cmp.Or(result.Undecided, t.undecided)
			s.collect(t)
		}
		// A cancelled task drops its nodes, so this must come before any conclusion.
		if err := ctx.Err(); err != nil {
			return Result{Standing: g.standing(s.abandon(tasks)), Work: result.Work}, err
		}
		if result.Undecided != nil && options.Budget == 0 {
			options.Budget = 2*result.Work + workAfterUndecided
		}
		if options.Progress != nil {
			options.Progress(result.Work - before)
		}
	}
	if result.Undecided != nil {
		result.Standing = g.standing(&s.record)
	}
	return result, nil
}

func (g *program) round(ctx context.Context, tasks []task, workers []*worker, confirm confirmer, work int64) {
	parallel.For(len(workers), len(tasks), func(turn parallel.Task) bool {
		if workers[turn.Worker] == nil {
			workers[turn.Worker] = newWorker(ctx, g, confirm)
		}
		t := &tasks[turn.Index]
		defer t.memory.trim(g, turn.Index)
		workers[turn.Worker].do(t, work, func() bool { return turn.Superseded() || ctx.Err() != nil })
		return t.found == nil && t.err == nil
	})
}
