package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"eqtree/internal/stream"
)

const (
	// tick is how often workers report, and look for an interrupt or the limit.
	tick = 50 * time.Millisecond
	// checkpointEvery bounds the work that a crash loses, and a worker's memory.
	checkpointEvery = time.Second
)

// ErrTooMany means that a run went past Options.MaxRegions.
var ErrTooMany = errors.New("too many regions")

// Options configure a run. None of them changes the tree.
type Options struct {
	Workers    int
	MaxRegions int64
	// Progress, if set, is called every tick with the regions visited so far,
	// those already in the ledger included. An error stops the run.
	Progress func(regions int64) error
}

// Work counts what a run's solvers did. It depends on the scheduling.
type Work struct{ Programs, Pivots, SATCalls, Exact int64 }

// A run hands prefixes to workers. A worker that runs dry asks the others, and
// one of them gives up the pending branch nearest the root.
type run struct {
	job     *Job
	ledger  *Ledger
	options Options
	full    *fullTree
	ctx     context.Context
	fail    context.CancelCauseFunc
	regions atomic.Int64

	mutex   sync.Mutex
	changed sync.Cond
	queue   []string
	idle    int
	busy    int
	walkers []*walker
}

// Run builds into the ledger whatever it lacks of the subtrees at the prefixes.
func (j *Job) Run(ctx context.Context, ledger *Ledger, prefixes []string, options Options) (Work, error) {
	r := &run{job: j, ledger: ledger, options: options, queue: ledger.Missing(prefixes)}
	if j.Pruning == After && len(r.queue) > 0 {
		var err error
		if r.full, err = j.buildFull(ctx, options); err != nil {
			return Work{}, err
		}
	}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	r.changed.L = &r.mutex
	r.regions.Store(ledger.Regions())

	var workers, supervisor sync.WaitGroup
	done := make(chan struct{})
	supervisor.Go(func() { r.supervise(done) })
	for range options.Workers - 1 {
		workers.Go(r.work)
	}
	// A worker may be deep in exact arithmetic. It adds nothing once the context has ended.
	abandoned := stream.Do(r.ctx, func() error {
		r.work()
		workers.Wait()
		return nil
	})
	close(done)
	supervisor.Wait()
	if abandoned != nil {
		return Work{}, cmp.Or(ctx.Err(), context.Cause(r.ctx))
	}

	var work Work
	for _, w := range r.walkers {
		if w.region == nil {
			continue
		}
		c := w.region.Counters
		work = Work{work.Programs + c.Programs, work.Pivots + c.Pivots, work.SATCalls + c.SATCalls, work.Exact + c.Exact}
	}
	return work, cmp.Or(ctx.Err(), context.Cause(r.ctx))
}

func (r *run) supervise(done <-chan struct{}) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		r.mutex.Lock()
		r.alert()
		r.mutex.Unlock()
		if r.options.Progress != nil {
			if err := r.options.Progress(r.regions.Load()); err != nil {
				r.fail(err)
			}
		}
	}
}

func (r *run) alert() {
	for _, w := range r.walkers {
		w.attention.Store(true)
	}
}

// next waits for a prefix, and returns false when all work is done.
func (r *run) next() (string, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for len(r.queue) == 0 && r.busy > 0 {
		r.idle++
		r.alert()
		r.changed.Wait()
		r.idle--
	}
	if len(r.queue) == 0 || r.ctx.Err() != nil {
		r.changed.Broadcast()
		return "", false
	}
	prefix := r.queue[0]
	r.queue = r.queue[1:]
	r.busy++
	return prefix, true
}

func (r *run) work() {
	var w *worker
	for prefix, ok := r.next(); ok; prefix, ok = r.next() {
		if w == nil {
			w = r.newWorker()
		}
		if w != nil {
			w.build(prefix)
		}
		r.mutex.Lock()
		r.busy--
		r.mutex.Unlock()
	}
}

