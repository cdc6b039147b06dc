package benchmarks

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// sampleInterval is short beside the time between two collections, and long
// beside the microsecond that a sample takes.
const sampleInterval = 2 * time.Millisecond

// A heapWatch finds the peak of the heap. The heap only grows between collections,
// so the reading at the end is exact for a run that has none. A longer run is sampled.
type heapWatch struct {
	base uint64
	done chan struct{}
	peak chan uint64
}

func watchHeap() *heapWatch {
	runtime.GC()
	runtime.GC() // it takes two to empty a sync.Pool
	w := &heapWatch{done: make(chan struct{}), peak: make(chan uint64)}
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample) // the first reading allocates
	w.base = exactHeap()
	go func() {
		ticker, peak := time.NewTicker(sampleInterval), w.base
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				metrics.Read(sample)
				peak = max(peak, sample[0].Value.Uint64())
			case <-w.done:
				w.peak <- peak
				return
			}
		}
	}()
	return w
}

// stop returns how far the peak was above the start, in bytes.
func (w *heapWatch) stop() int64 {
	last := exactHeap()
	close(w.done)
	return int64(max(last, <-w.peak) - w.base)
}

// exactHeap stops the world, so it is not for use during a run.
func exactHeap() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
