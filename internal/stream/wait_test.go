package stream

import (
	"context"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"eqtree/internal/fault"
)

func TestOnlyASlowReaderIsAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		taking := func(d time.Duration) func() (int, error) {
			return func() (int, error) { time.Sleep(d); return 7, nil }
		}
		if got, err := Call(ctx, taking(time.Millisecond)); got != 7 || err != nil {
			t.Errorf("a quick reader gave %v, %v", got, err)
		}
		if _, err := Call(ctx, taking(time.Second)); !fault.IsNoAnswer(err) {
			t.Errorf("a slow reader gave %v", err)
		}
		time.Sleep(time.Second)
	})
}

func TestAListThatIsStuckEndsWithAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for stuck, want := range map[time.Duration]string{0: "[0 1 2]", time.Hour: "[0 context deadline exceeded]"} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			var got []any
			start := time.Now()
			for value, err := range List(ctx, func(context.Context) iter.Seq2[int, error] {
				return func(yield func(int, error) bool) {
					for i := 0; i < 3 && yield(i, nil); i++ {
						time.Sleep(stuck)
					}
				}
			}) {
				if got = append(got, value); err != nil {
					got[len(got)-1] = err
				}
			}
			if cancel(); fmt.Sprint(got) != want || time.Since(start) > time.Minute+time.Second {
				t.Errorf("got %v after %v, want %s", got, time.Since(start), want)
			}
		}
		time.Sleep(time.Hour)
	})
}

// The bubble fails the test if the endless list is still running at its end.
func TestAListStopsWithItsConsumer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for range List(t.Context(), func(ctx context.Context) iter.Seq2[int, error] {
			return func(yield func(int, error) bool) {
				yield(0, nil)
				<-ctx.Done()
				for yield(1, nil) {
				}
			}
		}) {
			break
		}
	})
}

func TestAnAbandonedFillWritesNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var out strings.Builder
		err := Fill(ctx, &out, func(w io.Writer) error {
			fmt.Fprint(w, "early")
			time.Sleep(time.Hour)
			_, err := fmt.Fprint(w, "late")
			return err
		})
		if time.Sleep(time.Hour); !fault.IsNoAnswer(err) || out.String() != "early" {
			t.Errorf("wrote %q, with the error %v", &out, err)
		}
	})
}

func TestAllGracesFitInASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		reader, stalled := io.Pipe()
		defer reader.Close()
		start := time.Now()
		_, work := Call(ctx, func() (int, error) { time.Sleep(time.Hour); return 0, nil })
		_, last := CallLast(ctx, func() (int, error) { time.Sleep(time.Hour); return 0, nil })
		w := NewWriter(ctx, stalled)
		_, first := w.Write(nil)
		_, second := w.Write(nil)
		if work == nil || last == nil || first == nil || second == nil || time.Since(start) >= time.Second {
			t.Errorf("after %v, the errors are %v, %v, %v and %v", time.Since(start), work, last, first, second)
		}
		time.Sleep(time.Hour)
	})
}
