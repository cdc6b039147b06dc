package stream

import (
	"context"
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
