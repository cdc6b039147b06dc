package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestEndsAtTheLeastIndexWithAnyWorkers(t *testing.T) {
	const n = 200
	for _, workers := range []int{0, 1, 2, 7, 2 * n} {
		for _, want := range []int{0, 1, 63, n} {
			var runs [n]atomic.Int32
			busy := make([]atomic.Bool, max(1, min(workers, n)))
			end := For(workers, n, func(task Task) bool {
				if busy[task.Worker].Swap(true) {
					t.Errorf("worker %d has two tasks at once", task.Worker)
				}
				defer busy[task.Worker].Store(false)
				runs[task.Index].Add(1)
				runtime.Gosched()
				if task.Index <= want && task.Superseded() {
					t.Errorf("task %d is superseded, though none before it ends the loop", task.Index)
				}
				return task.Index < want
			})
			if end != want {
				t.Errorf("%d workers: ended at %d, want %d", workers, end, want)
			}
			for i := range runs {
				if count := runs[i].Load(); count > 1 || count == 0 && i <= want {
					t.Errorf("%d workers, ending at %d: task %d ran %d times", workers, want, i, count)
				}
			}
		}
	}
}

func TestAnEarlierEndWinsThoughItComesLater(t *testing.T) {
	lastStarted, lastEnded := make(chan struct{}), make(chan struct{})
	end := For(5, 5, func(task Task) bool {
		switch task.Index {
		case 1:
			<-lastEnded
			return false
		case 3:
			<-lastStarted
			return false
		case 4:
			close(lastStarted)
			for !task.Superseded() {
				runtime.Gosched()
			}
			close(lastEnded)
			return false
		}
		return true
	})
	if end != 1 {
		t.Errorf("ended at %d, want 1", end)
	}
}
