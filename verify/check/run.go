package check

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/cell"
	"eqtree/internal/fault"
	"eqtree/internal/treefile"
	"eqtree/invariants"
)

// worthSharing is how many undecided units make a part of the proof outweigh the
// cost of handing it to another goroutine.
const worthSharing = 10

// A tally counts the work of a proof.
type tally struct {
	Regions        int64 // on which a leaf was compared with the network
	Rounded, Exact int64 // certificates, by the arithmetic that confirmed them
}

// An outcome is the end of a proof.
type outcome struct {
	tally
	// Witness is a point where the tree is wrong, in the first leaf that has one,
	// or nil if the tree is the network.
	Witness *cases.Witness
	// Inhabited is false if the domain has no point at all.
	Inhabited bool
}

// A task is a part of the proof that waits for a goroutine.
type task struct {
	model *model
	ref   treefile.Ref
	shape cell.Shape
	path  []step
	state state
}

// A run is what the walkers share.
type run struct {
	nodes     *treefile.Nodes
	tasks     chan *task
	open      sync.WaitGroup // tasks not yet done
	inhabited atomic.Bool
	failedAt  atomic.Int64 // where the first leaf known to be wrong starts
	done      atomic.Int64 // regions, roughly
	progress  func(regions int64)

	mutex   sync.Mutex
	outcome outcome
}

// prove proves or refutes that the file's tree is its network on the domain of
// spec. Progress may be nil.
func prove(ctx context.Context, file *treefile.File, spec *invariants.Spec, workers int, progress func(regions int64)) (outcome, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r := &run{nodes: file.Nodes, tasks: make(chan *task, workers-1), progress: progress}
	r.failedAt.Store(math.MaxInt64)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { r.work(ctx, cancel) })
	}
	m := newModel(file.Network, newDomain(spec, file.Network))
	switch grid := gridOf(ctx, m.domain); {
	case grid == nil:
		r.start(file.Root, m)
	case grid.Inputs == m.domain.Columns:
		if err := r.provePoints(ctx, file.Root, m, grid); err != nil {
			cancel(err)
		}
	default:
		for i := 0; i < grid.Len() && ctx.Err() == nil; i++ {
			r.start(file.Root, m.on(grid.Slice(i)))
		}
	}
	r.open.Wait()
	close(r.tasks)
	running.Wait()
	r.outcome.Inhabited = r.inhabited.Load()
	if r.outcome.Witness != nil { // it stands even if the rest was cut short
		return r.outcome, nil
	}
	return r.outcome, context.Cause(ctx)
}

// start queues the whole tree on a model's domain.
func (r *run) start(root treefile.Ref, m *model) {
	r.open.Add(1)
	r.tasks <- &task{model: m, ref: root, shape: m.domain.Hull, state: m.firstState()}
}

func (m *model) firstState() state {
	s := state{domain: m.domain, signs: slices.Clone(m.top.signs)}
	s.enter(m.top)
	return s
}

func (r *run) work(ctx context.Context, abort context.CancelCauseFunc) {
	w := &walker{run: r, ctx: ctx, audit: audit{firstAudit, rarestAudit}}
	for t := range r.tasks {
		if t.model != w.model {
			w.retire()
			w.model, w.claim, w.cell, w.search = t.model, nil, cell.New(ctx, t.model.domain.Columns), t.model.domain.NewSearch(ctx)
		}
		w.cell.Load(t.shape)
		w.path = t.path
		if err := w.descend(t.ref, &t.state); err != nil {
			abort(err)
		}
		r.open.Done()
	}
	w.retire()
	r.add(tally{Regions: w.regions})
}

// retire counts the certificates of the walker's cells.
func (w *walker) retire() {
	if w.model != nil {
		w.add(tally{0, w.cell.Rounded + w.search.Cell.Rounded, w.cell.Exact + w.search.Cell.Exact})
	}
}

func (r *run) add(t tally) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.outcome.tally = tally{r.outcome.Regions + t.Regions, r.outcome.Rounded + t.Rounded, r.outcome.Exact + t.Exact}
}

// lighten moves to a cell without the domain's many sides, if most of them miss the current
// one. It returns what moves back, or nil.
func (w *walker) lighten() (restore func()) {
	const manyRows = 40
	heavy, rows := w.cell, len(w.cell.Shape().Rows)-2*w.model.domain.Columns
	if rows <= manyRows || len(w.model.domain.Hull.Rows)-2*w.model.domain.Columns <= manyRows {
		return nil
	}
	shape, ok := heavy.Lighter(rows * 2 / 3)
	if !ok {
		return nil
	}
	w.cell = cell.New(w.ctx, w.model.domain.Columns)
	w.cell.Load(shape)
	return func() {
		heavy.Rounded, heavy.Exact, w.cell = heavy.Rounded+w.cell.Rounded, heavy.Exact+w.cell.Exact, heavy
	}
}

// countRegion publishes progress in batches, to keep the cores apart.
func (w *walker) countRegion() {
	const batch = 256
	if w.regions++; w.regions%batch == 0 && w.progress != nil {
		w.progress(w.done.Add(batch))
	}
}

// share queues the subtree at ref on the current cell, if that helps, and reports
// whether it did.
func (w *walker) share(ref treefile.Ref, s *state) bool {
	if len(w.tasks) == cap(w.tasks) || s.layer.isLast() {
		return false
	}
	if later := w.model.first.Units() - w.model.first[s.layer.index+1]; len(s.pending)+later/16 < worthSharing {
		return false
	}
	t := &task{model: w.model, ref: ref, shape: w.cell.Shape(), path: slices.Clone(w.path)}
	t.shape.Rows = slices.Clone(t.shape.Rows)
	t.state.set(s)
	w.open.Add(1)
	select {
	case w.tasks <- t:
		return true
	default:
		w.open.Done()
		return false
	}
}

// hasFailedBefore reports whether a leaf that comes no later than the subtree's
// first is known to be wrong. Which leaf is reported thus owes nothing to timing.
func (r *run) hasFailedBefore(ref treefile.Ref) bool { return r.failedAt.Load() <= ref.Start }

// fail records that the leaf at ref could not be proved.
func (w *walker) fail(ref treefile.Ref, witness *cases.Witness) error {
	if witness == nil {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		return fault.NoAnswer(errors.New("the checker found neither a proof nor a differing input; please report this as a bug"))
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.hasFailedBefore(ref) {
		w.failedAt.Store(ref.Start)
		w.outcome.Witness = witness
	}
	return nil
}
