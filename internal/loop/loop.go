// Package loop decides what the runs of a closed loop do, and encloses the states that they
// reach. Runs in floats propose; sets that package flow carries forward prove.
//
// Several methods take turns, with budgets of work that double, so that none has to be right
// about which will win. No result depends on the number of workers.
package loop

import (
	"context"
	"math"
	"runtime"
	"slices"

	"eqtree/internal/flow"
	"eqtree/internal/interval"
	"eqtree/internal/parallel"
	"eqtree/internal/plant"
)

// Options tune a job. The zero value uses every core.
type Options struct {
	Workers int
	// Progress, if set, is told now and then how many more pieces have been followed.
	Progress func(pieces int64)
}

const (
	// Work is counted in about microseconds.
	firstBudget = 1 << 14
	// Without a deadline, a job gives up after mostWork.
	mostWork = 1 << 30
)

// A job has the scratch space of each worker.
type job struct {
	*plant.Plant
	Options
	ctx      context.Context
	steppers []*flow.Stepper
	machines []*plant.Machine
}

func newJob(ctx context.Context, p *plant.Plant, options Options) *job {
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	j := &job{Plant: p, Options: options, ctx: ctx, steppers: flow.NewSteppers(ctx, p, options.Workers)}
	for range options.Workers {
		j.machines = append(j.machines, p.NewMachine())
	}
	return j
}

// mayGoOn reports whether a job that has done so much work should do more.
func (j *job) mayGoOn(work int64) bool {
	_, hasDeadline := j.ctx.Deadline()
	return j.ctx.Err() == nil && (hasDeadline || work < mostWork)
}

// each runs n tasks on steppers that follow a claim, and returns the work that they took.
func (j *job) each(c plant.Claim, n int, do func(task, worker int, s *flow.Stepper)) (work int64) {
	for _, s := range j.steppers {
		s.Follow(c)
		s.Work = 0
	}
	parallel.For(j.Workers, n, func(t parallel.Task) bool {
		do(t.Index, t.Worker, j.steppers[t.Worker])
		return true
	})
	for _, s := range j.steppers {
		work, s.Inputs = work+s.Work, nil
	}
	if j.Progress != nil {
		j.Progress(int64(n))
	}
	return work
}

// A box has an interval for each state, or for each choice.
type box []interval.Interval

func emptyBox(sides int) box {
	b := make(box, sides)
	for i := range b {
		b[i] = interval.Empty()
	}
	return b
}

func (b box) add(other []interval.Interval) {
	for i := range b {
		b[i] = b[i].Hull(other[i])
	}
}

func (b box) addPoint(x []float64) {
	for i := range b {
		b[i] = b[i].Hull(interval.Point(x[i]))
	}
}

// halve cuts side i, between two integers if it is whole.
func (b box) halve(i int, whole bool) (lower, upper box) {
	lower, upper = slices.Clone(b), slices.Clone(b)
	middle := b[i].Middle()
	if lower[i].Upper, upper[i].Lower = middle, middle; whole && b[i].Magnitude() < 1<<52 {
		lower[i].Upper, upper[i].Lower = math.Floor(middle), math.Floor(middle)+1
	}
	return lower, upper
}

// canHalve reports whether side i is wide enough for that to help.
func (b box) canHalve(i int) bool { return b[i].Width() > 0x1p-44*b[i].Magnitude()+0x1p-100 }

// best returns the side with the highest score among those that can be halved, or -1.
func (b box) best(score func(side int) float64) int {
	best, most := -1, math.Inf(-1)
	for i := range b {
		if s := score(i); b.canHalve(i) && (best < 0 || s > most) {
			best, most = i, s
		}
	}
	return best
}

// relativeWidth returns that of side i, as a share of another box's.
func (b box) relativeWidth(i int, of box) float64 {
	if !b.canHalve(i) {
		return 0
	}
	return b[i].Width() / of[i].Width()
}

// widestShare returns the largest relative width.
func (b box) widestShare(of box) (widest float64) {
	for i := range b {
		widest = max(widest, b.relativeWidth(i, of))
	}
	return widest
}

// An account keeps a method to its share of the work, although no task stops on the dot.
type account struct {
	credit int64
	cost   int64 // of one task, lately
}

// affordable returns how many of some tasks to do at once, or 0 if it is the turn of others.
// That must not depend on the workers.
func (a *account) affordable(tasks int) int {
	const fewest, most = 2, 1024
	if a.credit <= 0 {
		return 0
	} else if a.cost == 0 {
		return min(tasks, fewest)
	}
	return min(tasks, most, fewest+int(a.credit/a.cost/4))
}

func (a *account) pay(work int64, tasks int) { a.credit, a.cost = a.credit-work, 1+work/int64(tasks) }
