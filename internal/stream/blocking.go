// Package stream deals with files that may be pipes. A pipe can be read only once,
// and a call on it can block for ever. Such a call is given up once its context has
// ended, and goes on in the background until it returns or the process exits.
package stream

import (
	"context"
	"time"
)

// callGrace lets an ordinary file be read to its end after a time-out, so that
// the caller can report the time-out in its own terms.
const callGrace = 500 * time.Millisecond

// Call returns what f does, or the context's error soon after that ends. As f may
// then still be running, it must change nothing but its results.
func Call[T any](ctx context.Context, f func() (T, error)) (T, error) {
	grace := callGrace
	return await(ctx, &grace, f)
}

// await waits for f until the context has ended and the grace is used up. It
// takes the time that it waited past that end off the grace.
func await[T any](ctx context.Context, grace *time.Duration, f func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = f()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	start := time.Now()
	select {
	case err := <-done:
		*grace -= time.Since(start)
		return result, err
	case <-time.After(*grace):
		return none, ctx.Err()
	}
}
