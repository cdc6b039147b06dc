// Package stream keeps a time-out from waiting for what cannot look at a context: a
// pipe, a slow disk, or one long step of exact arithmetic. Such a call runs on a
// goroutine of its own, and is abandoned soon after the context ends.
package stream

import (
	"context"
	"iter"
	"time"
)

// A command must end within a second of its context. It may wait out one grace for
// its work, and then a short one each for its last reading and writing.
const (
	// grace lets work that does look at its context return what it has found, and
	// lets an ordinary file be read to its end.
	grace = 500 * time.Millisecond
	// shortGrace lets the report of a time-out reach a reader that is still reading.
	shortGrace = 200 * time.Millisecond
)

// Call returns what f does, or the context's error soon after that ends. As f may
// then still be running, it must change nothing that the caller goes on to use.
func Call[T any](ctx context.Context, f func() (T, error)) (T, error) {
	left := grace
	return await(ctx, &left, f)
}

// CallLast is Call for a step that may follow one that was abandoned.
func CallLast[T any](ctx context.Context, f func() (T, error)) (T, error) {
	left := shortGrace
	return await(ctx, &left, f)
}

// Do is Call for a function without a result.
func Do(ctx context.Context, f func() error) error {
	_, err := Call(ctx, func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// List is Call for a list that an error ends. The list runs one value ahead of its
// consumer, under a context that also ends when the consumer stops.
func List[T any](ctx context.Context, list func(context.Context) iter.Seq2[T, error]) iter.Seq2[T, error] {
	type item struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		inner, cancel := context.WithCancel(ctx)
		items, unwanted, overdue := make(chan item), make(chan struct{}), make(chan struct{})
		defer cancel()
		defer close(unwanted)
		defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { close(overdue) }) })()
		go func() {
			defer close(items)
			for value, err := range list(inner) {
				select {
				case items <- item{value, err}:
				case <-unwanted:
					return
				}
			}
		}()
		for {
			select {
			case next, more := <-items:
				if !more || !yield(next.value, next.err) || next.err != nil {
					return
				}
			case <-overdue:
				yield(item{}.value, ctx.Err())
				return
			}
		}
	}
}

// await waits for f until the context has ended and the time left is used up. It
// takes the time that it waited past that end off what is left.
func await[T any](ctx context.Context, left *time.Duration, f func() (T, error)) (T, error) {
	if ctx.Done() == nil {
		return f()
	}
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
		*left -= time.Since(start)
		return result, err
	case <-time.After(*left):
		return none, ctx.Err()
	}
}