// A worker is a walker that takes part in a run.
type worker struct {
	*walker
	run        *run
	checkpoint time.Time
	result     subtree
}

func (r *run) newWorker() *worker {
	w := &worker{walker: r.job.newWalker(r.ctx), run: r, checkpoint: time.Now()}
	if w.walker == nil {
		r.fail(ErrEmpty)
		return nil
	}
	if r.job.Pruning == Foreign && !w.startForeign(r.fail) {
		return nil
	}
	if r.full != nil {
		own := *r.full
		w.full = &own
	}
	w.unwatched = r.job.Pruning == During
	w.foresee(r.job.Method)
	w.attend, w.share = w.attendToRun, w.record
	r.mutex.Lock()
	r.walkers = append(r.walkers, w.walker)
	r.mutex.Unlock()
	return w
}

func (w *worker) build(prefix string) {
	w.route, w.prefix = nil, len(prefix)
	if prefix != "" {
		w.route = func(r *rule) (then, otherwise bool) {
			if len(w.path) < len(prefix) && !w.run.ledger.has(w.path) { // a part starts without the rules above it
				w.addRule(w.path, *r)
			}
			return along(prefix, len(w.path))
		}
	}
	w.attention.Store(true)
	if w.walk(&w.result); w.result.state != elsewhere {
		w.record([]byte(prefix), &w.result, w.out)
	}
	w.report()
}

// along returns the sides that lead to the subtree at a prefix.
func along(prefix string, depth int) (then, otherwise bool) {
	if depth >= len(prefix) {
		return true, true
	}
	return prefix[depth] == thenSide, prefix[depth] == elseSide
}

func (w *worker) report() {
	if w.run.regions.Add(w.visited) > w.run.options.MaxRegions {
		w.run.fail(ErrTooMany)
	}
	w.visited, w.stopped = 0, w.run.ctx.Err() != nil
}

// add puts an entry in the ledger, unless the context has ended: the solver's
// answers mean nothing from then on.
func (w *worker) add(path []byte, e *entry) {
	if w.run.ctx.Err() == nil {
		if err := w.run.ledger.add(string(path), e); err != nil {
			w.run.fail(err)
		}
	}
}

func (w *worker) addRule(path []byte, r rule) {
	r.signs, r.form = slices.Clone(r.signs), nil
	w.add(path, &entry{rule: &r})
}

// record takes a subtree whose bytes end data.
func (w *worker) record(path []byte, s *subtree, data []byte) {
	e := &entry{subtree: *s}
	e.subtree.Signs = slices.Clone(s.Signs)
	if s.state == whole {
		e.data = slices.Clone(data[int64(len(data))-s.Size:])
	}
	w.add(path, e)
}

func (w *worker) attendToRun() {
	w.report()
	if time.Since(w.checkpoint) > checkpointEvery {
		w.shareForks(len(w.forks))
		w.out, w.checkpoint = w.out[:0], time.Now()
		if err := w.run.ledger.persist(); err != nil {
			w.run.fail(err)
		}
	}
	r := w.run
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for r.idle > len(r.queue) && !w.stopped {
		i := slices.IndexFunc(w.forks, func(f *frame) bool { return !f.inElse && !f.donated })
		if i < 0 {
			w.attention.Store(true)
			break
		}
		w.shareForks(i + 1)
		w.forks[i].donated = true
		r.queue = append(r.queue, string(w.path[:w.forks[i].depth])+string(elseSide))
		r.changed.Signal()
	}
}

// shareForks puts the first n forks in the ledger, with their finished subtrees.
func (w *worker) shareForks(n int) {
	for _, f := range w.forks[:n] {
		if f.shared {
			continue
		}
		f.shared = true
		path := slices.Clip(w.path[:f.depth])
		w.addRule(path, f.fork.rule)
		if f.inElse {
			w.record(append(path, thenSide), &f.then, w.out[:f.thenEnd])
		}
	}
}
