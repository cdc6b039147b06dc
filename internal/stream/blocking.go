// Package stream deals with files that may be pipes. A pipe can be read only once,
// and a call on it can block for ever. Such a call is given up once its context has
// ended, and goes on in the background until it returns or the process exits.
package stream

import (
	"context"
	"io"
	"os"
	"time"
)

// A command must end within a second of its context, and may wait out both graces.
const (
	// callGrace lets an ordinary file be read to its end after a time-out, so that
	// the caller can report the time-out in its own terms.
	callGrace = 300 * time.Millisecond
	// writeGrace lets that report reach a reader that is still reading.
	writeGrace = 200 * time.Millisecond
)

// Call returns what f does, or the context's error soon after that ends. As f may
// then still be running, it must change nothing but its results.
func Call[T any](ctx context.Context, f func() (T, error)) (T, error) {
	grace := callGrace
	return await(ctx, &grace, f)
}

// Do is Call for a function without a result.
func Do(ctx context.Context, f func() error) error {
	_, err := Call(ctx, func() (struct{}, error) { return struct{}{}, f() })
	return err
}

// Read is from.Read, but ends when the context does. After that, data is lost to the caller.
func Read(ctx context.Context, from io.Reader, data []byte) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	return await(ctx, new(time.Duration), func() (int, error) { return from.Read(data) })
}

// NewWriter returns a writer that fails with the context's error if, after that has
// ended, it waits too long for out. An ordinary file has no reader to wait for.
func NewWriter(ctx context.Context, out io.Writer) io.Writer {
	if Size(out) >= 0 {
		return out
	}
	return &writer{ctx: ctx, out: out, grace: writeGrace}
}

// Size returns the size of an open ordinary file, and -1 for any other stream.
func Size(stream any) int64 {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return -1
}

type writer struct {
	ctx    context.Context
	out    io.Writer
	grace  time.Duration
	buffer []byte // a write that was given up still holds it
	err    error
}

func (w *writer) Write(data []byte) (n int, err error) {
	if w.err == nil {
		w.buffer = append(w.buffer[:0], data...)
		n, w.err = await(w.ctx, &w.grace, func() (int, error) { return w.out.Write(w.buffer) })
	}
	return n, w.err
}

// await waits for f until the context has ended and the grace is used up. It
// takes the time that it waited past that end off the grace.
func await[T any](ctx context.Context, grace *time.Duration, f func() (T, error)) (T, error) {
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
		*grace -= time.Since(start)
		return result, err
	case <-time.After(*grace):
		return none, ctx.Err()
	}
}
