// Package parallel runs a numbered list of tasks on several goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// A Task is one turn of a loop.
type Task struct {
	Index int
	// Worker numbers the goroutine, from 0. Tasks of one worker never overlap, so
	// they may share scratch space.
	Worker int

	end *atomic.Int64
}

// Superseded reports whether an earlier task has ended the loop. A long task may
// poll it and give up, since its result is no longer wanted.
func (t Task) Superseded() bool { return t.end.Load() < int64(t.Index) }

// For starts tasks 0 to n-1 in that order, on at most this many workers, and waits
// for them. A task that returns false ends the loop. For returns the least index
// that did so, or else n.
//
// Every task up to that index has run and was never superseded. Later ones may or
// may not have run, so a caller that ignores them gets the same result with any
// number of workers.
func For(workers, n int, do func(Task) bool) int {
	var next, end atomic.Int64
	end.Store(int64(n))
	serve := func(worker int) {
		for i := next.Add(1) - 1; i < end.Load(); i = next.Add(1) - 1 {
			if do(Task{Index: int(i), Worker: worker, end: &end}) {
				continue
			}
			for least := end.Load(); i < least; least = end.Load() {
				end.CompareAndSwap(least, i)
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(workers, n); worker++ {
		others.Go(func() { serve(worker) })
	}
	serve(0)
	others.Wait()
	return int(end.Load())
}
