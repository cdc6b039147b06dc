package main

import (
	"context"
	"time"
)

// readingGrace lets an ordinary file be read to its end after a time-out, so that
// the command can report that in its own terms.
const readingGrace = 500 * time.Millisecond

// interruptible runs a reader that takes no context, and abandons it soon after
// ctx ends. The reader must change nothing but its results.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return result, err
	case <-time.After(readingGrace):
		return none, ctx.Err()
	}
}
