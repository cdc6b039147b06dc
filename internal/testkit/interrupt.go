package testkit

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
)

// A countdown is a context that is cancelled when it has been asked so many times.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

// Interrupt runs a job to its end, and then cancels it at many of the places where
// it looks at its context. It must then give its whole result, or the context's
// error with no more than a start of that. Interrupt returns the looks of a whole run.
func Interrupt(t *testing.T, job func(context.Context) (result string, err error)) (looks int64) {
	t.Helper()
	run := func(left int64) (string, int64, error) {
		c := new(countdown)
		c.Context, c.cancel = context.WithCancel(t.Context())
		defer c.cancel()
		c.left.Store(left)
		result, err := job(c)
		return result, left - c.left.Load(), err
	}
	whole, looks, err := run(1 << 60)
	if err != nil {
		t.Fatal(err)
	}
	for left := int64(0); left < looks; left += 1 + looks/40 {
		switch got, _, err := run(left); {
		case err == nil && got == whole && left > 0:
		case !errors.Is(err, context.Canceled) || !strings.HasPrefix(whole, got):
			t.Fatalf("cancelled after %d of %d looks, it gave the error %v and\n%s\nwhere a whole run gives\n%s", left, looks, err, got, whole)
		}
	}
	return looks
}
