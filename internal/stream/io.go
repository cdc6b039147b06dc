package stream

import (
	"context"
	"io"
	"os"
	"sync"
	"time"
)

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
	return &writer{ctx: ctx, out: out, left: shortGrace}
}

type writer struct {
	ctx    context.Context
	out    io.Writer
	left   time.Duration
	buffer []byte // a write that was given up still holds it
	err    error
}

func (w *writer) Write(data []byte) (n int, err error) {
	if w.err == nil {
		w.buffer = append(w.buffer[:0], data...)
		n, w.err = await(w.ctx, &w.left, func() (int, error) { return w.out.Write(w.buffer) })
	}
	return n, w.err
}

// Fill is Do for a function that writes. Nothing reaches out once Fill has returned,
// and for that it waits for a write that is under way.
func Fill(ctx context.Context, out io.Writer, fill func(io.Writer) error) error {
	g := &gate{out: out}
	err := Do(ctx, func() error { return fill(g) })
	g.Lock()
	defer g.Unlock()
	g.out = nil
	return err
}

type gate struct {
	sync.Mutex
	out io.Writer // nil once it is shut
}

func (g *gate) Write(data []byte) (int, error) {
	g.Lock()
	defer g.Unlock()
	if g.out == nil {
		return 0, os.ErrClosed
	}
	return g.out.Write(data)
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
